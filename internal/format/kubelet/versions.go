package kubelet

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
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

// versions says in which of the node's possible versions something holds.
// scope words that for a message, and is empty if it is sure to hold on the node.
func (n Node) versions(holds func(minor int) bool) (scope string, some bool) {
	if n.Minor != 0 {
		if !n.isCovered() {
			scope = fmt.Sprintf("udgen knows Kubernetes 1.%d to 1.%d, and if 1.%d is like them, ", FirstMinor, LastMinor, n.Minor)
		}
		return scope, holds(n.Minor)
	}
	var minors []int
	for minor := FirstMinor; minor <= LastMinor; minor++ {
		if holds(minor) {
			minors = append(minors, minor)
		}
	}
	switch last := lo.LastOrEmpty(minors); len(minors) {
	case 0, LastMinor - FirstMinor + 1:
	case 1:
		scope = fmt.Sprintf("on Kubernetes 1.%d, ", last)
	case last - minors[0] + 1:
		scope = fmt.Sprintf("on Kubernetes 1.%d to 1.%d, ", minors[0], last)
	default:
		scope = "on some versions of Kubernetes, "
	}
	return scope, len(minors) > 0
}

// named is a flag or a feature gate that the user gave.
type named struct {
	what, name string // "the flag --" and "max-pods"
	table      histories
	at         diag.Place
}

// checkName reports a name that the node's kubelet may lack, and is false if it does.
// Without a version that the tables cover, that is never more than a warning.
func (n Node) checkName(r *diag.Report, given named) bool {
	row := given.table.of(given.name)
	if strings.HasPrefix(string(row), strconv.Itoa(FirstMinor)+"=") && !strings.Contains(string(row), " ") {
		return true // every version has it
	}
	label := given.what + diag.Short(given.name)
	severity := lo.Ternary(n.isCovered(), diag.Error, diag.Warning)
	scope, isAbsent := n.versions(func(minor int) bool { return row.at(minor) == absent })
	switch removed := row.removedIn(); {
	case removed != 0 && n.Minor >= removed:
		r.Errorf(given.at, diag.KubeletRemoved, "from Kubernetes 1.%d on, kubelet refuses to start with %s", removed, label).
			Hint("remove it")
	case row == "":
		r.Add(severity, given.at, diag.KubeletUnknown, "%skubelet would not start: it does not know %s", scope, label).
			Hint("%s", diag.Suggest(given.name, given.table.names(cmp.Or(n.Minor, LastMinor)), "check it against kubelet --help"))
	case removed != 0 && (n.Minor == 0 || !isAbsent):
		r.Warnf(given.at, diag.KubeletRemoved, "from Kubernetes 1.%d on, kubelet refuses to start with %s", removed, label).
			Hint("remove it")
		return true
	case isAbsent:
		first, _, _ := strings.Cut(string(row), "=")
		r.Add(severity, given.at, diag.KubeletUnknown, "before Kubernetes 1.%s, kubelet refuses to start with %s", first, label).
			Hint("remove it, or give a later version in cluster.kubernetesVersion")
		return n.Minor == 0
	case row.at(n.Minor) == doubtful:
		r.Warnf(given.at, diag.KubeletRemoved, "Kubernetes 1.%d or 1.%d removed %s, and kubelet refuses to start with a gate that it lacks",
			LastMinor, LastMinor+1, label).
			Hint("remove it")
	default:
		return true
	}
	return false
}
