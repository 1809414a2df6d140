package kubelet

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// These are the rules for the cgroups that enforce what is reserved for the system.

const enforcedLevels = "enforceNodeAllocatable"

// The first versions whose kubelet does these things with enforceNodeAllocatable.
const (
	refusesDuplicatesFrom = 31
	takesNoneFrom         = 31 // without cgroupsPerQOS
	takesCompressibleFrom = 32
)

// reservedCgroups pairs each field that names a cgroup with the level that enforces it.
var reservedCgroups = []struct{ field, level string }{
	{field: "systemReservedCgroup", level: "system-reserved"},
	{field: "kubeReservedCgroup", level: "kube-reserved"},
}

func (c checker) checkReservedCgroups() {
	cpus := c.nonZero("reservedSystemCPUs")
	// bootstrap.sh and Bottlerocket leave the cgroups out if CPUs are reserved, and nodeadm does not.
	imageSetsCgroups := c.ReservedCgroups && (c.Nodeadm || cpus == nil)

	for _, cgroup := range reservedCgroups {
		hasCgroup := imageSetsCgroups
		isKnown := !c.holeMaySet(cgroup.field)
		if setting := c.set.Get(cgroup.field); setting != nil {
			hasCgroup = setting.Value.Text != ""
			isKnown = !text.IsOnlyHoles(setting.Value.Text)
		}

		isSureToConflict := cpus != nil && hasCgroup && isKnown
		if isSureToConflict {
			c.fail(cpus, "reservedSystemCPUs cannot be combined with %s", cgroup.field).
				Hint(`set %s to "": the image may set it too`, cgroup.field)
		}

		c.checkEnforcedCgroup(cgroup.level, cgroup.field, hasCgroup || !isKnown)
	}
}

// checkEnforcedCgroup checks a level, if it is enforced, against the field that names its cgroup.
func (c checker) checkEnforcedCgroup(level, field string, mayHaveCgroup bool) {
	enforced := c.known(enforcedLevels)
	if enforced == nil {
		return
	}

	levels := enforced.Value.Strings()
	isWhole := slices.Contains(levels, level)
	isCompressible := slices.Contains(levels, level+"-compressible")

	switch {
	case !isWhole && !isCompressible:
	case isWhole && isCompressible:
		c.fail(enforced, "%s cannot have both %s and %s-compressible", enforcedLevels, level, level).Hint("remove one of the two")
	case !mayHaveCgroup:
		c.fail(enforced, "enforcing %s needs %s", level, field).Hint("set %s", field)
	default:
		c.mayFail(enforced, "to enforce %s, the cgroup of %s must exist with every controller", level, field).
			Hint("try it on one node first")
	}
}

func (c checker) checkEnforcedLevels() {
	enforced := c.known(enforcedLevels)
	if enforced == nil {
		return
	}

	levels := knownItems(enforced)
	if len(levels) > 1 && slices.Contains(levels, "none") {
		c.fail(enforced, "%s cannot have none beside other items", enforcedLevels).Hint("remove none, or the other items")
	}

	if len(lo.FindDuplicates(levels)) > 0 {
		fails := func(minor int) bool { return minor >= refusesDuplicatesFrom }
		c.failIn(fails, enforced, "%s has a duplicate item", enforcedLevels).Hint("list each item once")
	}

	for _, level := range levels {
		c.checkEnforcedLevel(enforced, level)
	}
}

func (c checker) checkEnforcedLevel(enforced *Setting, level string) {
	inEveryVersion := []string{"pods", "none", "system-reserved", "kube-reserved"}
	isCompressible := level == "system-reserved-compressible" || level == "kube-reserved-compressible"

	if isCompressible {
		fails := func(minor int) bool { return minor < takesCompressibleFrom }
		c.failIn(fails, enforced, "%s cannot have %q before Kubernetes 1.%d", enforcedLevels, level, takesCompressibleFrom).
			Hint("remove it until the upgrade")
	} else if !slices.Contains(inEveryVersion, level) {
		c.failAsUnlisted(everyVersion, enforced, "%s cannot have %q", enforcedLevels, finding.Short(level)).
			Hint("%s", finding.Suggest(level, inEveryVersion, "use pods, system-reserved, kube-reserved or none"))
	}
}

func (c checker) checkCgroupsPerQOS() {
	perQOS := c.known("cgroupsPerQOS")
	isOff := perQOS != nil && isZero(perQOS)
	if !isOff || c.OS == windows {
		return
	}

	var levels []string
	if enforced := c.known(enforcedLevels); enforced != nil {
		levels = knownItems(enforced)
	} else if c.isUnset(enforcedLevels) {
		levels = []string{"pods"}
	}
	if len(levels) == 0 {
		return
	}

	fails := func(minor int) bool { return levels[0] != "none" || minor < takesNoneFrom }
	c.failIn(fails, perQOS, "%s must be empty while cgroupsPerQOS is false", enforcedLevels).Hint("set enforceNodeAllocatable to []")
}
