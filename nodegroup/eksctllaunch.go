package nodegroup

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/launchspec"
)

// eksctlLaunch is the fields of a group that have a direct match in launchspec.Spec.
type eksctlLaunch struct {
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

func (e *eksctlReader) readLaunch() {
	stored, launch := decodeKnown[eksctlLaunch](&e.decoder, e.item), &e.Launch
	launch.InstanceTypes = lo.Compact(append(stored.InstanceTypes, stored.InstanceType))
	launch.Zones, launch.Tags, launch.DetailedMonitoring = stored.AvailabilityZones, stored.Tags, stored.Monitoring
	if stored.Spot {
		launch.CapacityType = launchspec.Spot
	}
	if e.hasOwnImage {
		launch.AMI = []launchspec.ImageSelector{{ID: stored.AMI}}
	}
	volume := launchspec.EBS{
		VolumeType: stored.VolumeType, Encrypted: stored.VolumeEncrypted, KMSKeyID: stored.VolumeKMSKeyID,
		IOPS: stored.VolumeIOPS, Throughput: stored.VolumeThroughput,
	}
	if strings.HasPrefix(volume.VolumeType, "io") && volume.IOPS == nil {
		volume.IOPS = new(int32(100)) // eksctl's default
	}
	// The fields are about the disk that holds the containers, which on Bottlerocket is the second.
	if disks := launchspec.DefaultDisks(e.Config.Family); len(disks) > 0 && (stored.VolumeSize != nil || volume != launchspec.EBS{}) {
		const eksctlsDefault = 80
		volume.VolumeSize = fmt.Sprint(lo.FromPtrOr(stored.VolumeSize, eksctlsDefault), "Gi")
		for _, disk := range disks {
			launch.BlockDeviceMappings = append(launch.BlockDeviceMappings, launchspec.BlockDevice{
				DeviceName: disk.Device, EBS: launchspec.EBS{VolumeSize: fmt.Sprint(disk.GiB, "Gi")},
			})
		}
		launch.BlockDeviceMappings[len(disks)-1].EBS = volume
	}
	e.from(e.file, e.item.Get("tags"), "launch", "tags")
	e.readRest()
}

// readRest takes what it can of the other fields, and keeps the rest for convert to name.
func (e *eksctlReader) readRest() {
	launch := &e.Launch
	byID := func(ids *tree.Node) []launchspec.Selector {
		return lo.Map(ids.Strings(), func(id string, _ int) launchspec.Selector { return launchspec.Selector{ID: id} })
	}
	takers := map[string]func(field *tree.Node){
		"ssh.publicKeyName":        func(field *tree.Node) { launch.KeyName = field.Text },
		"securityGroups.attachIDs": func(field *tree.Node) { launch.SecurityGroups = byID(field) },
		"iam.instanceProfileARN":   func(field *tree.Node) { launch.InstanceProfile, launch.Role = path.Base(field.Text), "" },
		"iam.instanceRoleARN": func(field *tree.Node) {
			launch.Role = lo.Ternary(launch.InstanceProfile == "", path.Base(field.Text), "")
		},
		"instancesDistribution.instanceTypes": func(field *tree.Node) { launch.InstanceTypes = field.Strings() },
	}
	known := slices.Concat(lo.Keys(fieldsOf(reflect.TypeFor[eksctlGroup]())), lo.Keys(fieldsOf(reflect.TypeFor[eksctlLaunch]())))
	for _, field := range e.item.Entries() {
		switch {
		case slices.Contains(known, field.Key):
		case field.Key == "subnets" && lo.EveryBy(field.Strings(), func(id string) bool { return strings.HasPrefix(id, "subnet-") }):
			launch.Subnets = byID(field)
		case slices.Contains([]string{"ssh", "securityGroups", "iam", "instancesDistribution"}, field.Key):
			for _, below := range field.Entries() {
				if take := takers[field.Key+"."+below.Key]; take != nil {
					take(below)
				} else {
					e.eksctl.leftBehind = append(e.eksctl.leftBehind, &tree.Node{
						Key: field.Key + "." + below.Key, Line: below.Line, Column: below.Column,
					})
				}
			}
		default:
			e.eksctl.leftBehind = append(e.eksctl.leftBehind, field)
			// udgen does not know all of eksctl's fields, but these it would miss.
			if meant, isSlip := lo.Find(known, func(key string) bool { return len(key) > 4 && diag.IsSlipOf(field.Key, key) }); isSlip &&
				field.Key != "volumeName" {
				e.Warnf(e.file.At(field), diag.FieldUnknown, "eksctl refuses a field that it does not know, and %s looks misspelt",
					field.Key).Hint("did you mean %q?", meant)
			}
		}
	}
}
