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
	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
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
		func() error { return b.completeConfig(lacksDetails, cluster, instanceTypes) },
		func() error { return b.findImage(ctx, given, cluster, instanceTypes) },
		func() error { return b.findSecurityGroups(ctx, given.Target, cluster) },
		func() error { return b.findInstanceTypes(instanceTypes) },
		func() error { return b.findSubnets(ctx) },
		func() error { return b.findProfile(ctx, given.Cluster.Name) },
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
	b.settleNetwork()
	if b.TrustIDs && b.image.ID != "" && b.image.Name == "" {
		b.Notef(at("ami"), diag.ValueUnchecked, "IDs are taken as they are, so the image's family, version and disks are not checked").
			Hint("pass --discover for the verdict and the request of a real run")
	}
	return b.findings().Err()
}

// completeConfig also reads the cluster where only the checks need it, and then a failure is no error.
func (b *builder) completeConfig(lacksDetails bool, cluster clusterLookup,
	instanceTypes func() ([]types.InstanceTypeInfo, error)) (err error) {
	isNeeded := lacksDetails || b.Discover
	if isNeeded || !b.TrustIDs || b.Spec.Role != "" {
		switch described, err := cluster(); {
		case isNeeded && err != nil:
			return err
		case isNeeded:
			b.Config.Cluster = b.Config.Cluster.Fill(awsapi.DetailsOf(described))
		}
	}
	b.Config, err = withMaxPods(b.Config, b.Spec, instanceTypes)
	return err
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
