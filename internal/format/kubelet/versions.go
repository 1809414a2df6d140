package kubelet

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

// Minor reads the 33 out of 1.33, v1.33 or 1.33.2.
func Minor(version string) (int, bool) {
	rest, isOne := strings.CutPrefix(strings.TrimPrefix(version, "v"), "1.")
	number, _, _ := strings.Cut(rest, ".")

	minor, err := strconv.ParseUint(number, 10, 16)
	if !isOne || err != nil {
		return 0, false
	}
	return int(minor), true
}

// isCovered reports whether the tables have the node's version.
func (n Node) isCovered() bool { return n.Minor >= FirstMinor && n.Minor <= LastMinor }

// minorOrLast is the node's version, or the newest that the tables cover if that is not known.
func (n Node) minorOrLast() int { return cmp.Or(n.Minor, LastMinor) }

// tableSeverity is that of a fault which the tables show. They are sure only of the versions that they cover.
func (n Node) tableSeverity() finding.Severity {
	if n.isCovered() {
		return finding.Error
	}
	return finding.Warning
}

// coveredMinors lists the versions of the tables in which something holds.
func coveredMinors(holds func(minor int) bool) []int {
	var minors []int
	for minor := FirstMinor; minor <= LastMinor; minor++ {
		if holds(minor) {
			minors = append(minors, minor)
		}
	}
	return minors
}

// versions reports whether something holds in any version that the node may have.
// scope starts a message by saying in which, as in "on Kubernetes 1.29, ". It is empty if the thing is sure to hold on the node.
func (n Node) versions(holds func(minor int) bool) (scope string, isPossible bool) {
	if n.Minor == 0 {
		minors := coveredMinors(holds)
		return scopeOf(minors), len(minors) > 0
	}

	if !n.isCovered() {
		scope = fmt.Sprintf("udgen knows Kubernetes 1.%d to 1.%d, and if 1.%d is like them, ", FirstMinor, LastMinor, n.Minor)
	}
	return scope, holds(n.Minor)
}

func scopeOf(minors []int) string {
	if len(minors) == 0 || len(minors) == coveredCount {
		return ""
	}

	first, last := minors[0], minors[len(minors)-1]
	hasGap := last-first+1 > len(minors)
	switch {
	case first == last:
		return fmt.Sprintf("on Kubernetes 1.%d, ", first)
	case hasGap:
		return "on some versions of Kubernetes, "
	default:
		return fmt.Sprintf("on Kubernetes 1.%d to 1.%d, ", first, last)
	}
}

// givenName is the name of a flag or a feature gate that the user gave.
type givenName struct {
	// prefix comes before the name in a message.
	prefix, name string
	table        histories
	at           finding.Place
}

func flagNamed(name string, at finding.Place) givenName {
	return givenName{prefix: "the flag --", name: name, table: flagHistories, at: at}
}

func gateNamed(name string, at finding.Place) givenName {
	return givenName{prefix: "the feature gate ", name: name, table: gateHistories, at: at}
}

// checkName reports a name that the node's kubelet may lack. It is false if there is no point in checking the value.
// Without a version that the tables cover, only a name that is known to be removed is an error.
func (n Node) checkName(r *finding.Report, given givenName) bool {
	row := given.table.of(given.name)
	if row.isInEveryVersion() {
		return true
	}

	label := given.prefix + finding.Short(given.name)
	scope, isAbsent := n.versions(func(minor int) bool { return row.at(minor) == absent })

	removed := row.removedIn()
	isRemoved := removed != 0 && n.Minor >= removed
	willBeRemoved := removed != 0 && (n.Minor == 0 || !isAbsent)
	const removedFrom = "from Kubernetes 1.%d on, kubelet refuses to start with %s"

	switch {
	case row == "":
		r.Add(n.tableSeverity(), given.at, finding.KubeletUnknown, "%skubelet would not start: it does not know %s", scope, label).
			Hint("%s", finding.Suggest(given.name, given.table.names(n.minorOrLast()), "check it against kubelet --help"))
		return false

	case isRemoved:
		r.Errorf(given.at, finding.KubeletRemoved, removedFrom, removed, label).Hint("remove it")
		return false

	case willBeRemoved:
		r.Add(n.severityOfRemovalIn(removed), given.at, finding.KubeletRemoved, removedFrom, removed, label).Hint("remove it")
		return true

	case isAbsent:
		r.Add(n.tableSeverity(), given.at, finding.KubeletUnknown,
			"before Kubernetes 1.%s, kubelet refuses to start with %s", row.addedIn(), label).
			Hint("remove it, or give a later version in cluster.kubernetesVersion")
		return n.Minor == 0

	default:
		return true
	}
}

// severityOfRemovalIn keeps a removal that is a year or more away from failing --strict.
func (n Node) severityOfRemovalIn(minor int) finding.Severity {
	const versionsInAYear = 3

	if n.Minor != 0 && minor-n.Minor >= versionsInAYear {
		return finding.Note
	}
	return finding.Warning
}
