package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
)

// network is the facts of the instance's VPC.
type network struct {
	vpc                      fact[types.Vpc]
	subnet                   fact[types.Subnet]
	acl                      fact[types.NetworkAcl]
	dhcp                     fact[types.DhcpOptions]
	routeTables              fact[[]types.RouteTable]
	gateways                 fact[[]types.NatGateway]
	endpoints                fact[[]types.VpcEndpoint]
	groups                   fact[[]types.SecurityGroup]
	dnsSupport, dnsHostnames fact[bool]
}

func (g gatherer) readNetwork(ctx context.Context) {
	if aws.ToString(g.instance.SubnetId) == "" {
		g.markNotShown()
		return
	}

	together(ctx, g.readVPC, g.readSubnet, g.readACL, g.readRouteTables, g.readGateways, g.readEndpoints,
		g.readDNSSupport, g.readDNSHostnames)
}

func (n *network) markNotShown() {
	n.vpc.err = errNotShown
	n.subnet.err = errNotShown
	n.acl.err = errNotShown
	n.routeTables.err = errNotShown
	n.gateways.err = errNotShown
	n.endpoints.err = errNotShown
	n.groups.err = errNotShown
	n.dnsSupport.err = errNotShown
	n.dnsHostnames.err = errNotShown
}

func (g gatherer) readVPC(ctx context.Context) {
	id := aws.ToString(g.instance.VpcId)
	output, err := g.EC2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: []string{id}})
	g.vpc = firstOf(id, lo.FromPtr(output).Vpcs, err)
}

func (g gatherer) readSubnet(ctx context.Context) {
	id := aws.ToString(g.instance.SubnetId)
	output, err := g.EC2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: []types.Filter{awsapi.Filter("subnet-id", id)}})
	g.subnet = firstOf(id, lo.FromPtr(output).Subnets, err)
}

func (g gatherer) readACL(ctx context.Context) {
	ofSubnet := []types.Filter{awsapi.Filter("association.subnet-id", aws.ToString(g.instance.SubnetId))}
	output, err := g.EC2.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: ofSubnet})
	g.acl = firstOf("the subnet's network ACL", lo.FromPtr(output).NetworkAcls, err)
}

func (g gatherer) inVPC() []types.Filter {
	return []types.Filter{awsapi.Filter("vpc-id", aws.ToString(g.instance.VpcId))}
}

func (g gatherer) readRouteTables(ctx context.Context) {
	pager := ec2.NewDescribeRouteTablesPaginator(g.EC2, &ec2.DescribeRouteTablesInput{Filters: g.inVPC()})
	g.routeTables = factOf(awsapi.All(ctx, pager, func(page *ec2.DescribeRouteTablesOutput) []types.RouteTable { return page.RouteTables }))
}

func (g gatherer) readGateways(ctx context.Context) {
	pager := ec2.NewDescribeNatGatewaysPaginator(g.EC2, &ec2.DescribeNatGatewaysInput{Filter: g.inVPC()})
	g.gateways = factOf(awsapi.All(ctx, pager, func(page *ec2.DescribeNatGatewaysOutput) []types.NatGateway { return page.NatGateways }))
}

func (g gatherer) readEndpoints(ctx context.Context) {
	pager := ec2.NewDescribeVpcEndpointsPaginator(g.EC2, &ec2.DescribeVpcEndpointsInput{Filters: g.inVPC()})
	g.endpoints = factOf(awsapi.All(ctx, pager, func(page *ec2.DescribeVpcEndpointsOutput) []types.VpcEndpoint {
		return page.VpcEndpoints
	}))
}

func (g gatherer) readDNSSupport(ctx context.Context) {
	output, err := g.readAttribute(ctx, types.VpcAttributeNameEnableDnsSupport)
	g.dnsSupport = factOf(aws.ToBool(lo.FromPtr(output.EnableDnsSupport).Value), err)
}

func (g gatherer) readDNSHostnames(ctx context.Context) {
	output, err := g.readAttribute(ctx, types.VpcAttributeNameEnableDnsHostnames)
	g.dnsHostnames = factOf(aws.ToBool(lo.FromPtr(output.EnableDnsHostnames).Value), err)
}

func (g gatherer) readAttribute(ctx context.Context, name types.VpcAttributeName) (ec2.DescribeVpcAttributeOutput, error) {
	output, err := g.EC2.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: g.instance.VpcId, Attribute: name})
	return lo.FromPtr(output), err
}

// noDHCPOptions is the ID that a VPC without any has.
const noDHCPOptions = "default"

func (g gatherer) readDHCP(ctx context.Context) {
	if g.vpc.err != nil {
		g.dhcp.err = g.vpc.err
		return
	}

	if id := aws.ToString(g.vpc.value.DhcpOptionsId); id != "" && id != noDHCPOptions {
		output, err := g.EC2.DescribeDhcpOptions(ctx, &ec2.DescribeDhcpOptionsInput{DhcpOptionsIds: []string{id}})
		g.dhcp = firstOf(id, lo.FromPtr(output).DhcpOptions, err)
	}
}

func (f *facts) clusterVPC() ekstypes.VpcConfigResponse {
	return lo.FromPtr(f.cluster.value.ResourcesVpcConfig)
}

func (f *facts) isInOtherVPC() bool {
	areKnown := f.clusterVPC().VpcId != nil && f.instance.VpcId != nil
	return areKnown && *f.clusterVPC().VpcId != *f.instance.VpcId
}

// usesPrivateEndpoint says that the cluster's name resolves to addresses in the node's own VPC.
func (f *facts) usesPrivateEndpoint() bool {
	return f.clusterVPC().EndpointPrivateAccess && !f.isInOtherVPC()
}

func (f *facts) checkVPC() Check {
	switch {
	case f.instance.VpcId == nil || f.cluster.err != nil:
		return cannotTell(f.cluster.err, errNotShown)
	case f.clusterVPC().VpcId == nil:
		return say(Unknown, "EKS does not name the cluster's VPC")
	case f.isInOtherVPC():
		return say(Warning, "the instance is in %s, and the cluster in %s", *f.instance.VpcId, *f.clusterVPC().VpcId).
			hint("use a subnet of the cluster's VPC, unless the two are peered")
	}
	return say(OK, "it is in the cluster's VPC")
}

func (f *facts) dhcpOption(key string) []string {
	option, _ := lo.Find(f.dhcp.value.DhcpConfigurations, func(c types.DhcpConfiguration) bool { return aws.ToString(c.Key) == key })
	return lo.Map(option.Values, func(value types.AttributeValue, _ int) string { return aws.ToString(value.Value) })
}

const amazonDNS = "AmazonProvidedDNS"

func (f *facts) checkDNS() Check {
	switch {
	case f.dnsSupport.err != nil || f.dnsHostnames.err != nil:
		return cannotTell(f.dnsSupport.err, f.dnsHostnames.err)
	case !f.dnsSupport.value:
		hasNoOtherResolver := slices.Equal(f.dhcpOption("domain-name-servers"), []string{amazonDNS})
		return say(sureIf(hasNoOtherResolver && !f.mayUseProxy()), "the VPC's DNS is turned off").hint("turn on its enableDnsSupport")
	case aws.ToString(f.instance.PrivateDnsName) == "":
		return say(sureIf(f.asksEC2()), "the instance has no private DNS name, which is the node's name").
			hint("turn on the VPC's enableDnsHostnames, and check its DHCP options")
	case !f.dnsHostnames.value:
		return say(Warning, "the VPC has no DNS hostnames, which a private endpoint needs").hint("turn on its enableDnsHostnames")
	}
	return say(OK, "the VPC has DNS and DNS hostnames")
}

func (f *facts) checkDHCP() Check {
	servers := f.dhcpOption("domain-name-servers")
	switch {
	case f.dhcp.err != nil:
		return cannotTell(f.dhcp.err)
	case len(servers) == 0 || len(f.dhcpOption("domain-name")) == 0:
		return say(Warning, "the VPC's DHCP options lack domain-name or domain-name-servers").
			hint("use a set that has both and keeps the present options; it applies to every instance in the VPC")
	case !slices.Contains(servers, amazonDNS):
		return say(Warning, "the VPC's DNS servers are %s, without %s", strings.Join(servers, ", "), amazonDNS).
			hint("they must forward the names of the cluster and of VPC endpoints to the VPC's resolver")
	}
	return say(OK, "they name a domain and %s", amazonDNS)
}

func (f *facts) checkAddresses() Check {
	if f.subnet.err != nil {
		return cannotTell(f.subnet.err)
	}

	id := aws.ToString(f.subnet.value.SubnetId)
	free := aws.ToInt32(f.subnet.value.AvailableIpAddressCount)
	if free == 0 {
		return say(Warning, "%s has no free address, so the CNI gets none for pods", id).hint("use a larger subnet")
	}
	return say(OK, "%s has %d free addresses", id, free)
}
