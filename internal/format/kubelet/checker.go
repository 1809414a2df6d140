package kubelet

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/unknown"
)

const windows = "windows"

// Node is what the rules need to know of the image and the cluster.
type Node struct {
	Minor int    // of Kubernetes; 0 if unknown
	OS    string // as in the label kubernetes.io/os; empty if unknown
	// Nodeadm images set both reserved cgroups whatever else is set, and from
	// 1.34 a shutdown grace period.
	Nodeadm bool
	// ReservedCgroups is true where the image sets the two reserved cgroups.
	ReservedCgroups bool
	// CgroupV1 is true where the image cannot have version 2.
	CgroupV1 bool
	// OwnGates is true where the image writes kubelet's configuration from settings of its own, with the gates that they need.
	OwnGates bool
	// UserData is the text of the user's documents.
	UserData []string
}

// Mentions counts how often the user's data names a path, which it may then create.
func (n Node) Mentions(path string) int {
	return lo.SumBy(n.UserData, func(document string) int { return strings.Count(document, path) })
}

// Check reports what in the effective settings would stop kubelet. flagged are those that arrive as flags.
func (n Node) Check(r *diag.Report, effective, flagged Set) {
	c := checker{n, r, effective, flagged}
	c.set = effective.Without(func(setting *Setting) bool { return !c.exists(setting) })
	for _, setting := range c.set {
		if !unknown.In(setting.Value.Text) && c.zeroValue(setting) {
			c.gatedField(setting)
			c.value(setting)
			c.dependsOnNode(setting)
		}
	}
	c.imageGates()
	c.imageGC()
	c.reservations()
	c.shutdown()
	c.ports()
	c.dependencies()
	c.cpuManager()
	c.memoryManager()
}

type checker struct {
	Node
	report       *diag.Report
	set, flagged Set
}

func (c checker) isFlag(setting *Setting) bool { return c.flagged.Find(setting.Key) != nil }

// exists is false for a setting that the node's kubelet lacks, which it reports.
func (c checker) exists(setting *Setting) bool {
	if c.isFlag(setting) {
		return c.checkName(c.report, named{"the flag --", setting.Of.Flag, flagHistories, setting.At})
	}
	if c.Minor == 0 {
		return true
	}
	row := fieldHistories.of(setting.Field)
	if row == "" || row.at(c.Minor) != absent {
		return true
	}
	first, _, _ := strings.Cut(string(row), "=")
	c.ignored(setting, "kubelet 1.%d ignores %s, which came in 1.%s", c.Minor, setting.Field, first).Hint("remove it until the upgrade")
	return false
}

func (c checker) fail(setting *Setting, format string, args ...any) *diag.Finding {
	return c.report.Errorf(setting.At, diag.KubeletInvalid, "kubelet would not start: "+format, args...)
}

// failIn is fail for a rule of some versions. Unless the node is sure to be of one, it only warns.
func (c checker) failIn(fails func(minor int) bool, setting *Setting, format string, args ...any) *diag.Finding {
	scope, some := c.versions(fails)
	if !some {
		return new(diag.Finding)
	}
	finding := c.fail(setting, format, args...)
	// A rule of every version that the tables cover is taken to hold beyond them.
	if anywhere, holds := (Node{}).versions(fails); scope != "" && (anywhere != "" || !holds) {
		finding.Severity, finding.Message = diag.Warning, scope+finding.Message
	}
	return finding
}

func (c checker) mayFail(setting *Setting, format string, args ...any) *diag.Finding {
	return c.report.Warnf(setting.At, diag.DependsOnNode, "the node may not join: "+format, args...)
}

func (c checker) ignored(setting *Setting, format string, args ...any) *diag.Finding {
	return c.report.Warnf(setting.At, diag.KubeletIgnored, format, args...)
}

func (c checker) want(setting *Setting, ok bool, wanted string) {
	if !ok {
		c.fail(setting, "%s must be %s, not %q", setting.Key, wanted, diag.Short(setting.Value.Inline())).Hint("give %s", wanted)
	}
}

func (c checker) knownKey(setting *Setting, known []string) {
	if !slices.Contains(known, setting.Entry) && !unknown.In(setting.Entry) {
		c.fail(setting, "%s has no key %q", setting.Field, diag.Short(setting.Entry)).
			Hint("%s", diag.Suggest(setting.Entry, known, "its keys are "+strings.Join(known, ", ")))
	}
}

// known returns a setting unless it is missing or known only at boot.
func (c checker) known(field string) *Setting {
	if setting := c.set.Get(field); setting != nil && !unknown.In(setting.Value.Text) {
		return setting
	}
	return nil
}

// text is a field's value, or else its default.
func (c checker) text(field, fallback string) string {
	if setting := c.set.Get(field); setting != nil {
		return setting.Value.Text
	}
	return fallback
}

func (c checker) duration(field string, fallback time.Duration) (time.Duration, *Setting) {
	setting := c.known(field)
	if setting == nil {
		return fallback, nil
	}
	value, _ := time.ParseDuration(setting.Value.Text)
	return value, setting
}

// knownItems are those of a list that are not known only at boot.
func knownItems(setting *Setting) []string {
	return slices.DeleteFunc(setting.Value.Strings(), unknown.In)
}

// isZero reports whether a value is the zero of its type in Go.
func isZero(setting *Setting) bool {
	switch value := setting.Value.Text; setting.Of.Type {
	case Duration:
		duration, err := time.ParseDuration(value)
		return err == nil && duration == 0
	case Int32, Int64, Float:
		return value == "0"
	case Bool:
		return value == "false"
	default:
		return value == "" && len(setting.Value.Children) == 0
	}
}
