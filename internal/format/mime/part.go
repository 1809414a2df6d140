// Package mime reads and writes the multipart archives that cloud-init and
// nodeadm take. The standard library's reader gives no line numbers, and stops
// at faults that cloud-init forgives.
package mime

import (
	stdmime "mime"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// TransferEncoding is the header that says how a part's body is encoded.
const TransferEncoding = "Content-Transfer-Encoding"

// Header is one header line. Name is in canonical form.
type Header struct{ Name, Value string }

// Part is a leaf of an archive.
type Part struct {
	Headers []Header
	Type    string // the media type alone, in lower case
	Body    string // decoded
	Nested  bool   // it was in an archive inside the archive
	At      finding.Place
	BodyAt  finding.Place

	// stillEncoded is set if a hole kept Body from being decoded.
	stillEncoded bool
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
		p.Headers = append(p.Headers, Header{Name: name, Value: value})
	}
}

// Filename is the name that the part's headers give it, or "".
func (p *Part) Filename() string {
	if name := p.parameter("Content-Disposition", "filename"); name != "" {
		return name
	}
	return p.parameter("Content-Type", "name")
}

// HasValidContentType reports whether Go, and so nodeadm, can parse the header. One with a hole passes.
func (p *Part) HasValidContentType() bool {
	value := p.Header("Content-Type")
	if value == "" || text.HasHole(value) {
		return true
	}

	_, _, err := stdmime.ParseMediaType(value)
	return err == nil
}

// parameter reads a header's parameter, and forgives as Python does what Go refuses.
func (p *Part) parameter(header, name string) string {
	value := p.Header(header)
	if !strings.Contains(strings.ToLower(value), name) {
		return ""
	}

	if _, parameters, err := stdmime.ParseMediaType(value); err == nil {
		return parameters[name]
	}

	for item := range strings.SplitSeq(value, ";") {
		key, given, _ := strings.Cut(item, "=")
		if strings.EqualFold(strings.TrimSpace(key), name) {
			return strings.Trim(strings.TrimSpace(given), `"`)
		}
	}
	return ""
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
