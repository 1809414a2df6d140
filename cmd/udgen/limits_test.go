package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/sample"
)

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("y\n"), len(p))), nil }

type limitCase struct {
	name, command, says string
	input               func() io.Reader
}

func limitCases() []limitCase {
	const asUserData, asInput = "render --family AL2023 --user-data -", "validate -f -"
	fixed := func(s string) func() io.Reader { return func() io.Reader { return strings.NewReader(s) } }
	// A large input is made only when it is read, as a child's peak memory starts from its parent's.
	repeated := func(head, piece string, times int, tail string) func() io.Reader {
		return func() io.Reader {
			chunk := strings.Repeat(piece, 1<<10)
			readers := lo.Times(times>>10, func(int) io.Reader { return strings.NewReader(chunk) })
			return io.MultiReader(strings.NewReader(head), io.MultiReader(readers...), strings.NewReader(tail))
		}
	}
	forever := func() io.Reader { return endless{} }
	bomb := fixed(strings.Repeat(packing.Gzip(strings.Repeat("\n", 8<<20)), 100)) // 800 MB
	aliases, encoded, nested := "a0: &a0 [x, x]\n", "#!/bin/sh\ndate\n", sample.ScriptPart("", "#!/bin/sh\n")
	for n := 1; n < 60; n++ {
		aliases += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", n, n, n-1, n-1)
	}
	for n := range 10 {
		encoded = base64.StdEncoding.EncodeToString([]byte(encoded))
		nested = fmt.Sprintf("Content-Type: multipart/mixed; boundary=B%d\n\n--B%d\n%s\n--B%d--\n", n, n, nested, n)
	}
	return []limitCase{
		{"gzip bomb", "inspect", "1 MiB", bomb},
		{"gzip bomb as user data", asUserData, "1 MiB", bomb},
		{"endless user data", "inspect", "1 MiB", forever},
		{"endless input", asInput, "32 MiB", forever},
		{"alias bomb", asInput, "32 MiB", fixed(aliases)},
		{"alias bomb in a cloud-config", asUserData, "32 MiB", fixed("#cloud-config\n" + aliases)},
		{"alias bomb of tiny values", asInput, "32 MiB", fixed(aliases[:strings.Index(aliases, "a20:")])},
		{"deep YAML", asInput, "100 levels", fixed("a: " + strings.Repeat("[", 1<<19))},
		{"deep JSON", asInput, "100 levels", fixed(strings.Repeat(`{"a":`, 1<<19))},
		{"dense YAML", asInput, "2 million", repeated("a: [", "a,", 15<<20, "a]")},
		{"dense JSON", asInput, "2 million", repeated("[", "1,", 15<<20, "1]")},
		{
			"dense plan", asInput, "5 million",
			repeated(`{"format_version":"1.2","terraform_version":"1","resource_changes":[`, "{},", 15<<20, "{}]}"),
		},
		{"many groups", asInput, "50,000 groups", fixed(strings.Repeat("apiVersion: udgen/v1\nkind: NodeGroup\n---\n", 50_001))},
		{"deep TOML", "render --family Bottlerocket --user-data -", "100 levels", fixed("[settings]\na = " + strings.Repeat("[", 1<<19))},
		{"deep shell", asUserData, "nested", fixed("#!/bin/bash\n" + strings.Repeat("$(", 1<<18))},
		{"deep PowerShell", "render --family Windows --user-data -", "nested", fixed(strings.Repeat("(", 1<<19))},
		{"deep MIME", asUserData, "limit of 8", fixed("MIME-Version: 1.0\n" + nested)},
		{"deep encodings", "inspect", "limit of 8", fixed(encoded)},
		{"many parts", asUserData, "256 parts", fixed(sample.ArchiveHeaders + strings.Repeat("\n--B\n\n#!/bin/sh\n", 20000))},
	}
}

func (c limitCase) run(tb testing.TB) {
	var said bytes.Buffer
	if code := cli.Run(tb.Context(), strings.Fields(c.command), c.input(), &said, &said); code != 1 ||
		!strings.Contains(said.String(), c.says) || said.Len() > 2000 {
		tb.Errorf("exit code %d, and %.2000s", code, said.String())
	}
}

func TestLimits(t *testing.T) {
	for _, c := range limitCases() {
		t.Run(c.name, func(t *testing.T) { c.run(t) })
	}
}
