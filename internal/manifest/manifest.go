// Package manifest reads files and directories of Kubernetes-style documents.
package manifest

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// MaxPlan is the limit for a Terraform plan, of which only a little becomes a tree.
const MaxPlan = 128 << 20

// File is a parsed file, with its lists opened.
type File struct {
	Name      string
	Documents []*tree.Node
	// Findings are the errors that kept some of it from being read.
	Findings userdata.Findings
	// Named says that it was given by itself, and not found in a directory.
	Named bool
	// HasVariables says that some ${ is left in it.
	HasVariables bool
	// Template is the tool that must expand the file first, if it was skipped for that.
	Template Tool
	// Plan is the text of a Terraform plan, which has no Documents. It holds secrets, so no finding shows its lines.
	Plan string

	content string
	source  *diag.Source
	lines   func() []string
}

// Options say what to read.
type Options struct {
	// Marks pick the files of a directory that are worth parsing.
	Marks []Mark
	// Wants picks the documents to keep.
	Wants     func(file *File, document *tree.Node) bool
	Exclude   []string
	Variables map[string]string
}

// Read reads each path: a file, a directory or standard input. A file that is
// named twice is read once, and one of a directory only if it has a mark.
func Read(system files.System, paths []string, options Options) []*File {
	reader := &reader{Options: options, system: system}
	var entries []entry
	positions := map[string]int{}
	for _, path := range paths {
		for _, e := range reader.list(path) {
			// Only where paths can overlap is a file's identity worth working out.
			identity := e.path
			if len(paths) > 1 {
				identity = system.Identity(e.path)
			}
			if i, seen := positions[identity]; seen {
				entries[i].named = entries[i].named || e.named
			} else {
				positions[identity], entries = len(entries), append(entries, e)
			}
		}
	}
	return lo.Compact(parallel.Map(entries, reader.read))
}

type entry struct {
	path  string
	named bool
	err   error
}

type reader struct {
	Options
	system files.System
	// large lets one large file be parsed at a time, and kept counts the values of all that are kept. Together they bound the memory.
	large sync.Mutex
	kept  atomic.Int64
}

func (rd *reader) list(path string) []entry {
	if !rd.system.IsDirectory(path) {
		return []entry{{path: path, named: true}}
	}
	names, err := rd.system.Walk(path, rd.Exclude)
	entries := lo.FilterMap(names, func(name string, _ int) (entry, bool) { return entry{path: name}, mayHoldManifests(name) })
	if err != nil {
		entries = append(entries, entry{path, true, err})
	}
	return entries
}

// read returns nil for a file that is of no concern.
func (rd *reader) read(e entry) *File {
	content, isSure := "", true
	if !e.named {
		var found strength
		found, e.err = scan(rd.system, e.path, rd.Marks)
		if found == unmarked && e.err == nil {
			return nil
		}
		isSure = found != weaklyMarked
	}
	if e.err == nil {
		content, e.err = rd.system.ReadWithin(e.path, Limit)
	}
	f := &File{Name: files.Name(e.path), Named: e.named}
	rd.parse(f, content, e.err)
	if !isSure && (f.Template != "" || len(f.Findings) > 0) ||
		(!f.Named && len(f.Documents)+len(f.Findings) == 0 && f.Template == "" && f.Plan == "") {
		return nil
	}
	return f
}

// Limit is the most that is read of a file that starts so.
func Limit(start string) int {
	return lo.Ternary(strings.Contains(strings.ReplaceAll(start, "\x00", ""), `"terraform_version"`), MaxPlan, tree.MaxFile)
}

// IsPlan reports whether decoded text is what terraform show -json prints.
func IsPlan(content string) bool {
	start, _ := text.SkipBlank(content)
	return strings.HasPrefix(start, "{") && strings.Contains(content, `"terraform_version"`) &&
		strings.Contains(content, `"format_version"`)
}

// Parse reads a text that another file holds, under a name of its own.
func Parse(name, content string) *File {
	f := &File{Name: name, Named: true}
	new(reader).parse(f, content, nil)
	return f
}

// Roots are all the documents of a text as they stand, with no list opened and none left out.
func Roots(content string) []*tree.Node {
	return parseWithVariables(new(diag.Report), diag.Place{}, text.EndLine(text.Decode(content)))
}

func (rd *reader) parse(f *File, content string, readError error) {
	f.source = &diag.Source{Name: f.Name}
	f.lines = sync.OnceValue(func() []string { return strings.Split(f.content, "\n") })
	var r diag.Report
	switch whole, limit := f.Whole(), Limit(content[:min(len(content), 512)]); {
	case readError != nil:
		r.Errorf(whole, diag.FileUnreadable, "cannot read this: %v", readError).Hint("check the path and its permissions")
	case len(content) > limit:
		r.Errorf(whole, diag.Limit, "this input is over the limit of %d MiB for one file", limit>>20).Hint("split it into several files")
	default:
		rd.parseText(&r, f, text.Decode(content))
	}
	f.Findings = f.Report(&r)
}

func (rd *reader) parseText(r *diag.Report, f *File, content string) {
	if IsPlan(content) {
		f.Plan = content
		return
	}

	filled, fits := fill(content, rd.Variables)
	if !fits {
		r.Errorf(f.Whole(), diag.Limit, "with its variables filled in, this input is over the limit of 32 MiB for one file").
			Hint("use shorter values, or split it into several files")
		return
	}

	f.content = filled
	f.HasVariables = strings.Contains(f.content, "${")
	if !f.Named {
		f.Template = templateTool(f.Name, f.content)
	}
	// A cloud-config that lies among the manifests is user data, not input.
	if f.Template != "" || cloudinit.IsUserData(f.content) || !text.Check(r, f.Start(), f.content) {
		return
	}

	const large = 256 << 10
	if len(filled) > large {
		rd.large.Lock()
		defer rd.large.Unlock()
	}
	if rd.kept.Load() > tree.MaxValues {
		r.Errorf(f.Start(), diag.Limit, "the files are over the limit of 2 million keys and values in all").Hint("check fewer at a time")
		return
	}

	f.open(parseWithVariables(r, f.Start(), text.EndLine(f.content))) // or a last block scalar would lack its own
	if !f.Named && slices.ContainsFunc(r.Findings, func(finding *diag.Finding) bool { return finding.Code == diag.TemplateUnexpanded }) {
		f.Template, f.Documents, r.Findings = lo.Ternary(strings.Contains(f.content, "{{"), Helm, Terraform), nil, nil
	}

	if rd.Wants != nil {
		f.Documents = slices.DeleteFunc(f.Documents, func(document *tree.Node) bool { return !rd.Wants(f, document) })
	}
	if len(f.Documents) > 0 {
		rd.kept.Add(int64(tree.MostValues(f.content)))
	}
}

// Mentions reports whether the file's text holds a word.
func (f *File) Mentions(word string) bool { return strings.Contains(f.content, word) }

// IsEmpty reports whether the file holds nothing but white space.
func (f *File) IsEmpty() bool {
	return len(f.Findings) == 0 && f.Plan == "" && strings.TrimSpace(f.content) == ""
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

// Whole is the place of the file, with no line.
func (f *File) Whole() diag.Place { return diag.Place{Source: f.source} }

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
