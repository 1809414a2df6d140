package terraform

import (
	"cmp"

	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// imageNameOf is the name or the SSM path by which a data source looks up a template's image, and a name's only owner. Either may be empty.
func (rd *sourceReader) imageNameOf(template *resource) (name *attribute.Value, owner string) {
	id := template.data().Get("image_id")
	if !id.IsUnknown() {
		return nil, ""
	}

	switch lookup := rd.DataSource(text.HoleNames(id.Text)[0]); {
	case lookup == nil:
		return nil, ""
	case lookup.Type == "aws_ssm_parameter":
		return lookup.Get("name"), ""
	case lookup.Type == "aws_ami":
		if owners := lookup.Get("owners").Items(); len(owners) == 1 {
			owner = owners[0].Text
		}
		return onlyNameIn(lookup.Get("filter")), owner
	default:
		return nil, ""
	}
}

// onlyNameIn is nil unless the filters have just one name.
func onlyNameIn(filters *attribute.Value) *attribute.Value {
	for _, filter := range filters.Blocks() {
		if values := filter.Get("values").Items(); filter.Get("name").String() == "name" && len(values) == 1 {
			return values[0]
		}
	}
	return nil
}

// overrides are those of an Auto Scaling group's mixed instances policy. Before version 21, the module takes them one level up.
func (r *resource) overrides() []*attribute.Value {
	policy := r.Get("mixed_instances_policy")
	list := cmp.Or(policy.Get("launch_template", "override"), policy.Get("override"))
	if list.IsUnknown() {
		return []*attribute.Value{list}
	}
	return list.Items()
}
