package diff

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// fleetFields are the launch fields that are no part of the template. Any other is taken to change it.
var fleetFields = []string{"subnets", "zones", "excludedZones", "capacityType", "fallbackOnDemand", "context", "cni"}

const (
	templateChanges = "the launch template changes"
	imageMayChange  = "the image depends on what the account has"
)

// decideByTemplate is for nodes that follow a launch template's versions.
func (c *Comparison) decideByTemplate(a, b *Side) {
	r := reasons{}
	switch {
	case c.BytesDiffer && (a.Findings.Err() == nil) != (b.Findings.Err() == nil):
		r.add(Yes, "the user data changes, and only one side's is free of errors")
	case c.BytesDiffer && len(c.Changes)+len(c.Scripts) == 0:
		r.add(Yes, "only the bytes differ, but that makes a new launch template version")
	case c.BytesDiffer:
		r.add(Yes, "the user data changes, which makes a new launch template version")
	case a.Group != nil && b.Group != nil:
		for _, change := range c.Changes {
			r.add(effectOnTemplate(change, a.Group, b.Group))
		}
	}
	c.decide(r, map[Verdict]string{No: "the launch template stays the same"})
}

// effectOnTemplate judges a change that leaves the text of the user data as it is.
func effectOnTemplate(change Change, before, after *nodegroup.Group) (Verdict, string) {
	switch name := change.Name; {
	case change.Kind == kindSetting && name == "name":
		return Yes, "a group of another name has another launch template"
	case change.Kind == kindSetting && name == "compress":
		return Maybe, "the user data is packed differently, which Terraform takes for a change"
	case change.Kind == kindCluster && name == "kubernetesVersion":
		return effectOfVersion(before, after)
	case change.Kind == kindLaunch && name == "instanceTypes":
		return effectOfTypes(before, after)
	case change.Kind == kindLaunch && slices.Contains(fleetFields, name):
		return No, ""
	}
	return Yes, templateChanges
}

func hasFixedImage(g *nodegroup.Group) bool {
	return g.Config.Target == userdata.EKSFragment || (len(g.Launch.AMI) == 1 && g.Launch.AMI[0].ID != "")
}

func effectOfVersion(before, after *nodegroup.Group) (Verdict, string) {
	switch verdict := versionChanges(before, after); {
	case verdict == No || (hasFixedImage(after) && after.Config.Target != userdata.EKSFragment):
		return No, ""
	case verdict == Yes && (hasAlias(after) || len(after.Launch.AMI) == 0):
		return Yes, "another Kubernetes version has another image"
	}
	return Maybe, imageMayChange
}

// effectOfTypes follows from a template naming a type only if there is just one, and
// from the image being chosen by the types' processor and accelerator.
func effectOfTypes(before, after *nodegroup.Group) (Verdict, string) {
	old, now := before.Launch.InstanceTypes, after.Launch.InstanceTypes
	if len(old) == 1 || len(now) == 1 {
		return Yes, templateChanges
	}
	series := func(instanceType string, _ int) string { return strings.Split(instanceType, ".")[0] }
	gone, added := lo.Difference(lo.Map(old, series), lo.Map(now, series))
	if hasFixedImage(after) || len(gone)+len(added) == 0 {
		return No, ""
	}
	return Maybe, "other instance types may need another image"
}
