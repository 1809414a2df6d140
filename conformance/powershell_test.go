package conformance

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
)

// damage makes the slips of hands and editors.
func damage(r sample.Random, script string) string {
	at := r.IntN(len(script))
	switch r.IntN(4) {
	case 0: // a bracket, quote or operator is lost
		if offset := strings.IndexAny(script[at:], `(){}[]'"=|,$@`+"`"); offset >= 0 {
			return script[:at+offset] + script[at+offset+1:]
		}
	case 1: // one too many, or a habit from another language
		if offset := strings.IndexAny(script[at:], " \n"); offset >= 0 {
			slip := sample.Pick(r, "(", ")", "{", "}", "'", `"`, " |", ",", " =", " <", " >", " == 1", ";", " -eq", ` "$x: y"`, "\n",
				" then", "]")
			return script[:at+offset] + slip + script[at+offset:]
		}
	case 2: // a word is lost
		words := strings.Split(script, " ")
		i := r.IntN(len(words))
		return strings.Join(slices.Delete(words, i, i+1), " ")
	}
	lines := strings.SplitAfter(script, "\n")
	i := r.IntN(len(lines))
	return strings.Join(slices.Delete(lines, i, i+1), "")
}

var seededScripts = flag.Int("scripts", 2000, "how many seeded scripts to give to PowerShell's parser, and a quarter of that to bash")

func TestPowerShellSyntaxAgreesWithPwsh(t *testing.T) {
	statements := strings.Split(strings.TrimSpace(manual.Read(t, "conformance/testdata/admin.ps1")), "\n\n")
	scripts := slices.Clone(statements)
	for random := sample.NewRandom(1); len(scripts) < *seededScripts; {
		script := sample.Pick(random, statements...) + "\n" + sample.Pick(random, statements...) + "\n"
		if random.IntN(5) > 0 {
			script = damage(random, script)
		}
		scripts = append(scripts, script)
	}
	broken, caught := 0, 0
	for i, complaint := range ask[string](t, scripts, "pwsh", "-NoProfile", "-NonInteractive", "-File", "testdata/parse.ps1") {
		var r finding.Report
		powershell.Parse(&r, finding.Start(&finding.Source{}), scripts[i])
		found := present.Findings(&r)

		switch {
		case complaint != "" && i < len(statements):
			t.Errorf("a sample does not parse: %s\n%s", complaint, scripts[i])
		case complaint != "":
			broken++
			caught += len(found)
		case r.Failed() && !isAboutVersion.MatchString(found[0].Message):
			t.Errorf("pwsh parses it, and udgen says %v\n%s", found[0], scripts[i])
		}
	}
	t.Logf("of %d scripts pwsh refuses %d, and udgen %d of those", len(scripts), broken, caught)
	if broken < len(scripts)/4 || caught*100 < broken*90 {
		t.Errorf("udgen catches %d of %d broken scripts", caught, broken)
	}
}

// isAboutVersion matches udgen's refusals of what only PowerShell 7 parses, and of a last
// line continuation, which would swallow the call of the bootstrap.
var isAboutVersion = regexp.MustCompile(`PowerShell 7|PowerShell 5\.1|line continuation`)
