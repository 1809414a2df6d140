package secret_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
)

// markedTexts are documents in which each secret stands between « and ». Every value in them is made up.
func markedTexts(tb testing.TB) (all []string) {
	for name, around := range map[string][2]string{
		"testdata/shell.txt":      {"#!/bin/bash\n", ""},
		"testdata/powershell.txt": {"<powershell>\n", "</powershell>\n"},
	} {
		lines, err := os.ReadFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		for line := range strings.Lines(string(lines)) {
			all = append(all, around[0]+line+around[1])
		}
	}

	documents, err := txtar.ParseFile("testdata/documents.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	for _, document := range documents.Files {
		all = append(all, string(document.Data))
	}
	return append(all, "certificateAuthority: "+sample.Cluster().CertificateAuthority)
}

var unmarked = strings.NewReplacer("«", "", "»", "").Replace

func wantMarked(t *testing.T, marked string) {
	t.Helper()
	got := unmarked(marked)
	for _, m := range slices.Backward(secret.Find(got)) {
		got = got[:m.Start] + "«" + got[m.Start:m.End] + "»" + got[m.End:]
	}

	gotLines := strings.Split(got, "\n")
	for i, want := range strings.Split(marked, "\n") {
		if gotLines[i] != want {
			t.Errorf("\nwant %s\n got %s", want, gotLines[i])
		}
	}
}

func TestFindTakesTheSecretAndNothingElse(t *testing.T) {
	for _, marked := range markedTexts(t) {
		wantMarked(t, marked)
	}
}

func TestFindReadsCRLF(t *testing.T) {
	for _, marked := range markedTexts(t) {
		wantMarked(t, strings.ReplaceAll(marked, "\n", "\r\n"))
	}
}

func TestFindReadsADocumentInsideAnother(t *testing.T) {
	for _, marked := range markedTexts(t) {
		if strings.Count(marked, "\n") > 1 && !strings.HasPrefix(marked, "$") {
			wantMarked(t, "#cloud-config\nfile: |\n  "+strings.ReplaceAll(marked, "\n", "\n  "))
		}
	}
}

func TestWarnLeavesOutWhatMayBeNoSecret(t *testing.T) {
	for script, warnings := range map[string]int{
		"PASSWORD=hunter":                          1,
		"KEY=0f3a9c1e7b":                           0,
		"PASSWORD=short":                           0,
		"PASSWORD=${PREFIX}hunter2":                0,
		`echo "token: expired"`:                    0,
		`echo "token: hunter2"`:                    1,
		"A_TOKEN=hunter2\nB_TOKEN=hunter3":         2,
		"curl -u a:hunter2 x\ncurl -u b:hunter3 x": 2,
		"PASSWORD='first line\nlater line'":        1,
	} {
		expect.Equal(t, script, warnings, len(warn(script)))
	}
}

var warn = expect.InText(func(r *finding.Report, at finding.Place, content string) {
	secret.Warn(r, at, secret.Value{Text: content})
})

func TestRules(t *testing.T) {
	hole := text.Hole("${NAME}")
	expect.Rules(t, warn, []expect.Rule[string]{
		{
			Name:  "shortest secret",
			Wrong: "true\nPASSWORD=hunter",
			Want:  "warning secret-in-user-data:2",
			Says:  "the value of PASSWORD",
			Right: "true\nPASSWORD=hunte",
		},
		{
			Name:  "beside a hole",
			Wrong: "curl https://" + hole + ":hunter2@" + hole + "/a",
			Want:  "warning secret-in-user-data:1",
			Says:  "a password in a URL",
			Right: "curl https://me:" + hole + "@" + hole + "/a",
		},
	})
}

func TestHoleIsNeverASecret(t *testing.T) {
	hole := text.Hole("${DB_PASSWORD}")
	markedSecret := regexp.MustCompile(`«[^»]*»`)

	documents := []string{"ghp_" + hole, "git clone https://" + hole + "@example.com/a", "https://hooks.slack.com/services/" + hole}
	for _, marked := range markedTexts(t) {
		documents = append(documents, markedSecret.ReplaceAllString(marked, hole))
	}

	for _, document := range documents {
		for _, match := range secret.Find(document) {
			if found := document[match.Start:match.End]; strings.Contains(found, text.HolePrefix) {
				t.Errorf("%s is taken for a secret in:\n%s", text.ShowHoles(found), text.ShowHoles(document))
			}
		}
	}
}
