package template

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
)

// replacingProperties has, by type, those whose change may make a new resource. For AWS's types they are the createOnlyProperties
// and conditionalCreateOnlyProperties of the resource's schema.
var replacingProperties = map[string]string{
	"AWS::EC2::CapacityReservation": "AvailabilityZone AvailabilityZoneId EbsOptimized EphemeralStorage InstancePlatform " +
		"InstanceType OutPostArn PlacementGroupArn TagSpecifications Tenancy",
	"AWS::EC2::KeyPair":        "KeyFormat KeyName KeyType PublicKeyMaterial Tags",
	"AWS::EC2::PlacementGroup": "PartitionCount SpreadLevel Strategy Tags",
	"AWS::EC2::SecurityGroup":  "GroupDescription GroupName VpcId",
	"AWS::EC2::Subnet": "AvailabilityZone AvailabilityZoneId CidrBlock Ipv4IpamPoolId Ipv4NetmaskLength Ipv6CidrBlock " +
		"Ipv6IpamPoolId Ipv6Native Ipv6NetmaskLength OutpostArn VpcId",
	"AWS::EC2::VPC":        "CidrBlock InstanceTenancy Ipv4IpamPoolId Ipv4NetmaskLength",
	"AWS::EFS::FileSystem": "AvailabilityZoneName Encrypted KmsKeyId PerformanceMode",
	"AWS::EKS::Cluster": "AccessConfig.BootstrapClusterCreatorAdminPermissions BootstrapSelfManagedAddons EncryptionConfig " +
		"KubernetesNetworkConfig.IpFamily KubernetesNetworkConfig.ServiceIpv4Cidr Name OutpostConfig RoleArn",
	"AWS::IAM::InstanceProfile":   "InstanceProfileName Path",
	"AWS::IAM::Role":              "Path RoleName",
	"AWS::KMS::Alias":             "AliasName",
	"AWS::KMS::Key":               "",
	"AWS::Logs::LogGroup":         "LogGroupName",
	"AWS::S3::Bucket":             "BucketName",
	"AWS::SNS::Topic":             "FifoTopic TopicName",
	"AWS::SQS::Queue":             "FifoQueue QueueName",
	"AWS::SecretsManager::Secret": "Name",

	// These are the ones for which some version of CDK's handler makes a new cluster.
	"Custom::AWSCDK-EKS-Cluster": "Config.name Config.roleArn Config.resourcesVpcConfig.subnetIds " +
		"Config.resourcesVpcConfig.securityGroupIds Config.accessConfig.bootstrapClusterCreatorAdminPermissions " +
		"Config.bootstrapSelfManagedAddons",

	// The reader compares these by themselves.
	"AWS::AutoScaling::LaunchConfiguration": "",
	"AWS::CloudFormation::Stack":            "",
	"AWS::EC2::LaunchTemplate":              "",
}

// identityOf changes with all that may make a reference to a resource give another value. It accepts nil.
func (s *Stack) identityOf(r *Resource) string {
	const deepest = 100

	if r == nil || s.depth >= deepest {
		return s.Path
	}
	if identity, isKnown := s.identities[r]; isKnown {
		return identity
	}

	s.identities[r] = s.Path // which ends a cycle
	s.depth++
	defer func() { s.depth-- }()

	e := evaluator{Stack: s, isVerbatim: true}
	all := attribute.NewList(r.At, attribute.New(s.Path+" "+r.Type, r.At))
	for _, n := range s.identifying(r) {
		if value := e.finish(e.entry(n)); value.IsSet() {
			all.Children = append(all.Children, value)
		}
	}

	s.identities[r] = sorted(all).Digest()[:digestLength]
	return s.identities[r]
}

// digestLength keeps holes short, as each use of one counts towards the limits.
const digestLength = 16

// identifying lists the properties that the identity rests on. For a type that is not in the table, any may matter but its tags.
func (t *Template) identifying(r *Resource) []*tree.Node {
	properties := r.node.Get("Properties")

	paths, isListed := replacingProperties[r.Type]
	if !isListed {
		return lo.Reject(properties.Entries(), func(n *tree.Node, _ int) bool { return n.Key == "Tags" })
	}

	var found []*tree.Node
	for path := range strings.FieldsSeq(paths) {
		found = append(found, t.follow(properties, strings.Split(path, ".")))
	}
	return lo.Uniq(lo.Compact(found))
}

// follow goes down a path, and stops early at a function, whose result may hold the rest.
func (t *Template) follow(n *tree.Node, path []string) *tree.Node {
	for _, key := range path {
		if _, isCall := t.callAt(n); isCall {
			return n
		}
		n = n.Get(key)
	}
	return n
}

// sorted puts a finished value's entries in the order of their keys, since the order in which they are written changes nothing.
func sorted(value *attribute.Value) *attribute.Value {
	slices.SortStableFunc(value.Children, func(a, b *attribute.Value) int { return strings.Compare(a.Key, b.Key) })
	for _, child := range value.Children {
		sorted(child)
	}
	return value
}

// reference is the hole for a Ref to a resource, or for one of its attributes.
func (s *Stack) reference(id, name string, at finding.Place) *attribute.Value {
	value := opaque(at, name, s.identityOf(s.byID[id]))
	if s.referents == nil {
		s.referents = map[string]string{}
	}

	s.referents[value.Text] = s.Path + "/" + id
	return value
}

// Referents has the holes in a text that refer to resources, each with the resource's path.
func (d *Deployment) Referents(s string) map[string]string {
	return lo.PickBy(d.referents, func(hole, _ string) bool { return strings.Contains(s, hole) })
}
