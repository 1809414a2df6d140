package userdata

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// document is one of the user's documents, ready to be read.
type document struct {
	raw  string
	text string // unpacked, in UTF-8 with LF line ends
	at   diag.Place
}

func (j *job) source(list string, index int, given Document) (*diag.Source, bool) {
	source := &diag.Source{Path: []string{list, strconv.Itoa(index)}, Name: given.Name, FirstLine: given.FirstLine}
	if len(given.Content) > text.MaxUserData {
		j.Errorf(diag.Start(source), diag.Limit, "this user data is over the limit of 1 MiB").Hint("fetch large files at boot, from S3 for example")
		return source, false
	}
	return source, true
}

// documents mends the habits of editors, and leaves out what is blank or no text.
func (j *job) documents(list string, given []Document) []document {
	documents := make([]document, 0, len(given))
	total := 0
	for i, one := range given {
		source, ok := j.source(list, i, one)
		at, content := diag.Start(source), one.Content
		if ok && text.IsGzip(content) {
			content, ok = text.Unpack(&j.Report, at, content)
		}
		if total += len(content); ok && total > text.MaxUserData {
			j.Errorf(at, diag.Limit, "with this document, %s is over the limit of 1 MiB", list).Hint("fetch large files at boot, from S3 for example")
			break
		}
		source.Text = text.Decode(content)
		blank := strings.TrimSpace(source.Text) == ""
		if ok && blank && one.Name != "" {
			j.Notef(at, diag.PartIgnored, "this is empty, and adds nothing").Hint("check that it was written, or remove it")
		}
		if !ok || blank || !text.Check(&j.Report, at, source.Text) {
			continue
		}
		if isEncodedUserData(source.Text) {
			j.Errorf(at, diag.FormatWrong, "this user data is already base64").Hint("give the plain text: udgen encodes the result")
			continue
		}
		j.warnOfTemplate(at, source.Text)
		documents = append(documents, document{one.Content, source.Text, at})
	}
	return documents
}

// warnOfTemplate looks for markers that no script has a use for.
func (j *job) warnOfTemplate(at diag.Place, content string) {
	if !strings.Contains(content, "{{") && !strings.Contains(content, "%{") {
		return
	}
	for _, marker := range [][2]string{{".Values.", "Helm"}, {".Release.", "Helm"}, {"%{ if ", "Terraform"}, {"%{ for ", "Terraform"}, {"%{~", "Terraform"}} {
		offset := strings.Index(content, marker[0])
		if offset < 0 {
			continue
		}
		line, column := text.Position(content, offset)
		if whole := diag.Line(content, line); strings.Contains(whole, "{{") || strings.Contains(content, "%{ end") || marker[0] == "%{~" {
			j.Warnf(at.At(line, column), diag.TemplateUnexpanded, "this looks like a %s template that was never expanded", marker[1]).Hint(diag.ExpandFirst)
			return
		}
	}
}
