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
	var next atomic.Int64
	worker := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
		}
	}
	var helpers sync.WaitGroup
	// Waking a thread costs more than an item or two.
	for range min(runtime.GOMAXPROCS(0), len(items)/2) - 1 {
		helpers.Go(worker)
	}
	worker()
	helpers.Wait()
	return results
}
