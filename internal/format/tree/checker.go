package tree

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

// Checker checks a document against a Shape.
type Checker struct {
	Report           *finding.Report
	Place            func(*Node) finding.Place
	Invalid, Unknown finding.Code
	// UnknownEffect says what the reader does with a key that it does not know.
	UnknownEffect string
	// UnknownIsFatal is set if the reader refuses such a key, and is no newer than the Shape.
	UnknownIsFatal bool
}

// Check reports wrong values as errors, and unknown keys as warnings unless they are fatal.
// It reports each hole that keeps a check from running, but leaves the gaps to [Node.ReportGaps].
func (c *Checker) Check(name string, n *Node, shape *Shape) {
	const usualDepth = 8
	c.check(append(make(path, 0, usualDepth), step{key: name}), n, shape)
}

// path leads to a value. It is spelled out only for a finding, which most values never get.
type path []step

// step is a key, or the index of an item.
type step struct {
	key    string
	isItem bool
	index  int
}

func (p path) spell() string {
	spelled := strings.Clone(p[0].key) // a copy lets the path stay on the stack
	for _, s := range p[1:] {
		if s.isItem {
			spelled += "[" + strconv.Itoa(s.index) + "]"
		} else {
			spelled += "." + TOMLKey(s.key)
		}
	}
	return strings.TrimPrefix(spelled, ".")
}

func (c *Checker) check(p path, n *Node, shape *Shape) {
	if shape == nil || n.IsEmpty() || n.IsGap() {
		return
	}
	if n.Kind == Map && shape.OrTable != nil {
		shape = shape.OrTable
	}

	if n.HasHole() {
		c.checkHole(p, n, shape)
		return
	}
	if !shape.Takes(n.Kind) {
		c.wrongKind(p.spell(), n, shape)
		return
	}
	c.checkValue(p, n, shape)

	for i, item := range n.Items() {
		c.check(append(p, step{isItem: true, index: i}), item, shape.Each)
	}
	for _, entry := range n.Entries() {
		c.checkEntry(append(p, step{key: entry.Key}), entry, shape)
	}
}

// checkHole judges a single value with a hole. In quotes it is a string, whatever fills the hole.
func (c *Checker) checkHole(p path, n *Node, shape *Shape) {
	if !n.HasUnknownKind() && !shape.Takes(String) {
		c.wrongKind(p.spell(), n, shape)
		return
	}

	// A bare hole in TOML must bring its own quotes, even where any string would do.
	takesAnyString := shape.Takes(String) && shape.Valid == nil
	if !takesAnyString || n.Style == Bare {
		c.Report.Unchecked(c.Place(n), n.Text)
	}
}

func (c *Checker) checkValue(p path, n *Node, shape *Shape) {
	if shape.Valid == nil || c.needsHole(n, shape) {
		return
	}

	if want := shape.Valid(n); want != "" {
		c.Report.Errorf(c.Place(n), c.Invalid, "%s must be %s, not %q", p.spell(), want, finding.Short(n.Inline())).
			Hint("correct the value")
	}
}

// needsHole reports the holes that keep the shape's Valid from judging a list or a map, and says whether there are any.
func (c *Checker) needsHole(n *Node, shape *Shape) bool {
	if shape.Needs == nil {
		return false
	}

	found := false
	for _, needed := range shape.Needs(n) {
		if needed.HasHole() {
			c.Report.Unchecked(c.Place(needed), needed.Text)
			found = true
		}
	}
	return found
}

func (c *Checker) checkEntry(p path, entry *Node, parent *Shape) {
	if entry.HasUnknownKey() {
		c.checkUnknownEntry(p, entry, parent)
		return
	}
	if parent.Key != nil {
		if want := parent.Key.Valid(NewString(entry.Key)); want != "" {
			c.Report.Errorf(c.Place(entry), c.Invalid, "the last key of %s must be %s", p.spell(), want).Hint("correct the key")
			return
		}
	}

	field, isKnown := parent.Fields[entry.Key]
	switch {
	case isKnown:
		c.check(p, entry, field)
	case parent.Fields == nil || parent.Each != nil:
		c.check(p, entry, parent.Each)
	case parent.Mistaken[entry.Key] != "":
		c.Report.Errorf(c.Place(entry), c.Invalid, "there is no key %s", p.spell()).Hint("did you mean %s?", parent.Mistaken[entry.Key])
	default:
		c.unknownKey(p.spell(), entry, parent)
	}
}

// checkUnknownEntry judges an entry with a hole in its key. The value's shape is known only if every key has the same.
func (c *Checker) checkUnknownEntry(p path, entry *Node, parent *Shape) {
	if entry.IsGap() {
		return
	}

	if parent.Key != nil || parent.Fields != nil {
		c.Report.Unchecked(c.Place(entry), entry.Key)
	}
	if parent.Fields == nil {
		c.check(p, entry, parent.Each)
	}
}

func (c *Checker) unknownKey(name string, entry *Node, parent *Shape) {
	severity, effect := finding.Warning, c.UnknownEffect
	switch {
	case parent.Tolerant:
		effect = "it is ignored"
	case c.UnknownIsFatal:
		severity = finding.Error
	}

	known := slices.Collect(maps.Keys(parent.Fields))
	c.Report.Add(severity, c.Place(entry), c.Unknown, "unknown key %s: %s", name, effect).
		Hint("%s", finding.Suggest(entry.Key, known, "check its name and its place"))
}

func (c *Checker) wrongKind(name string, n *Node, shape *Shape) {
	wanted := make([]string, len(shape.Kinds))
	for i, kind := range shape.Kinds {
		wanted[i] = kind.String()
	}

	found := c.Report.Errorf(c.Place(n), c.Invalid, "%s must be %s, not %s", name, strings.Join(wanted, " or "), n.Kind)
	switch {
	case shape.Takes(String) && n.IsScalar():
		found.Hint("quote it: %q", finding.Short(n.Text))
	case shape.Takes(String) && n.Is(Map):
		found.Hint("quote a key that holds a dot, and a value that holds a colon")
	case n.Is(String) && shape.Kinds[0].isScalar():
		found.Hint("write it without quotes")
	default:
		found.Hint("write %s", wanted[0])
	}
}
