package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// Write replaces a file atomically. A device or pipe is written to instead, since a rename would replace it.
func Write(path string, content []byte, mode fs.FileMode) error {
	write, target := atomicwriter.WriteFile, behindLinks(path)
	if IsPipeOrDevice(path) {
		write, target = os.WriteFile, path
	}

	if err := write(target, content, mode); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// behindLinks is the file to replace, so that a link stays a link.
func behindLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, Cause(err))
}

// IsPipeOrDevice reports whether something other than a regular file is at path.
func IsPipeOrDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
