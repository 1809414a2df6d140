package kubelet

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
)

// These are the rules that tie several fields together.

func (c checker) imageGC() {
	high, low := int64(85), int64(80)
	var blame *Setting
	decided := true
	for _, limit := range []struct {
		field string
		value *int64
	}{{"imageGCLowThresholdPercent", &low}, {"imageGCHighThresholdPercent", &high}} {
		if setting := c.set.Get(limit.field); setting != nil {
			number, ok := setting.Value.Integer()
			*limit.value, blame, decided = number, setting, decided && ok
		}
	}
	if decided && low >= high {
		c.fail(blame, "imageGCLowThresholdPercent (%d) must be below imageGCHighThresholdPercent (%d)", low, high).
			Hint("set both: the defaults are 80 and 85")
	}
	minimum, _ := c.duration("imageMinimumGCAge", 2*time.Minute)
	if maximum, setting := c.duration("imageMaximumGCAge", 0); maximum != 0 && maximum <= minimum {
		c.fail(setting, "imageMaximumGCAge must be above imageMinimumGCAge (%s)", minimum).Hint("raise it, or lower imageMinimumGCAge")
	}
}

func (c checker) reservations() {
	cpus := c.known("reservedSystemCPUs")
	reservesCPUs := cpus != nil && cpus.Value.Text != ""
	enforced := c.known("enforceNodeAllocatable")
	for _, pair := range [][2]string{{"systemReservedCgroup", "system-reserved"}, {"kubeReservedCgroup", "kube-reserved"}} {
		hasCgroup := c.ReservedCgroups && (c.Nodeadm || !reservesCPUs)
		if setting := c.set.Get(pair[0]); setting != nil {
			hasCgroup = setting.Value.Text != ""
		}
		if reservesCPUs && hasCgroup {
			c.fail(cpus, "reservedSystemCPUs cannot be combined with %s", pair[0]).Hint(`set %s to "": the image may set it too`, pair[0])
		}
		if enforced == nil {
			continue
		}
		switch levels := lo.Intersect(enforced.Value.Strings(), []string{pair[1], pair[1] + "-compressible"}); {
		case len(levels) == 0:
		case len(levels) > 1:
			c.fail(enforced, "%s cannot be enforced beside %s-compressible", pair[1], pair[1]).Hint("remove one of the two")
		case !hasCgroup:
			c.fail(enforced, "enforcing %s needs %s", pair[1], pair[0]).Hint("set %s", pair[0])
		default:
			c.mayFail(enforced, "to enforce %s, the cgroup of %s must exist with every controller", pair[1], pair[0]).
				Hint("try it on one node first")
		}
	}
	c.enforcement(enforced)
}

func (c checker) enforcement(enforced *Setting) {
	levels := []string{"pods"}
	if enforced != nil {
		levels = knownItems(enforced)
		c.want(enforced, len(levels) < 2 || !slices.Contains(levels, "none"), "none alone, or a list without it")
		c.failIn(func(minor int) bool { return minor >= 31 && len(lo.FindDuplicates(levels)) > 0 }, enforced, "%s names a level twice",
			enforced.Field).
			Hint("name it once")
		known := []string{"pods", "none", "system-reserved", "kube-reserved"}
		for _, level := range lo.Without(levels, known...) {
			isCompressible := level == "system-reserved-compressible" || level == "kube-reserved-compressible"
			c.failIn(func(minor int) bool { return !isCompressible || minor < 32 }, enforced, "it cannot enforce %q", diag.Short(level)).
				Hint("%s", diag.Suggest(level, known, "use pods, system-reserved, kube-reserved or none"))
		}
	}
	if perClass := c.known("cgroupsPerQOS"); perClass != nil && isZero(perClass) && c.OS != windows &&
		(enforced != nil || c.set.Get("enforceNodeAllocatable") == nil) {
		c.failIn(func(minor int) bool { return len(levels) > 0 && (levels[0] != "none" || minor < 31) }, perClass,
			"without cgroupsPerQOS, it cannot enforce anything").
			Hint("set enforceNodeAllocatable to []")
	}
}

func (c checker) hasShutdownDefaults(minor int) bool { return c.Nodeadm && minor >= 34 }

func (c checker) shutdown() {
	_, totalSetting := c.duration("shutdownGracePeriod", 0)
	_, criticalSetting := c.duration("shutdownGracePeriodCriticalPods", 0)
	periods := func(minor int) (total, critical time.Duration) {
		if c.hasShutdownDefaults(minor) {
			total, critical = 150*time.Second, 30*time.Second
		}
		total, _ = c.duration("shutdownGracePeriod", total)
		critical, _ = c.duration("shutdownGracePeriodCriticalPods", critical)
		return total, critical
	}
	if blame := cmp.Or(criticalSetting, totalSetting); blame != nil {
		total, critical := periods(cmp.Or(c.Minor, LastMinor))
		c.failIn(func(minor int) bool {
			total, critical := periods(minor)
			return critical > total
		}, blame, "shutdownGracePeriodCriticalPods (%s) may not exceed shutdownGracePeriod (%s)", critical, total).Hint("set both")
	}
	for _, setting := range lo.Compact([]*Setting{totalSetting, criticalSetting}) {
		c.want(setting, isZero(setting) || durationOf(setting.Value) >= time.Second, "0 or at least 1s")
	}
	if byPriority := c.known("shutdownGracePeriodByPodPriority"); byPriority != nil && !isZero(byPriority) {
		c.failIn(func(minor int) bool {
			total, critical := periods(minor)
			return total+critical > 0
		}, byPriority, "shutdownGracePeriodByPodPriority cannot be combined with shutdownGracePeriod").
			Hint("set shutdownGracePeriod and shutdownGracePeriodCriticalPods to 0s")
	}
}

func (c checker) dependencies() {
	if pulls := c.known("maxParallelImagePulls"); pulls != nil && c.text("serializeImagePulls", "") == "true" {
		c.want(pulls, pulls.Value.Text == "1", "1 while serializeImagePulls is true")
	}
	if query := c.known("enableSystemLogQuery"); query != nil && !isZero(query) && c.text("enableSystemLogHandler", "") == "false" {
		c.fail(query, "enableSystemLogQuery needs enableSystemLogHandler").Hint("remove one of the two")
	}
	if cgroups := c.known("systemCgroups"); cgroups != nil && !isZero(cgroups) && c.text("cgroupRoot", "/") == "" {
		c.fail(cgroups, "systemCgroups needs a cgroupRoot").Hint("set cgroupRoot to /")
	}
	if images := c.known("preloadedImagesVerificationAllowlist"); images != nil && !isZero(images) {
		c.want(images, c.text("imagePullCredentialsVerificationPolicy", "") == allowlisted, "empty unless the policy is "+allowlisted)
		isBare := func(image string) bool { return !strings.ContainsAny(path.Base(image), ":@") }
		c.want(images, lo.EveryBy(images.Value.Strings(), isBare), "a list of images with no tag or digest")
	}
	if setting := c.known(MaxPods); setting != nil && c.OS != windows {
		pods, _ := setting.Value.Integer()
		ids, _ := strconv.ParseInt(c.text("userNamespaces.idsPerPod", strconv.Itoa(idsPerPod)), 10, 33)
		if pods*ids > math.MaxUint32 {
			c.failIn(func(minor int) bool { return minor >= 30 }, setting, "there are not enough user IDs for %d pods", pods).
				Hint("lower maxPods")
		}
	}
	if ids := c.known("userNamespaces.idsPerPod"); ids != nil {
		count, _ := ids.Value.Integer()
		c.want(ids, count < idsPerPod || count > math.MaxUint32 || count%idsPerPod == 0, "a multiple of 65536")
	}
}
