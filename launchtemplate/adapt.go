package launchtemplate

import (
	"cmp"
	"maps"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// adapt takes out what the template's owner forbids, and says so.
func (b *builder) adapt() {
	b.normalizeConfig()
	b.leaveOutKarpentersLabels()
	if b.isForEKS() {
		b.leaveOutWhatEKSSets()
	}
}

func (b *builder) normalizeConfig() {
	config := &b.Config
	config.AllowPlaceholders = false
	config.Target = userdata.Target(strings.ToLower(string(config.Target)))
	if family, err := userdata.ParseFamily(string(config.Family)); err == nil {
		config.Family = family
	}

	config.ImageFamily = cmp.Or(config.ImageFamily, launchspec.FamilyOf(b.Spec.AMI))
	config.ImageRelease = cmp.Or(config.ImageRelease, launchspec.ReleaseOf(b.Spec.AMI))
}

func (b *builder) leaveOutKarpentersLabels() {
	b.Config.Labels = maps.Clone(b.Config.Labels) // the map is the caller's

	for _, key := range []string{wellknown.PoolLabel, wellknown.ClassLabel} {
		if _, isSet := b.Config.Labels[key]; isSet {
			b.Warnf(finding.Setting("labels", key), finding.LaunchLeftOut, "the label %s is left out: it marks a node as Karpenter's", key).
				Hint("remove the label")
			delete(b.Config.Labels, key)
		}
	}
}

func (b *builder) leaveOutWhatEKSSets() {
	spec := &b.Spec
	noteIfSet := func(field string, isSet bool) {
		if isSet {
			b.Notef(at(field), finding.LaunchLeftOut, "%s is left out, as the template of a managed node group may not have it", field).
				Hint("set it on the node group")
		}
	}
	noteIfSet("instanceProfile", spec.InstanceProfile != "")
	noteIfSet("role", spec.Role != "")
	noteIfSet("subnets", len(spec.Subnets) > 0)
	noteIfSet("capacityType", spec.CapacityType == Spot)

	spec.InstanceProfile = ""
	spec.Role = ""
	spec.Subnets = nil

	if b.Config.Target == userdata.EKSFragment && len(spec.AMI) > 0 {
		b.Notef(at("ami"), finding.LaunchLeftOut, "the image is left out: with one, EKS would not add its bootstrap").
			Hint("set the node group's amiType, or use the target eks-managed")
		spec.AMI = nil
	}
}
