package unknown_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

func TestWhatIsUnknown(t *testing.T) {
	for _, c := range []struct {
		value             string
		atBoot, isUnknown bool
	}{
		{value: ""},
		{value: "unknown"},
		{value: "${NAME}"},
		{value: text.HolePrefix},
		{value: "a" + text.Hole("${NAME}") + "b", isUnknown: true},
		{value: "a" + unknown.Marker + "b", atBoot: true, isUnknown: true},
	} {
		if got := unknown.AtBoot(c.value); got != c.atBoot {
			t.Errorf("AtBoot(%q) = %t", c.value, got)
		}
		if got := unknown.In(c.value); got != c.isUnknown {
			t.Errorf("In(%q) = %t", c.value, got)
		}
	}
}
