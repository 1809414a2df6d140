package manifest_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

func readWith(t *testing.T, content string, values map[string]string) *manifest.File {
	t.Helper()
	system := files.System{FS: fstest.MapFS{"a.yaml": {Data: []byte(content)}}}
	file := manifest.Read(system, []string{"a.yaml"}, manifest.Options{Variables: values, UserDataKeys: []string{"userData"}})[0]
	if len(file.Documents) != 1 {
		t.Fatalf("%d documents: %v", len(file.Documents), file.Findings)
	}
	return file
}

func TestVariablesAreFilledIn(t *testing.T) {
	values := map[string]string{"A": "prod", "N": "58", "LOOP": "$A"}
	for content, want := range map[string]string{
		"key: ${A}-$A":             "prod-prod",
		"key: ${A:=dev} ${B:=dev}": "prod ${B:=dev}",
		"key: $${A} $$A $AB":       "$${A} $$A $AB",
		"key: ${LOOP}":             "$A",
		"userData: ${A} $A":        "prod $A",
		"x-script: $A":             "$A",
	} {
		expect.Equal(t, content, want, readWith(t, content, values).Documents[0].Entries()[0].Text)
	}

	root := readWith(t, "plain: $N\nquoted: '$N'\n$A: [${B}, {a: ${B}}]", values).Documents[0]
	expect.Equal(t, "a label", "prod", readWith(t, "labels: {userData: $A}", values).Documents[0].Get("labels", "userData").String())
	expect.Equal(t, "a plain value", tree.Int, root.Get("plain").Kind)
	expect.Equal(t, "a quoted value", tree.String, root.Get("quoted").Kind)
	expect.Equal(t, "a variable between brackets", "${B}", root.Get("prod").Items()[1].Get("a").String())
}

func TestAnAnchorThatUserDataSharesKeepsItsVariableThere(t *testing.T) {
	root := readWith(t, "name: &a $A\nuserData: *a\n", map[string]string{"A": "prod"}).Documents[0]

	expect.Equal(t, "the setting", "prod", root.Get("name").String())
	expect.Equal(t, "the user data", "$A", root.Get("userData").String())
}

func TestAValueOfSeveralLinesMovesNoLine(t *testing.T) {
	file := readWith(t, "a:${BLOCK}\nb: 1\n", map[string]string{"BLOCK": "\n  c: 1\n  d: 2"})

	expect.Equal(t, "a key of the value", 1, file.LineOf(file.Documents[0].Get("a", "d")))
	expect.Equal(t, "the key below it", 2, file.LineOf(file.Documents[0].Get("b")))
}

func holesOf(s string) string { return strings.Join(text.HoleNames(s), " ") }

func TestWhichVariablesOfASettingAreHoles(t *testing.T) {
	for setting, want := range map[string]string{"${a}-$B": "a B", "pa$sword": "", "$${A}": "", "5$": ""} {
		expect.Equal(t, setting, want, holesOf(manifest.WithHoles(setting)))
		expect.Equal(t, setting, want != "", manifest.HasVariable(setting))
	}
}

func TestWhichVariablesOfUserDataAreHoles(t *testing.T) {
	for script, want := range map[string]string{
		"echo ${A} $B":                            "A",
		"A=1\necho ${A} ${B}":                     "B",
		"if true; then export A=1; fi; echo ${A}": "",
		"for A in 1 2; do echo ${A}; done":        "",
		"$A = 1\nWrite-Host ${A}":                 "",
		"A=${A}\necho ${A}":                       "A A",
		"kubelet --node-labels A=1 ${A}":          "A",
		"A=1\n--//\nContent-Type: a/b\n\n${A}":    "A",
	} {
		marked := manifest.UserDataWithHoles(script)
		expect.Equal(t, script, want, holesOf(marked))
		expect.Equal(t, "as it is shown", script, text.ShowHoles(marked))
	}
}
