package doctor

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
)

const (
	httpsPort   = 443
	kubeletPort = 10250
)

// answer says whether traffic passes. It is maybe where that depends on a prefix list, or on an address that is not known.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func (f *facts) nodeGroups() []string {
	return lo.Map(f.instance.SecurityGroups, func(group types.GroupIdentifier, _ int) string { return aws.ToString(group.GroupId) })
}

func (f *facts) clusterGroups() []string {
	return lo.Compact(append([]string{aws.ToString(f.access().ClusterSecurityGroupId)}, f.access().SecurityGroupIds...))
}

func groupsOf(endpoint types.VpcEndpoint) []string {
	return lo.Map(endpoint.Groups, func(group types.SecurityGroupIdentifier, _ int) string { return aws.ToString(group.GroupId) })
}

func (g gatherer) readSecurityGroups(ctx context.Context) {
	ofEndpoints := lo.FlatMap(g.endpoints.value, func(endpoint types.VpcEndpoint, _ int) []string { return groupsOf(endpoint) })
	if ids := lo.Union(g.nodeGroups(), g.clusterGroups(), ofEndpoints); g.groups.err == nil && len(ids) > 0 {
		input := &ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{awsapi.Filter("group-id", ids...)}}
		g.groups = factOf(awsapi.All(ctx, ec2.NewDescribeSecurityGroupsPaginator(g.EC2, input),
			func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups }))
	}
}

// peer is the other end of a connection: its groups, and the network in which its address is.
type peer struct {
	groups  []string
	network netip.Prefix
}

var internet = peer{network: netip.MustParsePrefix("0.0.0.0/0")}

func (f *facts) nodeAsPeer() peer {
	network, _ := netip.ParsePrefix(aws.ToString(f.instance.PrivateIpAddress) + "/32")
	return peer{f.nodeGroups(), network}
}

// clusterAsPeer takes the API server's interfaces to be anywhere, if the VPC has several ranges or is not known.
func (f *facts) clusterAsPeer() peer {
	network, err := netip.ParsePrefix(aws.ToString(f.vpc.value.CidrBlock))
	if err != nil || len(f.vpc.value.CidrBlockAssociationSet) > 1 {
		network = internet.network
	}
	return peer{f.clusterGroups(), network}
}

func (p peer) isIn(cidr *string) answer {
	switch network, err := netip.ParsePrefix(aws.ToString(cidr)); {
	case err != nil || !p.network.IsValid():
		return maybe
	case !network.Overlaps(p.network) || (p.groups == nil && p.network.Bits() == 0 && network.Addr().IsPrivate()):
		return no
	default:
		return lo.Ternary(network.Bits() <= p.network.Bits(), yes, maybe)
	}
}

func inbound(group types.SecurityGroup) []types.IpPermission  { return group.IpPermissions }
func outbound(group types.SecurityGroup) []types.IpPermission { return group.IpPermissionsEgress }

// allow says whether any of some groups has a rule for a TCP port and a peer.
func (f *facts) allow(ids []string, rules func(types.SecurityGroup) []types.IpPermission, port int32, p peer) answer {
	groups := lo.Filter(f.groups.value, func(group types.SecurityGroup, _ int) bool {
		return slices.Contains(ids, aws.ToString(group.GroupId))
	})
	best := lo.Ternary(len(groups) == 0 || len(groups) < len(lo.Uniq(ids)), maybe, no)
	for _, rule := range lo.FlatMap(groups, func(group types.SecurityGroup, _ int) []types.IpPermission { return rules(group) }) {
		if !covers(aws.ToString(rule.IpProtocol), aws.ToInt32(rule.FromPort), aws.ToInt32(rule.ToPort), port) {
			continue
		}
		if slices.ContainsFunc(rule.UserIdGroupPairs,
			func(pair types.UserIdGroupPair) bool { return slices.Contains(p.groups, aws.ToString(pair.GroupId)) }) {
			return yes
		}
		if len(rule.PrefixListIds) > 0 || (len(rule.Ipv6Ranges) > 0 && f.hasIPv6()) {
			best = max(best, maybe)
		}
		for _, addresses := range rule.IpRanges {
			best = max(best, p.isIn(addresses.CidrIp))
		}
	}
	return best
}

func covers(protocol string, from, to, port int32) bool {
	return protocol == "-1" || ((protocol == "tcp" || protocol == "6") && from <= port && port <= to)
}

func (f *facts) checkSecurityGroups() Check {
	if f.groups.err != nil || f.cluster.err != nil {
		return cannotTell(f.groups.err, f.cluster.err)
	}
	own, clusters := strings.Join(f.nodeGroups(), ", "), strings.Join(f.clusterGroups(), ", ")
	out, in := f.allow(f.nodeGroups(), outbound, httpsPort, internet), yes
	if f.usesPrivateEndpoint() {
		out, in = f.allow(f.nodeGroups(), outbound, httpsPort, f.clusterAsPeer()),
			f.allow(f.clusterGroups(), inbound, httpsPort, f.nodeAsPeer())
	}
	switch status := sureIf(!f.mayUseProxy()); {
	case out == no:
		return say(status, "no outbound rule of %s allows TCP 443 to the API server", own).hint("add one")
	case in == no:
		return say(status, "the cluster's groups (%s) do not admit TCP 443 from the node's (%s)", clusters, own).
			hint("give the node the cluster's security group too, or add that rule")
	case clusters != "" && f.allow(f.nodeGroups(), inbound, kubeletPort, f.clusterAsPeer()) == no:
		return say(Warning, "the node's groups (%s) do not admit TCP 10250 from the cluster's, so logs and exec fail", own).
			hint("give the node the cluster's security group too, or add that rule")
	case out == maybe || in == maybe:
		return say(Unknown, "whether TCP 443 passes from %s to the API server depends on addresses or groups that udgen cannot see", own)
	}
	return say(OK, "they allow TCP 443 to the API server")
}

// aclAllows goes through the rules in order, as the first that matches decides.
func (f *facts) aclAllows(egress bool, port int32, p peer) answer {
	entries := slices.SortedFunc(slices.Values(f.acl.value.Entries), func(a, b types.NetworkAclEntry) int {
		return cmp.Compare(aws.ToInt32(a.RuleNumber), aws.ToInt32(b.RuleNumber))
	})
	var outcomes []answer
	for _, entry := range entries {
		ports, match := lo.FromPtr(entry.PortRange), p.isIn(entry.CidrBlock)
		if aws.ToBool(entry.Egress) != egress || match == no || (entry.Ipv6CidrBlock != nil && !f.hasIPv6()) ||
			!covers(aws.ToString(entry.Protocol), aws.ToInt32(ports.From), aws.ToInt32(ports.To), port) {
			continue
		}
		outcomes = append(outcomes, lo.Ternary(entry.RuleAction == types.RuleActionAllow, yes, no))
		if match == yes {
			return lo.Ternary(len(lo.Uniq(outcomes)) == 1, outcomes[0], maybe)
		}
	}
	return lo.Ternary(slices.Contains(outcomes, yes), maybe, no)
}

func (f *facts) checkACL() Check {
	if f.acl.err != nil || f.cluster.err != nil {
		return cannotTell(f.acl.err, f.cluster.err)
	}
	const replyPort = 55000 // Linux and Windows both send from it
	server, id := lo.Ternary(f.usesPrivateEndpoint(), f.clusterAsPeer(), internet), aws.ToString(f.acl.value.NetworkAclId)
	// An ACL does not filter what stays in its subnet.
	mayBeBeside := f.usesPrivateEndpoint() && slices.Contains(f.access().SubnetIds, aws.ToString(f.instance.SubnetId))
	out, back := f.aclAllows(true, httpsPort, server), f.aclAllows(false, replyPort, server)
	switch status := sureIf(!mayBeBeside && !f.mayUseProxy()); {
	case out == no:
		return say(status, "%s does not let TCP 443 out to the API server", id).hint("add an outbound rule before the one that denies it")
	case back == no:
		return say(status, "%s does not let the API server's replies in", id).hint("add an inbound rule for TCP 1024 to 65535")
	case out == maybe || back == maybe:
		return say(Unknown, "%s allows HTTPS for some addresses and not for others", id)
	}
	return say(OK, "%s lets HTTPS out, and its replies in", id)
}
