package files

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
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

// enter lists a folder, whose real path is target.
func (w *walker) enter(folder, target string) {
	if w.seen[target] {
		return
	}
	w.seen[target] = true

	entries, err := w.readDir(folder)
	w.err = cmp.Or(w.err, err)

	for _, entry := range entries {
		name := w.join(folder, entry.Name())
		isNeverInput := isHidden(entry.Name()) || entry.Name() == "node_modules"
		if isNeverInput || isExcluded(w.excluded, w.root, name) {
			continue
		}

		switch {
		case entry.IsDir():
			w.enter(name, w.join(target, entry.Name()))
		case entry.Type().IsRegular():
			w.found = append(w.found, name)
		case entry.Type()&fs.ModeSymlink != 0 && w.canFollow(name):
			w.links = append(w.links, name)
		}
	}
}

// canFollow is false for a link to a folder in an FS, where a loop of links cannot be seen.
func (w *walker) canFollow(link string) bool { return w.FS == nil || !w.IsDirectory(link) }

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
