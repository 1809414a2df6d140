package doctor

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"
)

const anyIPv4Address = "0.0.0.0/0"

// exit is the subnet's way to the internet.
type exit struct {
	exists answer
	// how says which it is, or why there is none.
	how string
	// addresses are those from which the node's requests come.
	addresses []string
}

func noExit(why string) exit      { return exit{exists: no, how: why} }
func unknownExit(why string) exit { return exit{exists: maybe, how: why} }

// tableOf is the subnet's own route table, or else the VPC's main one.
func (f *facts) tableOf(subnet *string) types.RouteTable {
	var main types.RouteTable
	for _, table := range f.routeTables.value {
		for _, association := range table.Associations {
			if aws.ToString(association.SubnetId) == aws.ToString(subnet) {
				return table
			}
			if aws.ToBool(association.Main) {
				main = table
			}
		}
	}
	return main
}

func (f *facts) nodeTable() types.RouteTable { return f.tableOf(f.instance.SubnetId) }

func isDefaultRoute(route types.Route) bool {
	return aws.ToString(route.DestinationCidrBlock) == anyIPv4Address
}

func isToInternetGateway(route types.Route) bool {
	return strings.HasPrefix(aws.ToString(route.GatewayId), "igw-")
}

// leadsElsewhere reports whether a route other than the default one leaves the VPC. There may be anything beyond it.
func (f *facts) leadsElsewhere(route types.Route) bool {
	gateway := aws.ToString(route.GatewayId)
	isToGatewayEndpoint := strings.HasPrefix(gateway, "vpce-") && route.DestinationPrefixListId != nil
	isAccountedFor := gateway == "local" || isDefaultRoute(route) || isToGatewayEndpoint

	hasIPVersion := route.DestinationIpv6CidrBlock == nil || f.hasIPv6()
	isUsable := route.State != types.RouteStateBlackhole && hasIPVersion
	return isUsable && !isAccountedFor
}

func (f *facts) findExit() exit {
	table := f.nodeTable()
	id := aws.ToString(table.RouteTableId)
	route, hasRoute := lo.Find(table.Routes, isDefaultRoute)

	switch {
	case id == "":
		return unknownExit("EC2 does not show the subnet's route table")
	case !hasRoute:
		return noExit(id + " has no default route")
	case route.State == types.RouteStateBlackhole:
		return noExit("the default route of " + id + " is a blackhole")
	case isToInternetGateway(route):
		return f.exitThroughInternetGateway(*route.GatewayId)
	case route.NatGatewayId != nil:
		return f.exitThroughNAT(*route.NatGatewayId)
	}
	return unknownExit("the default route of " + id + " leads to a gateway or appliance that udgen cannot see beyond")
}

func (f *facts) exitThroughInternetGateway(id string) exit {
	switch {
	case f.instance.PublicIpAddress != nil:
		return exit{exists: yes, how: "through " + id, addresses: []string{*f.instance.PublicIpAddress}}
	case f.state() != types.InstanceStateNameRunning:
		return unknownExit("the subnet is public, and only a running instance shows its public address")
	}
	return noExit("the subnet is public, and the instance has no public address")
}

func (f *facts) exitThroughNAT(id string) exit {
	gateway, isKnown := lo.Find(f.gateways.value, func(g types.NatGateway) bool { return aws.ToString(g.NatGatewayId) == id })
	if !isKnown {
		return unknownExit("the default route leads to " + id + ", which ec2:DescribeNatGateways did not show")
	}
	if gateway.State != types.NatGatewayStateAvailable {
		return noExit(id + " is " + string(gateway.State))
	}

	if gateway.SubnetId != nil { // a regional gateway has no subnet
		onward, hasRoute := lo.Find(f.tableOf(gateway.SubnetId).Routes, isDefaultRoute)
		isDeadEnd := !hasRoute || onward.State == types.RouteStateBlackhole || aws.ToString(onward.NatGatewayId) == id
		if isDeadEnd {
			return noExit(id + " is in a subnet with no route out")
		}
		if !isToInternetGateway(onward) {
			return unknownExit("the subnet of " + id + " routes to a gateway or appliance that udgen cannot see beyond")
		}
	}

	addresses := lo.Map(gateway.NatGatewayAddresses, func(a types.NatGatewayAddress, _ int) string { return aws.ToString(a.PublicIp) })
	return exit{exists: yes, how: "through " + id, addresses: lo.Compact(addresses)}
}

// endpointFor finds the VPC endpoint that gets the node's requests to a service.
func (f *facts) endpointFor(service string) (types.VpcEndpoint, bool) {
	table := aws.ToString(f.nodeTable().RouteTableId)
	return lo.Find(f.endpoints.value, func(e types.VpcEndpoint) bool {
		isForService := strings.HasSuffix(aws.ToString(e.ServiceName), "."+service)
		isAvailable := strings.EqualFold(string(e.State), "available")
		servesNode := aws.ToBool(e.PrivateDnsEnabled) || slices.Contains(e.RouteTableIds, table)
		return isForService && isAvailable && servesNode
	})
}

// servicesToRegister are those that a node calls before it can register.
func (f *facts) servicesToRegister() []string {
	var services []string
	if !f.isNamedByID {
		services = append(services, "ec2")
	}
	if cluster := f.node.value.Cluster; cluster.Name != "" && cluster.Endpoint == "" {
		services = append(services, "eks")
	}
	return services
}

// services also has those from which a node pulls the add-ons that make it Ready.
func (f *facts) services() []string {
	return append(f.servicesToRegister(), "ecr.api", "ecr.dkr", "s3")
}

// statusWithout is how bad it is that the node cannot reach some services.
func (f *facts) statusWithout(services ...string) Status {
	isNeededToRegister := lo.Some(services, f.servicesToRegister()) && f.asksEC2()
	return sureIf(isNeededToRegister && !f.mayUseProxy())
}

func (f *facts) checkRoute() Check {
	if f.routeTables.err != nil {
		return cannotTell(f.routeTables.err)
	}

	var missing []string
	for _, service := range f.services() {
		endpoint, exists := f.endpointFor(service)
		if !exists {
			missing = append(missing, service)
			continue
		}

		// An endpoint gets the requests even if the subnet also reaches the internet.
		if groups := groupsOf(endpoint); f.groupsAllow(groups, inbound, httpsPort, f.nodeAsPeer()) == no {
			return say(f.statusWithout(service), "the node uses the VPC endpoint for %s, whose security groups do not admit it", service).
				hint("allow TCP 443 from the node in %s", strings.Join(groups, " or "))
		}
	}

	way := f.findExit()
	switch {
	case way.exists == yes:
		return say(OK, "the subnet reaches the internet %s", way.how)
	case len(missing) == 0 && f.usesPrivateEndpoint():
		return say(OK, "the VPC has the cluster's private endpoint, and endpoints for %s", strings.Join(f.services(), ", "))
	case way.exists == maybe:
		return say(Unknown, "%s", way.how)
	}
	return f.checkWithoutInternet(way.how, missing)
}

// checkWithoutInternet is for a subnet that has no exit, for the reason given, and lacks some endpoint.
func (f *facts) checkWithoutInternet(why string, missing []string) Check {
	areEndpointsUnread := f.endpoints.err != nil && f.clusterVPC().EndpointPrivateAccess
	mayHaveOtherWay := f.mayUseProxy() || slices.ContainsFunc(f.nodeTable().Routes, f.leadsElsewhere)

	switch {
	case f.cluster.err != nil || areEndpointsUnread:
		return cannotTell(f.cluster.err, f.endpoints.err).prefixed(why + ", and whether private endpoints make up for that is not known")
	case mayHaveOtherWay:
		return say(Unknown, "%s, but a proxy or another network may serve the node", why)
	case !f.usesPrivateEndpoint():
		return say(Failed, "%s, and the cluster has no private endpoint in this VPC", why).
			hint("use a subnet with a NAT gateway, or turn on private access and add VPC endpoints")
	}
	return say(f.statusWithout(missing...), "%s, and the VPC has no endpoint with private DNS for %s", why, strings.Join(missing, ", ")).
		hint("use a subnet with a NAT gateway, or add those endpoints")
}

func (f *facts) checkEndpointAccess() Check {
	addresses := f.findExit().addresses
	allowed := strings.Join(f.clusterVPC().PublicAccessCidrs, ", ")

	switch {
	case f.cluster.err != nil:
		return cannotTell(f.cluster.err)
	case f.usesPrivateEndpoint():
		return say(OK, "the cluster has a private endpoint")
	case !f.clusterVPC().EndpointPublicAccess:
		return say(Unknown, "the cluster has only a private endpoint, in another VPC")
	case f.publicEndpointAdmits(addresses):
		return say(OK, "the cluster's public endpoint admits the node")
	case f.routeTables.err != nil:
		return cannotTell(f.routeTables.err)
	case len(addresses) == 0 || f.mayUseProxy():
		return say(Unknown, "the public endpoint admits only %s, and the node's public address is not known", allowed)
	}
	return say(Failed, "the public endpoint admits only %s, and the node comes from %s", allowed, strings.Join(addresses, ", ")).
		hint("turn on the cluster's private access, or add that address to publicAccessCidrs and keep those that it has")
}

// publicEndpointAdmits reports whether it is open to all, or to one of the addresses.
func (f *facts) publicEndpointAdmits(addresses []string) bool {
	allowed := f.clusterVPC().PublicAccessCidrs
	if len(allowed) == 0 || slices.Contains(allowed, anyIPv4Address) {
		return true
	}

	for _, address := range addresses {
		network, _ := netip.ParsePrefix(address + "/32")
		node := peer{network: network}
		if slices.ContainsFunc(allowed, func(cidr string) bool { return node.isIn(&cidr) == yes }) {
			return true
		}
	}
	return false
}
