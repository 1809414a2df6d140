package kubelet

import (
	"cmp"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/unknown"
)

// These are the small rules that tie two fields together.

const (
	allowlisted = "NeverVerifyAllowlistedImages"

	idsPerPodField = "userNamespaces.idsPerPod"
	// idsPerPod is the default of that field, and its unit.
	idsPerPod = 65536
	// userNamespacesFrom is the first version that sets user IDs aside for each pod.
	userNamespacesFrom = 30
)

func (c checker) checkImageGCThresholds() {
	const lowField, highField = "imageGCLowThresholdPercent", "imageGCHighThresholdPercent"
	low, lowIsKnown := c.integer(lowField, 80)
	high, highIsKnown := c.integer(highField, 85)
	if !lowIsKnown || !highIsKnown {
		return
	}

	if low >= high {
		blamed := cmp.Or(c.set.Get(highField), c.set.Get(lowField))
		c.fail(blamed, "%s (%d) must be below %s (%d)", lowField, low, highField, high).Hint("set both: the defaults are 80 and 85")
	}
}

// refusesNegativeAgeFrom is the first version that checks imageMinimumGCAge.
const refusesNegativeAgeFrom = 36

func (c checker) checkImageGCAges() {
	if minimum := c.known("imageMinimumGCAge"); minimum != nil && durationOf(minimum.Value) < 0 {
		fails := func(minor int) bool { return minor >= refusesNegativeAgeFrom }
		c.failIn(fails, minimum, "imageMinimumGCAge cannot be negative").Hint("give 0s or more")
	}

	maximum := c.nonZero("imageMaximumGCAge")
	if maximum == nil {
		return
	}

	minimum, isKnown := c.duration("imageMinimumGCAge", 2*time.Minute)
	if isKnown && durationOf(maximum.Value) <= minimum {
		c.fail(maximum, "imageMaximumGCAge must be above imageMinimumGCAge (%s)", minimum).Hint("raise it, or lower imageMinimumGCAge")
	}
}

// checkNeededFields reports a field that does not work with the value of another.
func (c checker) checkNeededFields() {
	pulls := c.known("maxParallelImagePulls")
	isParallel := pulls != nil && pulls.Value.Text != "1"
	if isParallel && c.text("serializeImagePulls", "") == "true" {
		c.fail(pulls, "maxParallelImagePulls must be 1 while serializeImagePulls is true").Hint("set serializeImagePulls to false")
	}

	query := c.nonZero("enableSystemLogQuery")
	if query != nil && c.text("enableSystemLogHandler", "") == "false" {
		c.fail(query, "enableSystemLogQuery needs enableSystemLogHandler").Hint("remove one of the two")
	}

	cgroups := c.nonZero("systemCgroups")
	if cgroups != nil && c.text("cgroupRoot", "/") == "" {
		c.fail(cgroups, "systemCgroups needs a cgroupRoot").Hint("set cgroupRoot to /")
	}
}

func (c checker) checkImageAllowlist() {
	images := c.nonZero("preloadedImagesVerificationAllowlist")
	if images == nil {
		return
	}

	policy := c.text("imagePullCredentialsVerificationPolicy", "")
	if policy != allowlisted && !unknown.In(policy) {
		c.fail(images, "%s needs the imagePullCredentialsVerificationPolicy %s", images.Field, allowlisted).
			Hint("set that policy, or remove the list")
	}

	isBare := func(image string) bool { return !strings.ContainsAny(path.Base(image), ":@") }
	c.require(images, lo.EveryBy(knownItems(images), isBare), "a list of images with no tag or digest")
}

// checkUserIDs checks the ranges of user IDs that kubelet sets aside for pods with a user namespace.
func (c checker) checkUserIDs() {
	if maxPods := c.known(MaxPods); maxPods != nil && c.OS != windows {
		pods, _ := maxPods.Value.Integer()
		// The limit of 33 bits keeps the product from overflowing. A count that is not known is 0.
		ids, _ := strconv.ParseInt(c.text(idsPerPodField, strconv.Itoa(idsPerPod)), 10, 33)

		if pods*ids > math.MaxUint32 {
			fails := func(minor int) bool { return minor >= userNamespacesFrom }
			c.failIn(fails, maxPods, "there are not enough user IDs for %d pods", pods).Hint("lower maxPods")
		}
	}

	if ids := c.known(idsPerPodField); ids != nil {
		count, _ := ids.Value.Integer()
		isOutOfRange := count < idsPerPod || count > math.MaxUint32 // which checkBounds has reported
		c.require(ids, isOutOfRange || count%idsPerPod == 0, "a multiple of 65536")
	}
}
