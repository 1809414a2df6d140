package terminal

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

// ErrInterrupted keeps a command from exiting 0 after Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// Context ends at the first Ctrl-C or SIGTERM; a second one ends the process. A closed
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

// Interruptible runs work, and returns ErrInterrupted as soon as ctx ends, even if work is stuck in a read or a long
// computation. Work calls finishFirst before it changes anything: from then on it is waited for, so that it can
// clean up and say what it has done.
func Interruptible(ctx context.Context, work func(finishFirst func()) error) error {
	// Whichever comes first decides: the call of finishFirst, or the end of ctx.
	var decision sync.Once
	isAbandoned := false
	finishFirst := func() {
		decision.Do(func() {})
		if isAbandoned {
			runtime.Goexit()
		}
	}

	done := make(chan error, 1)
	go func() { done <- work(finishFirst) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}

	decision.Do(func() { isAbandoned = true })
	if isAbandoned {
		return ErrInterrupted
	}
	return <-done
}
