package manifest

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
)

// Built is some manifests that a tool has made.
type Built struct {
	// Content is traced to the files that the tool has read. Name is the one that counts as its own.
	Content *text.Traced
	Name    string
	// ValueAt is that of [finding.Source], and may be nil.
	ValueAt     func(line int) (finding.Place, bool)
	Environment Environment
	// MayBeTemplate says that a text which a template's markers keep from parsing is skipped, and is no error.
	MayBeTemplate bool
}

// ParseBuilt fills in the variables of the options, and keeps the documents that they want.
func ParseBuilt(built Built, options Options) *File {
	f := &File{Name: built.Name, Named: !built.MayBeTemplate, Environment: built.Environment}
	f.source = &finding.Source{Name: built.Name, Traced: built.Content, ValueAt: built.ValueAt}

	r := finding.Report{Input: built.Environment.Label}
	filled, fits := fillBraced(built.Content, options.Variables)
	if fits {
		f.source.Traced = filled
		(&reader{Options: options}).parseDocuments(&r, f, filled.String())
		fits = fillUnbraced(f.Documents, built.Content.String(), options)
	}
	if !fits {
		f.Documents = nil
		reportTooMuchFilledIn(&r, f)
	}

	if f.Template == "" {
		f.Findings = present.Findings(&r)
	}
	return f
}

// SplitStream cuts what helm or kustomize prints into its documents. Both put a line of three dashes between them.
func SplitStream(stream string) []string {
	var documents []string
	for document := range strings.SplitSeq("\n"+text.Decode(stream), "\n---\n") {
		if strings.TrimSpace(document) != "" {
			documents = append(documents, text.EndLine(strings.TrimPrefix(document, "\n")))
		}
	}
	return documents
}

// Settings is a YAML file that configures a tool, such as a chart's values or a kustomization.
type Settings struct {
	*File
	// Root is nil if the file is empty or does not parse.
	Root *tree.Node
}

// IsBroken tells a file that does not parse from an empty one.
func (s Settings) IsBroken() bool { return s.Root == nil && len(s.Findings) > 0 }

// ParseSettings reads YAML as Kubernetes' tools do: yes is a boolean, and of a repeated key the last holds.
func ParseSettings(content *text.Traced) Settings {
	start, _, _ := content.Origin(1, 1)
	f := &File{Name: start.Name, source: &finding.Source{Name: start.Name, Traced: content}}

	var r finding.Report
	written := text.Decode(content.String())
	roots, ok := parseHidingBraces(&r, written, func(r *finding.Report, content string) ([]*tree.Node, bool) {
		return tree.ParseYAML(r, f.Start(), content, tree.Dialect{YAML11: true, LastKeyWins: true})
	})
	if !ok {
		f.Findings = present.Findings(&r)
		return Settings{File: f}
	}

	f.Documents = roots
	if len(roots) == 0 {
		return Settings{File: f}
	}
	return Settings{File: f, Root: roots[0]}
}

// Text is what was parsed, traced to the files that the user edits.
func (f *File) Text() *text.Traced { return f.source.Traced }

// Where is the scope of a document's environment, or else its file.
func (d *Document) Where() string { return cmp.Or(d.File.Environment.Scope, d.File.Name) }

// AsJSON writes a value for a tool to read. Unlike [tree.Node.Value], it makes a number of 1.20, as the tool would.
func AsJSON(n *tree.Node) string {
	encoded, _ := json.Marshal(asToolReads(n)) // it holds only strings, finite numbers and booleans
	return string(encoded)
}

func asToolReads(n *tree.Node) any {
	switch {
	case n.Is(tree.Map):
		return lo.SliceToMap(n.Children, func(entry *tree.Node) (string, any) { return entry.Key, asToolReads(entry) })
	case n.Is(tree.List):
		return lo.Map(n.Children, func(item *tree.Node, _ int) any { return asToolReads(item) })
	case n.Is(tree.Int):
		if whole, isWhole := n.Integer(); isWhole {
			return whole
		}
	case n.Is(tree.Float) && json.Valid([]byte(n.Text)):
		return json.Number(n.Text)
	}
	return n.Value()
}
