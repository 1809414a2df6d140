package lang

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

// sheet is a file of attributes that refer to each other by name. Each var.NAME is unknown.
type sheet struct {
	*Evaluator
	attributes hclsyntax.Attributes
	values     map[string]cty.Value
}

func newSheet(t *testing.T, source, template string) *sheet {
	t.Helper()
	file := text.File("main.tf", source)
	body, syntaxError := Parse(file, nil)
	if syntaxError != nil {
		t.Fatalf("%s in:\n%s", syntaxError.Message, source)
	}

	s := &sheet{Evaluator: NewEvaluator(), attributes: body.Attributes, values: map[string]cty.Value{}}
	s.Add(file)
	s.Files = oneTemplate{text.File("t.tpl", template)}
	return s
}

func (s *sheet) Resolve(reference hcl.Traversal) (value cty.Value, rest hcl.Traversal, found bool) {
	name := reference.RootName()
	if name == "var" {
		return Unknown("var."+keyOfStep(reference[1]), ""), reference[2:], true
	}
	if s.attributes[name] == nil {
		return cty.NilVal, nil, false
	}
	return s.value(name), reference[1:], true
}

func (s *sheet) value(name string) cty.Value {
	if _, isDone := s.values[name]; !isDone {
		s.values[name] = s.Evaluate(s.attributes[name].Expr, s, nil)
	}
	return s.values[name]
}

// result is the attribute x.
func (s *sheet) result() *attribute.Value {
	value, at := s.value("x"), s.attributes["x"].NameRange
	if !s.SpendOnExport(value, at) {
		return nil
	}
	return s.Export(value, "x", s.PlaceOf(at))
}

type oneTemplate struct{ file *text.Traced }

func (o oneTemplate) Read(path string) (*text.Traced, error) {
	if path != o.file.Name {
		return nil, fs.ErrNotExist
	}
	return o.file, nil
}

func (oneTemplate) Match(string, string) ([]string, error) { return nil, nil }

// spelled has the holes as the user sees them.
func spelled(v *attribute.Value) string {
	var parts []string
	for _, child := range v.Children {
		if v.Is(attribute.Map) {
			parts = append(parts, text.ShowHoles(child.Key)+"="+spelled(child))
		} else {
			parts = append(parts, spelled(child))
		}
	}

	switch v.Kind {
	case attribute.Map:
		return "{" + strings.Join(parts, " ") + "}"
	case attribute.List:
		return "[" + strings.Join(parts, " ") + "]"
	case attribute.Null:
		return "null"
	default:
		return text.ShowHoles(v.Text)
	}
}

func fileAndLine(at finding.Place) string {
	position := at.Spell("")
	return fmt.Sprintf("%s:%d", position.File, position.Line)
}

func TestAPlaceHasItsColumnInBytes(t *testing.T) {
	at := newSheet(t, `x = { "é" = 1, b = "c" }`, "").result().Get("b").KeyAt
	if column := at.Spell("").Column; column != 17 {
		t.Errorf("column %d", column)
	}
}

func TestARestartRenewsTheLimitsAndKeepsTheOrigins(t *testing.T) {
	s := newSheet(t, "x = a\na = \"b\"", "")
	s.result()
	s.Spend(MostSteps, s.attributes["x"].NameRange)

	s.Restart()
	clear(s.values)
	if result := s.result(); s.Refusal != nil || fileAndLine(result.At) != "main.tf:2" {
		t.Errorf("refusal %v, and %v", s.Refusal, result)
	}
}
