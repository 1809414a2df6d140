package secret

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// deepest bounds values inside values, such as a header in a command in a file in a cloud-config in an archive.
const deepest = 8

// nested runs a reader one level deeper, unless the text is sure to hold no secret.
func (f *finder) nested(t literal.Text, read func(literal.Text)) {
	if f.depth < deepest && hasCue(t.Value) {
		f.depth++
		read(t)
		f.depth--
	}
}

// document reads user data. With no sign of another format, that is a script.
func (f *finder) document(t literal.Text) {
	f.nested(t, func(t literal.Text) {
		switch {
		case f.readByMarker(t), f.readAsData(t):
		case powershell.LooksLike(t.Value):
			f.powerShell(t)
		default:
			f.shell(t)
		}
	})
}

// value reads any literal, which may be a whole document.
func (f *finder) value(t literal.Text) {
	f.nested(t, func(t literal.Text) {
		trimmed := strings.TrimSpace(t.Value)
		mayBeDocument := strings.Contains(trimmed, "\n") || strings.HasPrefix(trimmed, "{")
		if !mayBeDocument || (!f.readByMarker(t) && !f.readAsData(t)) {
			f.plainText(t)
		}
	})
}

// readByMarker is false for a text whose start does not say what it is.
func (f *finder) readByMarker(t literal.Text) bool {
	t = t.From(len(t.Value) - len(strings.TrimLeft(t.Value, " \t\n")))
	switch {
	case mime.Is(t.Value) && f.readArchive(t):
	case powershell.IsTagged(t.Value):
		f.windowsTags(t)
	case shell.IsShell(t.Value), strings.HasPrefix(t.Value, "#cloud-boothook"):
		f.shell(t)
	case strings.HasPrefix(t.Value, "#!") && strings.Contains(text.Line(t.Value, 1), "pwsh"):
		f.powerShell(t)
	case strings.HasPrefix(t.Value, "#!"):
		f.otherLanguage(t)
	case strings.HasPrefix(t.Value, "#cloud-config"):
		if !f.readYAML(t) {
			f.plainText(t)
		}
	default:
		return false
	}
	return true
}

// readAsData is false for a text that is not YAML, JSON or TOML. Much else parses as YAML, so the first line must look the part.
func (f *finder) readAsData(t literal.Text) bool {
	first := text.FirstCode(t.Value)
	key, _, hasEquals := strings.Cut(first, "=")
	if strings.HasPrefix(first, "[") || (hasEquals && isKey(key)) {
		if root, ok := tree.TOMLLiterals(t); ok {
			f.data(root)
			f.commentLines(t)
			return true
		}
	}

	key, _, hasColon := strings.Cut(strings.TrimPrefix(first, "- ")+" ", ": ")
	looksLikeYAML := strings.HasPrefix(first, "{") || strings.HasPrefix(first, "[") || first == "---" || (hasColon && isKey(key))
	return looksLikeYAML && f.readYAML(t)
}

func isKey(written string) bool { return text.IsMadeOf(strings.TrimSpace(written), `_-./"'`) }

func (f *finder) readYAML(t literal.Text) bool {
	root, ok := tree.YAMLLiterals(t)
	if ok {
		f.data(root)
		f.commentLines(t)
	}
	return ok
}

// commentLines finds what is commented out, which the node gets too.
func (f *finder) commentLines(t literal.Text) {
	for line := range t.Split("\n") {
		if line = line.TrimSpace(); strings.HasPrefix(line.Value, "#") {
			f.value(line)
		}
	}
}

// readArchive reads each part as a document, and what lies between them as plain text.
func (f *finder) readArchive(t literal.Text) bool {
	archive, _ := mime.Read(new(finding.Report), finding.Start(&finding.Source{}), t.Value)
	if len(archive.Parts) == 0 {
		return false
	}

	lineStarts := []int{0}
	for line := range strings.Lines(t.Value) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}

	done := 0
	for _, part := range archive.Parts {
		if part.BodyAt.Pinned || part.Body == "" { // an encoded body is not in the text as it is
			continue
		}
		start := lineStarts[part.BodyAt.Line-1]
		f.plainText(t.Slice(done, start))
		done = start + len(part.Body)
		f.document(t.Slice(start, done))
	}
	f.plainText(t.From(done))
	return true
}

func (f *finder) windowsTags(t literal.Text) {
	for t.Value != "" {
		name, offset, isClosing := powershell.FindTag(t.Value)
		if offset < 0 {
			f.plainText(t)
			return
		}
		f.plainText(t.Slice(0, offset))
		_, t, _ = t.From(offset).Cut(">")

		if name == powershell.TagPowerShell && !isClosing {
			length := powershell.FindClosing(t.Value, name)
			if length < 0 {
				length = len(t.Value)
			}
			f.powerShell(t.Slice(0, length))
			t = t.From(length)
		}
	}
}

func (f *finder) shell(t literal.Text)      { f.script(t, shell.Literals(t)) }
func (f *finder) powerShell(t literal.Text) { f.script(t, powershell.Literals(t)) }
