//go:build linux

package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/samber/lo"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
)

// compareManifests is nil if a side has no group, as for a pool of another kind of class.
func compareManifests(t *testing.T, before, after []byte) *diff.Comparison {
	sources := lo.Map([][]byte{before, after}, func(manifest []byte, _ int) inspect.Source {
		options := nodegroup.Options{Stdin: bytes.NewReader(manifest), KarpenterVersion: generate.ImportedKarpenter}
		input, _ := nodegroup.Load([]string{"-"}, options)
		return inspect.Source{Input: input}
	})
	if len(sources[0].Input.Groups) != 1 || len(sources[1].Input.Groups) != 1 {
		return nil
	}
	comparisons, _, err := diff.Sources(sources[0], sources[1], "")
	check(t, err)
	return &comparisons[0]
}

// hashAsStored has the API server default a manifest, and Karpenter hash it. It is "" for one that either refuses.
func hashAsStored(t *testing.T, c *cluster, kind string, manifest []byte) (hash string, stored []byte) {
	stored, err := c.RESTClient().Post().AbsPath(crdPaths[kind]).Param("dryRun", "All").Param("fieldValidation", "Strict").
		SetHeader("Content-Type", "application/yaml").Body(manifest).DoRaw(t.Context())
	var pool karpv1.NodePool
	var class awsv1.EC2NodeClass
	switch {
	case err == nil && kind == karpenter.PoolKind && json.Unmarshal(stored, &pool) == nil:
		return pool.Hash(), stored
	case err == nil && kind == karpenter.ClassKind && json.Unmarshal(stored, &class) == nil:
		return class.Hash(nil), stored
	}
	return "", nil
}

// comparedWithEachNode are the fields that can drift a node with no change of hash.
var comparedWithEachNode = []string{
	"NodePool.spec.template.spec.requirements",
	"EC2NodeClass.spec.amiSelectorTerms",
	"EC2NodeClass.spec.subnetSelectorTerms",
	"EC2NodeClass.spec.securityGroupSelectorTerms",
	"EC2NodeClass.spec.capacityReservationSelectorTerms",
}

func TestDiffAgreesWithKarpentersHash(t *testing.T) {
	c := startClusterWithCRDs(t, generate.ImportedKarpenter)
	valid := strings.Split(manual.Read(t, "conformance/testdata/every-karpenter-field.yaml"), "\n---\n")
	random, outcomes := sample.NewRandom(2), map[bool]int{}
	oldHashes := lo.Map(valid, func(manifest string, _ int) string {
		kind := karpenter.ClassKind
		if strings.Contains(manifest, "\nkind: NodePool") {
			kind = karpenter.PoolKind
		}
		hash, _ := hashAsStored(t, c, kind, []byte(manifest))
		return hash
	})
	for i := range 4800 { // the API server accepts about one edit in four
		documents, _ := tree.ParseYAML(new(finding.Report), finding.Place{}, valid[i%len(valid)], tree.Dialect{})
		mutate(random, documents[0])
		kind, before, after := documents[0].Get("kind").String(), []byte(valid[i%len(valid)]), must(yaml.Marshal(documents[0].Value()))(t)
		newHash, stored := hashAsStored(t, c, kind, after)
		if newHash == "" {
			continue
		}
		got := compareManifests(t, before, after)
		if got == nil {
			continue
		}
		drifts := oldHashes[i%len(valid)] != newHash
		outcomes[drifts]++
		// Without a change of hash, only what Karpenter compares with each node can replace it.
		fields := strings.Split(strings.TrimPrefix(got.Explanation, "Karpenter drifts them for "), ", ")
		if isForHash := got.Replacement == change.Yes && !lo.Every(comparedWithEachNode, fields); isForHash != drifts {
			t.Errorf("the hash changes: %t, but udgen says\n%s", drifts, diff.Plain([]diff.Comparison{*got}))
		}
		if applied := compareManifests(t, after, stored); applied.Replacement == change.Yes {
			t.Errorf("against what the API server stores:\n%s", diff.Plain([]diff.Comparison{*applied}))
		}
	}
	t.Logf("%d edits change the hash, and %d do not", outcomes[true], outcomes[false])
	if min(outcomes[true], outcomes[false]) < 200 || outcomes[true]+outcomes[false] < 1000 {
		t.Error("the edits are too few, or too one-sided, to prove much")
	}
}

func TestDiffAgreesWithKarpentersRequirements(t *testing.T) {
	const key = "karpenter.k8s.aws/instance-cpu"
	random, verdicts := sample.NewRandom(3), map[change.Verdict]int{}
	randomPool := func() (manifest []byte, admits func(labels map[string]string) bool) {
		requirement := sample.Pick(random, "In, values: [A]", "In, values: [A, B]", "NotIn, values: [A]", "NotIn, values: [A, B]",
			"Gt, values: [A]", "Gte, values: [A]", "Lt, values: [A]", "Lte, values: [A]", "Exists", "DoesNotExist")
		number := func() string { return fmt.Sprintf(`"%d"`, 2+random.IntN(5)) }
		manifest = fmt.Appendf(nil, "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n"+
			"      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}\n      requirements: [{key: %s, operator: %s}]",
			key, strings.NewReplacer("A", number(), "B", number()).Replace(requirement))
		var pool karpv1.NodePool
		check(t, yaml.Unmarshal(manifest, &pool))
		wanted := scheduling.NewNodeSelectorRequirementsWithMinValues(pool.Spec.Template.Spec.Requirements...)
		return manifest, func(labels map[string]string) bool {
			return scheduling.NewLabelRequirements(labels).Compatible(wanted) == nil
		}
	}
	nodes := append(lo.Times(10, func(cpus int) map[string]string { return map[string]string{key: fmt.Sprint(cpus)} }),
		map[string]string{key: "text"}, map[string]string{})
	for range 1000 {
		before, admitted := randomPool()
		after, admits := randomPool()
		running := lo.Filter(nodes, func(labels map[string]string, _ int) bool { return admitted(labels) })

		want := change.Maybe
		if lo.EveryBy(running, admits) {
			want = change.No
		} else if lo.NoneBy(running, admits) {
			want = change.Yes
		}

		if got := compareManifests(t, before, after); got.Replacement != want {
			t.Errorf("want %s, got\n%s", want, diff.Plain([]diff.Comparison{*got}))
		}
		verdicts[want]++
	}
	if len(verdicts) != 3 {
		t.Errorf("the edits are too one-sided to prove much: %v", verdicts)
	}
}
