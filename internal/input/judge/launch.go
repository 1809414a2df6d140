package judge

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// checkLaunch gives the template the checks of a NodeGroup's launch fields.
func (j judge) checkLaunch() {
	disks := lo.Filter(j.Template.Get("block_device_mappings").Blocks(), func(disk *attribute.Value, _ int) bool {
		return disk.Get("ebs").HasContent()
	})
	metadata := j.Template.Get("metadata_options")

	spec := launchspec.Spec{
		BlockDeviceMappings: lo.Map(disks, func(disk *attribute.Value, _ int) launchspec.BlockDevice { return deviceOf(disk) }),
		MetadataOptions: launchspec.MetadataOptions{
			HTTPEndpoint:            metadata.Get("http_endpoint").String(),
			HTTPProtocolIPv6:        metadata.Get("http_protocol_ipv6").String(),
			HTTPPutResponseHopLimit: ifNotZero(metadata.Get("http_put_response_hop_limit")),
			HTTPTokens:              metadata.Get("http_tokens").String(),
		},
	}
	if j.hasOwnImage() {
		spec.AMI = []launchspec.ImageSelector{{ID: "ami-0"}} // all that matters is that it is no alias
	}

	// The path is launch.blockDeviceMappings.INDEX.FIELDS, or launch.metadataOptions.FIELD.
	locate := func(at finding.Place) finding.Place {
		path := at.SettingPath()
		if i, err := strconv.Atoi(lo.NthOrEmpty(path, 2)); err == nil {
			return nearest(disks[i], path[3:])
		}
		return nearest(cmp.Or(metadata, attribute.New("", j.place())), path[min(2, len(path)):])
	}

	// Sizes and types that a variable gives are the rule, and cannot keep a node from joining unless EC2 refuses them.
	r := j.Within(finding.Context{Place: locate, Severity: withoutUnchecked, Words: j.wordsOfTool})
	checks.Launch(r, spec, userdata.Config{Family: cmp.Or(j.host.Family, userdata.Custom), Target: j.host.Target})

	j.group.Launch.BlockDeviceMappings = text.WithHolesShown(spec.BlockDeviceMappings)
	j.group.Launch.MetadataOptions = text.WithHolesShown(spec.MetadataOptions)
	for _, instanceType := range append(j.Managed.Get("instance_types").Items(), j.Template.Get("instance_type")) {
		if instanceType.HasContent() {
			j.group.Launch.InstanceTypes = append(j.group.Launch.InstanceTypes, text.ShowHoles(instanceType.Text))
		}
	}
}

func withoutUnchecked(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if code == finding.ValueUnchecked {
		return finding.Silent
	}
	return usual
}

// namesInTerraform has the attribute for each launch field that a finding may be about.
var namesInTerraform = map[string]string{
	"deviceName": "device_name", "ebs": "ebs", "iops": "iops", "throughput": "throughput", "kmsKeyID": "kms_key_id",
	"snapshotID": "snapshot_id", "volumeSize": "volume_size", "volumeType": "volume_type",
	"volumeInitializationRate": "volume_initialization_rate",

	"httpEndpoint": "http_endpoint", "httpProtocolIPv6": "http_protocol_ipv6", "httpTokens": "http_tokens",
	"httpPutResponseHopLimit": "http_put_response_hop_limit",
}

func (n Nodes) wordsOfTool(wording string) string {
	wording = strings.NewReplacer(
		"launch.blockDeviceMappings", n.spell("block_device_mappings"),
		"launch.metadataOptions", n.spell("metadata_options"),
		"encrypted: true", n.spell(PhraseEncrypted),
	).Replace(wording)

	for field, name := range namesInTerraform {
		wording = strings.ReplaceAll(wording, field, n.spell(name))
	}
	return wording
}

// nearest follows the path of a launch field as far as the value has it.
func nearest(value *attribute.Value, path []string) finding.Place {
	if len(path) == 0 {
		return cmp.Or(value.Get("device_name"), value).At
	}

	for _, field := range path {
		value = cmp.Or(value.Get(namesInTerraform[field]), value)
	}
	return value.At
}

// ifNotZero is for a number that a plan has as 0 where it is not set.
func ifNotZero(value *attribute.Value) *int32 {
	if n := value.Int(); n != nil && *n != 0 {
		return n
	}
	return nil
}

func deviceOf(disk *attribute.Value) launchspec.BlockDevice {
	ebs := disk.Get("ebs")
	device := launchspec.BlockDevice{
		DeviceName: disk.Get("device_name").String(),
		EBS: launchspec.EBS{
			IOPS:                     ifNotZero(ebs.Get("iops")),
			Throughput:               ifNotZero(ebs.Get("throughput")),
			VolumeInitializationRate: ifNotZero(ebs.Get("volume_initialization_rate")),
			KMSKeyID:                 ebs.Get("kms_key_id").String(),
			SnapshotID:               ebs.Get("snapshot_id").String(),
			VolumeType:               ebs.Get("volume_type").String(),
		},
	}

	// With no size, the image's snapshot gives it.
	device.EBS.VolumeSize = text.Hole("${the image's size}")
	if size := ebs.Get("volume_size"); size.IsUnknown() {
		device.EBS.VolumeSize = size.Text
	} else if ifNotZero(size) != nil {
		device.EBS.VolumeSize = size.Text + "Gi"
	}

	if encrypted := ebs.Get("encrypted"); encrypted.HasContent() {
		device.EBS.Encrypted = new(encrypted.Text != "false")
	}
	if mayHaveNoKey := ebs.Get("kms_key_id").IsUnknown(); mayHaveNoKey && !lo.FromPtr(device.EBS.Encrypted) {
		device.EBS.KMSKeyID = ""
	}
	if ebs.Get("iops").IsUnknown() {
		device.EBS.VolumeType = "" // on which every rule for IOPS depends
	}
	return device
}
