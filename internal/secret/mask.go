package secret

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
)

// Placeholder stands for a secret where no number is needed.
const Placeholder = placeholderStart + ")"

const placeholderStart = "(secret"

// Masker hides secrets behind numbers: equal secrets get the same, so a changed one still
// shows as changed. A digest would do that too, but would let a reader test guesses.
// A nil Masker hides nothing. It is not safe for concurrent use.
type Masker struct {
	sources []func() []Value
	known   knownSecrets

	numbers    map[string]int
	lastNumber int
	// taken are the numbers of the placeholders that the sources themselves hold.
	taken map[int]bool

	// lastLine and its secrets are kept, as thousands of findings may be in one line of JSON.
	lastLine        string
	lastLineSecrets []Match
}

// Learn names values whose secrets are then hidden also where nothing shows what they
// are, as in a message. They are read only once there is something to mask.
func (m *Masker) Learn(source func() []Value) {
	if m != nil {
		m.sources = append(m.sources, source)
	}
}

func (m *Masker) readSources() {
	if m.numbers == nil {
		m.numbers, m.taken = map[string]int{}, map[int]bool{}
	}
	if len(m.sources) == 0 {
		return
	}

	var values []Value
	for _, source := range m.sources {
		values = append(values, source()...)
	}
	m.sources, m.lastLine = nil, ""
	m.known.learn(values)

	for _, value := range values {
		for _, rest := range strings.Split(value.Text, placeholderStart+" ")[1:] {
			digits, _, _ := strings.Cut(rest, ")")
			if number, err := strconv.Atoi(digits); err == nil {
				m.taken[number] = true
			}
		}
	}
}

func (m *Masker) placeholder(secret string) string {
	for m.numbers[secret] == 0 {
		m.lastNumber++
		if !m.taken[m.lastNumber] {
			m.numbers[secret] = m.lastNumber
		}
	}
	return fmt.Sprintf("%s %d)", placeholderStart, m.numbers[secret])
}

// Document hides the secrets in a whole script or document, and keeps its lines.
func (m *Masker) Document(content string) string { return m.Value("", content) }

// Value hides the secrets in the value of a setting.
func (m *Masker) Value(name, content string) string {
	if m == nil || content == "" {
		return content
	}

	m.readSources()
	return m.mask(content, m.known.inDocument(Value{name, content}))
}

func (m *Masker) mask(content string, matches []Match) string {
	return replace(content, matches, func(match Match) string {
		// The number goes by the text as it is written, so that two spellings of a secret do not look equal.
		placeholder := m.placeholder(content[match.Start:match.End])
		if e := match.encoded; e != nil && len(e.lines) == 1 { // or a change beside the secret would look like a new secret
			return fmt.Sprintf("%s (decoded: %q)", placeholder, m.mask(e.plain, e.secrets))
		}
		return placeholder
	})
}

// Message hides the secrets in text that no parser reads.
func (m *Masker) Message(message string) string { return m.Excerpt(message, 0, len(message)) }

// Excerpt is Message for line[start:end]. It knows a secret also by what the rest of the line says.
func (m *Masker) Excerpt(line string, start, end int) string {
	if m == nil || start == end {
		return line[start:end]
	}

	m.readSources()
	if line != m.lastLine {
		m.lastLine, m.lastLineSecrets = line, m.known.inMessage(line)
	}

	var shown strings.Builder
	for _, match := range within(m.lastLineSecrets, start, end) {
		shown.WriteString(line[start:max(match.Start, start)])
		shown.WriteString(m.placeholder(match.value))
		start = min(match.End, end)
	}
	return shown.String() + line[start:end]
}

// within is the sorted matches that reach into a range.
func within(matches []Match, start, end int) []Match {
	first := sort.Search(len(matches), func(i int) bool { return matches[i].End > start })
	last := sort.Search(len(matches), func(i int) bool { return matches[i].Start >= end })
	return matches[first:last]
}
