//go:build linux

package generate

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/format/schema"
)

const karpenterModule = "github.com/aws/karpenter-provider-aws"

// ImportedKarpenter is the release whose code this module runs.
const ImportedKarpenter = "v1.14.1"

// KarpenterReleases has one release of each version whose CRDs udgen has.
var KarpenterReleases = []string{ImportedKarpenter, "v1.15.3"}

// CRDs are a release's definitions of the NodePool and the EC2NodeClass, as YAML.
func CRDs(release string) ([][]byte, error) {
	pool, poolErr := moduleFile(karpenterModule, release, "pkg/apis/crds/karpenter.sh_nodepools.yaml")
	class, classErr := moduleFile(karpenterModule, release, "pkg/apis/crds/karpenter.k8s.aws_ec2nodeclasses.yaml")
	return [][]byte{pool, class}, errors.Join(poolErr, classErr)
}

// definition is what is read of a CRD.
type definition struct {
	Spec struct {
		Names    struct{ Kind string }
		Versions []struct {
			Schema struct{ OpenAPIV3Schema jsonSchema }
		}
	}
}

// Karpenter reduces the CRDs of each release to the schemas of their specs. Of the CEL rules, which udgen has as
// code, it keeps the labels that they list, and a digest that shows when they change.
func Karpenter() (Table, error) {
	properties := map[string]*schema.Schema{}
	var sources []string

	for _, release := range KarpenterReleases {
		schemas, rules, err := schemasOf(release)
		if err != nil {
			return Table{}, err
		}

		for name, one := range schemas {
			properties[karpenterversion.Parse(release).String()+" "+name] = one
		}
		digest := sha256.Sum256([]byte(strings.Join(rules, "\n")))
		sources = append(sources, fmt.Sprintf("%s (whose CEL rules have the digest %.6x)", release, digest))
	}

	return schemaTable("internal/input/karpenter/data/crds.json", "the CRDs of Karpenter "+strings.Join(sources, " and "), properties)
}

// schemasOf has one schema for each kind, and two that only list names: labels, and kubelet for a release that leaves that field open.
func schemasOf(release string) (schemas map[string]*schema.Schema, rules []string, err error) {
	crds, err := CRDs(release)
	if err != nil {
		return nil, nil, err
	}

	schemas = map[string]*schema.Schema{}
	for _, content := range crds {
		var crd definition
		if err := yaml.Unmarshal(content, &crd); err != nil {
			return nil, nil, err
		}

		spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		rules = append(rules, spec.asKubernetesReadsIt()...)
		schemas[crd.Spec.Names.Kind] = spec.reduce(spec)
	}

	keyRule, _ := lo.Find(rules, func(rule string) bool { return strings.HasPrefix(rule, `self in ["karpenter.k8s.aws/`) })
	schemas["labels"] = &schema.Schema{Enum: regexp.MustCompile(`karpenter\.k8s\.aws/[\w-]+`).FindAllString(keyRule, -1)}

	if isOpen := !schemas["EC2NodeClass"].Properties["kubelet"].Closed; isOpen {
		schemas["kubelet"] = &schema.Schema{}
		schemas["kubelet"].Enum, err = kubeletFieldsOf(release)
	}
	return schemas, rules, err
}

// kubeletFieldsOf lists the fields of the KubeletConfiguration that a release is built with, and checks spec.kubelet against.
func kubeletFieldsOf(release string) ([]string, error) {
	goMod, err := moduleFile(karpenterModule, release, "go.mod")
	required := regexp.MustCompile(`k8s\.io/kubelet (\S+)`).FindSubmatch(goMod)
	if required == nil {
		return nil, errors.Join(err, fmt.Errorf("the release %s does not require k8s.io/kubelet", release))
	}

	types, err := moduleFile("k8s.io/kubelet", string(required[1]), "config/v1beta1/types.go")
	declaration := regexp.MustCompile(`(?s)\ntype KubeletConfiguration struct \{.*?\n\}`).Find(types)
	if declaration == nil {
		return nil, errors.Join(err, fmt.Errorf("k8s.io/kubelet %s does not declare KubeletConfiguration", required[1]))
	}

	fields := []string{"apiVersion", "kind"} // of the embedded TypeMeta
	for _, tag := range regexp.MustCompile("`json:\"(\\w+)").FindAllSubmatch(declaration, -1) {
		fields = append(fields, string(tag[1]))
	}
	slices.Sort(fields)
	return fields, nil
}

// asKubernetesReadsIt spells out what the API server adds to a schema, and returns its CEL rules.
func (root *jsonSchema) asKubernetesReadsIt() (rules []string) {
	for _, one := range root.Rules {
		rules = append(rules, one.Rule)
	}
	root.Required = slices.DeleteFunc(root.Required, func(key string) bool { return root.Properties[key].Default != nil })
	if root.Format == "date-time" {
		root.Pattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`
	}
	for _, key := range slices.Sorted(maps.Keys(root.Properties)) {
		rules = append(rules, root.Properties[key].asKubernetesReadsIt()...)
		root.AdditionalProperties = json.RawMessage("false")
	}
	for _, raw := range []*json.RawMessage{&root.Items, &root.AdditionalProperties} {
		var below jsonSchema
		if json.Unmarshal(*raw, &below) == nil {
			rules = append(rules, below.asKubernetesReadsIt()...)
			*raw, _ = json.Marshal(below) // it was just decoded
		}
	}
	return rules
}
