package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/format/literal"
)

// Literals lists what a script spells out. It follows no variable: each is a literal.Hole, unless it has a default.
func Literals(source literal.Text) literal.Script {
	r := literalReader{source: source, inPipeline: map[*syntax.Stmt]bool{}}

	readUpTo := 0
	hasFailed := false
	parser := syntax.NewParser(syntax.KeepComments(true))
	// This iterator may yield after it was told to stop, at which a range loop would panic.
	parser.StmtsSeq(newDepthGuard(source.Value))(func(statement *syntax.Stmt, err error) bool {
		hasFailed = hasFailed || err != nil
		if !hasFailed {
			r.statements = append(r.statements, statement)
			readUpTo = int(statement.End().Offset())
		}
		return !hasFailed
	})

	// A here-document is filled in only once the parser has passed the end of its line.
	for _, statement := range r.statements {
		syntax.Walk(statement, r.visit)
	}
	if hasFailed {
		r.Unread = source.From(readUpTo)
	}
	return r.Script
}

type literalReader struct {
	literal.Script
	source     literal.Text
	statements []*syntax.Stmt
	inPipeline map[*syntax.Stmt]bool
}

func (r *literalReader) sourceOf(node syntax.Node) literal.Text {
	return r.source.Slice(int(node.Pos().Offset()), int(node.End().Offset()))
}

func (r *literalReader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		if !r.inPipeline[node] {
			r.addPipeline(node)
		}
	case *syntax.Assign:
		r.addAssignment(node)
	case *syntax.ParamExp:
		if fallback := defaultOf(node); fallback != nil {
			r.Assignments = append(r.Assignments, literal.Assignment{Name: node.Param.Value, Value: r.word(fallback)})
		}
	case *syntax.WordIter:
		r.addValues(node.Name.Value, node.Items)
	case *syntax.Comment:
		r.Comments = append(r.Comments, r.sourceOf(node))
	}
	return true
}

func (r *literalReader) addPipeline(statement *syntax.Stmt) {
	r.Pipelines = append(r.Pipelines, r.appendStages(nil, statement))
}

func (r *literalReader) appendStages(commands []literal.Command, statement *syntax.Stmt) []literal.Command {
	r.inPipeline[statement] = true

	pair, isPair := statement.Cmd.(*syntax.BinaryCmd)
	isPipe := isPair && (pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll)
	if !isPipe {
		return append(commands, r.command(statement))
	}

	commands = r.appendStages(commands, pair.X)
	return r.appendStages(commands, pair.Y)
}

// command has no words for a compound command, which may still have a here-document.
func (r *literalReader) command(statement *syntax.Stmt) (command literal.Command) {
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall {
		for _, word := range call.Args {
			command.Words = append(command.Words, r.word(word))
		}
	}

	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			command.Input = r.hereDocument(redirect)
		case syntax.WordHdoc:
			command.Input = r.word(redirect.Word)
		case syntax.RdrOut, syntax.AppOut:
			if redirect.N == nil {
				command.Output = r.word(redirect.Word).Value
			}
		}
	}
	return command
}

func (r *literalReader) hereDocument(redirect *syntax.Redirect) literal.Text {
	if redirect.Hdoc == nil {
		return literal.Text{}
	}

	delimiter := r.word(redirect.Word).Value
	body := r.sourceOf(redirect.Hdoc)
	if expands := r.sourceOf(redirect.Word).Value == delimiter; expands {
		var b literal.Builder
		r.addParts(&b, redirect.Hdoc.Parts, "$`\\\n")
		body = b.Text()
	}
	// The parser counts the closing line as part of the body.
	return body.Slice(0, len(strings.TrimSuffix(body.Value, delimiter)))
}

func (r *literalReader) addAssignment(assign *syntax.Assign) {
	if assign.Name == nil { // as in export "NAME=value"
		r.addValues("", []*syntax.Word{assign.Value})
		return
	}

	name := r.nameOf(assign.Name.Value, assign.Index)
	if assign.Array == nil {
		r.Assignments = append(r.Assignments, literal.Assignment{Name: name, Value: r.word(assign.Value)})
		return
	}

	var items []*syntax.Word
	for _, element := range assign.Array.Elems {
		if element.Index == nil {
			items = append(items, element.Value)
		} else {
			r.Assignments = append(r.Assignments, literal.Assignment{Name: r.nameOf(name, element.Index), Value: r.word(element.Value)})
		}
	}
	r.addValues(name, items)
}

// nameOf is the key, for an element of an associative array.
func (r *literalReader) nameOf(variable string, index syntax.ArithmExpr) string {
	if index == nil {
		return variable
	}
	return strings.Trim(r.sourceOf(index).Value, `"'`)
}

// addValues takes a list, whose items may be a command's arguments, or each a value of the variable.
func (r *literalReader) addValues(variable string, items []*syntax.Word) {
	list := literal.Command{IsValues: true}
	for _, item := range items {
		list.Words = append(list.Words, r.word(item))
	}

	r.Pipelines = append(r.Pipelines, []literal.Command{list})
	if len(list.Words) == 1 {
		r.Assignments = append(r.Assignments, literal.Assignment{Name: variable, Value: list.Words[0]})
	}
}

// defaultOf is the word of ${NAME:-word} or ${NAME:=word}, or nil.
func defaultOf(parameter *syntax.ParamExp) *syntax.Word {
	if hasOperator(parameter, syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull) {
		return parameter.Exp.Word
	}
	return nil
}

func (r *literalReader) word(word *syntax.Word) literal.Text {
	var b literal.Builder
	if word != nil {
		r.addParts(&b, word.Parts, "")
	}
	return b.Text()
}

// addParts takes the characters that a backslash escapes here. Outside quotes that is all of them, and escapable is empty.
func (r *literalReader) addParts(b *literal.Builder, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		written := r.sourceOf(part)
		switch part := part.(type) {
		case *syntax.Lit:
			addUnescaped(b, written, escapable)
		case *syntax.SglQuoted:
			_, inner, _ := written.Cut("'")
			b.Add(inner.Slice(0, len(inner.Value)-1))
		case *syntax.DblQuoted:
			r.addParts(b, part.Parts, escapedInQuotes)

		case *syntax.ParamExp:
			if fallback := defaultOf(part); fallback != nil {
				r.addParts(b, fallback.Parts, escapable)
			} else {
				b.AddAs(written, literal.Hole)
			}

		default:
			b.AddAs(written, literal.Hole)
		}
	}
}

func addUnescaped(b *literal.Builder, written literal.Text, escapable string) {
	for {
		i := strings.IndexByte(written.Value, '\\')
		if i < 0 || i == len(written.Value)-1 {
			b.Add(written)
			return
		}

		b.Add(written.Slice(0, i))
		escape := written.Slice(i, i+2)
		next := escape.Value[1:]
		switch {
		case next == "\n": // a line continuation
		case escapable == "" || strings.Contains(escapable, next):
			b.AddAs(escape, next)
		default:
			b.Add(escape)
		}
		written = written.From(i + 2)
	}
}
