// Package powershell reads Windows user data: EC2Launch's tags, and as much of
// PowerShell as it takes to see whether, and how, the bootstrap is called.
package powershell

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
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
	At         diag.Place // of Body
}

func (t Tag) String() string { return "<" + t.Name + ">" + t.Body + "</" + t.Name + ">" }

// Code is the body less the line breaks that only set it off from its tags.
func (t Tag) Code() (string, diag.Place) {
	code, at := t.Body, t.At
	if first, rest, found := strings.Cut(code, "\n"); found && strings.TrimSpace(first) == "" {
		code, at = rest, at.At(2, 0)
	}
	return strings.TrimSuffix(code, "\n"), at
}

// FindTag finds the first tag that EC2Launch would see in s. Like EC2Launch v1
// it ignores case, and knows nothing of strings or comments.
func FindTag(s string) (name string, offset int, closing bool) {
	for {
		next := strings.IndexByte(s[offset:], '<')
		if next < 0 {
			return "", -1, false
		}
		offset += next
		rest, closing := strings.CutPrefix(s[offset+1:], "/")
		for _, name := range tagNames {
			if len(rest) > len(name) && rest[len(name)] == '>' && text.HasPrefixFold(rest, name) {
				return name, offset, closing
			}
		}
		offset++
	}
}

// FindClosing is the offset of the tag that closes one of that name, or -1.
func FindClosing(s, name string) int {
	for done := 0; ; done++ {
		found, offset, closing := FindTag(s[done:])
		if offset < 0 {
			return -1
		}
		done += offset
		if closing && found == name {
			return done
		}
	}
}

// IsTagged reports whether s is wrapped in tags, and not bare PowerShell.
func IsTagged(s string) bool {
	name, offset, closing := FindTag(s)
	if offset < 0 || closing {
		return false
	}
	before := s[:offset]
	return text.FirstCode(before) == "" && strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) == "" ||
		(name == TagPowerShell && strings.HasSuffix(before, "\n"))
}

// ReadTags splits tagged user data, and reports text that would never run.
func ReadTags(r *diag.Report, at diag.Place, s string) []Tag {
	var tags []Tag
	cursor := text.Cursor{Text: s}
	for done := 0; done < len(s); {
		name, offset, closing := FindTag(s[done:])
		if offset < 0 {
			offset = len(s) - done
		}
		if outside := s[done : done+offset]; text.FirstCode(outside) != "" {
			start := done + strings.Index(outside, text.FirstCode(outside))
			r.Errorf(at.At(cursor.Position(start)), diag.PowerShellInvalid, "text outside the tags never runs").
				Hint("move it inside <powershell>; a </powershell> in a string also ends the block, so write it as '<' + '/powershell>'")
		}
		done += offset
		if name == "" {
			break
		}
		tagAt := at.At(cursor.Position(done))
		start := done + len(name) + len("<>")
		length := FindClosing(s[start:], name)
		if closing || length < 0 {
			r.Errorf(tagAt, diag.PowerShellInvalid, "this %s tag has no partner, so its block would not run", name).
				Hint("pair each <%s> with one </%s>", name, name)
			break
		}
		tags = append(tags, Tag{name, s[start : start+length], tagAt})
		done = start + length + len(name) + len("</>")
	}
	return tags
}

// CheckNoTags reports tags inside PowerShell text, which EC2Launch would act on.
func CheckNoTags(r *diag.Report, at diag.Place, code string) {
	cursor := text.Cursor{Text: code}
	for done := 0; ; done++ {
		name, offset, closing := FindTag(code[done:])
		if offset < 0 {
			return
		}
		done += offset
		line, column := cursor.Position(done)
		// A <script> pair is common in HTML, and only EC2Launch v1 is known to run it.
		severity := diag.Warning
		if name == TagPowerShell || (name != TagBatch && column == 1) {
			severity = diag.Error
		} else if !closing {
			continue
		}
		r.Add(severity, at.At(line, column), diag.PowerShellInvalid, "EC2Launch acts on a <%s> tag even inside PowerShell text", name).
			Hint("wrap the script in <powershell> and put other tags after it; in a string, split it as '<' + '%s>'", name)
		if severity == diag.Error {
			return
		}
	}
}
