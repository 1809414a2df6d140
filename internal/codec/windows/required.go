package windows

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
)

// runRequired gives the script a file of its own, so that its exit ends only itself.
// EC2's console output is what is written to the first serial port.
var runRequired = `function Invoke-UdgenRequired($Index, $Code) {
  $path = Join-Path ([IO.Path]::GetTempPath()) "$([guid]::NewGuid()).ps1"
  $ErrorActionPreference = 'Stop'; $global:LASTEXITCODE = 0
  try {
    [IO.File]::WriteAllText($path, $Code, [Text.Encoding]::UTF8)
    & $path
    if ($global:LASTEXITCODE -eq 0) { return }
  } catch { "$_" }
  ($said = "` + family.RequiredFailed("$Index") + `")
  try { $port = [IO.Ports.SerialPort]::new('COM1', 115200); $port.Open(); $port.WriteLine($said); $port.Close() } catch { }
  exit 1
}
`

// addRequired takes the PowerShell blocks of a document that must succeed before the bootstrap runs.
func (e *encoder) addRequired(r *finding.Report, d family.Document, blocks []family.Document) {
	if len(blocks) == 0 {
		r.Errorf(d.At, finding.FormatWrong, "only a PowerShell script can be required, and this document has none").Hint("remove required")
	}
	for _, block := range blocks {
		checkScript(r, block, requiredScript)
	}

	if !e.hasRequired {
		e.scripts = append(e.scripts, strings.TrimSuffix(runRequired, "\n"))
		e.hasRequired = true
	}

	code := strings.Join(lo.Map(blocks, func(block family.Document, _ int) string { return block.Text }), "\n")
	e.scripts = append(e.scripts, fmt.Sprintf("Invoke-UdgenRequired %d %s", d.Index, powershell.Quote(code)))
}

var requiredCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^Invoke-UdgenRequired \d+ ('(?:[^']|'')*')(?:\n|\z)`)
})

// readRequired reads a block up to its last required script, and returns the rest.
func (i inspector) readRequired(at finding.Place, code string) (finding.Place, string) {
	before, rest, found := strings.Cut(code, runRequired)
	if !found || strings.Contains(before, powershell.BootstrapName) {
		return at, code
	}

	i.readUnlessBlank(at, before)
	at = placeAfter(at, before+runRequired)

	done := 0
	for _, match := range requiredCall().FindAllStringSubmatchIndex(rest, -1) {
		between := rest[done:match[0]]
		i.readUnlessBlank(at, between)
		at = placeAfter(at, between)

		quoted := rest[match[2]:match[3]]
		script := powerShellScript(i.Stage(), powershell.Unquote(quoted), at.Line)
		script.Required = true
		i.Scripts = append(i.Scripts, script)

		at = placeAfter(at, rest[match[0]:match[1]])
		done = match[1]
	}
	return at, rest[done:]
}

func (i inspector) readUnlessBlank(at finding.Place, lines string) {
	if strings.TrimSpace(lines) != "" {
		i.readPowerShell(at, strings.TrimSuffix(lines, "\n"))
	}
}
