package windows

import (
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/text"
)

// position is where a script stands in the one block that all of them become.
type position uint8

const (
	firstScript         position = iota
	laterScript                  // before the bootstrap too
	requiredScript               // runs from a file of its own
	postBootstrapScript          // runs as a script block
)

// allowsPreamble reports whether a statement that must start a script, such as param, is valid there.
func (p position) allowsPreamble(name string) bool {
	if p == postBootstrapScript {
		return !strings.EqualFold(name, "using") // which no script block may have
	}
	return p != laterScript
}

// checkScript reports what in the user's PowerShell would keep udgen's call of the bootstrap from working.
func checkScript(r *finding.Report, d family.Document, where position) {
	powershell.CheckNoTags(r, d.At, d.Text)
	script := powershell.Parse(r, d.At, d.Text)

	for _, call := range script.Calls {
		r.Errorf(call.At, finding.BootstrapCalled,
			"this script calls %s itself, so the node would register without the generated taints and labels", powershell.BootstrapName).
			Hint("remove the call and use bootstrapArgs, kubeletFlags and postBootstrap; udgen convert does that")
	}

	endsWithBootstrap := where == firstScript || where == laterScript
	if stop := script.Stop; stop != nil && endsWithBootstrap {
		r.Errorf(stop.At, finding.BootstrapUnreachable, "this top-level %s ends the script, so the bootstrap would never run", stop.Name).
			Hint("remove it")
	}

	if script.Restart != nil && where != postBootstrapScript {
		reportEarlyRestart(r, script.Restart, "move it to postBootstrap")
	}

	if preamble := script.Preamble; preamble != nil && !where.allowsPreamble(preamble.Name) {
		r.Errorf(preamble.At, finding.PowerShellInvalid,
			"%s must be at the top of a script, and udgen joins all the files into one script", preamble.Name).
			Hint("move it to the first file")
	}

	if offset := text.FirstNonASCII(d.Text); offset >= 0 {
		at := d.At.At(text.Position(d.Text, offset))
		r.Notef(at, finding.Encoding, "EC2Launch may read characters outside ASCII in another encoding").
			Hint("if the character matters, write it by its code, as in [char]0x00e9")
	}
}
