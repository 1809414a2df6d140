package terraform

import (
	"maps"
	"slices"

	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/terraform/plan"
	"github.com/udgen/udgen/internal/text"
)

// A field's value is AfterApply if a plan does not know it. One that Terraform would hide is Sensitive and a digest.
const (
	AfterApply = "(known after apply)"
	Sensitive  = "(sensitive)"
)

// computed are the attributes of a plan that only report on a resource.
var computed = []string{"id", "arn", "latest_version", "default_version", "tags_all", "status", "resources", "timeouts"}

// Fields are the attributes of the node group and the template in a plan, flattened. It is nil for source.
func (s *Source) Fields() map[string]string {
	if !s.isPlanned {
		return nil
	}

	fields := s.fieldsOf(s.managed)
	maps.Copy(fields, s.fieldsOf(s.template))
	return fields
}

// fieldsOf has each attribute that is set, under the resource's label and its dotted path. A nil resource has none.
func (s *Source) fieldsOf(r *resource) map[string]string {
	fields := map[string]string{}
	if r == nil {
		return fields
	}

	for _, entry := range r.Attributes.Entries() {
		if !s.isPlanned || !slices.Contains(computed, entry.Key) {
			flatten(r.label()+"."+entry.Key, entry, fields)
		}
	}

	if r.isReplaced {
		fields[r.label()] = "replaced"
	} else if r.isForgotten {
		fields[r.label()] = "forgotten"
	}
	return fields
}

// label is the type, except for an Auto Scaling group, of which a template may have several.
func (r *resource) label() string {
	if r.Type == autoScalingGroup {
		return r.Address
	}
	return r.Type
}

func flatten(path string, value *attribute.Value, fields map[string]string) {
	for name, field := range value.Fields(path) {
		switch {
		case field.Text == text.Hole("${"+plan.AfterApply+"}"):
			fields[name] = AfterApply
		case field.IsSensitive:
			fields[name] = Sensitive + field.Digest()
		default:
			fields[name] = field.Comparable()
		}
	}
}
