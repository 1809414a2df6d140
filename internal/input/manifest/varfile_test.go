package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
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
		"A=pa$WORD":                   "pa$WORD",
		`A="${HOME}\new"`:             `${HOME}\new`,
		`A={"a": "b"}`:                `{"a": "b"}`,
		`A="a" b`:                     `"a" b`,
		`A=""`:                        "",
		"A=it's # an open apostrophe": "it's",
	} {
		var r finding.Report
		if got := manifest.ParseVariables(&r, finding.Place{}, line+"\n")["A"]; got != want || r.Failed() {
			t.Errorf("%s gives %q and %v, not %q", line, got, present.Findings(&r), want)
		}
	}
}

func TestVarFileRules(t *testing.T) {
	check := expect.InText(func(r *finding.Report, at finding.Place, content string) { manifest.ParseVariables(r, at, content) })
	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "no =", Wrong: "A=1\nB 2", Want: "error syntax:2", Says: "does not set a variable", Right: "A=1\nB=2"},
		{Name: "a bad name", Wrong: "A-B=1", Want: "error syntax:1", Says: "does not set a variable", Right: "A_B=1"},
		{Name: "an open double quote", Wrong: "A=1\nB=\"x", Want: "error syntax:2", Says: "B has no closing quote", Right: "A=1\nB=\"x\""},
		{Name: "an open single quote", Wrong: `A='x"`, Want: "error syntax:1", Says: "no closing quote", Right: `A='x"'`},
		{Name: "only a quote", Wrong: `A="`, Want: "error syntax:1", Says: "no closing quote", Right: `A=""`},
		{Name: "an escaped quote", Wrong: `A="x\"y`, Want: "error syntax:1", Says: "no closing quote", Right: `A="x\"y"`},
	})
}

func TestAVarFileErrorQuotesNoValue(t *testing.T) {
	var r finding.Report
	manifest.ParseVariables(&r, finding.Start(&finding.Source{Name: "prod.env"}), "A=\"hunter2\nB hunter2\n")

	if found := present.Findings(&r); len(found) != 2 || strings.Contains(fmt.Sprintf("%#v", found), "hunter2") {
		t.Errorf("%#v", found)
	}
}

func TestAVarFileMayReachTheLimitButNotPassIt(t *testing.T) {
	for size, fails := range map[int]bool{tree.MaxFile: false, tree.MaxFile + 1: true} {
		var r finding.Report
		manifest.ParseVariables(&r, finding.Place{}, strings.Repeat("#", size))
		if r.Failed() != fails {
			t.Errorf("%d bytes give %v", size, present.Findings(&r))
		}
	}
}

func TestVariablesCannotTakeAFilePastTheLimit(t *testing.T) {
	options := manifest.Options{Variables: map[string]string{"A": strings.Repeat("x", 1<<20)}}
	for uses, fails := range map[int]bool{1: false, 32: true, 100_000: true} {
		input := strings.NewReader("a:\n" + strings.Repeat("- ${A}\n", uses))
		found := manifest.Read(files.System{Stdin: input}, []string{"-"}, options)[0].Findings
		if hasFailed := len(found) == 1 && found[0].Code == finding.Limit; hasFailed != fails {
			t.Errorf("%d uses give %v", uses, found)
		}
	}
}
