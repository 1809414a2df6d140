package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/format/kubelet"
)

func (f *facts) checkState() Check {
	reason := lo.FromPtr(f.instance.StateReason)
	code := aws.ToString(reason.Code)
	why := cmp.Or(aws.ToString(reason.Message), "EC2 gives no reason")
	state := f.state()

	switch {
	case state == types.InstanceStateNameRunning:
		return say(OK, "it is running")
	case state == types.InstanceStateNamePending:
		return say(Unknown, "it is still starting").hint("run this again in a few minutes")
	case code == "Client.InternalError" || strings.HasPrefix(code, "Client.InvalidKMSKey"):
		return say(Failed, "it is %s: %s", state, why).
			hint("the usual cause is a volume's KMS key: enable it, and let whoever launches the instance use it and create grants")
	case f.isTerminated():
		return say(Failed, "it is %s: %s", state, why).
			hint("Karpenter and EKS terminate an instance that does not join, so read the other checks too")
	default:
		return say(Failed, "it is %s: %s", state, why).hint("start it, or launch another")
	}
}

func (f *facts) checkStatus() Check {
	own := lo.FromPtr(f.status.value.InstanceStatus).Status
	system := lo.FromPtr(f.status.value.SystemStatus).Status

	switch {
	case f.state() != types.InstanceStateNameRunning:
		return Check{}
	case f.status.err != nil:
		return cannotTell(f.status.err)
	case own == types.SummaryStatusImpaired || system == types.SummaryStatusImpaired:
		return say(Warning, "the instance status check is %s, and the system status check is %s", own, system).
			hint("if that lasts, launch another instance; drain this one before you terminate it")
	case own != types.SummaryStatusOk:
		return say(Unknown, "the instance status check is %s", own).hint("run this again in a few minutes")
	}
	return say(OK, "it passes EC2's status checks")
}

func (f *facts) checkMetadata() Check {
	options := f.instance.MetadataOptions
	switch {
	case options == nil:
		return say(Unknown, "EC2 does not show the instance's metadata options")
	case options.HttpEndpoint == types.InstanceMetadataEndpointStateDisabled:
		return say(Failed, "the metadata service is turned off, and the node reads its user data and credentials there").
			hint("set httpEndpoint: enabled in the launch template")
	}
	return say(OK, "the metadata service is on")
}

func (f *facts) checkCluster() Check {
	cluster := f.cluster.value
	issues := lo.Map(lo.FromPtr(cluster.Health).Issues, func(issue ekstypes.ClusterIssue, _ int) string {
		return string(issue.Code) + ": " + aws.ToString(issue.Message)
	})
	takesNodes := cluster.Status == ekstypes.ClusterStatusActive || cluster.Status == ekstypes.ClusterStatusUpdating

	switch {
	case awsapi.IsMissingInEKS(f.cluster.err):
		return say(Failed, "EKS has no cluster %q in this account and region", f.clusterName).
			hint("correct the name in the tags and the user data")
	case f.cluster.err != nil:
		return cannotTell(f.cluster.err)
	case !takesNodes:
		isGone := cluster.Status == ekstypes.ClusterStatusDeleting || cluster.Status == ekstypes.ClusterStatusFailed
		return say(sureIf(isGone), "%s is %s", f.clusterName, cluster.Status).hint("launch nodes into a cluster that is ACTIVE")
	case len(issues) > 0:
		return say(Warning, "%s has health issues: %s", f.clusterName, strings.Join(issues, "; ")).hint("resolve them in EKS")
	}
	return say(OK, "%s is %s", f.clusterName, cluster.Status)
}

func (f *facts) checkNodeGroup() Check {
	name := f.tag(nodeGroupTag)
	issues := lo.Map(lo.FromPtr(f.nodeGroup.value.Health).Issues, func(issue ekstypes.Issue, _ int) string {
		return string(issue.Code) + ": " + aws.ToString(issue.Message)
	})

	switch {
	case name == "" || f.clusterName == "":
		return Check{}
	case f.nodeGroup.err != nil:
		return cannotTell(f.nodeGroup.err)
	case len(issues) > 0:
		return say(Warning, "%s has health issues: %s", name, strings.Join(issues, "; ")).
			hint("NodeCreationFailure only says that a node did not join")
	}
	return say(OK, "%s has no health issue", name)
}

// checkSkew only warns, as a kubelet outside the supported versions often still registers.
func (f *facts) checkSkew() Check {
	if f.image.err != nil || f.cluster.err != nil {
		return cannotTell(f.image.err, f.cluster.err)
	}

	own, isKnown := kubelet.Minor(f.host.KubernetesVersion)
	if !isKnown {
		return say(Unknown, "the name of the image, %s, does not show its Kubernetes version", aws.ToString(f.image.value.Name))
	}

	const mostBehind = 3
	cluster, _ := kubelet.Minor(aws.ToString(f.cluster.value.Version))
	if own > cluster || own < cluster-mostBehind {
		return say(Warning, "the image is for Kubernetes 1.%d, and the cluster runs 1.%d", own, cluster).
			hint("use an image for 1.%d: kubelet may be up to three versions older, and never newer", cluster)
	}
	return say(OK, "the image is for Kubernetes 1.%d, and the cluster runs 1.%d", own, cluster)
}

func (f *facts) checkTag() Check {
	key := awsapi.OwnershipTag + f.clusterName
	switch {
	case f.clusterName == "":
		return say(Warning, "it has no tag %sNAME", awsapi.OwnershipTag).hint("add it, with the cluster's name and the value owned")
	case f.tag(key) == "":
		return say(Warning, "it lacks the tag %s", key).hint("add it, with the value owned")
	}
	return say(OK, "it has the tag %s", key)
}

func (f *facts) hasIPv6() bool {
	return f.instance.Ipv6Address != nil ||
		slices.ContainsFunc(f.instance.NetworkInterfaces, func(n types.InstanceNetworkInterface) bool { return len(n.Ipv6Addresses) > 0 })
}

func (f *facts) isIPv6Cluster() bool {
	return lo.FromPtr(f.cluster.value.KubernetesNetworkConfig).IpFamily == ekstypes.IpFamilyIpv6
}

func (f *facts) checkIPv6() Check {
	switch {
	case !f.isIPv6Cluster():
		return Check{}
	case f.hardware.value.Hypervisor == types.InstanceTypeHypervisorXen:
		return say(Warning, "the cluster uses IPv6, whose pods need a Nitro instance, and %s is not one", f.instance.InstanceType).
			hint("use a newer instance type")
	case f.isTerminated():
		return cannotTell(f.hardware.err, errNotShown)
	case !f.hasIPv6():
		return say(Failed, "the cluster uses IPv6, and the instance has no such address").
			hint("let the subnet or the launch template assign one")
	case f.hardware.err != nil:
		return cannotTell(f.hardware.err)
	}
	return say(OK, "it has an IPv6 address, and its instance type supports IPv6 pods")
}
