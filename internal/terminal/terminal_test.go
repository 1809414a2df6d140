package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestFinish(t *testing.T) {
	const usage = "Run 'udgen diff --help' for usage.\n"
	remote := &Exit{Code: ExitRemote, Err: errors.New("no answer")}

	for _, c := range []struct {
		name   string
		err    error
		code   int
		prints string
	}{
		{"no error", nil, 0, ""},
		{"all has been said", &Exit{Code: ExitInput}, 1, ""},
		{"wrong usage", Usagef("name %d inputs", 2), 2, "error: name 2 inputs\n" + usage},
		{"the parser's error", errors.New("unknown flag"), 2, "error: unknown flag\n" + usage},
		{"a failed call", remote, 3, "error: no answer\n"},
		{"a wrapped code", fmt.Errorf("wrapped: %w", remote), 3, "error: no answer\n"},
	} {
		var stderr strings.Builder
		if code := Finish(&stderr, "udgen diff", c.err); code != c.code || stderr.String() != c.prints {
			t.Errorf("%s: exits %d, and prints %q", c.name, code, &stderr)
		}
	}
}

func TestExitWrapsItsError(t *testing.T) {
	if err := Usagef("--family: %w", io.EOF); !errors.Is(err, io.EOF) || err.Error() != "--family: EOF" {
		t.Errorf("got %v", err)
	}
}

// pickyStream refuses one text.
type pickyStream struct{ strings.Builder }

func (s *pickyStream) Write(p []byte) (int, error) {
	if string(p) == "refused" {
		return 0, io.ErrClosedPipe
	}
	return s.Builder.Write(p)
}

func TestWriterStopsAtItsFirstFailure(t *testing.T) {
	var stream pickyStream
	w := Writer{Stream: &stream}
	w.Printf("%d", 1)
	w.Printf("refused")

	_, err := w.Write([]byte("later"))
	if !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Err, io.ErrClosedPipe) || stream.String() != "1" {
		t.Errorf("wrote %q, returned %v and kept %v", stream.String(), err, w.Err)
	}
}

func TestOnlyATerminalGetsColour(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	t.Setenv("TERM", "xterm")
	device, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()

	for _, stream := range []io.Writer{device, new(strings.Builder), nil} {
		if Is(stream) || Colour(stream) {
			t.Errorf("%T is taken for a terminal", stream)
		}
	}
}

func TestVersion(t *testing.T) {
	build := " (" + runtime.Version() + ", " + runtime.GOOS + "/" + runtime.GOARCH + ")"
	if got := Version(); got != "devel"+build {
		t.Errorf("without a release: %s", got)
	}

	release = "v1.2.3"
	defer func() { release = "" }()
	if got := Version(); got != "v1.2.3"+build {
		t.Errorf("with a release: %s", got)
	}
}
