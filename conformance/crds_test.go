//go:build linux

package conformance

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// oddValues replace a value of a manifest. Most are right somewhere in one.
var oddValues = strings.Split(
	`null|""|text|Text_1|"110"|0|-1|1|7|101|65|1.5|true|yes|[]|{}|[a]|["4"]|["-4"]|["1","2"]|{a: b}|{a: ""}|`+
		`30d|1h30m|Never|10%|200%|In|in|Gt|Exists|NoExecute|WhenUnderutilized|WhenEmpty|al2023|AL2|Custom|`+
		`al2@latest|AL2023@latest|windows2022@v1|bottlerocket@|ami-12|sg-12|20Gi|20GB|-1Gi|efa-only|interface|`+
		`RAID0|karpenter.k8s.aws/instance-famly|karpenter.k8s.aws/instance-cpu|karpenter.sh/nodepool|`+
		`kubernetes.io/hostname|x.karpenter.sh/a|"@daily"|al2023@`+strings.Repeat("v", 30)+"|"+strings.Repeat("v", 64), "|")

// oddEntries are added to a map of a manifest.
var oddEntries = strings.Split(
	`id: ami-1|id: sg-1|id: subnet-1|id: cr-1|id: pg-1|name: a|alias: al2@latest|owner: self|tags: {a: b}|`+
		`instanceProfile: a|replicas: 2|minValues: 3|rootVolume: true|volumeInitializationRate: 200|`+
		`schedule: "@daily"|kubernetes.io/cluster/prod: owned|eks:eks-cluster-name: a|karpenter.sh/nodepool: a|`+
		`karpenter.k8s.aws/instance-size: a|karpenter.k8s.aws/size: a|pid.available: 5%|storage: 1Gi|nodes: 5|`+
		`amiFamily: AL2|timeAdded: today`, "|")

// mutate changes one value of a manifest's spec, or removes, repeats or adds one.
func mutate(random sample.Random, manifest *tree.Node) {
	parse := func(flow string) *tree.Node {
		documents, _ := tree.ParseYAML(new(diag.Report), diag.Place{}, "a: "+flow, tree.Dialect{YAML11: true})
		return documents[0].Children[0]
	}
	var places [][2]*tree.Node
	var collect func(parent *tree.Node)
	collect = func(parent *tree.Node) {
		for _, child := range parent.Children {
			places = append(places, [2]*tree.Node{parent, child})
			collect(child)
		}
	}
	collect(manifest.Get("spec"))
	place := sample.Pick(random, places...)
	switch parent, n, choice := place[0], place[1], random.IntN(4); {
	case choice == 0:
		parent.Children = lo.Without(parent.Children, n)
	case choice == 1 && parent.Is(tree.List):
		parent.Children = append(parent.Children, n.Clone())
	case choice == 1:
		entry := parse("{" + sample.Pick(random, oddEntries...) + "}").Children[0]
		parent.Set(entry.Key, entry)
	default:
		value := parse(sample.Pick(random, oddValues...))
		value.Key = n.Key
		*n = *value
	}
}

var crdPaths = map[string]string{"NodePool": "/apis/karpenter.sh/v1/nodepools", "EC2NodeClass": "/apis/karpenter.k8s.aws/v1/ec2nodeclasses"}

func startClusterWithCRDs(t *testing.T) *cluster {
	c := startCluster(t)
	files, _, err := generate.CRDFiles()
	check(t, err)
	kubectl(t, "create -f "+files[0]+" -f "+files[1])
	kubectl(t, "wait --for condition=Established crd --all")
	return c
}

func TestValidateRefusesWhatTheAPIServerRefuses(t *testing.T) {
	c := startClusterWithCRDs(t)
	valid := strings.Split(manual.Read(t, "conformance/testdata/every-karpenter-field.yaml"), "\n---\n")
	random, refusals := sample.NewRandom(1), 0
	const mutations = 3000
	for i := range len(valid) + mutations {
		documents, _ := tree.ParseYAML(new(diag.Report), diag.Place{}, valid[i%len(valid)], tree.Dialect{})
		if i >= len(valid) {
			mutate(random, documents[0])
		}
		manifest := must(yaml.Marshal(documents[0].Value()))(t)
		verdict := c.RESTClient().Post().AbsPath(crdPaths[documents[0].Get("kind").String()]).Param("dryRun",
			"All").Param("fieldValidation",
			"Ignore").
			SetHeader("Content-Type", "application/yaml").Body(manifest).Do(t.Context()).Error()
		if verdict != nil && (i < len(valid) || !apierrors.IsInvalid(verdict)) {
			t.Fatalf("%v\n%s", verdict, manifest)
		}
		input, _ := nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: bytes.NewReader(manifest)})
		said := input.Validate()
		if slices.ContainsFunc(said, func(f userdata.Finding) bool { return f.Code == diag.KindSkipped }) {
			continue // the pool is now for another kind of class
		}
		if slices.ContainsFunc(said,
			func(f userdata.Finding) bool { return f.Code == diag.ManifestRefused && f.Line > 0 }) != (verdict != nil) {
			t.Errorf("the API server says %v, and udgen %v\n%s", verdict, said, manifest)
		}
		refusals += lo.Ternary(verdict == nil, 0, 1)
	}
	t.Logf("%d of %d are refused", refusals, mutations)
	if refusals < mutations/4 || refusals > mutations*3/4 {
		t.Error("the mutations are too one-sided to prove much")
	}
}

func TestConvertedFilesAreAcceptedAndReadBackTheSame(t *testing.T) {
	startClusterWithCRDs(t)
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(filepath.Join(sample.Root(), "testdata", "rewrite"))))
	command(t, "udgen", "convert", folder, "--to", "AL2023", "--write").exits(t, 0)
	kubectl(t, "apply --validate=strict -f "+folder)
	recipe := strings.Replace(manual.Blocks(t, "docs/recipes.md", "sh")[0], "nodes/", folder, 1)
	says(t, command(t, "bash", "-o", "pipefail", "-c", recipe).exits(t, 0), "No difference")
}
