package launchtemplate

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/text"
)

// LaunchOptions say how many instances to launch.
type LaunchOptions struct {
	Count int
	// ClientToken makes a repeat of the same launch return the same instances.
	// Empty means a new, random one.
	ClientToken string
}

// Plan is a launch that is ready to be carried out.
type Plan struct {
	Template
	// Fleet is the first request. Launch pins it to the template's version.
	Fleet *ec2.CreateFleetInput

	fallback bool
	zones    map[string]string // by subnet
}

// Plan is Build, and also looks up what a fleet needs. It writes nothing.
func (c *Client) Plan(ctx context.Context, request Request, options LaunchOptions) (Plan, error) {
	b := &builder{client: c, Request: request, launching: &options}
	template, err := b.build(ctx)
	if err != nil {
		return Plan{Template: template}, err
	}
	plan := Plan{Template: template, fallback: b.Spec.FallbackOnDemand, zones: map[string]string{}}
	config := types.FleetLaunchTemplateConfigRequest{
		LaunchTemplateSpecification: &types.FleetLaunchTemplateSpecificationRequest{
			LaunchTemplateName: template.Input.LaunchTemplateName, Version: aws.String("$Latest"),
		},
	}
	for _, subnet := range b.subnets {
		plan.zones[aws.ToString(subnet.SubnetId)] = aws.ToString(subnet.AvailabilityZone)
		for _, name := range b.instanceTypes {
			config.Overrides = append(config.Overrides, types.FleetLaunchTemplateOverridesRequest{
				InstanceType: types.InstanceType(name), SubnetId: subnet.SubnetId,
			})
		}
	}
	token := cmp.Or(options.ClientToken, "udgen-"+rand.Text())
	// With this tag, instances can be found even if EC2's reply never arrives.
	instanceTags := append(slices.Clone(template.Input.LaunchTemplateData.TagSpecifications[0].Tags), types.Tag{
		Key: aws.String(launchTag), Value: aws.String(digest(token)),
	})
	plan.Fleet = fleetFor(ec2.CreateFleetInput{
		Type:                  types.FleetTypeInstant, // the default, maintain, would replace instances for ever
		LaunchTemplateConfigs: []types.FleetLaunchTemplateConfigRequest{config},
		Context:               optional(b.Spec.Context),
		TagSpecifications: []types.TagSpecification{
			{ResourceType: types.ResourceTypeInstance, Tags: instanceTags},
			{ResourceType: types.ResourceTypeFleet, Tags: template.Input.TagSpecifications[0].Tags},
		},
	}, cmp.Or(b.Spec.CapacityType, OnDemand), options.Count, token)
	return plan, nil
}

// fleetFor returns base as a request for count instances.
func fleetFor(base ec2.CreateFleetInput, capacity CapacityType, count int, token string) *ec2.CreateFleetInput {
	target := &types.TargetCapacitySpecificationRequest{
		TotalTargetCapacity: aws.Int32(int32(count)), DefaultTargetCapacityType: types.DefaultTargetCapacityType(capacity),
	}
	base.ClientToken, base.TargetCapacitySpecification, base.SpotOptions, base.OnDemandOptions = &token, target, nil, nil
	if capacity == Spot {
		base.SpotOptions = &types.SpotOptionsRequest{AllocationStrategy: types.SpotAllocationStrategyPriceCapacityOptimized}
	} else {
		base.OnDemandOptions = &types.OnDemandOptionsRequest{AllocationStrategy: types.FleetOnDemandAllocationStrategyLowestPrice}
	}
	return &base
}

func (b *builder) checkLaunch() {
	const mostInstances, mostTypes, longestToken = 10000, 60, 64
	spec := b.Spec
	for _, need := range []struct {
		field, what, flags string
		missing            bool
	}{
		{"subnets", "subnets", "--subnet", len(spec.Subnets) == 0},
		{"instanceProfile", "an instance profile", "--instance-profile or --role", spec.InstanceProfile+spec.Role == ""},
		{"instanceTypes", "instance types", "--instance-type", len(spec.InstanceTypes) == 0},
	} {
		if need.missing && !b.isForEKS() {
			b.Errorf(at(need.field), diag.LaunchIncomplete, "a launch needs %s", need.what).
				Hint("set launch.%s, or pass %s", need.field, need.flags)
		}
	}
	if count := b.launching.Count; count < 1 || count > mostInstances {
		b.Errorf(diag.Place{}, diag.LaunchInvalid, "cannot launch %d instances", count).Hint("ask for 1 to %d", mostInstances)
	}
	if token := b.launching.ClientToken; len(token) > longestToken || !text.IsASCII(token) || text.HasControl(token) ||
		strings.TrimSpace(token) != token {
		b.Errorf(diag.Place{}, diag.LaunchInvalid, "EC2 refuses the client token %q", diag.Short(token)).
			Hint("use up to %d ASCII characters", longestToken)
	}
	if len(spec.InstanceTypes) > mostTypes {
		b.Warnf(at("instanceTypes"), diag.LaunchInvalid, "EC2 may refuse a fleet with more than %d instance types", mostTypes).
			Hint("keep the best %d", mostTypes)
	}
	b.checkInstanceLabels()
	if len(spec.CapacityReservationSelectorTerms) > 0 && spec.CapacityType == Spot {
		b.Errorf(at("capacityType"), diag.LaunchInvalid, "spot instances cannot use a capacity reservation").
			Hint("pass --capacity-type on-demand")
	}
}

// checkInstanceLabels refuses a label that would be untrue of some instance.
func (b *builder) checkInstanceLabels() {
	markets := []string{string(cmp.Or(b.Spec.CapacityType, OnDemand))}
	if len(b.Spec.CapacityReservationSelectorTerms) > 0 && b.Config.Labels[karpenter.CapacityLabel] == "reserved" {
		markets = nil
	} else if b.Spec.FallbackOnDemand {
		markets = append(markets, string(OnDemand))
	}
	b.checkLabel(karpenter.CapacityLabel, markets)
	b.checkLabel("node.kubernetes.io/instance-type", b.Spec.InstanceTypes)
}

func (b *builder) checkLabel(key string, possible []string) {
	value, isSet := b.Config.Labels[key]
	if others := lo.Without(possible, value); isSet && len(others) > 0 {
		b.Errorf(diag.Setting("labels", key), diag.LabelConflict, "the label %s is %s, and an instance may be %s", key, value, others[0]).
			Hint("launch only what the label says, or read it at boot with metadataLabels")
	}
}
