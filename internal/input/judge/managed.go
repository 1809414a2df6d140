package judge

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// The values that EKS takes. A test compares them with the AWS SDK's, which this package may not link.
var (
	AMITypes = []string{
		"AL2_x86_64", "AL2_x86_64_GPU", "AL2_ARM_64", "CUSTOM", "BOTTLEROCKET_ARM_64", "BOTTLEROCKET_x86_64",
		"BOTTLEROCKET_ARM_64_FIPS", "BOTTLEROCKET_x86_64_FIPS", "BOTTLEROCKET_ARM_64_NVIDIA", "BOTTLEROCKET_x86_64_NVIDIA",
		"BOTTLEROCKET_ARM_64_NVIDIA_FIPS", "BOTTLEROCKET_x86_64_NVIDIA_FIPS", "WINDOWS_CORE_2019_x86_64",
		"WINDOWS_FULL_2019_x86_64", "WINDOWS_CORE_2022_x86_64", "WINDOWS_FULL_2022_x86_64", "WINDOWS_CORE_2025_x86_64",
		"WINDOWS_FULL_2025_x86_64", "AL2023_x86_64_STANDARD", "AL2023_ARM_64_STANDARD", "AL2023_x86_64_NEURON",
		"AL2023_x86_64_NVIDIA", "AL2023_ARM_64_NVIDIA",
	}
	CapacityTypes = []string{"ON_DEMAND", "SPOT", "CAPACITY_BLOCK"}
)

// checkManaged reports what EKS refuses of a node group with its template.
func (j judge) checkManaged() {
	j.checkChoice("ami_type", AMITypes)
	j.checkChoice("capacity_type", CapacityTypes)
	j.noteUnknownAMIType()
	j.checkCustomImage()
	j.checkVersion()
	if j.Managed == nil || j.Template == nil {
		return
	}

	if amiType := j.own("ami_type"); amiType != nil && FamilyOfAMIType(amiType.Text) != "" && j.hasKnownImage() {
		j.Errorf(amiType.KeyAt, finding.TargetUnsupported, "the launch template has an %s, so EKS refuses any %s but CUSTOM",
			j.spell("image_id"), j.spell("ami_type")).
			Hint("remove %s", j.spell("ami_type"))
	}

	j.refuseBeside("a launch template", "disk_size", "remote_access")
	if j.hasKnownImage() {
		j.refuseBeside("a launch template with an "+j.spell("image_id"), "version", "release_version")
	}
	if isSure(j.Template.Get("instance_type")) {
		j.refuseBeside("a launch template with an "+j.spell("instance_type"), "instance_types")
	}

	if profile := j.Template.Get("iam_instance_profile"); isSure(profile) {
		j.Errorf(profile.KeyAt, finding.LaunchInvalid, "EKS refuses a managed node group whose launch template has an instance profile").
			Hint("remove it: the group's %s gives the role", j.spell("node_role_arn"))
	}
}

// noteUnknownAMIType is needed as the family decides most checks of the user data. In a plan, unknown means left to EKS.
func (j judge) noteUnknownAMIType() {
	if amiType := j.Managed.Get("ami_type"); amiType != nil && j.IsFilledIn == nil {
		j.Unchecked(amiType.At, amiType.Text)
	}
}

// checkCustomImage reports a group that asks for its own image, and names none.
func (j judge) checkCustomImage() {
	amiType := j.own("ami_type")
	if amiType.String() != "CUSTOM" || j.namesImage() {
		return
	}

	remedy := "give it a launch template with an " + j.spell("image_id") + ", or use one of EKS's types"
	switch {
	case j.Template != nil: // only a warning, as the group may be on an earlier version that has an image
		j.Warnf(amiType.At, finding.LaunchInvalid, "%s is CUSTOM, but the launch template has no %s",
			j.spell("ami_type"), j.spell("image_id")).Hint("%s", remedy)
	case !j.Managed.Get("launch_template").HasContent():
		j.Errorf(amiType.At, finding.LaunchInvalid, "EKS refuses the %s CUSTOM for a group with no launch template", j.spell("ami_type")).
			Hint("%s", remedy)
	}
}

// checkVersion reports one from before EKS, which is what becomes of 1.30 when it is read as a number.
func (j judge) checkVersion() {
	const firstMinor = 10

	for _, version := range []*attribute.Value{j.Managed.Get("version"), j.Version} {
		if minor, isKnown := kubelet.Minor(version.String()); isKnown && minor < firstMinor {
			j.Errorf(version.At, finding.LaunchInvalid, "EKS has no Kubernetes %s", finding.Short(version.Text)).
				Hint("if you mean 1.%d0, write that in quotes", minor)
		}
	}
}

// checkChoice only warns of a value that may be newer than udgen's list.
func (j judge) checkChoice(name string, known []string) {
	value := j.Managed.Get(name)
	if !value.HasContent() || text.HasHole(value.Text) || slices.Contains(known, value.Text) {
		return
	}

	severity := finding.Warning
	if slices.ContainsFunc(known, func(choice string) bool { return strings.EqualFold(choice, value.Text) }) {
		severity = finding.Error
	}

	// Of the types of one family, any is nearer than another family's.
	system, _, _ := strings.Cut(value.Text, "_")
	if near := lo.Filter(known, func(choice string, _ int) bool { return strings.HasPrefix(choice, system+"_") }); len(near) > 0 {
		known = near
	}
	j.Add(severity, value.At, finding.LaunchInvalid, "EKS has no %s %q", j.spell(name), finding.Short(value.Text)).
		Hint("%s", finding.Suggest(value.Text, known, "use one of "+strings.Join(known, ", ")))
}

func (j judge) refuseBeside(what string, attributes ...string) {
	for _, name := range attributes {
		if value := j.own(name); value != nil {
			j.Errorf(value.KeyAt, finding.LaunchInvalid, "EKS refuses %s for a node group that has %s", j.spell(name), what).
				Hint("remove it here, and leave it to the launch template")
		}
	}
}

// isSure is false for a value that may turn out to be null.
func isSure(value *attribute.Value) bool {
	return value.HasContent() && !value.IsUnknown() && !lo.SomeBy(value.Blocks(), (*attribute.Value).IsUnknown)
}

// hasKnownImage is false if a variable may leave the image out.
func (n Nodes) hasKnownImage() bool {
	image := n.Template.Get("image_id")
	return image.HasContent() && !MayBeUnset(image)
}

// MayBeUnset reports whether a value is unknown, and from a variable or a choice that may leave it out.
// One from a resource or a data source is taken to be set.
func MayBeUnset(value *attribute.Value) bool {
	return value.IsUnknown() && (value.MayBeNull || strings.HasPrefix(text.HoleNames(value.Text)[0], "var."))
}

// own is an attribute of the managed group that the user is sure to have set, or nil.
func (j judge) own(name string) *attribute.Value {
	value := j.Managed.Get(name)
	if !isSure(value) || (j.IsFilledIn != nil && j.IsFilledIn(name)) {
		return nil
	}
	return value
}
