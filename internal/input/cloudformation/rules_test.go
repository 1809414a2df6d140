package cloudformation_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

// mended is a rule whose valid twin is one replacement away.
func mended(name, wrong, want, says, old, now string) expect.Rule[string] {
	return expect.Rule[string]{Name: name, Wrong: wrong, Want: want, Says: says, Right: strings.Replace(wrong, old, now, 1)}
}

func script(function string, lines ...string) string {
	return "UserData:\n  Fn::Base64: " + function + " |\n    #!/bin/bash\n    " + strings.Join(lines, "\n    ")
}

const mimeNodeConfig = `UserData: !Base64 "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n` +
	`Content-Type: application/node.eks.aws\n\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {}\n--B--\n"`

var (
	teamIsWeb = section("Parameters", "Team: {Type: String, Default: web}")
	isWeb     = section("Conditions", "IsWeb: !Equals [!Ref Team, web]")
)

// refusedRules are about what CloudFormation itself refuses.
var refusedRules = []expect.Rule[string]{
	mended("a shell's variable in Sub", stack(template(ownImage, script("!Sub", "NAME=prod", "/etc/eks/bootstrap.sh ${NAME}"))),
		"error stack-invalid:11", "${!NAME}", "${NAME}", "${!NAME}"),
	mended("a shell's default in a comment", stack(template(ownImage, script("!Sub", "# ${A:-b}", "/etc/eks/bootstrap.sh prod"))),
		"error stack-invalid:10", "${A:-b}", "${A", "${!A"),
	mended("a slip in Sub", labelled("!Sub ${Teams}", teamIsWeb), "error stack-invalid:6", "did you mean ${Team}", "Teams", "Team"),
	mended("an attribute of a parameter", labelled("!Sub ${Team.Name}", teamIsWeb), "error stack-invalid:6", "Team.Name", ".Name", ""),
	mended("an unknown Ref", labelled("!Ref Tea", teamIsWeb), "error stack-invalid:6", `mean "Team"`, "Ref Tea", "Ref Team"),
	mended("in the branch not taken", labelled("!If [IsWeb, a, !Ref Other]", teamIsWeb, isWeb),
		"error stack-invalid:6", "no parameter or resource Other", "Other", "Team"),
	mended("an unknown resource", stack(managed(strings.Replace(usesLatest, "Template.", "Other.", 1)), template("KeyName: a")),
		"error stack-invalid:5", "no resource Other", "Other.", "Template."),
	mended("an unknown condition", labelled("!If [IsWb, a, b]", teamIsWeb, isWeb), "error stack-invalid:6", `"IsWeb"`, "IsWb", "IsWeb"),
	mended("a resource's condition", stack(onlyIf("IsWb", managed()))+teamIsWeb+isWeb, "error stack-invalid:8", "IsWb", "IsWb", "IsWeb"),
	mended("a cycle", stack(onlyIf("A", managed()))+section("Conditions", "A: !Not [!Condition B]", "B: !Not [!Condition A]"),
		"error stack-invalid:11", "A depends on itself", "!Condition A", "!Equals [a, a]"),
	mended("a cycle that nothing uses", stack(managed())+section("Conditions", "A: {Fn::Not: [{Condition: A}]}"),
		"error stack-invalid:9", "A depends on itself", "{Condition: A}", "!Equals [a, a]"),
	mended("a missing key", labelled("!FindInMap [Teams, prod, name]", section("Mappings", "Teams: {dev: {name: web}}")),
		"error stack-invalid:6", "Teams.prod.name", "dev", "prod"),
	mended("an index beyond the list", labelled("!Select [2, [a, b]]"), "error stack-invalid:6", "no item 2", "[2", "[1"),
	mended("too few arguments", labelled("!Join [[a, b]]"), "error stack-invalid:6", "DELIMITER", "[[", `["-", [`),
	mended("a list in Sub", labelled("!Sub ${Team}", section("Parameters", "Team: {Type: CommaDelimitedList, Default: web}")),
		"error stack-invalid:6", "Fn::Join", "CommaDelimitedList", "String"),
	mended("a default that is not allowed",
		labelled("!Ref Team", section("Parameters", "Team: {Type: String, Default: c, AllowedValues: [a]}")),
		"error stack-invalid:11", "AllowedValues", "Default: c", "Default: a"),
	mended("a template that does not exist",
		stack(managed(usesLatest), onlyIf("IsWeb", template("KeyName: a")))+strings.Replace(teamIsWeb, "web", "ml", 1)+isWeb,
		"error stack-invalid:5", "its condition is false", "Default: ml", "Default: web"),
	mended("the type's case", strings.Replace(stack(managed()), "Nodegroup", "NodeGroup", 1),
		"error stack-invalid:3", "write AWS::EKS::Nodegroup", "NodeGroup", "Nodegroup"),
	mended("a property's case", stack(managed("AMIType: AL2023_x86_64_STANDARD")), "error stack-invalid:5", "mean AmiType", "AMIT", "AmiT"),
	mended("labels as a list", stack(managed("Labels: [{team: web}]")),
		"error stack-invalid:5", "must be a map", "[{team: web}]", "{team: web}"),
	mended("user data one level up", stack(template("KeyName: a")+indented(6, mimeNodeConfig)),
		"error stack-invalid:7", "move it into LaunchTemplateData", "      UserData", "        UserData"),
	mended("taints beside Properties", stack(managed()+indented(4, "Taints: []")),
		"error stack-invalid:8", "move it into Properties", "Taints", "  Taints"),
	mended("a policy among the properties", stack(managed("DeletionPolicy: Retain")),
		"error stack-invalid:5", "beside Properties", "DeletionPolicy", "NodegroupName"),
	mended("the case of Properties", strings.Replace(stack(managed()), "Properties", "properties", 1),
		"error stack-invalid:4", "mean Properties", "properties", "Properties"),
	mended("a taint's field", stack(managed("Taints: [{Key: a, Vaule: b, Effect: NO_SCHEDULE}]")),
		"error stack-invalid:5", "mean Value", "Vaule", "Value"),
	mended("a field of the metadata", stack(template("MetadataOptions: {HTTPTokens: required}"), managed(usesLatest)),
		"error stack-invalid:6", "mean HttpTokens", "HTTP", "Http"),
	mended("a field of a disk",
		stack(template("BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeTyp: gp3}}]"), managed(usesLatest)),
		"error stack-invalid:6", "mean VolumeType", "Typ:", "Type:"),
	mended("Auto Scaling's word for the template", stack(managed("LaunchTemplate: {LaunchTemplateId: lt-1}")),
		"error stack-invalid:5", "Id, Name, Version", "LaunchTemplateId", "Id"),
	mended("an instance's field on the group", stack(managed("KeyName: a")),
		"error stack-invalid:5", "group's launch template", "KeyName", "NodegroupName"),
	mended("a property that may be new", stack(managed("Flavour: a")), "warning stack-invalid:5", "Flavour", "Flavour", "NodegroupName"),
}

func TestWhatCloudFormationRefuses(t *testing.T) { expect.Rules(t, validate, refusedRules) }

func onImage(path string) string { return `ImageId: "{{resolve:ssm:` + path + `}}"` }

func inBottlerocket(toml string) string {
	return stack(template("UserData: !Base64 "+toml), managed(usesLatest, "AmiType: BOTTLEROCKET_x86_64"))
}

// nodeRules are about what fails later, and about where and in which words that is said.
var nodeRules = []expect.Rule[string]{
	mended("no Base64", stack(template(ownImage, strings.Replace(bootstrapSh, "!Base64", "!!str", 1))),
		"error encoding:7", "wrap it in Fn::Base64", "!!str", "!Base64"),
	mended("an image beside AmiType", stack(managed("AmiType: AL2_x86_64", usesLatest), template(ownImage, bootstrapSh)),
		"error target-unsupported:5", "has an ImageId, so EKS refuses any AmiType", "AL2_x86_64", "CUSTOM"),
	mended("an image that may be left out",
		stack(managed("AmiType: AL2_x86_64", usesLatest), template("ImageId: !If [IsWeb, ami-0123456789abcdef0, ami-0123456789abcdef1]",
			"UserData: !Ref Team"))+section("Parameters", "Team: {Type: String}")+isWeb,
		"error target-unsupported:5", "ImageId", "ami-0123456789abcdef1", `!Ref "AWS::NoValue"`),
	mended("DiskSize beside a template", stack(managed("DiskSize: 50", usesLatest), template("KeyName: a")),
		"error launch-invalid:5", "EKS refuses DiskSize", "DiskSize: 50", `DiskSize: !Ref "AWS::NoValue"`),
	mended("an instance profile", stack(template("IamInstanceProfile: {Name: nodes}"), managed(usesLatest)),
		"error launch-invalid:6", "NodeRole", "IamInstanceProfile: {Name: nodes}", "KeyName: a"),
	mended("a disk's field", stack(template("BlockDeviceMappings:", "- DeviceName: /dev/xvda", "  Ebs: {VolumeType: gp2, Throughput: 250}"),
		managed(usesLatest)), "error launch-invalid:8", "Throughput", "gp2", "gp3"),
	mended("a version without quotes", stack(managed("Version: 1.30")), "warning launch-invalid:5", "as 1.3", "1.30", "1.31"),
	mended("a default without quotes", stack(managed("Version: !Ref A"))+section("Parameters", "A: {Type: String, Default: 1.30}"),
		"warning launch-invalid:10", `"1.30"`, "1.30", "'1.30'"),
	mended("a version before EKS", stack(managed("Version: '1.3'")), "error launch-invalid:5", "1.30", "1.3", "1.30"),
	mended("CUSTOM with no template", stack(managed("AmiType: CUSTOM")),
		"error launch-invalid:5", "ImageId", "CUSTOM", "BOTTLEROCKET_x86_64"),
	mended("an unknown AmiType", stack(managed("AmiType: !Ref A"))+section("Parameters", "A: {Type: String}"),
		"note value-unchecked:5", "--var A=", "String", "String, Default: BOTTLEROCKET_x86_64"),
	mended("a taint's effect", stack(managed("Taints:", "- Key: gpu", "  Effect: NoSchedule")),
		"error taint-invalid:7", "NO_SCHEDULE", "NoSchedule", "NO_SCHEDULE"),
	mended("a parameter's default", labelled("!Ref Team", section("Parameters", "Team:", "  Type: String", "  Default: a b")),
		"error label-invalid:13", "a b", "a b", "a-b"),
	mended("a value in Mappings", labelled("!FindInMap [Teams, prod, name]", section("Mappings", "Teams:", "  prod:", "    name: a b")),
		"error label-invalid:13", "a b", "a b", "a-b"),

	mended("the family of a dynamic reference", stack(template(onImage(al2023Path), bootstrapSh)),
		"error bootstrap-called:7", "AL2023", al2023Path, al2Path),
	mended("convert takes no template", stack(template(onImage(al2023Path), bootstrapSh)),
		"error bootstrap-called:7", "save the user data in a file", al2023Path, al2Path),
	mended("a path that Sub builds",
		stack(template("ImageId: !Sub '{{resolve:ssm:/aws/service/eks/optimized-ami/${Team}/amazon-linux-2/recommended/image_id}}'",
			bootstrapSh))+section("Parameters", `Team: {Type: String, Default: "1.33"}`),
		"error family-unsupported:6", "1.32", "1.33", "1.32"),
	mended("a release with no build", stack(managed("ReleaseVersion: 1.46.0-431fe75a", "AmiType: BOTTLEROCKET_x86_64", `Version: "1.34"`)),
		"error image-mismatch:5", "v1.47", "1.46.0", "1.47.0"),
	mended("another version's release", stack(managed("ReleaseVersion: 1.33.5-20251023", `Version: "1.34"`)),
		"error image-mismatch:5", "ReleaseVersion 1.33.5-20251023 is for", "1.33.5", "1.34.1"),
	mended("a path that EC2 resolves", stack(template("ImageId: resolve:ssm:"+al2023Path, bootstrapSh)),
		"error bootstrap-called:7", "AL2023", al2023Path, al2Path),
	mended("an SSM parameter's type", stack(template("ImageId: !Ref Image", bootstrapSh))+
		section("Parameters", "Image: {Type: 'AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>', Default: "+al2023Path+"}"),
		"error bootstrap-called:7", "AL2023", al2023Path, al2Path),

	mended("an EKS image with no bootstrap", stack(template(onImage(al2Path), bareScript), scaling(scalesLatest)),
		"error bootstrap-missing:7", "", bareScript, bootstrapSh),

	mended("a literal block", inBottlerocket("|\n  [settings.kubernetes]\n\n  max-pods = 'x'"),
		"error bottlerocket-invalid:9", "", "'x'", "58"),
	mended("a folded block", inBottlerocket(">\n  [settings.kubernetes]\n\n  max-pods =\n  'x'"),
		"error bottlerocket-invalid:9", "", "'x'", "58"),
	mended("escapes", inBottlerocket(`"# \u00e9 \"\\\"\n\`+"\n  [settings.kubernetes]\\n\\\n  max-pods = 'x'\""),
		"error bottlerocket-invalid:8", "", "'x'", "58"),
	mended("a joined list", inBottlerocket("\n  Fn::Join:\n  - \"\\n\"\n  - - '[settings.kubernetes]'\n    - max-pods = 'x'"),
		"error bottlerocket-invalid:10", "", "'x'", "58"),

	mended("no Sub in settings", inBottlerocket("|\n    [settings.kubernetes.node-labels]\n    team = '${Team}'")+teamIsWeb,
		"error template-unexpanded:8", "not inside Fn::Sub", "!Base64 |", "\n          Fn::Base64: !Sub |"),
	mended("no Sub for the bootstrap", stack(template(ownImage, script("!!str", "/etc/eks/bootstrap.sh ${Team}")))+teamIsWeb,
		"error template-unexpanded:10", "not inside Fn::Sub", "!!str", "!Sub"),
	mended("no Sub in a script", stack(template(ownImage, script("", "Team=${Team}", "/etc/eks/bootstrap.sh prod")))+teamIsWeb,
		"warning template-unexpanded:10", "not inside Fn::Sub", "Team=${Team}", "Team=web; echo ${Team}"),
	mended("no Sub in a tag", stack(managed("Tags: {team: '${Team}'}"))+teamIsWeb, "warning template-unexpanded:5", "", "'$", "!Sub '$"),

	mended("a repeated key", stack(managed("Labels: {a: b, a: c}")), "warning syntax:5", "duplicate", "a: c", "c: d"),
}

func TestWhatBreaksTheNodes(t *testing.T) { expect.Rules(t, validate, nodeRules) }
