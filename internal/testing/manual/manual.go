// Package manual runs the commands that the manual shows.
package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
)

// Read returns a file of the checkout.
func Read(t testing.TB, path string) string {
	content, err := os.ReadFile(filepath.Join(sample.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Blocks returns a page's code blocks in one language.
func Blocks(t *testing.T, page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(Read(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// Run runs a page's console blocks beside a copy of the examples. Each "$ " line
// must print the lines below it, in which ... stands for anything, and exit 0
// unless its comment says "exits N". It returns how many it ran.
func Run(t *testing.T, page string, environment ...string) int {
	folder := t.TempDir()
	for _, name := range copied {
		if err := os.CopyFS(filepath.Join(folder, name), os.DirFS(filepath.Join(sample.Root(), name))); err != nil {
			t.Fatal(err)
		}
	}
	steps := strings.Split("\n"+strings.Join(Blocks(t, page, "console"), ""), "\n$ ")[1:]
	if shown := strings.Count(Read(t, page), "\n$ "); shown != len(steps) {
		t.Errorf("the page shows %d commands, and %d are in console blocks", shown, len(steps))
	}
	for _, step := range steps {
		line, want, _ := strings.Cut(step, "\n")
		command := exec.CommandContext(t.Context(), "bash", "-c", line)
		command.Dir, command.Env = folder, append(os.Environ(), environment...)
		got, err := command.CombinedOutput()
		if _, code, fails := strings.Cut(line, "# exits "); fails != (err != nil) || (fails && err.Error() != "exit status "+code) {
			t.Errorf("%s: %v", line, err)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
		if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(string(got))) {
			t.Errorf("%s\nwant:\n%s\ngot:\n%s", line, want, got)
		}
	}
	return len(steps)
}

// copied are the folders of the checkout that the manual's commands may use.
var copied = []string{
	"examples", "testdata/repository", "testdata/terraform", "testdata/cloudformation", "testdata/gitops", "testdata/upgrade",
	"testdata/readme",
}
