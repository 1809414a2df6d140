package eksctl

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/launchspec"
)

// launchFields are those of a group that have a direct match in launchspec.Spec.
type launchFields struct {
	AMI               string            `json:"ami"`
	InstanceType      string            `json:"instanceType"`
	InstanceTypes     []string          `json:"instanceTypes"`
	Spot              bool              `json:"spot"`
	AvailabilityZones []string          `json:"availabilityZones"`
	Tags              map[string]string `json:"tags"`
	Monitoring        bool              `json:"enableDetailedMonitoring"`
	VolumeSize        *int32            `json:"volumeSize"`
	VolumeType        string            `json:"volumeType"`
	VolumeEncrypted   *bool             `json:"volumeEncrypted"`
	VolumeKMSKeyID    string            `json:"volumeKmsKeyID"`
	VolumeIOPS        *int32            `json:"volumeIOPS"`
	VolumeThroughput  *int32            `json:"volumeThroughput"`
}

// eksctl's defaults.
const (
	defaultGiB  = 80
	defaultIOPS = 100
)

func (rd *reader) readLaunch() {
	stored := decode.Known[launchFields](rd.decoder, rd.item)
	rd.Launch = launchspec.Spec{
		InstanceTypes:       lo.Compact(append(stored.InstanceTypes, stored.InstanceType)),
		Zones:               stored.AvailabilityZones,
		Tags:                stored.Tags,
		DetailedMonitoring:  stored.Monitoring,
		BlockDeviceMappings: stored.disks(launchspec.DefaultDisks(rd.Config.Family)),
	}
	rd.traceLaunchFields()

	if stored.Spot {
		rd.Launch.CapacityType = launchspec.Spot
	}
	if rd.hasOwnImage() {
		rd.Launch.AMI = []launchspec.ImageSelector{{ID: stored.AMI}}
	} else if manifest.HasVariable(stored.AMI) {
		rd.leaveBehind("ami", rd.item.Get("ami"))
	}

	rd.readOtherFields()
}

// volumeFields has the name in launchspec.EBS for each of eksctl's fields about the volume.
var volumeFields = map[string]string{
	"volumeSize":       "volumeSize",
	"volumeType":       "volumeType",
	"volumeEncrypted":  "encrypted",
	"volumeKmsKeyID":   "kmsKeyID",
	"volumeIOPS":       "iops",
	"volumeThroughput": "throughput",
}

// traceLaunchFields puts a finding about a launch field on the line of eksctl's field for it.
func (rd *reader) traceLaunchFields() {
	rd.From(rd.file, rd.item.Get("tags"), "launch", "tags")
	rd.From(rd.file, rd.item.Get("availabilityZones"), "launch", "zones")
	if rd.hasOwnImage() {
		rd.From(rd.file, rd.item.Get("ami"), "launch", "ami")
	}

	lastDisk := strconv.Itoa(len(rd.Launch.BlockDeviceMappings) - 1)
	for field, setting := range volumeFields {
		rd.From(rd.file, rd.item.Get(field), "launch", "blockDeviceMappings", lastDisk, "ebs", setting)
	}
}

func (rd *reader) leaveBehind(name string, field *tree.Node) {
	rd.source.leftBehind = append(rd.source.leftBehind, leftField{name: name, node: field})
}

// disks is nil if no field is about the volume. They describe the disk that holds the containers, which on Bottlerocket is the second.
func (f launchFields) disks(defaults []launchspec.Disk) []launchspec.BlockDevice {
	volume := launchspec.EBS{
		VolumeType: f.VolumeType,
		Encrypted:  f.VolumeEncrypted,
		KMSKeyID:   f.VolumeKMSKeyID,
		IOPS:       f.VolumeIOPS,
		Throughput: f.VolumeThroughput,
	}
	isDescribed := f.VolumeSize != nil || volume != launchspec.EBS{}
	if !isDescribed || len(defaults) == 0 {
		return nil
	}

	volume.VolumeSize = fmt.Sprint(lo.FromPtrOr(f.VolumeSize, defaultGiB), "Gi")
	if strings.HasPrefix(volume.VolumeType, "io") && volume.IOPS == nil {
		volume.IOPS = new(int32(defaultIOPS))
	}

	disks := lo.Map(defaults, func(disk launchspec.Disk, _ int) launchspec.BlockDevice {
		return launchspec.BlockDevice{DeviceName: disk.Device, EBS: launchspec.EBS{VolumeSize: fmt.Sprint(disk.GiB, "Gi")}}
	})
	disks[len(disks)-1].EBS = volume
	return disks
}

// sections are the fields of which udgen takes some entries.
var sections = []string{"ssh", "securityGroups", "iam", "instancesDistribution"}

// readOtherFields takes what it can of the fields that no struct has, and keeps the rest for convert to name.
func (rd *reader) readOtherFields() {
	decoded := lo.Assign(decode.Fields(reflect.TypeFor[nodeFields]()), decode.Fields(reflect.TypeFor[launchFields]()))

	for _, field := range rd.item.Entries() {
		switch {
		case lo.HasKey(decoded, field.Key):
			continue
		case field.Key == "subnets" && hasOnlySubnetIDs(field):
			rd.Launch.Subnets = selectorsByID(field)
		case slices.Contains(sections, field.Key) && !field.IsScalar():
			for _, entry := range field.Entries() {
				rd.readSectionEntry(field.Key+"."+entry.Key, entry)
			}
		default:
			rd.leaveBehind(field.Key, field)
			rd.warnIfMisspelt(field, slices.Sorted(maps.Keys(decoded)))
		}
	}
}

func (rd *reader) readSectionEntry(name string, entry *tree.Node) {
	switch name {
	case "ssh.publicKeyName":
		rd.Launch.KeyName = entry.Text
	case "securityGroups.attachIDs":
		rd.Launch.SecurityGroups = selectorsByID(entry)
	case "instancesDistribution.instanceTypes":
		rd.Launch.InstanceTypes = entry.Strings()
	case "iam.instanceProfileARN": // which wins over a role
		rd.Launch.InstanceProfile = path.Base(entry.Text)
		rd.Launch.Role = ""
	case "iam.instanceRoleARN":
		if rd.Launch.InstanceProfile == "" {
			rd.Launch.Role = path.Base(entry.Text)
		}
	default:
		rd.leaveBehind(name, entry)
	}
}

// hasOnlySubnetIDs is false if a subnet is given by its name in the ClusterConfig's vpc section.
func hasOnlySubnetIDs(subnets *tree.Node) bool {
	return !subnets.IsScalar() && lo.EveryBy(subnets.Strings(), func(s string) bool { return strings.HasPrefix(s, "subnet-") })
}

func selectorsByID(ids *tree.Node) []launchspec.Selector {
	return lo.Map(ids.Strings(), func(id string, _ int) launchspec.Selector { return launchspec.Selector{ID: id} })
}

// warnIfMisspelt covers only the fields that udgen would miss, as it does not know all of eksctl's.
func (rd *reader) warnIfMisspelt(field *tree.Node, known []string) {
	if field.Key == "volumeName" { // a field of eksctl's, two letters from one that udgen reads
		return
	}

	const minLength = 5 // a shorter name is close to too many others
	meant, isMisspelt := lo.Find(known, func(key string) bool { return len(key) >= minLength && finding.IsSlipOf(field.Key, key) })
	if isMisspelt {
		rd.Report().Warnf(rd.file.At(field), finding.FieldUnknown, "%s looks misspelt, and eksctl refuses an unknown field", field.Key).
			Hint("did you mean %q?", meant)
	}
}
