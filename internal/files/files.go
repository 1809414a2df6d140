// Package files reads files within limits, and writes them whole or not at all.
package files

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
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

// Read reads a file of the operating system, or stdin. See [System.Read].
func Read(name string, stdin io.Reader, limit int) (string, error) {
	return System{Stdin: stdin}.Read(name, limit)
}

func (s System) open(name string) (fs.File, error) {
	if s.FS != nil {
		return s.FS.Open(path.Clean(name))
	}
	return os.Open(name)
}

// Read returns at most one byte more than limit, so that the caller can tell a
// file that is too large without holding an endless one.
func (s System) Read(name string, limit int) (string, error) {
	return s.ReadWithin(name, func(string) int { return limit })
}

// ReadWithin is Read with a limit that depends on how the file starts.
func (s System) ReadWithin(name string, limitFor func(start string) int) (string, error) {
	const startSize = 512
	if content, isReplaced := s.Contents[name]; isReplaced {
		return content, nil
	}
	reader := s.Stdin
	if name != Stdin {
		file, err := s.open(name)
		if err != nil {
			return "", Cause(err)
		}
		defer func() { _ = file.Close() }()
		reader = file
	} else if reader == nil {
		return "", errors.New("there is no standard input, or it has been read already")
	}
	start, err := io.ReadAll(io.LimitReader(reader, startSize))
	if err != nil || len(start) < startSize {
		return string(start), Cause(err)
	}
	content, err := io.ReadAll(io.MultiReader(bytes.NewReader(start), io.LimitReader(reader, int64(limitFor(string(start)))+1-startSize)))
	return string(content), Cause(err)
}

// IsDirectory reports whether name is a directory.
func (s System) IsDirectory(name string) bool {
	stat := os.Stat
	if s.FS != nil {
		stat = func(name string) (fs.FileInfo, error) { return fs.Stat(s.FS, path.Clean(name)) }
	}
	info, err := stat(name)
	return name != Stdin && err == nil && info.IsDir()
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
	folder := filepath.Dir(file)
	if s.FS != nil {
		resolved = path.Join(path.Dir(file), name)
		allowed = !path.IsAbs(name) && fs.ValidPath(resolved)
	} else {
		resolved = filepath.FromSlash(name)
		if !filepath.IsAbs(resolved) {
			resolved = filepath.Join(folder, resolved)
		}
		allowed = slices.ContainsFunc([]string{folder, ".", root}, func(root string) bool { return root != "" && isInside(root, resolved) })
	}
	if resolved == Stdin {
		resolved = "./" + resolved
	}
	return resolved, allowed
}

func isInside(root, path string) bool {
	relative, err := filepath.Rel(realPath(root), realPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// realPath resolves links as far as the path exists.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, err := filepath.EvalSymlinks(absolute)
	if parent := filepath.Dir(absolute); os.IsNotExist(err) && parent != absolute {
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
