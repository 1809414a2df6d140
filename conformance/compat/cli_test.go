package compat

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/fakeaws"
)

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z0-9-]+)(?: ([a-z0-9]+(?:\|[a-z0-9]+)+))?`)
)

// commandLines lists a command with its flags and their choices, and the same for those below it.
func commandLines(t *testing.T, c checkout, program string, words ...string) []string {
	help := c.run(t, noAWS, program, append(words, "--help")...).stdout
	command := strings.Join(append([]string{program}, words...), " ")
	lines := []string{command}
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		lines = append(lines, command+" "+flag[2], command+" "+flag[1])
		for choice := range strings.SplitSeq(flag[3], "|") {
			lines = append(lines, command+" "+flag[2]+" "+choice)
		}
	}
	_, below, _ := strings.Cut(help, "Available Commands:\n")
	below, _, _ = strings.Cut(below, "\n\n")
	for _, name := range commandLine.FindAllStringSubmatch(below, -1) {
		lines = append(lines, commandLines(t, c, program, append(words, name[1])...)...)
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	for program, least := range map[string]int{"udgen": 1000, "kubectl-udgen": 100} {
		wantKept(t, "commands and flags", least, commandLines(t, released, program), commandLines(t, current, program))
	}
}

// keyPaths lists the keys of a JSON value, each with the type of what it holds.
func keyPaths(path string, value any) []string {
	var paths []string
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			paths = append(paths, keyPaths(path+"."+key, inner)...)
		}
	case []any:
		for _, inner := range value {
			paths = append(paths, keyPaths(path+"[]", inner)...)
		}
	case string:
		return []string{path + " (string)"}
	case float64:
		return []string{path + " (number)"}
	case bool:
		return []string{path + " (boolean)"}
	}
	return append(paths, path)
}

func TestJSONKeysAndExitCodes(t *testing.T) {
	const group = "--family AL2023 --cluster-name prod --instance-type m5.large --subnet subnet-0a1 --instance-profile nodes"
	for _, line := range []string{
		"schema",
		"render examples/al2023/gpu.yaml examples/cluster.json -o json",
		"validate examples/karpenter --label a/b/c=d -o json",
		"inspect examples/legacy/user-data.sh -o json",
		"inspect testdata/render/al2-settings.golden -o json",
		"inspect testdata/render/al2023-several-files.golden -o json",
		"diff testdata/render/al2-script.golden testdata/render/al2023-settings.golden -o json",
		"tolerations examples/al2023/gpu.yaml --check examples/workloads --startup --taint new:NoExecute -o json",
		"create-launch-template -o json " + group,
		"create-launch-template --dry-run " + group,
		"launch -o json --count 2 --capacity-type spot " + group,
		"launch --dry-run " + group,
	} {
		t.Run(line, func(t *testing.T) {
			keysOf := func(c checkout) ([]string, int) {
				account := fakeaws.Start()
				defer account.Close()
				account.Capacity["spot"] = 1 // so that a launch has both instances and errors
				result := c.run(t, account.URL, "udgen", strings.Fields(line)...)
				var printed any
				if err := json.Unmarshal([]byte(result.stdout), &printed); err != nil {
					t.Fatalf("%s prints no JSON: %v\n%s", c, err, result.stderr)
				}
				return keyPaths("", printed), result.code
			}
			before, codeBefore := keysOf(released)
			now, codeNow := keysOf(current)
			wantKept(t, "JSON keys", 5, before, now)
			if codeBefore != codeNow {
				t.Errorf("the exit code was %d, and is %d", codeBefore, codeNow)
			}
		})
	}
}

func TestFindingCodes(t *testing.T) {
	codesOf := func(c checkout) (codes []string) {
		for _, match := range regexp.MustCompile(`Code = "(.+)"`).FindAllStringSubmatch(readFile(t, c.path("internal/diag/codes.go")), -1) {
			codes = append(codes, match[1])
		}
		return codes
	}
	wantKept(t, "finding codes", 80, codesOf(released), codesOf(current))
}
