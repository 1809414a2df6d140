package convert

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/verb/diff"
)

// Edit is one of the user's files, as it is and as it would be.
type Edit struct{ Path, Before, After string }

// Patch is the edits as a diff that git apply and patch -p1 take.
func Patch(edits []Edit) string {
	var patch strings.Builder
	for _, e := range edits {
		patch.WriteString(diff.Unified(filepath.ToSlash(relativePath(e.Path)), e.Before, e.After))
	}
	return patch.String()
}

// relativePath starts at the working directory, if that is possible.
func relativePath(path string) string {
	path = filepath.Clean(path)
	folder, err := os.Getwd()
	if err != nil || !filepath.IsAbs(path) {
		return path
	}

	relative, _ := filepath.Rel(folder, path)
	return cmp.Or(relative, path)
}

// Write saves the edits. It writes every file before it moves any into place.
func Write(edits []Edit) error {
	var all []files.Staged
	for _, e := range edits {
		info, err := os.Stat(e.Path)
		if err != nil {
			return err
		}

		staged, err := files.Stage(e.Path, []byte(e.After), info.Mode().Perm(), true)
		if err != nil {
			return err
		}
		defer staged.Discard()
		all = append(all, staged)
	}

	for _, staged := range all {
		if err := staged.Commit(); err != nil {
			return err
		}
	}
	return nil
}
