// Package diff says what changes on a node between two inputs, and whether the
// change would replace the nodes.
package diff

import (
	"cmp"

	"github.com/aymanbagabas/go-udiff"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// Text is a script or document that differs.
type Text struct {
	Name string `json:"name"`
	Diff string `json:"diff"`
	// before and after are kept for masking, as a hunk alone does not show what in it is a secret.
	before, after string
}

func textOf(name, before, after string) Text {
	return Text{Name: name, Diff: Unified(name, before, after), before: before, after: after}
}

// Unified is a unified diff, or "" for equal texts.
func Unified(name, before, after string) string {
	return udiff.Unified("a/"+name, "b/"+name, before, after)
}

// Comparison is the outcome for one group.
type Comparison struct {
	Name        string          `json:"name"`
	Different   bool            `json:"different"`
	BytesDiffer bool            `json:"bytesDiffer"`
	Changes     []change.Change `json:"changes"`
	Scripts     []Text          `json:"scripts"`
	Replacement change.Verdict  `json:"replacement"`
	Explanation string          `json:"explanation"`
	// Budgets are a NodePool's disruption budgets, if its nodes may be replaced.
	Budgets string `json:"budgets,omitempty"`
	// Consequences are sentences on what the changes mean for pods.
	Consequences []string `json:"consequences,omitempty"`
}

func comparisonOf(name string, outcome change.Outcome) Comparison {
	outcome = text.WithHolesShown(outcome) // whichever tool it comes from

	c := Comparison{
		Name:        name,
		Different:   !outcome.IsEmpty(),
		Changes:     append([]change.Change{}, outcome.Changes...),
		Scripts:     []Text{},
		Replacement: outcome.Verdict,
		Explanation: outcome.Explanation,
		Budgets:     outcome.Budgets,

		Consequences: consequencesOf(outcome.Changes),
	}

	for _, t := range outcome.Texts {
		c.Scripts = append(c.Scripts, textOf(t.Name, t.Before, t.After))
	}
	return c
}

// Compare works out the difference. A nil side is a group that is added or removed.
func Compare(name string, a, b *Side) Comparison {
	switch {
	case a == nil:
		added := change.Set{Changes: []change.Change{{Kind: "group", Name: name, New: new("added")}}}
		return comparisonOf(name, change.Outcome{Set: added, Verdict: change.No, Explanation: "the group is new"})
	case b == nil:
		removed := change.Set{Changes: []change.Change{{Kind: "group", Name: name, Old: new("removed")}}}
		return comparisonOf(name, change.Outcome{Set: removed, Verdict: change.Yes, Explanation: a.onRemoval()})
	}

	p := newPair(a, b)
	faults := change.Between("finding", a.faultsByCode(), b.faultsByCode())
	outcome, bytesDiffer := p.judge(len(faults) > 0)

	// Some settings leave no trace in the user data while their value is not known.
	hasUnknownValue := a.hasUnknownValue() || b.hasUnknownValue()
	if hasUnknownValue && outcome.IsEmpty() && areGroups(a, b) {
		outcome.Set = onNode(a.asWritten(), b.asWritten()).Without(change.Launch)
	}
	outcome.Changes = append(outcome.Changes, faults...)

	c := comparisonOf(name, outcome)
	c.BytesDiffer = bytesDiffer
	c.Different = c.Different || bytesDiffer

	if !p.isRendered && p.rollout == nil {
		c.doubt("a side has errors and cannot be rendered")
	}
	if p.rollout == nil && (a.hidesBootstrap() || b.hidesBootstrap()) {
		c.doubt("one side has a bootstrap script of its own, which is not compared")
	}
	if _, isByName := p.rollout.(byName); isByName && c.Different {
		return c
	}

	if hasUnknownValue {
		c.doubt("some values are not known")
	}
	if hasUnknownValue && c.Replacement == change.Yes && differsOnlyInVariables(outcome.Set) {
		c.Replacement = change.Maybe
		c.Explanation = "udgen cannot tell, as a variable may have the same value as the other side"
	}
	return c
}

func differsOnlyInVariables(differences change.Set) bool {
	mayBeEqual := func(c change.Change) bool {
		return c.Old != nil && c.New != nil && (manifest.HasVariable(*c.Old) || manifest.HasVariable(*c.New))
	}
	differences = text.WithHolesShown(differences)
	return len(differences.Texts) == 0 && len(differences.Changes) > 0 && lo.EveryBy(differences.Changes, mayBeEqual)
}

// pair is two sides that both exist.
type pair struct {
	before, after *Side
	// isRendered is false if either side has no user data, so that both hold their settings as they are written.
	isRendered bool
	// rollout is nil unless one tool replaces the nodes of both sides.
	rollout group.Rollout
}

func newPair(a, b *Side) pair {
	p := pair{before: a, after: b, isRendered: a.isRendered() && b.isRendered()}
	if !p.isRendered {
		p.before, p.after = a.asWritten(), b.asWritten()
	}

	if a.rollout() == b.rollout() {
		p.rollout = a.rollout()
	}
	return p
}

func (p pair) judge(haveOtherFaults bool) (outcome change.Outcome, bytesDiffer bool) {
	bytesDiffer = p.isRendered && p.before.Node.Text != p.after.Node.Text

	if p.rollout == nil {
		// Text is unwrapped, so the same text with other faults was packed differently.
		bytesDiffer = bytesDiffer || (p.isRendered && haveOtherFaults)
		return judgeByTemplate(p.before, p.after, onNode(p.before, p.after), bytesDiffer), bytesDiffer
	}

	before, after := p.before.Group, p.after.Group
	if !p.rollout.ShowsUserData(before) || !p.rollout.ShowsUserData(after) {
		return p.rollout.Judge(before, after, change.Set{}), false
	}
	return p.rollout.Judge(before, after, onNode(p.before, p.after)), bytesDiffer
}

// byName is a rollout that goes by a group's name, so that no unknown value on the node can change its verdict.
type byName interface {
	// HidesBootstrap reports whether the nodes boot with a script that the group's rendered user data lacks.
	HidesBootstrap(g *group.Group) bool
}

// byObject is a rollout whose groups are objects in the cluster, which the API server updates and deletes.
type byObject interface {
	// CheckUpdate reports the edits that are refused, although either version is valid.
	CheckUpdate(r *finding.Report, before, after *group.Group)
	// OnRemoval says what becomes of the nodes of a group that is deleted, or is "".
	OnRemoval(g *group.Group) string
}

func (s *Side) onRemoval() string {
	const usual = "the group is gone, and its nodes with it"

	if rollout, isByObject := s.rollout().(byObject); isByObject {
		return cmp.Or(rollout.OnRemoval(s.Group), usual)
	}
	return usual
}

func (s *Side) hidesBootstrap() bool {
	rollout, isByName := s.rollout().(byName)
	return isByName && rollout.HidesBootstrap(s.Group)
}

// doubt takes back a verdict of no, for something that udgen could not look at.
func (c *Comparison) doubt(why string) {
	if c.Replacement == change.No {
		c.Different = true
		c.Replacement = change.Maybe
		c.Explanation = "udgen cannot tell, as " + why
	}
}
