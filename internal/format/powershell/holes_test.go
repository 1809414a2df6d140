package powershell_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

var variable = regexp.MustCompile(`\$\{[A-Z_]+\}`)

func withHoles(script string) string { return variable.ReplaceAllStringFunc(script, text.Hole) }

// parse returns the script with its errors and warnings, as "severity code:line".
func parse(source string) (*powershell.Script, []string) {
	var r finding.Report
	script := powershell.Parse(&r, finding.Start(&finding.Source{Text: source}), source)
	brief, _ := expect.Brief(present.Findings(&r))
	return script, brief
}

var scriptsWithVariables = []string{
	`${NAME} = 1`,
	"${NAME}=\n  'x'",
	`[int]${COUNT} += -${STEP}; ${COUNT}++`,
	`${NAME}.Length; ${NAME}.Trim().Split(',')[${INDEX}]; ${TYPE}::Now`,
	`$total = 1 + ${A} * ${B} -${C}; $all = 1..${N}; $pair = ${A}, ${B}`,
	`if (-not ${A} -and !${B} -or $x -eq${C}) { exit ${CODE} }`,
	`foreach (${ITEM} in ${LIST}) { Write-Output ${ITEM}.Trim() }`,
	`function Get-It(${A}, [string]${B} = ${C}) { return ${A} }`,
	`switch (${ARCH}) { ${WANTED} { 1 } default { 2 } }`,
	`$h = @{ ${KEY} = ${VALUE}; b = @(${A}) }`,
	`Write-Output "${A}: $b${C}: $(${D}.Length)" '${E}' ${F}\bin -Path:${G} > ${LOG}`,
	"$text = @\"\n${A}: $(${B})\n\"@",
	`& ${PROGRAM} /quiet; .${SCRIPT}; ${LIST} | Sort-Object`,
	`[Environment]::SetEnvironmentVariable(${NAME}, ${VALUE}, 'Machine')`,
	`shutdown /r /t ${DELAY}`,
}

// scriptsWithTemplateVariables are valid only once their variables are filled in.
var scriptsWithTemplateVariables = []string{
	`${COMMAND} -Force ${ARGUMENT}`,
	`${DIRECTORY}\setup.exe /quiet`,
	`if ($x -eq ${A}) { ${COMMAND} now; dir | ${FILTER} }`,
	`function ${NAME} { [${TYPE}]$x = 1 }`,
	`$env:${NAME} = ${VALUE}.Trim()`,
	`$${NAME} = 1`,
}

func TestHoleCausesAndHidesNoSyntaxError(t *testing.T) {
	for _, lines := range scriptsWithVariables {
		_, findings := parse(lines)
		expect.Equal(t, lines+", written out", nil, findings)
	}

	for _, lines := range append(scriptsWithTemplateVariables, scriptsWithVariables...) {
		script, findings := parse(withHoles(lines) + "\nStart-EKSBootstrap.ps1\n")
		expect.Equal(t, lines, nil, findings)
		expect.Equal(t, lines+": calls", 1, len(script.Calls))
		expect.Equal(t, lines+": stops", false, script.Stop != nil || script.Restart != nil)

		_, findings = parse(withHoles(lines) + "\n)\n")
		expect.Equal(t, lines, []string{fmt.Sprintf("error powershell-invalid:%d", strings.Count(lines, "\n")+2)}, findings)

		_, findings = parse("\nif ($x) {\n" + withHoles(lines) + "\n")
		expect.Equal(t, lines, []string{"error powershell-invalid:2"}, findings)
	}
}

func TestHoleKeepsItsNameInArguments(t *testing.T) {
	script, _ := parse(withHoles(`$a = ${A}; & "${DIR}\Start-EKSBootstrap.ps1" $a "x${B}" '${C}' ${D}.example.com -${E} -F:${F}`))

	var shown []string
	for _, argument := range script.Calls[0].Args {
		shown = append(shown, text.ShowHoles(argument.Text))
	}
	expect.Equal(t, "arguments", []string{"${A}", "x${B}", "${C}", "${D}.example.com", "${E}", "F", "${F}"}, shown)
}
