package finding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

func TestAPlaceIsSpelledAsTheUserSeesIt(t *testing.T) {
	hole := text.Hole("${A}")
	block := finding.Start(&finding.Source{Name: "a.yaml", Text: "one\n" + hole + " two\nthree\x00", FirstLine: 10})

	file := text.File("b.yaml", "a: ${LINES} x\nb: y\n")
	filled := finding.Start(&finding.Source{Traced: file.Replace([]text.Replacement{{Start: 3, End: 11, Value: "1\n2\n3"}})})

	for _, c := range []struct {
		name string
		at   finding.Place
		want string
	}{
		{name: "line of a block", at: block.At(1, 2), want: "a.yaml:10:2 one"},
		{name: "after a hole", at: block.At(2, len(hole)+2), want: "a.yaml:11:6 ${A} two"},
		{name: "no text", at: block.At(3, 1), want: "a.yaml:12:1 "},
		{name: "pinned", at: block.Pin().At(2, 4), want: "a.yaml:10:0 one"},
		{name: "without its line", at: block.WithoutExcerpt(), want: "a.yaml:10:0 "},
		{name: "in a variable's value", at: filled.At(2, 1), want: "b.yaml:1:4 a: ${LINES} x"},
		{name: "below a value of several lines", at: filled.At(4, 4), want: "b.yaml:2:4 b: y"},
		{name: "in a plan", at: finding.Start(&finding.Source{Name: "plan.json", Text: "secret", Resource: "a.b"}), want: "plan.json:0:0 "},
	} {
		at := c.at.Spell("")
		if got := fmt.Sprintf("%s:%d:%d %s", at.File, at.Line, at.Column, at.Excerpt); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPlaceIsNamedInAMessage(t *testing.T) {
	for want, at := range map[string]finding.Place{
		"taints[0].key":       finding.Item("taints", 0).Child("key"),
		"line 2":              finding.Start(&finding.Source{}).At(2, 1),
		"userData[1], line 2": finding.Start(&finding.Source{Path: []string{"userData", "1"}}).At(2, 1),
		"a.sh:6":              finding.Start(&finding.Source{Name: "a.sh", FirstLine: 5}).At(2, 1),
	} {
		if got := at.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCheckTextPointsAtTheFirstBadByte(t *testing.T) {
	for content, want := range map[string]string{
		"é\n\ufffd":     "",
		"é\nab\xe9\x00": "2:3 0xe9",
		"\ufffd\x00":    "1:4 0x00",
	} {
		var r finding.Report
		isText := finding.CheckText(&r, finding.Start(&finding.Source{Text: content}), content)

		got := ""
		for _, f := range export(&r) {
			got += fmt.Sprintf("%d:%d %s", f.Line, f.Column, f.Message[strings.LastIndex(f.Message, " ")+1:])
		}
		if got != want || isText != (want == "") {
			t.Errorf("%q gives %q and %t", content, got, isText)
		}
	}
}

func TestShortKeepsOneLineOf72Bytes(t *testing.T) {
	longest := strings.Repeat("a", 72)
	for value, want := range map[string]string{longest: longest, longest + "b": longest + "...", "a\nb": "a..."} {
		if got := finding.Short(value); got != want {
			t.Errorf("%q gives %q", value, got)
		}
	}
}
