package userdata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// faults lists the errors and warnings as "severity code:line", and all their text.
func faults(findings userdata.Findings) (brief []string, said string) {
	for _, f := range findings {
		if f.Severity != userdata.Note {
			brief = append(brief, strings.TrimSuffix(fmt.Sprintf("%s %s:%d", f.Severity, f.Code, f.Line), ":0"))
			said += f.Error() + "\n" + f.Hint + "\n"
		}
	}
	return brief, said
}

func wantFaults(t *testing.T, findings userdata.Findings, want []string, says ...string) {
	t.Helper()
	brief, said := faults(findings)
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

func render(t *testing.T, config userdata.Config) userdata.Result {
	t.Helper()
	result, err := userdata.Render(config)
	if err != nil {
		t.Fatalf("%v\nconfig: %+v", err, config)
	}
	return result
}

func inspect(t *testing.T, data string) userdata.Node {
	t.Helper()
	node, err := userdata.Inspect(data)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestCases(t *testing.T) {
	for _, c := range sample.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			result, err := userdata.Render(c.Config)
			wantFaults(t, result.Findings, c.Findings, c.Says...)
			if (err == nil) != c.Accepted() || (err != nil && result.Text+result.Base64 != "") {
				t.Fatalf("error %v with %d bytes of output", err, len(result.Text))
			}
			rest := result.Text
			for _, piece := range c.Has {
				var found bool
				if _, rest, found = strings.Cut(rest, piece); !found {
					t.Fatalf("%q is missing or out of order in:\n%s", piece, result.Text)
				}
			}
		})
	}
}
