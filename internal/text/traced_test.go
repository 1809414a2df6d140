package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/text"
)

func TestEachPositionLeadsBackToWhereItWasWritten(t *testing.T) {
	script := text.File("script.sh", "echo ${WORDS} end\nlast\n")
	filled := script.Replace([]text.Replacement{{Start: len("echo "), End: len("echo ${WORDS}"), Value: "one\ntwo"}})

	module := text.File("main.tf", "a = 1\nb = file(x)\n")
	header := module.Substitute(len("a = 1\nb = "), "#!/bin/sh\n")
	whole := text.Assemble(header, module.Copy(0, 0), filled.Copy(0, len(filled.String())))

	if want := "#!/bin/sh\necho one\ntwo end\nlast\n"; whole.String() != want {
		t.Fatalf("the text is %q", whole)
	}

	for word, want := range map[string]string{
		"bin":  "main.tf:2:5",
		"echo": "script.sh:1:1",
		"one":  "script.sh:1:6",
		"two":  "script.sh:1:6",
		" end": "script.sh:1:14",
		"ast":  "script.sh:2:2",
	} {
		file, line, column := whole.Origin(text.Position(whole.String(), strings.Index(whole.String(), word)))
		if got := fmt.Sprintf("%s:%d:%d", file.Name, line, column); got != want {
			t.Errorf("%q was written at %s, not %s", word, want, got)
		}
	}
}

func TestAMissingLineOrColumnStaysMissing(t *testing.T) {
	filled := text.File("a", "${A}\nb").Replace([]text.Replacement{{End: len("${A}"), Value: "1\n2"}})

	if file, line, column := filled.Origin(3, 0); file.Name != "a" || line != 2 || column != 0 {
		t.Errorf("line 3 is at %s:%d:%d", file.Name, line, column)
	}
	if file, line, column := filled.Origin(0, 0); file.Name != "a" || line != 0 || column != 0 {
		t.Errorf("the whole text is at %s:%d:%d", file.Name, line, column)
	}
}

func TestLinesAndOffsetsStayInsideTheText(t *testing.T) {
	file := text.File("a", "one\ntwo")
	for n, want := range []string{"", "one", "two", ""} {
		if got := file.Line(n); got != want {
			t.Errorf("line %d is %q", n, got)
		}
	}

	if pastLine, pastText := file.Offset(1, 99), file.Offset(99, 99); pastLine != 3 || pastText != 7 {
		t.Errorf("the offsets are %d and %d", pastLine, pastText)
	}
}

func TestRetraceFindsEachLineOfAnEditedText(t *testing.T) {
	for name, row := range map[string]struct {
		written, made string
		// want has the line and column at which the first word of each line was written.
		want string
	}{
		"less indentation":  {"  a\n    b\n", "a\n  b\n", "1:3 2:5"},
		"more indentation":  {"a\nb", "a\n    b", "1:1 2:1"},
		"equal lines":       {"a\na\na\n", "a\na\na\n", "1:1 2:1 3:1"},
		"blank lines gone":  {"\n\na\n\nb\n", "a\nb", "3:1 5:1"},
		"escaped line ends": {`a\nb`, "a\nb", "1:1 1:4"},
		"a changed line":    {"a\n  b\nc\n", "a\nB\nc\n", "1:1 2:3 3:1"},
		"a later twin":      {"a\nb\nc\n", "c\nb\nc\n", "1:1 2:1 3:1"},
		"lines added":       {"a", "a\nb\nc", "1:1 1:2 1:2"},
	} {
		traced := text.File("f", row.written).Retrace(row.made, 0, len(row.written))

		var places []string
		for line := range strings.Lines(row.made) {
			_, fileLine, column := traced.Origin(len(places)+1, len(line)-len(strings.TrimLeft(line, " "))+1)
			places = append(places, fmt.Sprintf("%d:%d", fileLine, column))
		}

		if got := strings.Join(places, " "); got != row.want || traced.String() != row.made {
			t.Errorf("%s: want %s, got %s for %q", name, row.want, got, traced)
		}
	}
}

func TestRetraceLooksOnlyBetweenItsOffsets(t *testing.T) {
	file := text.File("f", "a x a")
	for _, made := range []string{"a", ""} {
		if _, _, column := file.Retrace(made, 2, 3).Origin(1, 1); column != 3 {
			t.Errorf("%q is at column %d", made, column)
		}
	}
}
