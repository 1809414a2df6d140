package compat

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/udgen/udgen/internal/testing/fakeaws"
)

const cluster = "examples/cluster.json"

// storedInput is one of a release's inputs, with the golden folder that the release wrote for it.
type storedInput struct {
	release
	path, folder string
	groups       []string
}

func (s storedInput) goldenFile(group string) string { return filepath.Join(s.folder, group+".golden") }

func eachInput(t *testing.T, test func(t *testing.T, s storedInput)) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, path := range r.inputs {
			t.Run(path, func(t *testing.T) { test(t, storeGoldens(t, r, path)) })
		}
	})
}

func storeGoldens(t *testing.T, r release, path string, flags ...string) storedInput {
	s := storedInput{release: r, path: path, folder: t.TempDir()}
	r.own().udgen(t, noAWS, append([]string{"golden", path, cluster, "--dir", s.folder, "--update"}, flags...)...)

	files, err := os.ReadDir(s.folder)
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden files: %v", err)
	}
	for _, file := range files {
		s.groups = append(s.groups, strings.TrimSuffix(file.Name(), ".golden"))
	}
	return s
}

func TestGoldenFolders(t *testing.T) {
	eachInput(t, func(t *testing.T, s storedInput) {
		for _, group := range s.groups {
			path := s.goldenFile(group)
			check(t, os.WriteFile(path, []byte(s.corrected(readFile(t, path))), 0o600))
		}
		s.current().udgen(t, noAWS, "golden", s.path, cluster, "--dir", s.folder)
	})
}

// A release may have masked more or less than this checkout would. Its files must pass all the same, and still see a change.
func TestMaskedGoldenFolders(t *testing.T) {
	groups := readFile(t, "testdata/secrets.yaml")
	eachRelease(t, func(t *testing.T, r release) {
		if !r.masksSecrets {
			return
		}
		input := filepath.Join(t.TempDir(), "groups.yaml")
		check(t, os.WriteFile(input, []byte(groups), 0o600))
		s := storeGoldens(t, r, input, "--mask-secrets")
		golden := []string{"golden", input, cluster, "--dir", s.folder}

		r.current().udgen(t, noAWS, golden...)
		r.current().udgen(t, noAWS, append(golden, "--mask-secrets")...)

		for _, change := range [][2]string{{"Made-up-7", "Made-up-8"}, {"chrony", "telnet"}} {
			check(t, os.WriteFile(input, []byte(strings.ReplaceAll(groups, change[0], change[1])), 0o600))
			result := r.current().run(t, noAWS, "udgen", golden...)
			if changed := strings.Count(result.stdout, "changed: "); result.code != 1 || changed != len(s.groups) {
				t.Errorf("with %s, %d of %d files have changed:\n%s%s", change[1], changed, len(s.groups), result.stdout, result.stderr)
			}
		}
	})
}

// The release's convert writes each group anew, with every document inline.
func TestNodeGroupFiles(t *testing.T) {
	eachInput(t, func(t *testing.T, s storedInput) {
		for _, group := range s.groups {
			path := filepath.Join(s.folder, group+".yaml")
			check(t, os.WriteFile(path, []byte(s.own().udgen(t, noAWS, "convert", s.path, "-f", cluster, "--name", group)), 0o600))

			want := s.corrected(s.own().udgen(t, noAWS, "render", path))
			if difference := cmp.Diff(want, s.current().udgen(t, noAWS, "render", path)); difference != "" {
				t.Errorf("%s (-released +current):\n%s", group, difference)
			}
		}
	})
}

// A dry run shows the template's tags, and the digest in its description.
func TestTemplateDigests(t *testing.T) {
	eachInput(t, func(t *testing.T, s storedInput) {
		for _, group := range s.groups {
			if stored := readFile(t, s.goldenFile(group)); s.corrected(stored) != stored {
				continue // its digest is meant to change
			}
			args := []string{
				"create-launch-template", s.path, cluster, "--name", group, "--dry-run", "--target", "self-managed",
				"--ami", "ami-01", "--security-group", "sg-01", "--instance-profile", "nodes",
			}

			want := s.own().udgen(t, noAWS, args...)
			difference := cmp.Diff(want, s.current().udgen(t, noAWS, args...))
			if difference != "" || !strings.Contains(want, "VersionDescription") {
				t.Errorf("%s (-released +current):\n%s", group, difference)
			}
		}
	})
}

func TestTemplatesAndInstancesAreStillOurs(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		account := fakeaws.Start()
		defer account.Close()
		r.own().udgen(t, account.URL, strings.Fields("launch "+launchFlags)...)

		said := r.current().udgen(t, account.URL, strings.Fields("create-launch-template "+launchFlags)...)
		if !strings.HasPrefix(said, "unchanged ") {
			t.Errorf("the release's template is not taken as it is: %s", said)
		}

		r.current().udgen(t, account.URL, slices.Concat([]string{"terminate", "--yes"}, account.Instances())...)
		r.current().udgen(t, account.URL, "delete-launch-template", "--yes", "udgen/prod/default")
		if len(account.Instances())+len(account.Versions()) > 0 {
			t.Errorf("left: %v and %v", account.Instances(), account.Versions())
		}
	})
}
