package nodegroup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/userdata"
)

// AnswersTo reports whether name is the group's name, FILE:NAME, or empty.
func (g *Group) AnswersTo(name string) bool {
	return name == "" || name == g.Name || name == g.File+":"+g.Name
}

// Pick keeps the groups that answer to name. If none does, that is a finding.
func (in Input) Pick(name string) Input {
	all := in.Groups
	in.Groups = slices.DeleteFunc(slices.Clone(all), func(g *Group) bool { return !g.AnswersTo(name) })
	if len(in.Groups) == 0 && len(all) > 0 {
		in.Findings = append(slices.Clip(in.Findings), userdata.Finding{
			Severity: userdata.Error, Code: diag.NoGroup, Message: fmt.Sprintf("there is no group called %q", name),
			Hint: "the groups are " + namesOf(all),
		})
	}
	return in
}

// Only returns the input's one group. With none or several, the error wraps
// [userdata.Findings] that say so.
func (in Input) Only() (*Group, error) {
	switch {
	case len(in.Groups) == 1:
		return in.Groups[0], nil
	case len(in.Groups) == 0:
		return nil, diag.Comparable(in.Findings)
	}
	return nil, diag.Comparable(append(slices.Clip(in.Findings), userdata.Finding{
		Severity: userdata.Error, Code: diag.Ambiguous, Hint: "pick one with --name",
		Message: fmt.Sprintf("one group is needed, and the input has %d: %s", len(in.Groups), namesOf(in.Groups)),
	}))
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
