package text_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/udgen/udgen/internal/text"
)

type settings struct {
	Name   string
	Count  int
	List   []string
	Nested *settings
	Fields map[string]any
}

func settingsWith(s string) settings {
	return settings{
		Name:   s,
		Count:  1,
		List:   []string{"1", s},
		Nested: &settings{Name: s},
		Fields: map[string]any{s: nil, "2": []any{s, 3}},
	}
}

func TestMapStringsReachesEveryStringOfACopy(t *testing.T) {
	given := settingsWith("a")
	mapped, isChanged := text.MapStrings(given, strings.ToUpper)

	if difference := cmp.Diff(settingsWith("A"), mapped); difference != "" || !isChanged {
		t.Errorf("the result (changed: %t):\n%s", isChanged, difference)
	}
	if difference := cmp.Diff(settingsWith("a"), given); difference != "" {
		t.Errorf("the caller's value has changed:\n%s", difference)
	}
	if _, isChanged := text.MapStrings(given, strings.ToLower); isChanged {
		t.Error("no string differs, but the value counts as changed")
	}
}
