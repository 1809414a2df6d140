package shell

import "mvdan.cc/sh/v3/syntax"

// command is a statement at any depth of a script, with what is known when it runs.
type command struct {
	*syntax.Stmt
	// scope has the variables that are sure to have their values there.
	scope *scope

	topLevelIndex int
	isAlone       bool
	inLoop        bool
	inBackground  bool
}

// eachCommand visits every statement at any depth, in the script's order.
func (s *Script) eachCommand(visit func(command)) {
	variables := newScope()
	for i, statement := range s.Statements {
		top := command{Stmt: statement, scope: variables, topLevelIndex: i, inBackground: statement.Background}

		// A simple command's own words are expanded before it runs.
		if expression, isSimple := statement.Cmd.(*syntax.CallExpr); isSimple {
			for _, word := range expression.Args {
				variables.forgetWhatChanges(word, map[string]bool{})
			}
			top.isAlone = !statement.Background && !statement.Negated
			visit(top)
		}

		// The parts of a compound command see only the variables that the whole of it leaves alone.
		variables.run(statement)
		top.eachPart(visit)
	}
}

// eachPart visits the statements inside a top-level one, and that one too if it is compound.
func (top command) eachPart(visit func(command)) {
	_, isSimple := top.Cmd.(*syntax.CallExpr)
	var loop, background, elsewhere extent

	syntax.Walk(top.Stmt, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WhileClause:
			loop.add(node)
		case *syntax.FuncDecl, *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			elsewhere.add(node) // it runs at another time, or in another process
		case *syntax.Stmt:
			if node.Background {
				background.add(node)
			}

			part := command{
				Stmt:          node,
				scope:         top.scope,
				topLevelIndex: top.topLevelIndex,
				inLoop:        loop.holds(node),
				inBackground:  background.holds(node),
			}
			if elsewhere.holds(node) {
				part.scope = &scope{hasRunUnseenCode: true}
			}
			if node != top.Stmt || !isSimple {
				visit(part)
			}
		}
		return true
	})
}

// extent is how far some constructs reach. A walk meets each of them before the nodes inside it.
type extent struct{ end syntax.Pos }

func (e *extent) add(construct syntax.Node) {
	if construct.End().After(e.end) {
		e.end = construct.End()
	}
}

func (e *extent) holds(node syntax.Node) bool { return e.end.After(node.Pos()) }
