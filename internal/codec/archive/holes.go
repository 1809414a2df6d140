package archive

import (
	"cmp"
	"path"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

// holeHidesType reports whether there is a hole in the part's type, or where its marker would be.
// The rules that compare the two, or ask for #!, do not apply to such a part.
func (p *Part) holeHidesType() bool { return text.HasHole(p.Type) || p.HasUnknownStart() }

// isUntyped reports whether nothing says what the part is, so that its holes could make it anything.
func (p *Part) isUntyped() bool { return isGeneric(p.Type) || text.HasHole(p.Type) }

// assumeType is for a part whose type a hole hides. It goes by the known text, so that the faults in that are still found.
func (p *Part) assumeType(r *finding.Report) {
	r.Unchecked(p.At, p.Type)

	start, skipped := text.SkipBlank(p.Body)
	if p.IsUnknown() {
		r.Unchecked(p.BodyAt.At(skipped+1, 0), start)
	} else if p.HasUnknownStart() {
		r.Unchecked(p.BodyAt.At(skipped+1, 0), text.Line(start, 1))
	}

	if p.isUntyped() && !p.IsUnknown() {
		p.Type = cmp.Or(p.likelyType(), p.Type)
	}
}

func (p *Part) likelyType() string {
	known := p.KnownBody()
	switch {
	case cloudinit.Intended(known) != "":
		return cloudinit.Intended(known)
	case nodeconfig.Is(known):
		return nodeconfig.MediaType
	case cloudinit.LooksLikeConfig(known):
		return cloudinit.Config
	case isShell(p.Body):
		return cloudinit.Script
	}
	return ""
}

// isShell reports whether code is a sh or bash script. Where a hole hides the interpreter, it is one if it parses as one.
func isShell(code string) bool {
	if shell.IsShell(code) {
		return true
	}
	if !hidesInterpreter(code) {
		return false
	}

	known, _ := text.SkipBlank(mime.WithoutLeadingHoles(code))
	if cloudinit.Sniff(known) != "" && !hidesInterpreter(known) {
		return shell.IsShell(known)
	}

	var parsing finding.Report
	shell.Parse(&parsing, finding.Place{}, code)
	return !parsing.Has(finding.ShellSyntax) && !parsing.Failed()
}

func hidesInterpreter(code string) bool {
	firstLine := text.Line(code, 1)
	if !text.HasHole(firstLine) {
		return false
	}
	if !strings.HasPrefix(firstLine, "#!") {
		return mime.HidesMarker(firstLine)
	}

	// In #!/usr/bin/python3 ${FLAGS}, the interpreter is known.
	for word := range strings.FieldsSeq(strings.TrimPrefix(firstLine, "#!")) {
		if path.Base(word) != "env" && word[0] != '-' {
			return text.HasHole(path.Base(word))
		}
	}
	return false
}

// mayBeBootstrap reports whether a hole in the name of a command could make it a call of BootstrapScript.
func mayBeBootstrap(call shell.Call) bool {
	program := path.Base(call.Name)
	return text.HasHole(program) || (program == bootstrapProgram && text.HasHole(call.Name))
}
