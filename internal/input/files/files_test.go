package files_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/input/files"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterFolder makes a working directory with these empty files, and links that are written as "link -> target".
func enterFolder(t *testing.T, entries ...string) {
	t.Helper()
	t.Chdir(t.TempDir())

	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, nil, 0o600))
		}
	}
}

func TestReadStopsOneBytePastTheLimit(t *testing.T) {
	const limit = 1000
	for size, want := range map[int]int{0: 0, 512: 512, limit: limit, limit + 1: limit + 1, 5 * limit: limit + 1} {
		content, err := files.Read(files.Stdin, strings.NewReader(strings.Repeat("x", size)), limit)
		if len(content) != want || err != nil {
			t.Errorf("of %d bytes it reads %d, with %v", size, len(content), err)
		}
	}
}

func TestReadTakesContentsBeforeFiles(t *testing.T) {
	saved := &fstest.MapFile{Data: []byte("saved")}
	system := files.System{FS: fstest.MapFS{"a": saved, "b": saved}, Contents: map[string]string{"a": "new"}}
	for name, want := range map[string]string{"a": "new", "./b": "saved"} {
		if got, err := system.Read(name, 10); got != want || err != nil {
			t.Errorf("%s gives %q and %v", name, got, err)
		}
	}

	if _, err := system.Read("missing", 10); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "missing") {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := system.Read(files.Stdin, 10); err == nil {
		t.Error("it reads a standard input that is not there")
	}
}

func TestScanSeesAWordWhereverItIs(t *testing.T) {
	const piece = 128 << 10
	for name, content := range map[string]string{
		"at the start":      "NodePool",
		"across two pieces": strings.Repeat(" ", piece-4) + "NodePool",
		"in a later piece":  strings.Repeat(" ", 3*piece) + "NodePool",
	} {
		isSeen := false
		err := files.System{FS: fstest.MapFS{"a": {Data: []byte(content)}}}.Scan("a", func(piece []byte) bool {
			isSeen = bytes.Contains(piece, []byte("NodePool"))
			return isSeen
		})
		if !isSeen || err != nil {
			t.Errorf("%s: it is not seen, with %v", name, err)
		}
	}
}

func TestBesideAllowsOnlyTheUsersFolders(t *testing.T) {
	enterFolder(t, "work/a", "groups/out -> ../private", "private/key", "shared/a")
	t.Chdir("work")

	for name, want := range map[string]bool{
		"setup.sh": true, "../work/a": true, "../shared/a": true, "../private/key": false, "out/key": false, "out/missing": false,
	} {
		if _, allowed := (files.System{}).Beside("../groups/web.yaml", name, "../shared"); allowed != want {
			t.Errorf("%s does not give %v", name, want)
		}
	}

	inFS := files.System{FS: fstest.MapFS{}}
	for name, want := range map[string]bool{"../a": true, "../../a": false, "/a": false} {
		if _, allowed := inFS.Beside("groups/web.yaml", name, ""); allowed != want {
			t.Errorf("in an FS, %s does not give %v", name, want)
		}
	}

	if resolved, _ := (files.System{}).Beside("web.yaml", "-", ""); resolved == files.Stdin {
		t.Error("a file can name standard input")
	}
}

func TestWalkFindsEachFileOnce(t *testing.T) {
	enterFolder(t,
		"top/b.yaml", "top/a.yaml -> b.yaml", "top/.hidden.yaml", "top/shown.yaml -> .hidden.yaml", "top/node_modules/a.yaml",
		"top/loop -> .", "top/broken.yaml -> nothing", "top/c.txt", "top/c.yaml -> c.txt",
		"outside/d.yaml", "top/out -> ../outside", "top/out2 -> ../outside",
	)

	found, err := files.System{}.Walk("top", nil)
	want := []string{"top/b.yaml", "top/c.txt", "top/c.yaml", "top/out/d.yaml", "top/shown.yaml"}
	if !slices.Equal(found, want) || err != nil {
		t.Errorf("it finds %q, with %v", found, err)
	}
}

func TestWalkLeavesOutWhatIsExcluded(t *testing.T) {
	all := []string{"top/a.yaml", "top/b.json", "top/env/old1/c.yaml", "top/env/prod/a.yaml", "top/{{name}}/d.yaml"}
	system := fstest.MapFS{}
	for _, name := range all {
		system[name] = &fstest.MapFile{}
	}

	for pattern, want := range map[string]string{
		"a.yaml":          "top/a.yaml top/env/prod/a.yaml",
		"top/a.yaml":      "top/a.yaml",
		"./env/prod/":     "top/env/prod/a.yaml",
		"env/*.yaml":      "",
		"env/**/a.yaml":   "top/env/prod/a.yaml",
		"top/**/a.yaml":   "top/a.yaml top/env/prod/a.yaml",
		"old*/**":         "top/env/old1/c.yaml",
		"[^a].json":       "top/b.json",
		"[!a].json":       "",
		"{{name}}":        "top/{{name}}/d.yaml",
		`\{\{name\}\}`:    "top/{{name}}/d.yaml",
		"{a.yaml,b.json}": "",
	} {
		found, err := files.System{FS: system}.Walk("top", []string{pattern})
		must(t, errors.Join(err, files.CheckPattern(pattern)))

		leftOut := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(found, name) })
		if strings.Join(leftOut, " ") != want {
			t.Errorf("%s leaves out %q", pattern, leftOut)
		}
	}
}

func TestCheckPatternRefusesAnOpenBracket(t *testing.T) {
	for pattern, isValid := range map[string]bool{"[": false, "a/[b": false, "a/[b]": true, "{": true} {
		if err := files.CheckPattern(pattern); (err == nil) != isValid {
			t.Errorf("%s gives %v", pattern, err)
		}
	}
}
