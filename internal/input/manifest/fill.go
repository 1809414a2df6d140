package manifest

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// fillBraced fills in each ${NAME} that has a value. Other names stay, as they may be a script's own.
func fillBraced(file *text.Traced, values map[string]string) (filled *text.Traced, fits bool) {
	if len(values) == 0 {
		return file, true
	}

	replacements := replacementsIn(file.String(), func(v variable) (string, bool) {
		value, isGiven := values[v.name]
		return value, isGiven && v.hasBraces
	})

	size := len(file.String())
	for _, r := range replacements {
		size += len(r.Value) - (r.End - r.Start)
	}
	if size > tree.MaxFile {
		return nil, false
	}
	return file.Replace(replacements), true
}

// fillUnbraced fills in each $NAME that has a value, outside user data. written is the file before anything was filled in.
func fillUnbraced(documents []*tree.Node, written string, options Options) (fits bool) {
	values := options.Variables
	if len(values) == 0 {
		return true
	}

	// A $NAME that only came in with another variable's value is part of that value.
	f := filler{values: map[string]string{}, userDataKeys: options.UserDataKeys, room: tree.MaxFile - len(written)}
	for _, v := range variablesIn(written) {
		if value, isGiven := values[v.name]; isGiven && !v.hasBraces {
			f.values[v.name] = value
		}
	}
	if len(f.values) == 0 {
		return true
	}

	for i, document := range documents {
		documents[i] = f.fill(document, "")
	}
	return f.room >= 0
}

type filler struct {
	values       map[string]string
	userDataKeys []string
	// room is how much the file may still grow.
	room int
}

// fill returns a copy, since a YAML alias shares its nodes with the anchor, which user data may use too.
func (f *filler) fill(n *tree.Node, parentKey string) *tree.Node {
	if f.mayHoldScript(n.Key, parentKey) {
		return n
	}

	filled := &tree.Node{Kind: n.Kind, Style: n.Style, Text: f.fillText(n.Text)}
	if filled.Text != n.Text && n.Style == tree.Plain {
		filled = asIfWritten(filled.Text, n)
	}
	filled.Key = f.fillText(n.Key)
	filled.Line, filled.Column, filled.ValueLine = n.Line, n.Column, n.ValueLine

	for _, child := range n.Items() {
		filled.Children = append(filled.Children, f.fill(child, n.Key))
	}
	for _, entry := range n.Entries() {
		filledEntry := f.fill(entry, n.Key)
		filled.Set(filledEntry.Key, filledEntry)
	}
	return filled
}

// mayHoldScript is also true for annotations, which may hold a copy of the manifest, and for the keys that only hold anchors.
func (f *filler) mayHoldScript(key, parentKey string) bool {
	if isUsersOwnName := parentKey == "labels" || parentKey == "tags"; isUsersOwnName {
		return false
	}
	return slices.Contains(f.userDataKeys, key) || key == "annotations" || strings.HasPrefix(key, "x-")
}

func (f *filler) fillText(s string) string {
	return replaceVariables(s, func(v variable) (string, bool) {
		value, isGiven := f.values[v.name]
		if !isGiven || v.hasBraces {
			return "", false
		}

		f.room -= len(value)
		return value, f.room >= 0
	})
}

// asIfWritten reads a value as YAML would after envsubst, so that 58 is a number and [a, b] a list. All of it is at the variable.
func asIfWritten(value string, variable *tree.Node) *tree.Node {
	documents, ok := tree.ParseYAML(new(finding.Report), finding.Place{}, value, tree.Dialect{})
	switch {
	case ok && len(documents) == 1:
		moveTo(documents[0], variable)
		return documents[0]
	case ok && len(documents) == 0:
		return &tree.Node{Kind: tree.Null, Text: value}
	default:
		return tree.NewString(value)
	}
}

func moveTo(n, place *tree.Node) {
	n.Line, n.Column, n.ValueLine = place.Line, place.Column, place.ValueLine
	for _, child := range n.Children {
		moveTo(child, place)
	}
}
