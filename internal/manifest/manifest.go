// Package manifest reads files and directories of Kubernetes-style documents.
package manifest

import (
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// File is a parsed file, with its lists opened.
type File struct {
	Name      string
	Documents []*tree.Node
	// Findings are the errors that kept some of it from being read.
	Findings userdata.Findings

	source *diag.Source
	lines  func() []string
}

// Read reads each path: a file, a directory or standard input. A file that is
// named twice is read once.
func Read(system files.System, paths []string) []*File {
	type entry struct {
		path string
		err  error
	}
	var entries []entry
	seen := map[string]bool{}
	for _, path := range paths {
		names, err := system.Manifests(path)
		if err != nil {
			entries = append(entries, entry{path, err})
		}
		for _, name := range names {
			if identity := system.Identity(name); !seen[identity] {
				seen[identity] = true
				entries = append(entries, entry{path: name})
			}
		}
	}
	return parallel.Map(entries, func(e entry) *File {
		content := ""
		if e.err == nil {
			content, e.err = system.Read(e.path, tree.MaxFile)
		}
		return parse(files.Name(e.path), content, e.err)
	})
}

func parse(name, content string, readError error) *File {
	f := &File{Name: name, source: &diag.Source{Name: name}}
	var r diag.Report
	switch whole := (diag.Place{Source: f.source}); {
	case readError != nil:
		r.Errorf(whole, diag.FileUnreadable, "cannot read this: %v", readError).Hint("check the path and its permissions")
	case len(content) > tree.MaxFile:
		r.Errorf(whole, diag.Limit, "this input is over the limit of 32 MiB for one file").Hint("split it into several files")
		content = ""
	default:
		// A cloud-config that lies among the manifests is user data, not input.
		content = text.Decode(content)
		if !cloudinit.IsUserData(content) && text.Check(&r, f.Start(), content) {
			documents, _ := tree.ParseYAMLInParallel(&r, f.Start(), text.EndLine(content)) // or a last block scalar would lack its own
			f.open(documents)
		}
	}
	f.lines = sync.OnceValue(func() []string { return strings.Split(content, "\n") })
	f.Findings = f.Report(&r)
	return f
}

func (f *File) open(documents []*tree.Node) {
	for _, document := range documents {
		kind, items := document.Get("kind").String(), document.Get("items")
		switch {
		case document.Is(tree.List):
			f.open(document.Children)
		case strings.HasSuffix(kind, "List") && items != nil:
			// The items of a typed list, as the API returns it, leave their kind out.
			for _, item := range items.Items() {
				if item.Is(tree.Map) && item.Get("kind") == nil && kind != "List" {
					item.Set("kind", tree.NewString(strings.TrimSuffix(kind, "List")))
					item.Set("apiVersion", tree.NewString(document.Get("apiVersion").String()))
				}
			}
			f.open(items.Items())
		case document.Is(tree.Map):
			f.Documents = append(f.Documents, document)
		}
	}
}

// Start is the place of the file's first line.
func (f *File) Start() diag.Place { return diag.Start(f.source) }

// At is the place of a node.
func (f *File) At(n *tree.Node) diag.Place { return n.In(f.Start()) }

// Line returns a line, counted from 1, or "".
func (f *File) Line(n int) string {
	if lines := f.lines(); n >= 1 && n <= len(lines) {
		return lines[n-1]
	}
	return ""
}

// Report exports findings that are placed in this file.
func (f *File) Report(r *diag.Report) userdata.Findings {
	all := findings.Of(r)
	for i := range all {
		if all[i].Code != diag.Encoding {
			all[i].Excerpt = f.Line(all[i].Line)
		}
	}
	return all
}
