package finding

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Source is a text that places point into.
type Source struct {
	Path      []string // the setting that holds the text
	Name      string
	Text      string
	FirstLine int // line of the named file on which Text starts; 0 means 1

	// Traced, if it is set, says where the user wrote each position, in the place of Name and FirstLine.
	Traced *text.Traced
	// ValueAt, if it is set, finds where the value that a template has put on a line of the text was given.
	ValueAt func(line int) (at Place, isKnown bool) `json:"-"`
	// Resource is the address of the resource that holds the text in a Terraform plan. A plan holds secrets, so no finding
	// shows its lines.
	Resource string
	// IsSensitive says that Terraform would hide the text, so no finding shows its values either.
	IsSensitive bool
}

// Place is a setting (Path), a position in a text (Source), or the position of a setting.
type Place struct {
	Path         []string
	Source       *Source
	Line, Column int
	// Pinned marks decoded text, whose lines do not exist in the source.
	Pinned bool
	// Flag is what gave the setting its value, if that was not a file.
	Flag string

	hidesLine bool
}

// Value is a text and where it was set.
type Value struct {
	Text string
	At   Place
}

// Setting is the place of a setting, named as in a NodeGroup file.
func Setting(path ...string) Place { return Place{Path: path} }

// Item is the place of one element of a list setting.
func Item(list string, index int) Place { return Setting(list, strconv.Itoa(index)) }

// Start is the first line of a source.
func Start(source *Source) Place { return Place{Source: source, Line: 1} }

// At is the place of a line and column in a text that starts at p.
func (p Place) At(line, column int) Place {
	if p.Source != nil && !p.Pinned && line > 0 {
		p.Line += line - 1
		p.Column = column
	}
	return p
}

// Pin makes every position inside p report p itself.
func (p Place) Pin() Place {
	p.Pinned = true
	return p
}

// WithoutExcerpt is p for a finding that its line would not help to understand.
func (p Place) WithoutExcerpt() Place {
	p.hidesLine = true
	return p
}

// Child is the place of a key below a setting. In a text it is p itself.
func (p Place) Child(key string) Place {
	if p.Source == nil {
		p.Path = append(p.Path[:len(p.Path):len(p.Path)], key)
	}
	return p
}

// SettingPath is the setting that p is at, or whose text it is in.
func (p Place) SettingPath() []string {
	if p.Source != nil && len(p.Path) == 0 {
		return p.Source.Path
	}
	return p.Path
}

// FileLine is the line in the file that the user edits.
func (p Place) FileLine() int { return p.Line + max(p.Source.FirstLine-1, 0) }

// LineText is the line of the source's Text that p is in, or "".
func (p Place) LineText() string {
	if p.Source == nil {
		return ""
	}
	return text.Line(p.Source.Text, p.Line)
}

// IsSamePosition reports whether two places are one line and column of one text.
func (p Place) IsSamePosition(other Place) bool {
	return p.Source != nil && p.Source == other.Source && p.Line == other.Line && p.Column == other.Column
}

// String names the place inside a message.
func (p Place) String() string {
	switch {
	case p.Source == nil:
		return PathString(p.Path)
	case p.Source.Traced != nil && p.Source.Resource == "":
		file, line, _ := p.Source.Traced.Origin(p.Line, p.Column)
		return file.Name + ":" + strconv.Itoa(line)
	case p.Source.Name == "" && len(p.Source.Path) == 0:
		return "line " + strconv.Itoa(p.Line)
	case p.Source.Name == "":
		return fmt.Sprintf("%s, line %d", PathString(p.Source.Path), p.Line)
	default:
		return p.Source.Name + ":" + strconv.Itoa(p.FileLine())
	}
}

// PathString writes a path as people do: taints[0].key.
func PathString(path []string) string {
	var b strings.Builder
	for i, step := range path {
		if _, err := strconv.Atoi(step); err == nil {
			b.WriteString("[" + step + "]")
			continue
		}

		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

// WholeFile is the place of a file, with no line.
func WholeFile(name string) Place { return Place{Source: &Source{Name: name}} }

// AtOffset is the place of a byte in a file.
func AtOffset(file *text.Traced, offset int) Place {
	line, column := file.Position(offset)
	return Place{Source: &Source{Name: file.Name, Traced: file}, Line: line, Column: column}
}
