//go:build unix

package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/terraform/config"
)

// checkOut writes a repository beside a folder that is no part of it, and enters the repository.
func checkOut(t *testing.T, source string, links map[string]string) *config.Reader {
	t.Helper()
	top := t.TempDir()

	for name, content := range (tree{
		"outside/f": "secret", "outside/a.tf": using(`"secret"`), "outside/v": `v = "secret"`,
		"repo/.git/config": "secret", "repo/shared/f": "inside",
		"repo/root/a.tf": fmt.Sprintf("%s\nlocals { top = %q }", source, top),
	}) {
		path := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}

	t.Chdir(filepath.Join(top, "repo"))
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join("root", name)); err != nil {
			t.Fatal(err)
		}
	}
	return readerOf(files.System{}.RepositoryOf([]string{"root"}, ""))
}

func TestAFunctionReadsOnlyTheRepository(t *testing.T) {
	links := map[string]string{"in": "../shared/f", "out": "../../outside/f", "folder": "../../outside", "git": "../.git/config"}

	for expression, want := range map[string]string{
		`file("../shared/f")`:                   "inside",
		`file("${local.top}/repo/shared/f")`:    "inside",
		`file("in")`:                            "inside",
		`try(file("missing"), "none")`:          "none",
		`file("../../outside/f")`:               "${file(...)}",
		`file("${local.top}/outside/f")`:        "${file(...)}",
		`file("out")`:                           "${file(...)}",
		`file("folder/f")`:                      "${file(...)}",
		`file("../.git/config")`:                "${file(...)}",
		`file("git")`:                           "${file(...)}",
		`try(file("../../outside/no"), "none")`: "${file(...)}",
		`filebase64("out")`:                     "${filebase64(...)}",
		`templatefile("out", {})`:               "${templatefile(...)}",
		`fileexists("../../outside/no")`:        "${fileexists(...)}",
		`fileset("../../outside", "*")`:         "${fileset(...)}",
		`fileset(".", "../../outside/*")`:       "${fileset(...)}",
		`fileset(".", "folder/*")`:              "${fileset(...)}",
		`fileset("..", "*/folder/*")`:           "[]",
		`fileset("..", "**/{config,f}")`:        "[shared/f]",
	} {
		if got := spelled(xOf(t, checkOut(t, using(expression), links).Read("root"))); got != want {
			t.Errorf("%s: want %s, got %s", expression, want, got)
		}
	}
}

func TestNoSourceOrValuesAreReadThroughALinkThatLeadsOut(t *testing.T) {
	links := map[string]string{"b.tf": "../../outside/a.tf", "terraform.tfvars": "../../outside/v"}
	c := checkOut(t, using("var.v")+`variable "v" {}`, links).Read("root")

	if got := spelled(xOf(t, c)); got != "${var.v}" || len(c.BrokenSources) != 1 || len(c.BrokenVarFiles) != 1 {
		t.Errorf("x is %s, and broken are %v and %v", got, c.BrokenSources, c.BrokenVarFiles)
	}
}

func TestTheUsersOwnFileOfValuesMayBeAnywhere(t *testing.T) {
	reader := checkOut(t, using("var.v")+`variable "v" {}`, nil)
	reader.VarFiles = []string{"../outside/v"}

	if got := xOf(t, reader.Read("root")).Text; got != "secret" {
		t.Errorf("x is %s", got)
	}
}

func TestNoModuleIsReadOutsideTheRepository(t *testing.T) {
	for source, want := range map[string]string{
		"../../outside": "is outside the repository",
		"./folder":      "is outside the repository",
		"../.git":       "is outside the repository",
		"../shared":     "is missing or empty",
	} {
		c := checkOut(t, calling(source), map[string]string{"folder": "../../outside"}).Read("root")
		if len(c.Resources) > 0 || len(c.Calls) != 1 || c.Calls[0].WhyUnread != want {
			t.Errorf("%s: resources %v, calls %v", source, c.Resources, c.Calls)
		}
	}
}

func TestAModuleThatCallsItselfThroughLinksIsRefused(t *testing.T) {
	reader := checkOut(t, using("1")+calling("./a")+`module "b" { source = "./b" }`, map[string]string{"a": ".", "b": "."})

	roots := reader.Roots([]string{"root/a.tf"})
	if len(roots) != 1 || reader.Read(roots[0]).Refusal() == nil {
		t.Errorf("the roots are %q, with no refusal", roots)
	}
}
