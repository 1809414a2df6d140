package nodegroup_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func TestLoadFromAnFS(t *testing.T) {
	const header = "apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\n"
	tree := fstest.MapFS{
		"nodes/web.yaml":     {Data: []byte(header + "name: web\nuserData: [{file: ../scripts/setup.sh}]\n")},
		"nodes/.old/a.yaml":  {Data: []byte(header)},
		"scripts/setup.sh":   {Data: []byte("#!/bin/sh\necho from the FS\n")},
		"escapes/group.yaml": {Data: []byte(header + "userData: [{file: ../../etc/hostname}, {file: /etc/hostname}]\n")},
	}
	options := nodegroup.Options{FS: tree, Override: func(g *nodegroup.Group) { g.Config.Cluster = sample.Cluster() }}
	input, err := nodegroup.Load([]string{"./nodes/", "nodes/web.yaml"}, options)
	if err != nil || len(input.Groups) != 1 {
		t.Fatalf("%d groups: %v", len(input.Groups), err)
	}
	if result, err := input.Groups[0].Render(); err != nil || !strings.Contains(result.Text, "from the FS") {
		t.Errorf("%v:\n%s", err, result.Text)
	}
	input, _ = nodegroup.Load([]string{"escapes", "go.mod"}, options)
	expect.Findings(t, input.Validate(), []string{"error file-unreadable", "error file-outside-root:4", "error file-outside-root:4"})
}

func TestRelatedPlacesHaveTheirOwnLines(t *testing.T) {
	const group = `apiVersion: udgen/v1
kind: NodeGroup
family: AL2023
kubelet:
  kubeReserved:
    cpu: 100m
    memory: 1Gi
userData:
- content: |
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec: {kubelet: {config: {kubeReserved: {memory: 2Gi}}}}
`
	input, _ := nodegroup.Load([]string{"g.yaml"}, nodegroup.Options{FS: fstest.MapFS{"g.yaml": {Data: []byte(group)}}})
	overridden, _ := lo.Find(input.Validate(), func(f userdata.Finding) bool { return f.Code == "setting-overridden" })
	if overridden.Line != 12 || len(overridden.Related) != 1 || !strings.HasPrefix(overridden.Related[0].String(), "g.yaml:7:5: ") {
		t.Errorf("got %v", overridden)
	}
}
