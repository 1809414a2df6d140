package manifest_test

import (
	"bytes"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func TestRulesForAFileThatIsNamed(t *testing.T) {
	system := files.System{FS: fstest.MapFS{
		"good":   {Data: []byte("kind: A\n")},
		"large":  {Data: make([]byte, tree.MaxFile+1)},
		"full":   {Data: bytes.Repeat([]byte("\n"), tree.MaxFile)},
		"latin1": {Data: []byte("kind: A\nname: caf\xe9\n")},
	}}
	read := func(path string) userdata.Findings {
		return manifest.Read(system, []string{path}, manifest.Options{})[0].Findings
	}

	expect.Rules(t, read, []expect.Rule[string]{
		{Name: "missing", Wrong: "absent", Want: "error file-unreadable", Says: "cannot read", Right: "good"},
		{Name: "too large", Wrong: "large", Want: "error limit", Says: "32 MiB", Right: "full"},
		{Name: "no UTF-8", Wrong: "latin1", Want: "error encoding:2", Says: "0xe9", Right: "good"},
	})
}

func TestWhichFilesOfADirectoryAreRead(t *testing.T) {
	folder := fstest.MapFS{}
	for name, content := range map[string]string{
		"marked.yaml":      "kind: Pool",
		"marked.txt":       "kind: Pool",
		"unmarked.yaml":    "kind: Other\nname: [",
		"far.yaml":         "kind: Other\nthe-name-of-a-long-key: Pool",
		"broken.yaml":      "kind: Pool\nname: [",
		"weak.yaml":        "endpoint: a",
		"weak-broken.yaml": "endpoint: [",
		"chart.yaml":       "kind: Pool\nname: '{{ .Values.name }}'",
		"script.yaml":      "kind: Pool\nuserData: docker ps --format '{{ .Names }}'",
		"flux.yaml":        "kind: Pool\nlabels:\n  a: b\n  ${MORE}\n",
		"main.tf":          "kind: Pool",
		"pool.j2":          "kind: Pool",
	} {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	marks := []manifest.Mark{{Text: "Pool", After: "kind"}, {Text: "endpoint", Weak: true}}

	var got []string
	for _, file := range manifest.Read(files.System{FS: folder}, []string{".", "marked.yaml"}, manifest.Options{Marks: marks}) {
		got = append(got, fmt.Sprintf("%s: %d documents, %d errors, template %q",
			file.Name, len(file.Documents), len(file.Findings), file.Template))
	}

	expect.Equal(t, "files", []string{
		`broken.yaml: 0 documents, 1 errors, template ""`,
		`chart.yaml: 0 documents, 0 errors, template "Helm"`,
		`flux.yaml: 0 documents, 0 errors, template "template"`,
		`main.tf: 0 documents, 0 errors, template "Terraform"`,
		`marked.yaml: 1 documents, 0 errors, template ""`,
		`pool.j2: 0 documents, 0 errors, template "template"`,
		`script.yaml: 1 documents, 0 errors, template ""`,
		`weak.yaml: 1 documents, 0 errors, template ""`,
	}, got)
}

func TestListsAreOpened(t *testing.T) {
	file := manifest.Parse("a", "[{kind: A}]\n---\n{kind: List, items: [{kind: B}]}\n---\n{kind: CList, items: [{name: c}]}\n---\ntext")

	var kinds []string
	for _, root := range file.Documents {
		kinds = append(kinds, root.Get("kind").String())
	}
	expect.Equal(t, "kinds", []string{"A", "B", "C"}, kinds)
}
