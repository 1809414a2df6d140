package conformance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/terraform/config"
)

// archives are the bodies of cloudinit_config blocks. The provider gzips and encodes unless it is told not to.
var archives = func() map[string]string {
	const plain = "gzip = false\nbase64_encode = false\n"
	part := func(arguments ...string) string { return "part {\n" + strings.Join(arguments, "\n") + "\n}\n" }
	script := part(`content = "#!/bin/sh\necho é\n"`, `content_type = "text/x-shellscript"`)

	return map[string]string{
		"defaults":         script,
		"long":             part(`content = join("\n", [for n in range(1000) : "echo ${md5(n)} ${n % 7}"])`) + script,
		"base64":           "gzip = false\n" + script,
		"nulls":            "gzip = null\nbase64_encode = null\nboundary = null\n" + script,
		"plain":            plain + script,
		"boundary":         plain + "boundary = \"//\"\n" + script + script,
		"spaced_boundary":  plain + "boundary = \"a b:c\"\n" + script,
		"no_type":          plain + part(`content = "a"`),
		"null_headers":     plain + part(`content = "a"`, `content_type = null`, `filename = null`, `merge_type = null`),
		"empty_headers":    plain + part(`content = "a"`, `filename = ""`, `merge_type = ""`),
		"all_headers":      plain + part(`content = "a"`, `content_type = "a/b"`, `filename = "a b"`, `merge_type = "list(append)"`),
		"quote_in_name":    plain + part(`content = "a"`, `filename = "a\"é"`),
		"empty_content":    plain + part(`content = ""`) + script,
		"blank_content":    plain + part(`content = " \n"`),
		"line_ends":        plain + part(`content = "a\r\nb\n\n"`) + part(`content = "\nc"`),
		"boundary_in_part": plain + part(`content = "a\n--MIMEBOUNDARY\nb"`),
		"number":           plain + part(`content = 1.50`),
	}
}()

func TestArchivesAreTheCloudinitProviders(t *testing.T) {
	useProviders(t)

	var source strings.Builder
	for name, body := range archives {
		fmt.Fprintf(&source, "data \"cloudinit_config\" %q {\n%s}\n", name, body)
		fmt.Fprintf(&source, "resource \"terraform_data\" %q {\ninput = data.cloudinit_config.%[1]s.rendered\n}\n", name)
	}
	folder := filepath.Dir(write(t, t.TempDir()+"/main.tf", source.String()))

	const filter = `[.resource_changes[] | {key: .address, value: .change.after.input}] | from_entries`
	var planned map[string]string
	check(t, json.Unmarshal([]byte(command(t, "jq", filter, planOfFolder(t, folder)).exits(t, 0)), &planned))
	equal(t, "archives in the plan", len(archives), len(planned))

	reader := config.NewReader(config.Options{
		Repository: files.System{}.RepositoryOf([]string{folder}, ""),
		Marks:      []string{"terraform_data"},
		Types:      []string{"terraform_data"},
	})
	read := map[string]string{}
	for _, resource := range reader.Read(folder).Resources {
		read[resource.Address] = resource.Get("input").String()
	}
	equal(t, "archives", planned, read)
}
