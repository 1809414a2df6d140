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
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

var atClusterName = diag.Setting("cluster", "name")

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
		return nil, findings.Refuse(atClusterName, diag.ClusterIncomplete, "set cluster.name or --cluster-name",
			"cannot look the cluster up without its name")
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

func withMaxPods(config userdata.Config, spec Spec, instanceTypes func() ([]types.InstanceTypeInfo, error)) (userdata.Config, error) {
	if !wantsAutoMaxPods(config) {
		return config, nil
	}
	infos, err := instanceTypes()
	if err != nil {
		return config, err
	}
	family, _ := userdata.ParseFamily(string(config.Family))
	// In an IPv6 cluster the CNI always uses prefixes.
	pods, err := amifamily.MaxPods(family, lo.Ternary(isIPv6(config.Cluster), launchspec.CNIPrefixDelegation, spec.CNI), infos)
	if err != nil {
		return config, err
	}
	config.Kubelet = maps.Clone(config.Kubelet)
	config.Kubelet[kubelet.MaxPods] = pods
	return config, nil
}

// instanceTypes returns a function that looks the spec's types up once.
func (c *Client) instanceTypes(ctx context.Context, spec Spec) func() ([]types.InstanceTypeInfo, error) {
	return sync.OnceValues(func() ([]types.InstanceTypeInfo, error) {
		all, err := amifamily.DescribeTypes(ctx, c.Lookups, spec.InstanceTypes)
		var infos []types.InstanceTypeInfo
		for _, info := range all {
			if spec.Architecture == "" || amifamily.ArchitectureOf(info) == spec.Architecture {
				infos = append(infos, info)
			}
		}
		if len(all) > 0 && len(infos) == 0 {
			return nil, findings.Refuse(at("instanceTypes"), diag.ImageMismatch, "change one of the two",
				"none of %s has the architecture %s", strings.Join(spec.InstanceTypes, ", "), spec.Architecture)
		}
		return infos, err
	})
}
