package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
)

// decideByDrift follows Karpenter, which hashes the manifests and never looks at
// the user data that comes of them.
func (c *Comparison) decideByDrift(before, after *nodegroup.Group) {
	fields := changes(kindKarpenter, before.KarpenterFields(), after.KarpenterFields())
	if len(fields) == 0 { // the launch fields are the same ones, in the user's spelling
		c.Changes = slices.DeleteFunc(c.Changes, func(change Change) bool { return change.Kind == kindLaunch })
	}
	r := reasons{}
	for _, change := range fields {
		r.add(effectOnDrift(change.Name, before, after), change.Name)
		switch {
		case c.alreadyShows(change.Name):
		case change.Name == karpenter.ClassField+".userData":
			c.Scripts = append(c.Scripts, textOf(change.Name, lo.FromPtr(change.Old), lo.FromPtr(change.New)))
		default:
			c.Changes = append(c.Changes, change)
		}
	}
	if old, now := before.Config.Cluster.CertificateAuthority, after.Config.Cluster.CertificateAuthority; old != now {
		r.add(lo.Ternary(old == "" || now == "", Maybe, Yes), "the cluster's CA")
	}
	if version := versionChanges(before, after); version != No && (hasAlias(after) || len(after.Launch.AMI) == 0) {
		r.add(lo.Ternary(hasAlias(after), version, Maybe), "the image of the new Kubernetes version")
	}
	c.decide(r, map[Verdict]string{
		Yes: "Karpenter drifts them for ", Maybe: "Karpenter drifts those that no longer match ",
		No: "nothing changes for which Karpenter drifts them",
	})
	pool := after.PoolFields()
	c.Changes = append(c.Changes, changes(kindKarpenter, before.PoolFields(), pool)...)
	if c.Replacement != No {
		c.Budgets = pool["NodePool.spec.disruption.budgets"]
	}
}

func effectOnDrift(field string, before, after *nodegroup.Group) Verdict {
	old, now := launchspec.ReleaseOf(before.Launch.AMI), launchspec.ReleaseOf(after.Launch.AMI)
	switch {
	case field == karpenter.RequirementsField:
		return effectOfRequirements(before.Requirements(), after.Requirements())
	case field == karpenter.ImagesField && old != "" && now != "" && old != now:
		return Yes
	case karpenter.IsResolved(field):
		return Maybe
	}
	return lo.Ternary(karpenter.IsHashed(field), Yes, No)
}

// alreadyShows reports whether a field's change is among those of the node or the launch.
func (c *Comparison) alreadyShows(field string) bool {
	if field == karpenter.ClassField+".userData" {
		return len(c.Scripts) > 0
	}
	return slices.ContainsFunc(c.Changes, func(shown Change) bool { return fieldOf(shown) == field })
}

// fieldOf is the field of a manifest that a change comes from, or "".
func fieldOf(change Change) string {
	switch change.Kind {
	case "label":
		return karpenter.TemplateField + ".metadata.labels." + change.Name
	case "kubelet":
		return karpenter.ClassField + ".kubelet." + change.Name
	case kindLaunch:
		return karpenter.ClassField + "." + cmp.Or(selectorFields[change.Name], change.Name)
	}
	return ""
}

// selectorFields has a class's names for the launch fields that it names differently.
var selectorFields = map[string]string{
	"ami": "amiSelectorTerms", "subnets": "subnetSelectorTerms", "securityGroups": "securityGroupSelectorTerms",
}

// effectOfRequirements says whether all, some or none of the nodes that met the old requirements fail the new ones.
func effectOfRequirements(before, after []nodegroup.Requirement) Verdict {
	byKey := func(r nodegroup.Requirement) string { return r.Key }
	old, verdict := lo.GroupBy(before, byKey), No
	for key, now := range lo.GroupBy(after, byKey) {
		metBefore, meetsNow := meeting(old[key]), meeting(now)
		possible := lo.Filter(tellingValues(slices.Concat(old[key], now)), func(value *string, _ int) bool { return metBefore(value) })
		switch failing := len(possible) - lo.CountBy(possible, meetsNow); {
		case failing > 0 && failing == len(possible):
			return Yes
		case failing > 0:
			verdict = Maybe
		}
	}
	return verdict
}

// tellingValues has a label's value for each way in which it can fare under the requirements. Nil is no such label.
func tellingValues(requirements []nodegroup.Requirement) []*string {
	values := []*string{nil, new("any other value")}
	for _, r := range requirements {
		for _, value := range r.Values {
			values = append(values, &value)
			if number, err := strconv.Atoi(strings.TrimSpace(value)); err == nil {
				values = append(values, new(strconv.Itoa(number-1)), new(strconv.Itoa(number+1)))
			}
		}
	}
	return values
}

// meeting returns a test of whether a label's value meets the requirements on its key. Nil is no such label.
func meeting(requirements []nodegroup.Requirement) func(value *string) bool {
	var allowed karpenter.Values
	for _, r := range requirements {
		allowed.Require(r.Operator, r.Values)
	}

	return func(value *string) bool {
		if value == nil {
			return allowed.MayBeAbsent()
		}
		return allowed.Has(*value)
	}
}
