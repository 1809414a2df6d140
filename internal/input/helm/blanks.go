package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// A chart leaves blank what each installation must give. The holes for those go into the output, and not into the values,
// where they would switch on each {{ if }} and get past each default.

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

func withHolesForBlanks(lines []string, origins []origin) []string {
	marked := slices.Clone(lines)
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "#") || hasLinesBelow(lines, i) {
			continue
		}

		marked[i] = withHolesForActions(line, origins[i].printed)
		if isKeyAlone := strings.HasSuffix(line, ":"); marked[i] == line && (isKeyAlone || !origins[i].isAsWritten()) {
			marked[i] = withHoleAtEnd(line, origins[i])
		}
	}
	return marked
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

		before := marked[:p.start]
		if isWholeValue := p.start == len(strings.TrimRight(line, " ")) && blankValue().MatchString(line); isWholeValue {
			before += " "
		}
		marked = before + holeOf(line, p.action) + marked[p.start+len(shown):]
	}
	return marked
}

func withHoleAtEnd(line string, o origin) string {
	if isWholeLine := slices.Contains([]string{"null", "[]", "{}"}, strings.TrimSpace(line)); isWholeLine {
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

// requiredField is one that the API server asks for. It needs no value if any of the alternatives has one.
type requiredField struct {
	parent       []string
	key          string
	alternatives []string
}

var requiredFields = map[string][]requiredField{
	"EC2NodeClass": {
		{parent: []string{"spec"}, key: "role", alternatives: []string{"instanceProfile"}},
		{parent: []string{"spec"}, key: "amiSelectorTerms"},
		{parent: []string{"spec"}, key: "subnetSelectorTerms"},
		{parent: []string{"spec"}, key: "securityGroupSelectorTerms"},
	},
	"NodePool": {
		{parent: []string{"spec", "template", "spec"}, key: "requirements"},
		{parent: []string{"spec", "template", "spec"}, key: "nodeClassRef"},
	},
}

var printsAnyKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(toYaml|toJson|include|template|tpl) `) })

// addRequiredFields gives a hole to each that the template can print, but has left out for lack of a value.
func addRequiredFields(file *manifest.File, template string) {
	for _, root := range file.Documents {
		for _, required := range requiredFields[root.Get("kind").String()] {
			keys := append([]string{required.key}, required.alternatives...)
			parent := root.Get(required.parent...)

			isLeftOut := parent.Is(tree.Map) && !slices.ContainsFunc(keys, func(key string) bool { return parent.Get(key) != nil })
			isInTemplate := slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(template, key+":") })
			if isLeftOut && (isInTemplate || printsAnyKey().MatchString(template)) {
				hole := parent.Set(required.key, &tree.Node{Kind: tree.String, Style: tree.Plain, Text: holeFor(required.key)})
				hole.Line, hole.Column = parent.Line, parent.Column
			}
		}
	}
}
