package group

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// origin says where the settings below a path come from: a node of a file, or a flag.
type origin struct {
	path []string
	file *manifest.File
	node *tree.Node
	flag string
}

// From records that the settings below a path, named as in a NodeGroup, are written at a node. A nil node records nothing.
func (g *Group) From(file *manifest.File, node *tree.Node, path ...string) {
	if node != nil {
		g.origins = append(g.origins, origin{path: path, file: file, node: node})
	}
}

// FromFlag records that a flag has replaced the settings below a path.
func (g *Group) FromFlag(flag string, path ...string) {
	g.origins = append(g.origins, origin{path: path, flag: flag})
}

// IsInFile reports whether a setting has its value from a file, and not from a flag.
func (g *Group) IsInFile(path ...string) bool { return g.originOf(path).file != nil }

// originOf finds the latest origin of a path, and the node nearest to the path.
func (g *Group) originOf(path []string) origin {
	for _, o := range slices.Backward(g.origins) {
		isBelow := len(o.path) <= len(path) && slices.Equal(path[:len(o.path)], o.path)
		if isBelow {
			o.node = o.node.Closest(path[len(o.path):])
			return o
		}
	}
	return origin{}
}

// Line is where the group starts in its file. It is 0 for flags and for a plan.
func (g *Group) Line() int {
	start := g.originOf(nil)
	if start.file == nil {
		return g.start.Spell("").Line
	}
	return start.file.LineOf(start.node)
}

// WholeFile is the place of the group's file, with no line.
func (g *Group) WholeFile() finding.Place {
	return finding.Place{Source: &finding.Source{Name: g.File, Resource: g.Resource}}
}

// PlaceOf is where the user wrote a setting.
func (g *Group) PlaceOf(path ...string) finding.Place { return g.Locate(finding.Setting(path...)) }

// Located returns a report whose findings about settings are at their place in the user's files, with hints in the tool's spelling.
func (g *Group) Located(r *finding.Report) *finding.Report {
	return r.Within(finding.Context{Place: g.Locate, Hint: g.Source().Hint})
}

// Locate turns the place of a setting, or of a line in one, into where the user wrote it.
func (g *Group) Locate(at finding.Place) finding.Place {
	path := text.WithHolesShown(at.SettingPath())
	if len(path) == 0 {
		return at
	}

	o := g.originOf(path)
	isInNamedText := at.Source != nil && at.Source.Name != ""
	var located finding.Place
	switch {
	case isInNamedText && o.file != nil && o.file.Name == at.Source.Name:
		located = o.file.InBlock(at)
	case isInNamedText: // a file of user data
		return at
	case o.file == nil:
		at.Flag = o.flag
		return at
	case at.Line > 0:
		located = o.file.InString(contentOf(o.node), at.LineText())
	default:
		located = o.file.At(o.node)
	}

	located.Path = path
	return located
}

// contentOf is the text of an item of userData, which may be that text itself.
func contentOf(item *tree.Node) *tree.Node {
	if content := item.Get("content"); content != nil {
		return content
	}
	return item
}
