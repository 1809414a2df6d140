package kubelet

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// Taint is a node taint and where it was set.
type Taint struct {
	Key, Value, Effect string
	At                 finding.Place
}

// Effects are the effects that a taint may have.
var Effects = []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}

func (t Taint) String() string {
	pair := t.Key
	if t.Value != "" {
		pair += "=" + t.Value
	}

	if t.endsInHole() && t.Effect == t.lastPiece() {
		return pair // as CutTaint got it
	}
	return pair + ":" + t.Effect
}

// lastPiece is the value, or the key if there is no value.
func (t Taint) lastPiece() string { return cmp.Or(t.Value, t.Key) }

func (t Taint) endsInHole() bool { return text.HasHole(t.lastPiece()) }

// CutTaint cuts key=value:Effect into its pieces, and leaves all checks to Check.
// A hole may hold the effect, which is then the piece with that hole.
func CutTaint(s string) Taint {
	pair, effect, hasEffect := strings.Cut(s, ":")
	key, value, _ := strings.Cut(pair, "=")

	taint := Taint{Key: key, Value: value, Effect: effect}
	if !hasEffect && taint.endsInHole() {
		taint.Effect = taint.lastPiece()
	}
	return taint
}

// SyntaxError says what is wrong with the taint, or is nil.
func (t Taint) SyntaxError() error {
	if err := pairError(t.Key, t.Value); err != nil {
		return err
	}
	if !slices.Contains(Effects, t.Effect) && !unknown.In(t.Effect) {
		return errors.New("its effect must be NoSchedule, PreferNoSchedule or NoExecute")
	}
	return nil
}

// Check reports a taint that kubelet or the API server would refuse.
func (t Taint) Check(r *finding.Report) bool {
	err := t.SyntaxError()
	if err == nil {
		return true
	}

	hint := "write key=value:Effect or key:Effect"
	if !slices.Contains(Effects, t.Effect) {
		hint = finding.Suggest(t.Effect, Effects, hint).String()
	}

	written := strings.TrimSuffix(t.String(), ":")
	r.Errorf(t.At, finding.TaintInvalid, "the node cannot register with the taint %q: %v", finding.Short(written), err).Hint("%s", hint)
	return false
}
