package diff_test

import (
	"cmp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const noDifference = "No difference: nodes would not be replaced.\n"

func named(name string, lines ...string) string {
	return "apiVersion: udgen/v1\nkind: NodeGroup\nname: " + name + "\n" + strings.Join(lines, "\n") + "\n"
}

func nodeGroup(family userdata.Family, lines ...string) string {
	return named("web", append(lines, "family: "+string(family))...)
}

func al2023(lines ...string) string { return nodeGroup(userdata.AL2023, lines...) }

// karpenter is a pool and its class. The last three fields are one more entry for a map of theirs.
type karpenter struct{ alias, template, poolSpec, classSpec string }

func (k karpenter) String() string {
	return `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    ` + k.template + `
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: []
      ` + k.poolSpec + `
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  amiSelectorTerms: [{alias: "` + cmp.Or(k.alias, "al2023@latest") + `"}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  ` + k.classSpec + "\n"
}

func eksctl(amiFamily, fields string) string {
	return "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: prod}\n" +
		"nodeGroups: [{name: web, amiFamily: " + amiFamily + ", " + fields + "}]\n"
}

// files maps the paths in a folder to their contents.
type files map[string]string

// load reads a folder as diff does. The sample cluster gives the details that a group leaves out.
func (f files) load() inspect.Source {
	return f.loadWith(func(g *nodegroup.Group) { g.Config.Cluster = g.Config.Cluster.Fill(sample.Cluster()) })
}

func (f files) loadWith(override func(*nodegroup.Group)) inspect.Source {
	system := fstest.MapFS{}
	for path, content := range f {
		system["in/"+path] = &fstest.MapFile{Data: []byte(content)}
	}

	input, _ := nodegroup.Load([]string{"in"}, nodegroup.Options{FS: system, AllowVariables: true, Override: override})
	return inspect.Source{Name: "in", Input: input}
}

func file(content string) inspect.Source { return files{"a.yaml": content}.load() }

func userData(t *testing.T, content string) inspect.Source {
	t.Helper()
	source, err := inspect.Read("-", strings.NewReader(content), nil)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func rendered(t *testing.T, content string) userdata.Result {
	t.Helper()
	result, err := file(content).Input.Groups[0].Render()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func compare(t *testing.T, before, after inspect.Source) []diff.Comparison {
	t.Helper()
	comparisons, _, err := diff.Sources(before, after, "")
	if err != nil {
		t.Fatal(err)
	}
	return comparisons
}

func wantText(t *testing.T, got string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(got, piece) {
			t.Errorf("no %q in:\n%s", piece, got)
		}
	}
}
