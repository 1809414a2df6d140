package mime_test

import (
	"io"
	stdmime "mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/testing/sample"
)

// Whatever is read and written again has the same parts, for our reader and for nodeadm's.
func FuzzReadWrite(f *testing.F) {
	for _, c := range sample.Cases() {
		if documents := c.Config.UserData; len(documents) > 0 && mime.Is(documents[0].Content) {
			f.Add(documents[0].Content)
		}
	}
	f.Fuzz(func(t *testing.T, message string) {
		at := finding.Start(&finding.Source{})
		archive, ok := mime.Read(new(finding.Report), at, message)
		var parts []*mime.Part
		for _, part := range archive.Parts {
			if strings.TrimSpace(part.Body) != "" {
				parts = append(parts, part)
			}
		}
		if !ok || len(parts) == 0 {
			return
		}
		written := mime.Write(parts)
		again, ok := mime.Read(new(finding.Report), at, written)
		if !ok || len(again.Parts) != len(parts) || countWithStandardLibrary(t, written) != len(parts) {
			t.Fatalf("%d parts became %d:\n%s", len(parts), len(again.Parts), written)
		}
		for i, part := range parts {
			if got := again.Parts[i]; got.Body != part.Body || got.Type != part.Type {
				t.Errorf("part %d was %s %q, and is %s %q", i, part.Type, part.Body, got.Type, got.Body)
			}
		}
	})
}

func countWithStandardLibrary(t *testing.T, archive string) (count int) {
	message, err := mail.ReadMessage(strings.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	_, parameters, _ := stdmime.ParseMediaType(message.Header.Get("Content-Type"))
	for reader := multipart.NewReader(message.Body, parameters["boundary"]); ; count++ {
		if _, err := reader.NextRawPart(); err == io.EOF {
			return count
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, archive)
		}
	}
}
