// Package ignore drops the findings that a udgen:ignore comment in the user's files names.
package ignore

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Apply drops the findings that comments name. ofComments warns of each code that drops nothing, in the files of the findings
// and the groups. stdin is what was read from standard input.
func Apply(all userdata.Findings, groups []*nodegroup.Group, stdin string) (kept, ofComments userdata.Findings) {
	byName := map[string]*file{}
	for _, name := range namesOf(all, groups) {
		if content := contentOf(name, stdin); strings.Contains(content, Marker) {
			byName[name] = &file{name: name, content: content, comments: commentsIn(content), used: map[use]bool{}}
		}
	}

	kept = userdata.Findings{}
	for _, f := range all {
		isDropped := byName[f.File].drops(f.Code, f.Line)
		for _, other := range f.Related {
			isDropped = byName[other.File].drops(f.Code, other.Line) || isDropped
		}

		if !isDropped {
			kept = append(kept, f)
		}
	}

	var r finding.Report
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		byName[name].reportUnused(&r)
	}
	return kept, present.Findings(&r)
}

// namesOf also has all the files of a Terraform module, as a group is made of several.
func namesOf(all userdata.Findings, groups []*nodegroup.Group) []string {
	var names, modules []string
	for _, f := range all {
		names = append(names, f.File)
		for _, other := range f.Related {
			names = append(names, other.File)
		}
	}

	for _, g := range groups {
		class, _ := g.ClassPlace()
		names = append(names, g.File, class)
		if filepath.Ext(g.File) == ".tf" {
			modules = append(modules, filepath.Dir(g.File))
		}
	}

	for _, folder := range lo.Uniq(modules) {
		inFolder, _ := files.System{}.Names(folder) // it has just been read
		for _, name := range inFolder {
			if filepath.Ext(name) == ".tf" {
				names = append(names, filepath.Join(folder, name))
			}
		}
	}
	return lo.Compact(lo.Uniq(names))
}

// contentOf is "" for what cannot be read again, such as a pipe.
func contentOf(name, stdin string) string {
	if name == files.StdinName {
		return text.Decode(stdin)
	}
	if !(files.System{}).IsFile(name) {
		return ""
	}

	content, _ := files.Read(name, nil, tree.MaxFile) // one that is too large for that has its own finding, or is a plan
	return text.Decode(content)
}

// file is one that has comments.
type file struct {
	name, content string
	comments      []comment
	used          map[use]bool
}

// use is one code of the comment on a line.
type use struct {
	line int
	code string
}

// drops accepts a nil file, which has no comments. The line is 0 for a finding about the whole file.
func (f *file) drops(code string, line int) (isDropped bool) {
	for _, c := range lo.FromPtr(f).comments {
		covers := (line >= c.first && line <= c.last) || (line == 0 && c.isAtTop)
		if covers && slices.Contains(c.codes, code) {
			f.used[use{line: c.line, code: code}] = true
			isDropped = true
		}
	}
	return isDropped
}

func (f *file) reportUnused(r *finding.Report) {
	source := &finding.Source{Name: f.name, Text: f.content}

	for _, c := range f.comments {
		at := finding.Start(source).At(c.line, c.column)
		if len(c.codes) == 0 {
			r.Warnf(at, finding.IgnoreUnused, "this comment names no code, so it drops nothing").
				Hint("write %s and the code that ends the finding's first line", Marker)
		}

		for _, code := range c.codes {
			switch known := finding.Codes(); {
			case !slices.Contains(known, code):
				r.Warnf(at, finding.CodeUnknown, "there is no code %q", finding.Short(code)).
					Hint("%s", finding.Suggest(code, known, "udgen explain lists the codes"))
			case !f.used[use{line: c.line, code: code}]:
				r.Warnf(at, finding.IgnoreUnused, "there is no %s finding here to drop", code).
					Hint("remove the comment, or put it just above the key or the block that has the finding")
			}
		}
	}
}
