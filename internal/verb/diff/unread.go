package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// unread lists the files that may hold groups which are not among the source's.
func unread(s inspect.Source) []string {
	var names []string
	for _, f := range s.Input.Findings {
		mayHideGroup := f.Code == finding.FileSkipped || f.Code == finding.KindSkipped || f.Code == finding.ValueUnchecked
		if f.Severity == userdata.Error || (f.Severity == userdata.Warning && mayHideGroup) {
			names = append(names, cmp.Or(f.Resource, f.File, s.Name))
		}
	}
	return lo.Uniq(names)
}

// changedUnseen lists what was read only in part, and has come, gone or changed. A change that some group shows is taken to be all of it.
func changedUnseen(before, after inspect.Source, comparisons []Comparison) []string {
	digestsOf := func(s inspect.Source) map[string]string {
		return lo.MapKeys(s.Input.PartlyRead, func(_, path string) string { return below(s, path) })
	}
	isShown := slices.ContainsFunc(comparisons, func(c Comparison) bool { return c.Different })

	var paths []string
	for _, c := range change.Between("file", digestsOf(before), digestsOf(after)) {
		if isEdit := c.Old != nil && c.New != nil; !isEdit || !isShown {
			paths = append(paths, filepath.Join(after.Name, c.Name))
		}
	}
	return paths
}

// below is a path from the source's directory.
func below(s inspect.Source, path string) string {
	relative, _ := filepath.Rel(s.Name, path)
	return cmp.Or(relative, path)
}

// areDormant reports whether some files are all of the sort that udgen never reads, such as programs, and there is any.
func areDormant(s inspect.Source, unread []string) bool {
	return len(unread) > 0 && lo.EveryBy(unread, func(name string) bool { return lo.HasKey(s.Input.PartlyRead, name) })
}

// differOnlyInGroups reports whether two directories are the same, but for Markdown and the files of the groups that were read.
// A program may take its input from any other file.
func differOnlyInGroups(before, after inspect.Source) bool {
	old, isOldWhole := otherFilesOf(before)
	now, isNowWhole := otherFilesOf(after)

	return isOldWhole && isNowWhole && maps.EqualFunc(old, now, func(a, b string) bool {
		first, firstErr := files.Read(a, nil, tree.MaxFile)
		second, secondErr := files.Read(b, nil, tree.MaxFile)
		return firstErr == nil && secondErr == nil && first == second
	})
}

// otherFilesOf has the path of each, by that from the source's directory.
func otherFilesOf(s inspect.Source) (paths map[string]string, isWhole bool) {
	system := files.System{}
	if !system.IsDirectory(s.Name) {
		return nil, false
	}

	names, _, err := system.RepositoryOf([]string{s.Name}, "").WalkInside(s.Name, nil)
	names = lo.Reject(names, func(name string, _ int) bool { return filepath.Ext(name) == ".md" })
	paths = lo.KeyBy(names, func(name string) string { return below(s, name) })

	for _, g := range s.Input.Groups {
		class, _ := g.ClassPlace()
		for _, name := range []string{g.File, class} {
			if !lo.HasKey(s.Input.PartlyRead, name) {
				delete(paths, below(s, name))
			}
		}
	}
	return paths, err == nil
}
