package launchspec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Disk is a default volume. Each is encrypted gp3.
type Disk struct {
	Device string
	GiB    int32
}

// DefaultDisks are the volumes of a node with no block device mappings. Custom
// has none, and so keeps its image's.
func DefaultDisks(name userdata.Family) []Disk {
	return lo.Map(family.Of(name).Disks, func(disk family.Disk, _ int) Disk { return Disk(disk) })
}

const bytesInGiB = 1 << 30

var bytesInUnit = map[string]uint64{"Gi": bytesInGiB, "G": 1e9, "Ti": 1 << 40, "T": 1e12}

// GiB reads VolumeSize as Karpenter does: rounded up to whole GiB.
func (e EBS) GiB() (int32, bool) {
	number := strings.TrimRight(e.VolumeSize, "GTi")
	unit := bytesInUnit[strings.TrimPrefix(e.VolumeSize, number)]

	const countBits = 17 // enough for the largest volume, and too few to overflow
	count, err := strconv.ParseUint(number, 10, countBits)
	bytes := count * unit

	return int32((bytes + bytesInGiB - 1) / bytesInGiB), err == nil && bytes > 0
}

// volumeType is what EBS allows for one type of volume.
type volumeType struct {
	gib limits
	// iopsPerGiB is the most IOPS for each GiB. It is 0 for a type that takes no iops.
	iopsPerGiB int32
	iops       limits
	// baselineIOPS is what a volume of any size has. It is 0 for a type that needs its iops given.
	baselineIOPS int32

	takesThroughput bool
	cannotBoot      bool
}

var volumeTypes = map[string]volumeType{
	"gp3": {
		gib: limits{least: 1, most: 65536}, iopsPerGiB: 500, iops: limits{least: 1, most: 80000},
		baselineIOPS: 3000, takesThroughput: true,
	},
	"gp2":      {gib: limits{least: 1, most: 16384}},
	"io1":      {gib: limits{least: 4, most: 16384}, iopsPerGiB: 50, iops: limits{least: 100, most: 64000}},
	"io2":      {gib: limits{least: 4, most: 65536}, iopsPerGiB: 1000, iops: limits{least: 100, most: 256000}},
	"st1":      {gib: limits{least: 125, most: 16384}, cannotBoot: true},
	"sc1":      {gib: limits{least: 125, most: 16384}, cannotBoot: true},
	"standard": {gib: limits{least: 1, most: 1024}},
}

func atMapping(index int) finding.Place { return at("blockDeviceMappings", strconv.Itoa(index)) }

func (c *checker) checkVolumes() {
	for i, mapping := range c.BlockDeviceMappings {
		if mapping.DeviceName == "" || hasDevice(c.BlockDeviceMappings[:i], mapping.DeviceName) {
			c.invalid(atMapping(i), "each block device mapping needs a unique deviceName").Hint("name it, as in /dev/xvda")
		}

		c.checkVolume(atMapping(i).Child("ebs"), mapping.EBS)
	}
}

func hasDevice(mappings []BlockDevice, name string) bool {
	return slices.ContainsFunc(mappings, func(mapping BlockDevice) bool { return mapping.DeviceName == name })
}

func (c *checker) checkVolume(place finding.Place, ebs EBS) {
	c.checkOneOf(place.Child("volumeType"), ebs.VolumeType, slices.Sorted(maps.Keys(volumeTypes))...)
	c.checkWithin(place.Child("volumeInitializationRate"), ebs.VolumeInitializationRate, limits{least: 100, most: 300})

	if ebs.VolumeSize != "" {
		c.checkSize(place.Child("volumeSize"), ebs)
	} else if ebs.SnapshotID == "" {
		c.invalid(place, "a volume needs a volumeSize or a snapshotID").Hint("add volumeSize: 20Gi, for example")
	}

	// With no type, the image's decides.
	if allowed, isKnown := volumeTypes[ebs.VolumeType]; isKnown {
		c.checkIOPS(place, ebs, allowed)
		c.checkThroughput(place.Child("throughput"), ebs, allowed)
	}

	if ebs.KMSKeyID != "" && !lo.FromPtr(ebs.Encrypted) {
		c.invalid(place.Child("kmsKeyID"), "EC2 takes a kmsKeyID only for a volume that is encrypted").Hint("add encrypted: true")
	}
	if ebs.VolumeInitializationRate != nil && ebs.SnapshotID == "" {
		c.invalid(place, "volumeInitializationRate needs a snapshotID").Hint("remove it")
	}
}

func (c *checker) checkSize(place finding.Place, ebs EBS) {
	if c.Unchecked(place, ebs.VolumeSize) {
		return
	}

	size, isSize := ebs.GiB()
	if !isSize {
		c.invalid(place, "%q is not a volume size", finding.Short(ebs.VolumeSize)).Hint("write a whole number and Gi, G, Ti or T")
		return
	}

	if allowed, isKnown := volumeTypes[ebs.VolumeType]; isKnown {
		c.checkWithin(place, &size, allowed.gib)
	}
}

func (c *checker) checkIOPS(volume finding.Place, ebs EBS, allowed volumeType) {
	takesIOPS := allowed.iopsPerGiB > 0
	if ebs.IOPS == nil {
		if takesIOPS && allowed.baselineIOPS == 0 {
			c.invalid(volume, "a volume of the type %s needs iops", ebs.VolumeType).Hint("add it, or use gp3")
		}
		return
	}

	place := volume.Child("iops")
	iops := *ebs.IOPS
	size, isSized := ebs.GiB()

	switch {
	case !takesIOPS:
		c.invalid(place, "a volume of the type %s takes no iops", ebs.VolumeType).Hint("remove it, or use gp3")
	case isSized && iops > max(size*allowed.iopsPerGiB, allowed.baselineIOPS):
		c.invalid(place, "%d IOPS are too many for %d GiB: %s allows at most %d per GiB", iops, size, ebs.VolumeType, allowed.iopsPerGiB).
			Hint("ask for fewer, or for at least %dGi", (iops-1)/allowed.iopsPerGiB+1)
	default:
		c.checkWithin(place, ebs.IOPS, allowed.iops)
	}
}

func (c *checker) checkThroughput(place finding.Place, ebs EBS, allowed volumeType) {
	if ebs.Throughput == nil {
		return
	}

	const iopsPerMiB = 4
	mibPerSecond := limits{least: 125, most: 2000}
	throughput := *ebs.Throughput
	iops := max(lo.FromPtr(ebs.IOPS), allowed.baselineIOPS)

	switch {
	case !allowed.takesThroughput:
		c.invalid(place, "a volume of the type %s takes no throughput", ebs.VolumeType).Hint("remove it, or use gp3")
	case throughput <= mibPerSecond.most && throughput*iopsPerMiB > iops:
		c.invalid(place, "a throughput of %d needs %d IOPS", throughput, throughput*iopsPerMiB).Hint("raise iops, or lower the throughput")
	default:
		c.checkWithin(place, ebs.Throughput, mibPerSecond)
	}
}

// checkDeviceNames warns of a mapping that misses the disk that it is meant for.
func (c *checker) checkDeviceNames() {
	if len(c.BlockDeviceMappings) == 0 || c.skipsForFamily() {
		return
	}
	if len(c.family.Disks) == 0 {
		return
	}

	root := c.family.Disks[0]
	for i, mapping := range c.BlockDeviceMappings {
		switch {
		case c.Unchecked(atMapping(i).Child("deviceName"), mapping.DeviceName):
		case mapping.DeviceName == root.Device:
			c.checkRootVolume(atMapping(i), mapping.EBS)
		case c.isOtherImagesRoot(mapping.DeviceName) && c.isUnmapped(root.Device):
			family.WarnOfOtherRoot(c.Report, atMapping(i), c.family.String(), root.Device)
		}
	}
}

// isOtherImagesRoot is for a device that is not the family's root. A custom image may have any root.
func (c *checker) isOtherImagesRoot(device string) bool {
	return c.usesEKSImage() && slices.Contains(family.RootDevices, device)
}

func (c *checker) checkRootVolume(place finding.Place, ebs EBS) {
	if c.usesEKSImage() && volumeTypes[ebs.VolumeType].cannotBoot {
		c.invalid(place, "an instance cannot boot from a volume of the type %s", ebs.VolumeType).Hint("use gp3")
		return
	}

	data := c.family.Disks[len(c.family.Disks)-1]
	if size, _ := ebs.GiB(); size > data.GiB && c.isUnmapped(data.Device) {
		c.Warnf(place, finding.DiskUnused, "on %s, images and pods live on %s, which stays at its default size", c.family, data.Device).
			Hint("set the volumeSize on %s", data.Device)
	}
}

// isUnmapped is false if a name with a hole may be the device's.
func (c *checker) isUnmapped(device string) bool {
	return !slices.ContainsFunc(c.BlockDeviceMappings, func(mapping BlockDevice) bool {
		return mapping.DeviceName == device || text.HasHole(mapping.DeviceName)
	})
}
