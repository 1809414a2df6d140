package load

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// ErrOutside is for a file that the input may not have udgen read.
var ErrOutside = errors.New("it is outside the repository")

// Repository is the files that the input may lead to.
func (run *Run) Repository() files.Repository { return run.repository() }

// Listed are all the files at the run's paths, of whatever kind.
func (run *Run) Listed() []manifest.Entry { return run.listed }

// WithMark lists the files that have the mark of some kind, whether or not they parse.
func (run *Run) WithMark() []string { return run.withMark }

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
	roots := run.Repository().Upward(filepath.Dir(file))
	slices.Reverse(roots)

	var existing []string
	for _, root := range roots {
		candidate := run.System.Resolve(root, strings.TrimLeft(path, "/"))
		if run.System.Exists(candidate) && run.Repository().Holds(candidate) {
			existing = append(existing, candidate)
		}
	}
	if len(existing) == 0 {
		return "", false
	}

	for _, candidate := range existing {
		isBeside := func(given string) bool {
			return run.System.IsBelow(given, file) && run.System.IsBelow(given, candidate)
		}
		if slices.ContainsFunc(run.paths, isBeside) {
			return candidate, true
		}
	}
	return existing[0], true
}

// AddConfigMap adds one that a tool has built.
func (run *Run) AddConfigMap(d *manifest.Document) {
	run.builtConfigMaps = append(run.builtConfigMaps, d)
}

// ConfigMap finds the one of a name that is nearest to a file. It is nil if there is none, or if several are as near.
func (run *Run) ConfigMap(name string, near *manifest.File) *manifest.Document {
	isOther := func(d *manifest.Document) bool { return d.Name() != name }
	nearest := Nearest(slices.DeleteFunc(slices.Concat(run.builtConfigMaps, run.writtenConfigMaps()), isOther), near)
	if len(nearest) != 1 {
		return nil
	}
	return nearest[0]
}

func (run *Run) findConfigMaps() []*manifest.Document {
	found := slices.DeleteFunc(slices.Clone(run.listed), manifest.Entry.IsNamed) // a pipe can be read only once
	read, _ := manifest.ReadEntries(run.System, found, manifest.Options{
		Marks: []manifest.Mark{{Text: "ConfigMap", After: "kind", Weak: true}},
		Wants: func(_ *manifest.File, root *tree.Node) bool { return root.Get("kind").String() == "ConfigMap" },
	})

	var all []*manifest.Document
	for _, file := range read {
		all = append(all, file.AllDocuments()...)
	}
	return all
}

// Nearest keeps the documents whose environment, or else whose file, shares the longest path with that of a file.
func Nearest(documents []*manifest.Document, file *manifest.File) []*manifest.Document {
	stepsOf := func(f *manifest.File) []string {
		return strings.FieldsFunc(cmp.Or(f.Environment.Scope, f.Name), func(c rune) bool { return c == '#' || c == filepath.Separator })
	}
	own := stepsOf(file)

	var nearest []*manifest.Document
	longest := 0
	for _, d := range documents {
		shared, steps := 0, stepsOf(d.File)
		for shared < min(len(own), len(steps)) && own[shared] == steps[shared] {
			shared++
		}

		if shared > longest {
			nearest, longest = nil, shared
		}
		if shared == longest {
			nearest = append(nearest, d)
		}
	}
	return nearest
}

// SkipLinkOut warns of a link that leads out of the repository.
func (run *Run) SkipLinkOut(link string) {
	run.SkipAt(manifest.Parse(link, "").Whole(), "this link leads out of the repository",
		"allow its target with --files-root, or leave it out with --exclude")
}

// Covers reports whether a file or a folder lies at the run's paths.
func (run *Run) Covers(name string) bool {
	return slices.ContainsFunc(run.paths, func(path string) bool { return run.System.IsBelow(path, name) })
}
