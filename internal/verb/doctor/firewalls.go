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

func (f *facts) nodeSecurityGroups() []string {
	return lo.Map(f.instance.SecurityGroups, func(group types.GroupIdentifier, _ int) string { return aws.ToString(group.GroupId) })
}

func (f *facts) clusterSecurityGroups() []string {
	return lo.Compact(append([]string{aws.ToString(f.clusterVPC().ClusterSecurityGroupId)}, f.clusterVPC().SecurityGroupIds...))
}

func groupsOf(endpoint types.VpcEndpoint) []string {
	return lo.Map(endpoint.Groups, func(group types.SecurityGroupIdentifier, _ int) string { return aws.ToString(group.GroupId) })
}

func (g gatherer) readSecurityGroups(ctx context.Context) {
	ofEndpoints := lo.FlatMap(g.endpoints.value, func(endpoint types.VpcEndpoint, _ int) []string { return groupsOf(endpoint) })
	ids := lo.Union(g.nodeSecurityGroups(), g.clusterSecurityGroups(), ofEndpoints)
	if g.groups.err != nil || len(ids) == 0 {
		return
	}

	input := &ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{awsapi.Filter("group-id", ids...)}}
	g.groups = factOf(awsapi.All(ctx, ec2.NewDescribeSecurityGroupsPaginator(g.EC2, input),
		func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups }))
}

// peer is the other end of a connection: its groups, and the network in which its address is.
type peer struct {
	groups  []string
	network netip.Prefix
}

var internet = peer{network: netip.MustParsePrefix(anyIPv4Address)}

func (f *facts) nodeAsPeer() peer {
	network, _ := netip.ParsePrefix(aws.ToString(f.instance.PrivateIpAddress) + "/32")
	return peer{groups: f.nodeSecurityGroups(), network: network}
}

// clusterAsPeer takes the API server's interfaces to be anywhere, if the VPC has several ranges or is not known.
func (f *facts) clusterAsPeer() peer {
	network, err := netip.ParsePrefix(aws.ToString(f.vpc.value.CidrBlock))
	if err != nil || len(f.vpc.value.CidrBlockAssociationSet) > 1 {
		network = internet.network
	}
	return peer{groups: f.clusterSecurityGroups(), network: network}
}

// isIn says whether the peer's address is in a range.
func (p peer) isIn(cidr *string) answer {
	network, err := netip.ParsePrefix(aws.ToString(cidr))
	if err != nil || !p.network.IsValid() {
		return maybe
	}

	isInternet := p.groups == nil && p.network.Bits() == 0
	switch {
	case !network.Overlaps(p.network):
		return no
	case isInternet && network.Addr().IsPrivate():
		return no
	case network.Bits() <= p.network.Bits():
		return yes
	}
	return maybe
}

// apiServer is where the node finds it: in the VPC, or on the internet.
func (f *facts) apiServer() peer {
	if f.usesPrivateEndpoint() {
		return f.clusterAsPeer()
	}
	return internet
}

// direction picks a group's inbound or outbound rules.
type direction func(types.SecurityGroup) []types.IpPermission

func inbound(group types.SecurityGroup) []types.IpPermission  { return group.IpPermissions }
func outbound(group types.SecurityGroup) []types.IpPermission { return group.IpPermissionsEgress }

// groupsAllow says whether any of some groups has a rule for a TCP port and a peer.
func (f *facts) groupsAllow(ids []string, rulesOf direction, port int32, p peer) answer {
	groups := lo.Filter(f.groups.value, func(group types.SecurityGroup, _ int) bool {
		return slices.Contains(ids, aws.ToString(group.GroupId))
	})

	best := no
	if areSomeUnseen := len(groups) == 0 || len(groups) < len(lo.Uniq(ids)); areSomeUnseen {
		best = maybe
	}

	for _, group := range groups {
		for _, rule := range rulesOf(group) {
			best = max(best, f.ruleAllows(rule, port, p))
		}
	}
	return best
}

func (f *facts) ruleAllows(rule types.IpPermission, port int32, p peer) answer {
	if !coversPort(aws.ToString(rule.IpProtocol), aws.ToInt32(rule.FromPort), aws.ToInt32(rule.ToPort), port) {
		return no
	}

	for _, pair := range rule.UserIdGroupPairs {
		if slices.Contains(p.groups, aws.ToString(pair.GroupId)) {
			return yes
		}
	}

	best := no
	mayUseIPv6 := len(rule.Ipv6Ranges) > 0 && f.hasIPv6()
	if len(rule.PrefixListIds) > 0 || mayUseIPv6 {
		best = maybe
	}
	for _, addresses := range rule.IpRanges {
		best = max(best, p.isIn(addresses.CidrIp))
	}
	return best
}

// coversPort says whether a rule's protocol and range of ports take in a TCP port.
func coversPort(protocol string, from, to, port int32) bool {
	switch protocol {
	case "-1": // all traffic
		return true
	case "tcp", "6":
		return from <= port && port <= to
	}
	return false
}

func (f *facts) checkSecurityGroups() Check {
	if f.groups.err != nil || f.cluster.err != nil {
		return cannotTell(f.groups.err, f.cluster.err)
	}

	out := f.groupsAllow(f.nodeSecurityGroups(), outbound, httpsPort, f.apiServer())
	in := yes // the cluster's groups do not guard its public endpoint
	if f.usesPrivateEndpoint() {
		in = f.groupsAllow(f.clusterSecurityGroups(), inbound, httpsPort, f.nodeAsPeer())
	}
	toKubelet := f.groupsAllow(f.nodeSecurityGroups(), inbound, kubeletPort, f.clusterAsPeer())

	const addRule = "give the node the cluster's security group too, or add that rule"
	ofNode := strings.Join(f.nodeSecurityGroups(), ", ")
	ofCluster := strings.Join(f.clusterSecurityGroups(), ", ")
	status := sureIf(!f.mayUseProxy())

	switch {
	case out == no:
		return say(status, "no outbound rule of %s allows TCP 443 to the API server", ofNode).hint("add one")
	case in == no:
		return say(status, "the cluster's security groups (%s) do not admit TCP 443 from the node's (%s)", ofCluster, ofNode).hint(addRule)
	case toKubelet == no && ofCluster != "":
		return say(Warning, "the node's security groups (%s) do not admit TCP 10250 from the cluster's, so logs and exec fail", ofNode).
			hint(addRule)
	case out == maybe || in == maybe:
		return say(Unknown, "whether TCP 443 passes from %s to the API server depends on addresses or groups that udgen cannot see", ofNode)
	}
	return say(OK, "they allow TCP 443 to the API server")
}

// aclEntries are those of one direction that bear on a TCP port, in the order in which the ACL tries them.
func (f *facts) aclEntries(isEgress bool, port int32) []types.NetworkAclEntry {
	entries := lo.Filter(f.acl.value.Entries, func(entry types.NetworkAclEntry, _ int) bool {
		ports := lo.FromPtr(entry.PortRange)
		hasPort := coversPort(aws.ToString(entry.Protocol), aws.ToInt32(ports.From), aws.ToInt32(ports.To), port)
		hasIPVersion := entry.Ipv6CidrBlock == nil || f.hasIPv6()
		hasDirection := aws.ToBool(entry.Egress) == isEgress
		return hasDirection && hasPort && hasIPVersion
	})

	slices.SortFunc(entries, func(a, b types.NetworkAclEntry) int {
		return cmp.Compare(aws.ToInt32(a.RuleNumber), aws.ToInt32(b.RuleNumber))
	})
	return entries
}

// aclAllows goes through the entries in order. The first that matches decides, and what none matches is denied.
func aclAllows(entries []types.NetworkAclEntry, p peer) answer {
	var mayAllow, mayDeny, isDecided bool
	for _, entry := range entries {
		match := p.isIn(entry.CidrBlock)
		if match == no {
			continue
		}

		if entry.RuleAction == types.RuleActionAllow {
			mayAllow = true
		} else {
			mayDeny = true
		}

		if match == yes {
			isDecided = true
			break
		}
	}

	switch {
	case !mayAllow:
		return no
	case mayDeny || !isDecided:
		return maybe
	}
	return yes
}

func (f *facts) checkACL() Check {
	if f.acl.err != nil || f.cluster.err != nil {
		return cannotTell(f.acl.err, f.cluster.err)
	}

	const (
		egress, ingress = true, false
		replyPort       = 55000 // Linux and Windows both send from it
	)
	out := aclAllows(f.aclEntries(egress, httpsPort), f.apiServer())
	back := aclAllows(f.aclEntries(ingress, replyPort), f.apiServer())

	// An ACL does not filter what stays in its subnet.
	mayShareSubnet := f.usesPrivateEndpoint() && slices.Contains(f.clusterVPC().SubnetIds, aws.ToString(f.instance.SubnetId))
	status := sureIf(!mayShareSubnet && !f.mayUseProxy())
	id := aws.ToString(f.acl.value.NetworkAclId)

	switch {
	case out == no:
		return say(status, "%s does not let TCP 443 out to the API server", id).hint("add an outbound rule before the one that denies it")
	case back == no:
		return say(status, "%s does not let the API server's replies in", id).hint("add an inbound rule for TCP 1024 to 65535")
	case out == maybe || back == maybe:
		return say(Unknown, "%s allows HTTPS for some addresses and not for others", id)
	}
	return say(OK, "%s lets HTTPS out, and its replies in", id)
}
