package family_test

import (
	"encoding/base64"
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
)

var hole = text.Hole("${X}")

func encoded(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func TestOf(t *testing.T) {
	for name, want := range map[string]string{"al2023": family.AL2023, "WINDOWS": family.Windows2022, "": "", "AL": "", hole: ""} {
		expect.Equal(t, name, want, family.Of(name).Name)
	}
}

func TestHasImageFor(t *testing.T) {
	expect.Equal(t, "AL2 for 1.32", true, family.Of(family.AL2).HasImageFor(32))
	expect.Equal(t, "AL2 for 1.33", false, family.Of(family.AL2).HasImageFor(33))
	expect.Equal(t, "Windows2025 for 1.34", false, family.Of(family.Windows2025).HasImageFor(34))
	expect.Equal(t, "Windows2025 for 1.35", true, family.Of(family.Windows2025).HasImageFor(35))
}

func TestKindOf(t *testing.T) {
	for content, want := range map[string]family.Kind{
		"\n#!/bin/sh\n":                                 family.KindCloudInit,
		"#cloud-config\n":                               family.KindCloudInit,
		sample.Archive():                                family.KindMIME,
		sample.NodeConfig:                               family.KindNodeConfig,
		"[settings.kubernetes]\n":                       family.KindTOML,
		"<powershell>dir</powershell>":                  family.KindTagged,
		"version: 1.0\ntasks:\n- task: executeScript\n": family.KindLaunchYAML,
		"tasks:\n- task: executeScript\n":               family.KindLaunchYAML,
		"version: 1.0\n":                                family.KindUnmarked,
		"echo task: one\n":                              family.KindUnmarked,
	} {
		expect.Equal(t, content, want, family.KindOf(content))
	}
}

func TestFromBase64TakesOnlyUserData(t *testing.T) {
	for content, want := range map[string]bool{
		encoded("#!/a"):                     true,
		encoded(packing.Gzip("a")):          true,
		encoded("12345678"):                 true,
		encoded("1234567"):                  false,
		"date":                              false,
		"IyEv Ymlu L3No":                    false,
		"IyEv\n Ymlu L3No":                  true,
		encoded("#!/bin/sh") + hole + "abc": false,
	} {
		_, isUserData := family.FromBase64(content)
		expect.Equal(t, content, want, isUserData)
	}
}

func TestNormalCA(t *testing.T) {
	for given, want := range map[string]string{
		" Q0\n E=\n":       "Q0E=",
		"  -----A\r\n  b":  encoded("-----A\nb\n"),
		"{{ .Values.ca }}": "{{ .Values.ca }}",
		"-----A\n" + hole:  "-----A" + hole,
	} {
		expect.Equal(t, given, want, family.NormalCA(given))
	}
}
