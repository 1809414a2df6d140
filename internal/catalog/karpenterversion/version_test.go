package karpenterversion_test

import (
	"testing"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
)

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"1.15": "1.15", "v1.15.3": "1.15", "1.0.8": "1.0", "1.10": "1.10", "2.1": "2.1",
		"": "", "1": "", "0.37.0": "", "1.15.x": "", "~1.15.0": "", ">=1.14.0 <1.16.0": "", "1.15.0-rc.1": "", "${VERSION}": "",
	} {
		if got := karpenterversion.Parse(written).String(); got != want {
			t.Errorf("%q is %q, want %q", written, got, want)
		}
	}
}

func TestVersionsAreOrderedByNumber(t *testing.T) {
	earlier := karpenterversion.None
	for _, written := range []string{"1.0", "1.9", "1.14", "1.100", "2.0"} {
		version := karpenterversion.Parse(written)
		if version <= earlier {
			t.Errorf("%s is not after %s", version, earlier)
		}
		earlier = version
	}
}
