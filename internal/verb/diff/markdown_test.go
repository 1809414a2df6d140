package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
)

func TestMarkdownFitsACommentAndKeepsWhatMatters(t *testing.T) {
	var all []Comparison
	for i := range 2000 {
		team := change.Change{Kind: "label", Name: "team", New: new(fmt.Sprint(i))}
		all = append(all, Comparison{Name: fmt.Sprint("g", i), Different: true, Replacement: change.No, Changes: []change.Change{team}})
	}
	big := Text{Name: "big", Diff: strings.Repeat("+x\n", 30000)}
	all = append(all, Comparison{Name: "last", Different: true, Replacement: change.Yes, Scripts: []Text{big}})

	got := Markdown(all)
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
