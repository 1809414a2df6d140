package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/catalog/release"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

const sure, unsure, none = "sure", "unsure", "none"

func verdictOf(missing *release.Missing) (verdict, cause string) {
	switch {
	case missing == nil:
		return none, ""
	case missing.IsSure:
		return sure, missing.Cause
	default:
		return unsure, missing.Cause
	}
}

func TestCheck(t *testing.T) {
	for _, row := range []struct {
		alias      string
		minor      int
		want, says string
	}{
		{"bottlerocket@v1.46.9", 34, sure, "the first release with one is v1.47"},
		{"bottlerocket@v1.47.0", 34, none, ""},
		{"bottlerocket@1.42.0-5ed15786", 34, sure, "1.42.0-5ed15786 has no build for Kubernetes 1.34"},
		{"bottlerocket@v1.9.0", 28, sure, "v1.15"},
		{"bottlerocket@v1.63.1", 30, none, ""},
		{"bottlerocket@v1.64.0", 30, sure, "the last release with one is v1.63"},
		{"bottlerocket@v2.0.0", 30, sure, "v1.63"},
		{"bottlerocket@v1.100.0", 34, none, ""},
		{"bottlerocket@v2.0.0", 34, none, ""},

		{"al2023@v20250914", 34, sure, "v20250915"},
		{"al2023@v20250915", 34, none, ""},
		{"al2023@v20260318", 29, none, ""},
		{"al2023@v20260319", 29, sure, "v20260318"},
		{"al2023@v20300101", 31, none, ""},

		// Bounds that are not confirmed.
		{"al2023@v20260505", 36, sure, "known to have one is v20260520"},
		{"al2023@v20260506", 36, unsure, "may have no build"},
		{"al2023@v20260519", 36, unsure, "v20260520"},
		{"al2023@v20260520", 36, none, ""},
		{"al2023@v20260714", 30, none, ""},
		{"al2023@v20260715", 30, unsure, "the last release known to have one is v20260714"},

		// Versions outside the table.
		{"al2023@v20260714", 38, sure, "came out before"},
		{"al2023@v20260715", 38, none, ""},
		{"bottlerocket@v1.66.1", 45, sure, "came out before"},
		{"bottlerocket@v1.67.0", 45, none, ""},
		{"bottlerocket@v1.14.0", 27, none, ""},

		{"al2@v20251209", 32, none, ""},
		{"al2@v20251217", 32, sure, "v20251209"},
		{"al2@", 32, none, ""},
		{"al2@", 33, sure, "the last is for 1.32"},
		{"al2@v20250620", 33, sure, "the last is for 1.32"},
		{"windows2025@", 34, sure, "the first is for 1.35"},
		{"windows2025@", 35, none, ""},

		// What names no release.
		{"al2023@latest", 34, none, ""},
		{"al2023@v1.42.0", 34, none, ""},
		{"bottlerocket@v20240101", 34, none, ""},
		{"bottlerocket@v1.42." + text.Hole("${PATCH}"), 34, none, ""},
		{"custom@v1.42.0", 34, none, ""},
	} {
		name, pinned, _ := strings.Cut(row.alias, "@")
		verdict, cause := verdictOf(release.Check(family.Of(name), pinned, row.minor))
		if verdict != row.want || !strings.Contains(cause, row.says) {
			t.Errorf("%s on 1.%d: want %s, saying %q; got %s: %s", row.alias, row.minor, row.want, row.says, verdict, cause)
		}
	}
}

// A version that the table skipped would let every release pass.
func TestTheTableHasEachVersionOfEachFamilyWithReleases(t *testing.T) {
	const oldest, newest = 28, 37

	for _, f := range family.All {
		hasReleases := f.IsGenerated() && !f.OnlyLatest
		expect.Equal(t, f.Name+" is covered", hasReleases, release.Newest(f.Name) != "")

		ancient := "v1.0.0"
		if f.DatedReleases {
			ancient = "v20190101"
		}
		for minor := oldest; hasReleases && minor <= newest && f.HasImageFor(minor); minor++ {
			_, cause := verdictOf(release.Check(f, ancient, minor))
			expect.Equal(t, fmt.Sprintf("%s has a first release for 1.%d", f, minor), true, strings.Contains(cause, "the first release"))
		}
	}
}
