package nodegroup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
)

// AnswersTo reports whether name is the group's name, FILE:NAME, ENVIRONMENT:NAME, or empty.
func (g *Group) AnswersTo(name string) bool {
	return name == "" || name == g.Name || name == g.File+":"+g.Name || name == g.internal().FullName()
}

// Pick keeps the groups that answer to name. If none does, that is a finding.
func (in Input) Pick(name string) Input {
	all := in.Groups
	in.Groups = lo.Filter(all, func(g *Group, _ int) bool { return g.AnswersTo(name) })

	if len(in.Groups) == 0 && len(all) > 0 {
		var r finding.Report
		r.Errorf(finding.Place{}, finding.NoGroup, "there is no group called %q", name).Hint("the groups are %s", namesOf(all))
		in.Findings = slices.Concat(in.Findings, present.Findings(&r))
	}
	return in
}

// Only returns the input's one group. With none or several, the error wraps
// [userdata.Findings] that say so.
func (in Input) Only() (*Group, error) {
	if len(in.Groups) == 1 {
		return in.Groups[0], nil
	}

	var r finding.Report
	if len(in.Groups) > 1 {
		r.Errorf(finding.Place{}, finding.Ambiguous, "one group is needed, and the input has %d: %s", len(in.Groups), namesOf(in.Groups)).
			Hint("pick one with --name")
	}
	return nil, finding.Comparable(slices.Concat(in.Findings, present.Findings(&r)))
}

func namesOf(groups []*Group) string {
	const most = 50
	var names []string
	for _, g := range groups[:min(len(groups), most)] {
		names = append(names, g.ID())
	}
	if len(groups) > most {
		names = append(names, fmt.Sprintf("and %d more", len(groups)-most))
	}
	return strings.Join(names, ", ")
}
