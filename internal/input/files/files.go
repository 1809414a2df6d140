// Package files reads files within limits, and writes them whole or not at all.
package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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

// System is where the input lies.
type System struct {
	// FS holds the files. If it is nil they are the operating system's.
	FS    fs.FS
	Stdin io.Reader
	// Contents stand in for the files of these names.
	Contents map[string]string
}

func (s System) open(name string) (fs.File, error) {
	if s.FS != nil {
		return s.FS.Open(path.Clean(name))
	}
	return os.Open(name)
}

func (s System) stat(name string) (fs.FileInfo, error) {
	if s.FS != nil {
		return fs.Stat(s.FS, path.Clean(name))
	}
	return os.Stat(name)
}

func (s System) readDir(name string) ([]fs.DirEntry, error) {
	if s.FS != nil {
		return fs.ReadDir(s.FS, path.Clean(name))
	}
	return os.ReadDir(name)
}

func (s System) join(folder, name string) string {
	if s.FS != nil {
		return path.Join(folder, name)
	}
	return filepath.Join(folder, name)
}

// IsDirectory reports whether name is a directory.
func (s System) IsDirectory(name string) bool {
	if name == Stdin {
		return false
	}

	info, err := s.stat(name)
	return err == nil && info.IsDir()
}

// Identity is the same for two spellings of one path.
func (s System) Identity(name string) string {
	if s.FS != nil {
		return path.Clean(name)
	}

	absolute, _ := filepath.Abs(name)
	return absolute
}

// Beside resolves a name that a file refers to. allowed says that it lies in that
// file's folder, the working directory or root; in an FS, anywhere inside it.
func (s System) Beside(file, name, root string) (resolved string, allowed bool) {
	if s.FS != nil {
		resolved = path.Join(path.Dir(file), name)
		return neverStdin(resolved), !path.IsAbs(name) && fs.ValidPath(resolved)
	}

	folder := filepath.Dir(file)
	resolved = filepath.FromSlash(name)
	if !filepath.IsAbs(resolved) {
		resolved = filepath.Join(folder, resolved)
	}

	isInRoot := root != "" && isInside(root, resolved)
	return neverStdin(resolved), isInRoot || isInside(folder, resolved) || isInside(".", resolved)
}

// neverStdin spells the name of a file that is called "-" so that it is read as a file.
func neverStdin(name string) string {
	if name == Stdin {
		return "./" + name
	}
	return name
}

func isInside(root, path string) bool {
	relative, err := filepath.Rel(realPath(root), realPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// realPath resolves links as far as the path exists.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, err := filepath.EvalSymlinks(absolute)

	parent := filepath.Dir(absolute)
	if os.IsNotExist(err) && parent != absolute {
		return filepath.Join(realPath(parent), filepath.Base(absolute))
	}
	return cmp.Or(resolved, absolute)
}

// Cause drops the operation and path from an error, for a message that has them.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
