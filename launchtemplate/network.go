package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/userdata"
)

func (b *builder) findSecurityGroups(ctx context.Context, target userdata.Target, cluster clusterLookup) (err error) {
	selectors := b.Spec.SecurityGroups
	ids, areIDs := idsOf(selectors)
	switch {
	case !areIDs || (len(ids) > 0 && b.launching != nil && !b.TrustIDs):
		b.foundGroups, err = b.client.securityGroups(ctx, selectors)
		return err
	case len(ids) > 0 || target == userdata.EKSFragment: // for a template that has none, EKS adds the cluster's group itself
		b.securityGroups = ids
		return nil
	}
	described, err := cluster()
	if err != nil {
		return err
	}
	if vpc := described.ResourcesVpcConfig; vpc != nil && aws.ToString(vpc.ClusterSecurityGroupId) != "" {
		b.foundGroups = []types.SecurityGroup{{GroupId: vpc.ClusterSecurityGroupId, VpcId: vpc.VpcId}}
		return nil
	}
	return findings.Refuse(at("securityGroups"), diag.LaunchIncomplete, "set launch.securityGroups or --security-group",
		"no security group is given, and EKS names none for the cluster")
}

// findSubnets trusts only a single ID, as the request depends on the zones of several.
func (b *builder) findSubnets(ctx context.Context) (err error) {
	if b.launching == nil {
		return nil
	}
	ids, areIDs := idsOf(b.Spec.Subnets)
	mayTrust := b.TrustIDs && areIDs && len(b.Spec.Zones)+len(b.Spec.ExcludedZones) == 0
	if !mayTrust || len(ids) > 1 {
		b.subnets, err = b.client.subnets(ctx, b.Spec.Subnets)
	}
	if _, isOutOfReach := errors.AsType[*awsapi.Error](err); mayTrust && (isOutOfReach || len(ids) == 1) {
		b.subnets, err = lo.Map(ids, func(id string, _ int) types.Subnet { return types.Subnet{SubnetId: &id} }), nil
	}
	return err
}

// inOneVPC keeps what is in the cluster's VPC, if the selectors of a field match in several.
func inOneVPC[T any](b *builder, field string, selectors []Selector, items []T, vpcOf func(T) *string) (kept []T, vpc string) {
	own := aws.ToString(lo.FromPtr(lo.FromPtr(b.cluster).ResourcesVpcConfig).VpcId)
	vpcs := sortedSet(lo.Map(items, func(item T, _ int) string { return aws.ToString(vpcOf(item)) }))
	switch namesIDs := slices.ContainsFunc(selectors, func(s Selector) bool { return s.ID != "" }); {
	case len(vpcs) > 1 && (namesIDs || !slices.Contains(vpcs, own)):
		b.Errorf(at(field), diag.OtherVPC, "%s matches in several VPCs, and an instance is in one: %s", field, strings.Join(vpcs, ", ")).
			Hint("narrow the selectors to the cluster's VPC")
		return nil, ""
	case len(vpcs) > 1:
		b.Notef(at(field), diag.OtherVPC, "%s also matches in %s, and only the cluster's VPC %s is used", field,
			strings.Join(lo.Without(vpcs, own), ", "), own).Hint("narrow the selectors to it")
		return lo.Filter(items, func(item T, _ int) bool { return aws.ToString(vpcOf(item)) == own }), own
	case len(vpcs) == 1 && vpcs[0] != "" && own != "" && vpcs[0] != own:
		b.Warnf(at(field), diag.OtherVPC, "%s matches in %s, and the cluster is in %s", field, vpcs[0], own).
			Hint("that works only if the two are peered")
	}
	return items, lo.FirstOrEmpty(vpcs)
}

// settleNetwork narrows what the look-ups have found to what one fleet can take.
func (b *builder) settleNetwork() {
	groups, groupsVPC := inOneVPC(b, "securityGroups", b.Spec.SecurityGroups, b.foundGroups,
		func(g types.SecurityGroup) *string { return g.VpcId })
	if len(groups) > 0 { // else they were given as IDs, and not looked up
		b.securityGroups = sortedSet(lo.Map(groups, func(g types.SecurityGroup, _ int) string { return aws.ToString(g.GroupId) }))
	}
	subnets, subnetsVPC := inOneVPC(b, "subnets", b.Spec.Subnets, b.subnets, func(s types.Subnet) *string { return s.VpcId })
	if groupsVPC != "" && subnetsVPC != "" && groupsVPC != subnetsVPC {
		b.Errorf(at("subnets"), diag.OtherVPC, "the subnets are in %s, and the security groups in %s", subnetsVPC, groupsVPC).
			Hint("take both from the cluster's VPC")
	}
	switch {
	case len(subnets) > 1 && subnets[0].AvailabilityZone == nil:
		b.Warnf(at("subnets"), diag.ValueUnchecked, "EC2 could not be asked for the subnets' zones, and a real run keeps one for each").
			Hint("pass --discover to see why")
	case len(subnets) > 0 && subnets[0].AvailabilityZone != nil:
		b.subnets = b.onePerZone(subnets)
	}
}

// onePerZone is needed as a fleet takes no more. It keeps the subnet with the most free
// addresses or, if the choice must be repeatable, the first.
func (b *builder) onePerZone(subnets []types.Subnet) []types.Subnet {
	subnets = slices.DeleteFunc(subnets, func(subnet types.Subnet) bool {
		name, id := aws.ToString(subnet.AvailabilityZone), aws.ToString(subnet.AvailabilityZoneId)
		isIn := func(zones []string) bool { return slices.Contains(zones, name) || slices.Contains(zones, id) }
		isLabelled := cmp.Or(b.Config.Labels["topology.kubernetes.io/zone"], name) == name &&
			cmp.Or(b.Config.Labels["topology.k8s.aws/zone-id"], id) == id
		return !isLabelled || isIn(b.Spec.ExcludedZones) || (len(b.Spec.Zones) > 0 && !isIn(b.Spec.Zones))
	})
	if len(subnets) == 0 {
		b.Errorf(at("subnets"), diag.LaunchNoMatch, "none of the subnets is in an allowed zone").
			Hint("widen the zones or remove the zone's label, or pass --subnet")
	}
	slices.SortFunc(subnets, func(x, y types.Subnet) int {
		roomier := cmp.Compare(aws.ToInt32(y.AvailableIpAddressCount), aws.ToInt32(x.AvailableIpAddressCount))
		if b.launching.ClientToken != "" {
			roomier = 0
		}
		return cmp.Or(cmp.Compare(aws.ToString(x.AvailabilityZone), aws.ToString(y.AvailabilityZone)), roomier,
			cmp.Compare(aws.ToString(x.SubnetId), aws.ToString(y.SubnetId)))
	})
	return lo.UniqBy(subnets, func(subnet types.Subnet) string { return aws.ToString(subnet.AvailabilityZone) })
}
