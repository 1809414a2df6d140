package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// restoreGroup puts back what rendering a group leaves out or runs together.
func (c *converter) restoreGroup(from userdata.Family) {
	if c.Group == nil {
		return
	}

	given, config := c.Group.Config, &c.out.Config
	config.Target = given.Target
	maps.Copy(config.Labels, given.Labels)
	restoreTaints(config, given)
	restoreKubelet(config, given)

	// Where the user data has no service CIDR, the address that udgen derived looks like one that was given.
	if family.Of(from).LacksCIDR && !setsDNS(given) {
		config.Cluster.DNS = nil
		delete(config.Kubelet, kubelet.ClusterDNS)
	}

	c.out.Launch = c.Group.Launch
	if from != config.Family {
		c.moveImage(from)
		c.checkDisks(from)
	}
}

func restoreTaints(config *userdata.Config, given userdata.Config) {
	config.SyncTaints = given.SyncTaints
	config.StartupTaints = given.StartupTaints

	config.Taints = slices.DeleteFunc(config.Taints, func(taint userdata.Taint) bool { return hasTaint(given.StartupTaints, taint) })
	for _, taint := range given.Taints {
		if !hasTaint(config.Taints, taint) {
			config.Taints = append(config.Taints, taint)
		}
	}
}

// hasTaint compares by String, which spells NO_SCHEDULE and NoSchedule alike.
func hasTaint(list []userdata.Taint, taint userdata.Taint) bool {
	return slices.ContainsFunc(list, func(other userdata.Taint) bool { return other.String() == taint.String() })
}

func restoreKubelet(config *userdata.Config, given userdata.Config) {
	for field, value := range given.Kubelet {
		hasOwnSetting := field == kubelet.ClusterDNS || field == kubelet.RegisterWithTaints
		if !hasOwnSetting && !lo.HasKey(config.Kubelet, field) {
			config.Kubelet[field] = value
		}
	}
}

func setsDNS(config userdata.Config) bool {
	if len(config.Cluster.DNS) > 0 || config.Kubelet[kubelet.ClusterDNS] != nil {
		return true
	}
	return slices.ContainsFunc(config.UserData, func(d userdata.Document) bool { return strings.Contains(d.Content, "cluster-dns") })
}

func (c *converter) moveImage(from userdata.Family) {
	launch := &c.out.Launch
	switch {
	case launchspec.FamilyOf(launch.AMI) != "":
		alias := launchspec.Alias{Family: c.out.Config.Family, Version: launchspec.Latest}.String()
		launch.AMI = []launchspec.ImageSelector{{Alias: alias}}
		c.Notef(c.at(0), finding.ConvertMoved, "moved: the image is now %s", alias).Hint("pin a release for production")
	case len(launch.AMI) > 0 && !family.Of(from).PassesThrough():
		c.notPortable(0, "launch.ami", "it selects an image for "+string(from), asYAML(launch.AMI))
		launch.AMI = nil
	}
}

func (c *converter) checkDisks(from userdata.Family) {
	to := c.out.Config.Family
	disks := launchspec.DefaultDisks(to)
	if len(c.out.Launch.BlockDeviceMappings) == 0 || slices.Equal(launchspec.DefaultDisks(from), disks) {
		return
	}

	mappings := lo.Map(disks, func(disk launchspec.Disk, _ int) string {
		return fmt.Sprintf("{deviceName: %s, ebs: {volumeSize: %dGi}}", disk.Device, disk.GiB)
	})
	c.Warnf(c.at(0), finding.ConvertKept, "kept: blockDeviceMappings, but %s uses other devices", to).
		Hint("its default disks are %s", strings.Join(mappings, " and "))
}
