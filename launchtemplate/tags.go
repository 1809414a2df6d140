package launchtemplate

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
)

// The tags by which udgen knows its own work. They are stored in users'
// accounts, and so never change.
const (
	clusterTag = awsapi.ClusterTag
	groupTag   = "udgen/group"
	launchTag  = "udgen/launch"
)

// EC2 sets these on an instance that it makes from a template.
const (
	templateIDTag = "aws:ec2launchtemplate:id"
	versionTag    = "aws:ec2launchtemplate:version"
)

func isOurs(tags []types.Tag) bool {
	return awsapi.TagValue(tags, clusterTag) != "" && awsapi.TagValue(tags, groupTag) != ""
}

// wasLaunchedByUs needs the tag that only Launch sets. The other two are in the
// template, so an Auto Scaling group or a managed node group passes them on too.
func wasLaunchedByUs(tags []types.Tag) bool {
	return isOurs(tags) && awsapi.TagValue(tags, launchTag) != ""
}

// tagList is the tags in order, since a repeated request must be the same.
func tagList(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: &key, Value: aws.String(tags[key])})
	}
	return list
}

// tags returns the tags of the template and the volumes, and those of the instances.
func (b *builder) tags() (common, instance map[string]string) {
	cluster := b.Config.Cluster.Name
	ownership := awsapi.OwnershipTag + cluster
	common = map[string]string{clusterTag: cluster, groupTag: b.Group}
	for _, key := range slices.Sorted(maps.Keys(b.Spec.Tags)) {
		switch value := b.Spec.Tags[key]; {
		case key == "eks:eks-cluster-name" || kubelet.InDomain(key, karpenter.Domains...):
			b.Warnf(at("tags", key), diag.LaunchLeftOut, "the tag %s is left out: Karpenter deletes what has its tags and is not its own",
				key).Hint("remove the tag")
		case strings.HasPrefix(key, "udgen/") || (key == ownership && value != "owned"):
			b.Warnf(at("tags", key), diag.LaunchLeftOut, "the tag %s is left out: udgen sets it", key).Hint("remove the tag")
		default:
			common[key] = value
		}
	}
	instance = maps.Clone(common)
	instance[ownership] = "owned"
	return common, instance
}
