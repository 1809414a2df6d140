package kustomize_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

const (
	nodeGroup = "apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\n"
	// patch is not valid as a whole manifest.
	patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec: {weight: 5}\n"
)

// patching has a kustomization.yaml, and a group so that there is something to check.
func patching(kustomization string) expect.Files {
	return expect.Files{"group.yaml": nodeGroup, "prod/kustomization.yaml": kustomization}
}

func overlayWithPatch(kustomization string) expect.Files {
	files := patching(kustomization)
	files["prod/pool.yaml"] = patch
	return files
}

func fluxPatching(name, kind string) expect.Files {
	return expect.Files{"group.yaml": nodeGroup, "sync.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ` + name + `}
spec:
  patches:
    - target: {kind: ` + kind + "}\n"}
}

func TestAPatchInAKustomizationIsReported(t *testing.T) {
	targeting := func(kind string) string {
		return "patches:\n- target: {kind: Service}\n- target: {kind: " + kind + "}\n"
	}
	const build = "kustomize build prod | udgen validate -"

	expect.Rules(t, expect.Files.Validate, []expect.Rule[expect.Files]{
		{
			Name:  "for a NodePool",
			Wrong: patching(targeting("NodePool")), Want: "warning file-skipped:3", Says: build,
			Right: patching(targeting("Deployment")),
		},
		{
			Name:  "for a class, in a component",
			Wrong: patching("kind: Component\n" + targeting("EC2NodeClass")), Want: "warning file-skipped:4", Says: build,
			Right: patching("kind: Other\n" + targeting("EC2NodeClass")),
		},
		{
			Name:  "as a replacement",
			Wrong: patching("kind: Kustomization\nreplacements:\n- targets: [{select: {kind: NodePool}}]\n"),
			Want:  "warning file-skipped:3", Says: "this patches a NodePool",
			Right: patching("kind: Kustomization\nreplacements:\n- targets: [{select: {kind: Node}}]\n"),
		},
		{
			Name:  "of Flux",
			Wrong: fluxPatching("nodes", "NodePool"), Want: "warning file-skipped:6", Says: "flux build kustomization nodes --path",
			Right: fluxPatching("nodes", "Node"),
		},
		{
			Name:  "with a variable in its name",
			Wrong: fluxPatching("nodes-${ENV}", "NodePool"), Want: "warning file-skipped:6", Says: "nodes-${ENV}",
			Right: fluxPatching("nodes-${ENV}", "Node"),
		},
	})
}

func TestAPatchInItsOwnFileIsNotTakenForAManifest(t *testing.T) {
	for _, kustomization := range []string{
		"patches: [{path: pool.yaml}]",
		"patches: [{path: ../prod/./pool.yaml}]",
		"patchesStrategicMerge: [pool.yaml]",
		"patchesJson6902: [{path: pool.yaml}]",
	} {
		input := overlayWithPatch(kustomization).Load()

		expect.Findings(t, input.Validate(), []string{"warning file-skipped"}, "prod/pool.yaml", "kustomize build prod |")
		expect.Equal(t, "files that are read, and skipped", []int{1, 1}, []int{input.Files, input.Skipped})
	}
}

func TestOtherFilesAreRead(t *testing.T) {
	notAPatch := overlayWithPatch("patches: [{path: other.yaml}]\nresources: [pool.yaml]").Load()
	expect.Equal(t, "groups with a resource", 2, len(notAPatch.Groups))

	named := overlayWithPatch("patches: [{path: pool.yaml}]").LoadWith(nodegroup.Options{}, ".", "prod/pool.yaml")
	expect.Equal(t, "groups with a patch that is asked for by name", 2, len(named.Groups))

	mixed := patching("patches: []\n---\n" + nodeGroup + "name: other\n").Load()
	expect.Equal(t, "groups with one in the kustomization's own file", 2, len(mixed.Groups))
}
