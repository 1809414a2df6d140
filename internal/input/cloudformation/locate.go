package cloudformation

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/text"
)

// locationOf is the path or the URL of a nested stack's template. CDK records the path, and aws cloudformation package takes one.
func locationOf(call *template.Evaluated) string {
	if path := call.Written("Metadata", "aws:asset:path"); path != "" {
		return path
	}

	location, _, _ := strings.Cut(call.Properties.Get("TemplateURL").String(), "?")
	return location
}

func isURL(location string) bool { return strings.Contains(location, "://") || text.HasHole(location) }

// fileOf finds the template of a nested stack, or returns nil. One in S3 is taken to be a copy of a file whose path ends alike.
func (l *library) fileOf(parent *file, call *template.Evaluated) *file {
	location := locationOf(call)
	if !isURL(location) {
		return l.load(parent, location)
	}

	endings := endingsOf(location)
	for _, ending := range endings {
		if below := l.load(parent, ending); below != nil && below != parent {
			return below
		}
	}

	for _, ending := range endings {
		endsAlike := func(f *file, _ int) bool {
			return f != parent && strings.HasSuffix("/"+filepath.ToSlash(f.name), "/"+ending)
		}
		if matches := lo.Filter(l.found, endsAlike); len(matches) == 1 {
			return matches[0]
		}
	}
	return nil
}

// endingsOf lists the paths that a URL ends in, the longest first.
func endingsOf(url string) []string {
	const mostSteps = 10

	// A part that is not known may end in a slash.
	steps := lo.Compact(strings.Split(text.ReplaceHoles(url, func(string) string { return "/" }), "/"))
	steps = steps[max(0, len(steps)-mostSteps):]

	var endings []string
	for i := range steps {
		if !slices.Contains(steps[i:], "..") {
			endings = append(endings, strings.Join(steps[i:], "/"))
		}
	}
	return endings
}

// load returns nil unless a path from a file's folder leads to a template in the repository.
func (l *library) load(from *file, relative string) *file {
	name := l.resolve(from, relative)
	if f := l.byIdentity[l.run.System.Identity(name)]; f != nil {
		return f
	}
	if !l.holds(name) {
		return nil
	}

	if content, isReadable := readText(l.run, name); isReadable && IsTemplate(content) {
		return l.parse(name, content)
	}
	return nil
}

func (l *library) resolve(from *file, relative string) string {
	return l.run.System.Resolve(filepath.Dir(from.name), relative)
}

func (l *library) holds(name string) bool {
	return l.run.System.IsFile(name) && l.run.Repository().Holds(name)
}
