package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Repository is the files that some input may have udgen read, so that a pull request cannot name any file of the machine.
type Repository struct {
	System
	// roots are real paths. An FS has none, as all of it may be read.
	roots []string
}

// RepositoryOf is the git work tree around each path, or else the working directory and the path's own folder.
// oneMore, if it is set, is another folder.
func (s System) RepositoryOf(paths []string, oneMore string) Repository {
	repository := Repository{System: s}
	if s.FS != nil {
		return repository
	}

	if oneMore != "" {
		repository.roots = append(repository.roots, realPath(oneMore))
	}
	for _, name := range paths {
		folder := name
		if !s.IsDirectory(name) {
			folder = filepath.Dir(name)
		}

		if workTree, found := workTreeOf(realPath(folder)); found {
			repository.roots = append(repository.roots, workTree)
		} else {
			repository.roots = append(repository.roots, realPath("."), realPath(folder))
		}
	}

	slices.Sort(repository.roots)
	repository.roots = slices.Compact(repository.roots)
	return repository
}

func workTreeOf(folder string) (workTree string, found bool) {
	for {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder, true
		}
		if filepath.Dir(folder) == folder {
			return "", false
		}
		folder = filepath.Dir(folder)
	}
}

// Holds reports whether a path leads into the repository. Git's own folder is no part of it, as CI keeps a token there.
func (r Repository) Holds(name string) bool {
	if r.FS != nil {
		return fs.ValidPath(path.Clean(name)) && !isInGitFolder(path.Clean(name))
	}

	target := realPath(name)
	return slices.ContainsFunc(r.roots, func(root string) bool {
		below, err := filepath.Rel(root, target)
		return err == nil && filepath.IsLocal(below) && !isInGitFolder(filepath.ToSlash(below))
	})
}

// isInGitFolder ignores case, as the file systems of macOS and Windows do.
func isInGitFolder(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool { return strings.EqualFold(step, ".git") })
}

// RealPath is the same for all the paths and links that lead to one place.
func (s System) RealPath(name string) string {
	if s.FS != nil {
		return path.Clean(name)
	}
	return realPath(name)
}

// Resolve is the path that a name with slashes stands for in a folder.
func (s System) Resolve(folder, name string) string {
	if s.FS == nil && filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	if path.IsAbs(name) {
		return name
	}
	return neverStdin(s.join(folder, name))
}

// IsFile is false for a folder, a device and a pipe.
func (s System) IsFile(name string) bool {
	info, err := s.stat(name)
	return err == nil && info.Mode().IsRegular()
}

// Exists reports whether anything is at a path.
func (s System) Exists(name string) bool {
	_, err := s.stat(name)
	return err == nil
}

// Names lists what is in a folder, in order, less the hidden names.
func (s System) Names(folder string) ([]string, error) {
	entries, err := s.readDir(folder)

	var names []string
	for _, entry := range entries {
		if !isHidden(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names, Cause(err)
}

// Match lists the repository's files below a folder that match a glob, with paths from that folder.
// A wildcard follows no link to a folder.
func (r Repository) Match(folder, pattern string) ([]string, error) {
	below := os.DirFS(folder)
	if r.FS != nil {
		var err error
		if below, err = fs.Sub(r.FS, path.Clean(folder)); err != nil {
			return nil, err
		}
	}

	names, err := doublestar.Glob(below, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return slices.DeleteFunc(names, func(name string) bool { return !r.Holds(r.join(folder, name)) }), err
}

// Upward lists a folder and those above it, as far as they are in the repository. They are spelled as the folder is.
func (r Repository) Upward(folder string) []string {
	var folders []string
	for r.Holds(folder) {
		folders = append(folders, folder)

		parent := r.join(folder, "..")
		if r.Identity(parent) == r.Identity(folder) || r.Exists(r.join(folder, ".git")) {
			break
		}
		folder = parent
	}
	return folders
}

// WithoutLinks is the path that a name leads to. A relative name stays relative, unless a link is absolute.
func (s System) WithoutLinks(name string) string {
	if s.FS != nil {
		return name
	}

	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
