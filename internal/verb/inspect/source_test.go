package inspect_test

import (
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	header = "apiVersion: udgen/v1\nkind: NodeGroup\nname: web\n"
	hello  = "#!/bin/sh\necho hello\n"
)

func TestIsManifest(t *testing.T) {
	for _, manifest := range []string{
		header,
		"# a comment\napiVersion: 'karpenter.sh/v1'\n",
		`{"apiVersion": "karpenter.k8s.aws/v1"}`,
		"\ufeffapiVersion: eksctl.io/v1alpha5\n",
		`{"format_version":"1.2","terraform_version":"1.11.5","planned_values":{}}`,
	} {
		expect.Equal(t, manifest, true, inspect.IsManifest(manifest))
	}

	for _, data := range []string{
		"",
		"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n",
		"#!/bin/sh\ncat <<END\n" + header + "END\n",
		"<powershell>\n" + header,
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n" + header,
		inspect.GoldenHeader + "\n[settings]\nmotd = '''\n" + header + "'''",
	} {
		expect.Equal(t, data, false, inspect.IsManifest(data))
	}
}

func loadPath(path string, stdin io.Reader) (nodegroup.Input, error) {
	return nodegroup.Load([]string{path}, nodegroup.Options{Stdin: stdin})
}

// save writes a file in a folder of its own.
func save(t *testing.T, name, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadLoadsGroupsFromAFolderAFileOrAPipe(t *testing.T) {
	file := save(t, "web.yaml", header)

	for _, path := range []string{filepath.Dir(file), file, "-"} {
		source, err := inspect.Read(path, strings.NewReader(header), loadPath)
		if err != nil || source.Node != nil || len(source.Input.Groups) != 1 {
			t.Errorf("%s gives %+v and %v", path, source, err)
		}
	}
}

func TestReadUnwrapsUserData(t *testing.T) {
	for _, c := range []struct{ content, mask string }{
		{hello, ""},
		{base64.StdEncoding.EncodeToString([]byte(hello)), ""},
		{inspect.GoldenHeader + "\n" + hello, ""},
		{inspect.GoldenHeader + inspect.MaskedMark + "1a2b\n" + hello, "1a2b"},
	} {
		source, err := inspect.Read("-", strings.NewReader(c.content), loadPath)
		if err != nil || source.Node.Text != hello || source.Mask != c.mask {
			t.Errorf("%q gives %+v and %v", c.content, source, err)
		}
	}
}

func TestReadingRules(t *testing.T) {
	fits := save(t, "fits.sh", hello)
	readFile := func(path string) userdata.Findings {
		_, err := inspect.ReadFile(path, nil, len(hello))
		findings, _ := errors.AsType[userdata.Findings](err)
		return findings
	}

	expect.Rules(t, readFile, []expect.Rule[string]{
		{Name: "no such file", Wrong: fits + ".gone", Want: "error file-unreadable", Says: "fits.sh.gone", Right: fits},
	})
}

func TestDataThatCannotBeUnwrappedIsAnError(t *testing.T) {
	node, err := inspect.Data("cut.gz", "\x1f\x8b\x08", userdata.Host{})
	if err == nil || node.Text != "" || node.Findings[0].File != "cut.gz" {
		t.Errorf("got %+v and %v", node, err)
	}
}
