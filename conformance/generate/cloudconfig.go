//go:build linux

package generate

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/cloudinit"
)

// jsonSchema is what cloud-init's schema uses of JSON Schema.
type jsonSchema struct {
	Ref                               string `json:"$ref"`
	Type, Items, AdditionalProperties json.RawMessage
	Enum                              []any
	Pattern                           string
	Minimum                           *float64
	MinItems, MinProperties, MaxItems int
	UniqueItems                       bool
	Required                          []string
	Properties, PatternProperties     map[string]*jsonSchema
	Definitions                       map[string]*jsonSchema `json:"$defs"`
	OneOf, AnyOf, AllOf               []*jsonSchema
}

// CloudConfig reduces cloud-init's schema to its keys and types.
func CloudConfig() (Table, error) {
	const path = "debian/root/usr/lib/python3/dist-packages/cloudinit/config/schemas/schema-cloud-config-v1.json"
	content, err := os.ReadFile(filepath.Join(os.Getenv("UDGEN_TOOLS"), path))
	var root jsonSchema
	if err == nil {
		err = json.Unmarshal(content, &root)
	}
	if err != nil {
		return Table{}, err
	}
	reduced := root.reduce(&root)
	// One top-level key a line keeps the file small, and its diffs readable.
	lines := []string{}
	for _, key := range slices.Sorted(maps.Keys(reduced.Properties)) {
		encoded, err := json.Marshal(reduced.Properties[key])
		if err != nil {
			return Table{}, err
		}
		lines = append(lines, fmt.Sprintf("%q: %s", key, encoded))
	}
	const source = "Written by make generate from schema-cloud-config-v1.json of cloud-init 22.4. Do not edit."
	return Table{
		"internal/format/cloudinit/data/schema.json",
		fmt.Sprintf("{\"source\": %q, \"properties\": {\n%s\n}}\n", source, strings.Join(lines, ",\n")),
	}, nil
}

func (root *jsonSchema) reduce(s *jsonSchema) *cloudinit.Schema {
	if s.Ref != "" {
		referred := root.reduce(root.Definitions[strings.TrimPrefix(s.Ref, "#/$defs/")])
		if s.Type != nil {
			referred.Types = typesOf(s)
		}
		return referred
	}
	if len(s.AllOf) == 2 && s.AllOf[0].Ref != "" && s.AllOf[1].Ref == "" { // the second says that it is deprecated
		return root.reduce(s.AllOf[0])
	}
	reduceEach := func(one *jsonSchema, _ string) *cloudinit.Schema { return root.reduce(one) }
	reduced := &cloudinit.Schema{
		Enum: lo.Map(s.Enum, func(value any, _ int) string { return fmt.Sprint(value) }), Pattern: s.Pattern, Minimum: s.Minimum,
		Types: typesOf(s), MinItems: s.MinItems, MinKeys: s.MinProperties, MaxItems: s.MaxItems, Unique: s.UniqueItems,
		Required:   s.Required,
		Properties: lo.MapValues(s.Properties, reduceEach), Patterns: lo.MapValues(s.PatternProperties, reduceEach),
		Items: root.reduceIfSchema(s.Items), Others: root.reduceIfSchema(s.AdditionalProperties),
		Closed: string(s.AdditionalProperties) == "false",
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
func (root *jsonSchema) reduceIfSchema(raw json.RawMessage) *cloudinit.Schema {
	var s jsonSchema
	if json.Unmarshal(raw, &s) != nil {
		return nil
	}
	return root.reduce(&s)
}

func typesOf(s *jsonSchema) (types []string) {
	var one string
	if json.Unmarshal(s.Type, &one) == nil {
		return []string{one}
	}
	_ = json.Unmarshal(s.Type, &types) // it may have none
	return types
}
