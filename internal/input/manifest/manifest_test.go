package manifest_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
)

func TestOnlyUserDataIsSkipped(t *testing.T) {
	const group = "apiVersion: udgen/v1\nkind: NodeGroup\n"
	for content, documents := range map[string]int{
		"#Includes the GPU nodes\n" + group:              1,
		"#include the GPU nodes\n---\n" + group:          1,
		"#cloud-config is in userData\n" + group:         1,
		"#!important\n" + group:                          1,
		"#Part-handlers are not used\n" + group:          1,
		"#cloud-config\npackages: [jq]\n":                0,
		"#include\nhttps://example.com/a\n":              0,
		"#!/bin/bash\ncat <<EOF\n" + group + "EOF\nls\n": 0,
	} {
		file := manifest.Read(files.System{Stdin: strings.NewReader(content)}, []string{"-"}, manifest.Options{})[0]
		if len(file.Documents) != documents || len(file.Findings) > 0 {
			t.Errorf("%q: %d documents, and %v", content, len(file.Documents), file.Findings)
		}
	}
}
