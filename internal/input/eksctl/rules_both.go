package eksctl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// The rules in this file hold in both lists.

const removeOne = "remove one of the two"

func (c *rules) checkName() {
	name := c.item.sets("name")
	c.refuse("a group with no name", "set name", given(!name.holds && name.variable == nil))
}

// defaultSize is the minSize of a group that has neither that nor a desiredCapacity.
const defaultSize = 2

func (c *rules) checkSize() {
	const hint = "keep minSize <= desiredCapacity <= maxSize"
	g := c.item

	c.refuse("a minSize above desiredCapacity", hint, g.exceeds("minSize", "desiredCapacity"))
	c.refuse("a desiredCapacity above maxSize", hint, g.exceeds("desiredCapacity", "maxSize"))
	c.refuse("a minSize above maxSize", hint, g.exceeds("minSize", "maxSize"), not(g.has("desiredCapacity")))
	c.refuse(fmt.Sprintf("a maxSize below %d, which is the default minSize", defaultSize), "set minSize or desiredCapacity",
		g.isUnder("maxSize", defaultSize), not(g.has("minSize")), not(g.has("desiredCapacity")))
}

// volumeLimits are eksctl's own, and for gp3 narrower than EC2's.
var volumeLimits = []struct {
	volumeType, field string
	least, most       int64
}{
	{volumeType: "gp3", field: "volumeIOPS", least: 3000, most: 16000},
	{volumeType: "gp3", field: "volumeThroughput", least: 125, most: 1000},
	{volumeType: "io1", field: "volumeIOPS", least: 100, most: 64000},
	{volumeType: "io2", field: "volumeIOPS", least: 100, most: 256000},
}

func (c *rules) checkVolume() {
	g := c.item

	for _, limit := range volumeLimits {
		isOfType := g.is("volumeType", limit.volumeType)
		if limit.volumeType == defaultVolumeType {
			isOfType = anyOf(isOfType, not(g.has("volumeType")))
		}
		c.refuse(fmt.Sprintf("a %s outside %d to %d on %s", limit.field, limit.least, limit.most, limit.volumeType),
			"choose a value in that range", g.isOutside(limit.field, limit.least, limit.most), isOfType)
	}

	c.refuse("volumeIOPS unless volumeType is gp3, io1 or io2", "change the type, or remove it",
		g.has("volumeIOPS"), g.isOtherThan("volumeType", "gp3", "io1", "io2"))
	c.refuse("volumeThroughput unless volumeType is gp3", "change the type, or remove it",
		g.has("volumeThroughput"), g.isOtherThan("volumeType", "gp3"))
	c.refuse("volumeKmsKeyID without volumeEncrypted", "set volumeEncrypted: true",
		g.sets("volumeKmsKeyID"), not(g.isTrue("volumeEncrypted")))
}

func (c *rules) checkNetwork() {
	g := c.item

	c.refuse("subnets together with availabilityZones", removeOne, g.sets("subnets"), g.sets("availabilityZones"))
	c.refuse("several zones or subnets with efaEnabled", "keep one, as EFA's traffic stays in a zone",
		anyOf(g.hasMoreThan("availabilityZones", 1), g.hasMoreThan("subnets", 1)), g.isTrue("efaEnabled"))
	c.refuse("placement without groupName", "name the placement group", g.has("placement"), not(g.sets("placement.groupName")))
	c.refuse("a group without privateNetworking in a private cluster", "set privateNetworking: true",
		not(g.isTrue("privateNetworking")), c.cluster.isTrue("privateCluster.enabled"))
	c.refuse("enableSsm: false, as the images always have the SSM agent", "remove it", g.isFalse("ssh.enableSsm"))
}

// hasAddonPolicy holds if any of iam.withAddonPolicies is on.
func (c *rules) hasAddonPolicy() fact {
	const policies = "iam.withAddonPolicies"
	if c.item.Get("iam") == nil {
		return given(false)
	}

	keys := schemas()[c.list].keysOf(policies)
	return anyOf(lo.Map(keys, func(key string, _ int) fact { return c.item.isTrue(below(policies, key)) })...)
}

func (c *rules) checkIAM() {
	g, addonPolicy := c.item, c.hasAddonPolicy()

	c.refuse("disablePodIMDS together with iam.withAddonPolicies", "give those pods roles of their own, and remove the policies",
		g.isTrue("disablePodIMDS"), addonPolicy)

	const hint = "set that up on the existing role, or let eksctl make the role"
	existing := anyOf(g.sets("iam.instanceRoleARN"), g.sets("iam.instanceProfileARN"))
	c.refuse("iam.withAddonPolicies for an existing role or profile", hint, addonPolicy, existing)
	for _, field := range []string{"instanceRoleName", "attachPolicy", "attachPolicyARNs", "instanceRolePermissionsBoundary"} {
		c.refuse("iam."+field+" for an existing role or profile", hint, g.sets("iam."+field), existing)
	}
}

const capacityBlock = "capacity-block"

func (c *rules) checkReservation() {
	const preference, target = "capacityReservation.capacityReservationPreference", "capacityReservation.capacityReservationTarget"
	g := c.item

	c.refuse("a capacityReservationPreference together with a target", removeOne, g.has(preference), g.has(target))
	c.refuse("this capacityReservationPreference", "write open or none", g.isOtherThan(preference, "open", "none"))
	c.refuse("a reservation's ID together with a resource group", removeOne,
		g.has(target+".capacityReservationID"), g.has(target+".capacityReservationResourceGroupARN"))

	c.refuse("instanceMarketOptions without capacityReservation", "name the reservation of the Capacity Block, or remove it",
		g.has("instanceMarketOptions"), not(g.has("capacityReservation")))
	c.refuse("this marketType", "write "+capacityBlock+"; Spot has its own fields",
		g.isOtherThan("instanceMarketOptions.marketType", capacityBlock))
}

func isImageID(ami string) bool { return strings.HasPrefix(ami, "ami-") }

// neuronType matches the instance types with Inferentia or Trainium.
var neuronType = regexp.MustCompile(`^(inf|trn)\d`)

func (c *rules) checkImage() {
	g := c.item

	c.refuse("ami without amiFamily", "set amiFamily to that of the image, such as AmazonLinux2023",
		g.sets("ami"), not(g.sets("amiFamily")))

	minor, isKnown := kubelet.Minor(c.version)
	last := family.Of(family.AL2).LastMinor
	isAllowed := given(false)
	if c.list == managedList {
		isAllowed = g.sets("ami")
	}
	c.refuse(fmt.Sprintf("AmazonLinux2 after Kubernetes 1.%d", last), "use AmazonLinux2023 or Bottlerocket",
		g.text("amiFamily", func(string) bool { return c.system == al2 }), given(minor > last), not(isAllowed))

	first := family.Of(family.Windows2025).FirstMinor
	c.refuse(fmt.Sprintf("Windows Server 2025 before Kubernetes 1.%d", first), "use Windows Server 2022, or upgrade the cluster first",
		g.text("amiFamily", startsAfter(minor)), given(isKnown && minor < first), not(g.text("ami", isImageID)))

	c.refuse("Inferentia and Trainium on Ubuntu and Windows", "use AmazonLinux2023 or Bottlerocket",
		g.text("instanceType", neuronType.MatchString), c.runs(ubuntu, windows))
}

// startsAfter matches an amiFamily whose first image is for a later minor version of Kubernetes.
func startsAfter(minor int) func(name string) bool {
	return func(name string) bool {
		known, _ := familyOf(name)
		return minor < family.Of(known.family).FirstMinor
	}
}

// apiEffects has Kubernetes' spelling for each of the EKS API's. A NodeGroup takes both.
var apiEffects = map[string]string{"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule"}

func (c *rules) checkTaints() {
	taints := c.item.Get("taints")
	for i, taint := range slices.Concat(taints.Items(), taints.Entries()) {
		written := string(lo.NthOrEmpty(c.taints, i).Effect)
		if effect, isAPIs := apiEffects[written]; isAPIs {
			c.refuse("the effect "+written, "write "+effect, fact{holds: true, field: taint.Closest([]string{"effect"})})
		}
	}
}
