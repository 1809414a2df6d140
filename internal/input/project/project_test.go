package project

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func read(content string) (Config, userdata.Findings) {
	directory := fstest.MapFS{"a/" + FileName: {Data: []byte(content)}}
	for _, name := range []string{"a/chart/Chart.yaml", "a/eks/main.tf", "a/eks/prod.tfvars", "a/edge/kustomization.yaml", "prod.yaml"} {
		directory[name] = &fstest.MapFile{}
	}
	return Read(files.Repository{System: files.System{FS: directory}}, "a/"+FileName)
}

func findingsOf(content string) userdata.Findings {
	_, findings := read(content)
	return findings
}

// Users commit this file, so each later release must read this one to the same result.
const everyKey = `kubernetesVersion: 1.30
karpenterVersion: "1.14"
exclude: [legacy/**]
ignore: [kubelet-default-lost]
vars: {CLUSTER: prod, PODS: 58}
inputs:
  - {name: prod, helm: chart, values: [../prod.yaml], kubernetesVersion: "1.33", karpenterVersion: "1.14"}
  - {name: staging, terraform: eks, varFiles: [eks/prod.tfvars, prod.tfvars]}
  - {name: edge, kustomize: edge, vars: {CLUSTER: edge}}
`

func TestEveryKey(t *testing.T) {
	config, findings := read(everyKey)

	expect.Equal(t, "findings", 0, len(findings))
	expect.Equal(t, "config", Config{
		KubernetesVersion: "1.30",
		KarpenterVersion:  "1.14",
		Exclude:           []string{files.PatternIn("a", "legacy/**")},
		Ignore:            []string{"kubelet-default-lost"},
		Variables:         map[string]string{"CLUSTER": "prod", "PODS": "58"},
		Deployments: []load.Deployment{
			{Name: "prod", Helm: "a/chart", Values: []string{"prod.yaml"}, KubernetesVersion: "1.33", KarpenterVersion: "1.14"},
			{Name: "staging", Terraform: "a/eks", VarFiles: []string{"a/eks/prod.tfvars", "a/eks/prod.tfvars"}},
			{Name: "edge", Kustomize: "a/edge", Variables: map[string]string{"CLUSTER": "edge"}},
		},
	}, config)
}

func withInput(fields string) string { return "inputs:\n  - {" + fields + "}\n" }

// faultsOfShape are those that the schema finds too.
var faultsOfShape = []expect.Rule[string]{
	{Name: "unknown key", Wrong: "excludes: [a]", Want: "error field-unknown:1", Says: "exclude", Right: "exclude: [a]"},
	{Name: "version", Wrong: "kubernetesVersion: latest", Want: "error value-invalid:1", Right: "kubernetesVersion: v1.34.2"},
	{Name: "variable", Wrong: "vars: {a b: c}", Want: "error value-invalid:1", Right: "vars: {a-b: c}"},
	{Name: "no name", Wrong: withInput("helm: chart"), Want: "error field-missing:2", Right: withInput("name: a, helm: chart")},
	{Name: "no folder", Wrong: withInput("name: a"), Want: "error value-invalid:2", Right: withInput("name: a, kustomize: edge")},
	{Name: "two folders", Wrong: withInput("name: a, helm: chart, terraform: eks"), Want: "error value-invalid:2", Right: "# nothing"},
	{Name: "values", Wrong: withInput("name: a, terraform: eks, values: [../prod.yaml]"), Want: "error value-invalid:2", Says: "varFiles"},
	{Name: "varFiles", Wrong: withInput("name: a, helm: chart, varFiles: [eks/prod.tfvars]"), Want: "error value-invalid:2"},
}

func TestRules(t *testing.T) {
	const chart = "name: a, helm: chart"

	expect.Rules(t, findingsOf, append(faultsOfShape, []expect.Rule[string]{
		{Name: "syntax", Wrong: "a: b: c", Want: "error syntax:1"},
		{Name: "repeated key", Wrong: "ignore: []\nignore: []", Want: "error syntax:2"},
		{Name: "two documents", Wrong: "ignore: []\n---\nexclude: []", Want: "error syntax:3", Right: "---\nignore: []"},
		{Name: "code", Wrong: "ignore: [file-skip]", Want: "warning code-unknown:1", Says: "file-skipped", Right: "ignore: file-skipped"},
		{Name: "glob", Wrong: "exclude: ['[a']", Want: "error value-invalid:1", Right: "exclude: ['[a]']"},
		{Name: "Karpenter", Wrong: "karpenterVersion: 0.37.0", Want: "error value-invalid:1", Right: "karpenterVersion: 1.14.1"},
		{Name: "no chart", Wrong: withInput("name: a, helm: eks"), Want: "error file-unreadable:2", Says: "Chart.yaml"},
		{Name: "missing", Wrong: withInput(chart + ", values: [prod.yaml]"), Want: "error file-unreadable:2", Says: "a/prod.yaml"},
		{Name: "outside", Wrong: withInput(chart + ", values: [../../prod.yaml]"), Want: "error file-outside-root:2"},
		{
			Name:  "one name twice",
			Wrong: withInput(chart) + "  - {" + chart + "}",
			Want:  "error ambiguous:3",
			Right: withInput(chart) + "  - {name: a, terraform: eks}",
		},
	}...))
}

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(Schema))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal(err)
	}

	accepts := func(content string) bool {
		var value any
		return yaml.Unmarshal([]byte(content), &value) == nil && compiler.MustCompile("schema.json").Validate(value) == nil
	}
	expect.Equal(t, "every key", true, accepts(everyKey))
	for _, rule := range faultsOfShape {
		expect.Equal(t, rule.Name, [2]bool{false, true}, [2]bool{accepts(rule.Wrong), accepts(rule.Right)})
	}
}

func TestTheSchemaHasEveryKey(t *testing.T) {
	type object struct {
		Properties map[string]struct{ Items *object }
	}
	var root object
	if err := json.Unmarshal([]byte(Schema), &root); err != nil {
		t.Fatal(err)
	}

	objects := map[reflect.Type]*object{reflect.TypeFor[document](): &root, reflect.TypeFor[input](): root.Properties["inputs"].Items}
	for fields, described := range objects {
		expect.Equal(t, fields.Name(), slices.Sorted(maps.Keys(decode.Fields(fields))), slices.Sorted(maps.Keys(described.Properties)))
	}
}
