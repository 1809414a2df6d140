// Package secret finds the passwords, tokens and keys in user data, and masks them in output for people.
//
// The parsers of shell, PowerShell, YAML and TOML say what is a literal value. Such a value is a secret if its name, its
// place in a known command, or its own form says so. A value may be a document in turn, and is then parsed too.
package secret

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/scriptholes"
)

// Match is a secret, or one line of a secret, in a text.
type Match struct {
	Start, End int
	// What words it for a message, without its value.
	What string
	// value is the secret as a program gets it, with no quotes or escapes.
	value string
	// isDoubtful marks what is worth masking, but not a warning.
	isDoubtful bool
	// hasMoreLines says that it is one line of a longer secret.
	hasMoreLines bool
	// encoded is set if the match is base64 that holds a secret.
	encoded *encoded
}

// Value is a text that may hold secrets: a document of user data, or with a Name the value of a setting or a variable.
type Value struct{ Name, Text string }

// Arguments is the value of a setting that holds a program's arguments.
func Arguments(words []string) Value { return Value{Name: "arguments", Text: strings.Join(words, " ")} }

// Find lists the secrets in a document of any format, in order and without overlaps.
func Find(document string) []Match { return Value{Text: document}.find() }

func (v Value) find() []Match { return withEncoded(v.Text, v.findPlain(), 0, findPlain) }

func findPlain(document string) []Match { return Value{Text: document}.findPlain() }

// findPlain does not look inside base64.
func (v Value) findPlain() []Match {
	return search(v.Text, func(f *finder, whole literal.Text) {
		if v.Name == "" {
			f.document(whole)
		} else {
			f.assignment(v.Name, whole)
		}
	})
}

// findInPlainText is for what no parser reads, such as a message or one line of a file.
func findInPlainText(content string) []Match { return search(content, (*finder).plainText) }

// finder searches one source. Each of its methods reads one kind of text, and calls the others for what that holds.
type finder struct {
	source  string
	matches []Match
	// depth counts the values inside values.
	depth     int
	variables variables
}

func search(source string, read func(f *finder, whole literal.Text)) []Match {
	if source == "" {
		return nil
	}

	f := &finder{source: source}
	whole := withoutCarriageReturns(literal.Of(source))
	whole = withUnknownValuesAsHoles(whole)
	whole = withPlaceholdersAsHoles(whole)

	read(f, whole)
	f.followVariables()
	f.dropNamesOfSecrets()
	f.privateKeys(whole)
	f.tokens(whole)
	return withoutOverlaps(f.matches)
}

func withoutCarriageReturns(t literal.Text) literal.Text {
	var b literal.Builder
	for piece := range t.Split("\r") {
		b.Add(piece)
	}
	return b.Text()
}

// withUnknownValuesAsHoles keeps the word that stands for a ${NAME} with no value from being taken for a random secret.
func withUnknownValuesAsHoles(t literal.Text) literal.Text {
	var b literal.Builder
	done := 0
	for _, hole := range scriptholes.In(t.Value) {
		b.Add(t.Slice(done, hole.Offset))
		done = hole.Offset + len(hole.Word)
		b.AddAs(t.Slice(hole.Offset, done), literal.Hole)
	}

	b.Add(t.From(done))
	return b.Text()
}

// withPlaceholdersAsHoles keeps a masked golden file readable to the parsers, for which TOKEN=(secret) would be a list.
func withPlaceholdersAsHoles(t literal.Text) literal.Text {
	var b literal.Builder
	for {
		before, after, found := t.Cut(Placeholder)
		b.Add(before)
		if !found {
			return b.Text()
		}
		b.AddAs(t.Slice(len(before.Value), len(before.Value)+len(Placeholder)), literal.Hole)
		t = after
	}
}

// report records a value as a secret. Of one that is partly a variable or a command, only the literal pieces can be.
func (f *finder) report(value literal.Text, what string) {
	value = value.TrimSpace()
	switch {
	case value.Value == literal.Hole:
		f.variables.markAsSecret(f.sourceOf(value.Span()), what)
	case isReference(value.Value):
	case strings.Contains(value.Value, literal.Hole):
		for piece := range value.Split(literal.Hole) {
			if mayBePartOfSecret(piece.Value) {
				f.add(piece, Match{What: what, isDoubtful: true})
			}
		}
	default:
		f.add(value, Match{What: what})
	}
}

// doubtfully marks all that search finds as worth masking, but not a warning.
func (f *finder) doubtfully(search func()) {
	first := len(f.matches)
	search()
	for i := first; i < len(f.matches); i++ {
		f.matches[i].isDoubtful = true
	}
}

// add records a match for each line of a value, so that masking keeps the lines of the source.
func (f *finder) add(value literal.Text, match Match) {
	match.hasMoreLines = match.hasMoreLines || strings.Contains(value.Value, "\n")
	for line := range value.Split("\n") {
		line = line.TrimSpace()
		match.value = line.Value
		for _, span := range f.joinedOverQuotes(line.Runs()) {
			f.addLinesOfSource(span, match)
		}
	}
}

func (f *finder) addLinesOfSource(span literal.Span, match Match) {
	for line := range literal.Of(f.source).Slice(span.Start, span.End).Split("\n") {
		line = line.TrimSpace()
		if line.Value != "" {
			match.Start, match.End = line.Span().Start, line.Span().End
			f.matches = append(f.matches, match)
		}
	}
}

// joinedOverQuotes makes one secret of a word that is quoted in pieces.
func (f *finder) joinedOverQuotes(runs []literal.Span) (joined []literal.Span) {
	for _, run := range runs {
		last := len(joined) - 1
		follows := last >= 0 && joined[last].End <= run.Start
		if follows && strings.Trim(f.source[joined[last].End:run.Start], `"'\`) == "" {
			joined[last].End = run.End
		} else {
			joined = append(joined, run)
		}
	}
	return joined
}

func (f *finder) sourceOf(span literal.Span) string { return f.source[span.Start:span.End] }

// withoutOverlaps sorts matches, and joins those that overlap.
func withoutOverlaps(all []Match) (apart []Match) {
	slices.SortStableFunc(all, func(a, b Match) int {
		if a.Start == b.Start {
			return b.End - a.End
		}
		return a.Start - b.Start
	})

	for _, match := range all {
		if len(apart) == 0 || match.Start >= apart[len(apart)-1].End {
			apart = append(apart, match)
			continue
		}
		last := &apart[len(apart)-1]
		last.End = max(last.End, match.End)
		last.isDoubtful = last.isDoubtful && match.isDoubtful
	}
	return apart
}

// replace puts what with returns in the place of each match.
func replace(content string, matches []Match, with func(Match) string) string {
	if len(matches) == 0 {
		return content
	}

	var replaced strings.Builder
	done := 0
	for _, match := range matches {
		replaced.WriteString(content[done:match.Start])
		replaced.WriteString(with(match))
		done = match.End
	}
	return replaced.String() + content[done:]
}
