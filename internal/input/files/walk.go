package files

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/parallel"
)

// Walk lists the files below a directory, in order. It leaves out hidden names,
// node_modules and whatever matches an excluded pattern, and follows each link once.
func (s System) Walk(root string, excluded []string) ([]string, error) {
	w := s.walk(root, excluded, func(string) bool { return true })
	return w.found, w.err
}

// WalkInside is [System.Walk], except that it follows no link out of the repository. It lists those links instead.
func (r Repository) WalkInside(root string, excluded []string) (names, linksOut []string, err error) {
	w := r.walk(root, excluded, r.Holds)
	return w.found, w.refused, w.err
}

func (s System) walk(root string, excluded []string, mayFollow func(link string) bool) *walker {
	w := &walker{System: s, root: root, excluded: globsOf(excluded), seen: map[string]bool{}}
	w.follow(root)

	// Links come last, so that a file has its real path if that is below root too.
	for len(w.links) > 0 {
		link := w.links[0]
		w.links = w.links[1:]

		if mayFollow(link) {
			w.follow(link)
		} else {
			w.refused = append(w.refused, link)
		}
	}
	return w
}

type walker struct {
	System
	root     string
	excluded []string
	// seen holds the real paths of the folders that were entered, and of the linked files.
	seen map[string]bool
	// links are yet to be followed, and refused are those that may not be.
	links, refused []string
	found          []string
	err            error
}

func (w *walker) follow(link string) {
	target := path.Clean(link)
	if w.FS == nil {
		target = realPath(link)
	}

	if w.IsDirectory(link) {
		w.enter(link, target)
		return
	}
	if w.seen[target] || w.isListedItself(target, link) || w.isMissing(target) {
		return
	}

	w.seen[target] = true
	w.found = append(w.found, link)
}

// isListedItself reports whether a link's target was found under its own name, with an extension that gets it read in the same way.
func (w *walker) isListedItself(target, link string) bool {
	return w.seen[filepath.Dir(target)] && filepath.Ext(target) == filepath.Ext(link) && !isHidden(filepath.Base(target))
}

// isMissing is true for the target of a broken link. An FS does not tell.
func (w *walker) isMissing(target string) bool {
	if w.FS != nil {
		return false
	}

	_, err := os.Stat(target)
	return err != nil
}

// enter adds what is below a folder, whose real path is target.
func (w *walker) enter(folder, target string) {
	below := w.list(folder, target)

	w.found = append(w.found, below.files...)
	w.links = append(w.links, below.links...)
	w.err = cmp.Or(w.err, below.err)
	for _, entered := range below.folders {
		w.seen[entered] = true
	}
}

// listing is what is below a folder. folders has real paths.
type listing struct {
	files, links, folders []string
	err                   error
}

// list changes nothing, so that folders can be listed side by side.
func (w *walker) list(folder, target string) listing {
	if w.seen[target] {
		return listing{}
	}

	entries, err := w.readDir(folder)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		isNeverInput := isHidden(entry.Name()) || entry.Name() == "node_modules"
		return isNeverInput || (len(w.excluded) > 0 && isExcluded(w.excluded, w.root, w.join(folder, entry.Name())))
	})

	folders := lo.Filter(entries, func(entry fs.DirEntry, _ int) bool { return entry.IsDir() })
	inner := parallel.Map(folders, func(entry fs.DirEntry) listing {
		return w.list(w.join(folder, entry.Name()), w.join(target, entry.Name()))
	})

	all := listing{folders: []string{target}, err: err}
	for _, entry := range entries {
		switch name := w.join(folder, entry.Name()); {
		case entry.IsDir():
			all.add(inner[0])
			inner = inner[1:]
		case entry.Type().IsRegular():
			all.files = append(all.files, name)
		case entry.Type()&fs.ModeSymlink != 0 && w.canFollow(name):
			all.links = append(all.links, name)
		}
	}
	return all
}

func (l *listing) add(other listing) {
	l.files = append(l.files, other.files...)
	l.links = append(l.links, other.links...)
	l.folders = append(l.folders, other.folders...)
	l.err = cmp.Or(l.err, other.err)
}

// canFollow is false for a link to a folder in an FS, where a loop of links cannot be seen.
func (w *walker) canFollow(link string) bool { return w.FS == nil || !w.IsDirectory(link) }

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
