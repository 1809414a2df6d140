package cloudformation

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/text"
)

// enter reads a nested stack with the values that it is passed, if its template is in the repository.
func (rd *reader) enter(call *resource) {
	const mostStacks = 1000

	child := rd.fileOf(call.stack.file, call.Evaluated)
	call.child = child
	switch {
	case child == nil:
		return
	case call.stack.isInside(child):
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

	rd.open(child)
	for _, t := range child.templates {
		nested := &stack{Stack: rd.Stack(t, call.stack.Path+"/"+call.ID, passed), file: child, call: call}
		nested.checkPassed()
		rd.collect(nested)
	}
}

// checkPassed compares the parameters that a nested stack is passed with those that it declares.
func (s *stack) checkPassed() {
	declared, required, areKnown := s.DeclaredParameters()
	if !areKnown || s.call.stack.HasMacros() {
		return
	}

	// What is behind a URL may be another version of the file.
	severity := finding.Error
	if isURL(locationOf(s.call.Evaluated)) {
		severity = finding.Warning
	}

	report, passed := &s.call.Findings, s.call.Properties.Get("Parameters")
	for _, entry := range passed.Entries() {
		isSurelyPassed := !entry.MayBeNull && !text.HasHole(entry.Key)
		if isSurelyPassed && !slices.Contains(declared, entry.Key) {
			report.Add(severity, entry.KeyAt, finding.StackInvalid, "%s has no parameter %s",
				s.file.name, finding.Short(entry.Key)).
				Hint("%s", finding.Suggest(entry.Key, declared, "declare it there, or remove it here"))
		}
	}

	missing := lo.Filter(required, func(name string, _ int) bool { return passed.Get(name) == nil })
	if len(missing) > 0 {
		report.Add(severity, s.call.At, finding.StackInvalid, "this stack passes no value for %s, and %s has no default",
			finding.Short(finding.Alternatives(missing)), s.file.name).
			Hint("give a value under Parameters")
	}
}

// skipMissing is for a nested stack whose template udgen has not found.
func (rd *reader) skipMissing(call *resource) {
	location := locationOf(call.Evaluated)
	isPathWrong := !isURL(location) && !rd.holds(rd.resolve(call.stack.file, location))

	switch {
	case location == "":
		rd.skip(call.At, "this nested stack has no TemplateURL", "give it one under Properties")
	case isPathWrong && !namesOtherThings().MatchString(call.ID):
		rd.skip(call.At, "this nested stack's template, "+finding.Short(location)+", is not in the repository",
			"correct the path, which starts at the folder of this file")
	case suggestsNodes(call.stack, call.Resource):
		rd.skip(call.At, "this nested stack may make nodes, and its template is not in the repository", checkItsOwn)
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
