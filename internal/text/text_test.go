package text_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/text"
)

func TestDecodeUndoesWhatEditorsDo(t *testing.T) {
	for _, saved := range []string{
		"é\nb\n", "é\r\nb\r\n", "é\rb\r", "é\r\r\nb\r\r\n", "\ufeff\ufeffé\nb\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got := text.Decode(saved); got != "é\nb\n" {
			t.Errorf("%q gives %q", saved, got)
		}
	}
}

func TestDecodeLeavesWhatIsNoTextForTheCheck(t *testing.T) {
	for name, saved := range map[string]string{
		"Latin-1":                         "\xe9t\xe9\n",
		"Latin-1 after ASCII":             "caf\xe9\n",
		"UTF-16 cut in a unit":            "\xff\xfea\x00b",
		"UTF-16 cut in a surrogate pair":  "\xff\xfea\x00\x3d\xd8",
		"big-endian UTF-16 cut in a unit": "\xfe\xff\x00a\x00",
		"a long file that is cut":         "\xff\xfe" + strings.Repeat("a\x00", 1000) + "b",
	} {
		if got := text.Decode(saved); got != saved {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func TestDecodeKeepsEveryCharacter(t *testing.T) {
	for saved, want := range map[string]string{
		"":                         "",
		"\ufeff":                   "",
		"\xff\xfe":                 "",
		"\ufeffcaf\xe9":            "caf\xe9",
		"\ufeff\xe9":               "\xe9",
		"\ufeffa\ufffd":            "a\ufffd",
		"a\ufeff":                  "a\ufeff",
		"a\rb\n":                   "a\rb\n",
		"\xff\xfe\x3d\xd8\x00\xde": "\U0001f600",
		"\xff\xfe\xff\xfea\x00":    "a",
	} {
		if got := text.Decode(saved); got != want {
			t.Errorf("%q gives %q, not %q", saved, got, want)
		}
	}
}

func TestHasControl(t *testing.T) {
	for s, want := range map[string]bool{
		" ~": false, "\u00a0é": false, "\x1f": true, "\x7f": true, "\u009f": true, "\u2028": true, "\u2029": true, "\xff": true,
	} {
		if text.HasControl(s) != want {
			t.Errorf("%q does not give %v", s, want)
		}
	}
}

func TestCursorAgreesWithPosition(t *testing.T) {
	const source = "ab\n\ncde\nf"
	cursor := text.Cursor{Text: source}
	for _, offset := range []int{0, 2, 3, 6, 9, 1, 8} {
		line, column := cursor.Position(offset)
		if wantLine, wantColumn := text.Position(source, offset); line != wantLine || column != wantColumn {
			t.Errorf("offset %d is at %d:%d, not %d:%d", offset, wantLine, wantColumn, line, column)
		}
	}
}
