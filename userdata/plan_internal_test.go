package userdata

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
)

// watchful fails the test if an encoder changes the plan that it is given.
type watchful struct {
	family.Codec
	family.Encoder
	t *testing.T
}

func (w watchful) NewEncoder() family.Encoder { return watchful{w.Codec, w.Codec.NewEncoder(), w.t} }

func (w watchful) Write(r *finding.Report, plan family.Plan) family.Output {
	before, _ := json.Marshal(plan)
	output := w.Encoder.Write(r, plan)
	if after, err := json.Marshal(plan); err != nil || !bytes.Equal(before, after) {
		w.t.Errorf("%s changed its plan (%v):\n%s\n%s", plan.Family, err, before, after)
	}
	return output
}

func TestEncodersLeaveThePlanAlone(t *testing.T) {
	plain := codecs
	defer func() { codecs = plain }()
	codecs = lo.Map(plain, func(codec namedCodec, _ int) namedCodec {
		return namedCodec{codec.name, watchful{Codec: codec.Codec, t: t}}
	})
	for _, name := range family.GeneratedNames() {
		_, err := Render(Config{
			Family: Family(name), AllowPlaceholders: true, Labels: map[string]string{"b": "1", "a": "2"},
			Taints: []Taint{{Key: "z", Effect: NoSchedule}, {Key: "a", Effect: NoExecute}},
			Kubelet: Kubelet{
				"imageGCHighThresholdPercent": 90, "imageMinimumGCAge": "90s", "systemReserved": map[string]string{"cpu": "1"},
			},
		})
		if err != nil {
			t.Error(err)
		}
	}
}
