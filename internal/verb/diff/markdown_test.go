package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/userdata"
)

func TestMarkdownFitsACommentAndKeepsWhatMatters(t *testing.T) {
	var all []Comparison
	for i := range 2000 {
		team := change.Change{Kind: "label", Name: "team", New: new(fmt.Sprint(i))}
		all = append(all, Comparison{Name: fmt.Sprint("g", i), Different: true, Replacement: change.No, Changes: []change.Change{team}})
	}
	big := Text{Name: "big", Diff: strings.Repeat("+x\n", 30000)}
	all = append(all, Comparison{Name: "last", Different: true, Replacement: change.Yes, Scripts: []Text{big}})

	got := Markdown(all, nil)
	if len(got) > 65536 {
		t.Errorf("%d bytes", len(got))
	}
	for _, want := range []string{
		"2001 of 2001", "`last`\n\n**Nodes would be replaced**", "The changes are left out",
		fmt.Sprintf("Groups left out for length: %d.", len(all)-strings.Count(got, "### ")),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q", want)
		}
	}
}

func TestMarkdownStartsWithTheVerdictsAndHasTheErrors(t *testing.T) {
	findings := userdata.Findings{
		{Severity: userdata.Warning, Message: "a doubt"},
		{Severity: userdata.Error, Code: "syntax", Message: "a ``` fault", File: "a.yaml", Line: 3},
	}
	const errors = "### Errors\n\n``````text\na.yaml:3: error: a ``` fault [syntax]\n``````\n"

	kept, replaced := withLabel("kept", "a", change.No), withLabel("web", "b", change.Yes)
	replaced.Explanation = "it drifts"

	several := Markdown([]Comparison{kept, replaced}, findings)
	if !strings.HasPrefix(several, "- **Nodes would be replaced** in `web`: it drifts.\n\n") || !strings.Contains(several, errors) {
		t.Errorf("got:\n%s", several)
	}

	one := Markdown([]Comparison{replaced}, findings)
	if !strings.HasPrefix(one, "### Node changes") || !strings.HasSuffix(one, errors) || strings.Contains(one, "a doubt") {
		t.Errorf("got:\n%s", one)
	}
}
