package diag_test

import (
	"testing"

	"github.com/udgen/udgen/internal/diag"
)

func TestAnErrorSurvivesAFloodOfWarnings(t *testing.T) {
	var r diag.Report
	for i := range 1000 {
		r.Warnf(diag.Item("taints", i), diag.TaintReserved, "a warning")
	}
	r.Errorf(diag.Setting("family"), diag.FamilyInvalid, "an error")
	if !r.Failed() || len(r.Findings) > 510 {
		t.Errorf("%d findings, and Failed is %t", len(r.Findings), r.Failed())
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"maxPods", "podsPerCore", "kubeReserved"}
	for name, want := range map[string]string{
		"max-pod": `did you mean "maxPods"?`, "KubeReserve": `did you mean "kubeReserved"?`, "zzz": "none",
	} {
		if got := diag.Suggest(name, known, "none").String(); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}
