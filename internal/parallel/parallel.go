// Package parallel spreads work over the cores and keeps its order.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns work's result for each item.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))

	var taken atomic.Int64
	worker := func() {
		for {
			i := int(taken.Add(1)) - 1
			if i >= len(items) {
				return
			}
			results[i] = work(items[i])
		}
	}

	// Waking a thread costs more than an item or two. The caller is one of the workers.
	workers := min(runtime.GOMAXPROCS(0), len(items)/2)
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(worker)
	}
	worker()

	others.Wait()
	return results
}
