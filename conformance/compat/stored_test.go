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

// corrected applies the changes to rendered bytes that docs/compatibility.md lists.
var corrected = strings.NewReplacer(
	"systemctl start --no-block udgen-post", "systemctl start --no-block --job-mode=ignore-requirements udgen-post",
).Replace

const cluster = "examples/cluster.json"

// releasedInputs are the release's own groups of every family and target.
var releasedInputs = []string{
	"testdata/render", "examples/al2", "examples/al2023", "examples/bottlerocket", "examples/windows", "examples/custom",
	"examples/karpenter", "examples/terraform/asg", "conformance/testdata/every-launch-field.yaml",
}

// eachInput has the release write a golden folder for each input, which also names its groups.
func eachInput(t *testing.T, test func(t *testing.T, input, folder string, groups []string)) {
	for _, input := range releasedInputs {
		t.Run(input, func(t *testing.T) {
			folder := t.TempDir()
			released.udgen(t, noAWS, "golden", input, cluster, "--dir", folder, "--update")
			files, err := os.ReadDir(folder)
			if err != nil || len(files) == 0 {
				t.Fatalf("no golden files: %v", err)
			}
			var groups []string
			for _, file := range files {
				groups = append(groups, strings.TrimSuffix(file.Name(), ".golden"))
			}
			test(t, input, folder, groups)
		})
	}
}

func TestGoldenFolders(t *testing.T) {
	eachInput(t, func(t *testing.T, input, folder string, groups []string) {
		for _, group := range groups {
			path := filepath.Join(folder, group+".golden")
			check(t, os.WriteFile(path, []byte(corrected(readFile(t, path))), 0o600))
		}
		current.udgen(t, noAWS, "golden", input, cluster, "--dir", folder)
	})
}

// The release's convert writes each group anew, with every document inline.
func TestNodeGroupFiles(t *testing.T) {
	eachInput(t, func(t *testing.T, input, folder string, groups []string) {
		for _, group := range groups {
			path := filepath.Join(folder, group+".yaml")
			check(t, os.WriteFile(path, []byte(released.udgen(t, noAWS, "convert", input, "-f", cluster, "--name", group)), 0o600))
			want := corrected(released.udgen(t, noAWS, "render", path))
			if difference := cmp.Diff(want, current.udgen(t, noAWS, "render", path)); difference != "" {
				t.Errorf("%s (-released +current):\n%s", group, difference)
			}
		}
	})
}

// A dry run shows the template's tags, and the digest in its description.
func TestTemplateDigests(t *testing.T) {
	eachInput(t, func(t *testing.T, input, folder string, groups []string) {
		for _, group := range groups {
			if stored := readFile(t, filepath.Join(folder, group+".golden")); corrected(stored) != stored {
				continue // its digest is meant to change
			}
			args := []string{
				"create-launch-template", input, cluster, "--name", group, "--dry-run", "--target", "self-managed",
				"--ami", "ami-01", "--security-group", "sg-01", "--instance-profile", "nodes",
			}
			want := released.udgen(t, noAWS, args...)
			if difference := cmp.Diff(want, current.udgen(t, noAWS, args...)); difference != "" ||
				!strings.Contains(want, "VersionDescription") {
				t.Errorf("%s (-released +current):\n%s", group, difference)
			}
		}
	})
}

func TestTemplatesAndInstancesAreStillOurs(t *testing.T) {
	account := fakeaws.Start()
	defer account.Close()
	group := strings.Fields("--family AL2023 --cluster-name prod --instance-type m5.large --subnet subnet-0a1 --instance-profile nodes")
	released.udgen(t, account.URL, append([]string{"launch"}, group...)...)
	if said := current.udgen(t, account.URL, append([]string{"create-launch-template"}, group...)...); !strings.HasPrefix(said,
		"unchanged ") {
		t.Errorf("the release's template is not taken as it is: %s", said)
	}
	current.udgen(t, account.URL, slices.Concat([]string{"terminate", "--yes"}, account.Instances())...)
	current.udgen(t, account.URL, "delete-launch-template", "--yes", "udgen/prod/default")
	if len(account.Instances())+len(account.Versions()) > 0 {
		t.Errorf("left: %v and %v", account.Instances(), account.Versions())
	}
}
