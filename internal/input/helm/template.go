package helm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// template is a file of a chart, as far as is needed to tell which of its lines gave a line of the output.
type template struct {
	written *text.Traced
	lines   []*templateLine
	// byIndent has the lines with text of their own.
	byIndent map[int][]*templateLine
}

// templateLine is text with actions in it. It has one more literal than it has actions.
type templateLine struct {
	number            int
	literals, actions []string
	// followsSpace says so of each action. The literals have no space around them.
	followsSpace []bool
	position
}

// position is where a line is in YAML's outline.
type position struct {
	indent int
	// parent is the key of the line that this one is below.
	parent string
}

// actionMark stands for an action.
const actionMark = "\x00"

var (
	action = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}|\{\{.*?\}\}`) })
	// silentAction prints nothing itself.
	silentAction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\{\{-?\s*((if|else|end|range|with|define)\b|/\*|\$\w+\s*:?=)`)
	})
)

func parseTemplate(written *text.Traced) *template {
	var actions []string
	masked := action().ReplaceAllStringFunc(strings.ReplaceAll(written.String(), actionMark, " "), func(one string) string {
		actions = append(actions, one)
		return actionMark + strings.Repeat("\n", strings.Count(one, "\n"))
	})

	t := &template{written: written, byIndent: map[int][]*templateLine{}}
	lines := strings.Split(masked, "\n")
	for i, at := range outline(lines) {
		line := &templateLine{number: i + 1, literals: strings.Split(lines[i], actionMark), position: at}
		line.actions, actions = actions[:len(line.literals)-1], actions[len(line.literals)-1:]
		for j, literal := range line.literals {
			line.followsSpace = append(line.followsSpace, strings.HasSuffix(literal, " "))
			line.literals[j] = strings.TrimSpace(literal)
		}

		t.lines = append(t.lines, line)
		if line.ownText() > 0 {
			t.byIndent[at.indent] = append(t.byIndent[at.indent], line)
		}
	}
	return t
}

// outline gives the position of each line.
func outline(lines []string) []position {
	type open struct {
		depth int
		key   string
	}

	positions := make([]position, len(lines))
	above := []open{{depth: -1}}
	for i, line := range lines {
		code := strings.TrimSpace(line)
		positions[i].indent = text.Indent(line)
		if strings.Trim(code, actionMark+" ") == "" || strings.HasPrefix(code, "#") {
			continue
		}

		depth := depthOf(line)
		for above[len(above)-1].depth >= depth {
			above = above[:len(above)-1]
		}

		key, _, _ := strings.Cut(code, ":")
		positions[i].parent = above[len(above)-1].key
		above = append(above, open{depth: depth, key: key})
	}
	return positions
}

// depthOf puts an item below a key that is indented as far as its dash.
func depthOf(line string) int {
	if strings.HasPrefix(strings.TrimSpace(line), "- ") {
		return text.Indent(line) + 1
	}
	return text.Indent(line)
}

// ownText counts the bytes that are no actions.
func (l *templateLine) ownText() int { return len(strings.Join(l.literals, "")) }

// printers counts the actions that print.
func (l *templateLine) printers() int {
	return lo.CountBy(l.actions, func(one string) bool { return !silentAction().MatchString(one) })
}

// printed is what one action has put on a line of the output, between two offsets.
type printed struct {
	action       string
	start, end   int
	followsSpace bool
}

// match reports whether the line can have given one of the output, and what its actions have then printed.
func (l *templateLine) match(output string) (all []printed, isMatch bool) {
	offset, end := text.Indent(output), len(strings.TrimRight(output, " \t"))
	if offset > end || !strings.HasPrefix(output[offset:end], l.literals[0]) {
		return nil, false
	}
	offset += len(l.literals[0])

	for i, literal := range l.literals[1:] {
		length := strings.Index(output[offset:end], literal)
		if isLast := i == len(l.actions)-1; isLast {
			length = strings.LastIndex(output[offset:end], literal)
		}
		if length < 0 {
			return nil, false
		}

		between := output[offset : offset+length]
		p := printed{action: l.actions[i], start: offset + text.Indent(between), followsSpace: l.followsSpace[i]}
		if strings.TrimSpace(between) == "" {
			p.start = offset
		}
		p.end = p.start + len(strings.TrimSpace(between))

		all = append(all, p)
		offset += length + len(literal)
	}
	if offset != end {
		return nil, false
	}
	return all, true
}

// origin is the line of a template that a line of the output comes from.
type origin struct {
	*templateLine
	// isMatch is false if an action has printed the whole line, as toYaml does. Otherwise printed has what each action gave.
	isMatch bool
	printed []printed
}

// isAsWritten reports whether no action has had a part in the line.
func (o origin) isAsWritten() bool { return o.isMatch && o.printers() == 0 }

func (o origin) hasSeveralValues() bool { return o.isMatch && o.printers() > 1 }

// originsOf follows the output through the template, from top to bottom and around its loops.
func (t *template) originsOf(output []string) []origin {
	origins := make([]origin, len(output))
	last := 0
	for i, at := range outline(output) {
		if best := t.bestMatch(output[i], at, last); best.isMatch {
			origins[i] = best
			last = best.number
		} else {
			origins[i] = origin{templateLine: t.printerAfter(last)}
		}
	}
	return origins
}

// bestMatch prefers the line with the most text of its own, and then the first after the last one that matched.
func (t *template) bestMatch(output string, at position, last int) (best origin) {
	const mostTries = 500

	candidates := t.byIndent[at.indent]
	first, _ := slices.BinarySearchFunc(candidates, last+1, func(l *templateLine, number int) int { return l.number - number })
	for i := range min(len(candidates), mostTries) {
		line := candidates[(first+i)%len(candidates)]
		if line.parent != at.parent && !strings.Contains(line.parent, actionMark) {
			continue
		}

		all, isMatch := line.match(output)
		if isMatch && (!best.isMatch || line.ownText() > best.ownText()) {
			best = origin{templateLine: line, isMatch: true, printed: all}
		}
		if isMatch && len(all) == 0 {
			break
		}
	}
	return best
}

// printerAfter is the line that most likely prints what follows another: the next that is only actions, or else that line itself.
func (t *template) printerAfter(last int) *templateLine {
	for _, line := range t.lines[last:] {
		if line.ownText() > 0 {
			break
		}
		if line.printers() > 0 {
			return line
		}
	}
	return t.lines[max(last-1, 0)]
}
