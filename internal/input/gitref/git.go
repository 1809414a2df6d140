// Package gitref copies a commit of the user's repository to a temporary folder, through their own git.
//
// It reads objects and nothing else. So it changes neither the work tree nor the index, and runs no hook and no filter.
package gitref

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/present"
)

func git(folder string, args ...string) *exec.Cmd {
	command := exec.Command("git", append([]string{"-C", folder}, args...)...)
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1") // with which a partial clone would use the network
	return command
}

// output is what git prints, less the last line break. If git fails, the error has its message.
func output(folder string, args ...string) (string, error) {
	printed, err := git(folder, args...).Output()
	if exit, hasFailed := errors.AsType[*exec.ExitError](err); hasFailed && len(exit.Stderr) > 0 {
		firstLine, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = errors.New(strings.TrimPrefix(string(firstLine), "fatal: "))
	}
	return strings.TrimSuffix(string(printed), "\n"), err
}

func refuse(hint, format string, args ...any) error {
	return present.Refuse(finding.Place{Flag: "--base"}, finding.FileUnreadable, hint, format, args...)
}

func workTreeOf(folder string) (string, error) {
	workTree, err := output(folder, "rev-parse", "--show-toplevel")

	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", refuse("install git", "git is not on PATH")
	case err != nil:
		return "", refuse("name a path in a git work tree", "git cannot read %s: %v", folder, err)
	default:
		return workTree, nil
	}
}

func commitOf(workTree, ref string) (string, error) {
	commit, err := output(workTree, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		isShallow, _ := output(workTree, "rev-parse", "--is-shallow-repository") // without an answer, the hint is less exact
		return "", refuse(howToFetch(ref, isShallow == "true"), "git has no commit %q here", finding.Short(ref))
	}
	return commit, nil
}

var fullHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{40,64}$`) })

// howToFetch is the command that gets a ref which a clone lacks, as is usual in CI.
func howToFetch(ref string, isShallow bool) string {
	fetch := "git fetch"
	if isShallow {
		fetch += " --depth=1"
	}

	switch branch, isOfOrigin := strings.CutPrefix(ref, "origin/"); {
	case strings.ContainsAny(ref, "~^") && isShallow:
		return "this clone is shallow: run git fetch --unshallow"
	case strings.ContainsAny(ref, "~^"):
		return "check it with git log"
	case fullHash().MatchString(ref):
		return "run " + fetch + " origin " + ref
	case isOfOrigin:
		return "run " + fetch + " origin " + load.ShellWord(branch+":refs/remotes/"+ref)
	default:
		return "check its name, or run " + fetch + " origin " + load.ShellWord(ref+":"+ref)
	}
}
