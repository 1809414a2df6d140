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

// Write makes one flat archive, and sets each part's transfer encoding. With
// no parts it is empty, since an archive must have one.
func Write(parts []*Part) string {
	if len(parts) == 0 {
		return ""
	}
	boundary := unusedBoundary(parts)

	var b strings.Builder
	b.WriteString("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"" + boundary + "\"\n")
	for _, part := range parts {
		b.WriteString("\n--" + boundary + "\n")
		part.write(&b)
	}
	b.WriteString("\n--" + boundary + "--\n")
	return b.String()
}

// unusedBoundary is one that no line of any part could be taken for.
func unusedBoundary(parts []*Part) string {
	boundary := Boundary
	holdsIt := func(p *Part) bool {
		return strings.HasPrefix(p.Body, "--"+boundary) || strings.Contains(p.Body, "\n--"+boundary)
	}

	for n := 1; slices.ContainsFunc(parts, holdsIt); n++ {
		boundary = "udgen-boundary-" + strconv.Itoa(n) + "."
	}
	return boundary
}

func (p *Part) write(b *strings.Builder) {
	inBase64 := p.chooseEncoding()

	slices.SortStableFunc(p.Headers, func(a, b Header) int { return strings.Compare(a.Name, b.Name) })
	for _, header := range p.Headers {
		b.WriteString(header.Name + ": " + header.Value + "\n")
	}
	b.WriteByte('\n')

	if inBase64 {
		writeBase64(b, p.Body)
	} else {
		b.WriteString(p.Body)
	}
}

// chooseEncoding sets the part's header, and reports whether the body has to be encoded.
func (p *Part) chooseEncoding() (inBase64 bool) {
	if p.stillEncoded {
		return false
	}

	declared := strings.ToLower(p.Header(TransferEncoding))
	wouldBeMangled := !text.IsASCII(p.Body) || strings.Contains(p.Body, "\r") // by cloud-init, in a plain part
	if declared == "base64" || wouldBeMangled {
		p.SetHeader(TransferEncoding, "base64")
		return true
	}

	if declared == "quoted-printable" {
		p.SetHeader(TransferEncoding, "")
	}
	return false
}

// writeBase64 puts the holes after the encoded text, where the check of the size can tell them from it.
func writeBase64(b *strings.Builder, body string) {
	const bytesPerLine = 57
	for line := range slices.Chunk([]byte(text.WithoutHoles(body)), bytesPerLine) {
		b.WriteString(base64.StdEncoding.EncodeToString(line))
		b.WriteByte('\n')
	}
	b.WriteString(onlyHoles(body))
}
