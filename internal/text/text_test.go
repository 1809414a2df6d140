package text_test

import (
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
