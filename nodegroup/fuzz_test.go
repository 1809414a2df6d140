package nodegroup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
)

const smallPlan = `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}, "resource_changes": [
{"address": "aws_launch_template.a", "mode": "managed", "type": "aws_launch_template", "name": "a",
 "change": {"actions": ["create"], "after": {"name": "a", "user_data": "IyEvYmluL3NoCg=="}, "after_unknown": {"id": true}}},
{"address": "aws_eks_node_group.a", "mode": "managed", "type": "aws_eks_node_group", "name": "a",
 "change": {"actions": ["create"], "after": {"labels": {"a": "b"}, "launch_template": [{"name": "a"}]}}}]}`

// FuzzLoadFolder varies the names of a folder's files as well as what they hold.
func FuzzLoadFolder(f *testing.F) {
	class := manual.Read(f, "examples/karpenter/cilium.yaml")
	f.Add("plan.json", smallPlan, "cluster.json", manual.Read(f, "examples/cluster.json"))
	f.Add("gpu.yaml", manual.Read(f, "examples/al2023/gpu.yaml"), "setup.sh", "#!/bin/sh\nreboot\n")
	repository := os.DirFS(filepath.Join(sample.Root(), "testdata", "repository"))
	err := fs.WalkDir(repository, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(repository, path)
		f.Add(path, string(content), "class.yaml", class)
		f.Add("templates/"+entry.Name(), string(content), "kustomization.yaml", "patches: [{path: templates/"+entry.Name()+"}]")
		return err
	})
	if err != nil {
		f.Fatal(err)
	}

	f.Fuzz(func(t *testing.T, firstName, first, secondName, second string) {
		if !fs.ValidPath(firstName) || !fs.ValidPath(secondName) {
			return
		}
		folder := fstest.MapFS{firstName: {Data: []byte(first)}, secondName: {Data: []byte(second)}}

		input, err := nodegroup.Load([]string{"."}, nodegroup.Options{FS: folder, AllowVariables: true})
		if err == nil && len(input.Groups) == 0 {
			t.Error("there is neither a group nor an error")
		}
		for _, finding := range input.Validate() {
			if finding.Code == "" || finding.Message == "" {
				t.Errorf("an incomplete finding: %+v", finding)
			}
		}
	})
}
