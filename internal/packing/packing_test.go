package packing_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/packing"
)

func TestGunzipStopsAtTheLimit(t *testing.T) {
	fits := strings.Repeat("x", packing.MaxUserData)
	if plain, err := packing.Gunzip(packing.Gzip(fits)); err != nil || plain != fits {
		t.Errorf("%d bytes, and %v", len(plain), err)
	}
	if _, err := packing.Gunzip(packing.Gzip(fits + "x")); !errors.Is(err, packing.ErrTooLarge) {
		t.Errorf("one byte more gives %v", err)
	}
	if _, err := packing.Gunzip(packing.Gzip(fits)[:100]); err == nil {
		t.Error("gzip data that is cut short passes")
	}
}
