package compat

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
)

// checkout is a source tree with its programs built into bin.
type checkout struct {
	root string
	// workFolder is where its programs run.
	workFolder string
}

var currentRoot = sample.Root()

const noAWS = "http://127.0.0.1:1"

func (c checkout) String() string { return c.root }

func (c checkout) path(elements ...string) string {
	return filepath.Join(c.root, filepath.Join(elements...))
}

type outcome struct {
	stdout, stderr string
	code           int
}

// run starts one of the checkout's programs.
func (c checkout) run(t *testing.T, endpoint, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), c.path("bin", program), args...)
	command.Dir, command.Stdout, command.Stderr = c.workFolder, &stdout, &stderr
	command.Env = append(os.Environ(), fakeaws.Environment(endpoint)...)
	if err := command.Run(); command.ProcessState == nil {
		t.Fatalf("%v: run make compat, which builds both sides", err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// udgen runs a command that must succeed, and returns what it prints.
func (c checkout) udgen(t *testing.T, endpoint string, args ...string) string {
	t.Helper()
	result := c.run(t, endpoint, "udgen", args...)
	if result.code != 0 {
		t.Fatalf("%s: udgen %v exits %d:\n%s%s", c, args, result.code, result.stdout, result.stderr)
	}
	return result.stdout
}

// wantKept fails for each name that only the release has. The least number of
// names shows that the listing itself still works.
func wantKept(t *testing.T, what string, least int, before, now []string) {
	t.Helper()
	if len(before) < least {
		t.Errorf("only %d of the release's %s were found", len(before), what)
	}
	for _, name := range before {
		if !slices.Contains(now, name) {
			t.Errorf("one of the released %s is gone: %s", what, name)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}
