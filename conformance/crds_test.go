//go:build linux

package conformance

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	yamlv3 "gopkg.in/yaml.v3"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/crdverdicts"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

var recordCRDs = flag.Bool("record-crds", false, "rewrite the file of the API server's verdicts on Karpenter's manifests")

// oddValues replace a value of a manifest. Most are right somewhere in one.
var oddValues = strings.Split(
	`null|""|text|Text_1|"110"|0|-1|1|7|101|65|1.5|true|yes|[]|{}|[a]|["4"]|["-4"]|["1","2"]|{a: b}|{a: ""}|`+
		`30d|1h30m|Never|10%|200%|In|in|Gt|Exists|NoExecute|WhenUnderutilized|WhenEmpty|al2023|AL2|Custom|`+
		`al2@latest|AL2023@latest|windows2022@v1|bottlerocket@|ami-12|sg-12|20Gi|20GB|-1Gi|efa-only|interface|`+
		`RAID0|karpenter.k8s.aws/instance-famly|karpenter.k8s.aws/instance-cpu|karpenter.sh/nodepool|`+
		`kubernetes.io/hostname|x.karpenter.sh/a|"@daily"|Unhealthy|vcpus * 2|`+
		`al2023@`+strings.Repeat("v", 30)+"|"+strings.Repeat("v", 64), "|")

// oddEntries are added to a map of a manifest.
var oddEntries = strings.Split(
	`id: ami-1|id: sg-1|id: subnet-1|id: cr-1|id: pg-1|name: a|alias: al2@latest|owner: self|tags: {a: b}|`+
		`instanceProfile: a|replicas: 2|minValues: 3|rootVolume: true|volumeInitializationRate: 200|`+
		`schedule: "@daily"|kubernetes.io/cluster/prod: owned|eks:eks-cluster-name: a|karpenter.sh/nodepool: a|`+
		`karpenter.k8s.aws/instance-size: a|karpenter.k8s.aws/size: a|pid.available: 5%|storage: 1Gi|nodes: 5|`+
		`amiFamily: AL2|timeAdded: today|enclaveOptions: {enabled: true}|enclaveOptions: {}|registryBurst: 5`, "|")

// manifestEdit is one change of a manifest, as crdverdicts.Apply takes it.
type manifestEdit struct{ path, change string }

// seededEdit changes one value of a manifest's spec, or removes, repeats or adds one.
func seededEdit(random sample.Random, places []crdverdicts.Place) manifestEdit {
	place := sample.Pick(random, places...)
	choice := random.IntN(4)

	switch {
	case choice == 0:
		return manifestEdit{path: place.Path, change: "remove"}
	case choice == 1 && place.IsInList:
		return manifestEdit{path: place.Path, change: "repeat"}
	case choice == 1:
		return manifestEdit{path: place.ParentPath, change: "add {" + sample.Pick(random, oddEntries...) + "}"}
	default:
		return manifestEdit{path: place.Path, change: "set " + sample.Pick(random, oddValues...)}
	}
}

// mutate makes one seeded edit in place.
func mutate(random sample.Random, manifest *tree.Node) {
	edit := seededEdit(random, crdverdicts.Places(manifest))
	*manifest = *crdverdicts.Apply(manifest, edit.path, edit.change)
}

// editsOf lists the edits to try on a manifest: the removal of each value, the repeat of each item, and some seeded ones.
func editsOf(manifest *tree.Node, random sample.Random) []manifestEdit {
	const seededEdits = 1000 // less the repeats

	var edits []manifestEdit
	places := crdverdicts.Places(manifest)
	for _, place := range places {
		edits = append(edits, manifestEdit{path: place.Path, change: "remove"})
		if place.IsInList {
			edits = append(edits, manifestEdit{path: place.Path, change: "repeat"})
		}
	}

	for range seededEdits {
		edit := seededEdit(random, places)
		if !slices.Contains(edits, edit) {
			edits = append(edits, edit)
		}
	}
	return edits
}

var crdPaths = map[string]string{"NodePool": "/apis/karpenter.sh/v1/nodepools", "EC2NodeClass": "/apis/karpenter.k8s.aws/v1/ec2nodeclasses"}

func startClusterWithCRDs(t *testing.T, release string) *cluster {
	c := startCluster(t)
	for _, crd := range must(generate.CRDs(release))(t) {
		kubectl(t, "create -f "+write(t, filepath.Join(t.TempDir(), "crd.yaml"), string(crd)))
	}
	kubectl(t, "wait --for condition=Established crd --all")
	return c
}

func TestTheImportedKarpenterIsThatOfGoMod(t *testing.T) {
	says(t, manual.Read(t, "conformance/go.mod"), "karpenter-provider-aws "+generate.ImportedKarpenter+"\n")
}

func TestValidateRefusesWhatTheAPIServerRefuses(t *testing.T) {
	for _, release := range generate.KarpenterReleases {
		t.Run(release, func(t *testing.T) { checkVerdictsOf(t, release) })
	}
}

// validManifests have every field of a version.
func validManifests(t *testing.T, version karpenterversion.Version) []string {
	content := manual.Read(t, "conformance/testdata/every-karpenter-field.yaml")
	if version >= karpenterversion.V1_15 {
		content += "---\n" + manual.Read(t, "conformance/testdata/karpenter-1.15-fields.yaml")
	}
	return strings.Split(content, "---\n")
}

func checkVerdictsOf(t *testing.T, release string) {
	c, version := startClusterWithCRDs(t, release), karpenterversion.Parse(release)

	server := must(c.ServerVersion())(t)
	record := crdverdicts.Record{
		Source: fmt.Sprintf("kube-apiserver %s with the CRDs of karpenter-provider-aws %s", server.GitVersion, release),
	}

	random := sample.NewRandom(1)
	for _, base := range validManifests(t, version) {
		record.Manifests = append(record.Manifests, verdictsOnEdits(t, c, version, base, random))
	}

	checkVerdictsFile(t, crdverdicts.Path(version), record)
}

// verdictsOnEdits asks the API server about edits of a valid manifest, and checks that validate agrees with it.
func verdictsOnEdits(t *testing.T, c *cluster, version karpenterversion.Version, base string, random sample.Random) crdverdicts.Manifest {
	valid := crdverdicts.Parse(base)
	kind := valid.Get("kind").String()
	check(t, refusalOf(t, c, kind, []byte(base)))
	checkValidateAgrees(t, version, []byte(base), nil)

	byPath := map[string]crdverdicts.Verdicts{}
	for _, edit := range editsOf(valid, random) {
		manifest := must(yaml.Marshal(crdverdicts.Apply(valid, edit.path, edit.change).Value()))(t)
		refusal := refusalOf(t, c, kind, manifest)
		checkValidateAgrees(t, version, manifest, refusal)

		verdicts := byPath[edit.path]
		if refusal == nil {
			verdicts.Accepted = append(verdicts.Accepted, edit.change)
		} else {
			verdicts.Refused = append(verdicts.Refused, edit.change)
		}
		byPath[edit.path] = verdicts
	}
	return crdverdicts.Manifest{Base: base, Edits: byPath}
}

// refusalOf is nil if the API server accepts the manifest. An error that is no verdict ends the test.
func refusalOf(t *testing.T, c *cluster, kind string, manifest []byte) error {
	err := c.RESTClient().Post().AbsPath(crdPaths[kind]).
		Param("dryRun", "All").
		Param("fieldValidation", "Ignore").
		SetHeader("Content-Type", "application/yaml").
		Body(manifest).
		Do(t.Context()).Error()
	if err != nil && !apierrors.IsInvalid(err) {
		t.Fatalf("%v\n%s", err, manifest)
	}
	return err
}

func checkValidateAgrees(t *testing.T, version karpenterversion.Version, manifest []byte, refusal error) {
	input, _ := nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: bytes.NewReader(manifest), KarpenterVersion: version.String()})
	said := input.Validate()
	if slices.ContainsFunc(said, func(f userdata.Finding) bool { return f.Code == finding.KindSkipped }) {
		return // the edit has made it a pool for another kind of class
	}

	isRefused := slices.ContainsFunc(said, func(f userdata.Finding) bool { return f.Code == finding.ManifestRefused && f.Line > 0 })
	if isRefused != (refusal != nil) {
		t.Errorf("the API server says %v, and udgen %v\n%s", refusal, said, manifest)
	}
}

const verdictsHeader = `# What a real API server says of dry-run creations of these manifests, each with one edit. Do not edit this file.
# To record it again: cd conformance && go test -run TestValidateRefusesWhatTheAPIServerRefuses . -record-crds
# That needs the programs of make conformance. internal/testing/crdverdicts explains the edits.
`

// checkVerdictsFile compares the file that the tests of the root module replay with what the API server has just said.
func checkVerdictsFile(t *testing.T, path string, record crdverdicts.Record) {
	content := bytes.NewBufferString(verdictsHeader)
	encoder := yamlv3.NewEncoder(content)
	encoder.SetIndent(2)
	check(t, encoder.Encode(record))
	check(t, encoder.Close())

	if *recordCRDs {
		check(t, os.WriteFile(path, content.Bytes(), 0o600))
		return
	}

	stored := must(os.ReadFile(path))(t)
	if difference := cmp.Diff(string(stored), content.String()); difference != "" {
		t.Errorf("%s is out of date; pass -record-crds to rewrite it (-file +server):\n%s", path, difference)
	}
}

func TestConvertedFilesAreAcceptedAndReadBackTheSame(t *testing.T) {
	startClusterWithCRDs(t, generate.ImportedKarpenter)
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(filepath.Join(sample.Root(), "testdata", "rewrite"))))
	command(t, "udgen", "convert", folder, "--to", "AL2023", "--write").exits(t, 0)
	kubectl(t, "apply --validate=strict -f "+folder)
	recipe := strings.Replace(manual.Blocks(t, "docs/recipes.md", "sh")[0], "nodes/", folder, 1)
	says(t, command(t, "bash", "-o", "pipefail", "-c", recipe).exits(t, 0), "No difference")
}
