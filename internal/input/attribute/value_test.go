package attribute_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

func TestGetLooksThroughBlocksAndStopsAtWhatIsUnknown(t *testing.T) {
	var at finding.Place
	hole := text.Hole("${var.a}")
	one, unknown := attribute.New("1", at), attribute.New(hole, at)

	value := attribute.NewMap(at).
		Set("block", attribute.NewList(at, attribute.NewMap(at).Set("a", one))).
		Set("unknown", unknown).
		Set("partly", attribute.NewMap(at).Set("a", one).Set(hole, unknown)).
		Set("null", &attribute.Value{Kind: attribute.Null})

	for want, paths := range map[string][][]string{
		"1":  {{"block", "a"}, {"partly", "a"}},
		hole: {{"unknown", "a", "b"}, {"partly", "b"}},
		"":   {{"block", "b"}, {"null"}, {"missing", "a"}},
	} {
		for _, path := range paths {
			expect.Equal(t, finding.PathString(path), want, value.Get(path...).String())
		}
	}
}

func TestSetReplacesAnEntryWithACopy(t *testing.T) {
	var at finding.Place
	two := attribute.New("2", at)
	value := attribute.NewMap(at).Set("a", attribute.New("1", at)).Set("a", two).Set("a", nil)

	expect.Equal(t, "entries", 1, len(value.Entries()))
	expect.Equal(t, "value", int32(2), *value.Get("a").Int())
	expect.Equal(t, "the caller's key", "", two.Key)
}
