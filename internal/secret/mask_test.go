package secret_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/expect"
)

func maskerOf(values ...secret.Value) *secret.Masker {
	masker := new(secret.Masker)
	masker.Learn(func() []secret.Value { return values })
	return masker
}

func TestASecondUseIsMaskedUnlessItIsAnOrdinaryWord(t *testing.T) {
	for script, want := range map[string]string{
		"TOKEN=hunter2; register hunter2":                       "TOKEN=(secret 1); register (secret 1)",
		"TOKEN=hunter2-Zq7; register -thunter2-Zq7":             "TOKEN=(secret 1); register -t(secret 1)",
		"TOKEN=python3; dnf install python39":                   "TOKEN=(secret 1); dnf install python39",
		"PASSWORD=postgres; useradd postgres; rpm postgresql15": "PASSWORD=(secret 1); useradd postgres; rpm postgresql15",
		"PASSWORD=correcthorsebattery; a correcthorsebattery":   "PASSWORD=(secret 1); a (secret 1)",
	} {
		expect.Equal(t, script, want, maskerOf(secret.Value{Text: script}).Document(script))
	}
}

func TestAVariableIsMaskedByItsName(t *testing.T) {
	masker := maskerOf(secret.Value{Name: "API_TOKEN", Text: "hunter"}, secret.Value{Name: "TEAM", Text: "billing"})
	inBase64 := base64.StdEncoding.EncodeToString([]byte("/opt/register hunter\n"))

	expect.Equal(t, "script", `register (secret 1) billing (secret 2) (decoded: "/opt/register (secret 1)\n")`,
		masker.Document("register hunter billing "+inBase64))
}

func TestAMessageHidesWhatWasLearnt(t *testing.T) {
	long := strings.Repeat("0123456789", 10)
	masker := maskerOf(secret.Value{Text: "password = 'a\\b c d'\ntoken = 'abc'\nsecret = '" + long + "'"})

	got := masker.Message(fmt.Sprintf("%q, %q, %q and abc, then %q", `a\b c d`, "abc", finding.Short(long), `a\b c d`))
	expect.Equal(t, "message", `"(secret 1)", "(secret 2)", "(secret 3)..." and abc, then "(secret 1)"`, got)
}

func TestAnExcerptHidesWhatOnlyOtherLinesShow(t *testing.T) {
	script := secret.Value{Text: "#!/bin/bash\nmysql \\\n  -ppostgres postgres\nchpasswd <<END\nroot:abc\nEND\n"}
	for line, want := range map[string]string{
		"      -ppostgres postgres": "      -p(secret 1) postgres",
		"    root:abc":              "    root:(secret 1)",
	} {
		expect.Equal(t, line, want, maskerOf(script).Message(line))
	}

	const line = "run --token hunter2-Zq7 --region x"
	expect.Equal(t, "a cut in the secret", "(secret 1) --region", new(secret.Masker).Excerpt(line, strings.Index(line, "Zq7"), len(line)-2))
}

func TestDifferentTextsNeverLookEqual(t *testing.T) {
	for _, pair := range [][2]string{
		{"TOKEN=hunter2", "TOKEN=hunter3"},
		{`TOKEN="hunter2"`, `TOKEN="(secret 1)"`},
		{`TOKEN=hunter\2`, `TOKEN=hunter2`},
		{"TOKEN=hunter2; a hunter2", "TOKEN=hunter2; a hunter2x"},
	} {
		masker := maskerOf(secret.Value{Text: pair[0]}, secret.Value{Text: pair[1]})
		if masked := masker.Document(pair[0]); masked == masker.Document(pair[1]) {
			t.Errorf("%q are both %s", pair, masked)
		}
	}
}

func TestRedactKeepsTheRestOfAnEncodedText(t *testing.T) {
	encode := func(plain string) string {
		encoding := base64.StdEncoding.EncodeToString([]byte(plain))
		return "body: |\n  " + encoding[:40] + "\n  " + encoding[40:] + "\n"
	}

	redacted, secrets := secret.Redact(secret.Value{Text: encode("#!/bin/sh\nTOKEN=hunter2\ninstall chrony\n") + "other: hunter2\n"})
	expect.Equal(t, "text", encode("#!/bin/sh\nTOKEN=(secret)\ninstall chrony\n")+"other: (secret)\n", redacted)
	expect.Equal(t, "secrets", []string{"hunter2", "hunter2"}, secrets)
}

var decodedText = regexp.MustCompile(`\) \(decoded: "(?:[^"\\]|\\.)*"\)`)

func FuzzMask(f *testing.F) {
	for _, marked := range markedTexts(f) {
		f.Add(unmarked(marked))
	}
	f.Add("<powershell>\n$a={ token = # a comment with no line end")

	f.Fuzz(func(t *testing.T, content string) {
		masker := maskerOf(secret.Value{Text: content})
		masked := masker.Document(content)
		if strings.Count(masked, "\n") != strings.Count(content, "\n") {
			t.Errorf("the lines have changed: %q", masked)
		}

		masked = decodedText.ReplaceAllString(masked, ")")

		// If the text can be had back from the placeholders, no other text looks like it.
		restored := strings.NewReplacer(masker.Placeholders()...).Replace(masked)
		if restored != content && !decodedText.MatchString(content) {
			t.Errorf("%q does not stand for the text alone", masked)
		}

		masker.Message(content)
		secret.Redact(secret.Value{Text: content})
	})
}
