// Package manifest reads files and directories of Kubernetes-style documents.
package manifest

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// File is a parsed file, with its lists opened.
type File struct {
	Name      string
	Documents []*tree.Node
	// Findings are the errors that kept some of it from being read.
	Findings userdata.Findings
	// Named says that it was given by itself, and not found in a directory.
	Named bool
	// Template is the tool that must expand the file first, if it was skipped for that.
	Template Tool
	// Plan is the text of a Terraform plan, which has no Documents. It holds secrets, so no finding shows its lines.
	Plan string

	// Environment is set for a manifest that a tool makes or applies.
	Environment Environment

	// source traces the text that was parsed, in which the variables are filled in, back to the file.
	source *finding.Source
}

// Environment is one deployment of some source: a root module of Terraform's, an overlay, or a release of a chart.
type Environment struct {
	// Scope is the path within which names are unique: the tool's folder, or the file that installs it with #NAME.
	Scope string
	// Name, if it is set, is what the user calls it. It tells groups apart in the place of Scope.
	Name string
	// Label, if it is set, names it in its findings.
	Label             string
	KubernetesVersion string
	KarpenterVersion  string
}

func newFile(name string, isNamed bool) *File {
	return &File{Name: name, Named: isNamed, source: &finding.Source{Name: name, Traced: text.File(name, "")}}
}

// Resource is the address of the Terraform resource that holds the text, if it is part of a plan.
func (f *File) Resource() string { return f.source.Resource }

// Mentions reports whether the file's text holds a word.
func (f *File) Mentions(word string) bool { return strings.Contains(f.source.Traced.String(), word) }

// IsEmpty reports whether the file holds nothing but white space.
func (f *File) IsEmpty() bool {
	return len(f.Findings) == 0 && f.Plan == "" && strings.TrimSpace(f.source.Traced.String()) == ""
}

// Start is the place of the file's first line.
func (f *File) Start() finding.Place { return finding.Start(f.source) }

// Whole is the place of the file, with no line.
func (f *File) Whole() finding.Place { return finding.Place{Source: f.source} }

// At is the place of a node.
func (f *File) At(n *tree.Node) finding.Place { return n.In(f.Start()) }

// LineOf is the line of the file on which a node starts. It is 0 in a plan.
func (f *File) LineOf(n *tree.Node) int { return f.At(n).Spell("").Line }

// Line returns a line of the text that was parsed, counted from 1, or "".
func (f *File) Line(n int) string { return f.source.Traced.Line(n) }

// Document is one document of a file. A plan is one Document, with no Root.
type Document struct {
	File *File
	Root *tree.Node
}

// APIVersion is "" if the document has none.
func (d *Document) APIVersion() string { return d.Root.Get("apiVersion").String() }

// Kind is "" if the document has none.
func (d *Document) Kind() string { return d.Root.Get("kind").String() }

// Name is metadata.name, or "".
func (d *Document) Name() string { return d.Root.Get("metadata", "name").String() }

// At is the place of a top-level field, or else of the document.
func (d *Document) At(field string) finding.Place {
	return d.File.At(cmp.Or(d.Root.Get(field), d.Root))
}

// AllDocuments pairs each of the file's documents with it.
func (f *File) AllDocuments() []*Document {
	return lo.Map(f.Documents, func(root *tree.Node, _ int) *Document { return &Document{File: f, Root: root} })
}
