//go:build linux

package conformance

import (
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/udgen/udgen/internal/testing/sample"
)

func TestSARIFIsValid(t *testing.T) {
	printed := command(t, "udgen", "validate", "testdata/repository", "no such file", "-o", "sarif").in(sample.Root()).exits(t, 1)

	log := must(sarif.FromString(printed))(t)
	check(t, log.Validate())
	if len(log.Runs[0].Results) < 2 {
		t.Errorf("too few results:\n%s", printed)
	}

	withWrongLevel := must(sarif.FromString(strings.Replace(printed, `"level": "error"`, `"level": "fatal"`, 1)))(t)
	if withWrongLevel.Validate() == nil {
		t.Error("the schema takes any level")
	}
}
