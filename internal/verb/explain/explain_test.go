package explain_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/explain"
)

func TestThePageIsUpToDate(t *testing.T) {
	docs := goldie.New(t, goldie.WithFixtureDir(filepath.Join(sample.Root(), "docs")), goldie.WithNameSuffix(".md"))
	docs.Assert(t, "findings", []byte(explain.Page()))
}

func TestEverySeeAlsoNamesAHeading(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^a-z0-9 -]`)

	for _, code := range finding.Codes() {
		rule, _ := finding.RuleOf(code)
		if rule.SeeAlso == "" {
			continue
		}

		page, anchor, _ := strings.Cut(rule.SeeAlso, "#")
		anchors := map[string]bool{}
		for _, match := range heading.FindAllStringSubmatch(manual.Read(t, "docs/"+page), -1) {
			words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
			anchors[strings.ReplaceAll(words, " ", "-")] = true
		}

		if !anchors[anchor] {
			t.Errorf("%s: docs/%s has no heading for #%s", code, page, anchor)
		}
	}
}

func TestText(t *testing.T) {
	rule := finding.Rule{
		Code:    "some-code",
		Title:   "A title",
		Why:     strings.Repeat("word ", 19) + "end.\n\nMore.",
		Remedy:  "Do this.",
		SeeAlso: "input.md#limits",
		Wrong: finding.Example{
			YAML:  "a: 1\n\nb: 2",
			Other: finding.File{Name: "same.sh", Content: "true"},
		},
		Right: finding.Example{
			YAML:    "a: 2",
			Other:   finding.File{Name: "same.sh", Content: "true"},
			Command: "udgen render nodes.yaml",
		},
	}

	const want = `some-code: A title

word word word word word word word word word word word word word word word word
word word word end.

More.

Remedy: Do this.

Wrong:
    $ cat nodes.yaml
    a: 1

    b: 2
    $ cat same.sh
    true
    $ udgen validate nodes.yaml

Right:
    $ cat nodes.yaml
    a: 2
    $ udgen render nodes.yaml

See also: docs/input.md#limits
`
	if got := explain.Text(rule); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
