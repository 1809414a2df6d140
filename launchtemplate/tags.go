package launchtemplate

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/wellknown"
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

// owned is the value of the tag that marks an instance as a node of a cluster.
const owned = "owned"

func (b *builder) ownershipTag() string { return awsapi.OwnershipTag + b.Config.Cluster.Name }

// commonTags are those of the template and of all that is launched from it. It warns of the user's that it leaves out.
func (b *builder) commonTags() map[string]string {
	tags := map[string]string{clusterTag: b.Config.Cluster.Name, groupTag: b.Group}

	for _, key := range slices.Sorted(maps.Keys(b.Spec.Tags)) {
		value := b.Spec.Tags[key]
		isKarpenters := key == "eks:eks-cluster-name" || kubelet.InDomain(key, wellknown.Domains...)
		changesOwnership := key == b.ownershipTag() && value != owned

		switch {
		case isKarpenters:
			b.Warnf(at("tags", key), finding.LaunchLeftOut,
				"the tag %s is left out: Karpenter terminates instances that have its tags and no NodeClaim", key).
				Hint("remove the tag")
		case strings.HasPrefix(key, "udgen/") || changesOwnership:
			b.Warnf(at("tags", key), finding.LaunchLeftOut, "the tag %s is left out: udgen sets it", key).Hint("remove the tag")
		default:
			tags[key] = value
		}
	}
	return tags
}

func (b *builder) instanceTags(common map[string]string) map[string]string {
	tags := maps.Clone(common)
	tags[b.ownershipTag()] = owned
	return tags
}
