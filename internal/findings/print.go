package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/udgen/udgen/userdata"
)

// Tidy drops repeats, which groups that share a class produce, and orders each
// file's findings by position. Files keep the order of their first finding.
func Tidy(all userdata.Findings) userdata.Findings {
	type identity struct {
		file, message, related string
		line, column           int
	}
	seen, files := map[identity]bool{}, map[string]int{}
	tidy := userdata.Findings{}
	for _, f := range all {
		if id := (identity{f.File, f.Message, fmt.Sprint(f.Related), f.Line, f.Column}); !seen[id] {
			seen[id], tidy = true, append(tidy, f)
		}
		if _, known := files[f.File]; !known {
			files[f.File] = len(files)
		}
	}
	slices.SortStableFunc(tidy, func(a, b userdata.Finding) int { return cmp.Or(files[a.File]-files[b.File], a.Line-b.Line) })
	return tidy
}

var colours = map[userdata.Severity]string{userdata.Error: "31", userdata.Warning: "33", userdata.Note: "36"}

// Text words findings as a compiler does, each with its line and its hint. Masked cuts long lines down for it.
func Text(all userdata.Findings, colour bool) string {
	var b strings.Builder
	for _, f := range all {
		related := f.Related
		f.Related = nil // they get lines of their own
		f.Path = nil    // a person is better served by no place than by a Go path
		headline := Printable(f.Error())
		if severity := string(f.Severity) + ":"; colour {
			headline = strings.Replace(headline, severity, "\x1b[1;"+colours[f.Severity]+"m"+severity+"\x1b[0m", 1)
		}
		b.WriteString(headline + "\n")
		if strings.TrimSpace(f.Excerpt) != "" {
			fmt.Fprintf(&b, "%6d | %s\n", f.Line, Printable(f.Excerpt))
		}
		for _, other := range related {
			b.WriteString("  see: " + Printable(other.String()) + "\n")
		}
		if f.Hint != "" {
			b.WriteString("  hint: " + Printable(f.Hint) + "\n")
		}
	}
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

// GitHub words findings as workflow commands, which become annotations.
func GitHub(all userdata.Findings) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, f := range all {
		level := string(f.Severity)
		if f.Severity == userdata.Note {
			level = "notice"
		}
		var properties []string
		for _, pair := range [][2]string{
			{"file", f.File}, {"line", strconv.Itoa(f.Line)}, {"col", strconv.Itoa(f.Column)}, {"title", f.Code},
		} {
			if pair[1] != "" && pair[1] != "0" {
				properties = append(properties, pair[0]+"="+Printable(property.Replace(pair[1])))
			}
		}
		message := f.Message
		for _, other := range f.Related {
			message += "\nsee: " + other.String()
		}
		fmt.Fprintf(&b, "::%s %s::%s\n", level, strings.Join(properties, ","), Printable(data.Replace(message+"\nhint: "+f.Hint)))
	}
	return b.String()
}
