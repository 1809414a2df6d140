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
	Path    string
	isNamed bool
	err     error
}

// IsMissing is true for a file that was named, and is not there.
func (e Entry) IsMissing(system files.System) bool { return e.isNamed && !system.IsFile(e.Path) }

// List finds the files that may hold input at each path: a file, a directory or standard input. It lists none twice.
func List(system files.System, paths, excluded []string) []Entry {
	var entries []Entry
	for _, path := range paths {
		entries = append(entries, list(system, path, excluded)...)
	}

	if len(paths) > 1 { // only then can they overlap
		return withoutRepeats(system, entries)
	}
	return entries
}

// Read is List and ReadEntries in one.
func Read(system files.System, paths []string, options Options) []*File {
	return ReadEntries(system, List(system, paths, nil), options)
}

// ReadEntries reads each, but one from a directory only if it has a mark.
func ReadEntries(system files.System, entries []Entry, options Options) []*File {
	rd := &reader{Options: options, system: system}
	return lo.Compact(parallel.Map(entries, rd.read))
}

type reader struct {
	Options
	system files.System
	// large lets one large file be parsed at a time, and kept counts the values of all that are kept. Together they bound the memory.
	large sync.Mutex
	kept  atomic.Int64
}

func list(system files.System, path string, excluded []string) []Entry {
	if !system.IsDirectory(path) {
		return []Entry{{Path: path, isNamed: true}}
	}

	var entries []Entry
	names, err := system.Walk(path, excluded)
	for _, name := range names {
		if mayHoldManifests(name) {
			entries = append(entries, Entry{Path: name})
		}
	}

	if err != nil {
		entries = append(entries, Entry{Path: path, isNamed: true, err: err})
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

// read returns nil for a file that is of no concern.
func (rd *reader) read(e Entry) *File {
	found := marked
	if !e.isNamed {
		found, e.err = scan(rd.system, e.Path, rd.Marks)
	}
	if found == unmarked && e.err == nil {
		return nil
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
		return nil
	case isUnread || hasInput || f.Named:
		return f
	default:
		return nil
	}
}
