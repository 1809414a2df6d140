package awsapi

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
)

const (
	// ClusterTag names the cluster of what udgen has made. It is stored in users' accounts, and so never changes.
	ClusterTag = "udgen/cluster"
	// OwnershipTag starts the key, which ends in a cluster's name, that marks an instance as one of its nodes.
	OwnershipTag = "kubernetes.io/cluster/"
)

// TagValue is "" if there is no such tag.
func TagValue(tags []types.Tag, key string) string {
	found, _ := lo.Find(tags, func(tag types.Tag) bool { return aws.ToString(tag.Key) == key })
	return aws.ToString(found.Value)
}
