package cloudformation

import (
	"strconv"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/load"
)

// library is the templates of a run, and those that they nest.
type library struct {
	run *load.Run
	// found are the files that the run has led to by itself. byIdentity also has those that only a nested stack names.
	found      []*file
	byIdentity map[string]*file
}

// file is a parsed file.
type file struct {
	name      string
	templates []*template.Template
	// These are judged by the file's words alone, as it may not parse.
	mentionsNodes, hasWordEKS, hasJinja bool
	// parsing has the findings of that. They are reported only if the file bears on nodes.
	parsing finding.Report

	isNamed, isCounted, isOpened, isReported bool
}

func (l *library) add(name, content string) *file {
	f := l.parse(name, content)
	l.found = append(l.found, f)
	return f
}

func (l *library) parse(name, content string) *file {
	f := &file{name: name, mentionsNodes: MentionsNodes(content), hasWordEKS: hasWordEKS(content)}
	f.templates = template.Parse(&f.parsing, name, content)
	f.hasJinja = f.parsing.Failed() && jinjaStatement().MatchString(content)

	l.byIdentity[l.run.System.Identity(name)] = f
	return f
}

// readAll reads a template that another one nests with that one's values, and by itself only if none does.
func (l *library) readAll() {
	isNested := map[*file]bool{}
	for _, f := range l.found {
		for _, child := range l.nestedIn(f) {
			isNested[child] = true
		}
	}

	var readers []*reader
	for _, f := range l.found {
		if !isNested[f] {
			readers = append(readers, l.evaluateAlone(f)...)
		}
	}
	for _, f := range l.found {
		if !f.isOpened {
			readers = append(readers, l.evaluateAlone(f)...)
		}
	}

	linkImports(readers)
	for _, rd := range readers {
		rd.report()
	}
}

// evaluateAlone is for a file that no other stack gives its parameters.
func (l *library) evaluateAlone(f *file) []*reader {
	l.open(f)

	var readers []*reader
	for i, t := range f.templates {
		scope := f.name
		if i > 0 {
			scope += "#" + strconv.Itoa(i+1)
		}

		rd := newReader(l, scope)
		rd.evaluate(f, t)
		readers = append(readers, rd)
	}
	return readers
}

// open marks a file as opened, and reports one with nodes that does not parse.
func (l *library) open(f *file) {
	isFirstTime := !f.isOpened
	f.isOpened = true
	if !isFirstTime || !f.parsing.Failed() || (!f.isNamed && !f.mentionsNodes) {
		return
	}

	if f.parsing.Has(finding.TemplateUnexpanded) || f.hasJinja {
		skipOtherTools(l.run, f.name)
		return
	}
	l.count(f)
}

// count makes a file one of those that were checked.
func (l *library) count(f *file) {
	if !f.isCounted {
		l.run.CountFile(f.name)
	}
	if !f.isReported {
		l.include(&f.parsing)
	}
	f.isCounted, f.isReported = true, true
}

func (l *library) include(findings *finding.Report) {
	if !findings.IsEmpty() {
		l.run.Report(func(r *finding.Report) { r.Include(findings) })
	}
}
