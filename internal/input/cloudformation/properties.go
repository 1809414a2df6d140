package cloudformation

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
)

// property is one that udgen reads.
type property struct {
	name string
	kind attribute.Kind
}

var (
	ofInstances = []property{
		{name: "UserData"}, {name: "ImageId"}, {name: "InstanceType"},
		{name: "BlockDeviceMappings", kind: attribute.List}, {name: "MetadataOptions", kind: attribute.Map},
	}
	propertiesByType = map[string][]property{
		nodegroup: {
			{name: "AmiType"}, {name: "CapacityType"}, {name: "ClusterName"}, {name: "Version"},
			{name: "InstanceTypes", kind: attribute.List}, {name: "Taints", kind: attribute.List},
			{name: "Labels", kind: attribute.Map}, {name: "LaunchTemplate", kind: attribute.Map},
		},
		launchTemplate:      {{name: "LaunchTemplateData", kind: attribute.Map}},
		launchConfiguration: ofInstances,
		autoScalingGroup:    {{name: "LaunchTemplate", kind: attribute.Map}, {name: "MixedInstancesPolicy", kind: attribute.Map}},
	}
	shapes = map[attribute.Kind]string{attribute.Scalar: "a string", attribute.List: "a list", attribute.Map: "a map"}
)

// checkProperties reports the mistakes by which udgen would pass over a property, and so call the group ok. It is no
// check of the whole schema.
func (r *resource) checkProperties(report *finding.Report) {
	checkEntries(report, r.Properties, propertiesByType[r.Type])

	switch r.Type {
	case launchTemplate:
		checkEntries(report, r.settings(), ofInstances)
		r.checkMisplaced(report, "move it into LaunchTemplateData", "UserData", "ImageId")
	case nodegroup:
		r.checkMisplaced(report, "move it into the LaunchTemplateData of the group's launch template", "UserData", "ImageId")
	}
}

func checkEntries(report *finding.Report, object *attribute.Value, known []property) {
	for _, entry := range object.Entries() {
		if i := slices.IndexFunc(known, func(p property) bool { return p.name == entry.Key }); i >= 0 {
			checkShape(report, entry, known[i].kind)
			continue
		}

		if i := slices.IndexFunc(known, func(p property) bool { return finding.IsSlipOf(entry.Key, p.name) }); i >= 0 {
			report.Errorf(entry.KeyAt, finding.StackInvalid, "there is no property %s here", finding.Short(entry.Key)).
				Hint("did you mean %s?", known[i].name)
		}
	}
}

func checkShape(report *finding.Report, entry *attribute.Value, kind attribute.Kind) {
	if entry.Kind == kind || entry.IsUnknown() || !entry.HasContent() {
		return
	}

	report.Errorf(entry.KeyAt, finding.StackInvalid, "%s must be %s, and is %s", entry.Key, shapes[kind], shapes[entry.Kind]).
		Hint("write it as %s", shapes[kind])
}

func (r *resource) checkMisplaced(report *finding.Report, remedy string, names ...string) {
	for _, entry := range r.Properties.Entries() {
		if slices.Contains(names, entry.Key) {
			report.Errorf(entry.KeyAt, finding.StackInvalid, "%s has no property %s", r.Type, entry.Key).Hint("%s", remedy)
		}
	}
}
