//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

const classOfEnvironment = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: NAME
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {tier: private}}]
  kubelet:
    maxPods: PODS
  userData: |
    #!/bin/bash
    echo NAME >/etc/group-name
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: NAME
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: NAME}
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
---
`

// poolsWith is five pools, each with its class.
func poolsWith(pods string) string {
	var pools strings.Builder
	for n := range 5 {
		pools.WriteString(strings.NewReplacer("NAME", fmt.Sprint("pool-", n), "PODS", pods).Replace(classOfEnvironment))
	}
	return pools.String()
}

// BenchmarkGitOpsTools checks 20 environments, in turn with the tool's own 20 runs on as many cores.
func BenchmarkGitOpsTools(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")

	chart := sourceTree{"c/Chart.yaml": "apiVersion: v2\nname: c\nversion: 0.1.0\n", "c/templates/a.yaml": poolsWith("{{ .Values.pods }}")}
	overlays := sourceTree{"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": poolsWith("58")}
	chart[".udgen.yaml"] = "inputs:\n"
	for n := range 20 {
		chart[fmt.Sprintf("env%d.yaml", n)] = fmt.Sprintf("pods: %d\n", 20+n)
		chart[".udgen.yaml"] += fmt.Sprintf("  - {name: env%d, helm: c, values: [env%[1]d.yaml]}\n", n)
		overlays[fmt.Sprintf("env%d/kustomization.yaml", n)] = "resources: [../base]\npatches:\n  - target: {kind: EC2NodeClass}\n" +
			fmt.Sprintf("    patch: '[{\"op\": \"add\", \"path\": \"/spec/kubelet/maxPods\", \"value\": %d}]'\n", 20+n)
	}

	for _, c := range []struct {
		tool, args string
		tree       sourceTree
	}{{"helm", "template c -f", chart}, {"kustomize", "build", overlays}} {
		if _, err := exec.LookPath(c.tool); err != nil {
			b.Fatal("scripts/bench.sh installs it: ", err)
		}

		folder := c.tree.write(b)
		each := `cd "$0" && ls -d env* | xargs -n 1 -P ` + strconv.Itoa(runtime.GOMAXPROCS(0)) + " " + c.tool + " " + c.args
		b.Run("tool="+c.tool, func(b *testing.B) {
			measureBeside(b, "times-tool", []string{"sh", "-c", each, folder}, udgen, "validate", folder)
		})
	}
}

// BenchmarkGitOpsTree searches 500 services, each with a chart, three kustomizations and an Application, in turn with grep.
func BenchmarkGitOpsTree(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")

	workload := strings.Repeat("---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n"+
		"      nodeSelector:\n        karpenter.sh/capacity-type: spot\n"+
		"      containers:\n      - {name: web, image: example/web:1.2.3}\n", 10)
	tree := sourceTree{"nodes.yaml": poolsWith("58")}
	for n := range 500 {
		app := fmt.Sprint("apps/app", n)
		tree[app+"/chart/Chart.yaml"] = "apiVersion: v2\nname: c\nversion: 0.1.0\n"
		tree[app+"/chart/values.yaml"] = "replicas: 2\n"
		tree[app+"/base/kustomization.yaml"] = "resources: [0.yaml, 1.yaml, 2.yaml]\n"
		tree[app+"/app.yaml"] = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
			"spec:\n  source: {path: " + app + "/chart}\n"

		for i := range 3 {
			tree[fmt.Sprintf("%s/chart/templates/%d.yaml", app, i)] = "{{ .Values.replicas }}\n" + workload
			tree[fmt.Sprintf("%s/base/%d.yaml", app, i)] = workload
			tree[fmt.Sprintf("%s/src/%d.ts", app, i)] = strings.Repeat("export const port = process.env.PORT;\n", 100)
		}
		for _, environment := range []string{"prod", "staging"} {
			tree[app+"/"+environment+"/kustomization.yaml"] = "resources: [../base]\nnamePrefix: " + environment + "-\n"
		}
	}
	folder := tree.write(b)

	// With no PATH for the tools, --strict fails the run if udgen wants one.
	grep := []string{"grep", "-rlE", "NodeGroup|NodePool|EC2NodeClass|ClusterConfig", folder}
	b.Run("validate", func(b *testing.B) {
		measureBeside(b, "times-grep", grep, "env", "PATH=", udgen, "validate", "--strict", folder)
	})
}
