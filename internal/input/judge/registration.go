package judge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// The limits of EKS's API.
const (
	mostTaints      = 50
	longestTaintKey = 63
	longestValue    = 63
)

var effectsOfEKS = map[string]userdata.Effect{
	"NO_SCHEDULE": userdata.NoSchedule, "NO_EXECUTE": userdata.NoExecute, "PREFER_NO_SCHEDULE": userdata.PreferNoSchedule,
}

// checkRegistration checks a managed group's own labels and taints, beside those of its user data, and returns them.
func (j judge) checkRegistration(node userdata.Node) (map[string]string, []userdata.Taint) {
	labels := j.readLabels(node)
	taints, items := j.readTaints()
	j.compareTaints(taints, node.Taints)

	if hasNothingToCheck := len(labels)+len(taints) == 0 && j.host.KubernetesVersion == ""; hasNothingToCheck {
		return nil, nil
	}

	r := j.Within(finding.Context{Place: j.placeOfSetting(items), Severity: onlyRegistration, Hint: hintWithoutTargets})
	config := userdata.Config{
		Family:            cmp.Or(j.host.Family, family.Default),
		Target:            userdata.EKSManaged,
		Cluster:           userdata.Cluster{KubernetesVersion: j.host.KubernetesVersion},
		AllowPlaceholders: true,
		Labels:            labels,
		Taints:            taints,
	}
	checks.UserData.Render(r, config)
	(&group.Group{Config: config}).CheckTaintSpelling(r)

	return labels, taints
}

func hintWithoutTargets(code finding.Code) string {
	if code == finding.TaintReserved {
		return "remove the taint"
	}
	return ""
}

// onlyRegistration drops what Render says of the user data that it would write itself.
func onlyRegistration(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
	setting := lo.FirstOrEmpty(at.SettingPath())
	if code == finding.ValueUnchecked || setting == "labels" || setting == "taints" {
		return usual
	}
	return finding.Silent
}

func (j judge) placeOfSetting(taints []*attribute.Value) func(finding.Place) finding.Place {
	return func(at finding.Place) finding.Place {
		path := at.SettingPath()
		key := lo.NthOrEmpty(path, 1)

		switch lo.FirstOrEmpty(path) {
		case "labels":
			if label := j.Managed.Get("labels", key); label != nil {
				return placeOfPair(key, label.KeyAt, label)
			}
		case "taints":
			if i, err := strconv.Atoi(key); err == nil {
				return placeOfTaint(taints[i])
			}
		case "cluster":
			if version := cmp.Or(j.Managed.Get("version"), j.Version); version.IsUnknown() {
				return version.KeyAt
			}
		}

		if amiType := j.Managed.Get("ami_type"); amiType != nil {
			return amiType.At
		}
		if j.Version != nil && j.Version == j.Template.Get("image_id") {
			return j.Version.At
		}
		return j.place()
	}
}

// placeOfPair is where the value of a label or a taint was typed if that is at fault, and else where its key was.
func placeOfPair(key string, keyAt finding.Place, value *attribute.Value) finding.Place {
	isValid := func(s string) bool { return s == "" || (len(s) <= longestValue && text.IsMadeOf(s, "-_.")) }
	if value != nil && !text.HasHole(key) && (!isValid(value.Text) || text.HasHole(value.Text)) {
		return value.At
	}
	return keyAt
}

func placeOfTaint(taint *attribute.Value) finding.Place {
	key := cmp.Or(taint.Get("key"), taint)
	return placeOfPair(key.Text, key.At, taint.Get("value"))
}

func (j judge) readLabels(node userdata.Node) map[string]string {
	given := j.Managed.Get("labels")
	if given != nil {
		j.Unchecked(given.At, given.Text, given.Gap().String())
	}

	labels := map[string]string{}
	for _, label := range given.Entries() {
		if !label.IsSet() || label == given.Gap() {
			continue
		}
		labels[label.Key] = label.Text

		inUserData, isSet := node.Labels[label.Key]
		if differs := isSet && inUserData != label.Text; differs && !unknown.In(inUserData+label.Text) {
			j.Warnf(label.KeyAt, finding.LabelConflict, "the label %s has another value in the launch template's user data", label.Key).
				Hint("remove one of the two")
		}
	}
	return labels
}

// readTaints also returns the item that each is from. It leaves out those that it has reported.
func (j judge) readTaints() (taints []userdata.Taint, items []*attribute.Value) {
	given := j.Managed.Get("taint")
	if given.IsUnknown() {
		j.Unchecked(given.At, given.Text)
	}
	if count := len(given.Blocks()); count > mostTaints {
		j.Errorf(given.KeyAt, finding.TaintInvalid, "a managed node group takes at most %d taints, not %d", mostTaints, count).
			Hint("remove some")
	}

	seen := map[string]bool{}
	for _, item := range given.Blocks() {
		taint, isValid := j.readTaint(item)
		identity := taint.Key + ":" + string(taint.Effect)

		if isValid && seen[identity] && !text.HasHole(identity) {
			j.Errorf(placeOfTaint(item), finding.TaintConflict, "the node cannot register with the taint %s twice", identity).
				Hint("remove one of the two")
		} else if isValid {
			taints = append(taints, taint)
			items = append(items, item)
		}
		seen[identity] = true
	}
	return taints, items
}

func (j judge) readTaint(item *attribute.Value) (taint userdata.Taint, isValid bool) {
	if item.IsUnknown() {
		j.Unchecked(item.At, item.Text)
		return taint, false
	}

	effect := cmp.Or(item.Get("effect"), attribute.New("", item.At))
	taint = userdata.Taint{Key: item.Get("key").String(), Value: item.Get("value").String(), Effect: effectsOfEKS[effect.Text]}

	switch {
	case text.HasHole(effect.Text):
		taint.Effect = userdata.Effect(effect.Text)
	case taint.Effect == "":
		j.Errorf(effect.At, finding.TaintInvalid, "EKS has no taint effect %q", finding.Short(effect.Text)).
			Hint("write NO_SCHEDULE, NO_EXECUTE or PREFER_NO_SCHEDULE")
		return taint, false
	}

	if len(text.WithoutHoles(taint.Key)) > longestTaintKey {
		j.Errorf(placeOfTaint(item), finding.TaintInvalid,
			"EKS takes a taint's key of at most %d characters, with its prefix", longestTaintKey).
			Hint("shorten it")
		return taint, false
	}
	return taint, true
}

func (j judge) compareTaints(own, inUserData []userdata.Taint) {
	areTwoLists := len(own) > 0 && len(inUserData) > 0 && !lo.ElementsMatch(own, inUserData)
	areKnown := !slices.ContainsFunc(slices.Concat(own, inUserData), func(t userdata.Taint) bool { return unknown.In(t.String()) })

	if areTwoLists && areKnown && j.host.Target == userdata.EKSFragment {
		j.Warnf(j.Managed.Get("taint").KeyAt, finding.SettingHidden,
			"kubelet takes one list of taints, and the node group and its user data have different ones").
			Hint("give all of them in both places")
	}
}
