// Package expect holds the assertions that the tests of user data share.
package expect

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// Brief lists the errors and warnings as "severity code:line", and all their text.
func Brief(findings userdata.Findings) (brief []string, said string) {
	return briefOf(findings, func(f userdata.Finding) bool { return f.Severity != userdata.Note })
}

// Findings compares the errors and warnings with want, and looks for pieces of their text.
func Findings(t *testing.T, findings userdata.Findings, want []string, says ...string) {
	t.Helper()
	brief, said := Brief(findings)
	if difference := cmp.Diff(want, brief); difference != "" {
		t.Errorf("findings (-want +got):\n%s%s", difference, said)
	}
	for _, piece := range says {
		if !strings.Contains(said, piece) {
			t.Errorf("the findings do not say %q:\n%s", piece, said)
		}
	}
	for _, f := range findings {
		if f.Severity != userdata.Note && f.Hint == "" {
			t.Errorf("no remedy for %v", f)
		}
	}
}

// Rendered renders a config that must be valid.
func Rendered(t *testing.T, config userdata.Config) userdata.Result {
	t.Helper()
	result, err := userdata.Render(config)
	if err != nil {
		t.Fatalf("%v\nconfig: %+v", err, config)
	}
	return result
}

// Inspected reads user data that must be readable.
func Inspected(t *testing.T, data string) userdata.Node {
	t.Helper()
	node, err := userdata.Inspect(data)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

// Cases renders the sample cases of one codec's families.
func Cases(t *testing.T, codec string) {
	cases := slices.DeleteFunc(sample.Cases(), func(c sample.Case) bool { return family.Of(c.Config.Family).Codec != codec })
	if len(cases) < 10 {
		t.Fatalf("only %d cases for %s", len(cases), codec)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			result, err := userdata.Render(c.Config)
			Findings(t, result.Findings, c.Findings, c.Says...)
			if (err == nil) != c.Accepted() || (err != nil && result.Text+result.Base64 != "") {
				t.Fatalf("error %v with %d bytes of output", err, len(result.Text))
			}
			rest := result.Text
			for _, piece := range c.Has {
				var found bool
				_, rest, found = strings.Cut(rest, piece)
				if !found {
					t.Fatalf("%q is missing or out of order in:\n%s", piece, result.Text)
				}
			}
		})
	}
}

// Equal compares two values. The order of taints does not count.
func Equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty(),
		cmpopts.SortSlices(func(a, b userdata.Taint) bool { return a.String() < b.String() })); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

// JSON spells kubelet fields so that their Go types do not count.
func JSON(fields userdata.Kubelet) string {
	encoded, _ := json.Marshal(fields)
	return string(encoded)
}

// Scripts returns the user's own code of one stage.
func Scripts(node userdata.Node, stage userdata.Stage) (scripts []string) {
	for _, piece := range inspect.Pieces(node) {
		if piece.Stage == stage {
			scripts = append(scripts, piece.Content)
		}
	}
	return scripts
}

// Registers checks user data in another tool's style. It must be of the family, have
// the sample cluster's details, the label team=ml, the taint gpu=yes:NoSchedule and 58 pods.
func Registers(t *testing.T, name userdata.Family, data string) {
	t.Helper()
	if !packing.IsGzip(data) {
		data = sample.WithCluster(data)
	}
	node, cluster := Inspected(t, data), sample.Cluster()
	cluster.ServiceCIDR, cluster.DNS = node.Cluster.ServiceCIDR, []string{"10.100.0.10"}
	Findings(t, node.Findings, nil)
	Equal(t, "family", name, node.Family)
	Equal(t, "cluster", cluster, node.Cluster)
	Equal(t, "labels", map[string]string{"team": "ml"}, node.Labels)
	Equal(t, "taints", sample.Taints("gpu=yes:NoSchedule"), node.Taints)
	Equal(t, "kubelet", `{"maxPods":58}`, JSON(node.Kubelet))
}

// Losses maps a name to user data, the one finding that Inspect gives for it, and a piece of its text.
type Losses map[string]struct{ Data, Finding, Says string }

// Check runs each as a subtest.
func (losses Losses) Check(t *testing.T) {
	for name, loss := range losses {
		t.Run(name, func(t *testing.T) {
			Findings(t, Inspected(t, sample.WithCluster(loss.Data)).Findings, []string{loss.Finding}, loss.Says)
		})
	}
}
