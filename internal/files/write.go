package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Staged is a file that is written but not yet in its place.
type Staged struct{ temporary, path string }

const temporaryNames = ".udgen-*.tmp"

// RemoveStaged removes from a folder the files that a process staged before it was killed.
func RemoveStaged(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if isStaged, _ := filepath.Match(temporaryNames, entry.Name()); isStaged {
			err = cmp.Or(err, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

// Stage writes content beside path. Commit or Discard must follow.
func Stage(path string, content []byte, mode fs.FileMode, durable bool) (Staged, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a link stays a link
	}
	file, err := os.CreateTemp(filepath.Dir(path), temporaryNames)
	if err != nil {
		return Staged{}, fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	staged := Staged{file.Name(), path}
	_, err = file.Write(content)
	if err == nil && durable {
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
	if IsPipeOrDevice(path) {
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

// IsPipeOrDevice reports whether something other than a regular file is at path.
func IsPipeOrDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
