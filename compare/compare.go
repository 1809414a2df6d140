// Package compare says what changes on a group's nodes, and whether the change would replace them.
// It is what udgen diff does, and makes no call to AWS. Its results hold secrets unmasked.
package compare

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Verdict says whether nodes would be replaced.
type Verdict string

const (
	// No is given only if udgen could look at everything.
	No Verdict = "no"
	// Maybe is for what depends on the account, and for what udgen could not read.
	Maybe Verdict = "maybe"
	// Yes is for a new launch template version, or a change for which Karpenter drifts nodes.
	Yes Verdict = "yes"
)

// Result is the outcome for one group.
type Result struct {
	// Name is the group's. It is empty in a last result that tells of files that could not be read.
	Name string
	// Different is also set by a change that replaces nothing.
	Different bool
	Replaced  Verdict
	// Reason explains Replaced, and Text lists the changes as udgen diff prints them.
	Reason, Text string
}

// Groups compares two versions of a group, either of which may be nil. A group with
// errors still gets a verdict, and its errors are among the findings.
func Groups(before, after *nodegroup.Group) (Result, userdata.Findings) {
	comparison, findings := diff.Groups(before, after)
	return resultOf(comparison, 0), findings
}

// Inputs pairs the groups of two inputs by name, and compares each pair. The error
// wraps [userdata.Findings], if neither input has a group.
func Inputs(before, after nodegroup.Input) ([]Result, userdata.Findings, error) {
	comparisons, findings, err := diff.Sources(inspect.Source{Input: before}, inspect.Source{Input: after}, "")
	return lo.Map(comparisons, resultOf), findings, err
}

func resultOf(c diff.Comparison, _ int) Result {
	return Result{
		Name:      c.Name,
		Different: c.Different,
		Replaced:  Verdict(c.Replacement),
		Reason:    c.Explanation,
		Text:      diff.Plain([]diff.Comparison{c}),
	}
}
