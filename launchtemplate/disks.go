package launchtemplate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

func (b *builder) disks() []types.LaunchTemplateBlockDeviceMappingRequest {
	devices := b.Spec.BlockDeviceMappings
	if len(devices) == 0 {
		devices = b.defaultDisks()
	}
	var mappings []types.LaunchTemplateBlockDeviceMappingRequest
	for _, device := range devices {
		given := device.EBS
		ebs := &types.LaunchTemplateEbsBlockDeviceRequest{
			DeleteOnTermination: given.DeleteOnTermination, Encrypted: given.Encrypted, Iops: given.IOPS, Throughput: given.Throughput,
			KmsKeyId: optional(given.KMSKeyID), SnapshotId: optional(given.SnapshotID),
			VolumeInitializationRate: given.VolumeInitializationRate, VolumeType: types.VolumeType(given.VolumeType),
		}
		if size, ok := given.GiB(); ok {
			ebs.VolumeSize = &size
		}
		mappings = append(mappings, types.LaunchTemplateBlockDeviceMappingRequest{DeviceName: &device.DeviceName, Ebs: ebs})
	}
	return mappings
}

// defaultDisks follow the image's root device, and are never smaller than its snapshots.
func (b *builder) defaultDisks() (devices []BlockDevice) {
	for i, disk := range launchspec.DefaultDisks(b.Config.Family) {
		if i == 0 {
			disk.Device = cmp.Or(b.image.RootDevice, disk.Device)
		}
		size := fmt.Sprintf("%dGi", max(disk.GiB, b.image.Snapshots[disk.Device]))
		devices = append(devices, BlockDevice{DeviceName: disk.Device,
			EBS: EBS{Encrypted: aws.Bool(true), VolumeType: "gp3", VolumeSize: size}})
	}
	return devices
}

// checkDisks compares the given mappings with the image's.
func (b *builder) checkDisks() {
	devices, root := b.Spec.BlockDeviceMappings, b.image.RootDevice
	namesRoot := root == "" || slices.ContainsFunc(devices, func(device BlockDevice) bool { return device.DeviceName == root })
	isWarned := slices.ContainsFunc(b.earlier, func(f userdata.Finding) bool { return f.Code == diag.DiskUnused })
	for i, device := range devices {
		place, least := at("blockDeviceMappings", strconv.Itoa(i)), b.image.Snapshots[device.DeviceName]
		if size, isSized := device.EBS.GiB(); isSized && size < least && device.EBS.SnapshotID == "" {
			b.Errorf(place, diag.ImageMismatch, "%s has %d GiB, and the image's snapshot for it has %d", device.DeviceName, size, least).
				Hint("give it at least %dGi", least)
		}
		if !namesRoot && !isWarned && slices.Contains(family.RootDevices, device.DeviceName) {
			family.WarnOfOtherRoot(&b.Report, place, b.image.ID, root)
		}
	}
}
