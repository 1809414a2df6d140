package windows

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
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

func (e *encoder) requiredLines(r *diag.Report, d family.Document, blocks []family.Document) string {
	if len(blocks) == 0 {
		r.Errorf(d.At, diag.FormatWrong, "only PowerShell can be required, and this has none").Hint("remove required")
	}
	for _, block := range blocks {
		checkScript(r, block, ownFile)
	}
	code := strings.Join(lo.Map(blocks, func(block family.Document, _ int) string { return block.Text }), "\n")
	definition := lo.Ternary(e.hasRequired, "", runRequired)
	e.hasRequired = true
	return fmt.Sprintf("%sInvoke-UdgenRequired %d %s", definition, d.Index, powershell.Quote(code))
}

var requiredCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^Invoke-UdgenRequired \d+ ('(?:[^']|'')*')(?:\n|\z)`)
})

// readRequired reads a block up to its last required script, and returns the rest.
func (i inspector) readRequired(at diag.Place, code string) (diag.Place, string) {
	before, rest, found := strings.Cut(code, runRequired)
	if !found || strings.Contains(before, powershell.BootstrapName) {
		return at, code
	}
	readPlain := func(plain string) {
		if strings.TrimSpace(plain) != "" {
			i.readPowerShell(at, strings.TrimSuffix(plain, "\n"))
		}
		at = at.At(strings.Count(plain, "\n")+1, 0)
	}
	readPlain(before)
	at = at.At(strings.Count(runRequired, "\n")+1, 0)
	done := 0
	for _, call := range requiredCall().FindAllStringSubmatchIndex(rest, -1) {
		readPlain(rest[done:call[0]])
		script := newScript(powershell.TagPowerShell, i.Stage(), powershell.TagPowerShell, powershell.Unquote(rest[call[2]:call[3]]),
			at.Line)
		script.Required = true
		i.Scripts = append(i.Scripts, script)
		at, done = at.At(strings.Count(rest[call[0]:call[1]], "\n")+1, 0), call[1]
	}
	return at, rest[done:]
}
