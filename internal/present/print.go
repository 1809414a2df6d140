package present

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/udgen/udgen/userdata"
)

var colours = map[userdata.Severity]string{userdata.Error: "31", userdata.Warning: "33", userdata.Note: "36"}

// Text words findings as a compiler does, each with its line and its hint. Masked cuts long lines down for it.
func Text(all userdata.Findings, colour bool) string {
	var b strings.Builder
	for _, f := range all {
		b.WriteString(headline(f, colour) + "\n")

		if strings.TrimSpace(f.Excerpt) != "" {
			fmt.Fprintf(&b, "%6d | %s\n", f.Line, Printable(f.Excerpt))
		}
		for _, other := range f.Related {
			b.WriteString("  see: " + Printable(other.String()) + "\n")
		}
		if len(f.Inputs) > 0 {
			b.WriteString("  in: " + Printable(strings.Join(f.Inputs, ", ")) + "\n")
		}
		if f.BeginsAt != "" {
			b.WriteString("  begins at: Kubernetes " + f.BeginsAt + "\n")
		}
		if f.Hint != "" {
			b.WriteString("  hint: " + Printable(f.Hint) + "\n")
		}
	}
	return b.String()
}

// OneLine words a finding with its related places. Like headline, it leaves out the setting's path.
func OneLine(f userdata.Finding) string {
	f.Path = nil
	return f.Error()
}

// headline leaves out the setting's path, since a person is better served by no place than by that.
func headline(f userdata.Finding, colour bool) string {
	bare := userdata.Finding{Severity: f.Severity, Code: f.Code, Message: f.Message, File: f.File, Line: f.Line, Column: f.Column}
	line := Printable(bare.Error())
	if !colour {
		return line
	}

	severity := string(f.Severity) + ":"
	return strings.Replace(line, severity, "\x1b[1;"+colours[f.Severity]+"m"+severity+"\x1b[0m", 1)
}

// Table lines up rows of cells.
func Table(rows [][]string) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		_, _ = io.WriteString(table, Printable(strings.Join(cells, "\t"))+"\n") // a Builder does not fail
	}

	_ = table.Flush()
	return b.String()
}

// Printable keeps the user's text from moving the cursor or starting a line.
func Printable(s string) string {
	return strings.Map(func(c rune) rune {
		if c != '\t' && unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, s)
}

// PrintableLines is Printable for a text of several lines.
func PrintableLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// These are the escapes of GitHub's workflow commands.
var (
	dataEscaper     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub words findings as workflow commands, which become annotations.
func GitHub(all userdata.Findings) string {
	var b strings.Builder
	for _, f := range all {
		level := string(f.Severity)
		if f.Severity == userdata.Note {
			level = "notice"
		}

		message := f.Message
		for _, other := range f.Related {
			message += "\nsee: " + other.String()
		}
		message += detailsOf(f)

		fmt.Fprintf(&b, "::%s %s::%s\n", level, Printable(annotationProperties(f)), Printable(dataEscaper.Replace(message)))
	}
	return b.String()
}

// detailsOf has the lines that follow a message where there is no excerpt.
func detailsOf(f userdata.Finding) (lines string) {
	if len(f.Inputs) > 0 {
		lines += "\nin: " + strings.Join(f.Inputs, ", ")
	}
	if f.BeginsAt != "" {
		lines += "\nbegins at: Kubernetes " + f.BeginsAt
	}
	return lines + "\nhint: " + f.Hint
}

func annotationProperties(f userdata.Finding) string {
	var properties []string
	if f.File != "" {
		properties = append(properties, "file="+propertyEscaper.Replace(f.File))
	}
	if f.Line > 0 {
		properties = append(properties, "line="+strconv.Itoa(f.Line))
	}
	if f.Column > 0 {
		properties = append(properties, "col="+strconv.Itoa(f.Column))
	}
	return strings.Join(append(properties, "title="+f.Code), ",")
}
