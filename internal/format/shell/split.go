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
	before := s.Statements[:call.Statement]
	statement := s.Statements[call.Statement]
	after := s.Statements[call.Statement+1:]

	kept := withoutHelpers(before, statement, after)
	halves := Halves{Lost: lostBySplit(kept)}
	if slices.ContainsFunc(kept, isWork) {
		halves.Before = s.sourceBefore(statement, before, kept)
		halves.Gated = s.hasErrExit(kept) || usesOf(kept...).calls["exit"]
	}

	if len(after) > 0 {
		halves.After = s.sourceAfter(statement, before)
		halves.Needs = needs(before, after)
	}
	return halves
}

// lostBySplit says how the statements before the bootstrap act differently in a process of their own.
func lostBySplit(before []*syntax.Stmt) []string {
	earlier := usesOf(before...)

	var lost []string
	for _, name := range slices.Sorted(maps.Keys(earlier.exported)) {
		if isReadByBootstrapTools(name) {
			lost = append(lost, "the exported $"+name+" no longer reaches the bootstrap")
		}
	}

	if earlier.calls["trap"] {
		lost = append(lost, "the trap now ends before the bootstrap starts")
	}
	return lost
}

// isReadByBootstrapTools reports whether the programs that the bootstrap runs read a variable.
func isReadByBootstrapTools(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "_proxy") || strings.HasPrefix(name, "AWS_") || strings.HasSuffix(name, "_CA_BUNDLE")
}

// isBootstrapSetting knows SERVICE_IPV4_CIDR and SERVICE_IPV6_CIDR, which only bootstrap.sh reads.
func isBootstrapSetting(name string) bool { return strings.HasPrefix(name, "SERVICE_IPV") }

func setsOptions(statement *syntax.Stmt) bool {
	name := commandName(statement)
	return name == "set" || name == "shopt"
}

// isWork reports whether a statement does more than set options or redirect the log.
func isWork(statement *syntax.Stmt) bool {
	call, _ := statement.Cmd.(*syntax.CallExpr)
	redirectsLog := commandName(statement) == "exec" && len(call.Args) == 1
	return !setsOptions(statement) && !redirectsLog
}

// withoutHelpers drops the assignments whose only readers are the call and other such assignments.
func withoutHelpers(before []*syntax.Stmt, call *syntax.Stmt, after []*syntax.Stmt) []*syntax.Stmt {
	later := readers{ofCall: usesOf(call).reads, ofOthers: usesOf(after...).reads}

	var kept []*syntax.Stmt
	for _, statement := range slices.Backward(before) {
		use := usesOf(statement)
		if isAssignment(statement) && later.onlyCallNeeds(use) {
			maps.Copy(later.ofCall, use.reads)
			continue
		}

		maps.Copy(later.ofOthers, use.reads)
		later.hasWork = later.hasWork || isWork(statement)
		kept = append(kept, statement)
	}

	slices.Reverse(kept)
	return kept
}

// readers has the variables that are read after some point of a script.
type readers struct {
	ofCall   map[string]bool
	ofOthers map[string]bool
	// hasWork says that programs may run between that point and the call. Each of them reads all that is exported.
	hasWork bool
}

func (r readers) onlyCallNeeds(assignment uses) bool {
	exportsToOthers := assignment.hasExport && r.hasWork
	if exportsToOthers || assignment.runsCommands() {
		return false
	}

	for name := range assignment.writes {
		isForCall := r.ofCall[name] || (assignment.hasExport && isBootstrapSetting(name))
		if !isForCall || r.ofOthers[name] {
			return false
		}
	}
	return true
}

func (s *Script) sourceOf(statement *syntax.Stmt) string {
	return s.Source[statement.Pos().Offset():statement.End().Offset()]
}

// sourceBefore is the source up to the call, less the statements that are not kept.
func (s *Script) sourceBefore(call *syntax.Stmt, all, kept []*syntax.Stmt) string {
	end := int(call.Pos().Offset())

	var b strings.Builder
	done := 0
	for _, statement := range all {
		if len(kept) > 0 && kept[0] == statement {
			kept = kept[1:]
			continue
		}
		b.WriteString(s.Source[done:statement.Pos().Offset()])

		// A statement that had a line to itself takes that line with it.
		rest := strings.TrimLeft(s.Source[statement.End().Offset():end], " \t")
		if b.Len() == 0 || strings.HasSuffix(b.String(), "\n") {
			rest = strings.TrimPrefix(rest, "\n")
		}
		done = end - len(rest)
	}

	b.WriteString(s.Source[done:end])
	return strings.TrimRight(b.String(), " \t\n") + "\n"
}

// sourceAfter is what follows the call, with the #! line and the shell's options from before it.
func (s *Script) sourceAfter(call *syntax.Stmt, before []*syntax.Stmt) string {
	var b strings.Builder
	b.WriteString(s.firstLine() + "\n")
	for _, statement := range before {
		if setsOptions(statement) {
			b.WriteString(s.sourceOf(statement) + "\n")
		}
	}

	rest := strings.TrimLeft(s.Source[call.End().Offset():], " \t;\n")
	return b.String() + text.EndLine(rest)
}

func (s *Script) firstLine() string {
	line, _, _ := strings.Cut(s.Source, "\n")
	return line
}

// hasErrExit reports whether set -e is in force after some statements.
func (s *Script) hasErrExit(statements []*syntax.Stmt) bool {
	words := strings.Fields(s.firstLine())
	for _, statement := range statements {
		if commandName(statement) == "set" {
			words = append(words, strings.Fields(s.sourceOf(statement))...)
		}
	}

	isOn := false
	for i, word := range words {
		switch {
		case word == "errexit" && i > 0: // after -o or +o
			isOn = strings.HasPrefix(words[i-1], "-")
		case isRunOfOptions(word) && strings.Contains(text.WithoutHoles(word), "e"):
			isOn = strings.HasPrefix(word, "-")
		}
	}
	return isOn
}

// isRunOfOptions knows the likes of -eux and +e.
func isRunOfOptions(word string) bool { return strings.HasPrefix(word, "+") || isShortOption(word) }

// lastingCommands change the shell for all that follows them.
var lastingCommands = []string{"cd", "pushd", "source", ".", "eval", "umask", "ulimit", "trap", "alias"}

// needs names the state that after would miss in a process of its own.
func needs(before, after []*syntax.Stmt) []string {
	earlier := usesOf(before...)

	var needed []string
	for _, name := range lastingCommands {
		if earlier.calls[name] {
			needed = append(needed, "the effect of "+name)
		}
	}
	if usesOf(after[0]).reads["?"] {
		needed = append(needed, "$?")
	}

	for _, statement := range after {
		use := usesOf(statement)
		needed = append(needed, use.takenFrom(earlier)...)

		// From here on, what it assigns does not come from before the call.
		if isAssignment(statement) {
			for name := range use.writes {
				delete(earlier.writes, name)
			}
		}
	}

	if later := usesOf(after...); later.runsCommands() { // any program may read what is exported
		for name := range earlier.exported {
			if !isBootstrapSetting(name) {
				needed = append(needed, "the exported $"+name)
			}
		}
	}

	slices.Sort(needed)
	return slices.Compact(needed)
}

// takenFrom names the variables and functions that earlier code provides.
func (u *uses) takenFrom(earlier uses) []string {
	var taken []string
	for name := range u.reads {
		if earlier.writes[name] {
			taken = append(taken, "$"+name)
		}
	}

	for name := range u.calls {
		if earlier.functions[name] {
			taken = append(taken, name+"()")
		}
	}
	return taken
}
