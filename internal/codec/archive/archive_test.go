package archive_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
)

func TestInspectReportsLosses(t *testing.T) {
	expect.Losses{
		"script sorts after the bootstrap": {
			Data:    sample.Archive(sample.ScriptPart("setup.sh", "#!/bin/sh\ndate\n"), sample.ScriptPart("", sample.PlainCall)),
			Finding: "warning script-order:5", Says: "setup.sh",
		},
		"text outside ASCII": {
			Data:    sample.Archive(sample.ScriptPart("", sample.PlainCall+"echo é\n")),
			Finding: "warning encoding:9", Says: "mangles",
		},
		"blank line before the headers": {
			Data:    "\n" + sample.Archive(sample.ScriptPart("", sample.PlainCall)),
			Finding: "error mime-invalid:1", Says: "white space",
		},
		"no bootstrap": {
			Data:    "#!/bin/sh\ndate\n",
			Finding: "warning bootstrap-missing:1", Says: "joins",
		},
	}.Check(t)
}
