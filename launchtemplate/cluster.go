package launchtemplate

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

var atClusterName = finding.Setting("cluster", "name")

const howToNameCluster = "set cluster.name or --cluster-name"

// DescribeCluster reads a cluster's details from EKS, for [userdata.Cluster.Fill].
func (c *Client) DescribeCluster(ctx context.Context, name string) (userdata.Cluster, error) {
	described, err := c.describeCluster(ctx, name)
	if err != nil {
		return userdata.Cluster{}, err
	}
	return awsapi.DetailsOf(described), nil
}

func (c *Client) describeCluster(ctx context.Context, name string) (*ekstypes.Cluster, error) {
	if name == "" {
		return nil, present.Refuse(atClusterName, finding.ClusterIncomplete, howToNameCluster,
			"cannot look the cluster up without its name")
	}
	if err := holeError(atClusterName, name); err != nil {
		return nil, err
	}

	output, err := c.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
	switch {
	case awsapi.IsMissingInEKS(err):
		return nil, awsapi.Errorf("EKS has no cluster %q in this account and region: %w", name, awsapi.Explain(err))
	case err != nil:
		return nil, awsapi.Explain(err)
	case output.Cluster == nil:
		return nil, awsapi.Errorf("EKS did not describe the cluster %q", name)
	case aws.ToString(output.Cluster.Endpoint) == "" || output.Cluster.CertificateAuthority == nil:
		return nil, awsapi.Errorf("the cluster %q has no endpoint yet (it is %s): wait until it is ACTIVE", name, output.Cluster.Status)
	}
	return output.Cluster, nil
}

func wantsAutoMaxPods(config userdata.Config) bool { return config.Kubelet[kubelet.MaxPods] == "auto" }

// ResolveMaxPods returns config with maxPods: auto replaced by the number that
// the spec's instance types allow. Any other config is returned as it is.
func (c *Client) ResolveMaxPods(ctx context.Context, config userdata.Config, spec Spec) (userdata.Config, error) {
	return withMaxPods(config, spec, c.instanceTypes(ctx, spec))
}

func withMaxPods(config userdata.Config, spec Spec, instanceTypes instanceTypesLookup) (userdata.Config, error) {
	if !wantsAutoMaxPods(config) {
		return config, nil
	}

	infos, err := instanceTypes()
	if err != nil {
		return config, err
	}

	cni := spec.CNI
	if isIPv6(config.Cluster) { // there, the CNI always uses prefixes
		cni = launchspec.CNIPrefixDelegation
	}
	family, _ := userdata.ParseFamily(string(config.Family))
	pods, err := amifamily.MaxPods(family, cni, infos)
	if err != nil {
		return config, err
	}

	config.Kubelet = maps.Clone(config.Kubelet)
	config.Kubelet[kubelet.MaxPods] = pods
	return config, nil
}

func (c *Client) instanceTypes(ctx context.Context, spec Spec) instanceTypesLookup {
	return sync.OnceValues(func() ([]types.InstanceTypeInfo, error) { return c.describeInstanceTypes(ctx, spec) })
}

// describeInstanceTypes leaves out those of another architecture than the spec's.
func (c *Client) describeInstanceTypes(ctx context.Context, spec Spec) ([]types.InstanceTypeInfo, error) {
	needed := append([]string{string(spec.Architecture), string(spec.CNI)}, spec.InstanceTypes...)
	if err := holeError(at(), needed...); err != nil {
		return nil, err
	}

	all, err := amifamily.DescribeTypes(ctx, c.Lookups, spec.InstanceTypes)
	if len(all) == 0 || spec.Architecture == "" {
		return all, err
	}

	fitting := lo.Filter(all, func(info types.InstanceTypeInfo, _ int) bool {
		return amifamily.ArchitectureOf(info) == spec.Architecture
	})
	if len(fitting) == 0 {
		return nil, present.Refuse(at("instanceTypes"), finding.ImageMismatch, "change the instance types or the architecture",
			"none of %s has the architecture %s", strings.Join(spec.InstanceTypes, ", "), spec.Architecture)
	}
	return fitting, nil
}
