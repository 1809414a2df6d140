package compare_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/udgen/udgen/compare"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// edits each set one field to one of a few values, of which some mean the same.
var edits = []func(r sample.Random, g *nodegroup.Group){
	func(r sample.Random, g *nodegroup.Group) { g.Name = sample.Pick(r, "web", "edge") },
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.Labels = map[string]string{"team": sample.Pick(r, "a", "b")}
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.Target = sample.Pick(r, "", userdata.SelfManaged, userdata.EKSManaged, userdata.EKSFragment)
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.Cluster.KubernetesVersion = sample.Pick(r, "", "1.32", "1.33")
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.Cluster.ServiceCIDR = sample.Pick(r, "10.100.0.0/16", "fd00::/108")
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.Compression = sample.Pick(r, "", userdata.CompressAlways)
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Config.UserData = sample.Documents(sample.Pick(r, "#!/bin/sh\na\n", "#!/bin/sh\r\na\r\n", "#!/bin/sh\na"))
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.AMI = []launchspec.ImageSelector{launchspec.ParseImageSelector(sample.Pick(r, "al2023@latest", "ami-a2023",
			"amazon-eks-*"))}
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.InstanceTypes = strings.Fields(sample.Pick(r, "", "m5.large", "m5.large m5.4xlarge", "m5.4xlarge m5.large m5.24xlarge",
			"m5.large m6i.large", "g5.xlarge g6.xlarge", "m7g.large m5.large"))
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.Architecture = sample.Pick(r, "", launchspec.X8664, launchspec.ARM64)
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.SecurityGroups = []launchspec.Selector{launchspec.ParseSelector(sample.Pick(r, "sg-01", "sg-02", "nodes-sg-01"))}
	},
	func(r sample.Random, g *nodegroup.Group) { g.Launch.Role = sample.Pick(r, "", "eks-nodes") },
	func(r sample.Random, g *nodegroup.Group) { g.Launch.CapacityType = sample.Pick(r, "", launchspec.Spot) },
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.Zones = []string{sample.Pick(r, "us-east-1a", "us-east-1b")}
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.Tags = map[string]string{sample.Pick(r, "a", "udgen/x"): "1"}
	},
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.MetadataOptions.HTTPTokens = sample.Pick(r, "", "required", "optional")
	},
	func(r sample.Random, g *nodegroup.Group) { g.Launch.DetailedMonitoring = r.IntN(2) == 0 },
	func(r sample.Random, g *nodegroup.Group) {
		g.Launch.BlockDeviceMappings = []launchspec.BlockDevice{
			{DeviceName: "/dev/xvda", EBS: launchspec.EBS{VolumeSize: sample.Pick(r, "1024Gi", "1Ti", "30Gi")}, RootVolume: r.IntN(2) == 0},
		}
	},
}

func TestVerdictsHoldForTheRequestsThatAreSent(t *testing.T) {
	server := fakeaws.Start()
	defer server.Close()
	client, seen := launchtemplate.NewClient(server.Config()), map[string]int{}
	for seed := range uint64(600) {
		random := sample.NewRandom(seed)
		before := nodegroup.Group{Name: "web", Config: userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()}}
		for range 6 {
			sample.Pick(random, edits...)(random, &before)
		}
		after := before
		sample.Pick(random, edits...)(random, &after)
		var requests []*ec2.CreateLaunchTemplateInput
		for _, g := range []*nodegroup.Group{&before, &after} {
			request, _ := g.Request()
			if template, err := client.Build(t.Context(), request); err == nil {
				requests = append(requests, template.Input)
			}
		}
		if len(requests) < 2 {
			continue
		}
		result, _ := compare.Groups(&before, &after)
		old, now := requests[0], requests[1]
		sameDigest := *old.VersionDescription == *now.VersionDescription && *old.LaunchTemplateName == *now.LaunchTemplateName
		seen[fmt.Sprint(result.Different, " ", result.Replaced)]++
		switch {
		case !result.Different && !reflect.DeepEqual(old, now):
			t.Errorf("seed %d: no difference, and the requests differ", seed)
		case result.Replaced == compare.No && !sameDigest, result.Replaced == compare.Yes && sameDigest:
			t.Errorf("seed %d: the digests are equal: %v, after:\n%s", seed, sameDigest, result.Text)
		}
	}
	for _, outcome := range []string{"false no", "true no", "true maybe", "true yes"} {
		if seen[outcome] < 20 {
			t.Errorf("too few of %q to prove much: %v", outcome, seen)
		}
	}
}
