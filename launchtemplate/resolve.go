package launchtemplate

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/userdata"
)

// lookUp makes the calls side by side. Each waits only for what it needs.
func (b *builder) lookUp(ctx context.Context, lacksDetails bool) error {
	c, spec, given := b.client, b.Spec, b.Config
	cluster := sync.OnceValues(func() (*ekstypes.Cluster, error) {
		described, err := c.describeCluster(ctx, given.Cluster.Name)
		b.cluster = described
		return described, err
	})
	instanceTypes := c.instanceTypes(ctx, spec)
	lookups := []func() error{
		func() (err error) {
			b.Config, err = withMaxPods(given, spec, instanceTypes)
			if err != nil || (!lacksDetails && !b.Discover) {
				return err
			}
			described, err := cluster()
			if err == nil {
				b.Config.Cluster = given.Cluster.Fill(detailsOf(described))
			}
			return err
		},
		func() error { return b.findImage(ctx, given, cluster, instanceTypes) },
		func() error { return b.findSecurityGroups(ctx, given.Target, cluster) },
		func() error { return b.findInstanceTypes(instanceTypes) },
		func() error { return b.findSubnets(ctx) },
		func() (err error) {
			if spec.Role != "" {
				b.profile, err = c.profileOfRole(ctx, spec.Role)
			}
			return err
		},
	}
	failures := make([]error, len(lookups))
	var running sync.WaitGroup
	for i, lookup := range lookups {
		running.Go(func() { failures[i] = lookup() })
	}
	running.Wait()
	b.earlier = append(b.earlier, b.image.Findings...)
	for _, err := range failures {
		if reported, inInput := errors.AsType[userdata.Findings](err); inInput {
			b.earlier = append(b.earlier, reported...)
		} else if err != nil {
			return err
		}
	}
	if b.cluster != nil && b.Config.Cluster.KubernetesVersion == "" {
		b.Config.Cluster.KubernetesVersion = aws.ToString(b.cluster.Version)
	}
	return b.findings().Err()
}

type clusterLookup = func() (*ekstypes.Cluster, error)

func (b *builder) findImage(ctx context.Context, config userdata.Config, cluster clusterLookup,
	instanceTypes func() ([]types.InstanceTypeInfo, error)) (err error) {
	selectors := b.Spec.AMI
	if config.Target == userdata.EKSFragment {
		return nil
	}
	if b.TrustIDs && len(selectors) == 1 && selectors[0].ID != "" {
		b.image.ID = selectors[0].ID
		return nil
	}
	version := config.Cluster.KubernetesVersion
	searches := len(selectors) == 0 || slices.ContainsFunc(selectors, func(s amifamily.Selector) bool { return s.ID+s.SSMParameter == "" })
	if version == "" && (searches || b.Discover) {
		described, err := cluster()
		if err != nil {
			return err
		}
		version = aws.ToString(described.Version)
	}
	b.image, err = amifamily.Resolve(ctx, b.client.Lookups, b.client.SSM, amifamily.Query{
		Family: config.Family, Selectors: selectors, KubernetesVersion: version, InstanceTypes: instanceTypes,
		Architecture: b.Spec.Architecture,
	})
	return err
}

func (b *builder) findSecurityGroups(ctx context.Context, target userdata.Target, cluster clusterLookup) (err error) {
	// For a template that has none, EKS adds the cluster's group itself.
	if len(b.Spec.SecurityGroups) > 0 || target == userdata.EKSFragment {
		b.securityGroups, err = b.client.securityGroups(ctx, b.Spec.SecurityGroups)
		return err
	}
	described, err := cluster()
	if err != nil {
		return err
	}
	if vpc := described.ResourcesVpcConfig; vpc != nil && aws.ToString(vpc.ClusterSecurityGroupId) != "" {
		b.securityGroups = []string{*vpc.ClusterSecurityGroupId}
		return nil
	}
	return findings.Refuse(at("securityGroups"), diag.LaunchIncomplete, "set launch.securityGroups or --security-group",
		"no security group is given, and EKS names none for the cluster")
}

func (b *builder) findInstanceTypes(instanceTypes func() ([]types.InstanceTypeInfo, error)) error {
	if b.TrustIDs && b.Spec.Architecture == "" {
		b.instanceTypes = sortedSet(b.Spec.InstanceTypes)
		return nil
	}
	infos, err := instanceTypes()
	for _, info := range infos {
		b.instanceTypes = append(b.instanceTypes, string(info.InstanceType))
	}
	b.instanceTypes = sortedSet(b.instanceTypes)
	return err
}

func (b *builder) findSubnets(ctx context.Context) (err error) {
	if b.launching == nil {
		return nil
	}
	ids, allIDs := idsOf(b.Spec.Subnets)
	if !b.TrustIDs || !allIDs || len(b.Spec.Zones)+len(b.Spec.ExcludedZones) > 0 {
		b.subnets, err = b.client.subnets(ctx, b.Spec, b.launching.ClientToken != "")
		return err
	}
	for _, id := range ids {
		b.subnets = append(b.subnets, types.Subnet{SubnetId: &id})
	}
	return nil
}
