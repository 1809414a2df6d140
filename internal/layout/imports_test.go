package layout

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
)

const module = "github.com/udgen/udgen/"

func goTool(t *testing.T, environment []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env, command.Stderr = sample.Root(), append(os.Environ(), environment...), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, &stderr)
	}
	return string(output)
}

// neverImports maps a pattern for packages to one for what they may not link, however indirectly.
var neverImports = map[string]string{
	`userdata`: `.*(aws|k8s\.io|cobra|pflag|cel-go).*|net|crypto/x509|os/exec|internal/files`,

	`internal/family(/.*)?|internal/archive`: `userdata`,
	`internal/family/[^/]+`:                  `internal/family/.+`,
	`internal/format/.*`:                     `internal/(family.*|archive|karpenter)|userdata|launchspec|nodegroup`,

	`internal/karpenter|amifamily|launchtemplate`: `nodegroup`,
	`launchspec|nodegroup`:                        `github.com/aws/.*`,

	`compare|internal/(diff|convert|golden|inspect|tolerations|doctor)`: `internal/cli|.*cobra`,
}

func TestImports(t *testing.T) {
	listing := goTool(t, nil, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	for importers, forbidden := range neverImports {
		isImporter, isForbidden := regexp.MustCompile("^("+importers+")$"), regexp.MustCompile("^("+forbidden+")$")
		matched := false
		for line := range strings.Lines(strings.ReplaceAll(listing, module, "")) {
			packages := strings.Fields(line)
			if !isImporter.MatchString(packages[0]) {
				continue
			}
			matched = true
			for _, dependency := range packages[1:] {
				if isForbidden.MatchString(dependency) {
					t.Errorf("%s links %s", packages[0], dependency)
				}
			}
		}
		if !matched {
			t.Errorf("no package matches %s", importers)
		}
	}
}

func TestTheRootModuleNamesNoKubernetesModule(t *testing.T) {
	if goMod := goTool(t, nil, "mod", "edit", "-print"); strings.Contains(goMod, "k8s.io") || !strings.Contains(goMod, "cobra") {
		t.Errorf("go.mod:\n%s", goMod)
	}
}

func TestNodegroupBuildsForTheBrowser(t *testing.T) {
	goTool(t, []string{"GOOS=js", "GOARCH=wasm"}, "build", "./nodegroup")
}
