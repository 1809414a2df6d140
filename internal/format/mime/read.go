package mime

import (
	"io"
	"mime/quotedprintable"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/text"
)

// MaxParts limits the parts of an archive.
const MaxParts = 256

// Archive is a message with its nested archives flattened.
type Archive struct {
	Parts      []*Part
	HasVersion bool // without MIME-Version, cloud-init does not see the parts
	// Unclosed is where a closing boundary is missing, if it is.
	Unclosed *finding.Place
	// EndsOpen says that an opening boundary takes the place of the closing one.
	EndsOpen bool
}

// IsCutShort reports whether the last part has no boundary of any kind after it.
func (a Archive) IsCutShort() bool { return a.Unclosed != nil && !a.EndsOpen }

// Read parses a message whose lines end in LF. It returns false after an error.
func Read(r *finding.Report, at finding.Place, message string) (Archive, bool) {
	if isEnvelope(message) {
		_, message, _ = strings.Cut(message, "\n")
		at = at.At(2, 0)
	}

	reader := reader{report: r}
	reader.readEntity(at, message, 0)
	return reader.archive, !reader.failed
}

type reader struct {
	report  *finding.Report
	archive Archive
	failed  bool
	// isFull is set once a part was one too many.
	isFull bool
}

func (r *reader) fail(at finding.Place, code finding.Code, format string, args ...any) *finding.Finding {
	r.failed = true
	return r.report.Errorf(at, code, format, args...)
}

// readEntity reads headers and a body: those of the whole message at depth 0, and those of a part below it.
func (r *reader) readEntity(at finding.Place, content string, depth int) {
	part := &Part{At: at, Nested: depth > 1}
	mayHaveMoreHeaders, ok := r.readHeaders(part, content)
	if !ok {
		return
	}
	if depth == 0 {
		r.archive.HasVersion = part.Header("Mime-Version") != "" || mayHaveMoreHeaders
	}

	if !r.decode(part) {
		return
	}

	lacksType := depth == 0 && part.Type == "" && !mayHaveMoreHeaders
	switch {
	case isMultipart(part, depth) && depth >= packing.MaxLayers:
		r.fail(at, finding.Limit, "archives are nested deeper than the limit of %d", packing.MaxLayers).Hint("use one flat archive")
	case isMultipart(part, depth):
		r.readMultipart(part, depth)
	case lacksType && firstDashedLine(part.Body) != "":
		r.fail(at, finding.MIMEInvalid, "this archive has no Content-Type header, so no part of it would run").
			Hint(`put Content-Type: multipart/mixed; boundary="..." right after MIME-Version, with no empty line between`)
	default:
		r.add(part)
	}
}

// isMultipart goes by the boundary where a hole hides the type.
func isMultipart(part *Part, depth int) bool {
	if strings.HasPrefix(part.Type, "multipart/") {
		return true
	}
	if !text.HasHole(part.Type) {
		return false
	}

	startsWithBoundary := strings.HasPrefix(strings.TrimSpace(part.Body), "--")
	return part.parameter("Content-Type", "boundary") != "" || (depth == 0 && startsWithBoundary)
}

func (r *reader) add(part *Part) {
	if len(r.archive.Parts) == MaxParts {
		r.fail(part.At, finding.Limit, "the archive has more than the limit of %d parts", MaxParts).Hint("join some of them")
		r.isFull = true
		return
	}
	r.archive.Parts = append(r.archive.Parts, part)
}

// decode undoes the part's transfer encoding.
func (r *reader) decode(part *Part) bool {
	encoding := strings.ToLower(part.Header(TransferEncoding))
	if isBlank(part.Body) || slices.Contains([]string{"", "7bit", "8bit", "binary"}, encoding) {
		return true
	}

	// A hole in quoted-printable text leaves the rest readable. One in base64 shifts all that follows.
	if r.report.Unchecked(part.At, encoding) || (encoding == "base64" && r.report.Unchecked(part.BodyAt, part.Body)) {
		part.stillEncoded = true
		part.BodyAt = part.BodyAt.Pin()
		return true
	}

	var ok bool
	switch encoding {
	case "base64":
		part.Body, ok = packing.FromBase64(part.Body)
	case "quoted-printable":
		part.Body, ok = fromQuotedPrintable(part.Body)
	default:
		r.fail(part.At, finding.MIMEInvalid, "unknown Content-Transfer-Encoding %q", finding.Short(encoding)).
			Hint("use base64, or remove the header")
		return false
	}

	part.BodyAt = part.BodyAt.Pin()
	if !ok {
		r.fail(part.BodyAt, finding.MIMEInvalid, "this part is not valid %s, as its header says", encoding).
			Hint("encode it again, or remove the header")
	}
	return ok
}

func fromQuotedPrintable(s string) (string, bool) {
	decoded, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(s)))
	return string(decoded), err == nil
}
