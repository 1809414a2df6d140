package mime_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

var variable = regexp.MustCompile(`\$\{[A-Z]+\}`)

// withHoles turns each ${NAME} into a hole.
func withHoles(s string) string { return variable.ReplaceAllStringFunc(s, text.Hole) }

const (
	script   = "Content-Type: text/x-shellscript\n\n#!/bin/sh\ndate\n"
	inBase64 = "Content-Transfer-Encoding: base64\n\n"
)

var valid = sample.Archive(script)

func replaced(old, with string) string { return strings.ReplaceAll(valid, old, with) }

func check(message string) userdata.Findings {
	read := func(r *finding.Report, at finding.Place, content string) { mime.Read(r, at, content) }
	return expect.InText(read)(withHoles(message))
}

func read(message string) mime.Archive {
	archive, _ := mime.Read(new(finding.Report), finding.Start(&finding.Source{}), withHoles(message))
	return archive
}

// nested puts a script inside so many archives.
func nested(layers int) string {
	content := script
	for layer := range layers {
		boundary := strings.Repeat("b", layer+1)
		content = "Content-Type: multipart/mixed; boundary=" + boundary + "\n\n--" + boundary + "\n" + content + "--" + boundary + "--\n"
	}
	return content
}

func TestRules(t *testing.T) {
	parts := func(count int) string { return sample.Archive(slices.Repeat([]string{"\ndate"}, count)...) }
	folded := func(length int) string {
		return sample.Archive("X-Note: " + strings.Repeat("a", length) + "\n b\n\ndate\n")
	}

	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "nesting", Wrong: nested(9), Want: "error limit:25", Says: "nested deeper", Right: nested(8)},
		{Name: "parts", Wrong: parts(258), Want: "error limit:773", Says: "256 parts", Right: parts(256)},
		{
			Name:  "no Content-Type",
			Wrong: "MIME-Version: 1.0\n\n--B\n" + script, Want: "error mime-invalid:1", Says: "no Content-Type",
			Right: "MIME-Version: 1.0\n\n#!/bin/sh\ndate --utc\n",
		},
		{Name: "no boundary", Wrong: replaced(`; boundary="B"`, ""), Want: "error mime-invalid:1", Says: "names no boundary", Right: valid},
		{
			Name:  "an indented boundary",
			Wrong: replaced("--B", " --B"), Want: "error mime-invalid:4", Says: `its boundary "--B"`,
			Right: replaced("--B\n", "--B \t\n"),
		},
		{
			Name:  "a control character",
			Wrong: sample.Archive("X-Note: a\x01\n" + script), Want: "error mime-invalid:5", Says: "printable ASCII",
			Right: sample.Archive("X-Note: a\tb\n" + script),
		},
		{
			Name:  "a header outside ASCII",
			Wrong: sample.Archive("X-Note: é\n" + script), Want: "error mime-invalid:5", Says: "printable ASCII",
			Right: sample.Archive("X-Note: e\n" + script),
		},
		{
			Name:  "YAML right under a header",
			Wrong: sample.Archive("X-Note: a\nkind: NodeConfig\n"), Want: "error mime-invalid:6", Says: "empty line must follow",
			Right: sample.Archive("X-Note: a\nSubject: NodeConfig\n"),
		},
		{
			Name:  "a folded line with no header",
			Wrong: sample.Archive(" a\n" + script), Want: "error mime-invalid:5", Says: "empty line must follow",
			Right: sample.Archive("X-Note:\n a\n" + script),
		},
		{Name: "a long folded header", Wrong: folded(4096), Want: "error mime-invalid:6", Says: "not a header", Right: folded(4095)},
		{
			Name:  "an unknown encoding",
			Wrong: sample.Archive("Content-Transfer-Encoding: hex\n\n00\n"), Want: "error mime-invalid:5", Says: `"hex"`,
			Right: sample.Archive("Content-Transfer-Encoding: 8BIT\n\n00\n"),
		},
		{
			Name:  "invalid base64",
			Wrong: sample.Archive(inBase64 + "ZGF0ZQ=\n"), Want: "error mime-invalid:7", Says: "not valid base64",
			Right: sample.Archive(inBase64 + "ZGF0\nZQ==\n"),
		},
		{
			Name:  "invalid quoted-printable",
			Wrong: sample.Archive("Content-Transfer-Encoding: quoted-printable\n\na\x01\n"),
			Want:  "error mime-invalid:7", Says: "not valid quoted",
			Right: sample.Archive("Content-Transfer-Encoding: quoted-printable\n\na=01\n"),
		},
		{
			Name:  "text before the parts",
			Wrong: replaced("\n--B\n", "\ndate\n--B\n"), Want: "warning part-ignored:4", Says: "before the first",
			Right: replaced("\n--B\n", "\nThis is a multi-part message.\n--B\n"),
		},
		{
			Name:  "text after the parts",
			Wrong: valid + "\ndate\n", Want: "warning part-ignored:12", Says: "after the closing",
			Right: valid + "\n",
		},
		{
			Name:  "after an envelope line",
			Wrong: "From nobody\n" + valid + "date\n", Want: "warning part-ignored:12", Says: "after the closing",
			Right: "From nobody\n" + valid,
		},
	})
}

func TestHolesAreNoFaults(t *testing.T) {
	for name, c := range map[string]struct {
		message string
		// bodies are those of the parts, joined by |.
		bodies string
	}{
		"a part":                 {sample.Archive("${X}", script), "${X}|#!/bin/sh\ndate\n"},
		"all the parts":          {sample.ArchiveHeaders + "\n${X}\n", "${X}"},
		"parts before the first": {replaced("\n--B\n", "\n${X}\n--B\n"), "${X}|#!/bin/sh\ndate\n"},
		"after the last":         {valid + "${X}\n", "#!/bin/sh\ndate\n"},
		"a header":               {sample.Archive("${X}\n" + script), "#!/bin/sh\ndate\n"},
		"a header's name":        {sample.Archive("X-${X}: a\n" + script), "#!/bin/sh\ndate\n"},
		"the empty line":         {sample.Archive("X-Note: a\n${X}\ndate"), "${X}\ndate"},
		"the archive's type":     {replaced("multipart/mixed", "${X}"), "#!/bin/sh\ndate\n"},
		"its Content-Type":       {replaced(`Content-Type: multipart/mixed; boundary="B"`, "${X}"), "#!/bin/sh\ndate\n"},
		"its parameters":         {replaced(`boundary="B"`, "${X}"), "#!/bin/sh\ndate\n"},
		"the declared boundary":  {replaced(`"B"`, `"${X}"`), "#!/bin/sh\ndate\n"},
		"the boundary lines":     {replaced("--B", "--${X}"), "#!/bin/sh\ndate\n"},
		"every boundary":         {replaced("B", "${X}"), "#!/bin/sh\ndate\n"},
		"the closing boundary":   {replaced("--B--", "--${X}--"), "#!/bin/sh\ndate\n\n"},
		"the end":                {replaced("--B--", "${X}"), "#!/bin/sh\ndate\n\n${X}\n"},
		"the encoding":           {sample.Archive("Content-Transfer-Encoding: ${X}\n\nZGF0ZQ=="), "ZGF0ZQ=="},
		"base64":                 {sample.Archive(inBase64 + "ZG${X}"), "ZG${X}"},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Findings(t, check(c.message), nil)

			archive := read(c.message)
			var bodies []string
			for _, part := range archive.Parts {
				bodies = append(bodies, text.ShowHoles(part.Body))
			}
			expect.Equal(t, "bodies", c.bodies, strings.Join(bodies, "|"))
			expect.Equal(t, "cut short", false, archive.IsCutShort())
		})
	}
}

func TestHolesAreNotedAndHideNoFault(t *testing.T) {
	expect.Rules(t, check, []expect.Rule[string]{
		{
			Name:  "in base64",
			Wrong: sample.Archive(inBase64 + "${X}\n"), Want: "note value-unchecked:7", Says: "${X}",
			Right: sample.Archive("Content-Transfer-Encoding: quoted-printable\n\necho ${X}\n"),
		},
		{
			Name:  "in one boundary",
			Wrong: replaced("--B", "--${X}"), Want: "note value-unchecked:1", Says: "${X}",
			Right: replaced("B", "${X}"),
		},
		{
			Name:  "in a line that is no header",
			Wrong: sample.Archive("X-Note: a\necho ${X}\n"), Want: "error mime-invalid:6", Says: "empty line must follow",
			Right: sample.Archive("X-Note: a\n${X}\n"),
		},
		{Name: "in stray text", Wrong: valid + "echo ${X}\n", Want: "warning part-ignored:11", Says: "never runs", Right: valid + "${X}\n"},
	})
}

func TestTheEndOfAnArchive(t *testing.T) {
	for end, want := range map[string][2]bool{ // whether it is unclosed, and whether it is cut short
		"--B--\n":     {false, false},
		"--B\n":       {true, false},
		"":            {true, true},
		"echo ${X}\n": {true, true},
		"--C--\n":     {true, true},
	} {
		archive := read(replaced("--B--\n", end))
		expect.Equal(t, end, want, [2]bool{archive.Unclosed != nil, archive.IsCutShort()})
	}
}

func TestFilename(t *testing.T) {
	for headers, want := range map[string]string{
		`Content-Disposition: attachment; filename="a b"`:                      "a b",
		"Content-Type: text/plain; NAME=a":                                     "a",
		"Content-Type: text/plain; name=a\nContent-Disposition: x; filename=b": "b",
		"Content-Disposition: attachment; filename=a b":                        "a b",
		"Content-Disposition: attachment":                                      "",
	} {
		expect.Equal(t, headers, want, read(sample.Archive(headers + "\n\ndate\n")).Parts[0].Filename())
	}
}

func TestWhatHidesAMarker(t *testing.T) {
	for body, want := range map[string]bool{
		"${X}\n#!/bin/sh": true, "\n${X} a": true, "#${X}": true, "#cloud-${X}": true,
		"#!${X}": false, "# a ${X}": false, "A=${X}": false, "date\n${X}": false, "date": false,
	} {
		expect.Equal(t, body, want, mime.HidesMarker(withHoles(body)))
	}
}

func TestOrderIsKnown(t *testing.T) {
	for names, want := range map[[2]string]bool{
		{"a", "ab"}: true, {"1-${X}", "2-${X}"}: true, {"1-${X}", "part-001"}: true,
		{"${X}", "a"}: false, {"a", "${X}"}: false, {"part-${X}", "part-001"}: false,
	} {
		expect.Equal(t, names[0]+" and "+names[1], want, mime.OrderIsKnown(withHoles(names[0]), withHoles(names[1])))
	}
}

func TestWriteLeavesHolesInSight(t *testing.T) {
	written := mime.Write([]*mime.Part{{Body: withHoles("echo é${X}\n")}})
	expect.Equal(t, "the least text", mime.Write([]*mime.Part{{Body: "echo é\n"}}), text.WithoutHoles(written))
	expect.Equal(t, "holes", []string{"X"}, text.HoleNames(written))

	if again := mime.Write(read(sample.Archive(inBase64 + "ZG${X}")).Parts); !strings.Contains(again, withHoles(inBase64+"ZG${X}\n")) {
		t.Errorf("base64 with a hole was encoded again:\n%s", again)
	}
}
