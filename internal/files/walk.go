package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Walk lists the files below a directory, in order. It leaves out hidden names,
// node_modules and whatever matches an excluded pattern, and follows each link once.
func (s System) Walk(root string, excluded []string) ([]string, error) {
	w := walker{System: s, root: root, excluded: excluded, seen: map[string]bool{}}
	// Links come last, so that a file has its real path if that is below root too.
	for w.links = []string{root}; len(w.links) > 0; w.links = w.links[1:] {
		w.follow(w.links[0])
	}
	return w.found, w.err
}

type walker struct {
	System
	root     string
	excluded []string
	// seen holds the real paths of the folders that were entered, and of the linked files.
	seen         map[string]bool
	found, links []string
	err          error
}

func (w *walker) follow(link string) {
	target := path.Clean(link)
	if w.FS == nil {
		target = realPath(link)
	}
	isListed := w.seen[filepath.Dir(target)] && filepath.Ext(target) == filepath.Ext(link) && filepath.Base(target)[0] != '.'
	switch {
	case w.IsDirectory(link):
		w.enter(link, target)
	case !w.seen[target] && !isListed:
		if _, err := os.Stat(target); err == nil || w.FS != nil { // a link to nothing holds no groups
			w.seen[target], w.found = true, append(w.found, link)
		}
	}
}

func (w *walker) enter(folder, target string) {
	if w.seen[target] {
		return
	}
	w.seen[target] = true
	readDir, join := os.ReadDir, filepath.Join
	if w.FS != nil {
		readDir, join = func(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, path.Clean(name)) }, path.Join
	}
	entries, err := readDir(folder)
	w.err = cmp.Or(w.err, err)
	for _, entry := range entries {
		switch name := join(folder, entry.Name()); {
		case entry.Name()[0] == '.' || entry.Name() == "node_modules" || w.isExcluded(name):
		case entry.IsDir():
			w.enter(name, join(target, entry.Name()))
		case entry.Type().IsRegular():
			w.found = append(w.found, name)
		case entry.Type()&fs.ModeSymlink != 0 && (w.FS == nil || !w.IsDirectory(name)): // in an FS, a loop of links cannot be seen
			w.links = append(w.links, name)
		}
	}
}

// isExcluded tries each pattern on the path as it was given, on the path below root, and on the last name alone.
func (w *walker) isExcluded(name string) bool {
	return slices.ContainsFunc(w.excluded, func(pattern string) bool {
		below, _ := filepath.Rel(w.root, name)
		return slices.ContainsFunc([]string{name, below, filepath.Base(name)}, func(candidate string) bool {
			return matchesGlob(strings.Split(path.Clean(filepath.ToSlash(pattern)), "/"), strings.Split(filepath.ToSlash(candidate), "/"))
		})
	})
}

// matchesGlob is path.Match for each name of a path, with ** for any number of names.
func matchesGlob(pattern, names []string) bool {
	switch {
	case len(pattern) == 0:
		return len(names) == 0
	case pattern[0] == "**":
		return matchesGlob(pattern[1:], names) || (len(names) > 0 && matchesGlob(pattern, names[1:]))
	case len(names) == 0:
		return false
	}
	matched, _ := path.Match(pattern[0], names[0])
	return matched && matchesGlob(pattern[1:], names[1:])
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Scan shows a file to look in overlapping pieces, until look returns true. It holds only one piece in memory.
func (s System) Scan(name string, look func(piece []byte) bool) error {
	const overlap = 128
	file, err := s.open(name)
	if err != nil {
		return Cause(err)
	}
	defer func() { _ = file.Close() }()
	buffer, _ := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	for kept := 0; ; kept = copy(buffer[:], buffer[len(buffer)-overlap:]) {
		n, err := io.ReadFull(file, buffer[kept:])
		switch {
		case look(buffer[:kept+n]), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case err != nil:
			return Cause(err)
		}
	}
}
