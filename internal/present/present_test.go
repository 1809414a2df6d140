package present_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func messages(all userdata.Findings) string {
	var words []string
	for _, f := range all {
		words = append(words, f.Message)
	}
	return strings.Join(words, " ")
}

func TestACodeToIgnoreMustExist(t *testing.T) {
	expect.Rules(t, present.UnknownCodes, []expect.Rule[[]string]{
		{Name: "misspelt", Wrong: []string{"to-large"}, Want: "warning code-unknown", Says: `"too-large"`, Right: []string{"too-large"}},
	})
}

func TestTidyOrdersEachFileAndDropsRepeats(t *testing.T) {
	tidy := present.Tidy(userdata.Findings{
		{File: "b", Line: 9, Message: "b9"},
		{File: "a", Line: 1, Message: "a1"},
		{File: "b", Line: 2, Message: "b2"},
		{File: "b", Line: 9, Message: "b9"},
		{File: "b", Line: 9, Column: 2, Message: "b9"},
	})
	expect.Equal(t, "order", "b2 b9 b9 a1", messages(tidy))
}

func TestNotesThatTellNothingNewAreDropped(t *testing.T) {
	all := userdata.Findings{
		{Severity: userdata.Note, Code: finding.ClusterPlaceholder, Message: "first"},
		{Severity: userdata.Note, Code: finding.ClusterPlaceholder, Message: "second"},
		{Severity: userdata.Warning, Code: finding.ClusterPlaceholder, Message: "first"},
		{Severity: userdata.Note, Code: finding.LabelWithheld, Message: "quiet"},
		{Severity: userdata.Note, Code: finding.ValueUnchecked, Message: "third"},
		{Severity: userdata.Note, Code: finding.ValueUnchecked, Message: "third"},
	}

	expect.Equal(t, "one placeholder note", "first first quiet third third", messages(present.OncePerRun(all)))
	expect.Equal(t, "no idle note", "first third", messages(present.WithoutIdleNotes(all)))
}

func TestTheUsersTextCannotStartALineOrACommand(t *testing.T) {
	all := userdata.Findings{{
		Severity: userdata.Note,
		Code:     finding.Syntax,
		Message:  "100%\n::error::x",
		Hint:     "\x1b[2J",
		File:     "a,b:c",
		Line:     3,
		Column:   4,
		Excerpt:  "a\rb",
		Related:  []userdata.Related{{File: "d", Line: 5, Message: "there"}},
	}}

	expect.Equal(t, "text", "a,b:c:3:4: note: 100%\ufffd::error::x [syntax]\n     3 | a\ufffdb\n  see: d:5: there\n  hint: \ufffd[2J\n",
		present.Text(all, false))
	expect.Equal(t, "GitHub",
		"::notice file=a%2Cb%3Ac,line=3,col=4,title=syntax::100%25%0A::error::x%0Asee: d:5: there%0Ahint: \ufffd[2J\n",
		present.GitHub(all))
}

func TestALongExcerptIsCutAroundItsColumn(t *testing.T) {
	line := strings.Repeat("a, ", 100) + "HERE" + strings.Repeat(", b", 100)
	masked := present.Masked(userdata.Findings{{Excerpt: line, Column: 301}, {Excerpt: line[:160], Column: 150}}, new(secret.Masker))

	expect.Equal(t, "long", "..."+line[261:421]+"...", masked[0].Excerpt)
	expect.Equal(t, "the longest that is whole", line[:160], masked[1].Excerpt)
}

func TestALineThatMayBePartOfAKeyIsNotShown(t *testing.T) {
	line := strings.Repeat("Ab+/", 15)
	masked := present.Masked(userdata.Findings{{Excerpt: line}, {Excerpt: line[1:]}}, new(secret.Masker))

	expect.Equal(t, "60 characters", "", masked[0].Excerpt)
	expect.Equal(t, "59 characters", line[1:], masked[1].Excerpt)
}
