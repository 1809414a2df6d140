package nodegroup

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/userdata"
)

// origin says where the settings below a path come from: a node of a file, or
// something with a name, such as a flag.
type origin struct {
	path []string
	file *manifest.File
	node *tree.Node
	name string
}

// Attribute records that the setting at path, named as in a NodeGroup file, now
// comes from source, a flag for example. Findings about it then say so.
func (g *Group) Attribute(source string, path ...string) {
	g.origins = append(g.origins, origin{path: path, name: source})
	// What was wrong with the value that it replaces no longer matters.
	replaced := func(f userdata.Finding) bool { return len(f.Path) > 0 && hasPrefix(f.Path, path) }
	g.atLaunch = slices.DeleteFunc(slices.Clone(g.atLaunch), replaced)
}

func (g *Group) from(file *manifest.File, node *tree.Node, path ...string) {
	if node != nil {
		g.origins = append(g.origins, origin{path: path, file: file, node: node})
	}
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

// originOf finds the latest origin of a path, and the node nearest to the path.
func (g *Group) originOf(path []string) origin {
	for _, o := range slices.Backward(g.origins) {
		if hasPrefix(path, o.path) {
			o.node = o.node.Closest(path[len(o.path):])
			return o
		}
	}
	return origin{}
}

// Locate gives findings about the group's settings their place in its files.
func (g *Group) Locate(all userdata.Findings) userdata.Findings {
	located := slices.Clone(all)
	for i, f := range located {
		at := g.locate(userdata.Related{Message: f.Message, File: f.File, Line: f.Line, Column: f.Column, Path: f.Path, Excerpt: f.Excerpt})
		f.Message, f.File, f.Line, f.Column, f.Excerpt = at.Message, at.File, at.Line, at.Column, at.Excerpt
		f.Related = slices.Clone(f.Related)
		for n, other := range f.Related {
			f.Related[n] = g.locate(other)
		}
		located[i] = f
	}
	return located
}

func (g *Group) locate(place userdata.Related) userdata.Related {
	switch o := g.originOf(place.Path); {
	case len(place.Path) == 0:
	case place.File != "":
		if o.file != nil && o.file.Name == place.File {
			indentExcerpt(&place, o.file)
		}
	case o.file == nil && o.name != "":
		place.Message = o.name + ": " + place.Message
	case o.file != nil:
		placeAt(&place, o)
	}
	return place
}

// indentExcerpt moves a finding inside a literal block to the file's own column.
func indentExcerpt(f *userdata.Related, file *manifest.File) {
	line := file.Line(f.Line)
	if f.Column > 0 && strings.HasSuffix(line, f.Excerpt) {
		f.Column += len(line) - len(f.Excerpt)
	}
	f.Excerpt = line
}

func placeAt(f *userdata.Related, o origin) {
	inText, faulty := f.Line > 0, strings.TrimSpace(f.Excerpt)
	node := o.node
	if content := node.Get("content"); inText && content != nil {
		node = content
	}

	f.File, f.Line, f.Column = o.file.Name, int(node.Line), int(node.Column)
	if inText && faulty != "" {
		f.Line, f.Column = findInString(o.file, node, faulty[:min(len(faulty), 24)])
	}
	f.Excerpt = o.file.Line(f.Line)
}

// findInString looks for a piece of a folded or quoted text, whose lines are not the file's. Failing that, it gives the text's start.
func findInString(file *manifest.File, node *tree.Node, piece string) (line, column int) {
	// The search keeps to the text's own stretch of a line, which in JSON may be all of the file.
	const longestEscape, slack = len(`\u0000`), 256
	reach := len(node.Key) + longestEscape*len(node.Text) + slack

	for n, left := int(node.ValueLine), len(node.Text); left >= 0; n++ {
		content, start := file.Line(n), 0
		if n == int(node.Line) {
			start = min(max(int(node.Column)-1, 0), len(content))
		}
		if offset := strings.Index(content[start:min(start+reach, len(content))], piece); offset >= 0 {
			return n, start + offset + 1
		}
		left -= len(strings.TrimSpace(content))/2 + 1
	}
	return int(node.Line), int(node.Column)
}

// embedded makes a document of a string in a file. The lines of a literal block
// are the file's, so userdata can place findings in it by itself.
func embedded(file *manifest.File, node *tree.Node) userdata.Document {
	document := userdata.Document{Content: node.String()}
	if node != nil && node.Style == tree.Literal {
		document.Name, document.FirstLine = file.Name, int(node.ValueLine)+1
	}
	return document
}

func (g *Group) fail(path []string, severity diag.Severity, code diag.Code, hint, message string) {
	g.read = append(g.read, g.Locate(userdata.Findings{
		{Severity: userdata.Severity(severity), Code: code, Message: message, Hint: hint, Path: path},
	})...)
}
