package powershell_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/testing/expect"
)

const bootstrap = `.\Start-EKSBootstrap.ps1`

// parseValid reads a script that must have no syntax error.
func parseValid(t *testing.T, source string) *powershell.Script {
	t.Helper()
	script, findings := parse(source)
	expect.Equal(t, source, nil, findings)
	return script
}

func TestNothingBeforeTheBootstrapHidesIt(t *testing.T) {
	for _, before := range []string{
		"0#'\necho 'a b'", "$a#'\necho 'a b'", "$a = 1 + 0#'", "$a -eq 1<#'#>", "$a[0]#\"", "$a.b#(",
		"echo 0#'\n'", "echo a''#'\n'", "a --%\t'", "echo \"${a\"b}\"", "$a = @’\n'\n’@",
	} {
		script := parseValid(t, before+"\n"+bootstrap)
		expect.Equal(t, before, 1, len(script.Calls))
	}

	script := parseValid(t, "if ($a) {\n$b = 1 + 0#'\n"+bootstrap+"\n}")
	expect.Equal(t, "calls in a block", 1, len(script.Calls))
}

func TestWhatCallsTheBootstrap(t *testing.T) {
	const alone, inside, none = "alone", "inside a larger command", ""
	for source, want := range map[string]string{
		bootstrap + " 3>&1 '>'":                             alone,
		`$a = 'START-EKSBOOTSTRAP.PS1'; & "C:\$a"`:          alone,
		"$a = Join-Path b Start-EKSBootstrap.ps1\n. $a":     alone,
		bootstrap + " | Out-Null":                           inside,
		bootstrap + " 2> log":                               inside,
		"$a = " + bootstrap:                                 inside,
		"try { " + bootstrap + " } catch {}":                inside,
		"'" + bootstrap + "'":                               none,
		"Get-Item " + bootstrap:                             none,
		"<#\n" + bootstrap + "\n#>":                         none,
		"@'\n'\n" + bootstrap + "\n'@":                      none,
		"Get-Item a,\nStart-EKSBootstrap.ps1":               none,
		"$a = 'Start-EKSBootstrap.ps1'; $a = 'b.ps1'; & $a": none,
	} {
		got := none
		for _, call := range parseValid(t, source).Calls {
			got += map[bool]string{true: alone, false: inside}[call.Alone]
		}
		expect.Equal(t, source, want, got)
	}
}

func TestArgumentsAreExpanded(t *testing.T) {
	const variables = "[string] $A = 'x'; $b = \"$a-y\"; $b+='z'; $c = Get-Date; if ($c) { $d = 1 }\n"
	for arguments, want := range map[string]string{
		"-One 1 -Two:$a -Three: 3":          "-One|1|-Two|x|-Three|3",
		"'it''s $a' \"`$a`\"\" ‘b’":         "it's $a|$a\"|b",
		`$B "${a}b" "$a.b" $a.b`:            "x-yz|xb|x.b|?.b",
		`$c $d $unset "a$(b)c" (a) @splat`:  "?|?|?|a?|?|?",
		"'a', 'b' @('c', 'd') `\n e | more": "a,b|c,d|e",
	} {
		var got []string
		for _, argument := range parseValid(t, variables+bootstrap+" "+arguments).Calls[0].Args {
			if argument.IsName {
				argument.Text = "-" + argument.Text
			}
			got = append(got, strings.ReplaceAll(argument.Text, unknown.Marker, "?"))
		}
		expect.Equal(t, arguments, want, strings.Join(got, "|"))
	}
}

func TestWhatRestartsTheMachine(t *testing.T) {
	for source, want := range map[string]bool{
		"Restart-Computer -Force":           true,
		"stop-computer":                     true,
		"shutdown.exe -s":                   true,
		"shutdown /r /t 299":                true,
		"shutdown /r /t 300":                false,
		"shutdown /r /t $delay":             false,
		`shutdown /r /m \\server`:           false,
		"shutdown /a":                       false,
		"Restart-Computer -WhatIf":          false,
		"Restart-Computer -ComputerName pc": false,
		"if ($a) { Restart-Computer }":      false,
	} {
		expect.Equal(t, source, want, parseValid(t, source).Restart != nil)
	}
}

func TestScriptHasTheFirstCommandOfEachKind(t *testing.T) {
	script := parseValid(t, "param($a)\nif ($a) { exit }\nthrow('b')\nexit")

	expect.Equal(t, "preamble", "param", script.Preamble.Name)
	expect.Equal(t, "stop", "throw", script.Stop.Name)
	expect.Equal(t, "line", 3, script.Stop.At.Line)
}

func TestSplitDropsWhatOnlyTheCallNeeds(t *testing.T) {
	for source, want := range map[string][2]string{
		"$a = 1\n$b = \"${a}\"\nwork\n" + bootstrap + " $b; later": {"work", "later"},
		"$a = 1\nwork $a\n" + bootstrap + " $a":                    {"$a = 1\nwork $a", ""},
		"$a = 1\n" + bootstrap + " $a\nlater $a":                   {"$a = 1", "later $a"},
		"$env:A = 1\n$unused = 2\n" + bootstrap + " $env:A":        {"$env:A = 1\n$unused = 2", ""},
	} {
		script := parseValid(t, source)
		before, after := script.Split(script.Calls[0])
		expect.Equal(t, source, want, [2]string{before, after})
	}
}

func TestQuoteReadsBack(t *testing.T) {
	const value = "it's ‘$a’ `\""
	quoted := powershell.Quote(value)

	expect.Equal(t, "unquoted", value, powershell.Unquote(quoted))
	expect.Equal(t, "argument", value, parseValid(t, bootstrap+" "+quoted).Calls[0].Args[0].Text)
}

func TestLooksLike(t *testing.T) {
	for source, want := range map[string]bool{
		"a\n  $b = 1":        true,
		"$b=1":               true,
		"Get-Date":           true,
		"[IO.File]::Open()":  true,
		"echo $env:Path":     true,
		"$program run":       false,
		"apt-get update":     false,
		"[settings.kernel]":  false,
		`[ -n "$a" ] && run`: false,
	} {
		expect.Equal(t, source, want, powershell.LooksLike(source))
	}
}
