// Package files reads files within limits, and writes them whole or not at all.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input, and StdinName its name in findings.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// Name is what findings call a path.
func Name(path string) string {
	if path == Stdin {
		return StdinName
	}
	return path
}

// Read returns at most one byte more than limit, so that the caller can tell a
// file that is too large without holding an endless one.
func Read(path string, stdin io.Reader, limit int) (string, error) {
	reader := stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return "", Cause(err)
		}
		defer func() { _ = file.Close() }()
		reader = file
	} else if stdin == nil {
		return "", errors.New("there is no standard input, or it has been read already")
	}
	content, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	return string(content), Cause(err)
}

// Cause drops the operation and path from an error, for a message that has them.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Manifests returns the .yaml, .yml and .json files below a directory, hidden
// directories excepted. Any other path is returned as it is.
func Manifests(path string) ([]string, error) {
	if !IsDirectory(path) {
		return []string{path}, nil
	}
	var found []string
	root := path + string(filepath.Separator) // follows a link to a directory
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			found = append(found, name)
		}
		return nil
	})
	return found, err
}

// IsDirectory reports whether path is a directory.
func IsDirectory(path string) bool {
	info, err := os.Stat(path)
	return path != Stdin && err == nil && info.IsDir()
}

// Staged is a file that is written but not yet in its place.
type Staged struct{ temporary, path string }

// Stage writes content beside path. Commit or Discard must follow.
func Stage(path string, content []byte, mode fs.FileMode, durable bool) (Staged, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link stays a link
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".udgen-*.tmp")
	if err != nil {
		return Staged{}, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	staged := Staged{file.Name(), path}
	if _, err = file.Write(content); err == nil && durable {
		err = file.Sync()
	}
	for _, step := range []error{file.Close(), os.Chmod(file.Name(), mode)} {
		if err == nil {
			err = step
		}
	}
	if err != nil {
		staged.Discard()
		return Staged{}, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return staged, nil
}

// Commit puts the file in its place, in one step.
func (s Staged) Commit() error {
	err := os.Rename(s.temporary, s.path)
	if err != nil {
		s.Discard()
		return fmt.Errorf("cannot write %s: %w", s.path, errors.Unwrap(err))
	}
	return nil
}

// Discard removes the file, if it is still staged.
func (s Staged) Discard() { _ = os.Remove(s.temporary) }

// Write replaces a file atomically. A device or pipe is written to instead,
// since a rename would replace it.
func Write(path string, content []byte, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		if err := os.WriteFile(path, content, mode); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, Cause(err))
		}
		return nil
	}
	staged, err := Stage(path, content, mode, true)
	if err != nil {
		return err
	}
	return staged.Commit()
}
