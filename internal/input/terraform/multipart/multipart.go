// Package multipart writes the MIME archive that Terraform's cloudinit provider makes of some parts.
package multipart

import (
	"cmp"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// Archive takes parts with the keys of the provider's blocks. Their headers are blamed on them, and the rest on a place.
func Archive(at finding.Place, boundary string, parts []*attribute.Value) *text.Traced {
	boundary = cmp.Or(boundary, "MIMEBOUNDARY")
	start := `Content-Type: multipart/mixed; boundary="` + boundary + "\"\nMIME-Version: 1.0\r\n"

	pieces := []text.Piece{attribute.PieceAt(at, start)}
	for _, part := range parts {
		pieces = append(pieces, attribute.PieceAt(part.KeyAt, "\r\n--"+boundary+"\r\n"))
		pieces = append(pieces, piecesOf(part)...)
	}
	return text.Assemble(append(pieces, attribute.PieceAt(at, "\r\n--"+boundary+"--\r\n"))...)
}

func piecesOf(part *attribute.Value) []text.Piece {
	content, mediaType := part.Get("content"), part.Get("content_type")
	blamed := cmp.Or(mediaType, content, part).KeyAt

	headers := ""
	if filename := part.Get("filename"); filename.HasContent() && !part.IsUnknown() {
		headers += `Content-Disposition: attachment; filename="` + filename.Text + "\"\r\n"
	}
	headers += "Content-Transfer-Encoding: 7bit\r\n"
	headers += "Content-Type: " + cmp.Or(mediaType.String(), "text/plain") + "\r\n"
	headers += "Mime-Version: 1.0\r\n"
	if merge := part.Get("merge_type"); merge.HasContent() && !part.IsUnknown() {
		headers += "X-Merge-Type: " + merge.Text + "\r\n"
	}

	pieces := []text.Piece{attribute.PieceAt(blamed, headers+"\r\n")}
	if content.HasContent() {
		pieces = append(pieces, content.Piece())
	}
	return pieces
}
