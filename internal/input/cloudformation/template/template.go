// Package template parses a CloudFormation template, and works out its values as far as that can be done offline. Each
// value knows where it was written, and what is not known is a hole.
package template

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Template is a parsed template.
type Template struct {
	File      *text.Traced
	Resources []*Resource
	// Macros are the transforms that may rewrite any part of the template.
	Macros []finding.Value

	root  *tree.Node
	start finding.Place
	byID  map[string]*Resource
	// traces has the scalars that were traced, by their line and column.
	traces map[[2]int32]*text.Traced
	// countsBytes says that the columns of the nodes are in bytes. YAML's are in characters.
	countsBytes bool
	// mayGainNames says that a transform may declare names which the template itself does not.
	mayGainNames bool
}

// Resource is an entry of Resources, as it is written. One that a transform expands, such as a loop, has no Type.
type Resource struct {
	ID, Type   string
	At, TypeAt finding.Place

	node *tree.Node
}

// Written is the text of all that is below a path of the resource, with no function applied.
func (r *Resource) Written(path ...string) string {
	if n := r.node.Get(path...); n != nil {
		return n.Inline()
	}
	return ""
}

// ParameterNames are those of the parameters that the resource passes to a template of its own.
func (r *Resource) ParameterNames() []string {
	return tree.Keys(r.node.Get("Properties", "Parameters"))
}

// dialect is how CloudFormation reads YAML.
var dialect = tree.Dialect{YAML11: true, LastKeyWins: true, KeepsTags: true}

// Is reports whether a document is a template.
func Is(root *tree.Node) bool {
	isResource := func(entry *tree.Node) bool {
		return strings.Contains(entry.Get("Type").String(), "::") || strings.HasPrefix(entry.Key, "Fn::")
	}
	return slices.ContainsFunc(root.Get("Resources").Entries(), isResource)
}

// Parse returns the templates in a file's decoded text. That is one, unless a tool has printed several.
func Parse(r *finding.Report, name, content string) []*Template {
	file := text.File(name, content)
	start := finding.Start(&finding.Source{Name: name, Traced: file})
	defer hideSecrets(r, file)
	if !finding.CheckText(r, start, content) {
		return nil
	}

	roots, _ := tree.ParseYAML(r, start, text.EndLine(content), dialect)
	countsBytes := text.IsASCII(content) || json.Valid([]byte(content))

	var all []*Template
	for _, root := range roots {
		if Is(root) {
			t := &Template{File: file, root: root, start: start, countsBytes: countsBytes, traces: map[[2]int32]*text.Traced{}}
			t.declare()
			all = append(all, t)
		}
	}
	return all
}

var nameOfAnchor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`anchor '.*'`) })

// hideSecrets keeps a file's text out of the findings of its parsing, as nothing then tells which line has a NoEcho default.
func hideSecrets(r *finding.Report, file *text.Traced) {
	if r.IsEmpty() || !strings.Contains(file.String(), "NoEcho") {
		return
	}

	file.HoldsSecrets = true
	if r.Failed() { // a password that starts with * is taken for an alias, which the message names
		r.Redact(func(message string) string { return nameOfAnchor().ReplaceAllString(message, "anchor") })
	}
}

func (t *Template) declare() {
	t.byID = map[string]*Resource{}
	for _, n := range t.root.Get("Resources").Entries() {
		r := &Resource{ID: n.Key, Type: n.Get("Type").String(), At: t.keyAt(n), TypeAt: t.keyAt(n.Get("Type")), node: n}
		t.Resources = append(t.Resources, r)
		t.byID[r.ID] = r
	}

	isExpanded := func(r *Resource) bool {
		return r.Type == "" || r.IsModule() || strings.HasPrefix(r.Type, "AWS::Serverless::")
	}
	t.Macros = t.macros()
	t.mayGainNames = t.HasMacros() || slices.ContainsFunc(t.Resources, isExpanded) || t.hasFunctionInSections()

	if t.hasSecretInSharedLine() {
		t.File.HoldsSecrets = true
	}
}

// IsModule reports whether the resource stands for others, which are in CloudFormation's registry.
func (r *Resource) IsModule() bool { return strings.HasSuffix(r.Type, "::MODULE") }

func (t *Template) hasFunctionInSections() bool {
	sections := []*tree.Node{t.root, t.root.Get("Parameters"), t.root.Get("Conditions"), t.root.Get("Mappings")}
	sections = append(sections, t.root.Get("Mappings").Entries()...)

	isFunction := func(entry *tree.Node) bool { return isExpandedLater(entry) || strings.HasPrefix(entry.Key, "!") }
	return lo.SomeBy(sections, func(section *tree.Node) bool { return slices.ContainsFunc(section.Entries(), isFunction) })
}

// hasSecretInSharedLine is true if a line that a finding may show also holds a NoEcho default, as in minified JSON.
func (t *Template) hasSecretInSharedLine() bool {
	parameters := t.root.Get("Parameters").Entries()
	keysByLine := lo.CountValuesBy(slices.Concat(parameters, t.root.Entries()), func(n *tree.Node) int32 { return n.Line })

	return slices.ContainsFunc(parameters, func(parameter *tree.Node) bool {
		value := parameter.Get("Default")
		if value == nil || !isSecret(parameter) {
			return false
		}

		others := keysByLine[value.ValueLine]
		if parameter.Line == value.ValueLine {
			others--
		}
		return others > 0
	})
}

// harmlessTransforms are AWS's own, which change no resource that makes nodes.
var harmlessTransforms = []string{
	"AWS::LanguageExtensions", "AWS::Serverless-", "AWS::SecretsManager-", "AWS::CodeDeployBlueGreen", "AWS::ServiceCatalog",
}

// HasMacros reports whether the template may not be deployed as it is written.
func (t *Template) HasMacros() bool { return len(t.Macros) > 0 }

func (t *Template) macros() []finding.Value {
	transforms := t.root.Get("Transform").Items()
	if single := t.root.Get("Transform"); !single.IsEmpty() && !single.Is(tree.List) {
		transforms = []*tree.Node{single}
	}
	if atTop := t.root.Get(transform); atTop != nil {
		transforms = append(slices.Clip(transforms), atTop)
	}

	var macros []finding.Value
	for _, n := range transforms {
		name := n.Closest([]string{"Name"}).String()
		if !lo.SomeBy(harmlessTransforms, func(start string) bool { return strings.HasPrefix(name, start) }) {
			macros = append(macros, finding.Value{Text: name, At: t.keyAt(n)})
		}
	}
	return macros
}

// keyAt is the place of a node's key, or of the node if it has none.
func (t *Template) keyAt(n *tree.Node) finding.Place { return n.In(t.start) }

func (t *Template) valueAt(n *tree.Node) finding.Place {
	return t.start.At(int(n.ValueLine), int(n.ValueColumn))
}
