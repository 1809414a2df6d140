//go:build unix

package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/input/files"
)

// enterCheckouts makes a git work tree and some plain folders, and enters one of those.
func enterCheckouts(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())

	for _, name := range []string{"repo/.git/config", "repo/a/f", "repo/b/f", "repo-2/f", "plain/a/f", "plain/b/f", "work/f"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../../plain", "repo/a/out"), os.Symlink("../b", "repo/a/in")); err != nil {
		t.Fatal(err)
	}

	t.Chdir("work")
}

func TestWhatARepositoryHolds(t *testing.T) {
	enterCheckouts(t)

	for _, row := range []struct {
		given, oneMore  string
		inside, outside []string
	}{
		{
			given:  "../repo/a",
			inside: []string{"../repo", "../repo/b/f", "../repo/a/in/f", "../repo/missing", "../repo/.github/f"},
			outside: []string{
				"..", "f", "../repo-2/f", "../repo/a/out/a/f", "../repo/a/out/missing", "../repo/.git", "../repo/.git/config",
				"../repo/.GIT/config", "../repo/b/.git/config",
			},
		},
		{given: "../plain/a/f", inside: []string{"f", "../plain/a/f"}, outside: []string{"../plain/b/f", "../repo/a/f"}},
		{given: "../repo", oneMore: "../plain/a", inside: []string{"../repo/a/out/a/f"}, outside: []string{"../plain/b/f"}},
	} {
		repository := files.System{}.RepositoryOf([]string{row.given}, row.oneMore)
		for _, name := range slices.Concat(row.inside, row.outside) {
			if want := slices.Contains(row.inside, name); repository.Holds(name) != want {
				t.Errorf("given %s, whether it holds %s must be %t", row.given, name, want)
			}
		}
	}
}

func TestARepositoryInAnFSIsAllOfItButGitsFolder(t *testing.T) {
	repository := files.System{FS: fstest.MapFS{}}.RepositoryOf([]string{"a"}, "")

	for name, want := range map[string]bool{"b/f": true, "a/../f": true, "../f": false, "/f": false, ".git/config": false} {
		if repository.Holds(repository.Resolve(".", name)) != want {
			t.Errorf("whether it holds %s must be %t", name, want)
		}
	}
}

func TestAGlobMatchesOnlyFilesOfTheRepository(t *testing.T) {
	enterCheckouts(t)
	repository := files.System{}.RepositoryOf([]string{"../repo"}, "")

	for pattern, want := range map[string][]string{"**/f": {"a/f", "b/f"}, "*/config": nil, "*/out/a/*": nil, "*": nil} {
		if got, err := repository.Match("../repo", pattern); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: want %q, got %q and %v", pattern, want, got, err)
		}
	}
}
