package baseline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/baseline"
	"github.com/udgen/udgen/userdata"
)

type sameNames struct{}

func (sameNames) Name(file string) string            { return file }
func (sameNames) AsInWorkTree(message string) string { return message }

const fault = "labels: {kubernetes.io/role: a}"

// named has its fields on line 5.
func named(name, fields string) string {
	return "apiVersion: udgen/v1\nkind: NodeGroup\nname: " + name + "\nfamily: AL2023\n" + fields + "\n"
}

func withKeys(keys string) expect.Files {
	return expect.Files{"main.tf": `resource "aws_eks_node_group" "a" {
  for_each = toset([` + keys + `])
  labels   = { "kubernetes.io/role" = "a" }
}`}
}

func TestWhichFindingsAreNew(t *testing.T) {
	type files = expect.Files
	web, healthy := named("web", fault), named("batch", "")
	large := func(size int) files {
		return files{"a.yaml": named("web", "userData: |\n  #!/bin/sh\n  "+lo.RandomString(size, lo.LettersCharset))}
	}

	for name, row := range map[string]struct {
		before, today files
		want          string
	}{
		"its line has moved":   {files{"a.yaml": web}, files{"a.yaml": "# web\n" + web}, ""},
		"its line is edited":   {files{"a.yaml": web}, files{"a.yaml": named("web", fault+" # old")}, ""},
		"its file has moved":   {files{"a.yaml": web}, files{"b.yaml": web}, ""},
		"its group is renamed": {files{"a.yaml": web}, files{"a.yaml": named("edge", fault)}, ""},
		"its size has changed": {large(40_000), large(30_000), ""},

		"a copy":        {files{"b.yaml": web}, files{"a.yaml": named("edge", fault), "b.yaml": web}, "a.yaml:5"},
		"another fault": {files{"a.yaml": web}, files{"a.yaml": named("web", "labels: {kubernetes.io/team: a}")}, "a.yaml:5"},
		"it has gone to a group that was healthy": {
			files{"a.yaml": web, "b.yaml": healthy}, files{"b.yaml": named("batch", fault)}, "b.yaml:5",
		},
		"it has spread to one more group": {withKeys(`"dev"`), withKeys(`"dev", "prod"`), "main.tf:3"},
		"it has left one of two":          {withKeys(`"dev", "prod"`), withKeys(`"dev"`), ""},
		"it has become an error": {
			files{"a.yaml": named("web", "kubeletFlags: [--containerd=a]\ncluster: {kubernetesVersion: '1.36'}")},
			files{"a.yaml": named("web", "kubeletFlags: [--containerd=a]\ncluster: {kubernetesVersion: '1.37'}")}, "a.yaml:5",
		},
	} {
		before, today := row.before.LoadRepository(), row.today.LoadRepository()
		errors := lo.Filter(today.Validate(), func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error })
		if len(errors) == 0 {
			t.Fatalf("%s: there is no error", name)
		}

		old := baseline.Find(baseline.Side{Input: before}, baseline.Side{Input: today}, sameNames{}, group.Validating)
		places := lo.Map(lo.Reject(errors, old.Has), func(f userdata.Finding, _ int) string { return fmt.Sprint(f.File, ":", f.Line) })
		expect.Equal(t, name, row.want, strings.Join(lo.Uniq(places), " "))
	}
}
