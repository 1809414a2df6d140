package shell

import (
	"testing"

	"github.com/udgen/udgen/internal/diag"
)

func TestParseStopsOnce(t *testing.T) {
	for source, want := range map[string]int{
		"cat <<EOF &\n":         1,
		"cat <<EOF; true\ntext": 1,
		"if true; then\n":       1,
		"exit <<EOF":            0,
		"exit 0\n\"payload":     0,
		"exit 0; 'payload":      0,
	} {
		var r diag.Report
		Parse(&r, diag.Start(&diag.Source{}), "#!/bin/bash\n"+source)
		if len(r.Findings) != want {
			t.Errorf("%q: want %d problems, got %v", source, want, r.Findings)
		}
	}
}
