package secret

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

const placeholderStart = "(secret"

// Masker hides secrets behind numbers: equal secrets get the same, so a changed one still
// shows as changed. A digest would do that too, but would let a reader test guesses.
// A nil Masker hides nothing. It is not safe for concurrent use.
type Masker struct {
	sources []func() []string
	numbers map[string]int
	// known has each spelling of the sources' secrets, and starts each start of one, with the secret.
	known, starts map[string]string
	lengths       []int
}

// Learn names texts whose secrets are then hidden also where no key stands beside
// them, as in a message. They are read only once there is something to mask.
func (m *Masker) Learn(source func() []string) {
	if m != nil {
		m.sources = append(m.sources, source)
	}
}

// shortest is the length below which a secret is hidden only beside its key or in quotes, as it may be any word.
const shortest = 6

func (m *Masker) readSources() {
	if m.known == nil {
		m.known, m.starts, m.numbers = map[string]string{}, map[string]string{}, map[string]int{}
	}
	if len(m.sources) == 0 {
		return
	}
	for _, source := range m.sources {
		for _, content := range lo.Uniq(source()) {
			content = text.Decode(content)
			for _, match := range Find(content) {
				m.remember(content[match.Start:match.End])
			}
		}
	}
	m.sources = nil
	m.lengths = lo.Uniq(lo.Map(lo.Keys(m.known), func(spelling string, _ int) int { return len(spelling) }))
	slices.SortFunc(m.lengths, func(a, b int) int { return b - a })
}

func (m *Masker) remember(value string) {
	if len(value) < shortest {
		m.known[strconv.Quote(value)] = value
		return
	}
	quoted := strconv.Quote(value)
	for _, spelling := range []string{value, quoted[1 : len(quoted)-1]} {
		m.known[spelling] = value
		for length := shortest; length <= min(len(spelling), longestCut); length++ {
			m.starts[spelling[:length]] = value
		}
	}
}

// longestCut is more than a message shows of any value.
const longestCut = 100

func (m *Masker) placeholder(value string) string {
	if m.numbers[value] == 0 {
		m.numbers[value] = len(m.numbers) + 1
	}
	return fmt.Sprintf("%s %d)", placeholderStart, m.numbers[value])
}

// Mask hides the secrets in a text, and keeps its lines.
func (m *Masker) Mask(content string) string {
	if m == nil || content == "" {
		return content
	}
	m.readSources()
	return m.maskKnown(Replace(content, m.placeholder))
}

func (m *Masker) maskKnown(content string) string {
	if len(m.known) == 0 {
		return content
	}
	var masked strings.Builder
	for content != "" {
		value, length := m.knownAtStart(content)
		if length == 0 {
			masked.WriteByte(content[0])
		} else {
			masked.WriteString(m.placeholder(value))
		}
		content = content[max(length, 1):]
	}
	return masked.String()
}

// knownAtStart also finds a secret that a message has cut short.
func (m *Masker) knownAtStart(content string) (value string, length int) {
	if content[0] != '"' && (len(content) < shortest || m.starts[content[:shortest]] == "") {
		return "", 0
	}
	for _, length := range m.lengths {
		if value, isKnown := m.known[content[:min(length, len(content))]]; isKnown && length <= len(content) {
			return value, length
		}
	}
	if cut := strings.Index(content[:min(len(content), longestCut)], "..."); cut > 0 && m.starts[content[:cut]] != "" {
		return m.starts[content[:cut]], cut
	}
	return "", 0
}

// Replace puts what with returns in the place of each secret.
func Replace(content string, with func(value string) string) string {
	var replaced strings.Builder
	done := 0
	for _, match := range Find(content) {
		replaced.WriteString(content[done:match.Start] + with(content[match.Start:match.End]))
		done = match.End
	}
	return replaced.String() + content[done:]
}
