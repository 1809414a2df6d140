package cloudformation

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/text"
)

// enter reads a nested stack with the values that it is passed, if its template is in the repository.
func (rd *reader) enter(call *resource) {
	const mostStacks = 1000

	call.child = rd.fileOf(call.stack.file, call.Evaluated)
	switch {
	case call.child == nil:
		return
	case call.stack.isInside(call.child):
		rd.run.Report(func(r *finding.Report) {
			r.Errorf(call.At, finding.StackInvalid, "this stack nests a template that it is itself a part of").
				Hint("correct its TemplateURL")
		})
		return
	case len(rd.stacks) >= mostStacks:
		rd.Refusal = &finding.Value{At: call.At, Text: "the stack has more than the limit of 1,000 nested stacks"}
		return
	}

	// What a macro has yet to rewrite may be no value at all, so the child's defaults are the better guess.
	passed := call.Properties.Get("Parameters")
	if call.stack.HasMacros() {
		passed = nil
	}

	rd.open(call.child)
	for _, t := range call.child.templates {
		nested := rd.Stack(t, call.stack.Path+"/"+call.ID, passed)
		rd.collect(&stack{Stack: nested, file: call.child, call: call})
	}
}

func (s *stack) isInside(f *file) bool {
	return s.file == f || (s.call != nil && s.call.stack.isInside(f))
}

// nestedIn lists the files that a file's nested stacks name, whether or not those exist.
func (l *library) nestedIn(f *file) []*file {
	var children []*file
	for _, t := range f.templates {
		s := (&template.Deployment{Variables: l.run.Variables}).Stack(t, "", nil)
		for _, r := range t.Resources {
			if r.Type == nestedStack {
				children = append(children, l.fileOf(f, s.Evaluate(r)))
			}
		}
	}
	return lo.Compact(children)
}

// fileOf finds the template of a nested stack, or returns nil. CDK records its path, and aws cloudformation package takes
// one. Any other is in S3, where it is taken to be a copy of the file of the same name.
func (l *library) fileOf(parent *file, call *template.Evaluated) *file {
	location := call.Written("Metadata", "aws:asset:path")
	if location == "" {
		location, _, _ = strings.Cut(call.Properties.Get("TemplateURL").String(), "?")
	}

	isURL := strings.Contains(location, "://") || text.HasHole(location)
	switch {
	case location == "":
		return nil
	case !isURL:
		return l.load(parent, location)
	}

	// A prefix that is not known may end in a slash.
	base := path.Base(text.ReplaceHoles(location, func(string) string { return "/" }))
	if beside := l.load(parent, base); beside != nil && beside != parent {
		return beside
	}

	namesakes := lo.Filter(l.found, func(f *file, _ int) bool { return f != parent && filepath.Base(f.name) == base })
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return nil
}

// load returns nil unless a path from a file's folder leads to a template in the repository.
func (l *library) load(from *file, relative string) *file {
	name := l.run.System.Resolve(filepath.Dir(from.name), relative)
	if f := l.byIdentity[l.run.System.Identity(name)]; f != nil {
		return f
	}
	if !l.run.System.IsFile(name) || !l.run.Repository().Holds(name) {
		return nil
	}

	if content, isReadable := readText(l.run, name); isReadable && IsTemplate(content) {
		return l.parse(name, content)
	}
	return nil
}
