//go:build linux

package generate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/schema"
)

// jsonSchema is what cloud-init and the CRDs use of JSON Schema.
type jsonSchema struct {
	Ref                                 string `json:"$ref"`
	Type, Items, AdditionalProperties   json.RawMessage
	Enum                                []any
	Pattern                             string
	Default                             json.RawMessage
	Format                              string
	Maximum                             *float64
	MinLength, MaxLength, MaxProperties int
	ListType                            string                  `json:"x-kubernetes-list-type"`
	Rules                               []struct{ Rule string } `json:"x-kubernetes-validations"`
	Minimum                             *float64
	MinItems, MinProperties, MaxItems   int
	UniqueItems                         bool
	Required                            []string
	Properties, PatternProperties       map[string]*jsonSchema
	Definitions                         map[string]*jsonSchema `json:"$defs"`
	OneOf, AnyOf, AllOf                 []*jsonSchema
}

func (root *jsonSchema) reduce(s *jsonSchema) *schema.Schema {
	if s.Ref != "" {
		referred := root.reduce(root.Definitions[strings.TrimPrefix(s.Ref, "#/$defs/")])
		if s.Type != nil {
			referred.Types = typesOf(s)
		}
		return referred
	}

	// The second part says only that the first is deprecated.
	isDeprecatedReference := len(s.AllOf) == 2 && s.AllOf[0].Ref != "" && s.AllOf[1].Ref == ""
	if isDeprecatedReference {
		return root.reduce(s.AllOf[0])
	}

	reduceEach := func(one *jsonSchema, _ string) *schema.Schema { return root.reduce(one) }
	reduced := &schema.Schema{
		Types:     typesOf(s),
		Enum:      lo.Map(s.Enum, func(value any, _ int) string { return fmt.Sprint(value) }),
		Pattern:   s.Pattern,
		Minimum:   s.Minimum,
		Maximum:   s.Maximum,
		MinLength: s.MinLength,
		MaxLength: s.MaxLength,

		Items:    root.reduceIfSchema(s.Items),
		MinItems: s.MinItems,
		MaxItems: s.MaxItems,
		Unique:   s.UniqueItems || s.ListType == "set",

		Properties: lo.MapValues(s.Properties, reduceEach),
		Patterns:   lo.MapValues(s.PatternProperties, reduceEach),
		Others:     root.reduceIfSchema(s.AdditionalProperties),
		Closed:     string(s.AdditionalProperties) == "false",
		Required:   s.Required,
		MinKeys:    s.MinProperties,
		MaxKeys:    s.MaxProperties,
	}

	for _, alternative := range slices.Concat(s.OneOf, s.AnyOf) {
		reduced.AnyOf = append(reduced.AnyOf, root.reduce(alternative))
	}
	// The schema uses allOf to join the keys of the modules.
	for _, part := range s.AllOf {
		maps.Copy(reduced.Properties, root.reduce(part).Properties)
	}
	return reduced
}

// reduceIfSchema is nil for a boolean, or for a list of schemas.
func (root *jsonSchema) reduceIfSchema(raw json.RawMessage) *schema.Schema {
	var s jsonSchema
	if json.Unmarshal(raw, &s) != nil || string(raw) == "null" {
		return nil
	}
	return root.reduce(&s)
}

func typesOf(s *jsonSchema) (types []string) {
	var one string
	if json.Unmarshal(s.Type, &one) == nil && one != "" {
		return []string{one}
	}
	_ = json.Unmarshal(s.Type, &types) // it may have none
	return types
}

// schemaTable writes one top-level key a line, which keeps the file small and its diffs readable.
func schemaTable(path, source string, properties map[string]*schema.Schema) (Table, error) {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		encoded, err := json.Marshal(properties[key])
		if err != nil {
			return Table{}, err
		}
		lines = append(lines, fmt.Sprintf("%q: %s", key, encoded))
	}
	source = "Written by make generate from " + source + ". Do not edit."
	return Table{path, fmt.Sprintf("{\"source\": %q, \"properties\": {\n%s\n}}\n", source, strings.Join(lines, ",\n"))}, nil
}
