package cli_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/testing/fakeaws"
)

func runForExitCode(t *testing.T, args ...string) (said string, exitCode int) {
	var output strings.Builder
	exitCode = cli.Run(t.Context(), args, strings.NewReader(""), &output, &output)
	return output.String(), exitCode
}

func TestExplain(t *testing.T) {
	tests := []struct {
		args     string
		exitCode int
		says     string
	}{
		{args: "explain", says: "\n  label-restricted       kubelet may not set this label\n"},
		{args: "explain label-restricted", says: "Wrong:\n    $ cat nodes.yaml\n"},
		{args: "explain [label-restricted]", says: "label-restricted: kubelet may not"},
		{args: "explain LABEL-Restricted", says: "label-restricted: kubelet may not"},
		{args: "explain label-withheld", says: "printed only with `--verbose`.\n\nReported:\n"},
		{args: "explain access-entry", says: "depends on what is in your AWS"},
		{args: "explain convert-gate-lost", says: "This code is retired"},
		{args: "explain label-restrictd", exitCode: terminal.ExitUsage, says: `did you mean "label-restricted"?`},
		{args: "explain zzz", exitCode: terminal.ExitUsage, says: `there is no code "zzz"; udgen explain lists them all`},
		{args: "explain syntax limit", exitCode: terminal.ExitUsage, says: "at most 1"},
		{args: "__complete explain taint-c", says: "taint-conflict\tTwo taints have the same key and effect\n:4\n"},
	}

	for _, test := range tests {
		said, exitCode := runForExitCode(t, strings.Fields(test.args)...)
		if exitCode != test.exitCode || !strings.Contains(said, test.says) {
			t.Errorf("udgen %s must exit %d and say %q, but exits %d:\n%s", test.args, test.exitCode, test.says, exitCode, said)
		}
	}

	if said, _ := runForExitCode(t, "__complete", "explain", "syntax", ""); !strings.HasPrefix(said, ":4\n") {
		t.Errorf("a second code is completed:\n%s", said)
	}
}

func TestExamplesOfRules(t *testing.T) {
	// Nothing listens there, so an example that calls AWS fails.
	for _, variable := range fakeaws.Environment("http://127.0.0.1:1") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}

	t.Setenv("AWS_MAX_ATTEMPTS", "1")

	for _, code := range finding.Codes() {
		rule, _ := finding.RuleOf(code)
		if rule.TextOnly != 0 {
			continue
		}

		t.Run(code, func(t *testing.T) {
			endOfFinding := " [" + code + "]\n"

			said, _ := runExample(t, rule.Wrong)
			if !strings.Contains(said, endOfFinding) {
				t.Errorf("the wrong example does not give the code:\n%s", said)
			}

			said, exitCode := runExample(t, rule.Right)
			if strings.Contains(said, endOfFinding) || exitCode != terminal.ExitOK {
				t.Errorf("the right example exits %d:\n%s", exitCode, said)
			}
		})
	}
}

// runExample writes an example's files into a new working directory, and runs its command there.
func runExample(t *testing.T, example finding.Example) (said string, exitCode int) {
	// One level down, since an example may have a file outside the working directory.
	folder := filepath.Join(t.TempDir(), "repository")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)

	for _, file := range example.Files() {
		if err := os.WriteFile(file.Name, []byte(withData(file.Content)+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	words := strings.Fields(example.CommandLine())
	if words[0] != "udgen" {
		t.Fatalf("%q is not a command of udgen", example.CommandLine())
	}
	return runForExitCode(t, words[1:]...)
}

var leftOutData = regexp.MustCompile(`\((\d+) KB of base64\)`)

// withData puts in the data that an example leaves out. It is random, so that gzip cannot make it fit.
func withData(content string) string {
	match := leftOutData.FindStringSubmatch(content)
	if match == nil {
		return content
	}

	kilobytes, _ := strconv.Atoi(match[1])
	data := make([]byte, base64.StdEncoding.DecodedLen(kilobytes*1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails

	return strings.Replace(content, match[0], base64.StdEncoding.EncodeToString(data), 1)
}
