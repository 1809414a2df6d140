// Package terminal holds what udgen and its kubectl plugin share as programs:
// signals, exit codes and the version.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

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
func Usagef(format string, args ...any) error { return &Exit{ExitUsage, fmt.Errorf(format, args...)} }

// Finish prints a command's error and returns the exit code. An error with no
// code of its own is the parser's, and so wrong usage.
func Finish(stderr io.Writer, command string, err error) int {
	if err == nil {
		return ExitOK
	}
	exit, hasCode := errors.AsType[*Exit](err)
	if !hasCode {
		exit = &Exit{ExitUsage, err}
	}
	if exit.Err != nil {
		_, _ = fmt.Fprintf(stderr, "error: %v\n", exit.Err)
	}
	if exit.Code == ExitUsage {
		_, _ = fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command)
	}
	return exit.Code
}

// ErrInterrupted keeps a command from exiting 0 after Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// Context ends at the first Ctrl-C; a second one ends the process. A closed
// pipe becomes a write error, so that a command can still say what it has done.
func Context() context.Context {
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// endingSignals leaves SIGHUP alone under nohup.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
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

// Reader makes a read that blocks end with ctx.
func Reader(ctx context.Context, stream io.Reader) io.Reader { return &reader{ctx, stream} }

type reader struct {
	ctx    context.Context
	stream io.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	// After a cancellation the read goes on, so it cannot have the caller's buffer.
	buffer, done := make([]byte, min(len(p), 64<<10)), make(chan error, 1)
	go func() {
		n, err := r.stream.Read(buffer)
		buffer = buffer[:n]
		done <- err
	}()
	select {
	case <-r.ctx.Done():
		return 0, ErrInterrupted
	case err := <-done:
		return copy(p, buffer), err
	}
}

// release is set by the Makefile, with -ldflags -X.
var release string

// Version is the release or, failing that, what the Go tool recorded of the source.
func Version() string {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	if version == "" {
		version = "devel"
	}
	return fmt.Sprintf("%s (%s, %s/%s)", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
