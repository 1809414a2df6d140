package tree

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/text"
)

// A hole is good YAML as a key or a value. One alone on a line is replaced by a numbered comment before the library sees it.
// Inside a block scalar or quotes that comment is text, and gets its hole back. Anywhere else the line is a gap.

const (
	gapComment = "#udgen-gap-"
	// gapTag marks a gap in the library's tree.
	gapTag = "!udgen-gap"
)

var gapCommentPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(gapComment + `\d+;`) })

// holeLine is a line with nothing but holes. Its line and column are as the library counts them.
type holeLine struct {
	holes        string
	line, column int
}

// yamlGaps puts the hole lines of one stream back in the library's tree.
type yamlGaps struct {
	// lines run from the last to the first. The number in a comment is its index here.
	lines []holeLine
	// inScalar has the indexes of the lines that turned out to be text.
	inScalar map[int]bool
	// endAtGap has the collections that a less indented gap follows directly.
	endAtGap map[*yaml.Node]bool
}

// maskYAML returns source with comments for its hole lines. gaps is nil if there are none, or they need no comments.
func maskYAML(source string) (masked string, gaps *yamlGaps) {
	if !text.HasHole(source) {
		return source, nil
	}

	masked, gaps = commentHoleLines(source, false)
	if len(gaps.lines) == 0 {
		return source, nil
	}
	if firstError(masked) == nil {
		return masked, gaps
	}

	// A comment that is indented too little ends a block scalar, and any comment ends an unquoted string of several lines.
	if aligned, alignedGaps := commentHoleLines(source, true); firstError(aligned) == nil {
		return aligned, alignedGaps
	}
	if firstError(source) == nil {
		return source, nil
	}
	return masked, gaps
}

// commentHoleLines indents a hole at the margin as far as the next line, since it brings its own indentation.
// With alignsAll it does that for every hole that is indented less.
func commentHoleLines(source string, alignsAll bool) (masked string, gaps *yamlGaps) {
	gaps = &yamlGaps{inScalar: map[int]bool{}, endAtGap: map[*yaml.Node]bool{}}
	lines := yamlLinesOf(source).split(source)
	nextIndent := 0
	for i, line := range slices.Backward(lines) {
		holes := holesOf(line)
		if holes == "" {
			if strings.TrimSpace(line) != "" {
				nextIndent = text.Indent(line)
			}
			continue
		}

		indent := strings.Index(line, holes)
		comment := gapComment + strconv.Itoa(len(gaps.lines)) + ";"
		if indent == 0 || alignsAll {
			comment = strings.Repeat(" ", max(nextIndent-indent, 0)) + comment
		}

		lines[i] = strings.Replace(line, holes, comment, 1)
		gaps.lines = append(gaps.lines, holeLine{holes: holes, line: i + 1, column: indent + 1})
	}
	return strings.Join(lines, ""), gaps
}

// holesOf is "" if a line has anything but holes and a comment.
func holesOf(line string) string {
	code, _, _ := strings.Cut(line, " #")
	if !text.IsOnlyHoles(code) {
		return ""
	}
	return strings.TrimSpace(code)
}

// restore puts each hole line in the document that it belongs to. A stream of nothing else becomes one document.
func (g *yamlGaps) restore(documents []*yaml.Node) []*yaml.Node {
	if len(documents) == 0 {
		empty := &yaml.Node{Kind: yaml.ScalarNode}
		documents = append(documents, &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{empty}})
	}
	for _, document := range documents {
		g.restoreText(document)
	}

	var gaps []holeLine
	for i, line := range slices.Backward(g.lines) {
		if !g.inScalar[i] {
			gaps = append(gaps, line)
		}
	}

	for i, document := range documents {
		own := gaps
		if i+1 < len(documents) {
			own, gaps = cutAt(gaps, documents[i+1].Line)
		}
		g.place(document.Content[0], own, 0)
	}
	return documents
}

func (g *yamlGaps) restoreText(node *yaml.Node) {
	for _, child := range node.Content {
		g.restoreText(child)
	}
	if !strings.Contains(node.Value, gapComment) {
		return
	}

	node.Value = gapCommentPattern().ReplaceAllStringFunc(node.Value, func(comment string) string {
		i, err := strconv.Atoi(comment[len(gapComment) : len(comment)-1])
		if err != nil || i >= len(g.lines) {
			return comment
		}
		g.inScalar[i] = true
		return g.lines[i].holes
	})
}

// cutAt divides gaps, which are in order, into those above a line and the others.
func cutAt(gaps []holeLine, line int) (above, below []holeLine) {
	i, _ := slices.BinarySearchFunc(gaps, line, func(gap holeLine, line int) int { return gap.line - line })
	return gaps[:i], gaps[i:]
}

// place gives a value the gaps from its key down to the next key. outer is the column of the collection that holds the value.
// It returns the gaps that are not indented enough to be part of the value.
func (g *yamlGaps) place(value *yaml.Node, gaps []holeLine, outer int) (outside []holeLine) {
	if len(gaps) == 0 {
		return nil
	}

	isOmitted := value.Kind == yaml.ScalarNode && value.Value == "" && value.Style == 0
	switch {
	case isOmitted:
		// Even a gap that is not indented may be the value, as a list need not be.
		value.Tag = "!!str"
		value.Value = joinHoles(gaps)
		value.Line, value.Column = gaps[0].line, gaps[0].column

		_, outside = splitByIndent(gaps, outer)
		return outside
	case value.Kind == yaml.MappingNode || value.Kind == yaml.SequenceNode:
		return g.placeInCollection(value, gaps, outer)
	}
	return gaps
}

func (g *yamlGaps) placeInCollection(collection *yaml.Node, gaps []holeLine, outer int) (outside []holeLine) {
	width, column := 1, collection.Column
	if collection.Kind == yaml.MappingNode {
		width = 2 // a key and its value
	}
	if collection.Kind == yaml.MappingNode && len(collection.Content) > 0 {
		column = collection.Content[0].Column
	}

	// A gap above a member is in this collection, unless the member before takes it.
	var content []*yaml.Node
	var previous *yaml.Node
	for member := range slices.Chunk(collection.Content, width) {
		var above []holeLine
		above, gaps = cutAt(gaps, member[0].Line)
		if previous != nil {
			above = g.place(previous, above, column)
		}

		content = appendGaps(content, above, width)
		content = append(content, member...)
		previous = member[width-1]
	}

	// Below the last member, the indentation decides.
	if previous != nil {
		gaps = g.place(previous, gaps, column)
	}
	inside, outside := splitByIndent(gaps, outer)
	collection.Content = appendGaps(content, inside, width)
	g.endAtGap[collection] = len(outside) > 0
	return outside
}

func splitByIndent(gaps []holeLine, outer int) (inside, outside []holeLine) {
	for _, gap := range gaps {
		if gap.column > outer {
			inside = append(inside, gap)
		} else {
			outside = append(outside, gap)
		}
	}
	return inside, outside
}

// appendGaps adds each gap as an item, or as both a key and its value.
func appendGaps(content []*yaml.Node, gaps []holeLine, width int) []*yaml.Node {
	for _, gap := range gaps {
		for range width {
			content = append(content, &yaml.Node{Kind: yaml.ScalarNode, Tag: gapTag, Value: gap.holes, Line: gap.line, Column: gap.column})
		}
	}
	return content
}

func joinHoles(gaps []holeLine) string {
	holes := make([]string, len(gaps))
	for i, gap := range gaps {
		holes[i] = gap.holes
	}
	return strings.Join(holes, " ")
}
