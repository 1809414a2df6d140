package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// release is a commit that users have, with what it could do.
type release struct {
	commit string
	// inputs are its own groups, of every family and target.
	inputs []string
	// jsonCommands are its command lines that print JSON.
	jsonCommands []string
	// corrections are pairs of rendered text, as it was and as it is. docs/compatibility.md lists them.
	corrections  []string
	masksSecrets bool
}

const launchFlags = "--family AL2023 --cluster-name prod --instance-type m5.large --subnet subnet-0a1 --instance-profile nodes"

var first = release{
	commit: "df79d34",
	inputs: []string{
		"testdata/render", "examples/al2", "examples/al2023", "examples/bottlerocket", "examples/windows", "examples/custom",
		"examples/karpenter", "examples/terraform/asg", "conformance/testdata/every-launch-field.yaml",
	},
	jsonCommands: []string{
		"schema",
		"render examples/al2023/gpu.yaml examples/cluster.json -o json",
		"validate examples/karpenter --label a/b/c=d -o json",
		"inspect examples/legacy/user-data.sh -o json",
		"inspect testdata/render/al2-settings.golden -o json",
		"inspect testdata/render/al2023-several-files.golden -o json",
		"diff testdata/render/al2-script.golden testdata/render/al2023-settings.golden -o json",
		"tolerations examples/al2023/gpu.yaml --check examples/workloads --startup --taint new:NoExecute -o json",
		"create-launch-template -o json " + launchFlags,
		"create-launch-template --dry-run " + launchFlags,
		"launch -o json --count 2 --capacity-type spot " + launchFlags,
		"launch --dry-run " + launchFlags,
	},
	corrections: []string{
		"systemctl start --no-block udgen-post", "systemctl start --no-block --job-mode=ignore-requirements udgen-post",
	},
}

var second = release{
	commit: "944ca81",
	inputs: slices.Concat(first.inputs, []string{"examples/corporate"}),
	jsonCommands: slices.Concat(first.jsonCommands, []string{
		"groups examples/al2023 examples/karpenter examples/corporate testdata/repository/eksctl -o json",
		"validate testdata/render/al2023.yaml --name al2023-nodeconfig --kubelet-flag=--node-labels=a=1 --label a=2 -o json",
		"diff examples/karpenter testdata/rewrite/al2.yaml -o json",
		"render examples/corporate --name corporate --out FILE ; inspect FILE -o json",
		"launch " + launchFlags + " ; list -o json",
		"launch " + launchFlags + " ; doctor INSTANCE -o json",
	}),
	masksSecrets: true,
}

// eachRelease runs a test for every release. The Makefile names the same ones, and builds them.
func eachRelease(t *testing.T, test func(t *testing.T, r release)) {
	for _, r := range []release{first, second} {
		t.Run(r.commit, func(t *testing.T) { test(t, r) })
	}
}

// own is the release's programs, and current those of this checkout. Both run among the release's files.
func (r release) own() checkout {
	root := filepath.Join(os.Getenv("UDGEN_TOOLS"), "release-"+r.commit)
	return checkout{root: root, workFolder: root}
}

func (r release) current() checkout {
	return checkout{root: currentRoot, workFolder: r.own().root}
}

// corrected is what the release rendered, as this checkout should render it.
func (r release) corrected(rendered string) string {
	return strings.NewReplacer(r.corrections...).Replace(rendered)
}
