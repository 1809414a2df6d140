//go:build linux

package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/udgen/udgen/compare"
	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// poolVersion is one version of a pool that the API server would create.
type poolVersion struct{ classGroup, classKind, replicas string }

func (p poolVersion) manifest(name string) string {
	return fmt.Sprintf(`apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %s}
spec:
  %s
  template: {spec: {requirements: [], nodeClassRef: {group: %s, kind: %s, name: a}}}
`, name, p.replicas, p.classGroup, p.classKind)
}

func TestDiffRefusesTheUpdatesThatTheAPIServerRefuses(t *testing.T) {
	versions := []poolVersion{
		{classGroup: "karpenter.k8s.aws", classKind: "EC2NodeClass"},
		{classGroup: "karpenter.k8s.aws", classKind: "EC2NodeClass", replicas: "replicas: 0"},
		{classGroup: "karpenter.k8s.aws", classKind: "EC2NodeClass", replicas: "replicas: 3"},
		{classGroup: "example.com", classKind: "EC2NodeClass"},
		{classGroup: "eks.amazonaws.com", classKind: "NodeClass"},
	}

	for _, release := range generate.KarpenterReleases {
		t.Run(release, func(t *testing.T) {
			c := startClusterWithCRDs(t, release)
			for i, before := range versions {
				for j, after := range versions {
					name := fmt.Sprintf("pool-%d-%d", i, j)
					check(t, applyPool(t, c, name, before))

					refusal := applyPool(t, c, name, after)
					if isRefused := diffRefuses(t, before.manifest(name), after.manifest(name)); isRefused != (refusal != nil) {
						t.Errorf("%v to %v: the API server says %v, and udgen refuses it: %t", before, after, refusal, isRefused)
					}
				}
			}
		})
	}
}

// applyPool is nil if the API server takes the pool. An error that is no verdict ends the test.
func applyPool(t *testing.T, c *cluster, name string, pool poolVersion) error {
	err := c.RESTClient().Patch(types.ApplyPatchType).AbsPath(crdPaths["NodePool"], name).
		Param("fieldManager", "test").
		Body([]byte(pool.manifest(name))).
		Do(t.Context()).Error()
	if err != nil && !apierrors.IsInvalid(err) {
		t.Fatal(err)
	}
	return err
}

func diffRefuses(t *testing.T, before, after string) bool {
	load := func(manifest string) nodegroup.Input {
		return must(nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: strings.NewReader(manifest), GitOps: true}))(t)
	}

	_, said, err := compare.Inputs(load(before), load(after))
	check(t, err)
	return slices.ContainsFunc(said, func(f userdata.Finding) bool { return f.Code == finding.ManifestRefused })
}
