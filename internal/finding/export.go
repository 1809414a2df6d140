package finding

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/text"
)

// Exported is a finding with its places spelled out. It converts to
// userdata.Finding, given that package's Severity and Related.
type Exported[Severity ~string, Related ~Position] struct {
	Severity            Severity
	Code, Message, Hint string
	File                string
	Line, Column        int
	Path                []string
	Excerpt             string
	Related             []Related
	Resource            string
	Inputs              []string
	BeginsAt            string
}

// Position is a place as the user sees it, with what is said of it. It converts to userdata.Related.
type Position = struct {
	Message string   `json:"message"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Path    []string `json:"-"`
	Excerpt string   `json:"-"`
}

// Export returns a report's findings, without repeats.
func Export[Severity ~string, Related ~Position](r *Report) []Exported[Severity, Related] {
	type identity struct {
		message, file, path string
		line                int
	}

	var all []Exported[Severity, Related]
	seen := map[identity]bool{}
	for _, f := range r.findings {
		at := f.place.Spell(r.withoutSecrets(f, f.message))
		id := identity{message: at.Message, file: at.File, path: PathString(at.Path), line: at.Line}
		if seen[id] {
			continue
		}
		seen[id] = true

		one := Exported[Severity, Related]{
			Severity: Severity(f.severity),
			Code:     f.code,
			Message:  at.Message,
			Hint:     r.withoutSecrets(f, f.remedy),
			File:     at.File,
			Line:     at.Line,
			Column:   at.Column,
			Path:     at.Path,
			Excerpt:  at.Excerpt,
			Resource: f.place.Resource(),
		}
		if r.Input != "" {
			one.Inputs = []string{r.Input}
		}
		if one.Resource == "" { // a plan has no lines to point at
			for _, other := range slices.Concat(f.related, f.place.valueBehind()) {
				one.Related = append(one.Related, Related(other.Spell(other.message)))
			}
		}
		all = append(all, one)
	}
	return all
}

// valueBehind is where the value that a template has put at p was given, if that is known.
func (p Place) valueBehind() []relatedPlace {
	if p.Source == nil || p.Source.ValueAt == nil {
		return nil
	}

	if at, isKnown := p.Source.ValueAt(p.Line); isKnown {
		return []relatedPlace{{Place: at, message: "the value is set here"}}
	}
	return nil
}

var quotedValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(\\.|[^"\\])*"`) })

func (r *Report) withoutSecrets(f *Finding, wording string) string {
	if f.severity == Error {
		for _, hide := range r.redactors {
			wording = hide(wording)
		}
	}

	if f.place.Source != nil && f.place.Source.IsSensitive {
		return quotedValue().ReplaceAllString(wording, "(sensitive)")
	}
	return wording
}

// Resource is the address of the Terraform resource that p is in, or "".
func (p Place) Resource() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Resource
}

// Spell gives a message its place. A flag or a resource has no line, so its name goes before the message.
func (p Place) Spell(message string) Position {
	at := Position{Message: message}
	for _, step := range p.SettingPath() {
		at.Path = append(at.Path, text.ShowHoles(step))
	}
	if p.Flag != "" {
		at.Message = p.Flag + ": " + message
	}

	switch {
	case p.Source == nil:
	case p.Source.Resource != "":
		at.File = p.Source.Name
		at.Message = p.nameInPlan() + ": " + message
	case p.Source.Traced != nil:
		// The text that was checked may have got its holes after it was traced.
		column := p.Column
		if checked := p.LineText(); text.HasHole(checked) && !text.HasHole(p.Source.Traced.Line(p.Line)) {
			column = text.ShownColumn(checked, column)
		}

		var file *text.Traced
		file, at.Line, at.Column = p.Source.Traced.Origin(p.Line, column)
		at.File = file.Name
		if !file.HoldsSecrets {
			at.Excerpt = strings.TrimSuffix(file.Line(at.Line), "\r")
		}
	default:
		line := p.LineText()
		at.File = p.Source.Name
		at.Line = p.FileLine()
		at.Column = text.ShownColumn(line, p.Column)
		at.Excerpt = text.ShowHoles(line)
	}

	if p.hidesLine || !looksLikeText(at.Excerpt) {
		at.Excerpt = ""
	}
	return at
}

// looksLikeText judges a long line by its start, as minified JSON may have thousands of findings in one.
func looksLikeText(line string) bool {
	const enough = 4096
	end := min(len(line), enough)
	for end < len(line) && end > enough-utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end--
	}
	return utf8.ValidString(line[:end]) && !strings.Contains(line[:end], "\x00")
}

func (p Place) nameInPlan() string {
	if p.Line > 1 {
		return fmt.Sprintf("%s: line %d", p.Source.Resource, p.Line)
	}
	return p.Source.Resource
}
