package userdata

import (
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

const fetchLargeFiles = "fetch large files at boot, from S3 for example"

// sourceOf names a document for findings, and refuses one that is too large to be read.
func (m *merger) sourceOf(list string, index int, given Document) (source *finding.Source, fits bool) {
	source = &finding.Source{Path: []string{list, strconv.Itoa(index)}, Name: given.Name, FirstLine: given.FirstLine}
	if len(given.Content) > packing.MaxUserData {
		m.Errorf(finding.Start(source), finding.Limit, "this user data is over the limit of 1 MiB").Hint(fetchLargeFiles)
		return source, false
	}
	return source, true
}

// readDocuments corrects the habits of editors, and leaves out what is blank or no text.
func (m *merger) readDocuments(list string, given []Document) []family.Document {
	var documents []family.Document
	totalSize := 0
	for i, document := range given {
		source, isReadable := m.sourceOf(list, i, document)
		at := finding.Start(source)

		content := document.Content
		if isReadable && packing.IsGzip(content) {
			content, isReadable = packing.Unpack(m.Report, at, content)
		}

		totalSize += len(content)
		if isReadable && totalSize > packing.MaxUserData {
			m.Errorf(at, finding.Limit, "with this document, %s is over the limit of 1 MiB", list).Hint(fetchLargeFiles)
			break
		}

		source.Text = text.Decode(content)
		if isReadable && m.checkDocument(source) {
			documents = append(documents, family.Document{
				Raw:         document.Content,
				Text:        source.Text,
				At:          at,
				Index:       i,
				Required:    document.Required,
				InContainer: document.BootstrapContainer,
			})
		}
	}
	return documents
}

// hasUnknownDocument reports whether a document of the user data is nothing but a hole.
func (m *merger) hasUnknownDocument() bool {
	return slices.ContainsFunc(m.UserData, func(d Document) bool { return text.IsOnlyHoles(d.Content) })
}

// checkDocument applies the rules that hold for every format. It reports whether there is anything for an encoder to read.
func (m *merger) checkDocument(source *finding.Source) bool {
	at, content := finding.Start(source), source.Text

	if strings.TrimSpace(content) == "" {
		if source.Name != "" {
			m.Notef(at, finding.PartIgnored, "this is empty, and adds nothing").Hint("check that it was written, or remove it")
		}
		return false
	}

	if !finding.CheckText(m.Report, at, content) {
		return false
	}

	if text.IsOnlyHoles(content) { // not even its format is known
		m.Unchecked(at, content)
		return false
	}

	if isEncodedUserData(content) {
		m.Errorf(at, finding.FormatWrong, "this user data is already base64").Hint("give the plain text: udgen encodes the result")
		return false
	}

	m.warnOfOtherTemplates(at, content)
	m.warnOfUnfilledPlaceholder(at, content)
	m.warnOfSecrets(at, secret.Value{Text: content})
	return true
}

func isEncodedUserData(content string) bool {
	decoded, isBase64 := family.FromBase64(content)
	if !isBase64 {
		return false
	}
	return packing.IsGzip(decoded) || strings.Contains(decoded, "\n") || family.KindOf(decoded) != family.KindUnmarked
}

// templateMarkers are pieces of other tools' templates that no script has a use for.
var templateMarkers = []struct {
	text, tool string
	// isProof is false if the marker counts only with more of a template around it.
	isProof bool
}{
	{text: ".Values.", tool: "Helm"},
	{text: ".Release.", tool: "Helm"},
	{text: "%{ if ", tool: "Terraform"},
	{text: "%{ for ", tool: "Terraform"},
	{text: "%{~", tool: "Terraform", isProof: true},
}

func (m *merger) warnOfOtherTemplates(at finding.Place, content string) {
	for _, marker := range templateMarkers {
		offset := strings.Index(content, marker.text)
		if offset < 0 {
			continue
		}

		line, column := text.Position(content, offset)
		hasMoreOfATemplate := strings.Contains(text.Line(content, line), "{{") || strings.Contains(content, "%{ end")
		if marker.isProof || hasMoreOfATemplate {
			m.Warnf(at.At(line, column), finding.TemplateUnexpanded, "this looks like a %s template that was never expanded", marker.tool).
				Hint(finding.ExpandFirst)
			return
		}
	}
}

func (m *merger) warnOfSecrets(at finding.Place, value secret.Value) {
	secret.Warn(m.Report, at, value)
	m.mayHoldSecrets = append(m.mayHoldSecrets, value)
}

// documentOption is one of the switches of a [Document].
type documentOption struct {
	name        string
	isSet       func(Document) bool
	isSupported func(*family.Family) bool
	// instead is the hint for a family that does not support it.
	instead string
}

var documentOptions = []documentOption{
	{
		name:        "required",
		isSet:       func(d Document) bool { return d.Required },
		isSupported: (*family.Family).IsGenerated,
		instead:     "make the script stop before its own call of the bootstrap",
	},
	{
		name:        "bootstrapContainer",
		isSet:       func(d Document) bool { return d.BootstrapContainer },
		isSupported: func(f *family.Family) bool { return f.BootstrapContainers },
		instead:     "remove it: the script then runs on the host",
	},
	{
		name:        "template",
		isSet:       func(d Document) bool { return d.Template },
		isSupported: (*family.Family).PassesThrough,
		instead:     "remove it: udgen writes the bootstrap of this family",
	},
}

// checkDocumentOptions refuses an option on a document that it cannot apply to.
func (m *merger) checkDocumentOptions() {
	m.checkOptionsIn("userData", m.UserData)
	m.checkOptionsIn("postBootstrap", m.PostBootstrap)
	m.checkOptionsIn("trustedCAs", m.TrustedCAs)
}

func (m *merger) checkOptionsIn(list string, documents []Document) {
	for i, document := range documents {
		for _, option := range documentOptions {
			if !option.isSet(document) {
				continue
			}

			at := finding.Item(list, i).Child(option.name)
			switch {
			case list != "userData":
				m.Errorf(at, finding.ValueInvalid, "%s is for userData, and not for %s", option.name, list).
					Hint("remove it, or move the item")
			case !option.isSupported(m.plan.Family):
				m.unsupported(at, option.name).Hint("%s", option.instead)
			case strings.TrimSpace(text.Decode(document.Content)) == "":
				m.Errorf(at, finding.ValueInvalid, "this item has %s: true, but is empty", option.name).
					Hint("check that its file was written")
			}
		}
	}
}
