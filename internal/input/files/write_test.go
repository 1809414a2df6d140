package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/files"
)

// expectFolder compares the working directory with a list of name=content.
func expectFolder(t *testing.T, want string) {
	t.Helper()
	names, err := filepath.Glob("*")
	must(t, err)

	var entries []string
	for _, name := range names {
		content, _ := os.ReadFile(name)
		entries = append(entries, name+"="+string(content))
	}
	if got := strings.Join(entries, " "); got != want {
		t.Errorf("the folder has %q, not %q", got, want)
	}
}

func TestWriteKeepsALinkAndSetsTheMode(t *testing.T) {
	enterFolder(t, "file", "link -> file")

	must(t, files.Write("link", []byte("new"), 0o640))

	expectFolder(t, "file=new link=new")
	if info, err := os.Stat("file"); err != nil || info.Mode() != 0o640 {
		t.Errorf("the file is %v, with %v", info, err)
	}
}

func TestAStagedFileChangesNothingUntilItIsCommitted(t *testing.T) {
	enterFolder(t, "committed", "discarded", "forgotten")
	stage := func(name string) files.Staged {
		staged, err := files.Stage(name, []byte("new"), 0o600, false)
		must(t, err)
		return staged
	}

	stage("discarded").Discard()
	expectFolder(t, "committed= discarded= forgotten=")

	must(t, stage("committed").Commit())
	stage("forgotten")
	must(t, files.RemoveStaged("."))
	expectFolder(t, "committed=new discarded= forgotten=")
}

func TestAFailedWriteNamesTheFileAndLeavesNothing(t *testing.T) {
	enterFolder(t, "folder/file")
	staged, err := files.Stage("folder", nil, 0o600, false)
	must(t, err)

	for name, err := range map[string]error{
		"missing/file": files.Write("missing/file", nil, 0o600),
		"./folder":     files.Write("./folder", nil, 0o600),
		"folder":       staged.Commit(),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+name+": ") || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("%s gives %v", name, err)
		}
	}
	expectFolder(t, "folder=")
}
