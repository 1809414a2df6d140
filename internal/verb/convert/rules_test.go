package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/convert"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	notPortable = "error convert-not-portable"
	shebang     = "#!/bin/bash\n"
)

// job is an input, and the family to convert it to.
type job struct {
	input string
	to    userdata.Family
}

// bootstrap is a call of AL2's script, with more arguments.
func bootstrap(arguments string) string {
	cluster := sample.Cluster()
	return fmt.Sprintf("/etc/eks/bootstrap.sh %s --apiserver-endpoint %s --b64-cluster-ca %s %s\n",
		cluster.Name, cluster.Endpoint, cluster.CertificateAuthority, arguments)
}

func toAL2023(script string) job { return job{input: shebang + script, to: userdata.AL2023} }
func toAL2(script string) job    { return job{input: shebang + script, to: userdata.AL2} }

func converted(t *testing.T, source convert.Source, to userdata.Family) convert.Result {
	t.Helper()
	result, err := convert.Convert(source, "web", to)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func convertUserData(t *testing.T, j job) convert.Result {
	t.Helper()
	return converted(t, convert.Source{Node: expect.Inspected(t, j.input), Name: "user-data", Cluster: sample.Cluster()}, j.to)
}

func convertGroup(t *testing.T, group *nodegroup.Group, to userdata.Family) convert.Result {
	t.Helper()
	group.Config.Cluster = sample.Cluster()

	source, _, err := convert.FromGroup(nodegroup.Input{Groups: []*nodegroup.Group{group}})
	if err != nil {
		t.Fatal(err)
	}
	return converted(t, source, to)
}

func TestRulesForUserData(t *testing.T) {
	check := func(j job) userdata.Findings { return convertUserData(t, j).Findings }
	expect.Rules(t, check, []expect.Rule[job]{
		{
			Name: "a value from the instance", Want: notPortable + ":1", Says: "the label zone: it is known only at boot",
			Wrong: toAL2023(bootstrap(`--kubelet-extra-args "--node-labels=zone=$(zone)"`)),
			Right: toAL2023(bootstrap(`--kubelet-extra-args "--node-labels=zone=a"`)),
		},
		{
			Name: "an option of the old bootstrap", Want: notPortable, Says: "AL2023 has no such option",
			Wrong: toAL2023(bootstrap("--pause-container-version 3.5")),
			Right: toAL2(bootstrap("--pause-container-version 3.5")),
		},
		{
			Name: "an option that only the old bootstrap needs", Want: notPortable, Says: "AL2023 has no such option",
			Wrong: toAL2023(bootstrap("--pause-container-account 1")),
			Right: toAL2023(bootstrap("--aws-api-retry-attempts 5")),
		},
		{
			Name: "an error in the source", Want: notPortable + ":2", Says: "an error in the source",
			Wrong: toAL2023(bootstrap("--kubelet-extra-args --max-pods=many")),
			Right: toAL2023(bootstrap("--kubelet-extra-args --max-pods=30")),
		},
		{
			Name: "a warning in the source is given once", Want: "warning secret-in-user-data:2", Says: "in the source",
			Wrong: toAL2023("export API_TOKEN=hunter2-Zq7\n" + bootstrap("")),
			Right: toAL2023("export API_TOKEN=$(fetch)\n" + bootstrap("")),
		},
		{
			Name: "a path of AL2's", Want: notPortable + ":3", Says: "a line that is still in userData[0]",
			Wrong: toAL2023("true\ncat /etc/kubernetes/kubelet/kubelet-config.json\n" + bootstrap("")),
			Right: toAL2("true\ncat /etc/kubernetes/kubelet/kubelet-config.json\n" + bootstrap("")),
		},
		{
			Name: "a script on Bottlerocket", Want: notPortable + ":1", Says: "cannot run it on the host",
			Wrong: job{input: shebang + "yum update\n" + bootstrap(""), to: userdata.Bottlerocket},
			Right: job{input: shebang + bootstrap(""), to: userdata.Bottlerocket},
		},
		{
			Name: "a trap", Want: notPortable + ":1", Says: "the trap now ends before the bootstrap starts",
			Wrong: toAL2023("trap date EXIT\n" + bootstrap("")),
			Right: toAL2023("date\n" + bootstrap("")),
		},
		{
			Name: "a tail that needs a variable", Want: notPortable + ":3", Says: "what runs after the bootstrap call",
			Wrong: toAL2023("A=$(id)\n" + bootstrap("") + "echo $A\n"),
			Right: toAL2023("A=$(id)\n" + bootstrap("") + "echo A\n"),
		},
	})
}

func TestEachPieceIsAccountedFor(t *testing.T) {
	result := convertUserData(t, toAL2023("set -e\nyum update\n"+bootstrap("--container-runtime containerd --use-max-pods false")+"true\n"))

	var notes []string
	for _, f := range result.Findings {
		if f.Severity == userdata.Note {
			notes = append(notes, fmt.Sprintf("%d %s", f.Line, f.Message))
		}
	}
	expect.Equal(t, "notes", []string{
		"0 moved: --container-runtime containerd needs no setting on AL2023",
		"1 moved: what runs before the bootstrap call in part-001 is now required, as its failure kept the node from joining",
		"0 moved: the bootstrap's settings, to cluster, kubelet",
		"1 kept: what runs before the bootstrap call in part-001, as userData[0]",
		"4 moved: what runs after the bootstrap call in part-001, to postBootstrap[0]",
	}, notes)
}

func TestWhatIsNotPortableBecomesAComment(t *testing.T) {
	result := convertUserData(t, job{input: "[settings.kubernetes.node-labels]\ngood = 'a'\nbad = 'b c'\n", to: userdata.AL2023})
	expect.Findings(t, result.Findings, []string{"warning label-invalid:3", notPortable}, "not portable: a label: ")

	group, comment, _ := strings.Cut(string(result.Document), "# Not portable")
	if !strings.Contains(group, "labels:\n  good: a\n") || !strings.HasSuffix(comment, "\n#   bad=b c\n") {
		t.Errorf("%s", result.Document)
	}
}

func TestUserDataOfNoFamilyNeedsOne(t *testing.T) {
	source := convert.Source{Node: userdata.Node{Family: userdata.Custom, Text: "hello"}}
	if _, err := convert.Convert(source, "web", ""); err == nil || !strings.Contains(err.Error(), "shows its family") {
		t.Errorf("the error is %v", err)
	}
	if document := converted(t, source, userdata.Custom).Document; !strings.Contains(string(document), "hello") {
		t.Errorf("the user data is lost:\n%s", document)
	}
}

func nodeGroup(fields string) string {
	return "apiVersion: udgen/v1\nkind: NodeGroup\n" + fields + "\n"
}

func TestRulesForGroups(t *testing.T) {
	check := func(j job) userdata.Findings {
		input, err := nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: strings.NewReader(nodeGroup("family: AL2023\n" + j.input))})
		if err != nil {
			t.Fatal(err)
		}

		found := convertGroup(t, input.Groups[0], j.to).Findings
		return slices.DeleteFunc(found, func(f userdata.Finding) bool { return f.Severity == userdata.Note })
	}
	const disk = "launch: {blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi}}]}"

	expect.Rules(t, check, []expect.Rule[job]{
		{
			Name: "an image by its ID", Want: notPortable, Says: "launch.ami: it selects an image for AL2023",
			Wrong: job{input: "launch: {ami: [{id: ami-1}]}", to: userdata.Bottlerocket},
			Right: job{input: "launch: {ami: al2023@latest}", to: userdata.Bottlerocket},
		},
		{
			Name: "disks", Want: "warning convert-kept", Says: "deviceName: /dev/xvdb",
			Wrong: job{input: disk, to: userdata.Bottlerocket},
			Right: job{input: disk, to: userdata.AL2},
		},
		{
			Name: "a proxy", Want: notPortable, Says: "the setting proxy",
			Wrong: job{input: "proxy: {https: 'http://proxy:3128'}", to: userdata.Windows2022},
			Right: job{input: "proxy: {https: 'http://proxy:3128'}", to: userdata.Bottlerocket},
		},
		{
			Name: "the instance store", Want: notPortable, Says: "the instance store",
			Wrong: job{input: "instanceStore: RAID0", to: userdata.Windows2022},
			Right: job{input: "instanceStore: RAID0", to: userdata.Bottlerocket},
		},
		{
			Name: "a kubelet field", Want: notPortable, Says: "a kubelet field",
			Wrong: job{input: "kubelet: {syncFrequency: 2m}", to: userdata.Bottlerocket},
			Right: job{input: "kubelet: {maxPods: 30}", to: userdata.Bottlerocket},
		},
		{
			Name: "a kubelet flag", Want: notPortable, Says: "a kubelet flag",
			Wrong: job{input: "kubeletFlags: [--root-dir=/data]", to: userdata.Bottlerocket},
			Right: job{input: "kubeletFlags: [--root-dir=/data]", to: userdata.AL2},
		},
		{
			Name: "a shell script", Want: notPortable, Says: "Windows2022 cannot run it",
			Wrong: job{input: `userData: "#!/bin/bash\ntrue"`, to: userdata.Windows2022},
			Right: job{input: `userData: "#!/bin/bash\ntrue"`, to: userdata.AL2},
		},
	})
}

func TestHolesAreCarriedOverAsTheyWereWritten(t *testing.T) {
	group := func() *nodegroup.Group {
		return &nodegroup.Group{Name: "web", Config: userdata.Config{
			Family:   userdata.AL2,
			Labels:   map[string]string{"team": text.Hole("${TEAM}")},
			Taints:   []userdata.Taint{{Key: "a", Value: text.Hole("${VALUE}"), Effect: userdata.NoSchedule}},
			Kubelet:  userdata.Kubelet{"maxPods": text.Hole("${PODS}")},
			UserData: []userdata.Document{{Content: shebang + "echo " + text.Hole("${GREETING}") + "\n"}},
		}}
	}

	for to, want := range map[userdata.Family][]string{userdata.AL2023: nil, userdata.Bottlerocket: {notPortable}} {
		result := convertGroup(t, group(), to)
		expect.Findings(t, result.Findings, want)

		document := string(result.Document)
		isLost := func(variable string) bool { return !strings.Contains(document, variable) }
		if text.HasHole(document) || slices.ContainsFunc([]string{"${TEAM}", "${VALUE}", "${PODS}", "${GREETING}"}, isLost) {
			t.Errorf("for %s:\n%s", to, document)
		}
	}
}

// withScript is a NodeGroup whose user data is a script of these lines, from line 6 of the file on.
func withScript(lines ...string) string {
	return nodeGroup("family: AL2\nuserData: |\n  #!/bin/bash\n  " + strings.Join(lines, "\n  "))
}

func withNodeConfig(kubelet string) string {
	return nodeGroup("family: AL2023\nuserData:\n- |\n  #!/bin/bash\n  echo ${GREETING}\n" +
		"- |\n  apiVersion: node.eks.aws/v1alpha1\n  kind: NodeConfig\n  spec:\n    kubelet:\n      " + kubelet)
}

func TestRulesForEdits(t *testing.T) {
	check := func(j job) userdata.Findings {
		after, found := rewrite(t, j.input, j.to)
		if text.HasHole(after) || (found.Err() != nil && after != j.input) {
			t.Errorf("the file is now:\n%s", after)
		}
		return found.Ignore("cluster-placeholder")
	}
	upgrade := func(input string) job { return job{input: input, to: userdata.AL2023} }
	withImage := func(image string) job { return upgrade(nodeGroup("launch:\n  ami: " + image)) }
	const dropIn = "echo KUBELET_EXTRA_ARGS=--v=2 > /etc/sysconfig/kubelet"

	expect.Rules(t, check, []expect.Rule[job]{
		{
			Name: "a pinned image", Want: "warning convert-moved:4", Says: "no longer pinned to v20250620",
			Wrong: withImage("al2@v20250620"),
			Right: withImage("al2@latest"),
		},
		{
			Name: "a variable for the release", Want: "warning convert-kept:4", Says: "kept: ${RELEASE}",
			Wrong: withImage("al2@${RELEASE}"),
			Right: withImage("[{alias: al2@latest}]"),
		},
		{
			Name: "an image of one's own", Want: notPortable + ":5", Says: "select the image by an alias",
			Wrong: upgrade(nodeGroup("family: AL2\nlaunch:\n  ami: [{id: '${IMAGE}'}]")),
			Right: upgrade(nodeGroup("family: AL2")),
		},
		{
			Name: "a variable for the family", Want: notPortable + ":3", Says: "a variable decides the family",
			Wrong: job{input: nodeGroup("family: ${FAMILY}"), to: userdata.Bottlerocket},
			Right: job{input: nodeGroup("family: AL2"), to: userdata.Bottlerocket},
		},
		{
			Name: "a family from an anchor", Want: notPortable + ":1", Says: "comes from a YAML anchor",
			Wrong: upgrade("{apiVersion: udgen/v1, kind: NodeGroup, x-os: &os AL2, family: *os}"),
			Right: upgrade("{apiVersion: udgen/v1, kind: NodeGroup, x-os: &os AL2, family: AL2}"),
		},
		{
			Name: "two documents on a line", Want: notPortable + ":1", Says: "starts on a line of its own",
			Wrong: upgrade("[{apiVersion: udgen/v1, kind: NodeGroup, family: AL2}, {kind: ConfigMap}]\n"),
			Right: upgrade("[{apiVersion: udgen/v1, kind: NodeGroup, family: AL2},\n {kind: ConfigMap}]\n"),
		},
		{
			Name: "CR for line ends", Want: "error encoding", Says: "LF or CRLF",
			Wrong: upgrade(strings.ReplaceAll(nodeGroup("family: AL2"), "\n", "\r")),
			Right: upgrade(strings.ReplaceAll(nodeGroup("family: AL2"), "\n", "\r\n")),
		},
		{
			Name: "another operating system", Want: "note convert-kept", Says: "pick it with --name",
			Wrong: upgrade(nodeGroup("family: Windows2022")),
			Right: upgrade(nodeGroup("family: Bottlerocket")),
		},
		{
			Name: "another tool's file", Want: "warning kind-unsupported", Says: "web is left as it is",
			Wrong: upgrade(eksctl("Bottlerocket")),
			Right: upgrade(eksctl("AmazonLinux2023")),
		},
		{
			Name: "a path of AL2's", Want: notPortable + ":4", Says: "a line that is still in",
			Wrong: upgrade(withScript("cat /etc/kubernetes/kubelet/kubelet-config.json")),
			Right: upgrade(withScript("export API_TOKEN=hunter2-Zq7")), // a warning that it had before
		},
		{
			Name: "a warning that gets worse under the same code", Want: notPortable + ":4", Says: "does not read KUBELET_EXTRA_ARGS",
			Wrong: upgrade(withScript(dropIn)),
			Right: upgrade(withScript("echo ${GREETING}")),
		},
		{
			Name: "a variable in what must move", Want: notPortable + ":4", Says: "holds a variable",
			Wrong: job{input: withNodeConfig("config:\n        maxPods: ${PODS}"), to: userdata.AL2},
			Right: job{input: withNodeConfig("config:\n        maxPods: 30"), to: userdata.AL2},
		},
		{
			Name: "flow style", Want: notPortable + ":1", Says: "only block-style YAML",
			Wrong: upgrade(`{apiVersion: udgen/v1, kind: NodeGroup, family: Bottlerocket, userData: "settings.kubernetes.max-pods = 30"}`),
			Right: upgrade(nodeGroup("family: Bottlerocket\nuserData: settings.kubernetes.max-pods = 30")),
		},
	})
}

func TestAnEditMayNotReachAnotherGroup(t *testing.T) {
	const shared = "- {apiVersion: udgen/v1, kind: NodeGroup, name: a, family: &os AL2}\n" +
		"- {apiVersion: udgen/v1, kind: NodeGroup, name: b, family: AL2023, labels: {os: *os}}\n"

	after, found := rewrite(t, shared, userdata.AL2023)
	if after != shared || !strings.Contains(found.Error(), "would also change b, through a YAML anchor") {
		t.Errorf("it finds:\n%v\nThe file is now:\n%s", found, after)
	}
}

func TestMovedSettingsLeaveTheRestOfTheFileAsItWas(t *testing.T) {
	const kept = "labels:\n  team: ${TEAM} # from Flux\n"
	before := withNodeConfig("config: {maxPods: 30}") + kept
	want := nodeGroup("family: AL2\nuserData:\n- |\n  #!/bin/bash\n  echo ${GREETING}") + kept + "kubelet:\n  maxPods: 30\n"

	after, found := rewrite(t, before, userdata.AL2)
	if found.Err() != nil {
		t.Error(found)
	}
	expect.Equal(t, "the file", want, after)
}

func TestAFileThatIsGoneIsNotEdited(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "nodes.yaml")
	input, err := nodegroup.Load([]string{gone}, nodegroup.Options{
		Contents: map[string]string{gone: nodeGroup("family: AL2")},
		Override: func(g *nodegroup.Group) { g.Config.Cluster = sample.Cluster() },
	})
	if err != nil {
		t.Fatal(err)
	}

	_, found, _ := convert.Rewrite(input, "", userdata.AL2023, nil)
	expect.Findings(t, found, []string{"error file-unreadable"}, "name a file, not a pipe")
}

// No known edit goes wrong in these ways, so the reload plays the faulty editor.
func TestAWrongEditIsNeverWritten(t *testing.T) {
	const fields = "labels: {team: ml}\nuserData: '#!/bin/bash'\n"
	path := filepath.Join(t.TempDir(), "nodes.yaml")
	if err := os.WriteFile(path, []byte(nodeGroup(fields+"family: AL2")), 0o600); err != nil {
		t.Fatal(err)
	}
	load := func(contents map[string]string) (nodegroup.Input, error) {
		override := func(g *nodegroup.Group) { g.Config.Cluster = sample.Cluster() }
		return nodegroup.Load([]string{path}, nodegroup.Options{Contents: contents, Override: override})
	}
	input, _ := load(nil)

	for edited, says := range map[string]string{
		fields + "family: AL2":                       "cannot find where",
		"family: AL2023":                             "would lose the label team",
		fields + "family: AL2023\ntaints: [a:Never]": "nodes.yaml:6:10: error: not portable: ",
	} {
		edits, found, _ := convert.Rewrite(input, "", userdata.AL2023, func(map[string]string) (nodegroup.Input, error) {
			after, _ := load(map[string]string{path: nodeGroup(edited)})
			return after, nil
		})
		if edits != nil || !strings.Contains(found.Error(), says) {
			t.Errorf("want %q in:\n%v", says, found)
		}
	}
}

func eksctl(family string) string {
	return "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: prod, region: eu-west-1}\n" +
		"nodeGroups: [{name: web, amiFamily: " + family + "}]\n"
}

func TestAGroupOfAnotherSystemIsConvertedOnlyByName(t *testing.T) {
	const content = "apiVersion: udgen/v1\nkind: NodeGroup\nname: web\nfamily: Windows2022\n"
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.yaml", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	load := func(contents map[string]string) (nodegroup.Input, error) {
		allowPlaceholders := func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true }
		return nodegroup.Load([]string{"a.yaml"}, nodegroup.Options{Contents: contents, Override: allowPlaceholders})
	}

	for name, want := range map[string]int{"": 0, "web": 1} {
		input, _ := load(nil)
		edits, _, _ := convert.Rewrite(input, name, userdata.AL2023, load)
		expect.Equal(t, "edits with the name "+name, want, len(edits))
	}
}
