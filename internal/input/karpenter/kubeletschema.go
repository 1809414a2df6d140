package karpenter

import (
	"strings"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/schema"
)

// kubeletSchema is what the controller decodes an open spec.kubelet as: the fields that it knows, with the types of udgen's table.
func kubeletSchema(names []string) *schema.Schema {
	root := &schema.Schema{Closed: true, Properties: map[string]*schema.Schema{}}
	for _, name := range names {
		root.Properties[name] = &schema.Schema{}
	}

	for _, field := range kubelet.Fields() {
		if top, _, _ := strings.Cut(field.Name, "."); root.Properties[top] != nil {
			addKubeletField(root, field.Name, schemaOfField(field))
		}
	}

	// These limits are the controller's own.
	root.Properties[kubelet.MaxPods].Types = []string{"integer", "string"}
	for _, name := range []string{kubelet.MaxPods, "podsPerCore", "evictionMaxPodGracePeriod"} {
		root.Properties[name].Minimum = new(0.0)
	}
	for _, name := range []string{"imageGCHighThresholdPercent", "imageGCLowThresholdPercent"} {
		root.Properties[name].Minimum = new(0.0)
		root.Properties[name].Maximum = new(100.0)
	}
	return root
}

// addKubeletField takes a dotted name, such as logging.verbosity.
func addKubeletField(parent *schema.Schema, name string, field *schema.Schema) {
	key, below, isNested := strings.Cut(name, ".")
	if !isNested {
		parent.Properties[key] = field
		return
	}

	if holder := parent.Properties[key]; holder == nil || holder.Properties == nil {
		parent.Properties[key] = &schema.Schema{Types: []string{"object"}, Properties: map[string]*schema.Schema{}}
	}
	addKubeletField(parent.Properties[key], below, field)
}

func schemaOfField(field kubelet.Field) *schema.Schema {
	of := func(types ...string) *schema.Schema { return &schema.Schema{Types: types} }
	listOf := func(item *schema.Schema) *schema.Schema { return &schema.Schema{Types: []string{"array"}, Items: item} }
	mapOf := func(value *schema.Schema) *schema.Schema {
		return &schema.Schema{Types: []string{"object"}, Others: value}
	}

	switch field.Type {
	case kubelet.Bool:
		return of("boolean")
	case kubelet.Int32, kubelet.Int64:
		return of("integer")
	case kubelet.Float:
		return of("number")
	case kubelet.Strings:
		return listOf(of("string", "null"))
	case kubelet.Objects:
		return listOf(of("object", "null"))
	case kubelet.StringMap:
		return mapOf(of("string"))
	case kubelet.BoolMap:
		return mapOf(of("boolean"))
	case kubelet.StringsMap:
		return mapOf(listOf(of("string")))
	}

	if strings.HasPrefix(field.Name, "logging.") { // whose sizes and durations may also be numbers
		return of("string", "number")
	}
	return of("string")
}
