package manifest

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
)

// MaxPlan is the limit for a Terraform plan, of which only a little becomes a tree.
const MaxPlan = 128 << 20

// Limit is the most that is read of a file that starts so.
func Limit(start string) int {
	withoutUTF16Padding := strings.ReplaceAll(start, "\x00", "")
	if strings.Contains(withoutUTF16Padding, `"terraform_version"`) {
		return MaxPlan
	}
	return tree.MaxFile
}

// IsPlan reports whether decoded text is what terraform show -json prints.
func IsPlan(content string) bool {
	start, _ := text.SkipBlank(content)
	hasVersions := func() bool {
		return strings.Contains(content, `"terraform_version"`) && strings.Contains(content, `"format_version"`)
	}
	return strings.HasPrefix(start, "{") && hasVersions()
}

// Parse reads a text that another file holds, under a name of its own.
func Parse(name, content string) *File { return ParseIn(finding.Source{Name: name}, content) }

// ParseIn is Parse for a text of which more than a name is known, such as the resource that holds it.
func ParseIn(source finding.Source, content string) *File {
	f := newFile(source.Name, true)
	source.Traced = f.source.Traced
	f.source = &source

	new(reader).parse(f, content, nil)
	return f
}

// ParseTraced reads a text that a tool has assembled. It is named after the file in which it starts.
func ParseTraced(content *text.Traced) *File {
	start, _, _ := content.Origin(1, 1)
	f := &File{Name: start.Name, Named: true, source: &finding.Source{Name: start.Name, Traced: content}}

	// A template may have CRLF, which moves no position.
	var r finding.Report
	new(reader).parseDocuments(&r, f, text.Decode(content.String()))
	f.Findings = present.Findings(&r)
	return f
}

// Roots are all the documents of a text as they stand, with no list opened and none left out.
func Roots(content string) []*tree.Node {
	return parseWithVariables(new(finding.Report), finding.Place{}, text.EndLine(text.Decode(content)))
}

func (rd *reader) parse(f *File, content string, readError error) {
	const startSize = 512
	limit := Limit(content[:min(len(content), startSize)])

	var r finding.Report
	switch {
	case readError != nil:
		r.Errorf(f.Whole(), finding.FileUnreadable, "cannot read this: %v", readError).Hint("check the path and its permissions")
	case len(content) > limit:
		r.Errorf(f.Whole(), finding.Limit, "this input is over the limit of %d MiB for one file", limit>>20).
			Hint("split it into several files")
	default:
		rd.parseText(&r, f, text.Decode(content))
	}

	// In a directory, a template that does not parse is skipped, and is no error.
	if f.Template == "" {
		f.Findings = present.Findings(&r)
	}
}

func (rd *reader) parseText(r *finding.Report, f *File, written string) {
	if IsPlan(written) {
		f.Plan = written
		return
	}

	filled, fits := fillBraced(text.File(f.Name, written), rd.Variables)
	if !fits {
		reportTooMuchFilledIn(r, f)
		return
	}
	f.source.Traced = filled
	content := filled.String()

	if !f.Named {
		f.Template = templateTool(f.Name, content)
	}
	// A cloud-config that lies among the manifests is user data, not input.
	if f.Template != "" || cloudinit.IsUserData(content) || !finding.CheckText(r, f.Start(), content) {
		return
	}

	rd.parseDocuments(r, f, content)
	if !fillUnbraced(f.Documents, written, rd.Options) {
		f.Documents = nil
		reportTooMuchFilledIn(r, f)
	}
}

func reportTooMuchFilledIn(r *finding.Report, f *File) {
	r.Errorf(f.Whole(), finding.Limit, "with its variables filled in, this input is over the limit of 32 MiB for one file").
		Hint("use shorter values, or split it into several files")
}

func (rd *reader) parseDocuments(r *finding.Report, f *File, content string) {
	const large = 256 << 10
	if len(content) > large {
		rd.large.Lock()
		defer rd.large.Unlock()
	}
	if rd.kept.Load() > tree.MaxValues {
		r.Errorf(f.Start(), finding.Limit, "the files are over the limit of 2 million keys and values in all").
			Hint("check fewer at a time")
		return
	}

	roots := parseWithVariables(r, f.Start(), text.EndLine(content)) // or a last block scalar would lack its own line end
	if !f.Named && r.Has(finding.TemplateUnexpanded) {
		f.Template = toolOfMarkers(content)
		return
	}

	f.Documents = openLists(roots)
	if rd.Wants != nil {
		f.Documents = slices.DeleteFunc(f.Documents, func(document *tree.Node) bool { return !rd.Wants(f, document) })
	}
	if len(f.Documents) > 0 {
		rd.kept.Add(int64(tree.MostValues(content)))
	}
}

// openLists puts the items of a list, or of a List as kubectl prints it, in its place.
func openLists(roots []*tree.Node) []*tree.Node {
	var documents []*tree.Node
	for _, root := range roots {
		isKubernetesList := strings.HasSuffix(root.Get("kind").String(), "List") && root.Get("items") != nil
		switch {
		case root.Is(tree.List):
			documents = append(documents, openLists(root.Children)...)
		case isKubernetesList:
			documents = append(documents, openLists(itemsWithTheirKind(root))...)
		case root.Is(tree.Map):
			documents = append(documents, root)
		}
	}
	return documents
}

// itemsWithTheirKind completes the items of a typed list, which the API returns without their kind.
func itemsWithTheirKind(list *tree.Node) []*tree.Node {
	items := list.Get("items").Items()
	kind := strings.TrimSuffix(list.Get("kind").String(), "List")
	if kind == "" {
		return items
	}

	for _, item := range items {
		if item.Is(tree.Map) && item.Get("kind") == nil {
			item.Set("kind", tree.NewString(kind))
			item.Set("apiVersion", tree.NewString(list.Get("apiVersion").String()))
		}
	}
	return items
}
