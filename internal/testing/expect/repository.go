package expect

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// LoadRepository is [Files.Load] with every form of input.
func (files Files) LoadRepository() nodegroup.Input {
	return files.LoadWith(nodegroup.Options{Terraform: &nodegroup.TerraformOptions{}, GitOps: true}, ".")
}

// With is a copy that has some more files, or other contents for some.
func (files Files) With(more Files) Files { return lo.Assign(files, more) }

// Replacing is a copy in which each file has one text in the place of another.
func (files Files) Replacing(old, replacement string) Files {
	return lo.MapValues(files, func(content, _ string) string { return strings.ReplaceAll(content, old, replacement) })
}

// Report has a line for each error and warning of a repository, and then its groups. said has all the messages and hints.
func (files Files) Report() (report, said string) {
	input := files.LoadRepository()

	var lines []string
	for _, f := range present.Tidy(input.Validate()) {
		said += f.Error() + "\n" + f.Hint + "\n"
		if f.Severity != userdata.Note {
			lines = append(lines, briefWithPlaces(f))
		}
	}

	ids := lo.Map(input.Groups, func(g *nodegroup.Group, _ int) string { return g.ID() })
	return strings.Join(append(lines, "groups: "+strings.Join(ids, ", ")), "\n"), said
}

func briefWithPlaces(f userdata.Finding) string {
	brief := fmt.Sprintf("%s %s %s:%d", f.Severity, f.Code, f.File, f.Line)
	for _, other := range f.Related {
		brief += fmt.Sprintf(" see %s:%d", other.File, other.Line)
	}
	if len(f.Inputs) > 0 {
		brief += " in " + strings.Join(f.Inputs, ", ")
	}
	return brief
}

// Repository is one row of a table of repositories.
type Repository struct {
	Name  string
	Files Files
	// Want is the [Files.Report], and Says a piece of some finding's message or hint.
	Want, Says string
}

// Repositories runs a table.
func Repositories(t *testing.T, rows []Repository) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			report, said := row.Files.Report()
			if report != row.Want || !strings.Contains(said, row.Says) {
				t.Errorf("want, saying %q:\n%s\ngot:\n%s\nwhich says:\n%s", row.Says, row.Want, report, said)
			}
		})
	}
}
