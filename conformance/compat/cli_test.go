package compat

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/fakeaws"
)

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z-]+) +[A-Z]`)
	// commandSection is a heading with commands below it.
	commandSection = regexp.MustCompile(`(?m)^[A-Z][\w ]+:\n(  [a-z-]+ +[A-Z].*\n)+\n`)
	flagLine       = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z0-9-]+)(?: ([a-z0-9]+(?:\|[a-z0-9]+)+))?`)
)

// commandLines lists a command with its flags and their choices, and the same for those below it.
func commandLines(t *testing.T, c checkout, program string, words ...string) []string {
	help := c.run(t, noAWS, program, append(words, "--help")...).stdout
	if strings.Contains(help, "udgen help group-flags") {
		help += c.run(t, noAWS, program, "help", "group-flags").stdout
	}

	command := strings.Join(append([]string{program}, words...), " ")
	lines := []string{command}
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		lines = append(lines, command+" "+flag[2], command+" "+flag[1])
		for choice := range strings.SplitSeq(flag[3], "|") {
			lines = append(lines, command+" "+flag[2]+" "+choice)
		}
	}

	for _, section := range commandSection.FindAllString(help, -1) {
		for _, name := range commandLine.FindAllStringSubmatch(section, -1) {
			lines = append(lines, commandLines(t, c, program, append(words, name[1])...)...)
		}
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for program, least := range map[string]int{"udgen": 1000, "kubectl-udgen": 100} {
			wantKept(t, "commands and flags", least, commandLines(t, r.own(), program), commandLines(t, r.current(), program))
		}
	})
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

// jsonKeysOf runs commands that are joined by " ; " in a new account, and returns the keys that the last prints.
// INSTANCE stands for an instance that an earlier one has launched, and FILE for a temporary file.
func jsonKeysOf(t *testing.T, c checkout, commands string) (keys []string, exitCode int) {
	account := fakeaws.Start()
	defer account.Close()
	account.Capacity["spot"] = 1 // so that a launch has both instances and errors
	file := filepath.Join(t.TempDir(), "file")

	var result outcome
	for line := range strings.SplitSeq(commands, " ; ") {
		line = strings.NewReplacer("INSTANCE", lo.FirstOrEmpty(account.Instances()), "FILE", file).Replace(line)
		result = c.run(t, account.URL, "udgen", strings.Fields(line)...)
	}

	var printed any
	if err := json.Unmarshal([]byte(result.stdout), &printed); err != nil {
		t.Fatalf("%s prints no JSON: %v\n%s", c, err, result.stderr)
	}
	return keyPaths("", printed), result.code
}

func TestJSONKeysAndExitCodes(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, commands := range r.jsonCommands {
			t.Run(commands, func(t *testing.T) {
				before, codeBefore := jsonKeysOf(t, r.own(), commands)
				now, codeNow := jsonKeysOf(t, r.current(), commands)

				wantKept(t, "JSON keys", 5, before, now)
				if codeBefore != codeNow {
					t.Errorf("the exit code was %d, and is %d", codeBefore, codeNow)
				}
			})
		}
	})
}

func codesOf(t *testing.T, c checkout) (codes []string) {
	// The file's folder has changed since the first releases.
	files, _ := filepath.Glob(c.path("internal/*/codes.go"))
	if len(files) != 1 {
		t.Fatalf("the codes are in %v", files)
	}

	for _, match := range regexp.MustCompile(`Code = "(.+)"`).FindAllStringSubmatch(readFile(t, files[0]), -1) {
		codes = append(codes, match[1])
	}
	return codes
}

func TestFindingCodes(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		wantKept(t, "finding codes", 80, codesOf(t, r.own()), codesOf(t, r.current()))
	})
}
