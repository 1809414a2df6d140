package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// Base64 is shown in the place of a resource's user data.
const Base64 = "(base64)"

// Effect is what one change of a resource does to running nodes, and why.
type Effect struct {
	Verdict Verdict
	Reason  string
}

// InPlace is the effect of a change that needs no new instance.
var InPlace = Effect{Verdict: No}

// Stays is the effect of a change that does not reach running nodes.
func Stays(reason string) Effect { return Effect{Verdict: No, Reason: reason} }

// MayReplace is the effect of a change that udgen cannot follow to its end.
func MayReplace(reason string) Effect { return Effect{Verdict: Maybe, Reason: reason} }

// Replaces is the effect of a change that replaces nodes.
func Replaces(reason string) Effect { return Effect{Verdict: Yes, Reason: reason} }

// UnlessUnknown takes back a yes for a field whose value may turn out to be the same.
func (e Effect) UnlessUnknown(field Change) Effect {
	old, now := lo.FromPtr(field.Old), lo.FromPtr(field.New)
	differsOnlyInHoles := text.HasHole(old+now) && text.WithoutHoles(old) == text.WithoutHoles(now)
	mayBeEqual := differsOnlyInHoles || text.IsOnlyHoles(old) || text.IsOnlyHoles(now)

	if e.Verdict == Yes && mayBeEqual {
		return MayReplace(field.Name + " depends on a value that udgen does not know")
	}
	return e
}

// Strongest is the effect that comes nearest to replacing nodes. There must be at least one.
func Strongest(effects []Effect) Effect {
	verdicts := []Verdict{No, Maybe, Yes}
	return slices.MaxFunc(effects, func(a, b Effect) int { return slices.Index(verdicts, a.Verdict) - slices.Index(verdicts, b.Verdict) })
}

// Explain is [Reasons.Decide] for the reasons of effects, which need no lead.
func (r Reasons) Explain(differences Set) Outcome {
	stay := cmp.Or(strings.Join(lo.Compact(r[No]), ", "), "nothing changes that needs a new instance")
	return r.Decide(differences, map[Verdict]string{No: stay})
}
