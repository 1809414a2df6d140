package userdata

import (
	"fmt"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// Effect is what a taint does to pods that do not tolerate it. EKS's spellings,
// such as NO_SCHEDULE, are accepted too.
type Effect string

// The effects.
const (
	NoSchedule       Effect = "NoSchedule"
	PreferNoSchedule Effect = "PreferNoSchedule"
	NoExecute        Effect = "NoExecute"
)

// Taint is a node taint. Its key and effect identify it.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect Effect `json:"effect"`
}

// ParseTaint reads kubectl's form, key=value:Effect or key:Effect.
func ParseTaint(s string) (Taint, error) {
	taint := publicTaint(kubelet.CutTaint(s)).placed(diag.Place{})
	if err := taint.SyntaxError(); err != nil {
		return Taint{}, fmt.Errorf("invalid taint %q: %w", diag.Short(s), err)
	}
	return publicTaint(taint), nil
}

// String is the form that ParseTaint reads.
func (t Taint) String() string { return t.placed(diag.Place{}).String() }

func (t Taint) placed(at diag.Place) kubelet.Taint {
	switch t.Effect {
	case "NO_SCHEDULE":
		t.Effect = NoSchedule
	case "PREFER_NO_SCHEDULE":
		t.Effect = PreferNoSchedule
	case "NO_EXECUTE":
		t.Effect = NoExecute
	}
	return kubelet.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect), At: at}
}

func publicTaint(t kubelet.Taint) Taint { return Taint{t.Key, t.Value, Effect(t.Effect)} }
