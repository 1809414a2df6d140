package kubelet

import (
	"cmp"
	"time"

	"github.com/samber/lo"
)

const (
	totalShutdown    = "shutdownGracePeriod"
	criticalShutdown = "shutdownGracePeriodCriticalPods"

	// shutdownDefaultsFrom is the first version for which nodeadm sets both periods.
	shutdownDefaultsFrom = 34
)

func (c checker) hasShutdownDefaults(minor int) bool {
	return c.Nodeadm && minor >= shutdownDefaultsFrom
}

// shutdownPeriods are the two periods in one version. One that is not known is 0.
type shutdownPeriods struct {
	total, critical time.Duration
	bothAreKnown    bool
}

func (c checker) shutdownPeriods(minor int) shutdownPeriods {
	var defaults shutdownPeriods
	if c.hasShutdownDefaults(minor) {
		defaults = shutdownPeriods{total: 150 * time.Second, critical: 30 * time.Second}
	}

	total, totalIsKnown := c.duration(totalShutdown, defaults.total)
	critical, criticalIsKnown := c.duration(criticalShutdown, defaults.critical)
	return shutdownPeriods{total: total, critical: critical, bothAreKnown: totalIsKnown && criticalIsKnown}
}

func (c checker) checkShutdown() {
	total := c.known(totalShutdown)
	critical := c.known(criticalShutdown)
	if blamed := cmp.Or(critical, total); blamed != nil {
		c.checkCriticalShutdown(blamed)
	}

	for _, period := range lo.Compact([]*Setting{total, critical}) {
		c.require(period, isZero(period) || durationOf(period.Value) >= time.Second, "0 or at least 1s")
	}

	if byPriority := c.nonZero("shutdownGracePeriodByPodPriority"); byPriority != nil {
		fails := func(minor int) bool {
			periods := c.shutdownPeriods(minor)
			return periods.total+periods.critical > 0
		}
		c.failIn(fails, byPriority, "shutdownGracePeriodByPodPriority cannot be combined with shutdownGracePeriod").
			Hint("set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s")
	}
}

func (c checker) checkCriticalShutdown(blamed *Setting) {
	fails := func(minor int) bool {
		periods := c.shutdownPeriods(minor)
		return periods.bothAreKnown && periods.critical > periods.total
	}

	shown := c.shutdownPeriods(c.minorOrLast())
	c.failIn(fails, blamed, "shutdownGracePeriodCriticalPods (%s) may not exceed shutdownGracePeriod (%s)", shown.critical, shown.total).
		Hint("set both, since the period for critical pods is a part of the whole")
}
