package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// BootstrapName is the file name of the EKS bootstrap script.
const BootstrapName = "Start-EKSBootstrap.ps1"

// Script is what udgen needs to know of some PowerShell.
type Script struct {
	Source string
	Calls  []Call // of the bootstrap
	// Stop is the first top-level command after which nothing runs.
	Stop, Restart, Preamble *Command

	assignments []assignment
}

// Command is a statement, known by its first word.
type Command struct {
	Name string
	At   diag.Place
}

// Argument is one expanded argument. A parameter's name is never quoted.
type Argument struct {
	Text   string
	IsName bool
}

// Call is a call of the bootstrap script.
type Call struct {
	Args       []Argument
	At         diag.Place
	Alone      bool // at the top level, with nothing piped or assigned
	start, end int
}

type assignment struct {
	name       string
	start, end int
}

// Parse reads a script, and reports its first syntax error.
func Parse(r *diag.Report, at diag.Place, source string) *Script {
	p := parser{Script: &Script{Source: source}, scanner: scanner{source: text.EndLine(source)}, at: at}
	p.cursor.Text = p.source
	p.follow = containsFold(source, "EKSBootstrap")
	p.statements(0, 0, p.statement)
	checkSyntax(r, at, text.EndLine(source))
	return p.Script
}

func containsFold(s, needle string) bool {
	return strings.Contains(strings.ToLower(s), strings.ToLower(needle))
}

type parser struct {
	*Script
	scanner
	at        diag.Place
	cursor    text.Cursor
	follow    bool // variables matter only to a call of the bootstrap
	variables map[string]string
	expanded  int
}

func (p *parser) place(offset int) diag.Place { return p.at.At(p.cursor.Position(offset)) }

func (p *parser) raw(w word) string { return p.source[w.start:w.end] }

func (p *parser) value(w word) string {
	if p.expanded > 4*packing.MaxUserData {
		return unknown.Marker
	}
	value := expand(p.raw(w), p.variables)
	p.expanded += len(value)
	return value
}

func (p *parser) statement(words []word, depth int) {
	if depth > 0 && !p.follow {
		return
	}
	first, _, _ := strings.Cut(p.raw(words[0]), "(")
	note := func(slot **Command, names ...string) {
		if *slot == nil && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, first) }) {
			*slot = &Command{first, p.place(words[0].start)}
		}
	}
	if depth == 0 {
		note(&p.Stop, "exit", "return", "throw", "break")
		if p.Restart == nil && p.restarts(first, words[1:]) {
			p.Restart = &Command{first, p.place(words[0].start)}
		}
		note(&p.Preamble, "param", "using", "[CmdletBinding")
	}
	if !p.follow {
		return
	}
	alone := depth == 0
	if equals := slices.IndexFunc(words, func(w word) bool { return p.raw(w) == "=" }); equals > 0 {
		p.assign(words, equals, depth)
		words, alone = words[equals+1:], false
	}
	p.call(words, alone)
}

// restarts reports whether a command takes this machine down before the bootstrap could end.
func (p *parser) restarts(name string, words []word) bool {
	isCmdlet := strings.EqualFold(name, "Restart-Computer") || strings.EqualFold(name, "Stop-Computer")
	if !isCmdlet && !strings.EqualFold(name, "shutdown") && !strings.EqualFold(name, "shutdown.exe") {
		return false
	}

	arguments := lo.Map(words, func(w word, _ int) string { return strings.TrimLeft(strings.ToLower(p.raw(w)), "-/") })
	if isCmdlet {
		return !lo.Some(arguments, []string{"whatif", "computername"})
	}

	const longEnough = 300 // seconds
	if i := slices.Index(arguments, "t"); i >= 0 && i+1 < len(arguments) {
		if delay, err := strconv.Atoi(arguments[i+1]); err != nil || delay >= longEnough {
			return false
		}
	}
	return lo.Some(arguments, []string{"r", "s", "g", "p"}) && !slices.Contains(arguments, "m")
}

func (p *parser) assign(words []word, equals, depth int) {
	target := p.raw(words[0])
	if equals > 1 && !strings.Contains(target, "$") {
		target = p.raw(words[1])
	}
	_, name, _ := strings.Cut(target, "$")
	name = strings.ToLower(strings.Trim(variableName(name), "{}"))
	if p.variables == nil {
		p.variables = map[string]string{}
	}
	appends := strings.HasSuffix(p.raw(words[equals-1]), "+")
	value := unknown.Marker
	if last := words[len(words)-1]; depth == 0 && len(words) == equals+2 && !isCommandName(p.raw(last)) {
		value = p.value(last)
		p.assignments = append(p.assignments, assignment{name, words[0].start, last.end})
	} else if slices.ContainsFunc(words, func(w word) bool { return containsFold(p.raw(w), BootstrapName) }) {
		value += `\` + BootstrapName // built with Join-Path or +
	}
	if earlier := p.variables[name]; appends && len(earlier) < 64<<10 {
		value = earlier + value
	}
	p.variables[name] = value
}

func isCommandName(raw string) bool { return text.IsLetter(raw[0]) }

func (p *parser) call(words []word, alone bool) {
	if len(words) == 0 {
		return
	}
	start, invoked := words[0].start, p.raw(words[0]) == "&" || p.raw(words[0]) == "."
	if invoked && len(words) > 1 {
		words = words[1:]
	} else if raw := p.raw(words[0]); !isCommandName(raw) && raw[0] != '.' {
		return // a string or variable that stands alone is only printed
	}
	name := p.value(words[0])
	if !strings.EqualFold(name[max(len(name)-len(BootstrapName), 0):], BootstrapName) {
		return
	}
	call := Call{At: p.place(start), Alone: alone, start: start, end: words[len(words)-1].end}
	for i := 1; i < len(words); i++ {
		raw := p.raw(words[i])
		switch last := len(call.Args) - 1; {
		case raw == "|" || strings.Contains(raw[:min(len(raw), 2)], ">") && !strings.Contains(raw, "&") && !isQuoted(raw):
			call.Alone, i = false, len(words)
		case strings.Contains(raw[:min(len(raw), 3)], ">&") && !isQuoted(raw):
		case raw[0] == '-':
			name, value, joined := strings.Cut(raw[1:], ":")
			call.Args = append(call.Args, Argument{name, true})
			if joined && value != "" {
				call.Args = append(call.Args, Argument{Text: p.value(word{words[i].end - len(value), words[i].end})})
			}
		case last >= 0 && strings.HasSuffix(p.raw(words[i-1]), ",") && len(call.Args[last].Text) < 64<<10:
			call.Args[last].Text += p.value(words[i])
		default:
			call.Args = append(call.Args, Argument{Text: p.value(words[i])})
		}
	}
	p.Calls = append(p.Calls, call)
}

func isQuoted(raw string) bool { return raw[0] == '\'' || raw[0] == '"' }

// Split returns the lines before and after a call that stands alone, without
// the assignments that served only the call.
func (s *Script) Split(call Call) (before, after string) {
	const mostHelpers = 64
	before, after = s.Source[:call.start], strings.TrimLeft(s.Source[min(call.end, len(s.Source)):], " \t;")
	served := s.Source[call.start:min(call.end, len(s.Source))]
	uses := func(code, name string) bool { return containsFold(code, "$"+name) || containsFold(code, "${"+name) }
	earlier := slices.DeleteFunc(slices.Clone(s.assignments), func(a assignment) bool { return a.end > call.start || a.name == "" })
	for _, a := range slices.Backward(earlier[max(len(earlier)-mostHelpers, 0):]) {
		if rest := before[a.end:]; uses(served, a.name) && !uses(rest, a.name) && !uses(after, a.name) &&
			!strings.HasPrefix(a.name, "env:") {
			served += before[a.start:a.end]
			before = before[:a.start] + strings.TrimPrefix(strings.TrimLeft(rest, " \t;"), "\n")
		}
	}
	return strings.TrimSuffix(before, "\n"), strings.TrimPrefix(after, "\n")
}
