package load

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// ErrOutside is for a file that the input may not have udgen read.
var ErrOutside = errors.New("it is outside the repository, and not below --files-root")

// Repository is the files that the input may lead to.
func (run *Run) Repository() files.Repository { return run.repository() }

// Listed are all the files at the run's paths, of whatever kind.
func (run *Run) Listed() []manifest.Entry { return run.listed }

// WithMark lists the files that have the mark of some kind, whether or not they parse.
func (run *Run) WithMark() []string { return run.marked.All }

// Unparsed lists those of them that were passed over, as they have only a weak mark and do not parse.
func (run *Run) Unparsed() []string { return run.marked.Unparsed }

// Key is the same for two spellings of one path.
func (run *Run) Key(name string) string { return run.System.Resolve(run.workingDirectory, name) }

// IsListed is false for a file that is hidden, excluded, or not at the run's paths.
func (run *Run) IsListed(name string) bool { return run.isListed()[run.Key(name)] }

// ReadBytes reads a file that the input leads to.
func (run *Run) ReadBytes(name string) (string, error) {
	switch {
	case !run.Repository().Holds(name):
		return "", ErrOutside
	case !run.System.Exists(name):
		return "", fs.ErrNotExist
	case !run.System.IsFile(name):
		return "", errors.New("it is not a regular file")
	}

	content, err := run.System.Read(name, tree.MaxFile)
	if len(content) > tree.MaxFile {
		return "", errors.New("it is over the limit of 32 MiB for one file")
	}
	return content, err
}

// ReadText is ReadBytes for a text, which it decodes.
func (run *Run) ReadText(name string) (*text.Traced, error) {
	content, err := run.ReadBytes(name)
	return text.File(name, text.Decode(content)), err
}

// ReadManifests parses the files that the input leads to as those of a directory are: only if they have a mark.
func (run *Run) ReadManifests(names []string) []*manifest.File {
	var entries []manifest.Entry
	for _, name := range names {
		if run.Repository().Holds(name) && run.System.IsFile(name) {
			entries = append(entries, manifest.Entry{Path: name})
		}
	}

	read, _ := manifest.ReadEntries(run.System, entries, run.manifestOptions())
	return read
}

// FromRoot finds a path that a file gives from its repository's root, as those of Argo CD and Flux do.
//
// The root is the work tree's if the path then lies in the directory that udgen was given. Otherwise that directory may be a
// copy of the repository, as a side of diff is, or the repository may be published from a folder further down.
func (run *Run) FromRoot(file, path string) (resolved string, found bool) {
	var outside []string
	for _, root := range slices.Backward(run.foldersAbove(file)) {
		candidate := run.System.Resolve(root, strings.TrimLeft(path, "/"))
		if isThere := run.IsListed(candidate) || (run.System.Exists(candidate) && run.Repository().Holds(candidate)); !isThere {
			continue
		}

		isBeside := func(given string) bool { return run.IsBelow(given, file) && run.IsBelow(given, candidate) }
		if slices.ContainsFunc(run.paths, isBeside) {
			return candidate, true
		}
		outside = append(outside, candidate)
	}
	return lo.First(outside)
}

// foldersAbove lists a file's folder and those above it, as far as the repository's root.
func (run *Run) foldersAbove(file string) []string {
	folder := filepath.Dir(file)
	if known, isKnown := run.above[folder]; isKnown {
		return known
	}

	// Asking the file system about each folder would take longer than all the rest, in a repository of many Applications.
	parent := filepath.Dir(folder)
	if isWalked := run.Covers(parent) && run.Key(parent) == filepath.Dir(run.Key(folder)); isWalked && parent != folder {
		run.above[folder] = append([]string{folder}, run.foldersAbove(folder)...)
	} else {
		run.above[folder] = run.Repository().Upward(folder)
	}
	return run.above[folder]
}

// SkipLinkOut warns of a link that leads out of the repository.
func (run *Run) SkipLinkOut(link string) {
	run.SkipAt(finding.WholeFile(link), "this link leads out of the repository",
		"allow its target with --files-root, or leave it out with --exclude")
}

// Covers reports whether a file or a folder lies at the run's paths.
func (run *Run) Covers(name string) bool {
	return slices.ContainsFunc(run.paths, func(path string) bool { return run.IsBelow(path, name) })
}

// IsBelow reports whether a path is a folder, or lies in it. It does not look at links.
func (run *Run) IsBelow(folder, name string) bool {
	below, err := filepath.Rel(run.Key(folder), run.Key(name))
	return err == nil && filepath.IsLocal(below)
}

// CoversRepository reports whether the paths are one directory, above which there is nothing that the input may lead to.
func (run *Run) CoversRepository() bool {
	return len(run.paths) == 1 && run.FilesRoot == "" && len(run.Repository().Upward(run.paths[0])) == 1
}
