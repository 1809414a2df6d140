package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// A chart leaves blank what each installation must give. The holes for those go into the output, and not into the values,
// where they would switch on each {{ if }} and get past each default.

// optionalCollections are valid when they are empty, so they need no hole.
var optionalCollections = []string{
	"taints", "startupTaints", "labels", "annotations", "kubelet", "blockDeviceMappings", "metadataOptions",
	"disruption", "limits", "userData",
}

var (
	chartValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.Values(\.\w+)+`) })
	// blankValue ends a line of YAML or TOML.
	blankValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^\s*-|:| =)( +(?:""|''|\[\]|\{\}|null|0)| *)$`)
	})
	// unfinishedValue is what a helper makes of a blank, as in "al2023@" and "KarpenterNodeRole-".
	unfinishedValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`: +["']?[\w./:-]*\w[@/-]()["']?$`) })
)

// holeFor stands for a value of which only the last key is known.
func holeFor(key string) string { return text.Hole("${" + finding.ChartValues + ".*." + key + "}") }

// holeOf stands for what some actions print on a line.
func holeOf(line string, actions ...string) string {
	if path := chartValue().FindString(strings.Join(actions, " ")); path != "" {
		return text.Hole("${" + path + "}")
	}

	key, _ := entryOn(line)
	return holeFor(cmp.Or(key, "item"))
}

func withHolesForBlanks(lines []string, origins []origin, p *probe) []string {
	marked := slices.Clone(lines)
	for i, at := range outline(lines) {
		if !strings.HasPrefix(strings.TrimSpace(lines[i]), "#") && !hasLinesBelow(lines, i) && !isEmptyAndOptional(lines, i, at) {
			marked[i] = withHoles(lines[i], origins[i], p)
		}
	}
	return marked
}

// withHoles asks the probe, and then looks at the template's own line for what that has missed.
func withHoles(line string, o origin, p *probe) string {
	if o.isAsWritten() && !strings.HasSuffix(line, ":") {
		return line
	}

	marked := p.withHoles(line)
	if o.isMatch {
		all, _ := o.match(marked)
		marked = withHolesForActions(marked, all)
	}

	if marked == line {
		return withHoleAtEnd(line, o)
	}
	return marked
}

func isEmptyLine(line string) bool {
	return slices.Contains([]string{"", "null", "[]", "{}"}, strings.TrimSpace(line))
}

// isEmptyAndOptional takes the key's own line, or the one below it.
func isEmptyAndOptional(lines []string, i int, at position) bool {
	key, value := entryOn(lines[i])
	if key == "" {
		key = at.parent
	}
	if key == "" && i > 0 { // a line of spaces has no place in the outline
		key, _ = entryOn(lines[i-1])
	}
	return isEmptyLine(value) && slices.Contains(optionalCollections, key)
}

// hasLinesBelow reports whether a line is a key whose value follows it.
func hasLinesBelow(lines []string, i int) bool {
	if code := strings.TrimSpace(lines[i]); !strings.HasSuffix(code, ":") && code != "-" {
		return false
	}

	depth := text.Indent(lines[i])
	if strings.HasPrefix(strings.TrimSpace(lines[i]), "- ") {
		depth += len("- ")
	}

	for _, next := range lines[i+1:] {
		if code := strings.TrimSpace(next); code != "" && !strings.HasPrefix(code, "#") {
			return depthOf(next) > depth
		}
	}
	return false
}

func withHolesForActions(line string, all []printed) string {
	marked := line
	for _, p := range slices.Backward(all) {
		shown := strings.TrimSpace(line[p.start:p.end])
		isZero := shown == "0" && len(fieldsIn(p.action)) > 0 // and not the index of a loop
		isBlank := isZero || slices.Contains([]string{"", `""`, "''", "<nil>", "%!s(<nil>)"}, shown)
		if !isBlank || silentAction().MatchString(p.action) {
			continue
		}

		before, after := marked[:p.start], marked[p.end:]
		if shown == "" && p.followsSpace {
			before, after = before+" ", strings.TrimPrefix(after, " ")
		}
		marked = before + holeOf(line, p.action) + after
	}
	return marked
}

func withHoleAtEnd(line string, o origin) string {
	// nindent leaves a line of spaces for a blank.
	isPrinted := strings.TrimSpace(line) != "" || (line != "" && chartValue().MatchString(strings.Join(o.actions, "")))
	if isEmptyLine(line) && isPrinted {
		return line[:text.Indent(line)] + holeOf("", o.actions...)
	}
	if match := blankValue().FindStringSubmatchIndex(line); match != nil {
		return line[:match[2]] + " " + holeOf(line, o.ownActions()...)
	}
	if match := unfinishedValue().FindStringSubmatchIndex(line); match != nil {
		return line[:match[2]] + holeOf(line, o.ownActions()...) + line[match[2]:]
	}
	return line
}

// ownActions leaves out one that prints many lines, whose name would not be that of this line's value.
func (o origin) ownActions() []string {
	if !o.isMatch {
		return nil
	}
	return o.actions
}
