package nodegroup

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// schema is the part of JSON Schema that a NodeGroup needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	ByPattern   map[string]*schema `json:"patternProperties,omitempty"`
	// Additional is false, or the *schema of a map's values.
	Additional any `json:"additionalProperties,omitempty"`
}

// Schema returns the JSON Schema of a NodeGroup, with which editors complete
// and check the file.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[document]())
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "udgen NodeGroup"
	root.Required, root.ByPattern = []string{"apiVersion", "kind"}, map[string]*schema{"^x-": {}}
	root.Properties["apiVersion"], root.Properties["kind"] = &schema{Enum: []string{apiVersion}}, &schema{Enum: []string{kind}}
	for field, description := range map[string]string{
		"name":            "The group's name, which also names its launch template and golden file.",
		"family":          "The family of the image. It may be left out when launch.ami is an alias.",
		"target":          "Who will own the nodes.",
		"cluster":         "What a node must know to join. --discover or the output of aws eks describe-cluster supplies what is left out.",
		"labels":          "Labels that the nodes register with.",
		"taints":          "Taints that the nodes register with, as key=value:Effect or {key, value, effect}.",
		"startupTaints":   "Taints that an agent on the node removes once it is ready.",
		"syncTaints":      "Leaves out the label karpenter.sh/do-not-sync-taints.",
		"kubelet":         "Any field of KubeletConfiguration. maxPods may be auto.",
		"kubeletFlags":    "Pieces of kubelet's command line.",
		"bootstrapArgs":   "More arguments for the AL2 or Windows bootstrap script.",
		"instanceStore":   "What to do with the instance's local disks.",
		"userData":        "Your own user data. Its scripts run in this order, before the bootstrap.",
		"postBootstrap":   "Scripts that run once, after the bootstrap has succeeded.",
		"proxy":           "An HTTP proxy for containerd, kubelet, the bootstrap and the package manager.",
		"trustedCAs":      "Certificates for the node's trust store.",
		"registryMirrors": "The URLs that containerd asks first, by registry.",
		"metadataLabels":  "Labels whose values the node reads at boot, from these paths below the metadata service's meta-data/.",
		"launch":          "What create-launch-template and launch need. Fields of an EC2NodeClass keep their names.",
	} {
		root.Properties[field].Description = description
	}
	encoded, _ := json.MarshalIndent(root, "", "  ") // strings, maps and slices always encode
	return append(encoded, '\n')
}

func ofType(types ...string) *schema { return &schema{Type: types} }

// anyScalar is a string field: udgen takes the text of 1.33 or true as typed.
func anyScalar() *schema { return ofType("string", "number", "boolean", "null") }

// anyCase offers the values, and accepts them in any case.
func anyCase[T ~string](values ...T) *schema {
	var names, patterns []string
	for _, value := range values {
		var pattern strings.Builder
		for _, c := range string(value) {
			if letter := string(c); strings.ToLower(letter) != strings.ToUpper(letter) {
				pattern.WriteString("[" + strings.ToLower(letter) + strings.ToUpper(letter) + "]")
			} else {
				pattern.WriteString(letter)
			}
		}
		names, patterns = append(names, string(value)), append(patterns, pattern.String())
	}
	return &schema{AnyOf: []*schema{{Enum: names}, {Type: []string{"string"}, Pattern: "^(" + strings.Join(patterns, "|") + ")$"}}}
}

func enumOf[T ~string](values ...T) *schema { return anyCase(values...).AnyOf[0] }

func schemaOf(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[userdata.Family]():
		return anyCase(lo.Compact(lo.FlatMap(family.All,
			func(f *family.Family, _ int) []string { return []string{f.ShortName, f.Name} }))...)
	case reflect.TypeFor[userdata.Target]():
		return anyCase(family.Targets...)
	case reflect.TypeFor[userdata.InstanceStore]():
		return anyCase(family.InstanceStores...)
	case reflect.TypeFor[userdata.Effect]():
		return enumOf(userdata.NoSchedule, userdata.PreferNoSchedule, userdata.NoExecute, "NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE")
	case reflect.TypeFor[launchspec.CapacityType]():
		return enumOf(launchspec.OnDemand, launchspec.Spot)
	case reflect.TypeFor[launchspec.Architecture]():
		return enumOf(launchspec.X8664, launchspec.ARM64)
	case reflect.TypeFor[launchspec.CNI]():
		return enumOf(launchspec.CNIDefault, launchspec.CNIPrefixDelegation, launchspec.CNICustomNetworking)
	case reflect.TypeFor[userdata.Kubelet]():
		return kubeletSchema()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return ofType("boolean")
	case reflect.String:
		return anyScalar()
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, Additional: schemaOf(t.Elem())}
	case reflect.Slice:
		return &schema{AnyOf: []*schema{{Type: []string{"array", "null"}, Items: schemaOf(t.Elem())}, schemaOf(t.Elem())}}
	case reflect.Struct:
		object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Additional: false}
		for name, index := range fieldsOf(t) {
			object.Properties[name] = schemaOf(t.FieldByIndex(index).Type)
		}
		if _, hasShortForm := fromText(t, ""); hasShortForm {
			object.Type = append(object.Type, "string")
		}
		return object
	}
	return ofType("integer")
}

// kubeletSchema stays open, as a newer kubelet has more fields.
func kubeletSchema() *schema {
	root := ofType("object", "null")
	for _, field := range kubelet.Fields() {
		node := root
		for key := range strings.SplitSeq(field.Name, ".") {
			if node.Properties == nil {
				node.Properties = map[string]*schema{}
			}
			if node.Properties[key] == nil {
				node.Properties[key] = ofType("object")
			}
			node = node.Properties[key]
		}
		switch field.Type {
		case kubelet.Bool:
			node.Type = []string{"boolean", "string"}
		case kubelet.Int32, kubelet.Int64:
			node.Type = []string{"integer", "string"}
		case kubelet.Strings, kubelet.Objects:
			node.Type = []string{"array", "string"}
		case kubelet.String, kubelet.Duration, kubelet.Float:
			node.Type = anyScalar().Type
		}
	}
	return root
}
