package parallel_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/parallel"
)

func TestMapWorksOnEachItemOnceAndKeepsTheOrder(t *testing.T) {
	for _, length := range []int{0, 1, 2, 3, 4, 5, 1000} {
		var calls atomic.Int64
		got := parallel.Map(lo.Range(length), func(i int) int {
			calls.Add(1)
			runtime.Gosched()
			return i + 7
		})

		if !slices.Equal(got, lo.RangeFrom(7, length)) || int(calls.Load()) != length {
			t.Errorf("%d items take %d calls, and give %v", length, calls.Load(), got)
		}
	}
}

func TestMapHasAWorkerForEachCoreAndEachTwoItems(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))

	for length, want := range map[int]int64{1: 1, 3: 1, 4: 2, 6: 3, 100: 3} {
		synctest.Test(t, func(t *testing.T) {
			var started atomic.Int64
			release := make(chan struct{})
			go parallel.Map(lo.Range(length), func(i int) int {
				started.Add(1)
				<-release
				return i
			})

			synctest.Wait()
			if got := started.Load(); got != want {
				t.Errorf("%d items have %d workers, want %d", length, got, want)
			}
			close(release)
		})
	}
}
