package eksctl_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/launchspec"
)

func TestLaunchFields(t *testing.T) {
	const role, profile = "instanceRoleARN: 'arn:aws:iam::1:role/eks/nodes'", "instanceProfileARN: 'arn:aws:iam::1:instance-profile/web'"

	for field, want := range map[string]launchspec.Spec{
		"desiredCapacity: 2":                  {},
		"ami: auto-ssm":                       {},
		ownImage:                              {AMI: []launchspec.ImageSelector{{ID: "ami-0123456789abcdef0"}}},
		"instanceType: m5.large":              {InstanceTypes: []string{"m5.large"}},
		"instanceTypes: [m5.large, c5.large]": {InstanceTypes: []string{"m5.large", "c5.large"}},
		"instancesDistribution: {instanceTypes: [m5.large]}": {InstanceTypes: []string{"m5.large"}},
		"spot: true":                           {CapacityType: launchspec.Spot},
		"availabilityZones: [us-west-2a]":      {Zones: []string{"us-west-2a"}},
		"tags: {team: ml}":                     {Tags: map[string]string{"team": "ml"}},
		"enableDetailedMonitoring: true":       {DetailedMonitoring: true},
		"subnets: [subnet-1]":                  {Subnets: []launchspec.Selector{{ID: "subnet-1"}}},
		"securityGroups: {attachIDs: [sg-1]}":  {SecurityGroups: []launchspec.Selector{{ID: "sg-1"}}},
		"ssh: {publicKeyName: ops}":            {KeyName: "ops"},
		"iam: {" + role + "}":                  {Role: "nodes"},
		"iam: {" + role + ", " + profile + "}": {InstanceProfile: "web"},
		"iam: {" + profile + ", " + role + "}": {InstanceProfile: "web"},
	} {
		expect.Equal(t, field, want, expect.Group(t, managed(field)).Launch)
	}
}

func TestTheVolumeIsTheDiskThatHoldsTheContainers(t *testing.T) {
	disk := func(device string, ebs launchspec.EBS) launchspec.BlockDevice {
		return launchspec.BlockDevice{DeviceName: device, EBS: ebs}
	}

	for config, want := range map[string][]launchspec.BlockDevice{
		managed("volumeSize: 50"):  {disk("/dev/xvda", launchspec.EBS{VolumeSize: "50Gi"})},
		managed("volumeType: gp3"): {disk("/dev/xvda", launchspec.EBS{VolumeSize: "80Gi", VolumeType: "gp3"})},
		managed("volumeType: io1"): {disk("/dev/xvda", launchspec.EBS{VolumeSize: "80Gi", VolumeType: "io1", IOPS: new(int32(100))})},

		managed("volumeType: io1", "volumeIOPS: 500"): {
			disk("/dev/xvda", launchspec.EBS{VolumeSize: "80Gi", VolumeType: "io1", IOPS: new(int32(500))}),
		},
		managed("volumeEncrypted: true", "volumeKmsKeyID: key", "volumeThroughput: 250"): {
			disk("/dev/xvda", launchspec.EBS{VolumeSize: "80Gi", Encrypted: new(true), KMSKeyID: "key", Throughput: new(int32(250))}),
		},
		managed(bottlerocket, "volumeSize: 50"): {
			disk("/dev/xvda", launchspec.EBS{VolumeSize: "4Gi"}),
			disk("/dev/xvdb", launchspec.EBS{VolumeSize: "50Gi"}),
		},
	} {
		expect.Equal(t, config, want, expect.Group(t, config).Launch.BlockDeviceMappings)
	}
}

func TestWhatIsLeftBehind(t *testing.T) {
	left := func(name, wrong, right string) rule {
		const want = "warning convert-not-portable:6"
		return rule{Name: name, Wrong: managed(wrong), Want: want, Says: "left behind: " + name, Right: managed(right)}
	}

	expect.Rules(t, expect.LeftBehind, []rule{
		left("desiredCapacity", "desiredCapacity: 2", "instanceType: m5.large"),
		left("ssh.allow", "ssh: {allow: true, publicKeyName: ops}", "ssh: {publicKeyName: ops}"),
		left("subnets", "subnets: [subnet-1, private-b]", "subnets: [subnet-1, subnet-2]"),
		left("securityGroups", "securityGroups: ${GROUPS}", "securityGroups: {attachIDs: [sg-1]}"),
		left("ami", "ami: ${AMI}", ownImage),
		left("Ubuntu", ubuntu, al2),
		{
			Name:  "an override",
			Wrong: selfManaged(al2, scriptOverride), Want: "error convert-not-portable:7", Says: "bootstrapArgs",
			Right: selfManaged(al2023, configOverride),
		},
	})
}

func TestOnlyEksctlLaunchesItsGroups(t *testing.T) {
	expect.Findings(t, expect.AtLaunch(managed()), []string{"error kind-unsupported"}, "web is managed by eksctl")
}
