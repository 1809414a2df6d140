package nodegroup_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
)

func TestSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(nodegroup.Schema()))
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal(err)
	}
	schema, checked := compiler.MustCompile("schema.json"), 0
	faultsOf := func(content string) (faults []error) {
		decoder := yaml.NewDecoder(strings.NewReader(content))
		for group := map[string]any{}; decoder.Decode(&group) == nil; group = map[string]any{} {
			if group["kind"] != "NodeGroup" {
				continue
			}
			checked++
			if err := schema.Validate(group); err != nil {
				faults = append(faults, err)
			}
		}
		return faults
	}
	for _, folder := range []string{filepath.Join(sample.Root(), "examples"), sample.GoldenFolder()} {
		if err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); filepath.Ext(path) == ".yaml" {
				for _, fault := range faultsOf(string(content)) {
					t.Errorf("%s: %v", path, fault)
				}
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	if checked < 40 {
		t.Errorf("only %d groups were found", checked)
	}
	for _, wrong := range []string{
		"label: {}", "family: AL3", "taints: [{key: a, effect: Never}]", "launch: {subnet: a}", "kubelet: {maxPods: [1]}",
	} {
		if faultsOf(header+wrong) == nil {
			t.Errorf("the schema takes %s", wrong)
		}
	}
}
