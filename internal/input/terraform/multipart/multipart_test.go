package multipart_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/terraform/multipart"
	"github.com/udgen/udgen/internal/text"
)

// The bytes are those of the provider's version 2.4.0, which ends its very first line with no carriage return.
func TestArchive(t *testing.T) {
	at := finding.Start(&finding.Source{Name: "main.tf", Traced: text.File("main.tf", "part {}\n")})

	for _, c := range []struct {
		name, boundary string
		part           map[string]string
		want           string
	}{
		{
			name: "defaults",
			part: map[string]string{"content": "a", "filename": "", "merge_type": ""},
			want: "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n--MIMEBOUNDARY\r\n" +
				"Content-Transfer-Encoding: 7bit\r\nContent-Type: text/plain\r\nMime-Version: 1.0\r\n\r\na\r\n--MIMEBOUNDARY--\r\n",
		},
		{
			name:     "all headers",
			boundary: "//",
			part:     map[string]string{"content": "a\n", "content_type": "a/b", "filename": "a b", "merge_type": "list(append)"},
			want: "Content-Type: multipart/mixed; boundary=\"//\"\nMIME-Version: 1.0\r\n\r\n--//\r\n" +
				"Content-Disposition: attachment; filename=\"a b\"\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: a/b\r\n" +
				"Mime-Version: 1.0\r\nX-Merge-Type: list(append)\r\n\r\na\n\r\n--//--\r\n",
		},
	} {
		part := attribute.NewMap(at)
		for key, value := range c.part {
			part.Set(key, attribute.New(value, at))
		}

		if got := multipart.Archive(at, c.boundary, []*attribute.Value{part}).String(); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}
