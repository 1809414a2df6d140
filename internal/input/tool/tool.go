// Package tool runs helm and kustomize. They get a copy of the files that udgen has read for them, and never the repository itself.
package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/internal/text"
)

// The limits of one run.
const (
	timeLimit   = 20 * time.Second
	outputLimit = 32 << 20
	// InputLimit is for all the files of one run.
	InputLimit = 64 << 20
)

var (
	// ErrMissing is for a program that is not on PATH.
	ErrMissing = errors.New("it is not on PATH")
	// ErrLimit is wrapped by the error of a run that udgen has stopped.
	ErrLimit = errors.New("udgen stopped it")
)

// Job is one run of a program.
type Job struct {
	Program string
	Args    []string
	// Files are all that its working directory holds, by their paths with slashes.
	Files map[string]string
}

// IsInstalled reports whether a program is on PATH.
func IsInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Run returns what the program prints. If that fails, the error has its own message.
func Run(job Job) (string, error) { return runWithin(job, timeLimit) }

func runWithin(job Job, limit time.Duration) (string, error) {
	if !IsInstalled(job.Program) {
		return "", ErrMissing
	}

	running.RLock()
	defer running.RUnlock()

	folder, err := os.MkdirTemp("", "udgen-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(folder) }()

	if err := writeFiles(folder, job.Files); err != nil {
		return "", err
	}
	return execute(job, folder, limit)
}

func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q is no name for a file: %w", name, err)
		}

		path := filepath.Join(folder, local)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func execute(job Job, folder string, limit time.Duration) (string, error) {
	ctx, stop := context.WithCancelCause(untilAbandoned)
	defer stop(nil)
	timer := time.AfterFunc(limit, func() { stop(fmt.Errorf("%w after %v", ErrLimit, limit)) })
	defer timer.Stop()

	stdout, stderr := &limitedBuffer{stop: stop}, &limitedBuffer{stop: stop}
	command := exec.CommandContext(ctx, job.Program, job.Args...)
	command.Dir = folder
	command.Env = environment(folder)
	command.Stdout, command.Stderr = stdout, stderr
	command.WaitDelay = time.Second // a wrapper script's child may hold the pipes open

	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err == nil:
		return stdout.content.String(), nil
	case stderr.content.Len() == 0:
		return "", err
	default:
		return "", errors.New(messageIn(stderr.content.String(), folder))
	}
}

// environment is the user's, which a version manager's wrapper needs, less all that leads to a plugin or a cluster.
func environment(folder string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "HELM_") || strings.HasPrefix(setting, "KUSTOMIZE_")
	})

	nowhere := filepath.Join(folder, "none")
	for _, name := range []string{"KUBECONFIG", "HELM_PLUGINS", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "HELM_CACHE_HOME"} {
		kept = append(kept, name+"="+nowhere)
	}
	return append(kept, "KUBERC=off")
}

// messageIn is a program's error on one line, without the warnings before it and the temporary folder's path.
func messageIn(stderr, folder string) string {
	const longest = 1000

	if _, message, found := strings.Cut(stderr, "Error: "); found {
		stderr = message
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		stderr = strings.ReplaceAll(stderr, resolved+string(filepath.Separator), "")
	}
	stderr, _, _ = strings.Cut(stderr, "\nUse --debug")

	return text.Truncate(strings.Join(strings.Fields(stderr), " "), longest)
}

// limitedBuffer stops the program that prints too much.
type limitedBuffer struct {
	content bytes.Buffer
	stop    context.CancelCauseFunc
}

func (b *limitedBuffer) Write(piece []byte) (int, error) {
	if b.content.Len()+len(piece) > outputLimit {
		err := fmt.Errorf("%w after %d MiB of output", ErrLimit, outputLimit>>20)
		b.stop(err)
		return 0, err
	}
	return b.content.Write(piece)
}

// SideBySide returns work's result for each item, and keeps every core busy with one.
func SideBySide[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))

	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		workers.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}

	_ = workers.Wait() // none returns an error
	return results
}

var (
	untilAbandoned, abandon = context.WithCancel(context.Background())
	// running is held for reading by each run.
	running sync.RWMutex
)

// Abandon ends the runs that are under way and removes their files. It is for a process that is about to exit: no more runs start.
func Abandon() {
	abandon()
	running.Lock()
}
