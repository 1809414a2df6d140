// Package terminal holds what udgen and its kubectl plugin share as programs:
// signals, exit codes and the version.
package terminal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/term"
)

// The exit codes, which are a promise to users' scripts.
const (
	ExitOK     = 0
	ExitInput  = 1 // the input has errors, or a comparison found a difference
	ExitUsage  = 2
	ExitRemote = 3 // a call to AWS or Kubernetes failed or fell short
)

// Exit is an error that carries its exit code. With no Err, all has been said.
type Exit struct {
	Code int
	Err  error
}

func (e *Exit) Error() string { return fmt.Sprint(e.Err) }
func (e *Exit) Unwrap() error { return e.Err }

// Usagef is an error for a wrong command line.
func Usagef(format string, args ...any) error {
	return &Exit{Code: ExitUsage, Err: fmt.Errorf(format, args...)}
}

// Finish prints a command's error and returns the exit code. An error with no
// code of its own is the parser's, and so wrong usage.
func Finish(stderr io.Writer, command string, err error) int {
	if err == nil {
		return ExitOK
	}

	exit, hasCode := errors.AsType[*Exit](err)
	if !hasCode {
		exit = &Exit{Code: ExitUsage, Err: err}
	}

	if exit.Err != nil {
		_, _ = fmt.Fprintf(stderr, "error: %v\n", exit.Err)
	}
	if exit.Code == ExitUsage {
		_, _ = fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command)
	}
	return exit.Code
}

// Is reports whether a stream is a terminal.
func Is[Stream any](stream Stream) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Colour reports whether to colour what is written to a stream.
func Colour(stream io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && Is(stream)
}

// Writer remembers the first failed write, so that no command exits 0 after one.
type Writer struct {
	Stream io.Writer
	Err    error
}

func (w *Writer) Write(p []byte) (n int, err error) {
	if w.Err == nil {
		n, w.Err = w.Stream.Write(p)
	}
	return n, w.Err
}

// Printf writes formatted text; a failure is kept in Err.
func (w *Writer) Printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// release is set by the Makefile, with -ldflags -X.
var release string

// Version is the release or, failing that, what the Go tool recorded of the source.
func Version() string {
	version := cmp.Or(release, recordedVersion(), "devel")
	return fmt.Sprintf("%s (%s, %s/%s)", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func recordedVersion() string {
	info, isRecorded := debug.ReadBuildInfo()
	if !isRecorded || info.Main.Version == "(devel)" {
		return ""
	}
	return info.Main.Version
}
