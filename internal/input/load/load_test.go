package load_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

// fleet is a whole kind of input, for a tool that does not exist. Its documents are {kind: Fleet, name: NAME, role: ROLE}.
var fleet = load.Kind{
	Marks:  []manifest.Mark{{Text: "Fleet"}},
	Claims: func(d *manifest.Document) bool { return d.Kind() == "Fleet" },
	NewReader: func(run *load.Run) load.Reader {
		return func(_ *finding.Report, d *manifest.Document) {
			run.AddGroup(func() *group.Group { return readFleet(d) })
		}
	},
}

func readFleet(d *manifest.Document) *group.Group {
	g := group.New(d.Root.Get("name").String(), d.File, group.Plain{})
	g.From(d.File, d.Root)
	g.AllowPlaceholders(group.IgnorePlaceholders) // which a real kind leaves to the command

	g.Config.Family = userdata.AL2023
	g.Config.Labels = map[string]string{"role": d.Root.Get("role").String()}
	g.From(d.File, d.Root.Get("role"), "labels")
	return g
}

// folder maps the names of files to their contents.
type folder map[string]string

func (f folder) load(paths ...string) load.Result {
	system := fstest.MapFS{}
	for name, content := range f {
		system[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return load.Paths([]load.Kind{fleet}, paths, load.Options{System: files.System{FS: system}, AllowsVariables: true})
}

const web = "kind: Fleet\nname: web\n"

func TestANewKindGetsEveryCheckAndItsHoles(t *testing.T) {
	read := folder{"a.yaml": web + "role: not valid\n", "b.yaml": web + "role: $ROLE\n"}.load(".")
	all, unknown := group.Validate(read.Groups, read.Findings)

	expect.Findings(t, all, []string{"error label-invalid:3"}, "a.yaml:3:1")
	expect.Equal(t, "unknown", []string{"ROLE"}, unknown)
	expect.Equal(t, "names", "a.yaml:web b.yaml:web", read.Groups[0].ID()+" "+read.Groups[1].ID())
}

func TestRulesForAFile(t *testing.T) {
	check := func(content string) userdata.Findings { return folder{"a.yaml": content}.load("a.yaml").Findings }

	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "empty", Wrong: " \n", Want: "error file-unreadable", Says: "this is empty", Right: web},
		{Name: "another kind", Wrong: "kind: Pod", Want: "error no-group", Says: "apiVersion and kind", Right: "kind: Pod\n---\n" + web},
		{Name: "one name twice", Wrong: web + "---\n" + web, Want: "error ambiguous:5", Says: `two groups called "web"`,
			Right: web + "---\nkind: Fleet\nname: db\n"},
	})
}

func TestATemplateIsSkippedWithTheCommandThatExpandsIt(t *testing.T) {
	const helm = "kind: Fleet\nname: {{ .Values.name }}\n"
	check := func(name string) userdata.Findings {
		content := web
		if strings.HasSuffix(name, ".yaml") {
			content = helm
		}
		return folder{"a.yaml": web, name: content}.load(".").Findings
	}

	const skipped = "warning file-skipped"
	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "chart", Wrong: "my chart/templates/a/b.yaml", Want: skipped, Says: "helm template 'my chart' | udgen", Right: "b.yml"},
		{Name: "Terraform", Wrong: "main.tf", Want: skipped, Says: "terraform show -json", Right: "b.yml"},
		{Name: "other", Wrong: "b.j2", Want: skipped, Says: "with its own tool", Right: "b.yml"},
	})
}

func TestARunThatOnlySkippedFilesHasFailed(t *testing.T) {
	read := folder{"main.tf": web}.load(".")

	expect.Findings(t, read.Findings, []string{"warning file-skipped", "error no-group"}, "follow the hints")
	expect.Equal(t, "counts", "0 read, 1 skipped", fmt.Sprintf("%d read, %d skipped", read.Files, read.Skipped))
}

func TestARunTakes50000Groups(t *testing.T) {
	check := func(count int) userdata.Findings {
		many := load.Kind{NewReader: func(run *load.Run) load.Reader {
			for range count - 1 {
				run.AddGroup(func() *group.Group { return nil })
			}
			run.AddGroup(func() *group.Group { return &group.Group{} })
			return nil
		}}
		return load.Paths([]load.Kind{many}, nil, load.Options{}).Findings
	}

	expect.Rules(t, check, []expect.Rule[int]{{Name: "one more", Wrong: 50_001, Want: "error limit", Says: "50,000", Right: 50_000}})
}
