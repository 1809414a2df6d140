package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/userdata"
)

func TestVerdictsOfTheRealKubelets(t *testing.T) {
	verdicts, err := sweep.ReadVerdicts()
	if err != nil {
		t.Fatal(err)
	}
	if len(verdicts) < 400 {
		t.Errorf("%s has only %d verdicts", sweep.VerdictsFile, len(verdicts))
	}

	exceptions, err := sweep.Exceptions()
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range verdicts.Cases() {
		config, err := c.Config(sample.Cluster())
		if err != nil {
			t.Fatalf("%s: %v", c, err)
		}

		result, _ := userdata.Render(config) // its error is among the findings
		if err := sweep.Disagreement(result.Findings, verdicts[c] == sweep.Joins, exceptions[c.Input]); err != nil {
			t.Errorf("%s: %v", c, err)
		}
	}
}
