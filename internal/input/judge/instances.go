package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/instancetype"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/userdata"
)

// defaultInstanceType is what EKS gives a managed group that names none.
const defaultInstanceType = "t3.medium"

// checkInstances compares the instance types with the image, and with maxPods.
func (j judge) checkInstances(node userdata.Node) {
	named, areAllFound := instances.Lookup(j.Report, j.instanceTypes())
	instances.Lookup(j.Report, j.typesOfOtherTemplates())

	if j.Managed != nil && !j.namesImage() {
		j.checkImageOfType(j.Managed.Get("ami_type"))
		j.checkReleaseVersion()

		image := j.checkAMIType(named)
		if areAllFound {
			j.checkDrivers(named, image, node)
		}
	} else {
		j.checkOwnImage(named, node)
	}

	if areAllFound && len(named) > 0 {
		density := instances.Density{Config: j.group.Config, At: named[0].At, HasMoreAddresses: j.group.HasMorePodAddresses}
		density.Check(j.Report, instances.Types(named))
	}
}

// instanceTypes are those that run the template's image. The overrides of an Auto Scaling group replace the template's own.
func (n Nodes) instanceTypes() []finding.Value {
	written := itemsOrHole(n.Managed.Get("instance_types"))

	isOverridden := len(n.Overrides) > 0 && lo.NoneBy(n.Overrides, func(ofGroup []*attribute.Value) bool { return len(ofGroup) == 0 })
	if len(written) == 0 && !isOverridden {
		written = []*attribute.Value{n.Template.Get("instance_type")}
	}

	for _, override := range lo.Reject(lo.Flatten(n.Overrides), hasOwnTemplate) {
		written = append(written, override.Get("instance_type"))
	}
	return withPlaces(written)
}

func (n Nodes) typesOfOtherTemplates() []finding.Value {
	overrides := lo.Filter(lo.Flatten(n.Overrides), hasOwnTemplate)
	return withPlaces(lo.Map(overrides, func(override *attribute.Value, _ int) *attribute.Value { return override.Get("instance_type") }))
}

func hasOwnTemplate(override *attribute.Value, _ int) bool {
	return override.Get("launch_template_specification").HasContent() && !override.IsUnknown()
}

// withPlaces leaves out those that are not set.
func withPlaces(values []*attribute.Value) []finding.Value {
	return lo.FilterMap(values, func(value *attribute.Value, _ int) (finding.Value, bool) {
		return finding.Value{Text: value.String(), At: lo.FromPtr(value).At}, value.String() != ""
	})
}

func itemsOrHole(list *attribute.Value) []*attribute.Value {
	if list.IsUnknown() {
		return []*attribute.Value{list}
	}
	return list.Items()
}

// checkAMIType is for a managed group whose image EKS picks. It returns what is known of that image.
func (j judge) checkAMIType(named []instances.Named) instances.Image {
	amiType := j.Managed.Get("ami_type")
	isTemplateUnknown := j.Template == nil && j.Managed.Get("launch_template").HasContent()

	image := imageOfAMIType(amiType, j.spell("ami_type"))
	if !amiType.HasContent() && !isTemplateUnknown {
		image.Arch = instancetype.AMD64
		image.Written = finding.Value{Text: "the default " + j.spell("ami_type")}
	}
	if image.Arch == "" {
		instances.CheckOneArch(j.Report, finding.Error, named)
		return image
	}

	instances.CheckArch(j.Report, finding.Error, named, image, j.remedyForArch(amiType.String()))

	namesNoType := len(j.instanceTypes()) == 0 && !isTemplateUnknown && !j.Template.Get("instance_requirements").HasContent()
	if namesNoType && image.Arch == instancetype.ARM64 {
		j.Errorf(amiType.At, finding.ImageMismatch, "%s is for arm64, and the default instance type, %s, is x86_64",
			amiType.Text, defaultInstanceType).
			Hint("set %s", j.spell("instance_types"))
	}
	return image
}

// imageOfAMIType is empty for CUSTOM, and for a type that udgen does not know.
func imageOfAMIType(amiType *attribute.Value, field string) instances.Image {
	if !slices.Contains(AMITypes, amiType.String()) || amiType.Text == "CUSTOM" {
		return instances.Image{}
	}

	image := instances.Image{Written: finding.Value{Text: field + " " + amiType.Text, At: amiType.At}}
	image.Arch = instancetype.AMD64
	if strings.Contains(amiType.Text, "ARM_64") {
		image.Arch = instancetype.ARM64
	}
	return image
}

func (j judge) remedyForArch(amiType string) string {
	other := strings.NewReplacer("x86_64", "ARM_64", "ARM_64", "x86_64").Replace(cmp.Or(amiType, "AL2023_x86_64_STANDARD"))
	if !slices.Contains(AMITypes, other) {
		return "use instance types of the image's architecture, or another " + j.spell("ami_type")
	}
	return "use instance types of the image's architecture, or the " + j.spell("ami_type") + " " + other
}

// checkDrivers warns only if every type has a GPU. One among others may be there for its spot price.
func (j judge) checkDrivers(named []instances.Named, image instances.Image, node userdata.Node) {
	hasNVIDIA := func(one instances.Named) bool {
		return one.Arch == image.Arch && slices.Equal(one.Values(instancetype.GPUMakerLabel), []string{"nvidia"})
	}
	isInAMIType := func(word string) bool { return strings.Contains(j.Managed.Get("ami_type").String(), word) }

	allHaveGPUs := len(named) > 0 && lo.EveryBy(named, hasNVIDIA)
	mayHaveDriver := lo.SomeBy([]string{"NVIDIA", "GPU", "WINDOWS"}, isInAMIType)
	if !allHaveGPUs || mayHaveDriver {
		return
	}

	mayInstallIt := func(script userdata.Script) bool { return strings.Contains(strings.ToLower(script.Content), "nvidia") }
	if !lo.SomeBy(node.Scripts, mayInstallIt) && !j.group.HasGPUDriverAgent() {
		j.Warnf(named[0].At, finding.ImageMismatch, "%s has NVIDIA GPUs, and %s has no driver for them", named[0].Name, image.Written.Text).
			See(image.Written.At, "the image").
			Hint("use an %s that ends in _NVIDIA, or install the driver with the GPU operator", j.spell("ami_type"))
	}
}

// checkOwnImage is for a template that names its image. Whether that fits the nodes is only ever a warning, as it goes by a name.
func (j judge) checkOwnImage(named []instances.Named, node userdata.Node) {
	id := j.Template.Get("image_id")
	if id == nil {
		return
	}

	image := instances.ImageNamed(cmp.Or(j.ImageName, j.imagePath()), id.At)
	image.Owner = j.ImageOwner
	if j.AMIType != nil {
		image = imageOfAMIType(j.AMIType, j.spell("ami_type"))
		j.checkImageOfType(j.AMIType)
	} else {
		j.checkNamedImage(image)
	}

	if j.hasOwnImage() && !image.IsForEKS {
		j.checkCgroups(id.At, node)
	}

	image.CheckVersion(j.Report, j.ControlPlaneVersion)
	j.checkFamilyOf(image)
	j.checkRootOf(image)

	if image.Arch == "" {
		instances.CheckOneArch(j.Report, finding.Warning, named)
	} else {
		instances.CheckArch(j.Report, finding.Warning, named, image, "use an image and instance types of one architecture")
	}
}

func (j judge) checkCgroups(at finding.Place, node userdata.Node) {
	config := j.group.Config
	for _, script := range node.Scripts {
		config.UserData = append(config.UserData, userdata.Document{Content: script.Content})
	}
	instances.CheckCgroups(j.Report, at, config)
}

// checkFamilyOf compares an image with the family that the user data is written for.
func (j judge) checkFamilyOf(image instances.Image) {
	ofUserData := family.Of(j.group.Config.Family)
	areBothWindows := ofUserData.OS == "windows" && family.Of(image.Family).OS == "windows" // whose user data is the same

	if !areBothWindows {
		image.CheckFamily(j.Report, ofUserData, "write the user data for the image's family, or use another image")
	}
}

func (j judge) checkRootOf(image instances.Image) {
	devices := lo.Map(j.Template.Get("block_device_mappings").Blocks(), func(disk *attribute.Value, _ int) finding.Value {
		name := cmp.Or(disk.Get("device_name"), disk)
		return finding.Value{Text: name.Text, At: name.At}
	})
	instances.CheckRoot(j.Within(finding.Context{Words: j.wordsOfTool}), []instances.Image{image}, devices)
}
