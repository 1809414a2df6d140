package helm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// trace puts each line of a document at the line of the template that gave it.
func (r *rendering) trace(file *chartFile, document string) manifest.Built {
	t := file.template()
	lines := strings.Split(strings.TrimSuffix(document, "\n"), "\n")
	origins := t.originsOf(lines)

	shown := lines
	if r.lacksValues() {
		shown = withHolesForBlanks(lines, origins, r.probe)
	}

	pieces := lo.Map(origins, func(o origin, i int) text.Piece {
		return t.written.Substitute(t.written.Offset(o.number, o.indent+1), shown[i]+"\n")
	})

	valueAt := func(line int) (finding.Place, bool) {
		if line < 1 || line > len(lines) || origins[line-1].isAsWritten() || origins[line-1].hasSeveralValues() {
			return finding.Place{}, false
		}
		return r.valueBehind(lines[line-1], origins[line-1], nameIn(lines))
	}
	return manifest.Built{Content: text.Assemble(pieces...), Name: file.name, ValueAt: valueAt, Environment: r.Environment}
}

// nameIn is the first name in a document, which is most likely its own.
func nameIn(lines []string) string {
	for _, line := range lines {
		if key, value := entryOn(line); key == "name" {
			return value
		}
	}
	return ""
}

// entryOn reads a line of YAML. An item of a list has no key.
func entryOn(line string) (key, value string) {
	code := strings.TrimPrefix(strings.TrimSpace(line), "- ")
	key, value, isEntry := strings.Cut(code+" ", ": ")
	if !isEntry {
		return "", unquoted(code)
	}
	return unquoted(key), unquoted(value)
}

func unquoted(s string) string { return strings.Trim(s, `"' `) }

// givenValue is one of the values of a release.
type givenValue struct {
	key, text string
	at        finding.Place
	// layer is higher for a value that wins.
	layer int
	// owners are the keys and names of the maps that it is in. One may be the name of the pool that it is for.
	owners []string
	// isBlock says that the lines of the text follow that of its key.
	isBlock bool
}

func (r *rendering) listGiven() []givenValue {
	var layers []manifest.Settings
	for _, prefix := range slices.Backward(r.chart.prefixes()) {
		if defaults := r.chart.files[prefix+defaultsFile]; defaults != nil && (prefix != "" || !r.ReplacesDefaults) {
			layers = append(layers, defaults.settings())
		}
	}
	layers = append(layers, r.layers...)

	var all []givenValue
	for i, layer := range layers {
		all = appendGiven(all, layer.File, layer.Root, givenValue{layer: i})
	}
	for _, setting := range r.Settings {
		steps := strings.Split(setting.Name, ".")
		all = append(all, givenValue{key: lo.LastOrEmpty(steps), text: setting.Value, at: setting.At, layer: len(layers), owners: steps})
	}
	return all
}

func appendGiven(all []givenValue, file *manifest.File, n *tree.Node, parent givenValue) []givenValue {
	if n == nil {
		return all
	}

	value := givenValue{key: n.Key, text: n.String(), at: file.At(n), layer: parent.layer, isBlock: n.Style == tree.Literal}
	value.owners = append(slices.Clip(parent.owners), n.Key, n.Get("name").String(), n.Get("metadata", "name").String())
	all = append(all, value)

	for _, child := range n.Children {
		all = appendGiven(all, file, child, value)
	}
	return all
}

// valueBehind finds the value that is printed on a line of some pool. It gives up if several fit as well.
func (r *rendering) valueBehind(line string, o origin, pool string) (finding.Place, bool) {
	fitting := lo.Filter(r.given(), func(value givenValue, _ int) bool { return value.isPrintedOn(line, o) })
	if len(fitting) == 0 {
		fitting = linesOfBlocks(r.given(), strings.TrimSpace(line))
	}

	if ofPool := lo.Filter(fitting, func(value givenValue, _ int) bool { return slices.Contains(value.owners, pool) }); len(ofPool) > 0 {
		fitting = ofPool
	}

	top := lo.LastOrEmpty(fitting).layer
	fitting = lo.Filter(fitting, func(value givenValue, _ int) bool { return value.layer == top })
	return lo.FirstOrEmpty(fitting).at, len(fitting) == 1
}

func (v givenValue) isPrintedOn(line string, o origin) bool {
	if !o.isMatch {
		key, value := entryOn(line)
		return v.key == key && v.text == value && key+value != ""
	}

	return slices.ContainsFunc(o.printed, func(p printed) bool {
		shown := unquoted(line[p.start:p.end])
		fields := fieldsIn(p.action)
		isOfLoop := len(fields) == 0 && shown != "" && (v.text == shown || v.key == shown)
		return isOfLoop || (v.text == shown && slices.Contains(fields, v.key))
	})
}

var field = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\.[A-Za-z_]\w*)+`) })

// fieldsIn lists the last name of each chain in an action: role for .Values.class.role.
func fieldsIn(action string) []string {
	return lo.Map(field().FindAllString(action, -1), func(chain string, _ int) string { return chain[strings.LastIndex(chain, ".")+1:] })
}

// linesOfBlocks finds a line in the values that have several, such as user data. Each result is at that line.
func linesOfBlocks(all []givenValue, wanted string) []givenValue {
	var fitting []givenValue
	for _, value := range all {
		if wanted == "" || !strings.Contains(value.text, "\n") {
			continue
		}

		i := slices.IndexFunc(strings.Split(value.text, "\n"), func(line string) bool { return strings.TrimSpace(line) == wanted })
		if i >= 0 && value.isBlock {
			value.at.Line, value.at.Column = value.at.Line+1+i, 0
		}
		if i >= 0 {
			fitting = append(fitting, value)
		}
	}
	return fitting
}
