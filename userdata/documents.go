package userdata

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

func (m *merger) source(list string, index int, given Document) (*diag.Source, bool) {
	source := &diag.Source{Path: []string{list, strconv.Itoa(index)}, Name: given.Name, FirstLine: given.FirstLine}
	if len(given.Content) > packing.MaxUserData {
		m.Errorf(diag.Start(source), diag.Limit, "this user data is over the limit of 1 MiB").
			Hint("fetch large files at boot, from S3 for example")
		return source, false
	}
	return source, true
}

// documents corrects the habits of editors, and leaves out what is blank or no text.
func (m *merger) documents(list string, given []Document) []family.Document {
	var documents []family.Document
	total := 0
	for i, one := range given {
		source, ok := m.source(list, i, one)
		at, content := diag.Start(source), one.Content
		if ok && packing.IsGzip(content) {
			content, ok = packing.Unpack(&m.Report, at, content)
		}
		total += len(content)
		if ok && total > packing.MaxUserData {
			m.Errorf(at, diag.Limit, "with this document, %s is over the limit of 1 MiB", list).
				Hint("fetch large files at boot, from S3 for example")
			break
		}
		source.Text = text.Decode(content)
		blank := strings.TrimSpace(source.Text) == ""
		if ok && blank && one.Name != "" {
			m.Notef(at, diag.PartIgnored, "this is empty, and adds nothing").Hint("check that it was written, or remove it")
		}
		if !ok || blank || !text.Check(&m.Report, at, source.Text) {
			continue
		}
		if isEncodedUserData(source.Text) {
			m.Errorf(at, diag.FormatWrong, "this user data is already base64").Hint("give the plain text: udgen encodes the result")
			continue
		}
		m.warnOfTemplate(at, source.Text)
		m.warnOfPlaceholders(source, source.Text)
		m.warnOfSecrets(at, secret.Value{Text: source.Text})
		documents = append(documents, family.Document{
			Raw: one.Content, Text: source.Text, At: at, Index: i, Required: one.Required, InContainer: one.BootstrapContainer,
		})
	}
	return documents
}

// warnOfTemplate looks for markers that no script has a use for.
func (m *merger) warnOfTemplate(at diag.Place, content string) {
	for _, marker := range [][2]string{
		{".Values.", "Helm"}, {".Release.", "Helm"}, {"%{ if ", "Terraform"}, {"%{ for ", "Terraform"}, {"%{~", "Terraform"},
	} {
		offset := strings.Index(content, marker[0])
		if offset < 0 {
			continue
		}
		line, column := text.Position(content, offset)
		if whole := diag.Line(content, line); strings.Contains(whole, "{{") || strings.Contains(content, "%{ end") || marker[0] == "%{~" {
			m.Warnf(at.At(line, column), diag.TemplateUnexpanded, "this looks like a %s template that was never expanded", marker[1]).
				Hint(diag.ExpandFirst)
			return
		}
	}
}

func isEncodedUserData(content string) bool {
	decoded, ok := family.FromBase64(content)
	return ok && (packing.IsGzip(decoded) || strings.Contains(decoded, "\n") || family.KindOf(decoded) != family.KindUnmarked)
}

func (m *merger) warnOfSecretArguments() {
	m.warnOfSecrets(diag.Setting("kubeletFlags"), secret.Arguments(m.KubeletFlags))
	m.warnOfSecrets(diag.Setting("bootstrapArgs"), secret.Arguments(m.BootstrapArgs))
}

func (m *merger) warnOfSecrets(at diag.Place, value secret.Value) {
	secret.Warn(&m.Report, at, value)
	m.mayHoldSecrets = append(m.mayHoldSecrets, value)
}
