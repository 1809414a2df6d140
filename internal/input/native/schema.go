package native

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/decode"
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

var descriptions = map[string]string{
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
}

// Schema returns the JSON Schema of a NodeGroup.
func Schema() []byte {
	root := schemaOf(reflect.TypeFor[document]())
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	root.Title = "udgen NodeGroup"
	root.Required = []string{"apiVersion", "kind"}
	root.ByPattern = map[string]*schema{"^x-": {}}

	root.Properties["apiVersion"] = enumOf(apiVersion)
	root.Properties["kind"] = enumOf(kind)
	for field, description := range descriptions {
		root.Properties[field].Description = description
	}

	encoded, _ := json.MarshalIndent(root, "", "  ") // strings, maps and slices always encode
	return append(encoded, '\n')
}

func ofType(types ...string) *schema { return &schema{Type: types} }

// anyScalar is a string field: udgen takes the text of 1.33 or true as typed.
func anyScalar() *schema { return ofType("string", "number", "boolean", "null") }

func enumOf[T ~string](values ...T) *schema {
	return &schema{Enum: lo.Map(values, func(value T, _ int) string { return string(value) })}
}

// anyCase offers the values, and accepts them in any case.
func anyCase(values ...string) *schema {
	patterns := lo.Map(values, func(value string, _ int) string { return patternInAnyCase(value) })
	accepted := &schema{Type: []string{"string"}, Pattern: "^(" + strings.Join(patterns, "|") + ")$"}
	return &schema{AnyOf: []*schema{enumOf(values...), accepted}}
}

// patternInAnyCase is needed because JSON Schema's patterns have no flag for that.
func patternInAnyCase(value string) string {
	var pattern strings.Builder
	for _, c := range value {
		lower, upper := strings.ToLower(string(c)), strings.ToUpper(string(c))
		if lower == upper {
			pattern.WriteRune(c)
		} else {
			pattern.WriteString("[" + lower + upper + "]")
		}
	}
	return pattern.String()
}

func schemaOf(t reflect.Type) *schema {
	if named := schemaOfNamedType(t); named != nil {
		return named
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
		item := schemaOf(t.Elem())
		return &schema{AnyOf: []*schema{{Type: []string{"array", "null"}, Items: item}, item}}
	case reflect.Struct:
		return schemaOfStruct(t)
	default:
		return ofType("integer")
	}
}

// schemaOfNamedType is nil for a type whose kind says all.
func schemaOfNamedType(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[userdata.Family]():
		names := lo.FlatMap(family.All, func(f *family.Family, _ int) []string { return []string{f.ShortName, f.Name} })
		return anyCase(lo.Compact(names)...)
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
	default:
		return nil
	}
}

func schemaOfStruct(t reflect.Type) *schema {
	object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Additional: false}
	for name, index := range decode.Fields(t) {
		object.Properties[name] = schemaOf(t.FieldByIndex(index).Type)
	}

	if decode.HasShortForm(t) {
		object.Type = append(object.Type, "string")
	}
	return object
}

// kubeletSchema stays open, as a newer kubelet has more fields.
func kubeletSchema() *schema {
	root := ofType("object", "null")
	for _, field := range kubelet.Fields() {
		property := root
		for key := range strings.SplitSeq(field.Name, ".") {
			property = property.child(key)
		}

		switch field.Type {
		case kubelet.Bool:
			property.Type = []string{"boolean", "string"}
		case kubelet.Int32, kubelet.Int64:
			property.Type = []string{"integer", "string"}
		case kubelet.Strings, kubelet.Integers, kubelet.Objects:
			property.Type = []string{"array", "string"}
		case kubelet.String, kubelet.Duration, kubelet.Float:
			property.Type = anyScalar().Type
		}
	}
	return root
}

// child returns a property, which starts as an object.
func (s *schema) child(key string) *schema {
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	if s.Properties[key] == nil {
		s.Properties[key] = ofType("object")
	}
	return s.Properties[key]
}
