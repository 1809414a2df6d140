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
	// ExistingErrors counts those that validate reports without the upgrade, and that may hide new ones.
	ExistingErrors int `json:"existingErrors"`
}

func (a *app) validateUpgrade(form string, input nodegroup.Input, groups []*group.Group, target int) error {
	result := upgrade.Check(groups, target)
	existing, _ := group.Validate(groups, nil)

	// What keeps a file from being read is not new, but its groups are missing from the answer.
	unread := lo.Filter(input.Findings, func(f userdata.Finding, _ int) bool {
		return f.Severity == userdata.Error || f.Code == finding.FileSkipped
	})
	all := upgrade.InOrderOfSteps(a.applyValidateFlags(slices.Concat(unread, result.Findings)))

	summary := upgradeSummary{
		To:             fmt.Sprint("1.", target),
		Groups:         append([]upgrade.Group{}, result.Groups...),
		ExistingErrors: lo.CountBy(present.Tidy(existing), func(f userdata.Finding) bool { return f.Severity == userdata.Error }),
	}
	return a.printUpgrade(form, all, coverageOf(input, result.Unknown), summary)
}

func (a *app) printUpgrade(form string, all userdata.Findings, c coverage, summary upgradeSummary) error {
	if form == "json" {
		result := validation{Findings: all, coverage: c, Upgrade: &summary}
		return cmp.Or(writeJSON(a.stdout, result), failIfErrors(all))
	}

	a.printFindings(form, all)
	if len(a.forPeople(all)) > 0 && len(summary.Groups) > 0 {
		a.stdout.Printf("\n")
	}
	a.stdout.Printf("%s", replacements(summary.Groups))

	found := tally(all)
	if summary.ExistingErrors > 0 {
		found = fmt.Sprintf("%s, but validate without --upgrade-to finds %s, which may hide more",
			cmp.Or(found, "nothing new"), count(summary.ExistingErrors, "error"))
	}
	a.stderr.Printf("%s\n", present.Printable("upgrade to "+summary.To+": "+c.scope()+": "+c.verdict(found)))
	return failIfErrors(all)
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
