package manifest_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
)

func TestParseVariables(t *testing.T) {
	for line, want := range map[string]string{
		"A=ml # the owner":            "ml",
		"A=ml\t# the owner":           "ml",
		`A="eu west"  # it's "new"`:   "eu west",
		`A='eu' # 'west'`:             "eu",
		"A= # not set yet":            "",
		"A=a#1":                       "a#1",
		"A=#fff":                      "#fff",
		`A="room # 4"`:                "room # 4",
		`A="room # 4" # moves`:        "room # 4",
		`A="say \"hi\" # twice"`:      `say \"hi\" # twice`,
		`A="C:\temp\"`:                `C:\temp\`,
		`A="{"colour": "#fff"}"`:      `{"colour": "#fff"}`,
		"export A = two words \r":     "two words",
		"A=pa$word":                   "pa$word",
		"A=it's # an open apostrophe": "it's",
	} {
		var r diag.Report
		if got := manifest.ParseVariables(&r, diag.Place{}, line+"\n")["A"]; got != want || r.Failed() {
			t.Errorf("%s gives %q and %v, not %q", line, got, r.Findings, want)
		}
	}
}

func TestAVarFileMayReachTheLimitButNotPassIt(t *testing.T) {
	for size, fails := range map[int]bool{tree.MaxFile: false, tree.MaxFile + 1: true} {
		var r diag.Report
		manifest.ParseVariables(&r, diag.Place{}, strings.Repeat("#", size))
		if r.Failed() != fails {
			t.Errorf("%d bytes give %v", size, r.Findings)
		}
	}
}

func TestVariablesCannotTakeAFilePastTheLimit(t *testing.T) {
	options := manifest.Options{Variables: map[string]string{"A": strings.Repeat("x", 1<<20)}}
	for uses, fails := range map[int]bool{1: false, 32: true, 100_000: true} {
		input := strings.NewReader("a:\n" + strings.Repeat("- ${A}\n", uses))
		found := manifest.Read(files.System{Stdin: input}, []string{"-"}, options)[0].Findings
		if hasFailed := len(found) == 1 && found[0].Code == diag.Limit; hasFailed != fails {
			t.Errorf("%d uses give %v", uses, found)
		}
	}
}
