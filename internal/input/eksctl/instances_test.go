package eksctl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

// managedOn has the fields of its group from line 6 on.
func managedOn(version string, fields ...string) string {
	return fmt.Sprintf("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: prod, region: us-west-2, version: %q}\n"+
		"managedNodeGroups:\n- name: web\n  %s\n", version, strings.Join(fields, "\n  "))
}

func TestTheImageThatEKSPicks(t *testing.T) {
	const mismatch, bottlerocket = "error image-mismatch:6", "amiFamily: Bottlerocket"
	const windows2025 = "amiFamily: WindowsServer2025CoreContainer"
	const swap = "bottlerocket: {settings: {kubernetes: {memory-swap-behavior: NoSwap}}}"

	expect.Rules(t, expect.Validate, []rule{
		{
			Name: "another version's release", Wrong: managedOn("1.34", "releaseVersion: 1.33.5-20251023"), Want: mismatch,
			Says: "releaseVersion 1.33.5-20251023 is for", Right: managedOn("1.33", "releaseVersion: 1.33.5-20251023"),
		},
		{
			Name: "no build", Wrong: managedOn("1.34", "releaseVersion: 1.46.0-431fe75a", bottlerocket), Want: mismatch, Says: "v1.47",
			Right: managedOn("auto", "releaseVersion: 1.46.0-431fe75a", bottlerocket),
		},
		{
			Name: "a release that is not known", Wrong: managedOn("1.34", "releaseVersion: 1.33.5-${DAY}"), Want: "note value-unchecked:6",
			Right: managedOn("1.34"),
		},
		{
			Name: "the settings are checked for it", Wrong: managedOn("1.33", swap, bottlerocket, "releaseVersion: 1.41.0-bc3ad241"),
			Want: "error bottlerocket-invalid:6", Right: managedOn("1.33", swap, bottlerocket, "releaseVersion: 1.42.0-5ed15786"),
		},
		{Name: "Windows 2025", Wrong: managedOn("1.34", windows2025), Want: refused + ":6", Right: managedOn("1.35", windows2025)},
	})
}
