package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// Roots picks, of the folders of some files, those to read: each that has a mark or calls a folder that has, and that no other
// of them calls. Only such folders are parsed.
func (rd *Reader) Roots(sources []string) []string {
	s := rd.newSurvey()
	s.scan(sources)

	folders := lo.Uniq(lo.Map(sources, func(name string, _ int) string { return filepath.Dir(name) }))
	candidates := lo.Filter(folders, func(path string, _ int) bool { return s.leadsToMark(path, map[*summary]bool{}) })

	below := map[string]map[*folder]bool{}
	isCalled := map[*folder]bool{}
	for _, path := range candidates {
		below[path] = map[*folder]bool{}
		rd.addCalled(rd.folderAt(path), below[path])
		maps.Copy(isCalled, below[path])
	}

	// Folders that only call each other have no root. The first stands for one, so that the cycle is reported.
	uncalled, called := lo.FilterReject(candidates, func(path string, _ int) bool { return !isCalled[rd.folderAt(path)] })
	var roots []string
	isReached := map[*folder]bool{}
	for _, path := range slices.Concat(uncalled, called) {
		if !isReached[rd.folderAt(path)] {
			roots = append(roots, path)
			maps.Copy(isReached, below[path])
		}
	}
	return roots
}

// addCalled adds the folders that f calls, however indirectly.
func (rd *Reader) addCalled(f *folder, called map[*folder]bool) {
	for _, name := range f.names {
		if block := f.blocks[name]; block.Type == "module" {
			if child, _ := rd.calledFolder(f, constant(block, "source")); child != nil && !called[child] {
				called[child] = true
				rd.addCalled(child, called)
			}
		}
	}
}

func isLocal(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
}

// callee is what the source of a module leads to.
type callee struct {
	folder *folder
	whyNot string
}

// calledFolder is nil for a remote module, and for a local one that cannot be read, of which it says why.
func (rd *Reader) calledFolder(caller *folder, source string) (called *folder, whyNot string) {
	if _, isCached := caller.callees[source]; !isCached && isLocal(source) {
		caller.callees[source] = rd.calleeAt(rd.Repository.Resolve(caller.path, source))
	}
	return caller.callees[source].folder, caller.callees[source].whyNot
}

func (rd *Reader) calleeAt(path string) callee {
	if !rd.Repository.Holds(path) {
		return callee{whyNot: "is outside the repository"}
	}
	if f := rd.folderAt(path); len(f.names)+len(f.locals)+len(f.broken) > 0 {
		return callee{folder: f}
	}
	return callee{whyNot: "is missing or empty"}
}
