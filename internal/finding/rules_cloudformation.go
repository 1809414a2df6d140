package finding

// subTemplate is a launch template, up to the last line of its script.
const subTemplate = `Resources:
  Nodes:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: ami-0123456789abcdef0
        UserData:
          Fn::Base64: !Sub |
            #!/bin/bash
            CLUSTER=prod`

// cloudFormationRules are about CloudFormation templates.
var cloudFormationRules = []Rule{
	{
		Code:  StackInvalid,
		Title: "CloudFormation refuses the template",
		Why: "The stack is not created or updated, so no node starts. udgen looks only at the resources that make nodes: for a " +
			"name, condition or key of a mapping that the template lacks, a function with the wrong arguments, conditions that " +
			"depend on each other, a misspelled or misplaced property, and parameters that do not suit a nested stack. It is a warning " +
			"for a property that may be newer than udgen, and for a nested template that udgen has found by a URL.\n\n" +
			"In `Fn::Sub`, every `${NAME}` is CloudFormation's, also in a comment of the script.",
		Remedy:  "Correct the name. Where a script means its own variable, write `${!NAME}` or `$NAME`.",
		SeeAlso: "cloudformation.md#what-cloudformation-refuses",
		Wrong: Example{Command: validateFolder, Other: File{Name: "stack.yaml", Content: subTemplate + `
            /etc/eks/bootstrap.sh "${CLUSTER}"`}},
		Right: Example{Command: validateFolder, Other: File{Name: "stack.yaml", Content: subTemplate + `
            /etc/eks/bootstrap.sh "${!CLUSTER}"`}},
	},
}
