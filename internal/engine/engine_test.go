package engine_test

import (
	"testing"

	"github.com/udgen/udgen/internal/engine"
)

func TestGetFindsWhatWasRegisteredByItsType(t *testing.T) {
	type first func() int
	type second func() int
	engine.Register[first](func() int { return 1 })
	engine.Register[second](func() int { return 2 })

	if one, two := engine.Get[first]()(), engine.Get[second]()(); one != 1 || two != 2 {
		t.Errorf("got %d and %d", one, two)
	}
}
