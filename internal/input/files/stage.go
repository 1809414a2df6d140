package files

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Staged is a file that is written but not yet in its place, for a command that must change several files or none.
// It is closed, so that any number of them can wait together.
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

// Stage writes content beside path, and if durable waits until it is on the disk. Commit or Discard must follow.
func Stage(path string, content []byte, mode fs.FileMode, durable bool) (Staged, error) {
	path = behindLinks(path)
	file, err := os.CreateTemp(filepath.Dir(path), temporaryNames)
	if err != nil {
		return Staged{}, cannotWrite(path, err)
	}
	staged := Staged{temporary: file.Name(), path: path}

	_, err = file.Write(content)
	if err == nil && durable {
		err = file.Sync()
	}
	if err := cmp.Or(err, file.Close(), os.Chmod(staged.temporary, mode)); err != nil {
		staged.Discard()
		return Staged{}, cannotWrite(path, err)
	}
	return staged, nil
}

// Commit puts the file in its place, in one step.
func (s Staged) Commit() error {
	if err := os.Rename(s.temporary, s.path); err != nil {
		s.Discard()
		return cannotWrite(s.path, errors.Unwrap(err))
	}
	return nil
}

// Discard removes the file, if it is still staged.
func (s Staged) Discard() { _ = os.Remove(s.temporary) }
