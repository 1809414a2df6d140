// Package mime reads and writes the multipart archives that cloud-init and
// nodeadm take. The standard library's reader gives no line numbers, and stops
// at faults that cloud-init forgives.
package mime

import (
	"io"
	stdmime "mime"
	"mime/quotedprintable"
	"slices"
	"strings"
	"unicode"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

// MaxParts limits the parts of an archive.
const MaxParts = 256

// Header is one header line. Name is in canonical form.
type Header struct{ Name, Value string }

// Part is a leaf of an archive.
type Part struct {
	Headers []Header
	Type    string // the media type alone, in lower case
	Body    string // decoded
	Nested  bool   // it stood in an archive inside the archive
	At      diag.Place
	BodyAt  diag.Place
}

// Header returns a header's value, or "".
func (p *Part) Header(name string) string {
	for _, header := range p.Headers {
		if header.Name == name {
			return header.Value
		}
	}
	return ""
}

// SetHeader replaces a header; an empty value removes it.
func (p *Part) SetHeader(name, value string) {
	p.Headers = slices.DeleteFunc(p.Headers, func(header Header) bool { return header.Name == name })
	if value != "" {
		p.Headers = append(p.Headers, Header{name, value})
	}
}

// Filename is the name that the part's headers give it, or "".
func (p *Part) Filename() string {
	for _, source := range [][2]string{{"Content-Disposition", "filename"}, {"Content-Type", "name"}} {
		if value := p.Header(source[0]); strings.Contains(strings.ToLower(value), source[1]) {
			if name := parameter(value, source[1]); name != "" {
				return name
			}
		}
	}
	return ""
}

// HasValidContentType reports whether Go, and so nodeadm, can parse the header.
func (p *Part) HasValidContentType() bool {
	value := p.Header("Content-Type")
	if value == "" {
		return true
	}
	_, _, err := stdmime.ParseMediaType(value)
	return err == nil
}

// parameter reads a header's parameter, and forgives as Python does what Go refuses.
func parameter(value, name string) string {
	if _, parameters, err := stdmime.ParseMediaType(value); err == nil {
		return parameters[name]
	}
	for item := range strings.SplitSeq(value, ";") {
		if key, found, _ := strings.Cut(item, "="); strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(strings.TrimSpace(found), `"`)
		}
	}
	return ""
}

// Archive is a message with its nested archives flattened.
type Archive struct {
	Parts      []*Part
	HasVersion bool // without MIME-Version, cloud-init does not see the parts
	// Unclosed is where a closing boundary is missing, if it is.
	Unclosed *diag.Place
	// EndsOpen says that an opening boundary takes the place of the closing one.
	EndsOpen bool
}

// Is reports whether s starts with the headers of a message.
func Is(s string) bool {
	for line := range strings.Lines(s) {
		if text.HasPrefixFold(line, "MIME-Version:") || text.HasPrefixFold(line, "Content-Type:") {
			return true
		}
		if name, _, found := strings.Cut(line, ":"); !strings.HasPrefix(line, "From ") && (!found || !isHeaderName(name)) {
			break
		}
	}
	return false
}

// Read parses a message whose lines end in LF. It returns false after an error.
func Read(r *diag.Report, at diag.Place, message string) (Archive, bool) {
	reader := reader{report: r}
	if strings.HasPrefix(message, "From ") { // the envelope line of Python's as_string
		_, message, _ = strings.Cut(message, "\n")
		at = at.At(2, 0)
	}
	reader.entity(at, message, 0)
	return reader.archive, !reader.failed
}

type reader struct {
	report  *diag.Report
	archive Archive
	failed  bool
	full    bool
}

func (r *reader) fail(at diag.Place, code diag.Code, format string, args ...any) *diag.Finding {
	r.failed = true
	return r.report.Errorf(at, code, format, args...)
}

func (r *reader) entity(at diag.Place, content string, depth int) {
	part := &Part{At: at, Nested: depth > 1}
	if !r.headers(part, content) {
		return
	}
	if depth == 0 {
		r.archive.HasVersion = part.Header("Mime-Version") != ""
	}
	mediaType, _, _ := strings.Cut(part.Header("Content-Type"), ";")
	part.Type = strings.ToLower(strings.TrimSpace(mediaType))
	if !r.decode(part) {
		return
	}
	switch {
	case strings.HasPrefix(part.Type, "multipart/") && depth >= packing.MaxLayers:
		r.fail(at, diag.Limit, "archives are nested deeper than the limit of %d", packing.MaxLayers).Hint("use one flat archive")
	case strings.HasPrefix(part.Type, "multipart/"):
		r.multipart(part, depth)
	case depth == 0 && part.Type == "" && strings.Contains("\n"+part.Body, "\n--"):
		r.fail(at, diag.MIMEInvalid, "this archive has no Content-Type header, so no part of it would run").
			Hint(`put Content-Type: multipart/mixed; boundary="..." right after MIME-Version, with no empty line between`)
	case len(r.archive.Parts) == MaxParts:
		r.fail(at, diag.Limit, "the archive has more than the limit of %d parts", MaxParts).Hint("join some of them")
		r.full = true
	default:
		r.archive.Parts = append(r.archive.Parts, part)
	}
}

// isHeaderName is narrower than the RFC: "apiVersion: x" right under a header
// is content that lacks its empty line, and would be lost as a header.
func isHeaderName(name string) bool {
	if !text.IsMadeOf(name, "-") || name[0] == '-' {
		return false
	}
	return strings.Contains(name, "-") || slices.Contains([]string{"from", "to", "date", "subject"}, strings.ToLower(name))
}

// canonicalName turns content-TYPE into Content-Type. net/textproto would link all of net into every importer.
func canonicalName(name string) string {
	letters := []byte(strings.ToLower(name))
	for i, letter := range letters {
		if i == 0 || letters[i-1] == '-' {
			letters[i] = byte(unicode.ToUpper(rune(letter)))
		}
	}
	return string(letters)
}

func (r *reader) headers(part *Part, content string) bool {
	number := 0
	for content != "" {
		var line string
		line, content, _ = strings.Cut(content, "\n")
		number++
		if strings.TrimSpace(line) == "" {
			break
		}
		name, value, found := strings.Cut(line, ":")
		switch last := len(part.Headers) - 1; {
		case text.HasControl(strings.ReplaceAll(line, "\t", " ")) || (found && isHeaderName(name) && !text.IsASCII(line)):
			r.fail(part.At.At(number, 1), diag.MIMEInvalid, "a header may hold printable ASCII characters only").Hint("remove the others")
			return false
		case (line[0] == ' ' || line[0] == '\t') && last >= 0 && len(part.Headers[last].Value) < 4096:
			part.Headers[last].Value += " " + strings.TrimSpace(line)
		case found && isHeaderName(name):
			part.Headers = append(part.Headers, Header{canonicalName(name), strings.TrimSpace(value)})
		default:
			r.fail(part.At.At(number, 1), diag.MIMEInvalid, "an empty line must follow the headers, and this line is not a header").
				Hint("add an empty line above it")
			return false
		}
	}
	part.Body, part.BodyAt = content, part.At.At(number+1, 0)
	return true
}

func (r *reader) decode(part *Part) bool {
	encoding := strings.ToLower(part.Header("Content-Transfer-Encoding"))
	var ok bool
	switch {
	case strings.TrimSpace(part.Body) == "" || slices.Contains([]string{"", "7bit", "8bit", "binary"}, encoding):
		return true
	case encoding == "base64":
		part.Body, ok = packing.FromBase64(part.Body)
	case encoding == "quoted-printable":
		decoded, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(part.Body)))
		part.Body, ok = string(decoded), err == nil
	default:
		r.fail(part.At, diag.MIMEInvalid, "unknown Content-Transfer-Encoding %q", diag.Short(encoding)).
			Hint("use base64, or remove the header")
		return false
	}
	part.BodyAt = part.BodyAt.Pin()
	if !ok {
		r.fail(part.BodyAt, diag.MIMEInvalid, "this part is not valid %s, as its header says", encoding).
			Hint("encode it again, or remove the header")
	}
	return ok
}

func (r *reader) multipart(parent *Part, depth int) {
	boundary := parameter(parent.Header("Content-Type"), "boundary")
	if boundary == "" {
		r.fail(parent.At, diag.MIMEInvalid, "the multipart Content-Type names no boundary").Hint(`add ; boundary="..." to it`)
		return
	}
	body, opening := parent.Body, "--"+boundary
	start, startLine := -1, 0 // of the part being read
	offset, number := 0, 0
	for line := range strings.Lines(body) {
		offset, number = offset+len(line), number+1
		rest, isBoundary := strings.CutPrefix(strings.TrimRight(line, " \t\n"), opening)
		if !isBoundary || (rest != "" && rest != "--") {
			continue
		}
		if before := body[:offset-len(line)]; start < 0 {
			r.outside(parent.BodyAt, before, "before the first")
		} else {
			r.part(parent.BodyAt.At(startLine, 0), strings.TrimSuffix(before[start:], "\n"), depth)
		}
		start, startLine = offset, number+1
		if r.full {
			return
		}
		if rest == "--" {
			r.outside(parent.BodyAt.At(startLine, 0), body[offset:], "after the closing")
			return
		}
	}
	if start < 0 {
		r.fail(parent.BodyAt, diag.MIMEInvalid, "no line of the archive is its boundary %q, so no part would run", diag.Short(opening)).
			Hint("start each part with that line, not indented")
		return
	}
	end := parent.BodyAt.At(number, 0)
	r.archive.Unclosed, r.archive.EndsOpen = &end, strings.TrimSpace(body[start:]) == ""
	r.part(parent.BodyAt.At(startLine, 0), body[start:], depth)
}

func (r *reader) part(at diag.Place, content string, depth int) {
	if strings.TrimSpace(content) != "" {
		r.entity(at, content, depth+1)
	}
}

func (r *reader) outside(at diag.Place, content, where string) {
	content, skipped := text.SkipBlank(content)
	if content != "" && !text.HasPrefixFold(content, "This is a multi") {
		r.report.Warnf(at.At(skipped+1, 1), diag.PartIgnored, "text %s boundary belongs to no part, and never runs", where).
			Hint("move it into a part, or remove it")
	}
}
