package text_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/text"
)

func TestAHoleIsOnePlainWordThatShowsAsItWasWritten(t *testing.T) {
	for _, written := range []string{"$A", "${cluster_name}", "${A:=a b}", `${var.names["é"]}`} {
		hole := text.Hole(written)
		if !text.IsMadeOf(hole, "") || hole != strings.ToLower(hole) {
			t.Errorf("%s is %q", written, hole)
		}

		if shown := text.ShowHoles("z" + hole + hole + "z"); shown != "z"+written+written+"z" {
			t.Errorf("%s shows as %q", written, shown)
		}
	}
}

func TestWhatIsKnownAroundHoles(t *testing.T) {
	a, b := text.Hole("${A:-x}"), text.Hole("$B")
	for _, c := range []struct {
		s, least string
		names    []string
		isOnly   bool
	}{
		{s: " ", least: " "},
		{s: text.HolePrefix, least: text.HolePrefix},
		{s: a + "-" + b, least: "-", names: []string{"A", "B"}},
		{s: " " + b + "\n" + a, least: " \n", names: []string{"B", "A"}, isOnly: true},
		{s: text.Hole("${var.a-b}"), names: []string{"var.a-b"}, isOnly: true},
	} {
		if text.HasHole(c.s) != (c.names != nil) || text.IsOnlyHoles(c.s) != c.isOnly {
			t.Errorf("%q: HasHole is %t, and IsOnlyHoles %t", c.s, text.HasHole(c.s), text.IsOnlyHoles(c.s))
		}
		if least, names := text.WithoutHoles(c.s), text.HoleNames(c.s); least != c.least || !slices.Equal(names, c.names) {
			t.Errorf("%q is at least %q, with the holes %q", c.s, least, names)
		}
	}
}

func TestShownColumn(t *testing.T) {
	hole := text.Hole("${A}")
	line := "a=" + hole + ";"
	for column, want := range map[int]int{0: 0, 2: 2, 3: 3, 9: 3, 2 + len(hole): 3, 3 + len(hole): 7} {
		if got := text.ShownColumn(line, column); got != want {
			t.Errorf("column %d shows at %d, not %d", column, got, want)
		}
	}
}

func TestTruncateCutsNoCharacterAndNoHole(t *testing.T) {
	s := "é" + text.Hole("${A}") + "bc"
	for length, want := range map[int]string{1: "", 2: "é", 3: "é${A}", 6: "é${A}", 7: "é${A}b", 8: "é${A}bc", 9: "é${A}bc"} {
		if got := text.ShowHoles(text.Truncate(s, length)); got != want {
			t.Errorf("%d bytes are %q, not %q", length, got, want)
		}
	}
}
