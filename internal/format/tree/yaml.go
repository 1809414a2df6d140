package tree

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/diag"
)

// Dialect says how the program that will read a document treats it.
type Dialect struct {
	// YAML11 makes an unquoted yes, no, on or off a boolean.
	YAML11 bool
	// LastKeyWins makes a repeated key a warning, as the reader carries on.
	LastKeyWins bool
}

// ParseYAML reads a stream of YAML or JSON documents and leaves out the empty
// ones. It resolves aliases and merge keys. After an error it returns the
// documents before it, and false.
func ParseYAML(r *diag.Report, at diag.Place, source string, dialect Dialect) ([]*Node, bool) {
	if isTooDense(r, at, source) {
		return nil, false
	}
	reader := yamlReader{report: r, at: at, source: source, dialect: dialect}
	if documents, isJSON := reader.parseJSON(); isJSON {
		return documents, !reader.failed
	}
	return reader.parse()
}

func (y *yamlReader) parse() ([]*Node, bool) {
	if hasOtherBreaks(y.source) {
		y.lines = yamlLinesOf(y.source)
	}

	var documents []*Node
	decoder := yaml.NewDecoder(strings.NewReader(y.source))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, true
		} else if err != nil {
			y.syntaxError(err)
			return documents, false
		}
		root := y.convert(document.Content[0], 1)
		if y.failed {
			return documents, false
		}
		if !root.IsEmpty() {
			documents = append(documents, root)
		}
	}
}

type yamlReader struct {
	report  *diag.Report
	at      diag.Place
	source  string
	dialect Dialect
	anchors map[*yaml.Node]anchored
	size    int // what the stream would weigh with its aliases written out
	nodes   int // and how many values it would have
	aliased int // of those, the ones that aliases stand for
	deepest int
	failed  bool
	// linesBefore is added to each position, if source is a piece of a stream.
	linesBefore int
	// lines is set only if the library counts them in another way than the file does.
	lines yamlLines
}

type anchored struct {
	node                *Node
	size, nodes, height int
}

func (y *yamlReader) fail(line, column int, code diag.Code, message, hint string) *Node {
	if !y.failed {
		y.report.Errorf(y.at.At(line, column), code, "%s", message).Hint("%s", hint)
	}
	y.failed = true
	return &Node{}
}

func (y *yamlReader) tooDeep(line, column int) *Node {
	return y.fail(line, column, diag.Limit, "this is nested deeper than the limit of 100 levels", "flatten the document")
}

func (y *yamlReader) syntaxError(err error) {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		line, _ = y.lines.inFile(line, 0)
		message = match[2]
	}
	if strings.Contains(message, "exceeded max depth") {
		y.tooDeep(line, 0)
		return
	}
	line = y.failingLine(line, message)
	if !y.unexpanded(line) && !y.unexpanded(line+1) && !y.unexpanded(line-1) {
		y.fail(line, 0, diag.Syntax, "invalid YAML: "+message,
			"check the indentation (spaces, not tabs) and the quotes here and just above; quote a value that holds \": \"")
	}
}

// failingLine finds the first line that makes the text unreadable. For most
// errors yaml.v3 names the line on which the enclosing block began.
func (y *yamlReader) failingLine(named int, message string) int {
	const largestToSearch = 256 << 10
	if len(y.source) > largestToSearch || strings.Contains(message, "end of stream") {
		return named
	}
	lines := strings.SplitAfter(y.source, "\n")
	low, high := min(named, len(lines)), len(lines)
	for low < high {
		middle := (low + high) / 2
		if failsWith(strings.Join(lines[:middle], ""), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func failsWith(source, message string) bool {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return strings.HasSuffix(err.Error(), message)
		}
	}
}

func (y *yamlReader) unexpanded(line int) bool {
	content := strings.TrimSpace(diag.Line(y.source, line))
	tool := diag.TemplateTool(content)
	// ${VAR} is good YAML as a value, and so explains an error only elsewhere.
	if tool == "" || (!strings.Contains(content, "{{") && !strings.Contains(content, "%{") &&
		!strings.HasPrefix(content, "${") && !strings.Contains(content, "[${")) {
		return false
	}
	y.fail(line, 0, diag.TemplateUnexpanded, "this is a "+tool+" template that was never expanded", diag.ExpandFirst)
	return true
}

func (y *yamlReader) convert(source *yaml.Node, depth int) *Node {
	if y.failed {
		return &Node{}
	}
	source.Line, source.Column = y.lines.inFile(source.Line, source.Column)
	if source.Kind == yaml.AliasNode {
		return y.alias(source, depth)
	}
	if depth > MaxDepth {
		return y.tooDeep(source.Line, source.Column)
	}
	sizeBefore, nodesBefore, deepestBefore := y.size, y.nodes, y.deepest
	y.size, y.nodes = y.size+len(source.Value)+2, y.nodes+1
	y.deepest = depth
	line := int32(y.linesBefore + source.Line)
	node := &Node{Line: line, Column: int32(source.Column), ValueLine: line}
	switch source.Kind {
	case yaml.MappingNode:
		y.mapping(node, source, depth)
	case yaml.SequenceNode:
		node.Kind = List
		for _, item := range source.Content {
			node.Children = append(node.Children, y.convert(item, depth+1))
		}
	default:
		y.scalar(node, source)
	}
	if source.Anchor != "" {
		if y.anchors == nil {
			y.anchors = map[*yaml.Node]anchored{}
		}
		y.anchors[source] = anchored{node, y.size - sizeBefore, y.nodes - nodesBefore, y.deepest - depth}
	}
	y.deepest = max(y.deepest, deepestBefore)
	return node
}

// weight gives each value that an alias stands for a line of its own. Otherwise
// twenty lines could stand for ten million values, and stay under the limit.
func (y *yamlReader) weight() int {
	const line = 64
	return y.size + line*y.aliased
}

func (y *yamlReader) alias(source *yaml.Node, depth int) *Node {
	target, known := y.anchors[source.Alias]
	if !known {
		return y.fail(source.Line, source.Column, diag.Syntax, "the alias *"+source.Value+" stands inside its own anchor",
			"write the value out")
	}
	y.size, y.nodes, y.aliased = y.size+target.size, y.nodes+target.nodes, y.aliased+target.nodes
	if y.weight() > MaxFile {
		return y.fail(source.Line, source.Column, diag.Limit, "the aliases expand to more than the limit of 32 MiB",
			"use fewer levels of aliases")
	}
	y.deepest = max(y.deepest, depth+target.height)
	if y.deepest > MaxDepth {
		return y.tooDeep(source.Line, source.Column)
	}
	shared := *target.node
	return &shared
}

func (y *yamlReader) mapping(node *Node, source *yaml.Node, depth int) {
	node.Kind = Map
	var merged []*Node
	for i := 0; i+1 < len(source.Content) && !y.failed; i += 2 {
		key := y.convert(source.Content[i], depth+1)
		value := y.convert(source.Content[i+1], depth+1)
		switch {
		case key.Kind >= List:
			if !y.unexpanded(int(key.Line)) {
				y.fail(int(key.Line), int(key.Column), diag.Syntax, "a key must be a single value", "quote it")
			}
		case source.Content[i].ShortTag() != "!!merge":
			y.add(node, key, value)
		case value.Kind == List:
			merged = append(merged, value.Children...)
		default:
			merged = append(merged, value)
		}
	}
	for _, defaults := range merged {
		if defaults.Kind != Map {
			y.fail(source.Line, source.Column, diag.Syntax, "a merge key (<<) takes a map", "point it at the anchor of a map")
		}
		for _, entry := range defaults.Entries() {
			if node.child(entry.Key) == nil {
				node.Set(entry.Key, entry)
			}
		}
	}
}

func (y *yamlReader) add(node, key, value *Node) {
	if earlier := node.child(key.Text); earlier != nil {
		severity := diag.Error
		if y.dialect.LastKeyWins {
			severity = diag.Warning
		}
		y.report.Add(severity, key.In(y.at), diag.Syntax, "duplicate key %q: its earlier value is lost", key.Text).
			See(earlier.In(y.at), "the earlier value").Hint("merge the two")
	}
	value.Line, value.Column = key.Line, key.Column
	node.Set(key.Text, value)
}

var kindByTag = map[string]Kind{"!!null": Null, "!!int": Int, "!!float": Float, "!!bool": Bool}

func (y *yamlReader) scalar(node *Node, source *yaml.Node) {
	node.Text = source.Value
	kind, typed := kindByTag[source.ShortTag()]
	node.Kind = String
	if typed {
		node.Kind = kind
	}
	switch {
	case source.Style&yaml.LiteralStyle != 0:
		node.Style = Literal
	case source.Style&yaml.FoldedStyle != 0:
		node.Style = Folded
	case source.Style == 0:
		node.Style = Plain
		if _, isBool := ParseBool(node.Text); isBool && y.dialect.YAML11 {
			node.Kind = Bool
		}
	}
}

// ParseBool reads a boolean in any spelling of YAML 1.1.
func ParseBool(s string) (value, ok bool) {
	switch s {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N":
		return false, true
	}
	return false, false
}
