package golden_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/golden"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	script     = "#!/bin/bash\necho hello\n"
	withSecret = "#!/bin/bash\nexport API_TOKEN=hunter2-Zq7\n"
	newSecret  = "#!/bin/bash\nexport API_TOKEN=hunter3-Zq7\n"
)

func plain(userData string) string { return inspect.GoldenHeader + "\n" + userData }

// masked is the file of a release that takes these pieces for the secrets.
func masked(userData string, secrets ...string) string {
	for _, piece := range secrets {
		userData = strings.Replace(userData, piece, secret.Placeholder, 1)
	}

	digest := sha256.Sum256([]byte(strings.Join(secrets, "\n")))
	return fmt.Sprintf("%s%s%.2x\n%s", inspect.GoldenHeader, inspect.MaskedMark, digest, userData)
}

// folder holds files by name.
type folder map[string]string

func (f folder) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range f {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readFolder(dir string) folder {
	found := folder{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		found[filepath.Base(path)] = string(content)
	}
	return found
}

func compare(t *testing.T, dir string, masks bool, groups ...golden.Group) []golden.Mismatch {
	t.Helper()
	mismatches, err := golden.Compare(dir, groups, golden.Options{IsWanted: func(int) bool { return true }, Masked: masks})
	if err != nil {
		t.Fatal(err)
	}
	return mismatches
}

// pair is the group web and its file, if it has one.
type pair struct {
	stored, userData string
	masks            bool
}

func (p pair) compare(t *testing.T) []golden.Mismatch {
	t.Helper()
	stored := folder{}
	if p.stored != "" {
		stored["web.golden"] = p.stored
	}
	return compare(t, stored.write(t), p.masks, golden.Group{Name: "web", Text: p.userData})
}

func TestStates(t *testing.T) {
	for name, c := range map[string]struct {
		pair
		want golden.State
	}{
		"equal":                   {pair{stored: plain(script), userData: script}, ""},
		"checked out with CRLF":   {pair{stored: strings.ReplaceAll(plain(script), "\n", "\r\n"), userData: script}, ""},
		"no file":                 {pair{userData: script}, golden.Missing},
		"another line":            {pair{stored: plain(script), userData: script + "true\n"}, golden.Changed},
		"user data with CRLF":     {pair{stored: plain(script), userData: strings.ReplaceAll(script, "\n", "\r\n")}, golden.Changed},
		"masked":                  {pair{stored: masked(withSecret, "hunter2-Zq7"), userData: withSecret}, ""},
		"another masked secret":   {pair{stored: masked(withSecret, "hunter2-Zq7"), userData: newSecret}, golden.Changed},
		"not yet masked":          {pair{stored: plain(withSecret), userData: withSecret, masks: true}, golden.StaleMasks},
		"more masked than is now": {pair{stored: masked(script, "hello"), userData: script}, golden.StaleMasks},
		"an old mask that hides a change": {
			pair{stored: masked(script, "hello"), userData: strings.Replace(script, "hello", "bye", 1)}, golden.Changed,
		},
		"masks with two readings": {pair{stored: masked("x=a:b:d\n", "a:b", "d"), userData: "x=a:b:d\n"}, golden.StaleMasks},
	} {
		var got golden.State
		for _, m := range c.compare(t) {
			got = m.State
		}
		if got != c.want {
			t.Errorf("%s: the state is %q, not %q", name, got, c.want)
		}
	}
}

func TestRulesOfAnUpdate(t *testing.T) {
	check := func(p pair) userdata.Findings { return golden.WarnOfNewSecrets(p.compare(t), nil) }
	expect.Rules(t, check, []expect.Rule[pair]{
		{
			Name:  "a secret in a plain file",
			Wrong: pair{userData: withSecret}, Want: "warning secret-in-golden", Says: "gets a secret",
			Right: pair{userData: withSecret, masks: true},
		},
		{
			Name:  "a value that loses its mask",
			Wrong: pair{stored: masked(script, "hello"), userData: script}, Want: "warning secret-in-golden:3", Says: "was masked",
			Right: pair{stored: masked(script, "hello"), userData: strings.Replace(script, "hello", "$(fetch)", 1)},
		},
	})
}

func TestRulesOfAComparison(t *testing.T) {
	check := func(p pair) userdata.Findings { return golden.WarnOfStoredSecrets(p.compare(t), nil) }
	expect.Rules(t, check, []expect.Rule[pair]{{
		Name:  "a secret that an old release did not mask",
		Wrong: pair{stored: masked(withSecret), userData: withSecret}, Want: "warning secret-in-golden", Says: "is not masked",
		Right: pair{stored: masked(script, "hello"), userData: script},
	}})
}

func TestALeftOverFileStaysIfInputWasSkipped(t *testing.T) {
	leftOvers := compare(t, folder{"old.golden": plain(script)}.write(t), false)
	check := func(input nodegroup.Input) userdata.Findings {
		toRemove, found := golden.SpareLeftOvers(leftOvers, input)
		if len(toRemove)+len(found) != 1 {
			t.Errorf("it removes %v, and says %v", toRemove, found)
		}
		return found
	}
	skipsKind := func(severity userdata.Severity) nodegroup.Input {
		return nodegroup.Input{Findings: userdata.Findings{{Severity: severity, Code: finding.KindSkipped}}}
	}

	expect.Rules(t, check, []expect.Rule[nodegroup.Input]{
		{Name: "a file", Wrong: nodegroup.Input{Skipped: 1}, Want: "warning file-skipped", Says: "is not removed"},
		{Name: "a kind", Wrong: skipsKind(userdata.Warning), Want: "warning file-skipped", Right: skipsKind(userdata.Note)},
	})
}

func TestUpdateRemovesOnlyItsOwnFilesAndKeepsTheMaskOfARenamedGroup(t *testing.T) {
	hidden := masked(withSecret, "hunter2-Zq7")
	dir := folder{"old.golden": hidden, "other.golden": "mine", "notes.txt": plain(script), ".udgen-1.tmp": ""}.write(t)

	if err := golden.Update(t.Context(), dir, compare(t, dir, false, golden.Group{Name: "new", Text: withSecret})); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "files", folder{"new.golden": hidden, "other.golden": "mine", "notes.txt": plain(script)}, readFolder(dir))
}

func TestAnUpdateThatFailsChangesNothing(t *testing.T) {
	before := folder{"old.golden": plain(script), "web.golden": plain("")}
	dir := before.write(t)
	mismatches := compare(t, dir, false, golden.Group{Name: "web", Text: script})

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := golden.Update(interrupted, dir, mismatches); !errors.Is(err, context.Canceled) {
		t.Errorf("an interruption gives %v", err)
	}

	unwritable := golden.Mismatch{Path: filepath.Join(dir, "missing", "a.golden"), State: golden.Missing}
	if err := golden.Update(t.Context(), dir, append(mismatches, unwritable)); err == nil {
		t.Error("a file that cannot be written is no error")
	}
	expect.Equal(t, "files", before, readFolder(dir))
}

func TestFileNames(t *testing.T) {
	digest := func(identity string) string { return fmt.Sprintf("-%.4x", sha256.Sum256([]byte(identity))) }
	mismatches := compare(t, t.TempDir(), false,
		golden.Group{Name: "web", File: "a.yaml"},
		golden.Group{Name: "gpu", File: "envs/prod/pools.yaml"},
		golden.Group{Name: "gpu", File: "envs/production/pools.yaml"},
		golden.Group{Name: "db", File: "envs/a.yaml"},
		golden.Group{Name: "db", File: "envs/a.json"},
		golden.Group{Name: "Batch"},
		golden.Group{Name: "batch"},
		golden.Group{Name: "../up"},
	)

	var names []string
	for _, m := range mismatches {
		names = append(names, strings.TrimSuffix(filepath.Base(m.Path), ".golden"))
	}
	expect.Equal(t, "names", []string{
		"web", "gpu.prod_pools", "gpu.production_pools", "db.a" + digest("a.yaml:db"), "db.a" + digest("a.json:db"),
		"Batch" + digest("Batch"), "batch" + digest("batch"), "_up" + digest("../up"),
	}, names)
}
