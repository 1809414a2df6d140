package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

// probe shows where blank values end up when they pass through a helper, tpl or printf, which a template's own line does not.
// It is a second rendering, with a marker in each blank. Only its lines are used: a marker may switch on what is really off.
type probe struct {
	// holes has the hole for each marker.
	holes map[string]string
	// lines are those of the second rendering.
	lines map[string]bool
	// byBlankForm has those with a marker, by what they are without. byShape has the others, by what they are without their numbers.
	byBlankForm, byShape map[string]string
}

const (
	wordMarker = "udgenblank"
	// firstNumberMarker is small enough for helm to print as a whole number. The pattern of markers has its first digits.
	firstNumberMarker = 731_000
)

var (
	hidesValues = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{\{[^}]*\b(include|template|tpl|printf|print|cat|toJson|toToml|add|sub|mul|div)\b`)
	})
	marker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(wordMarker + `\d+x|731\d{3}`) })
	number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-?\d+`) })

	withoutSpelling = strings.NewReplacer(`"`, "", "'", "", " ", "", "%!s(<nil>)", "", "<nil>", "", "null", "")
)

// runProbe returns nil if there is no need for one, or if the chart refuses the markers.
func (r *rendering) runProbe(first string) *probe {
	mayHide := func(inChart string) bool { return hidesValues().MatchString(r.chart.files[inChart].content) }
	if !r.lacksValues() || !slices.ContainsFunc(r.chart.withNodes, mayHide) {
		return nil
	}

	// The first try also marks the values that are not set. One of those may be a list or a map after all, so that the chart
	// fails on a word in its place. The second try marks only what is blank or zero.
	tries := [][]string{r.chart.singleValues(), nil}

	previous := ""
	for _, alsoMarked := range tries {
		p := &probe{holes: map[string]string{}}
		values := manifest.AsJSON(p.marked(withBlanksAt(alsoMarked, r.mergedValues()), finding.ChartValues))
		if len(p.holes) == 0 || values == previous {
			return nil
		}
		previous = values

		if second, err := tool.Run(r.job(values)); err == nil {
			p.index(text.Decode(first), text.Decode(second))
			return p
		}
	}
	return nil
}

func (r *rendering) mergedValues() *tree.Node {
	merged := tree.NewMap()
	if defaults := r.chart.files[defaultsFile]; defaults != nil && !r.ReplacesDefaults {
		merged.Overlay(defaults.settings().Root, nil)
	}

	for _, layer := range r.layers {
		merged.Overlay(layer.Root, nil)
	}
	return merged
}

var takesCollection = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(range|with|toYaml|toJson|keys|merge|hasKey|index|concat|join|len)\b|:=`)
})

// singleValues lists the paths that the chart's actions use, less those that are used as a list or a map.
func (c *chart) singleValues() []string {
	var used, collections []string
	for _, inChart := range c.paths() {
		for _, one := range action().FindAllString(c.files[inChart].content, -1) {
			paths := chartValue().FindAllString(one, -1)
			used = append(used, paths...)
			if takesCollection().MatchString(one) {
				collections = append(collections, paths...)
			}
		}
	}

	for _, path := range used {
		collections = append(collections, path[:strings.LastIndex(path, ".")])
	}
	return lo.Without(lo.Uniq(used), collections...)
}

// withBlanksAt puts a blank string at each of some paths that has no value, if its parent is a map. It returns the values.
func withBlanksAt(paths []string, values *tree.Node) *tree.Node {
	for _, path := range paths {
		keys := strings.Split(strings.TrimPrefix(path, finding.ChartValues+"."), ".")
		if parent := values.Get(keys[:len(keys)-1]...); parent.Is(tree.Map) && values.Get(keys...).IsEmpty() {
			parent.Set(keys[len(keys)-1], tree.NewString(""))
		}
	}
	return values
}

// marked puts a marker in each blank string and each zero below n, and returns n.
func (p *probe) marked(n *tree.Node, path string) *tree.Node {
	const mostMarkers = 1000
	count := len(p.holes)

	switch {
	case count == mostMarkers:
	case n.Is(tree.Int) && n.Text == "0":
		n.Text = strconv.Itoa(firstNumberMarker + count)
		p.holes[n.Text] = text.Hole("${" + path + "}")
	case n.Is(tree.String) && n.Text == "":
		n.Text = wordMarker + strconv.Itoa(count) + "x"
		p.holes[n.Text] = text.Hole("${" + path + "}")
	}

	for _, entry := range n.Entries() {
		p.marked(entry, path+"."+entry.Key)
	}
	for i, item := range n.Items() {
		p.marked(item, path+"["+strconv.Itoa(i)+"]")
	}
	return n
}

func (p *probe) index(first, second string) {
	isInFirst := lo.Keyify(strings.Split(first, "\n"))
	p.lines, p.byBlankForm, p.byShape = map[string]bool{}, map[string]string{}, map[string]string{}

	for line := range strings.SplitSeq(second, "\n") {
		p.lines[line] = true
		blank := p.replaceMarkers(line, blankFor)

		if blank != line {
			p.byBlankForm[formOf(blank)] = line
		} else if !lo.HasKey(isInFirst, line) {
			p.byShape[number().ReplaceAllString(line, "0")] = line
		}
	}
}

func blankFor(marker string) string {
	if strings.HasPrefix(marker, wordMarker) {
		return ""
	}
	return "0"
}

func (p *probe) replaceMarkers(line string, replacement func(marker string) string) string {
	return marker().ReplaceAllStringFunc(line, func(found string) string {
		if !lo.HasKey(p.holes, found) {
			return found
		}
		return replacement(found)
	})
}

// formOf is the same for a blank however it is spelled.
func formOf(line string) string {
	return strconv.Itoa(text.Indent(line)) + withoutSpelling.Replace(line)
}

// withHoles is a line of the first rendering, with a hole for each blank that has a part in it. It accepts a nil probe.
func (p *probe) withHoles(line string) string {
	if p == nil || p.lines[line] || strings.TrimSpace(line) == "" {
		return line
	}
	if marked, found := p.byBlankForm[formOf(line)]; found {
		return p.replaceMarkers(marked, func(marker string) string { return p.holes[marker] })
	}

	// A number that differs has been worked out from a zero.
	other, found := p.byShape[number().ReplaceAllString(line, "0")]
	if !found {
		return line
	}

	others := number().FindAllString(other, -1)
	return number().ReplaceAllStringFunc(line, func(own string) string {
		isSame := own == others[0]
		others = others[1:]
		if isSame {
			return own
		}
		return holeOf(line)
	})
}
