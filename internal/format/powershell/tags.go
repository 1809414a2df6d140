// Package powershell reads Windows user data: EC2Launch's tags, and as much of
// PowerShell as it takes to see whether, and how, the bootstrap is called.
package powershell

import (
	"iter"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// The tags that hold code, and the one that repeats it at each boot.
const (
	TagPowerShell = "powershell"
	TagBatch      = "script"
	TagPersist    = "persist"
)

var tagNames = []string{TagPowerShell, TagBatch, TagPersist, "powershellArguments", "detach", "runAsLocalSystem"}

// Tag is one top-level element of Windows user data.
type Tag struct {
	Name, Body string
	At         finding.Place // of Body
}

func (t Tag) String() string { return "<" + t.Name + ">" + t.Body + "</" + t.Name + ">" }

// Code is the body less the line breaks that only set it off from its tags.
func (t Tag) Code() (string, finding.Place) {
	first, rest, hasLines := strings.Cut(t.Body, "\n")
	if hasLines && strings.TrimSpace(first) == "" {
		return strings.TrimSuffix(rest, "\n"), t.At.At(2, 0)
	}
	return strings.TrimSuffix(t.Body, "\n"), t.At
}

// FindTag finds the first tag that EC2Launch would see in s. The offset is -1 if there is none.
// Like EC2Launch v1 it ignores case, and knows nothing of strings or comments.
func FindTag(s string) (name string, offset int, closing bool) {
	for {
		skipped := strings.IndexByte(s[offset:], '<')
		if skipped < 0 {
			return "", -1, false
		}
		offset += skipped

		rest, closing := strings.CutPrefix(s[offset+1:], "/")
		for _, name := range tagNames {
			if text.HasPrefixFold(rest, name) && strings.HasPrefix(rest[len(name):], ">") {
				return name, offset, closing
			}
		}
		offset++
	}
}

// marker is an opening or a closing tag.
type marker struct {
	name      string
	offset    int
	isClosing bool
}

func markersIn(s string) iter.Seq[marker] {
	return func(yield func(marker) bool) {
		for done := 0; ; done++ {
			name, skipped, isClosing := FindTag(s[done:])
			if skipped < 0 {
				return
			}

			done += skipped
			if !yield(marker{name: name, offset: done, isClosing: isClosing}) {
				return
			}
		}
	}
}

// FindClosing is the offset of the tag that closes one of that name, or -1.
func FindClosing(s, name string) int {
	for m := range markersIn(s) {
		if m.isClosing && m.name == name {
			return m.offset
		}
	}
	return -1
}

// IsTagged reports whether s is wrapped in tags, and not bare PowerShell.
func IsTagged(s string) bool {
	name, offset, isClosing := FindTag(s)
	if offset < 0 || isClosing {
		return false
	}

	before := text.WithoutHoles(s[:offset])
	if name == TagPowerShell && strings.HasSuffix(before, "\n") {
		return true
	}

	beforeOnLine := before[strings.LastIndexByte(before, '\n')+1:]
	return text.FirstCode(before) == "" && strings.TrimSpace(beforeOnLine) == ""
}

// ReadTags splits tagged user data, and reports text that would never run.
func ReadTags(r *finding.Report, at finding.Place, s string) []Tag {
	var tags []Tag
	cursor := text.Cursor{Text: s}
	done := 0
	for {
		name, skipped, isClosing := FindTag(s[done:])
		if skipped < 0 {
			checkOutsideTags(r, at, &cursor, done, s[done:])
			return tags
		}
		checkOutsideTags(r, at, &cursor, done, s[done:done+skipped])
		done += skipped

		tagAt := at.At(cursor.Position(done))
		rest := s[done+len(name)+len("<>"):]
		length := FindClosing(rest, name)
		if isClosing || length < 0 {
			r.Errorf(tagAt, finding.PowerShellInvalid, "this %s tag is unmatched, so its block would not run", name).
				Hint("pair each <%s> with one </%s>", name, name)
			return tags
		}

		tag := Tag{Name: name, Body: rest[:length], At: tagAt}
		tags = append(tags, tag)
		done += len(tag.String())
	}
}

// checkOutsideTags reports the first line of code in what stands between tags, from an offset on.
func checkOutsideTags(r *finding.Report, at finding.Place, cursor *text.Cursor, offset int, outside string) {
	for line := range strings.Lines(outside) {
		lineOffset := offset
		offset += len(line)
		code := text.FirstCode(line)
		if code == "" {
			continue
		}

		codeAt := at.At(cursor.Position(lineOffset + strings.Index(line, code)))
		if text.FirstCode(text.WithoutHoles(line)) == "" {
			r.Unchecked(codeAt, code) // it may be empty, or another tag
			continue
		}

		r.Errorf(codeAt, finding.PowerShellInvalid, "text outside the tags never runs").
			Hint("move it inside <powershell>; a </powershell> in a string also ends the block, so write it as '<' + '/powershell>'")
		return
	}
}

// CheckNoTags reports tags inside PowerShell text, which EC2Launch would act on.
func CheckNoTags(r *finding.Report, at finding.Place, code string) {
	cursor := text.Cursor{Text: code}
	for m := range markersIn(code) {
		line, column := cursor.Position(m.offset)
		severity := m.severityInCode(column)
		if severity == finding.Silent {
			continue
		}

		r.Add(severity, at.At(line, column), finding.PowerShellInvalid, "EC2Launch acts on a <%s> tag even inside PowerShell text", m.name).
			Hint("wrap the script in <powershell> and put other tags after it; in a string, split it as '<' + '%s>'", m.name)
		if severity == finding.Error {
			return
		}
	}
}

func (m marker) severityInCode(column int) finding.Severity {
	switch {
	case m.name == TagPowerShell:
		return finding.Error
	case m.name != TagBatch && column == 1: // a <script> pair is common in HTML, and only EC2Launch v1 is known to run it
		return finding.Error
	case m.isClosing: // one warning for a pair
		return finding.Warning
	}
	return finding.Silent
}
