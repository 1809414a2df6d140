package karpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
)

// drift is how Karpenter replaces nodes. It hashes the manifests, and never looks at the user data that comes of them.
type drift struct{}

const kindOfChange = "karpenter"

func (drift) ShowsUserData(*group.Group) bool { return true }

func (d drift) Judge(before, after *group.Group, onNode change.Set) change.Outcome {
	old, now := SourceOf(before), SourceOf(after)
	fields, doubtful := changedFields(before, after)

	reasons := change.Reasons{}
	isClassOnOneSide := (old.noClass == nil) != (now.noClass == nil)
	for _, field := range fields {
		if isClassOnOneSide && strings.HasPrefix(field.Name, classField) {
			reasons.Add(change.Maybe, "the class, which only one side has")
		} else {
			reasons.Add(effectOfField(field.Name, before, after), field.Name)
		}
	}
	for _, field := range doubtful {
		reasons.Add(change.Maybe, field.Name+" (if their version of Karpenter hashes this change)")
	}
	fields = append(fields, doubtful...)
	addClusterReasons(reasons, before, after)

	pool := now.PoolFields()
	differences := withFields(onNode, fields)
	differences.Changes = append(differences.Changes, change.Between(kindOfChange, old.PoolFields(), pool)...)
	if !differences.IsEmpty() {
		differences.Changes = append(differences.Changes, typeChanges(old.UsableTypes(before), now.UsableTypes(after))...)
	}

	if isRenamed(old.pool, now.pool) {
		explanation := now.pool.Name() + " is a new pool, and " + d.OnRemoval(before)
		return change.Outcome{Set: differences, Verdict: change.Yes, Explanation: explanation}
	}

	outcome := reasons.Decide(differences, map[change.Verdict]string{
		change.Yes:   "Karpenter drifts them for ",
		change.Maybe: "Karpenter drifts those that no longer match ",
		change.No:    "nothing changes for which Karpenter drifts them",
	})
	if outcome.Verdict != change.No {
		outcome.Budgets = pool[budgetsField]
	}
	return outcome
}

// changedFields goes by the version that will see the change. The doubtful fields differ only for some of the versions that it may be.
func changedFields(before, after *group.Group) (sure, doubtful []change.Change) {
	changedFor := func(version karpenterversion.Version) []change.Change {
		return change.Between(kindOfChange, SourceOf(before).fieldsFor(version, before), SourceOf(after).fieldsFor(version, after))
	}
	if version := versionOf(after); version != karpenterversion.None {
		return changedFor(version), nil
	}

	ofOldest, ofNewest := changedFor(karpenterversion.Oldest), changedFor(karpenterversion.Newest)
	isAmong := func(changes []change.Change) func(change.Change, int) bool {
		names := lo.KeyBy(changes, func(c change.Change) string { return c.Name })
		return func(c change.Change, _ int) bool { return lo.HasKey(names, c.Name) }
	}

	sure, doubtful = lo.FilterReject(ofOldest, isAmong(ofNewest))
	return sure, append(doubtful, lo.Reject(ofNewest, isAmong(ofOldest))...)
}

// withFields adds the fields whose change is not already among those on the node.
func withFields(differences change.Set, fields []change.Change) change.Set {
	if len(fields) == 0 { // so the launch fields differ only in their spelling
		return differences.Without(change.Launch)
	}

	isShown := lo.Keyify(lo.Map(differences.Changes, func(c change.Change, _ int) string { return fieldOf(c) }))
	for _, field := range fields {
		switch {
		case field.Name == userDataField && len(differences.Texts) == 0:
			differences.Texts = []change.Text{{Name: field.Name, Before: lo.FromPtr(field.Old), After: lo.FromPtr(field.New)}}
		case field.Name != userDataField && !lo.HasKey(isShown, field.Name):
			differences.Changes = append(differences.Changes, field)
		}
	}
	return differences
}

// selectorFields has a class's names for the launch fields that it names differently.
var selectorFields = map[string]string{
	"ami": "amiSelectorTerms", "subnets": "subnetSelectorTerms", "securityGroups": "securityGroupSelectorTerms",
}

// fieldOf is the field of a manifest that a change on the node comes from, or "".
func fieldOf(c change.Change) string {
	switch c.Kind {
	case change.Label:
		return templateField + ".metadata.labels." + c.Name
	case change.Kubelet:
		return classField + ".kubelet." + c.Name
	case change.Launch:
		return classField + "." + cmp.Or(selectorFields[c.Name], c.Name)
	default:
		return ""
	}
}

func addClusterReasons(reasons change.Reasons, before, after *group.Group) {
	old, now := before.Config.Cluster, after.Config.Cluster
	if old.CertificateAuthority != now.CertificateAuthority {
		isKnown := func(ca string) bool { return ca != "" && !text.HasHole(ca) }

		verdict := change.Maybe
		if isKnown(old.CertificateAuthority) && isKnown(now.CertificateAuthority) {
			verdict = change.Yes
		}
		reasons.Add(verdict, "the cluster's CA")
	}

	const newImage = "the image of the new Kubernetes version"
	version := change.OfVersion(old.KubernetesVersion, now.KubernetesVersion)
	if after.HasAlias() {
		reasons.Add(version, newImage)
	} else if len(after.Launch.AMI) == 0 && version != change.No {
		reasons.Add(change.Maybe, newImage)
	}
}

func effectOfField(field string, before, after *group.Group) change.Verdict {
	old, now := launchspec.ReleaseOf(before.Launch.AMI), launchspec.ReleaseOf(after.Launch.AMI)
	areBothPinned := old != "" && now != "" && !manifest.HasVariable(old) && !manifest.HasVariable(now)

	switch {
	case field == requirementsField:
		return effectOfRequirements(SourceOf(before).requirements, SourceOf(after).requirements)
	case field == imagesField && areBothPinned && old != now:
		return change.Yes
	case isResolved(field) || field == classField+".amiDriftAction": // whose part in the hash is not published
		return change.Maybe
	case isHashed(field):
		return change.Yes
	default:
		return change.No
	}
}

// effectOfRequirements says whether all, some or none of the nodes that met the old requirements fail the new ones.
func effectOfRequirements(before, after []Requirement) change.Verdict {
	byKey := func(r Requirement) string { return r.Key }
	oldByKey := lo.GroupBy(before, byKey)

	verdict := change.No
	for key, now := range lo.GroupBy(after, byKey) {
		metBefore, meetsNow := meeting(oldByKey[key]), meeting(now)
		both := slices.Concat(oldByKey[key], now)
		onRunningNodes := lo.Filter(valuesWorthTrying(both), func(value *string, _ int) bool { return metBefore(value) })

		failing := len(onRunningNodes) - lo.CountBy(onRunningNodes, meetsNow)
		allFail := failing > 0 && failing == len(onRunningNodes)
		if allFail && !slices.ContainsFunc(both, Requirement.hasVariable) {
			return change.Yes
		}
		if failing > 0 {
			verdict = change.Maybe
		}
	}
	return verdict
}

// valuesWorthTrying has a label's value for each way in which it can fare under the requirements. Nil is no such label.
func valuesWorthTrying(requirements []Requirement) []*string {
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
func meeting(requirements []Requirement) func(value *string) bool {
	var allowed Values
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
