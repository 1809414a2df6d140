package fakeaws

import (
	"sync"
	"time"
)

// Rounds counts round trips: it holds each reply until no more calls come, so calls that are made side by side are one.
type Rounds struct {
	mutex   sync.Mutex
	count   int
	current chan struct{}
}

// Hold stands in front of another hook, which may be nil.
func (r *Rounds) Hold(next Hook) Hook {
	return func(call Call, proceed func() Reply) Reply {
		<-r.join()
		if next == nil {
			return proceed()
		}
		return next(call, proceed)
	}
}

func (r *Rounds) join() chan struct{} {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if r.current == nil {
		r.current = make(chan struct{})
		r.count++
		time.AfterFunc(time.Second, func() {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			close(r.current)
			r.current = nil
		})
	}
	return r.current
}

// Count is the number of round trips so far.
func (r *Rounds) Count() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.count
}
