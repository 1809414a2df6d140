package manifest

import (
	"sync"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/parallel"
)

// Options say what to read.
type Options struct {
	// Marks pick the files of a directory that are worth parsing.
	Marks []Mark
	// Wants picks the documents to keep.
	Wants     func(file *File, document *tree.Node) bool
	Variables map[string]string
	// UserDataKeys are the fields in which a $NAME is the shell's, and is not filled in.
	UserDataKeys []string
}

// Entry is a file to read, or a directory that could not be listed.
type Entry struct {
	Path string
	// IsLinkOut says that it is a link out of the repository, which must not be read.
	IsLinkOut bool

	isNamed bool
	err     error
}

// IsNamed is false for a file that was found in a directory.
func (e Entry) IsNamed() bool { return e.isNamed }

// IsMissing is true for a file that was named, and is not there.
func (e Entry) IsMissing(system files.System) bool { return e.isNamed && !system.IsFile(e.Path) }

// List finds the files at each path: a file, a directory or standard input. It lists none twice.
func List(system files.System, paths, excluded []string) []Entry {
	return list(system, paths, func(directory string) (names, linksOut []string, err error) {
		names, err = system.Walk(directory, excluded)
		return names, nil, err
	})
}

// ListInside is List, except that it follows no link out of the repository.
func ListInside(repository files.Repository, paths, excluded []string) []Entry {
	return list(repository.System, paths, func(directory string) (names, linksOut []string, err error) {
		return repository.WalkInside(directory, excluded)
	})
}

type walk func(directory string) (names, linksOut []string, err error)

func list(system files.System, paths []string, walkBelow walk) []Entry {
	var entries []Entry
	for _, path := range paths {
		if system.IsDirectory(path) {
			entries = append(entries, entriesBelow(path, walkBelow)...)
		} else {
			entries = append(entries, Entry{Path: path, isNamed: true})
		}
	}

	if len(paths) > 1 { // only then can they overlap
		return withoutRepeats(system, entries)
	}
	return entries
}

// Read is List and ReadEntries in one.
func Read(system files.System, paths []string, options Options) []*File {
	read, _ := ReadEntries(system, List(system, paths, nil), options)
	return read
}

// Marked lists the files that have a mark, whatever they hold. Unparsed are those with only a weak one that do not parse.
type Marked struct{ All, Unparsed []string }

// ReadEntries reads each, but one from a directory only if it has a mark.
func ReadEntries(system files.System, entries []Entry, options Options) (read []*File, withMark Marked) {
	rd := &reader{Options: options, system: system}
	entries = lo.Filter(entries, func(e Entry, _ int) bool { return e.isNamed || (!e.IsLinkOut && MayHoldManifests(e.Path)) })

	for i, result := range parallel.Map(entries, rd.read) {
		if result.file != nil {
			read = append(read, result.file)
		}
		if result.hasMark {
			withMark.All = append(withMark.All, entries[i].Path)
		}
		if result.isUnparsed {
			withMark.Unparsed = append(withMark.Unparsed, entries[i].Path)
		}
	}
	return read, withMark
}

type reader struct {
	Options
	system files.System
	// large lets one large file be parsed at a time, and kept counts the values of all that are kept. Together they bound the memory.
	large sync.Mutex
	kept  atomic.Int64
}

func entriesBelow(directory string, walkBelow walk) []Entry {
	names, linksOut, err := walkBelow(directory)

	entries := lo.Map(names, func(name string, _ int) Entry { return Entry{Path: name} })
	for _, link := range linksOut {
		entries = append(entries, Entry{Path: link, IsLinkOut: true})
	}
	if err != nil {
		entries = append(entries, Entry{Path: directory, isNamed: true, err: err})
	}
	return entries
}

func withoutRepeats(system files.System, entries []Entry) []Entry {
	var distinct []Entry
	positions := map[string]int{}
	for _, e := range entries {
		identity := system.Identity(e.Path)
		if i, isRepeat := positions[identity]; isRepeat {
			distinct[i].isNamed = distinct[i].isNamed || e.isNamed
			continue
		}

		positions[identity] = len(distinct)
		distinct = append(distinct, e)
	}
	return distinct
}

// result has no file if that is of no concern.
type result struct {
	file                *File
	hasMark, isUnparsed bool
}

func (rd *reader) read(e Entry) result {
	found := marked
	if !e.isNamed {
		found, e.err = scan(rd.system, e.Path, rd.Marks)
	}
	if found == unmarked && e.err == nil {
		return result{}
	}

	content := ""
	if e.err == nil {
		content, e.err = rd.system.ReadWithin(e.Path, Limit)
	}
	f := newFile(files.Name(e.Path), e.isNamed)
	rd.parse(f, content, e.err)

	isUnread := f.Template != "" || len(f.Findings) > 0
	hasInput := len(f.Documents) > 0 || f.Plan != ""
	switch {
	case isUnread && found == weaklyMarked:
		return result{hasMark: true, isUnparsed: true}
	case isUnread || hasInput || f.Named:
		return result{file: f, hasMark: true}
	default:
		return result{hasMark: true}
	}
}
