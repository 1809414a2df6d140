package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/upgrade"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// parseUpgradeTarget returns the minor version. One digit is what becomes of 1.40 in a tool that reads it as a number.
func parseUpgradeTarget(written string) (int, error) {
	const lowest, highest = 10, 99

	minor, isVersion := kubelet.Minor(written)
	if !isVersion || minor < lowest || minor > highest {
		return 0, terminal.Usagef("--upgrade-to: %q is not a Kubernetes version; write it as 1.%d", written, kubelet.LastMinor)
	}
	return minor, nil
}

// upgradeSummary is what validate's JSON has about an upgrade, beside its findings.
type upgradeSummary struct {
	To     string          `json:"to"`
	Groups []upgrade.Group `json:"groups"`
	// These count what validate reports without the upgrade.
	ExistingErrors   int `json:"existingErrors"`
	ExistingWarnings int `json:"existingWarnings"`
}

func (a *app) validateUpgrade(form string, input nodegroup.Input, groups []*group.Group, target int) error {
	result := upgrade.Check(groups, target)
	ofToday, _ := group.Validate(groups, nil)

	// These are not new, but say what is missing from the answer.
	unread := lo.Filter(input.Findings, func(f userdata.Finding, _ int) bool {
		return f.Severity == userdata.Error || f.Code == finding.FileSkipped || f.Code == finding.ValueUnchecked
	})
	unchecked := lo.Filter(ofToday, func(f userdata.Finding, _ int) bool { return f.Code == finding.ValueUnchecked })
	all := upgrade.InOrderOfSteps(a.applyValidateFlags(a.applyComments(slices.Concat(unread, unchecked, result.Findings))))

	existing := present.Tidy(present.OncePerRun(a.applyComments(ofToday))).Ignore(a.ignored...)
	counts := lo.CountValuesBy(existing, func(f userdata.Finding) userdata.Severity { return f.Severity })
	summary := upgradeSummary{
		To:               fmt.Sprint("1.", target),
		Groups:           append([]upgrade.Group{}, result.Groups...),
		ExistingErrors:   counts[userdata.Error],
		ExistingWarnings: counts[userdata.Warning],
	}

	c := coverageOf(input, result.Unknown)
	if form == "json" {
		return cmp.Or(writeJSON(a.stdout, validation{Findings: all, coverage: c, Upgrade: &summary}), failIfErrors(all))
	}

	a.printUpgrade(form, all, summary.Groups)
	found := tallyBeside(all, existing, func(tally string) string { return "validate without --upgrade-to finds " + tally })
	last := "upgrade to " + summary.To + ": " + c.scope() + ": " + c.verdict(found)
	a.stderr.Printf("%s\n", present.Printable(last))
	return failIfErrors(all)
}

func (a *app) printUpgrade(form string, all userdata.Findings, groups []upgrade.Group) {
	a.printFindings(form, all)
	if form == "sarif" { // which must be all of the output
		return
	}

	if len(a.forPeople(all)) > 0 && len(groups) > 0 {
		a.stdout.Printf("\n")
	}
	a.stdout.Printf("%s", replacements(groups))
}

// replacements lists the groups under what becomes of their nodes, and says each reason once.
func replacements(groups []upgrade.Group) string {
	sections := []struct {
		verdict change.Verdict
		heading string
	}{
		{verdict: change.Yes, heading: "Nodes that the upgrade replaces:"},
		{verdict: change.Maybe, heading: "Nodes that it may replace:"},
		{verdict: change.No, heading: "Nodes that it does not replace:"},
	}

	var b strings.Builder
	for _, section := range sections {
		members := lo.Filter(groups, func(g upgrade.Group, _ int) bool { return g.Replacement == section.verdict })
		if len(members) > 0 {
			b.WriteString(section.heading + "\n")
		}

		for _, alike := range lo.PartitionBy(members, func(g upgrade.Group) string { return g.Explanation }) {
			names := lo.Map(alike, func(g upgrade.Group, _ int) string { return g.Name })
			b.WriteString("  - " + present.Printable(strings.Join(names, ", ")+": "+alike[0].Explanation) + "\n")
		}
	}
	return b.String()
}
