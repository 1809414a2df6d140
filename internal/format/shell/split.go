package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/udgen/udgen/internal/text"
)

// Halves is a script cut around one top-level call, as two scripts.
type Halves struct {
	// Before and After are "" if nothing but set-up would be left in them.
	Before, After string
	// Needs names what After uses and only Before provides.
	Needs []string
	// Lost names what the call got from Before, or did to it, and no longer does.
	Lost []string
	// Gated says that a failure in Before kept the call from running.
	Gated bool
}

// Split cuts the script around a call that stands alone.
func (s *Script) Split(call Call) Halves {
	before, statement, after := s.Statements[:call.Statement], s.Statements[call.Statement], s.Statements[call.Statement+1:]
	shebang, _, _ := strings.Cut(s.Source, "\n")
	var halves Halves

	kept := s.withoutHelpers(before, statement, after)
	if slices.ContainsFunc(kept, func(statement *syntax.Stmt) bool { return !isSetUp(statement) }) {
		halves.Before = s.cutOut(before, kept, int(statement.Pos().Offset()))
		halves.Gated = s.exitsOnError(shebang, kept)
	}
	earlier := usesOf(kept...)
	for _, name := range slices.Sorted(maps.Keys(earlier.exported)) {
		if reachesBootstrap(name) {
			halves.Lost = append(halves.Lost, "the exported $"+name+" no longer reaches the bootstrap")
		}
	}
	if earlier.calls["trap"] {
		halves.Lost = append(halves.Lost, "the trap now ends before the bootstrap starts")
	}
	if len(after) == 0 {
		return halves
	}
	halves.After = shebang + "\n"
	for _, earlier := range before {
		if name := commandName(earlier); name == "set" || name == "shopt" {
			halves.After += s.sourceOf(earlier) + "\n"
		}
	}
	halves.After += text.EndLine(strings.TrimLeft(s.Source[statement.End().Offset():], " \t;\n"))
	halves.Needs = needs(before, after)
	return halves
}

// reachesBootstrap reports whether the programs that the bootstrap runs read a variable.
func reachesBootstrap(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "_proxy") || strings.HasPrefix(name, "AWS_") || strings.HasSuffix(name, "_CA_BUNDLE")
}

func (s *Script) sourceOf(statement *syntax.Stmt) string {
	return s.Source[statement.Pos().Offset():statement.End().Offset()]
}

func commandName(statement *syntax.Stmt) string {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return plainText(call.Args[0])
	}
	return ""
}

// isSetUp reports whether a statement only sets options or redirects the log.
func isSetUp(statement *syntax.Stmt) bool {
	call, _ := statement.Cmd.(*syntax.CallExpr)
	name := commandName(statement)
	return name == "set" || name == "shopt" || (name == "exec" && len(call.Args) == 1)
}

// withoutHelpers drops the assignments whose only readers are the call and
// other such assignments.
func (s *Script) withoutHelpers(before []*syntax.Stmt, call *syntax.Stmt, after []*syntax.Stmt) []*syntax.Stmt {
	forCall, forOthers := usesOf(call).reads, usesOf(after...).reads
	var kept []*syntax.Stmt
	for _, statement := range slices.Backward(before) {
		use := usesOf(statement)
		// An exported variable is read by every program that runs after it.
		helper := isAssignment(statement) && !use.runs &&
			!(use.exports && slices.ContainsFunc(kept, func(later *syntax.Stmt) bool { return !isSetUp(later) }))
		for name := range use.writes {
			helper = helper && (forCall[name] || (use.exports && strings.HasPrefix(name, "SERVICE_IPV"))) && !forOthers[name]
		}
		if helper {
			maps.Copy(forCall, use.reads)
			continue
		}
		maps.Copy(forOthers, use.reads)
		kept = append(kept, statement)
	}
	slices.Reverse(kept)
	return kept
}

func isAssignment(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	_, isDeclaration := statement.Cmd.(*syntax.DeclClause)
	return len(statement.Redirs) == 0 && (isDeclaration || (isCall && len(call.Args) == 0))
}

// cutOut is the source up to end, less the statements that are not kept.
func (s *Script) cutOut(all, kept []*syntax.Stmt, end int) string {
	var b strings.Builder
	done := 0
	for _, statement := range all {
		if len(kept) > 0 && kept[0] == statement {
			kept = kept[1:]
			continue
		}
		b.WriteString(s.Source[done:statement.Pos().Offset()])
		rest := strings.TrimLeft(s.Source[statement.End().Offset():end], " \t")
		if b.Len() == 0 || strings.HasSuffix(b.String(), "\n") {
			rest = strings.TrimPrefix(rest, "\n")
		}
		done = end - len(rest)
	}
	return strings.TrimRight(b.String()+s.Source[done:end], " \t\n") + "\n"
}

func (s *Script) exitsOnError(shebang string, statements []*syntax.Stmt) bool {
	gated := false
	options := strings.Fields(shebang)
	for _, statement := range statements {
		if commandName(statement) == "set" {
			options = append(options, strings.Fields(s.sourceOf(statement))...)
		}
		gated = gated || usesOf(statement).calls["exit"]
	}
	errexit := false
	for i, option := range options {
		switch {
		case option == "errexit" && i > 0:
			errexit = options[i-1][0] == '-'
		case (option[0] == '-' || option[0] == '+') && !strings.HasPrefix(option, "--") && strings.Contains(option, "e"):
			errexit = option[0] == '-'
		}
	}
	return gated || errexit
}

type uses struct {
	reads, writes, exported, calls, functions map[string]bool
	runs, exports                             bool
}

func usesOf(statements ...*syntax.Stmt) uses {
	u := uses{
		reads: map[string]bool{}, writes: map[string]bool{}, exported: map[string]bool{}, calls: map[string]bool{},
		functions: map[string]bool{},
	}
	for _, statement := range statements {
		syntax.Walk(statement, u.visit)
	}
	return u
}

func (u *uses) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.ParamExp:
		if node.Param != nil {
			u.reads[node.Param.Value] = true
		}
	case *syntax.ArithmExp, *syntax.ArithmCmd:
		syntax.Walk(node, func(inner syntax.Node) bool {
			if lit, ok := inner.(*syntax.Lit); ok && syntax.ValidName(lit.Value) {
				u.reads[lit.Value] = true
			}
			return true
		})
	case *syntax.Assign:
		if node.Name != nil {
			u.writes[node.Name.Value] = true
			u.reads[node.Name.Value] = u.reads[node.Name.Value] || node.Append
			if !u.reads[node.Name.Value] {
				delete(u.reads, node.Name.Value)
			}
		}
	case *syntax.WordIter:
		u.writes[node.Name.Value] = true
	case *syntax.DeclClause:
		isExport := node.Variant.Value == "export" || slices.ContainsFunc(node.Args, func(option *syntax.Assign) bool {
			return option.Name == nil && strings.Contains(plainText(option.Value), "x")
		})
		for _, assign := range node.Args {
			if isExport && assign.Name != nil {
				u.exported[assign.Name.Value] = true
			}
		}
		u.exports = u.exports || isExport
	case *syntax.FuncDecl:
		if node.Name != nil {
			u.functions[node.Name.Value] = true
		}
	case *syntax.CallExpr:
		for i, word := range node.Args {
			u.runs = true
			if i == 0 {
				u.calls[plainText(word)] = true
			} else if plainText(node.Args[0]) == "read" {
				u.writes[plainText(word)] = true
			}
		}
	}
	return true
}

// needs names the state that after would miss in a process of its own.
func needs(before, after []*syntax.Stmt) []string {
	earlier := usesOf(before...)
	needed := map[string]bool{}
	for i, statement := range after {
		use := usesOf(statement)
		for name := range use.reads {
			if earlier.writes[name] || (name == "?" && i == 0) {
				needed["$"+name] = true
			}
		}
		for name := range earlier.exported {
			if use.runs && !strings.HasPrefix(name, "SERVICE_IPV") { // any program may read it
				needed["the exported $"+name] = true
			}
		}
		for name := range use.calls {
			if earlier.functions[name] {
				needed[name+"()"] = true
			}
		}
		if isAssignment(statement) {
			maps.DeleteFunc(earlier.writes, func(name string, _ bool) bool { return use.writes[name] })
		}
	}
	for _, name := range []string{"cd", "pushd", "source", ".", "eval", "umask", "ulimit", "trap", "alias"} {
		if earlier.calls[name] {
			needed["the effect of "+name] = true
		}
	}
	return slices.Sorted(maps.Keys(needed))
}
