package mime

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Boundary is used unless a part holds it.
const Boundary = "//"

// NeedsEncoding reports whether cloud-init would mangle body in a plain part.
func NeedsEncoding(body string) bool { return !text.IsASCII(body) || strings.Contains(body, "\r") }

// HoldsBoundary reports whether a line of body could be taken for the boundary.
func HoldsBoundary(body, boundary string) bool {
	return strings.HasPrefix(body, "--"+boundary) || strings.Contains(body, "\n--"+boundary)
}

// Write makes one flat archive, and sets each part's transfer encoding. With
// no parts it is empty, since an archive must have one.
func Write(parts []*Part) string {
	if len(parts) == 0 {
		return ""
	}
	boundary := Boundary
	for n := 1; slices.ContainsFunc(parts, func(p *Part) bool { return HoldsBoundary(p.Body, boundary) }); n++ {
		boundary = "udgen-boundary-" + strconv.Itoa(n) + "."
	}
	var b strings.Builder
	b.WriteString("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"" + boundary + "\"\n")
	for _, part := range parts {
		b.WriteString("\n--" + boundary + "\n")
		part.write(&b)
	}
	b.WriteString("\n--" + boundary + "--\n")
	return b.String()
}

func (p *Part) write(b *strings.Builder) {
	const header = "Content-Transfer-Encoding"
	declared := strings.ToLower(p.Header(header))
	encode := declared == "base64" || NeedsEncoding(p.Body)
	if encode {
		p.SetHeader(header, "base64")
	} else if declared == "quoted-printable" {
		p.SetHeader(header, "")
	}
	slices.SortStableFunc(p.Headers, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	for _, header := range p.Headers {
		b.WriteString(header.Name + ": " + header.Value + "\n")
	}
	b.WriteByte('\n')
	if !encode {
		b.WriteString(p.Body)
		return
	}
	const bytesPerLine = 57
	for line := range slices.Chunk([]byte(p.Body), bytesPerLine) {
		b.WriteString(base64.StdEncoding.EncodeToString(line))
		b.WriteByte('\n')
	}
}
