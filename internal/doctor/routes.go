package doctor

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
)

// exit is the subnet's way to the internet.
type exit struct {
	answer
	// how says which it is, or why there is none.
	how string
	// addresses are those from which the node's requests come.
	addresses []string
}

func (f *facts) tableOf(subnet *string) types.RouteTable {
	with := func(matches func(types.RouteTableAssociation) bool) (types.RouteTable, bool) {
		return lo.Find(f.routeTables.value, func(table types.RouteTable) bool { return slices.ContainsFunc(table.Associations, matches) })
	}
	table, isOwn := with(func(a types.RouteTableAssociation) bool { return aws.ToString(a.SubnetId) == aws.ToString(subnet) })
	if !isOwn {
		table, _ = with(func(a types.RouteTableAssociation) bool { return aws.ToBool(a.Main) })
	}
	return table
}

func defaultRoute(table types.RouteTable) (types.Route, bool) {
	return lo.Find(table.Routes, func(route types.Route) bool { return aws.ToString(route.DestinationCidrBlock) == "0.0.0.0/0" })
}

func isToInternetGateway(route types.Route) bool {
	return strings.HasPrefix(aws.ToString(route.GatewayId), "igw-")
}

// leadsElsewhere reports whether the table has another route, beyond which there may be anything.
func (f *facts) leadsElsewhere(table types.RouteTable) bool {
	return slices.ContainsFunc(table.Routes, func(route types.Route) bool {
		gateway := aws.ToString(route.GatewayId)
		return route.State != types.RouteStateBlackhole && gateway != "local" && aws.ToString(route.DestinationCidrBlock) != "0.0.0.0/0" &&
			(!strings.HasPrefix(gateway, "vpce-") || route.DestinationPrefixListId == nil) &&
			(route.DestinationIpv6CidrBlock == nil || f.hasIPv6())
	})
}

func (f *facts) findExit() exit {
	table := f.tableOf(f.instance.SubnetId)
	id := aws.ToString(table.RouteTableId)
	switch route, exists := defaultRoute(table); {
	case id == "":
		return exit{answer: maybe, how: "EC2 does not show the subnet's route table"}
	case !exists:
		return exit{how: id + " has no default route"}
	case route.State == types.RouteStateBlackhole:
		return exit{how: "the default route of " + id + " is a blackhole"}
	case isToInternetGateway(route) && f.instance.PublicIpAddress == nil && f.state() != types.InstanceStateNameRunning:
		return exit{answer: maybe, how: "the subnet is public, and only a running instance shows its public address"}
	case isToInternetGateway(route) && f.instance.PublicIpAddress == nil:
		return exit{how: "the subnet is public, and the instance has no public address"}
	case isToInternetGateway(route):
		return exit{yes, "through " + *route.GatewayId, []string{*f.instance.PublicIpAddress}}
	case route.NatGatewayId != nil:
		return f.exitThrough(*route.NatGatewayId)
	}
	return exit{answer: maybe, how: "the default route of " + id + " leads to a gateway or appliance that udgen cannot see beyond"}
}

func (f *facts) exitThrough(id string) exit {
	gateway, isKnown := lo.Find(f.gateways.value, func(g types.NatGateway) bool { return aws.ToString(g.NatGatewayId) == id })
	switch onward, exists := defaultRoute(f.tableOf(gateway.SubnetId)); {
	case !isKnown:
		return exit{answer: maybe, how: "the default route leads to " + id + ", which ec2:DescribeNatGateways did not show"}
	case gateway.State != types.NatGatewayStateAvailable:
		return exit{how: id + " is " + string(gateway.State)}
	case gateway.SubnetId != nil && (!exists || onward.State == types.RouteStateBlackhole || aws.ToString(onward.NatGatewayId) == id):
		return exit{how: id + " is in a subnet with no route out"}
	case gateway.SubnetId != nil && !isToInternetGateway(onward):
		return exit{answer: maybe, how: "the subnet of " + id + " routes to a gateway or appliance that udgen cannot see beyond"}
	}
	addresses := lo.Map(gateway.NatGatewayAddresses, func(a types.NatGatewayAddress, _ int) string { return aws.ToString(a.PublicIp) })
	return exit{yes, "through " + id, lo.Compact(addresses)}
}

func (f *facts) endpointFor(service string) (types.VpcEndpoint, bool) {
	table := aws.ToString(f.tableOf(f.instance.SubnetId).RouteTableId)
	return lo.Find(f.endpoints.value, func(e types.VpcEndpoint) bool {
		serves := aws.ToBool(e.PrivateDnsEnabled) || slices.Contains(e.RouteTableIds, table)
		return serves && strings.HasSuffix(aws.ToString(e.ServiceName), "."+service) && strings.EqualFold(string(e.State), "available")
	})
}

// services are those that a node calls: before it can register, and to pull the add-ons that make it Ready.
func (f *facts) services() (toRegister, toPull []string) {
	if !f.isNamedByID {
		toRegister = []string{"ec2"}
	}
	if node := f.node.value; node.Cluster.Name != "" && node.Cluster.Endpoint == "" {
		toRegister = append(toRegister, "eks")
	}
	return toRegister, []string{"ecr.api", "ecr.dkr", "s3"}
}

func (f *facts) checkRoute() Check {
	if f.routeTables.err != nil {
		return cannotTell(f.routeTables.err)
	}
	toRegister, toPull := f.services()
	isSure := func(services ...string) bool { return lo.Some(services, toRegister) && f.asksEC2() && !f.mayUseProxy() }
	var missing []string
	for _, service := range slices.Concat(toRegister, toPull) {
		endpoint, exists := f.endpointFor(service)
		if !exists {
			missing = append(missing, service)
		} else if len(endpoint.Groups) > 0 && f.allow(groupsOf(endpoint), inbound, httpsPort, f.nodeAsPeer()) == no {
			return say(sureIf(isSure(service)), "the VPC endpoint for %s takes its requests, and does not admit the node", service).
				hint("allow TCP 443 from the node in %s", strings.Join(groupsOf(endpoint), " or "))
		}
	}
	way := f.findExit()
	isOpenQuestion := f.mayUseProxy() || f.leadsElsewhere(f.tableOf(f.instance.SubnetId))
	switch {
	case way.answer == yes:
		return say(OK, "the subnet reaches the internet %s", way.how)
	case len(missing) == 0 && f.usesPrivateEndpoint():
		return say(OK, "the VPC has the cluster's private endpoint, and endpoints for %s",
			strings.Join(slices.Concat(toRegister, toPull), ", "))
	case way.answer == maybe:
		return say(Unknown, "%s", way.how)
	case f.cluster.err != nil || (f.endpoints.err != nil && f.access().EndpointPrivateAccess):
		check := cannotTell(f.cluster.err, f.endpoints.err)
		check.Message = way.how + ", and what stands in for that is not known: " + check.Message
		return check
	case isOpenQuestion:
		return say(Unknown, "%s, but a proxy or another network may serve the node", way.how)
	case !f.usesPrivateEndpoint():
		return say(Failed, "%s, and the cluster has no private endpoint in this VPC", way.how).
			hint("use a subnet with a NAT gateway, or turn on private access and add VPC endpoints")
	}
	return say(sureIf(isSure(missing...)), "%s, and the VPC has no endpoint with private DNS for %s", way.how, strings.Join(missing, ", ")).
		hint("use a subnet with a NAT gateway, or add those endpoints")
}

func (f *facts) checkEndpointAccess() Check {
	allowed := f.access().PublicAccessCidrs
	isAllowed := func(address string) bool {
		network, _ := netip.ParsePrefix(address + "/32")
		return slices.ContainsFunc(allowed, func(cidr string) bool { return peer{network: network}.isIn(&cidr) == yes })
	}
	switch addresses := f.findExit().addresses; {
	case f.cluster.err != nil:
		return cannotTell(f.cluster.err)
	case f.usesPrivateEndpoint():
		return say(OK, "the cluster has a private endpoint")
	case !f.access().EndpointPublicAccess:
		return say(Unknown, "the cluster has only a private endpoint, in another VPC")
	case len(allowed) == 0 || slices.Contains(allowed, "0.0.0.0/0") || slices.ContainsFunc(addresses, isAllowed):
		return say(OK, "the cluster's public endpoint admits the node")
	case f.routeTables.err != nil:
		return cannotTell(f.routeTables.err)
	case len(addresses) == 0 || f.mayUseProxy():
		return say(Unknown, "the public endpoint admits only %s, and the node's public address is not known", strings.Join(allowed, ", "))
	default:
		return say(Failed, "the public endpoint admits only %s, and the node comes from %s", strings.Join(allowed, ", "),
			strings.Join(addresses, ", ")).
			hint("turn on the cluster's private access, or add that address to publicAccessCidrs and keep those that it has")
	}
}
