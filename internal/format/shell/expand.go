package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/unknown"
)

// scope follows variables through a script. mvdan's expand package is not used
// because it reads the file system and the user database.
type scope struct {
	variables map[string][]string
	exported  []string
	budget    int // bytes left to expand, against variables that double
}

var unknownValue = []string{unknown.Marker}

func (s *scope) lookup(name string) []string {
	values, known := s.variables[name]
	for _, value := range values {
		s.budget -= len(value) + 16
	}
	if !known || s.budget < 0 {
		return unknownValue
	}
	return values
}

func (s *scope) set(name string, values []string) {
	if s.variables == nil {
		s.variables = map[string][]string{}
	}
	s.variables[name] = values
}

// assignments notes what node does to variables. One that is set inside a
// compound command may or may not have the value, and so is unknown.
func (s *scope) assignments(node syntax.Node, certain bool) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		if len(node.Args) == 0 {
			s.assign(node.Assigns, certain)
			return
		}
		if name := literal(node.Args[0]); name == "read" || name == "unset" || name == "mapfile" {
			for _, word := range node.Args[1:] {
				delete(s.variables, literal(word))
			}
		}
	case *syntax.DeclClause:
		s.assign(node.Args, certain)
		for _, assign := range node.Args {
			if node.Variant.Value == "export" && assign.Name != nil {
				s.exported = append(s.exported, assign.Name.Value)
			}
		}
	case *syntax.WordIter:
		delete(s.variables, node.Name.Value)
	}
}

func (s *scope) assign(assigns []*syntax.Assign, certain bool) {
	for _, assign := range assigns {
		if assign.Naked || assign.Name == nil {
			continue
		}
		name := assign.Name.Value
		var values []string
		if assign.Append {
			values = slices.Clone(s.lookup(name))
		}
		switch {
		case assign.Index != nil:
			values = unknownValue
		case !certain && assign.Append && assign.Array == nil:
			values = []string{strings.Join(values, " ") + " " + unknown.Marker}
		case !certain:
			values = append(values, unknown.Marker)
		case assign.Array == nil:
			values = []string{strings.Join(values, " ") + s.text(assign.Value)}
		default:
			for _, element := range assign.Array.Elems {
				values = append(values, s.fields(element.Value)...)
			}
		}
		s.set(name, values)
	}
}

// text expands a word without splitting it, as in an assignment.
func (s *scope) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	e := expansion{scope: s}
	e.parts(word.Parts, false)
	return strings.Join(e.finish(), " ")
}

// fields expands a word into the arguments that it becomes.
func (s *scope) fields(word *syntax.Word) []string {
	if word == nil {
		return nil
	}
	if plain := literal(word); plain != "" && !strings.Contains(plain, `\`) {
		return []string{plain}
	}
	e := expansion{scope: s, split: true}
	e.parts(word.Parts, false)
	return e.finish()
}

type expansion struct {
	*scope
	split   bool
	done    []string
	current strings.Builder
	started bool // even an empty quoted string makes a field
}

func (e *expansion) add(s string) {
	e.current.WriteString(s)
	e.started = true
}

func (e *expansion) finish() []string {
	if e.started {
		e.done = append(e.done, e.current.String())
	}
	e.current.Reset()
	e.started = false
	return e.done
}

func (e *expansion) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			e.add(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			if part.Dollar {
				e.add(ansiEscapes.Replace(part.Value))
			} else {
				e.add(part.Value)
			}
		case *syntax.DblQuoted:
			e.started = e.started || len(part.Parts) == 0
			e.parts(part.Parts, true)
		case *syntax.ParamExp:
			e.parameter(part, quoted)
		default:
			e.add(unknown.Marker)
		}
	}
}

var ansiEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\`, unknown.Marker)

func (e *expansion) parameter(parameter *syntax.ParamExp, quoted bool) {
	for i, value := range e.values(parameter) {
		if i > 0 {
			e.finish()
		}
		if quoted || !e.split {
			e.add(value)
			continue
		}
		for _, c := range []byte(value) {
			if c == ' ' || c == '\t' || c == '\n' {
				e.finish()
			} else {
				e.current.WriteByte(c)
				e.started = true
			}
		}
	}
}

func (e *expansion) values(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return unknownValue
	}
	values := e.lookup(p.Param.Value)
	if p.Exp != nil {
		switch isEmpty := strings.Join(values, "") == ""; {
		case p.Exp.Op != syntax.DefaultUnsetOrNull:
			return unknownValue
		case isEmpty:
			return []string{e.text(p.Exp.Word)}
		}
	}
	index, _ := p.Index.(*syntax.Word)
	switch {
	case p.Index == nil:
		return values[:min(len(values), 1)]
	case index != nil && literal(index) == "@":
		return values
	case index != nil && literal(index) == "*":
		return []string{strings.Join(values, " ")}
	}
	return unknownValue
}

func unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (!quoted || strings.IndexByte("$`\"\\\n", s[i+1]) >= 0) {
			i++
			if s[i] == '\n' {
				continue
			}
		}
		b.WriteByte(s[i])
	}
	return b.String()
}
