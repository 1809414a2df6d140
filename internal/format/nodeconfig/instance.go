package nodeconfig

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// NoStrategy is not in nodeadm's API. It passes any word on to setup-local-disks, which does nothing for this one.
const NoStrategy = "none"

// checkInstance checks the values below spec.instance. nodeadm hands them to other programs without looking at them.
func (c *Config) checkInstance(r *finding.Report) {
	c.checkNewStrategy(r)
	c.checkMounts(r)
	c.checkServices(r)
	c.checkNameservers(r)
}

func isStrategy(s string) bool {
	return slices.Contains([]string{"raid0", "raid10", "mount", NoStrategy, ""}, strings.ToLower(s))
}

// checkNewStrategy is for a release that may have more layouts. For any other, the shape refuses an unknown one.
func (c *Config) checkNewStrategy(r *finding.Report) {
	strategy := c.Spec.Get("instance", "localStorage", "strategy")
	at := strategy.In(c.At)
	if !c.isBeyondTables() || !strategy.Is(tree.String) || isStrategy(strategy.Text) || r.Unchecked(at, strategy.Text) {
		return
	}

	r.Warnf(at, finding.NodeConfigInvalid, "%s stops at the strategy %q", c.reader(), finding.Short(strategy.Text)).
		Hint("use RAID0, RAID10 or Mount, unless the release notes of %s name it", c.release)
}

func (c *Config) disabledMounts() []*tree.Node {
	return c.Spec.Get("instance", "localStorage", "disabledMounts").Items()
}

func (c *Config) checkMounts(r *finding.Report) {
	for _, mount := range c.disabledMounts() {
		at := mount.In(c.At)
		if _, isKnown := mountsFrom[mount.String()]; isKnown || r.Unchecked(at, mount.String()) {
			continue
		}

		known := slices.Sorted(maps.Keys(mountsFrom))
		r.Warnf(at, finding.NodeConfigUnknown, "%s ignores the unknown mount %q", c.reader(), finding.Short(mount.Inline())).
			Hint("%s", finding.Suggest(mount.String(), known, "use "+finding.Alternatives(known)))
	}
}

func (c *Config) checkServices(r *finding.Report) {
	for _, service := range c.Spec.Get("instance", "environment").Entries() {
		if name, hasSuffix := strings.CutSuffix(service.Key, ".service"); hasSuffix {
			r.Warnf(service.In(c.At), finding.NodeConfigUnknown,
				"%s does not get these variables: %s adds .service to the name itself", finding.Short(service.Key), c.reader()).
				Hint("write %s", finding.Short(name))
		}
	}
}

func (c *Config) checkNameservers(r *finding.Report) {
	for _, item := range c.Spec.Get("instance", "network", "nameservers").Items() {
		at := item.In(c.At)
		if !item.Is(tree.String) || r.Unchecked(at, item.Text) {
			continue
		}

		for server := range strings.FieldsSeq(item.Text) { // nodeadm joins the items with spaces
			if !isNameserver(server) {
				r.Warnf(at, finding.NodeConfigUnknown, "systemd-resolved ignores the nameserver %q, which is not an IP address",
					finding.Short(server)).Hint("write one IPv4 or IPv6 address in each item")
			}
		}
	}
}

// isNameserver takes the form of DNS= in resolved.conf: ADDRESS[:PORT][%INTERFACE][#NAME].
func isNameserver(server string) bool {
	server, _, _ = strings.Cut(server, "#")
	server, _, _ = strings.Cut(server, "%")

	_, withoutPort := netip.ParseAddr(strings.Trim(server, "[]"))
	_, withPort := netip.ParseAddrPort(server)
	return withoutPort == nil || withPort == nil
}
