package kubelet_test

import (
	"net/netip"
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestTheDNSAddressOfANetwork(t *testing.T) {
	for _, c := range []struct{ cidr, tenth, derived string }{
		{cidr: "10.100.0.0/16", tenth: "10.100.0.10", derived: "10.100.0.10"},
		{cidr: "10.100.0.128/25", tenth: "10.100.0.138", derived: "10.100.0.10"},
		{cidr: "fd00:1::/108", tenth: "fd00:1::a", derived: "fd00:1::a"},
	} {
		expect.Equal(t, "the tenth address of "+c.cidr, c.tenth, kubelet.DefaultDNS(netip.MustParsePrefix(c.cidr)))
		expect.Equal(t, "what a node derives from "+c.cidr, c.derived, kubelet.DerivedDNS(c.cidr))
	}
}
