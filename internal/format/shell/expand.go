package shell

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/unknown"
)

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
	if hasBraceExpansion(word) {
		return unknownValue
	}
	e := expansion{scope: s, split: true}
	e.parts(word.Parts, false)
	return e.finish()
}

// hasBraceExpansion reports whether a word has the likes of {a,b} or {1..3}.
func hasBraceExpansion(word *syntax.Word) bool {
	var unquoted string
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			unquoted += lit.Value
		}
	}
	_, inner, opens := strings.Cut(unquoted, "{")
	return opens && strings.Contains(inner, "}") && (strings.Contains(inner, ",") || strings.Contains(inner, ".."))
}

// isPattern reports whether bash would look for files that match s.
func isPattern(s string) bool {
	return strings.ContainsAny(s, "*?") || (strings.Contains(s, "[") && strings.Contains(s, "]"))
}

func hasTilde(s string) bool {
	return strings.HasPrefix(s, "~") || strings.Contains(s, "=~") || strings.Contains(s, ":~")
}

// isUnquotedText reports whether a default value means the same inside and outside double quotes.
func isUnquotedText(word *syntax.Word) bool {
	return word == nil || !slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, isVariable := part.(*syntax.ParamExp)
		lit, isLiteral := part.(*syntax.Lit)
		return !isVariable && (!isLiteral || strings.ContainsAny(lit.Value, `\~`))
	})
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
			if !quoted && ((isPattern(part.Value) && e.split) || hasTilde(part.Value)) {
				e.add(unknown.Marker)
			} else {
				e.add(unescape(part.Value, quoted))
			}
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
		if e.customIFS || isPattern(value) {
			value = unknown.Marker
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
		switch isEmpty := len(values) == 0 || values[0] == ""; {
		case p.Exp.Op != syntax.DefaultUnsetOrNull:
			return unknownValue
		case isEmpty && (p.Index != nil || !isUnquotedText(p.Exp.Word)):
			return unknownValue
		case isEmpty:
			return []string{e.text(p.Exp.Word)}
		}
	}
	index, _ := p.Index.(*syntax.Word)
	switch {
	case p.Index == nil:
		return []string{lo.FirstOrEmpty(values)}
	case index != nil && plainText(index) == "@":
		return values
	case index != nil && plainText(index) == "*" && !e.customIFS:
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
