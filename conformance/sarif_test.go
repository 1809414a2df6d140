//go:build linux

package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/udgen/udgen/internal/testing/sample"
)

// sarifSchema is OASIS's, from go-sarif's source. That package's own Validate judges the log only after it has encoded it anew.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	module := command(t, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3").
		in(filepath.Join(sample.Root(), "conformance")).
		exits(t, 0)
	source := must(os.ReadFile(filepath.Join(strings.TrimSpace(module), "pkg/report/v210/sarif/schema.go")))(t)

	inBackquotes := strings.Split(string(source), "`")[1]
	return must(gojsonschema.NewSchema(gojsonschema.NewStringLoader(inBackquotes)))(t)
}

func TestSARIFIsValid(t *testing.T) {
	printed := command(t, "udgen", "validate", "testdata/repository", "no such file", "-o", "sarif").exits(t, 1)
	if log := must(sarif.FromString(printed))(t); len(log.Runs[0].Results) < 2 {
		t.Errorf("too few results:\n%s", printed)
	}

	schema := sarifSchema(t)
	faultsOf := func(log string) []gojsonschema.ResultError {
		return must(schema.Validate(gojsonschema.NewStringLoader(log)))(t).Errors()
	}

	if faults := faultsOf(printed); len(faults) > 0 {
		t.Error(faults)
	}
	if withWrongLevel := strings.Replace(printed, `"level": "error"`, `"level": "fatal"`, 1); len(faultsOf(withWrongLevel)) == 0 {
		t.Error("the schema takes any level")
	}
}
