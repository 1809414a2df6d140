//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
)

// growthCase is an input that can be made at any size, and the command that reads it.
type growthCase struct {
	name string
	// size is the smaller of the two. It takes well longer than the start of the process.
	size int
	// input gives each file's content by its name.
	input func(size int) map[string]string
	// command is validate of all the files, unless it is set.
	command string
	// says is in the output of a run that has read all of the input, with SIZE for its size.
	says string
}

// numbered repeats a piece, each time with its number in the place of #.
func numbered(piece, separator string, times int) string {
	return strings.Join(lo.Times(times, func(i int) string { return strings.ReplaceAll(piece, "#", fmt.Sprint(i)) }), separator)
}

func planOf(resources ...string) func(int) map[string]string {
	return func(size int) map[string]string {
		changes := planned("aws_eks_cluster", "prod", "") + "," + numbered(strings.Join(resources, ","), ",", size)
		const start = `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}, "resource_changes": [`
		return map[string]string{"plan.json": start + changes + "]}"}
	}
}

func planned(kind, name, attributes string) string {
	return fmt.Sprintf(`{"address": "%s.%s", "mode": "managed", "type": %[1]q, "name": %[2]q,
		"change": {"actions": ["create"], "after": {%s}}}`, kind, name, attributes)
}

func groupWith(name, fields string) string {
	return "---\napiVersion: udgen/v1\nkind: NodeGroup\nname: " + name + "\nfamily: AL2023\ncluster: {name: prod}\n" + fields + "\n"
}

func poolRequiring(requirements string) map[string]string {
	return map[string]string{"pool.yaml": `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: [` + requirements + `]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {cluster: prod}}]
  securityGroupSelectorTerms: [{tags: {cluster: prod}}]
`}
}

const workloadOfOneGroup = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app#}
spec: {template: {spec: {nodeSelector: {team: t#}, tolerations: [{key: t#, operator: Exists}]}}}
`

var growthCases = []growthCase{
	{
		name: "launch-templates", size: 1000, says: "checked SIZE groups",
		input: planOf(
			planned("aws_launch_template", "t#", `"name": "t#", "image_id": "ami-0123456789abcdef0"`),
			planned("aws_autoscaling_group", "g#", `"launch_template": [{"name": "t#"}], "tag": [{"key": "kubernetes.io/cluster/prod"}]`),
		),
	},
	{
		name: "managed-groups", size: 1000, says: "checked SIZE groups",
		input: planOf(
			planned("aws_launch_template", "t#", `"name": "t#"`),
			planned("aws_eks_node_group", "g#", `"launch_template": [{"name": "t#"}], "labels": {"team": "t#"}`),
		),
	},
	{
		name: "findings-in-one-line", size: 1000, says: "checked SIZE groups",
		input: func(size int) map[string]string {
			const group = `{"apiVersion": "udgen/v1", "kind": "NodeGroup", "name": "g#", "family": "AL2023", "labels": {"team": "a/b"}}`
			return map[string]string{"groups.json": `{"apiVersion": "v1", "kind": "List", "items": [` + numbered(group, ",", size) + "]}"}
		},
	},
	{
		name: "tokens-in-one-line", size: 5000, says: "checked 1 group",
		input: func(size int) map[string]string {
			return map[string]string{"group.yaml": groupWith("web", "userData: |\n  #!/bin/bash\n  echo "+numbered("token=$t#", ",", size))}
		},
	},
	{
		name: "requirement-values", size: 10_000, says: "checked 1 group",
		input: func(size int) map[string]string {
			return poolRequiring(fmt.Sprintf("{key: tenant, operator: In, values: [%s]}, {key: tenant, operator: NotIn, values: [%s]}",
				numbered("wanted#", ",", size), numbered("barred#", ",", size)))
		},
	},
	{
		name: "requirements", size: 3000, says: "checked 1 group",
		input: func(size int) map[string]string {
			return poolRequiring(numbered("{key: tenant#, operator: In, values: [a]}", ",", size))
		},
	},
	{
		name: "labels-with-metadataLabels", size: 2000, says: "checked 1 group",
		input: func(size int) map[string]string {
			own, read := numbered("own#: a", ",", size), numbered("read#: ami-id", ",", size)
			return map[string]string{"group.yaml": groupWith("web", "labels: {"+own+"}\nmetadataLabels: {"+read+"}")}
		},
	},
	{
		name: "tolerations", size: 500, command: "tolerations groups.yaml --check workloads.yaml", says: "SIZE workloads",
		input: func(size int) map[string]string {
			return map[string]string{
				"groups.yaml":    numbered(groupWith("g#", "labels: {team: t#}\ntaints: ['t#:NoSchedule']"), "", size),
				"workloads.yaml": numbered(workloadOfOneGroup, "", size),
			}
		},
	},
}

// prepare writes the input, and returns a function that runs the command once and gives its time.
func (c growthCase) prepare(b *testing.B, udgen string, size int) func() time.Duration {
	folder := b.TempDir()
	for name, content := range c.input(size) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	args := strings.Fields(lo.CoalesceOrEmpty(c.command, "validate ."))
	want := strings.ReplaceAll(c.says, "SIZE", fmt.Sprint(size))

	return func() time.Duration {
		process := command(b, noAWS, append([]string{udgen}, args...)...)
		process.Dir = folder

		start := time.Now()
		said, err := process.CombinedOutput()
		took := time.Since(start)

		if !strings.Contains(string(said), want) {
			b.Fatalf("%v: the output does not say %q, and ends:\n%s", err, want, said[max(len(said)-1000, 0):])
		}
		return took
	}
}

// BenchmarkGrowth runs each command on an input, in turn with one of a tenth of the size.
func BenchmarkGrowth(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	for _, c := range growthCases {
		b.Run("input="+c.name, func(b *testing.B) {
			runSmall, runLarge := c.prepare(b, udgen, c.size), c.prepare(b, udgen, 10*c.size)

			var small, large time.Duration
			for b.Loop() {
				small += runSmall()
				large += runLarge()
			}
			b.ReportMetric(float64(large)/float64(b.N), "ns/op")
			b.ReportMetric(float64(large)/float64(small), "times-a-tenth")
		})
	}
}
