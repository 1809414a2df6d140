package tree_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
)

// ParseTOML takes what the library's decoder takes, and writes the same values back.
func FuzzTOML(f *testing.F) {
	for _, seed := range []string{
		"[a.b]\nc = 1\n[a.d]\ne = ['f', true]\n", "[a]\n[a]\n", "a = 1\na = 2\n", "a = 1\n[a.b]\n", "a.b = 1\n[a]\n",
		"a = {b = 1}\n[a.c]\n", "a = []\n[a.b]\n",
		"[a.b]\n[a]\nb = 1\n", "[[a]]\nb = 1.5\n[[a]]\n", "a = 9223372036854775808\n", "a = 01\n", "a = 1979-13-01\n",
		"'' = \"\\u00e9\\n'\"\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var report finding.Report
		var want, got map[string]any
		root := tree.ParseTOML(&report, finding.Place{}, source)
		err := toml.Unmarshal([]byte(source), &want)
		if report.Has(finding.Limit) || text.HasHole(source) {
			return
		}
		if (root == nil) != (err != nil) {
			t.Fatalf("the decoder says %v, and we say %v", err, present.Findings(&report))
		}
		if root == nil || strings.Contains(source, "nan") {
			return
		}

		var written strings.Builder
		root.TOML(&written)
		if err := toml.Unmarshal([]byte(written.String()), &got); err != nil || (len(want)+len(got) > 0 && !reflect.DeepEqual(want, got)) {
			t.Errorf("%v became %v (%v):\n%s", want, got, err, &written)
		}
	})
}

func FuzzYAMLString(f *testing.F) {
	for _, seed := range []string{
		"", "yes", "1e3", "10.100.0.10", "a: b", "a\n\n b\n", "0123456789 #", "12345678\x7f", "2026-01-02", "1_0s", "--a=\"b\"",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			return
		}
		root := tree.NewMap()
		root.Set("a", tree.NewString(s))
		root.Set("b", tree.NewStrings(s))
		var written strings.Builder
		var got map[string]any
		root.YAML(&written)
		if err := yaml.Unmarshal([]byte(written.String()), &got); err != nil ||
			!reflect.DeepEqual(got, map[string]any{"a": s, "b": []any{s}}) {
			t.Errorf("%q became %v (%v):\n%s", s, got, err, &written)
		}
	})
}
