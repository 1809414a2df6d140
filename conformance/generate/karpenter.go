//go:build linux

package generate

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/internal/format/schema"
)

// CRDFiles are the definitions of the NodePool and the EC2NodeClass, in the module that this one imports.
func CRDFiles() (files []string, version string, err error) {
	output, err := exec.Command("go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", "github.com/aws/karpenter-provider-aws").Output()
	version, folder, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	folder += "/pkg/apis/crds/"
	return []string{folder + "karpenter.sh_nodepools.yaml", folder + "karpenter.k8s.aws_ec2nodeclasses.yaml"}, version, err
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

// Karpenter reduces the CRDs to the schemas of their specs. Of the CEL rules, which udgen has as
// code, it keeps the labels that they list, and a digest that shows when they change.
func Karpenter() (Table, error) {
	files, version, err := CRDFiles()
	if err != nil {
		return Table{}, err
	}

	properties := map[string]*schema.Schema{}
	var rules []string
	for _, file := range files {
		var crd definition
		content, err := os.ReadFile(file)
		if err = errors.Join(err, yaml.Unmarshal(content, &crd)); err != nil {
			return Table{}, err
		}

		spec := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
		rules = append(rules, spec.asKubernetesReadsIt()...)
		properties[crd.Spec.Names.Kind] = spec.reduce(spec)
	}

	keyRule, _ := lo.Find(rules, func(rule string) bool { return strings.HasPrefix(rule, `self in ["karpenter.k8s.aws/`) })
	properties["labels"] = &schema.Schema{Enum: regexp.MustCompile(`karpenter\.k8s\.aws/[\w-]+`).FindAllString(keyRule, -1)}

	digest := sha256.Sum256([]byte(strings.Join(rules, "\n")))
	source := fmt.Sprintf("the CRDs of Karpenter %s, whose CEL rules have the digest %.6x", version, digest)
	return schemaTable("internal/input/karpenter/data/crds.json", source, properties)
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
