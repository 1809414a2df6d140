package cloudformation

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

var shapes = map[attribute.Kind]string{attribute.Scalar: "a string", attribute.List: "a list", attribute.Map: "a map"}

// speller checks the keys of one resource.
type speller struct {
	*finding.Report
	resourceType string
	schema       property
}

// checkProperties reports the mistakes by which udgen would pass over a property, and so call the group ok. It is no
// check of the whole schema.
func (r *resource) checkProperties(report *finding.Report) {
	properties := propertiesOf(r.Type)
	if properties == nil {
		return
	}

	s := speller{Report: report, resourceType: r.Type, schema: schemaOf(properties)}
	s.checkFields(r.stack.Outline(r.Evaluated), s.schema)
}

func (s speller) checkFields(value *attribute.Value, holder property) {
	for _, entry := range value.Entries() {
		field, isKnown := holder.field(entry.Key)

		switch {
		case isKnown:
			s.check(entry, field)
		case !text.HasHole(entry.Key):
			s.reportStray(entry, holder)
		}
	}
}

func (s speller) check(entry *attribute.Value, p property) {
	if p.kind == anyShape || entry.IsUnknown() || !entry.HasContent() {
		return
	}
	if entry.Kind != p.kind {
		s.Errorf(entry.KeyAt, finding.StackInvalid, "%s must be %s, and is %s", entry.Key, shapes[p.kind], shapes[entry.Kind]).
			Hint("write it as %s", shapes[p.kind])
		return
	}

	if len(p.fields) > 0 {
		for _, block := range entry.Blocks() {
			s.checkFields(block, p)
		}
	}
}

// reportStray only warns of a key that may be newer than udgen's list.
func (s speller) reportStray(entry *attribute.Value, holder property) {
	key := finding.Short(entry.Key)
	if remedy := s.remedyFor(entry.Key, holder); remedy != "" {
		s.Errorf(entry.KeyAt, finding.StackInvalid, "there is no property %s here", key).Hint("%s", remedy)
		return
	}

	s.Warnf(entry.KeyAt, finding.StackInvalid, "udgen knows no property %s here, and CloudFormation refuses one that does not exist", key).
		Hint("check its name and its place in the reference for %s", s.resourceType)
}

// remedyFor is "" unless the key is sure to be a mistake.
func (s speller) remedyFor(key string, holder property) string {
	names := holder.fieldNames()
	meant, isSlip := lo.Find(names, func(name string) bool { return finding.IsSlipOf(key, name) })
	home, isMisplaced := s.schema.holderOf(key)
	_, isOfInstances := object("", ofTemplateData()).field(key)

	switch {
	case isMisplaced && home.name == "":
		return "move it out, beside Properties"
	case isMisplaced:
		return "move it into " + home.name
	case isSlip:
		return "did you mean " + meant + "?"
	case isOfInstances && s.resourceType == nodegroup:
		return "move it into the LaunchTemplateData of the group's launch template"
	case holder.isClosed:
		return "use only " + strings.Join(names, ", ")
	default:
		return ""
	}
}
