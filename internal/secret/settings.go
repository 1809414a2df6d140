package secret

import (
	"iter"
	"strings"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/text"
)

// setting is a name with its value in a line of plain text.
type setting struct {
	name string
	// separator is "=", ":", ">" for an XML element, or " ".
	separator string
	value     literal.Text
	isQuoted  bool
	// startsSetting says that the name stands where a setting's would, and is no word of a sentence.
	startsSetting bool
}

// sqlKeyword starts IDENTIFIED BY 'password'.
const sqlKeyword = "identified"

// settingsIn yields the settings of a line whose names may be those of secrets. It reads the line once.
func settingsIn(line literal.Text) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		lower := strings.ToLower(line.Value)
		isSQL := strings.Contains(lower, sqlKeyword)
		isNetrc := strings.Contains(lower, "login ")

		done := 0
		for start, end := range namesIn(line.Value) {
			name := line.Value[start:end]
			if isSQL && strings.EqualFold(name, "by") {
				name = "password"
			}
			if start < done || (likelihoodOf(name) == never && !isProxyName(name)) {
				continue
			}

			r := settingReader{setting: setting{name: name}, before: line.Value[:start], rest: line.From(end)}
			if !r.readSeparator() {
				continue
			}
			r.startsSetting = r.startsSetting || (isNetrc && name == "password")
			r.readValue()

			done = len(line.Value) - len(r.rest.Value)
			if r.value.Value != "" && !yield(r.setting) {
				return
			}
		}
	}
}

// settingReader reads on from a name.
type settingReader struct {
	setting
	before string
	rest   literal.Text
	// lead is the character before the name, white space aside, or 0 at the start of the line.
	lead byte
	// openQuote is set if the name and the value share their quotes, as in Environment="NAME=value".
	openQuote string
	isSpaced  bool
}

const quotes = `"'`

// readSeparator is false if no value follows the name.
func (r *settingReader) readSeparator() bool {
	if strings.HasSuffix(r.before, "/") || strings.HasSuffix(r.before, "${") { // a path, the key of a label, or a variable
		return false
	}
	isQuotedName := r.readQuotesOfName()
	if before := strings.TrimRight(r.before, " \t#-+"); before != "" {
		r.lead = before[len(before)-1]
	}
	r.startsSetting = r.lead == 0 || r.openQuote != "" || r.lead == '{' || r.lead == ',' || strings.HasPrefix(r.name, "--")

	unspaced := strings.TrimLeft(r.rest.Value, " \t")
	r.isSpaced = unspaced != r.rest.Value
	separator, afterSeparator := r.cutSeparator(unspaced, isQuotedName)

	// NAME= with a space after it empties a shell's variable.
	isEmptied := separator == "=" && !r.isSpaced && r.lead != 0 && strings.HasPrefix(afterSeparator, " ")
	if separator == "" || isEmptied {
		return false
	}

	r.separator = separator
	r.rest = r.rest.From(len(r.rest.Value) - len(strings.TrimLeft(afterSeparator, " \t")))
	return true
}

// cutSeparator takes what follows the name and any spaces. The separator is "" if there is none.
func (r *settingReader) cutSeparator(s string, isQuotedName bool) (separator, rest string) {
	switch {
	case strings.HasPrefix(s, "=="), strings.HasPrefix(s, "=~"), strings.HasPrefix(s, "::"):
		return "", s
	case strings.HasPrefix(s, "=>"):
		return "=", s[2:]
	case strings.HasPrefix(s, "="):
		return "=", s[1:]
	case strings.HasPrefix(s, ":") && (isQuotedName || r.isHeaderOrKey(s[1:])):
		return ":", s[1:]
	case strings.HasPrefix(s, ">") && r.lead == '<':
		return ">", s[1:]
	case isQuotedName, strings.HasPrefix(s, "-"):
		return "", s
	case r.isSpaced:
		return " ", s
	}
	return "", s
}

// readQuotesOfName reports whether the name has quotes of its own, as a key of JSON has.
func (r *settingReader) readQuotesOfName() bool {
	for _, quote := range []string{`\"`, `"`, `'`} {
		before, isOpened := strings.CutSuffix(r.before, quote)
		if !isOpened {
			continue
		}

		r.before = before
		if !strings.HasPrefix(r.rest.Value, quote) {
			r.openQuote = quote
			return false
		}
		r.rest = r.rest.From(len(quote))
		if strings.HasPrefix(r.rest.Value, "]") {
			r.rest = r.rest.From(1)
		}
		return true
	}
	return false
}

// isHeaderOrKey tells name: value from a sentence with a colon, and from an image's tag.
func (r *settingReader) isHeaderOrKey(afterColon string) bool {
	return r.startsSetting && (strings.HasPrefix(afterColon, " ") || isHeaderName(r.name))
}

func isHeaderName(name string) bool { return strings.Contains(name, "-") || isAuthorization(name) }

func (r *settingReader) readValue() {
	for _, quote := range []string{`\"`, `"`, `'`} {
		if strings.HasPrefix(r.rest.Value, quote) && quote != r.openQuote {
			r.rest = r.rest.From(len(quote))
			r.isQuoted = true
			r.take(quotedLength(r.rest.Value, quote))
			return
		}
	}

	r.isQuoted = r.openQuote != ""
	r.take(r.unquotedLength())
}

func (r *settingReader) take(length int) {
	r.value = r.rest.Slice(0, length).TrimSpace()
	r.rest = r.rest.From(length)
}

func quotedLength(inner, quote string) int {
	for i := 0; i < len(inner); i++ {
		switch {
		case quote == "'" && strings.HasPrefix(inner[i:], "''"):
			i++
		case strings.HasPrefix(inner[i:], quote):
			return i
		case inner[i] == '\\' && quote == `"`:
			i++
		}
	}
	return len(inner)
}

// unquotedLength ends a value where the next item of its list starts.
func (r *settingReader) unquotedLength() int {
	stops := r.stops()
	value := r.rest.Value
	for i := range len(value) {
		endsQuote := r.openQuote != "" && strings.HasPrefix(value[i:], r.openQuote)
		if endsQuote || strings.IndexByte(stops, value[i]) >= 0 || startsOtherText(value[i:]) {
			return i
		}
	}
	return len(value)
}

// stops are the characters that end a value, by what comes before its name.
func (r *settingReader) stops() string {
	const endOfWord, endOfLine = " \t;" + quotes, ""

	switch {
	case r.separator == ">": // <password>x</password>
		return "<"
	case r.separator == " ": // password x
		return endOfWord
	case strings.HasSuffix(r.before, "-c "): // ExecStart=/bin/sh -c 'PASSWORD=x run'
		return endOfWord

	case r.lead == ';': // Server=a;Password=x;
		return ";"
	case r.lead == '?' || r.lead == '&': // ?token=x&a=b
		return "&# " + quotes
	case r.separator == ":" && (r.lead == '{' || r.lead == ','): // {token: x, a: b}
		return ",}"
	case r.lead == ',' || r.lead == '(': // -o user=a,password=x,ro
		return ", )"

	case r.lead == 0 || r.isSpaced || r.openQuote != "": // password = two words
		return endOfLine
	}
	return endOfWord
}

// startsOtherText knows a comment, a shell's next command or argument, and the next NAME= of a list.
func startsOtherText(rest string) bool {
	if strings.IndexByte(" ,;&", rest[0]) < 0 {
		return false
	}
	for _, start := range []string{" #", " &&", " |", " >", " -", " /", " ./", "; "} {
		if strings.HasPrefix(rest, start) {
			return true
		}
	}

	const longestName = 40
	name, value, hasEquals := strings.Cut(rest[1:min(len(rest), longestName)], "=")
	return rest == ";" || (hasEquals && len(name) > 1 && text.IsMadeOf(name, "_-.") && value != "" && value[0] != '=')
}
