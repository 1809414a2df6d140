package config_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func calling(source string) string { return "module \"m\" {\n  source = \"" + source + "\"\n}\n" }

func TestWhichFoldersAreRoots(t *testing.T) {
	marked, plain := using("1"), `variable "v" {}`

	for name, row := range map[string]struct {
		tree
		// given starts the names of the files that the user gave.
		given string
		want  []string
	}{
		"each with a mark": {tree: tree{"a/a.tf": marked, "b/a.tf": plain, "c/a.tf": marked}, want: []string{"a", "c"}},
		"the callers":      {tree: tree{"a/a.tf": calling("../m"), "b/a.tf": calling("../m"), "m/a.tf": marked}, want: []string{"a", "b"}},
		"the first of a chain": {
			tree: tree{"z/a.tf": calling("../b"), "b/a.tf": calling("./c"), "b/c/a.tf": marked}, want: []string{"z"},
		},
		"a caller in JSON": {
			tree: tree{"a/a.tf.json": `{"module": {"m": {"source": "../m"}}}`, "m/a.tf": marked}, want: []string{"a"},
		},
		"a call in a comment":    {tree: tree{"a/a.tf": "/*" + calling("../m") + "*/", "m/a.tf": marked}, want: []string{"a", "m"}},
		"a mark at the very end": {tree: tree{"a/a.tf": "# wanted", "b/a.tf": "# wante"}, want: []string{"a"}},
		"one of a cycle":         {tree: tree{"a/a.tf": calling("../b"), "b/a.tf": calling("../a") + marked}, want: []string{"a"}},
		"a mark in a folder that was not given": {
			tree: tree{"a/a.tf": calling("../m"), "m/a.tf": marked}, given: "a/", want: []string{"a"},
		},
		"a module whose caller was not given": {
			tree: tree{"a/a.tf": calling("../m"), "m/a.tf": marked}, given: "m/", want: []string{"m"},
		},
		"a missing module of nodes": {tree: tree{"a/a.tf": calling("../workers"), "b/a.tf": calling("../vpc")}, want: []string{"a"}},
	} {
		isLeftOut := func(name string) bool { return !strings.HasPrefix(name, row.given) }
		given := slices.DeleteFunc(slices.Sorted(maps.Keys(row.tree)), isLeftOut)

		if got := row.reader().Roots(given); !slices.Equal(got, row.want) {
			t.Errorf("%s: want %q, got %q", name, row.want, got)
		}
	}
}

func TestAnEditThatIsNotSavedMakesARoot(t *testing.T) {
	reader := tree{"a.tf": ""}.reader()
	reader.Repository.Contents = map[string]string{"a.tf": using("1")}

	if got := reader.Roots([]string{"a.tf"}); !slices.Equal(got, []string{"."}) {
		t.Errorf("the roots are %q", got)
	}
}
