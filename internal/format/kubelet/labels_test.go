package kubelet_test

import (
	"strings"
	"testing"
)

func TestLabelSyntax(t *testing.T) {
	name := strings.Repeat("a", 63)
	prefix := strings.Repeat("a", 253)

	checkRules(t, []rule{
		{Wrong: "--node-labels=a=b-", Want: "error label-invalid:1", Says: "its value must be", Right: "--node-labels=a=b-c"},
		{Wrong: "--node-labels=a=_b", Want: "error label-invalid:1", Says: "its value must be", Right: "--node-labels=a="},
		{Wrong: "--node-labels=a=b/c", Want: "error label-invalid:1", Says: "its value must be", Right: "--node-labels=a=b.c_D"},
		{Wrong: "--node-labels==b", Want: "error label-invalid:1", Says: "the name in its key", Right: "--node-labels=a=b"},
		{Wrong: "--node-labels=a/b/c=d", Want: "error label-invalid:1", Says: "the name in its key", Right: "--node-labels=a/b=d"},
		{Wrong: "--node-labels=A/b=c", Want: "error label-invalid:1", Says: "the prefix of its key", Right: "--node-labels=a/B=c"},
		{Wrong: "--node-labels=a..b/c=d", Want: "error label-invalid:1", Says: "the prefix of its key", Right: "--node-labels=a.b/c=d"},
		{Wrong: "--node-labels=a-.b/c=d", Want: "error label-invalid:1", Says: "the prefix of its key", Right: "--node-labels=a-a.b/c=d"},
		{Wrong: "--node-labels=-a/c=d", Want: "error label-invalid:1", Says: "the prefix of its key", Right: "--node-labels=0a/c=d"},
		{Wrong: "--node-labels=a=" + name + "a", Want: "error label-invalid:1", Says: "1 to 63", Right: "--node-labels=a=" + name},
		{
			Wrong: "--node-labels=" + prefix + "a/b",
			Want:  "error label-invalid:1",
			Says:  "at most 253",
			Right: "--node-labels=" + prefix + "/b",
		},
	})
}

func TestLabelsOfKubernetes(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "--node-labels=node-role.kubernetes.io/web",
			Want:  "error label-restricted:1",
			Says:  "use node.kubernetes.io/role=web",
			Right: "--node-labels=node.kubernetes.io/role=web",
		},
		{
			Wrong: "--node-labels=k8s.io/a=b",
			Want:  "error label-restricted:1",
			Says:  "a prefix of your own",
			Right: "--node-labels=notk8s.io/a=b",
		},
		{
			Wrong: "--node-labels=a.kubernetes.io/b=c",
			Want:  "error label-restricted:1",
			Says:  "a prefix of your own",
			Right: "--node-labels=a.kubelet.kubernetes.io/b=c",
		},
		{
			Wrong: "--node-labels=topology.kubernetes.io/rack=a",
			Want:  "error label-restricted:1",
			Says:  "kubectl",
			Right: "--node-labels=topology.kubernetes.io/zone=a",
		},
		{
			Wrong: "--node-labels=kubernetes.io/os=windows",
			Want:  "warning label-ignored:1",
			Says:  "Kubernetes sets it itself",
			Right: "--node-labels=kubernetes.io/os=linux",
		},
		{
			Wrong: "--node-labels=beta.kubernetes.io/arch=x86_64",
			Want:  "warning label-ignored:1",
			Says:  "does not keep",
			Right: "--node-labels=beta.kubernetes.io/arch=amd64",
		},
		{
			Wrong: "--node-labels=kubernetes.io/arch=aarch64",
			Want:  "warning label-ignored:1",
			Says:  "does not keep",
			Right: "--node-labels=kubernetes.io/arch=arm64",
		},
	})
}
