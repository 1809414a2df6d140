package kubelet

import (
	"net/netip"
	"strings"
)

// DefaultDNS is the tenth address of the service network, where EKS puts kube-dns.
func DefaultDNS(network netip.Prefix) string {
	address := network.Addr().AsSlice()
	address[len(address)-1] += 10

	parsed, _ := netip.AddrFromSlice(address)
	return parsed.String()
}

// DerivedDNS is the address that a node takes if it is given none. It edits the text of the service CIDR.
func DerivedDNS(cidr string) string {
	address, _, _ := strings.Cut(cidr, "/")
	if strings.Contains(address, ":") {
		return address + "a"
	}
	return address[:strings.LastIndexByte(address, '.')+1] + "10"
}
