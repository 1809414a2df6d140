package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

// These are the ways in which a rule reports a setting.

// fail reports a setting with which kubelet does not start.
func (c checker) fail(setting *Setting, format string, args ...any) *finding.Finding {
	return c.report.Errorf(setting.At, finding.KubeletInvalid, "kubelet would not start: "+format, args...)
}

// failIn is fail for a rule that holds only in some versions, for which fails is true.
// It gives an error if the node is sure to be of such a version, a warning if it may be, and otherwise nothing:
// the finding that it then returns is in no report, and only lets the caller add a hint.
func (c checker) failIn(fails func(minor int) bool, setting *Setting, format string, args ...any) *finding.Finding {
	scope, isPossible := c.versions(fails)
	if !isPossible {
		return new(finding.Finding)
	}

	// A rule of every version that the tables cover is taken to hold beyond them.
	failsInEveryVersion := len(coveredMinors(fails)) == coveredCount
	if scope == "" || failsInEveryVersion {
		return c.fail(setting, format, args...)
	}
	return c.report.Warnf(setting.At, finding.KubeletInvalid, scope+"kubelet would not start: "+format, args...)
}

// failAsUnlisted is failIn for a word that is in no list of kubelet's. A version beyond the tables may have added it.
func (c checker) failAsUnlisted(fails func(minor int) bool, setting *Setting, format string, args ...any) *finding.Finding {
	scope, isPossible := c.versions(fails)
	if isPossible && c.Minor > LastMinor {
		return c.report.Warnf(setting.At, finding.KubeletInvalid, scope+"kubelet would not start: "+format, args...)
	}
	return c.failIn(fails, setting, format, args...)
}

func everyVersion(int) bool { return true }

// mayFail reports a setting with which some nodes join, and others do not.
func (c checker) mayFail(setting *Setting, format string, args ...any) *finding.Finding {
	return c.report.Warnf(setting.At, finding.DependsOnNode, "the node may not join: "+format, args...)
}

// ignored reports a setting that does not do what it seems to.
func (c checker) ignored(setting *Setting, format string, args ...any) *finding.Finding {
	return c.report.Warnf(setting.At, finding.KubeletIgnored, format, args...)
}

// require reports a value that is not valid. wanted says what it must be.
func (c checker) require(setting *Setting, isValid bool, wanted string) {
	if !isValid {
		c.fail(setting, "%s must be %s, not %q", setting.Key, wanted, finding.Short(setting.Value.Inline())).
			Hint("make it %s", wanted)
	}
}

// requireChoice reports a value that is none of these.
func (c checker) requireChoice(setting *Setting, allowed []string) {
	if value := setting.Value.Text; value != "" && !slices.Contains(allowed, value) {
		wanted := "one of " + strings.Join(allowed, ", ")
		c.failAsUnlisted(everyVersion, setting, "%s must be %s, not %q", setting.Key, wanted, finding.Short(value)).
			Hint("make it %s", wanted)
	}
}

// requireKey reports an entry of a map whose key is none of these.
func (c checker) requireKey(setting *Setting, keys []string) {
	if !slices.Contains(keys, setting.Entry) && !unknown.In(setting.Entry) {
		c.failAsUnlisted(everyVersion, setting, "%s has no key %q", setting.Field, finding.Short(setting.Entry)).
			Hint("%s", finding.Suggest(setting.Entry, keys, "its keys are "+strings.Join(keys, ", ")))
	}
}
