package convert_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/verb/convert"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	class = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  amiFamily: &family AL2
  amiSelectorTerms: &images
  - alias: &alias al2@latest
  role: nodes
  securityGroupSelectorTerms: [{id: sg-1}]
`
	subnets = "  subnetSelectorTerms: [{id: subnet-1}]\n"
	group   = `apiVersion: udgen/v1
kind: NodeGroup
family: &family AL2023
kubelet: &kubelet
  maxPods: 30
userData: &data |
  apiVersion: node.eks.aws/v1alpha1
  kind: NodeConfig
  spec: {kubelet: {config: {registryPullQPS: 20}}}
`
)

// rewrites name what else would change, or are empty if the file can be edited.
var rewrites = map[string]struct {
	content string
	to      userdata.Family
	refusal string
}{
	"anchors that nothing uses": {class + subnets, userdata.AL2023, ""},
	"an alias in a selector": {
		class + "  subnetSelectorTerms: [{tags: {fleet: *family}}]\n", userdata.AL2023, "spec.subnetSelectorTerms[0].tags.fleet",
	},
	"an alias in a tag":        {class + subnets + "  tags: {image: *alias}\n", userdata.AL2023, "spec.tags.image"},
	"an alias as a key":        {class + subnets + "  tags: {*family : a}\n", userdata.AL2023, "spec.tags.AL2"},
	"an alias of a list":       {class + subnets + "status: {was: *images}\n", userdata.AL2023, "status.was[0].alias"},
	"an alias in another kind": {class + subnets + "---\nkind: ConfigMap\ndata: {os: *family}\n", userdata.AL2023, "data.os"},
	"settings that move":       {group, userdata.AL2, ""},
	"an alias of a moved map":  {group + "x-copy: *kubelet\n", userdata.AL2, "x-copy.registryPullQPS"},
	"a merge of a moved map":   {group + "x-copy: {<<: *kubelet}\n", userdata.AL2, "x-copy.registryPullQPS"},
	"an alias of a lost value": {group + "x-copy: *data\n", userdata.AL2, "laid out like these"},
	"an alias in a launch tag": {group + "launch: {tags: {os: *family}}\n", userdata.AL2, "launch.tags.os"},
	"an alias in a label":      {group + "labels: {os: *family}\n", userdata.AL2, "change the label os"},
	"a line separator":         {"x-note: \"a\u2028 b\u2028 c\"\n" + group, userdata.AL2, ""},
}

// rewrite does what convert --write does, and returns what the file then holds.
func rewrite(t *testing.T, content string, to userdata.Family) (after string, findings userdata.Findings) {
	path := filepath.Join(t.TempDir(), "nodes.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	load := func(contents map[string]string) (nodegroup.Input, error) {
		input, _ := nodegroup.Load([]string{path}, nodegroup.Options{
			Contents: contents, AllowVariables: true, Override: func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true },
		})
		return input, nil
	}

	input, _ := load(nil)
	edits, findings, err := convert.Rewrite(input, "", to, load)
	if err := errors.Join(err, convert.Write(edits)); err != nil {
		t.Fatal(err)
	}

	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(written), findings
}

func TestRewriteChangesOnlyWhatItMeansTo(t *testing.T) {
	for name, c := range rewrites {
		t.Run(name, func(t *testing.T) {
			after, findings := rewrite(t, c.content, c.to)

			isRefused := findings.Err() != nil
			if isRefused != (c.refusal != "") || isRefused != (after == c.content) || !strings.Contains(findings.Error(), c.refusal) {
				t.Errorf("want %q in:\n%v\nThe file is now:\n%s", c.refusal, findings, after)
			}
		})
	}
}

// fixedFields are those that no conversion has a reason to touch, as the YAML library alone reads them.
func fixedFields(content string) (all []any, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		var document struct {
			Name, Metadata, Status, Data any
			Copy                         any `yaml:"x-copy"`
			Launch                       struct{ Tags, Subnets any }
			Spec                         struct {
				Role, Tags, Template any
				Subnets              any `yaml:"subnetSelectorTerms"`
				SecurityGroups       any `yaml:"securityGroupSelectorTerms"`
			}
		}
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, document)
	}
}

func FuzzRewrite(f *testing.F) {
	families := []userdata.Family{userdata.AL2, userdata.AL2023, userdata.Bottlerocket}
	for choice := range uint8(len(families)) {
		for _, c := range rewrites {
			f.Add(c.content, choice)
		}
		for _, name := range []string{"al2.yaml", "bottlerocket.yaml", "custom.yaml"} {
			f.Add(manual.Read(f, "testdata/rewrite/"+name), choice)
		}
		f.Add("{\r\n\"apiVersion\": \"udgen/v1\",\r\n\"kind\": \"NodeGroup\",\r\n\"launch\": {\"ami\": \"al2@latest\"}}", choice)
	}

	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		after, findings := rewrite(t, content, families[int(choice)%len(families)])
		if findings.Err() != nil && after != content {
			t.Fatalf("it wrote in spite of %v", findings.Err())
		}

		old, err := fixedFields(content)
		if err != nil || strings.Contains(strings.ToLower(content), ".nan") { // which is not equal to itself
			return
		}
		if now, err := fixedFields(after); !reflect.DeepEqual(old, now) {
			t.Errorf("more has changed than the family (%v):\n%s", err, after)
		}
	})
}
