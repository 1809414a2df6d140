package nodeconfig_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

// onRelease checks one spec on the release that it is given.
func onRelease(written string) func(release string) userdata.Findings {
	return expect.InText(func(r *finding.Report, at finding.Place, release string) {
		nodeconfig.Read(r, at, spec+written, release)
	})
}

func TestReleases(t *testing.T) {
	for _, field := range []struct{ written, before, first string }{
		{written: "featureGates: {InstanceIdNodeName: true}", before: "v20240423", first: "v20240424"},
		{written: "containerd: {baseRuntimeSpec: {}}", before: "v20240614", first: "v20240615"},
		{written: "instance: {localStorage: {mountPath: /a}}", before: "v20250619", first: "v20250620"},
		{written: "instance: {localStorage: {disabledMounts: [Containerd]}}", before: "v20250619", first: "v20250620"},
		{written: "featureGates: {FastImagePull: true}", before: "v20250820", first: "v20250821"},
		{written: "kubelet: {maxPodsExpression: '1'}", before: "v20251006", first: "v20251007"},
		{written: "instance: {environment: {}}", before: "v20251006", first: "v20251007"},
		{written: "instance: {localStorage: {disabledMounts: [PodLogs]}}", before: "v20251119", first: "v20251120"},
		{written: "instance: {network: {}}", before: "v20251216", first: "v20251217"},
		{written: "instance: {localStorage: {disabledMounts: [SOCI]}}", before: "v20260119", first: "v20260120"},
	} {
		check := onRelease(field.written)

		expect.Rules(t, check, []expect.Rule[string]{rule("@", field.before, field.first, ignored+"4", field.first)})
		expect.Findings(t, slices.Concat(check(""), check(withHoles("$A")), check("v20991231")), nil)
	}
}

func TestWhatALaterReleaseMayHaveIsNoError(t *testing.T) {
	const later, hedge = "v20260725", "the newest release that udgen knows"
	onLater := expect.InText(func(r *finding.Report, at finding.Place, content string) { nodeconfig.Read(r, at, content, later) })

	expect.Rules(t, onLater, []expect.Rule[string]{
		rule(spec+"instance: {localStorage: {strategy: @}}", "RAID5", "RAID10", "warning nodeconfig-invalid:4", hedge),
		rule(spec+"instance: {localStorage: {strategy: @}}", "$A", "Mount", unchecked+"4", "${A}"),
		rule(spec+"instance: {localStorage: {strategy: @}}", "5", "Mount", invalid+"4", "must be a string"),
		rule(spec+"instance: {localStorage: {disabledMounts: [@]}}", "Kubelet", "SOCI", ignored+"4", hedge),
		rule(spec+"instance: {@: {}}", "kernel", "network", ignored+"4", hedge),
		rule(spec+"featureGates: {@: true}", "Later", "FastImagePull", ignored+"4", hedge),
	})

	onNewest := onRelease("instance: {localStorage: {strategy: RAID5}}")(nodeconfig.NewestRelease)
	expect.Findings(t, onNewest, []string{invalid + "4"})
}
