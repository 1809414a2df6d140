package nodegroup_test

import (
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

func TestASkippedTemplateNamesItsChart(t *testing.T) {
	const template = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: {{ .Values.name }}\n"
	for path, chart := range map[string]string{
		"templates/pool.yaml":                ".",
		"templates/pools/gpu.yaml":           ".",
		"pool.yaml":                          ".",
		"charts/nodes/templates/pool.yaml":   "charts/nodes",
		"templates/nodes/templates/a.yaml":   "templates/nodes",
		"templates-old/b/templates/gpu.yaml": "templates-old/b",
	} {
		input, _ := nodegroup.Load([]string{"."}, nodegroup.Options{FS: fstest.MapFS{path: {Data: []byte(template)}}})
		expect.Equal(t, path, "helm template "+chart+" | udgen validate -", input.Findings[0].Hint)
	}
}
