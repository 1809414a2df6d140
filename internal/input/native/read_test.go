package native_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const script = "#!/bin/bash\necho hello\n"

// nodeGroup has the lines from line 4 on.
func nodeGroup(lines ...string) string {
	return "apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\n" + strings.Join(lines, "\n") + "\n"
}

// validateWithFiles gives the group some files to name.
func validateWithFiles(content string) userdata.Findings {
	return expect.Files{
		"nodes/group.yaml": content,
		"nodes/hello.sh":   script,
		"nodes/ca.pem":     sample.PEM,
		"common.sh":        script,
	}.Validate()
}

func TestAPIVersionAndKind(t *testing.T) {
	const right = "family: AL2023\napiVersion: udgen/v1\nkind: NodeGroup"
	with := func(old, wrong string) string { return strings.Replace(right, old, wrong, 1) }

	expect.Rules(t, expect.Validate, []expect.Rule[string]{
		{Name: "another version", Wrong: with("v1", "v2"), Want: "error kind-unsupported:2", Says: `"udgen/v2"`, Right: right},
		{Name: "in capitals", Wrong: with("udgen", "Udgen"), Want: "error kind-unsupported:2", Says: `"Udgen/v1"`, Right: right},
		{Name: "another kind", Wrong: with("NodeGroup", "Group"), Want: "error kind-unsupported:3", Says: `"Group"`, Right: right},
		{Name: "only the kind", Wrong: "kind: NodeGroup", Want: "error kind-unsupported:1", Says: "apiVersion: udgen/v1", Right: right},
		{Name: "only a family", Wrong: "family: AL2023", Want: "error kind-unsupported:1", Says: "kind: NodeGroup", Right: right},
		{Name: "another project's", Wrong: with("udgen/v1", "eks.aws/v1"), Want: "error no-group", Says: "no group", Right: right},
		{Name: "another kind's family", Wrong: "kind: Font\nfamily: serif", Want: "error no-group", Says: "no group", Right: right},
	})
}

func TestTexts(t *testing.T) {
	expect.Rules(t, validateWithFiles, []expect.Rule[string]{
		{
			Name:  "both a file and content",
			Wrong: nodeGroup("userData:", "- {file: hello.sh}", "- {file: hello.sh, content: ls, required: true}"),
			Want:  "error value-invalid:6", Says: "userData has both file and content",
			Right: nodeGroup("userData:", "- {file: hello.sh}", `- {content: "#!/bin/sh\nls", required: true}`),
		},
		{
			Name:  "a file's name as a script",
			Wrong: nodeGroup("postBootstrap: [hello.sh]"), Want: "error format-ambiguous:4", Says: "write {file: hello.sh}",
			Right: nodeGroup(`postBootstrap: ["#!/bin/sh\n./hello.sh"]`),
		},
		{
			Name:  "a file's name as content, which is meant as a script",
			Wrong: nodeGroup("userData: [{content: hello.sh}]"), Want: "warning shebang-missing:4", Says: "#!",
			Right: nodeGroup("userData: [{file: hello.sh}]"),
		},
		{
			Name:  "a file that is not there",
			Wrong: nodeGroup("userData:", "- required: true", "  file: common.sh"),
			Want:  "error file-unreadable:6", Says: "nodes/common.sh",
			Right: nodeGroup("userData:", "- required: true", "  file: ../common.sh"),
		},
		{
			Name:  "a file outside the root",
			Wrong: nodeGroup("trustedCAs: [{file: ../../ca.pem}]"), Want: "error file-outside-root:4", Says: "--files-root",
			Right: nodeGroup("trustedCAs: [{file: ca.pem}]"),
		},
		{
			Name:  "a file with a variable in its name",
			Wrong: nodeGroup("userData:", "- file: ${ENV}/hello.sh"), Want: "note value-unchecked:5", Says: "--var ENV=",
			Right: nodeGroup("userData:", "- file: hello.sh"),
		},
		{
			Name:  "a fault inside a block",
			Wrong: nodeGroup("userData:", "- content: |", "    #!/bin/bash", "    nodeadm init"),
			Want:  "warning bootstrap-called:7", Says: "nodeadm",
			Right: nodeGroup("userData:", "- content: |", "    #!/bin/bash", "    ls"),
		},
		{
			Name:  "an unknown field",
			Wrong: nodeGroup("userData:", "- file: hello.sh", "  requird: true"), Want: "error field-unknown:6", Says: `"required"`,
			Right: nodeGroup("userData:", "- file: hello.sh", "  required: true"),
		},
	})
}

func TestAFileIsReadBesideItsGroup(t *testing.T) {
	content := nodeGroup("userData: [{file: hello.sh, required: true, bootstrapContainer: true, template: true}]")
	g := expect.Files{"nodes/group.yaml": content, "nodes/hello.sh": script}.Load().Groups[0]

	want := userdata.Document{Name: "nodes/hello.sh", Content: script, Required: true, BootstrapContainer: true, Template: true}
	expect.Equal(t, "user data", []userdata.Document{want}, g.Config.UserData)
	expect.Equal(t, "name", "default", g.Name)
}

func TestALaunchFieldMayStayATemplateUntilLaunch(t *testing.T) {
	content := nodeGroup("launch:", "  ipPrefixCount: '{{ .Values.count }}'")
	expect.Findings(t, expect.Validate(content), nil)

	expect.Rules(t, expect.AtLaunch, []expect.Rule[string]{{
		Name:  "a number",
		Wrong: content, Want: "error template-unexpanded:5", Says: "launch.ipPrefixCount",
		Right: nodeGroup("launch:", "  ipPrefixCount: 1"),
	}})
}

func TestNothingIsLeftBehind(t *testing.T) {
	expect.Findings(t, expect.LeftBehind(everyField), nil)
}

func TestAVariableIsAnErrorUnlessItIsAllowed(t *testing.T) {
	options := nodegroup.Options{Stdin: strings.NewReader(nodeGroup("userData:", "- file: ${ENV}/hello.sh"))}
	input, _ := nodegroup.Load([]string{"-"}, options)

	if findings := input.Validate(); len(findings) == 0 || findings[0].Line != 5 || findings[0].Severity != userdata.Error {
		t.Errorf("want an error on line 5, got %v", findings)
	}
}

func TestVariablesWithNoValue(t *testing.T) {
	t.Run("in each field", func(t *testing.T) {
		expect.UnknownValues(t, everyField+"other: 1 # wrong\n", "- content: |")
	})

	t.Run("for whole lists, items and sections", func(t *testing.T) {
		expect.UnknownValues(t, nodeGroup(
			"cluster: {name: prod}",
			"labels: {team: ml}",
			"taints: [a=b:NoSchedule]",
			"startupTaints:",
			"- {key: b, effect: NoSchedule}",
			"kubelet: {maxPods: 58}",
			`userData: ["#!/bin/sh\nls"]`,
			"proxy: {https: 'http://proxy:3128'}",
			"registryMirrors: {docker.io: ['https://mirror.example.com']}",
			"launch:",
			"  ami: [al2023@latest]",
			"  subnets: [subnet-1]",
			"  metadataOptions: {httpTokens: required}",
			"  networkInterfaces: [{networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}]",
			"  blockDeviceMappings:",
			"  - {deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}",
			"  - {deviceName: /dev/xvdb, ebs: {volumeSize: 20Gi, volumeType: gp9}} # wrong",
		))
	})
}
