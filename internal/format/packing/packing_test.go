package packing_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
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

func TestUnpackSaysWhyItFails(t *testing.T) {
	unpack := expect.InText(func(r *finding.Report, at finding.Place, content string) { packing.Unpack(r, at, content) })
	fits := strings.Repeat("x", packing.MaxUserData)
	small := packing.Gzip("#!/bin/sh\n")

	expect.Rules(t, unpack, []expect.Rule[string]{
		{Name: "too large", Want: "error limit:1", Says: "1 MiB", Wrong: packing.Gzip(fits + "x"), Right: packing.Gzip(fits)},
		{Name: "no header", Want: "error encoding:1", Says: "corrupt", Wrong: small[:2], Right: small},
		{Name: "cut short", Want: "error encoding:1", Says: "corrupt", Wrong: small[:len(small)-1], Right: small},
	})
}

func TestFromBase64(t *testing.T) {
	for given, want := range map[string]string{"aGk=": "hi", "  aG\r\n  k=\n": "hi", "aGk": "", " ": "", "a-_b": ""} {
		if got, isBase64 := packing.FromBase64(given); isBase64 != (want != "") || (isBase64 && got != want) {
			t.Errorf("%q gives %q, %t", given, got, isBase64)
		}
	}
}
