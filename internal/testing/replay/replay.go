// Package replay stands in for helm and kustomize, so that make test needs only Go. It answers with what the real
// program said to the very same arguments and files.
package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

const (
	// modeVariable is "real" for the programs on PATH, and "record" to keep their answers too.
	modeVariable = "UDGEN_TOOLS_MODE"

	// These tell the stand-in, which is a process of its own, where things are.
	answersVariable = "UDGEN_REPLAY_ANSWERS"
	pathVariable    = "UDGEN_REPLAY_PATH"

	answersFile = "testdata/answers.txtar"
	// failure starts the answer of a program that failed.
	failure = "FAILED\n"
)

// Main is a package's TestMain.
func Main(m *testing.M) {
	if os.Getenv(modeVariable) == "real" {
		os.Exit(m.Run())
	}

	if isStandIn := os.Getenv(answersVariable) != ""; !isStandIn {
		answers, err := filepath.Abs(answersFile)
		check(err)
		check(os.Setenv(answersVariable, answers))
		check(os.Setenv(pathVariable, os.Getenv("PATH")))
	}
	testscript.Main(recorder{m}, map[string]func(){"helm": answer, "kustomize": answer})
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(2)
	}
}

// recorder gathers the answers that the stand-ins have left in a folder.
type recorder struct{ *testing.M }

func (r recorder) Run() int {
	if os.Getenv(modeVariable) != "record" {
		return r.M.Run()
	}

	folder := os.Getenv(answersVariable) + ".new"
	check(os.MkdirAll(folder, 0o755))
	code := r.M.Run()

	archive := &txtar.Archive{Comment: []byte("What helm and kustomize said, by a digest of their input. make answers writes this file.\n")}
	entries, err := os.ReadDir(folder)
	check(err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		check(err)
		archive.Files = append(archive.Files, txtar.File{Name: entry.Name(), Data: content})
	}

	check(os.WriteFile(os.Getenv(answersVariable), txtar.Format(archive), 0o644))
	check(os.RemoveAll(folder))
	return code
}

func answer() {
	said := ""
	if os.Getenv(modeVariable) == "record" {
		said = askRealProgram()
		check(os.WriteFile(filepath.Join(os.Getenv(answersVariable)+".new", question()), []byte(said), 0o644))
	} else {
		said = recorded()
	}

	if message, hasFailed := strings.CutPrefix(said, failure); hasFailed {
		fmt.Fprint(os.Stderr, message)
		os.Exit(1)
	}
	fmt.Print(said)
}

func program() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

// question is a digest of the arguments and of the working directory's files.
func question() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", os.Args[1:])

	check(filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		content, err := os.ReadFile(path)
		fmt.Fprintf(hash, "%q %q\n", filepath.ToSlash(path), content)
		return err
	}))
	return program() + "-" + hex.EncodeToString(hash.Sum(nil)[:8])
}

func recorded() string {
	archive, err := txtar.ParseFile(os.Getenv(answersVariable))
	check(err)

	wanted := question()
	i := slices.IndexFunc(archive.Files, func(file txtar.File) bool { return file.Name == wanted })
	if i < 0 {
		check(fmt.Errorf("%s has not been asked this before: run make answers", program()))
	}
	return string(archive.Files[i].Data)
}

func askRealProgram() string {
	check(os.Setenv("PATH", os.Getenv(pathVariable)))

	var stdout, stderr strings.Builder
	command := exec.Command(program(), os.Args[1:]...)
	command.Stdout, command.Stderr = &stdout, &stderr
	check(command.Err)
	if command.Run() == nil {
		return stdout.String()
	}

	folder, err := os.Getwd()
	check(err)
	return failure + strings.ReplaceAll(stderr.String(), folder+string(filepath.Separator), "")
}
