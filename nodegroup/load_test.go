package nodegroup_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const header = "apiVersion: udgen/v1\nkind: NodeGroup\n"

func withCluster(g *nodegroup.Group) { g.Config.Cluster = g.Config.Cluster.Fill(sample.Cluster()) }

func load(content string) nodegroup.Input {
	input, _ := nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: strings.NewReader(content), Override: withCluster})
	return input
}

func textOf(t *testing.T, input nodegroup.Input) string {
	t.Helper()
	group, err := input.Only()
	if err != nil {
		t.Fatal(err)
	}
	result, err := group.Render()
	if err != nil {
		t.Fatal(err)
	}
	return result.Text
}

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil || os.WriteFile(name, []byte(content), 0o600) != nil {
			t.Fatal(name, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = header + "family: AL2\nlabels: {a: b, c: d}\nuserData: |\n  #!/bin/bash\n  date\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+crlf)))
	want := textOf(t, load(clean))
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": crlf, "UTF-16": string(wide), "no final newline": strings.TrimSuffix(clean, "\n"),
		"comments and empty documents": "# top\n---\n---\n" + clean + "---\n# nothing\n",
		"anchors and merge keys":       "x-shared: &shared {a: b}\n" + strings.Replace(clean, "{a: b,", "{<<: *shared,", 1),
		"JSON": `{"apiVersion": "udgen/v1", "kind": "NodeGroup", "family": "AL2", ` +
			`"labels": {"a": "b", "c": "d"}, "userData": "#!/bin/bash\ndate\n"}`,
		"among other kinds": "apiVersion: v1\nkind: ConfigMap\n---\n" + clean,
		"unused variable":   clean + "launch: {role: '${ROLE}', subnets: ['${SUBNET}']}\n",
	} {
		if got := textOf(t, load(content)); got != want {
			t.Errorf("%s: %s", name, cmp.Diff(want, got))
		}
	}
}

func TestUnquotedValuesKeepTheirText(t *testing.T) {
	for _, family := range sample.Families {
		for _, value := range []string{"yes", "on", "1e3", "0755", "1.20", "0x10"} {
			text := textOf(t, load(fmt.Sprintf("%sfamily: %s\nlabels: {a: %s}\ntaints: [{key: b, value: %[3]s, effect: NoSchedule}]\n",
				header, family, value)))
			if node, _ := userdata.Inspect(text); node.Labels["a"] != value || node.Taints[0].Value != value {
				t.Errorf("%s: %s became %q and %q", family, value, node.Labels["a"], node.Taints[0].Value)
			}
		}
	}
}

func pool(name, class string) string {
	return fmt.Sprintf("apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: %s}\nspec: {template: {spec: {nodeClassRef: "+
		"{kind: EC2NodeClass, name: %s}}}}\n---\n", name, class)
}

func class(name, spec string) string {
	return fmt.Sprintf("apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: %s}\nspec:\n  %s\n---\n", name, spec)
}

func TestFindingsHaveTheirPlace(t *testing.T) {
	for content, want := range map[string]string{
		header + "family: AL2\nlabels:\n\ta: b\n":                                                      "5 error syntax",
		header + "family: AL2\nlabels: {a: b}\nlabels: {c: d}\n":                                       "5 error syntax",
		header + "family: AL2\nlabel: {a: b}\n":                                                        "4 error field-unknown",
		header + "family: AL3\n":                                                                       "3 error family-invalid",
		header + "family: AL2\nkubelet:\n  maxPods: many\n":                                            "5 error kubelet-invalid",
		header + "family: AL2\nlabels: {a: '${TEAM}'}\n":                                               "4 error template-unexpanded",
		header + "family: AL2\nuserData: setup.sh\n":                                                   "4 error format-ambiguous",
		header + "family: AL2\nuserData: [{file: /etc/hostname}]\n":                                    "4 error file-outside-root",
		header + "family: AL2\nlaunch: {ami: al2023@latest}\n":                                         "4 error image-mismatch",
		header + "family: Bottlerocket\nuserData: |\n  [settings]\n\n  motd = 5\n":                     "7 error bottlerocket-invalid",
		"apiVersion: udgen.io/v1\nkind: NodeGroup\n":                                                   "1 error kind-unsupported",
		"apiVersion: karpenter.sh/v1\nkind: Nodepool\n---\n" + class("a", "amiFamily: AL2"):            "1 warning kind-skipped",
		"apiVersion: karpenter.sh/v1\nspec: {}\n---\n" + class("a", "amiFamily: AL2"):                  "1 warning kind-skipped",
		"apiVersion: udgen/v2\nkind: NodeGroup\n":                                                      "1 error kind-unsupported",
		"apiVersion: karpenter.sh/v1beta1\nkind: NodePool\n":                                           "1 error kind-unsupported",
		class("a", "amiFamily: AL2\n  newField: 1"):                                                    "6 warning field-unknown",
		class("a", "amiFamily: AL2023\n  userData: |\n    #!/bin/bash\n    echo \"status: ok\""):       "7 warning karpenter-loses",
		strings.Replace(pool("a", "b"), "EC2NodeClass", "NodeClass", 1) + class("c", "amiFamily: AL2"): "4 note kind-skipped",
	} {
		var got []string
		for _, f := range load(content).Validate() {
			if f.Code != "manifest-refused" { // these classes have only what the case is about
				got = append(got, fmt.Sprint(f.Line, " ", f.Severity, " ", f.Code))
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("want %s, got %v for:\n%s", want, got, content)
		}
	}
}

func TestAPoolTakesTheNearestClass(t *testing.T) {
	inFolder(t, map[string]string{
		"a/both.yaml": pool("in-file", "x") + class("x", "amiFamily: AL2"), "b/pool.yml": pool("in-folder", "x") + pool("anywhere", "y"),
		"b/class.yaml": class("x", "amiFamily: AL2023"),
		"c/class.yaml": class("y", "amiFamily: Bottlerocket") + class("in-file", "amiFamily: Windows2022"),
	})
	input, err := nodegroup.Load([]string{"."}, nodegroup.Options{})
	var got []string
	for _, g := range input.Groups {
		got = append(got, filepath.ToSlash(g.ID())+" "+string(g.Config.Family))
	}
	want := []string{"a/both.yaml:in-file AL2", "in-folder AL2023", "anywhere Bottlerocket", "c/class.yaml:in-file Windows2022"}
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Error(err, difference)
	}
}

func TestManyGroupsKeepTheirOrderAndLines(t *testing.T) {
	const groups, linesEach = 2000, 6
	var stream strings.Builder
	for n := range groups {
		fmt.Fprintf(&stream, "%sname: g%d\nfamily: AL2\nlabels: {kubernetes.io/n%[2]d: x}\n---\n", header, n)
	}
	findings := load(stream.String()).Validate()
	for n, f := range findings {
		if len(findings) != groups || f.Line != n*linesEach+5 || !strings.Contains(f.Message, fmt.Sprintf(`/n%d"`, n)) {
			t.Fatalf("finding %d of %d is %v", n, len(findings), f)
		}
	}
	if len(findings) == 0 {
		t.Error("no findings")
	}
}

// A group that renders is encoded and read again to the same user data.
func FuzzLoad(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join(sample.Root(), "examples", "*", "*.yaml"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		f.Add(string(content))
	}
	f.Add(header + "family: AL2\nx-a: &a {b: [c]}\nkubelet: {<<: *a, maxPods: 0x10}\n")
	f.Fuzz(func(t *testing.T, content string) {
		for _, group := range load(content).Groups {
			result, err := group.Render()
			if err != nil {
				continue
			}
			encoded, err := group.Encode()
			if err != nil {
				t.Fatal(err)
			}
			if again := textOf(t, load(string(encoded))); again != result.Text {
				t.Errorf("%s\n%s", encoded, cmp.Diff(result.Text, again))
			}
		}
	})
}
