package terminal

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
)

func TestInterruptibleReturnsWhatWorkDoes(t *testing.T) {
	if err := Interruptible(t.Context(), func(func()) error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestInterruptedWorkChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		slowRead := make(chan struct{})
		hasChanged := false

		err := Interruptible(ctx, func(finishFirst func()) error {
			interrupt()
			<-slowRead
			finishFirst()
			hasChanged = true
			return nil
		})
		close(slowRead)
		synctest.Wait()

		if !errors.Is(err, ErrInterrupted) || hasChanged {
			t.Errorf("got %v, and the work went on: %t", err, hasChanged)
		}
	})
}

func TestWorkThatChangesSomethingIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()

		err := Interruptible(ctx, func(finishFirst func()) error {
			finishFirst()
			interrupt()
			synctest.Wait() // until the interrupt has been seen
			finishFirst()
			return io.EOF
		})
		if !errors.Is(err, io.EOF) {
			t.Errorf("got %v", err)
		}
	})
}
