// Package change is what differs between two versions of a group, and whether that replaces its nodes.
package change

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// The kinds of change that a tool may also show in its own fields.
const (
	Label   = "label"
	Kubelet = "kubelet"
	Launch  = "launch"
)

// Change is one value that differs. Old or New is nil where it is not set.
type Change struct {
	Kind string  `json:"kind"`
	Name string  `json:"name"`
	Old  *string `json:"old"`
	New  *string `json:"new"`
}

// Between lists the values that differ, by name.
func Between(kind string, before, after map[string]string) []Change {
	var all []Change
	for _, name := range slices.Sorted(slices.Values(lo.UniqKeys(before, after))) {
		old, wasSet := before[name]
		now, isSet := after[name]
		if wasSet == isSet && old == now {
			continue
		}

		c := Change{Kind: kind, Name: name}
		if wasSet {
			c.Old = &old
		}
		if isSet {
			c.New = &now
		}
		all = append(all, c)
	}
	return all
}

// Text is a script or document that differs.
type Text struct{ Name, Before, After string }

// Set is all that differs.
type Set struct {
	Changes []Change
	Texts   []Text
}

// IsEmpty reports whether nothing differs.
func (s Set) IsEmpty() bool { return len(s.Changes) == 0 && len(s.Texts) == 0 }

// Without returns the set less the changes of one kind.
func (s Set) Without(kind string) Set {
	s.Changes = lo.Reject(s.Changes, func(c Change, _ int) bool { return c.Kind == kind })
	return s
}

// Verdict says whether nodes would be replaced.
type Verdict string

// Maybe is for what depends on the account, such as the images that a selector matches, and for what udgen could not read.
const (
	No    Verdict = "no"
	Maybe Verdict = "maybe"
	Yes   Verdict = "yes"
)

// NewTemplate is the reason for which most nodes are replaced.
const NewTemplate = "the launch template changes"

// Outcome is what a change does to running nodes.
type Outcome struct {
	Set
	Verdict     Verdict
	Explanation string
	// Budgets limit how many nodes are replaced at a time, if the tool has any.
	Budgets string
}

// Reasons collects what speaks for each verdict.
type Reasons map[Verdict][]string

// Add records a reason, once.
func (r Reasons) Add(verdict Verdict, reason string) {
	if !slices.Contains(r[verdict], reason) {
		r[verdict] = append(r[verdict], reason)
	}
}

// Decide takes the strongest verdict that has a reason, and puts that verdict's lead before its reasons.
func (r Reasons) Decide(differences Set, leads map[Verdict]string) Outcome {
	for _, verdict := range []Verdict{Yes, Maybe} {
		if len(r[verdict]) > 0 {
			return Outcome{Set: differences, Verdict: verdict, Explanation: leads[verdict] + strings.Join(r[verdict], ", ")}
		}
	}
	return Outcome{Set: differences, Verdict: No, Explanation: leads[No]}
}
