package awsapi

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// DetailsOf is what a node must know of a cluster that EKS has described.
func DetailsOf(cluster *ekstypes.Cluster) userdata.Cluster {
	details := userdata.Cluster{
		Name:                 aws.ToString(cluster.Name),
		Endpoint:             aws.ToString(cluster.Endpoint),
		KubernetesVersion:    aws.ToString(cluster.Version),
		CertificateAuthority: aws.ToString(lo.FromPtr(cluster.CertificateAuthority).Data),
		Discovered:           true,
	}

	if network := cluster.KubernetesNetworkConfig; network != nil {
		details.ServiceCIDR = aws.ToString(network.ServiceIpv4Cidr)
		if network.IpFamily == ekstypes.IpFamilyIpv6 || details.ServiceCIDR == "" {
			details.ServiceCIDR = aws.ToString(network.ServiceIpv6Cidr)
		}
	}
	return details
}

// IsMissingInEKS reports whether EKS has said that a cluster or an access entry does not exist.
func IsMissingInEKS(err error) bool { return Code(err) == "ResourceNotFoundException" }

// The types of an access entry. Those for Linux and Windows expect a node that is named by its DNS name, and EC2 by its instance ID.
const (
	EntryEC2Linux   = "EC2_LINUX"
	EntryEC2Windows = "EC2_WINDOWS"
	EntryEC2        = "EC2"
	EntryStandard   = "STANDARD"
)

// CreateAccessEntry is the command that lets a role's nodes join.
func CreateAccessEntry(cluster, role, entryType string) string {
	return fmt.Sprintf("aws eks create-access-entry --cluster-name %s --principal-arn %s --type %s", cluster, role, entryType)
}

// UseAnotherRole is the remedy for an access entry of the wrong type. A role has one entry and its type
// cannot change, so removing it would lock out everything else that uses the role.
func UseAnotherRole(cluster, entryType string) string {
	return "use another role for these nodes, as other nodes may depend on this entry; give it its own: " +
		CreateAccessEntry(cluster, "ARN-OF-THAT-ROLE", entryType)
}
