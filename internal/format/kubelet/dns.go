package kubelet

import "net/netip"

// DefaultDNS is the tenth address of the service network, where EKS puts kube-dns.
func DefaultDNS(network netip.Prefix) string {
	address := network.Addr().AsSlice()
	address[len(address)-1] += 10
	parsed, _ := netip.AddrFromSlice(address)
	return parsed.String()
}
