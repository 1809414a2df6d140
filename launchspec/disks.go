package launchspec

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
)

// GiB reads VolumeSize as Karpenter does: rounded up to whole GiB.
func (e EBS) GiB() (int32, bool) {
	size := e.VolumeSize
	number := strings.TrimRight(size, "GTi")
	unit := map[string]uint64{"Gi": 1 << 30, "G": 1e9, "Ti": 1 << 40, "T": 1e12}[size[len(number):]]
	count, err := strconv.ParseUint(number, 10, 17)
	return int32((count*unit + 1<<30 - 1) >> 30), err == nil && count > 0 && unit > 0
}

var volumeSizes = map[string][2]int32{
	"gp3": {1, 65536}, "gp2": {1, 16384}, "io1": {4, 16384}, "io2": {4, 65536}, "st1": {125, 16384}, "sc1": {125, 16384},
	"standard": {1, 1024},
}

func (c *checker) disks() {
	for i, device := range c.BlockDeviceMappings {
		place, ebs := at("blockDeviceMappings", strconv.Itoa(i)), device.EBS
		if device.DeviceName == "" ||
			slices.ContainsFunc(c.BlockDeviceMappings[:i], func(other BlockDevice) bool { return other.DeviceName == device.DeviceName }) {
			c.invalid(place, "each block device needs a deviceName of its own").Hint("name it, as in /dev/xvda")
		}
		place = place.Child("ebs")
		c.oneOf(place.Child("volumeType"), ebs.VolumeType, slices.Sorted(maps.Keys(volumeSizes))...)
		c.within(place.Child("volumeInitializationRate"), ebs.VolumeInitializationRate, 100, 300)
		size, ok := ebs.GiB()
		switch limits, typed := volumeSizes[ebs.VolumeType]; {
		case ebs.VolumeSize == "" && ebs.SnapshotID == "":
			c.invalid(place, "a volume needs a volumeSize or a snapshotID").Hint("add volumeSize: 20Gi, for example")
		case ebs.VolumeSize != "" && !ok:
			c.invalid(place.Child("volumeSize"), "%q is not a volume size", diag.Short(ebs.VolumeSize)).
				Hint("write a whole number and Gi, G, Ti or T")
		case ok && typed:
			c.within(place.Child("volumeSize"), &size, limits[0], limits[1])
		}
		c.performance(place, ebs)
		if ebs.KMSKeyID != "" && !lo.FromPtr(ebs.Encrypted) {
			c.invalid(place.Child("kmsKeyID"), "EC2 takes a kmsKeyID only for a volume that is encrypted").Hint("add encrypted: true")
		}
		if ebs.VolumeInitializationRate != nil && ebs.SnapshotID == "" {
			c.invalid(place, "volumeInitializationRate needs a snapshotID").Hint("remove it")
		}
	}
}

// iopsLimits has, for each type that takes IOPS, the least, the most, and the most for each GiB.
var iopsLimits = map[string][3]int32{"gp3": {1, 80000, 500}, "io1": {100, 64000, 50}, "io2": {100, 256000, 1000}}

// gp3Baseline is the IOPS that a gp3 volume of any size has.
const gp3Baseline = 3000

// performance applies EBS's rules for IOPS and throughput. With no type, the image's decides.
func (c *checker) performance(place diag.Place, ebs EBS) {
	limits, takesIOPS := iopsLimits[ebs.VolumeType]
	if !lo.HasKey(volumeSizes, ebs.VolumeType) {
		return
	}
	isGP3, iops := ebs.VolumeType == "gp3", lo.FromPtr(ebs.IOPS)
	switch size, isSized := ebs.GiB(); {
	case ebs.IOPS != nil && !takesIOPS:
		c.invalid(place.Child("iops"), "a volume of the type %s takes no iops", ebs.VolumeType).Hint("remove it, or use gp3")
	case ebs.IOPS == nil && takesIOPS && !isGP3:
		c.invalid(place, "a volume of the type %s needs iops", ebs.VolumeType).Hint("add it, or use gp3")
	case isSized && iops > size*limits[2] && (!isGP3 || iops > gp3Baseline):
		c.invalid(place.Child("iops"), "%d IOPS are too many for %d GiB: %s has at most %d for each", iops, size, ebs.VolumeType,
			limits[2]).
			Hint("ask for fewer, or for at least %dGi", (iops-1)/limits[2]+1)
	default:
		c.within(place.Child("iops"), ebs.IOPS, limits[0], limits[1])
	}
	const iopsForEachMiB = 4
	switch throughput := lo.FromPtr(ebs.Throughput); {
	case ebs.Throughput != nil && !isGP3:
		c.invalid(place.Child("throughput"), "a volume of the type %s takes no throughput", ebs.VolumeType).Hint("remove it, or use gp3")
	case throughput <= 2000 && throughput*iopsForEachMiB > max(iops, gp3Baseline):
		c.invalid(place.Child("throughput"), "a throughput of %d needs %d IOPS", throughput, throughput*iopsForEachMiB).
			Hint("raise iops, or lower the throughput")
	default:
		c.within(place.Child("throughput"), ebs.Throughput, 125, 2000)
	}
}

// devices warns of a mapping that misses the disk that it is meant for.
func (c *checker) devices(f *family.Family) {
	isEKSImage := len(c.AMI) == 0 || FamilyOf(c.AMI) != "" || f.OS == "windows"
	isMapped := func(name string) bool {
		return slices.ContainsFunc(c.BlockDeviceMappings, func(device BlockDevice) bool { return device.DeviceName == name })
	}
	if len(f.Disks) == 0 {
		return
	}
	root, data := f.Disks[0], f.Disks[len(f.Disks)-1]
	for i, device := range c.BlockDeviceMappings {
		place := at("blockDeviceMappings", strconv.Itoa(i))
		switch size, _ := device.EBS.GiB(); {
		case isEKSImage && slices.Contains(family.RootDevices, device.DeviceName) && !isMapped(root.Device):
			family.WarnOfOtherRoot(&c.Report, place, f.String(), root.Device)
		case device.DeviceName != root.Device:
		case isEKSImage && (device.EBS.VolumeType == "st1" || device.EBS.VolumeType == "sc1"):
			c.invalid(place, "an instance cannot boot from a volume of the type %s", device.EBS.VolumeType).Hint("use gp3")
		case size > data.GiB && !isMapped(data.Device):
			c.Warnf(place, diag.DiskUnused, "on %s, images and pods live on %s, which stays at the image's size", f, data.Device).
				Hint("give the size to %s", data.Device)
		}
	}
}
