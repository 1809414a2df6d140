package userdata

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/text"
)

func byKey(a, b kubelet.Label) int { return strings.Compare(a.Key, b.Key) }

// mergeLabels takes the union of the user's data, flags and settings, sorted by key.
func (m *merger) mergeLabels() {
	all := slices.Concat(m.declared.Labels, m.givenLabels())
	slices.SortStableFunc(all, byKey)

	for _, label := range all {
		if !m.plan.Kubelet().CheckLabel(m.Report, label) {
			continue
		}

		last := len(m.plan.Labels) - 1
		if last >= 0 && m.plan.Labels[last].Key == label.Key {
			m.plan.Labels[last] = m.chooseLabel(m.plan.Labels[last], label)
		} else {
			m.plan.Labels = append(m.plan.Labels, label)
		}
	}

	writesBootstrap := m.plan.Family.IsGenerated() && m.Target != EKSFragment
	if writesBootstrap && !m.SyncTaints {
		m.addDefaultLabel(kubelet.Label{Key: wellknown.DoNotSyncLabel, Value: "true"})
	}
}

// givenLabels are the labels of the settings that the node sets itself.
func (m *merger) givenLabels() []kubelet.Label {
	var labels []kubelet.Label
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		label := kubelet.Label{Key: key, Value: m.Labels[key], At: finding.Setting("labels", key)}

		isLeftToKarpenter := m.Target == Karpenter && kubelet.IsKubernetesLabel(key) && label.SyntaxError() == nil
		if isLeftToKarpenter {
			m.Notef(label.At, finding.LabelWithheld, "the label %q is left out: Karpenter sets it after the node has registered", key).
				Hint("nothing to do, unless something needs the label as soon as the node registers")
			continue
		}
		labels = append(labels, label)
	}
	return labels
}

// chooseLabel returns the one that stays of two labels with one key.
func (m *merger) chooseLabel(earlier, later kubelet.Label) kubelet.Label {
	// These are Karpenter's to decide, not a second opinion of the user's.
	isKarpenters := m.Target == Karpenter && kubelet.InDomain(later.Key, wellknown.Domains...)

	switch {
	case earlier.Value == later.Value:
		return earlier
	case hasHole(earlier.Value, later.Value):
		m.requireKnown(later.At, later.Value)
		return earlier
	case isKarpenters:
		m.warnOfOverriddenLabel(earlier, later)
		return later
	default:
		m.Errorf(later.At, finding.LabelConflict, "the label %q is both %q and %q", later.Key, later.Value, earlier.Value).
			See(earlier.At, "the other value").
			Hint("remove one of the two")
		return earlier
	}
}

func (m *merger) warnOfOverriddenLabel(lost, kept kubelet.Label) {
	m.Overridden("the label "+kept.Key, finding.Value{Text: lost.Value, At: lost.At}, finding.Value{Text: kept.Value, At: kept.At})
}

// addDefaultLabel adds a label unless the user has set its key.
func (m *merger) addDefaultLabel(label kubelet.Label) {
	if i, isSet := slices.BinarySearchFunc(m.plan.Labels, label, byKey); !isSet {
		m.plan.Labels = slices.Insert(m.plan.Labels, i, label)
	}
}

func (m *merger) plannedLabel(key string) (label kubelet.Label, isSet bool) {
	i, isSet := slices.BinarySearchFunc(m.plan.Labels, kubelet.Label{Key: key}, byKey)
	if !isSet {
		return kubelet.Label{}, false
	}
	return m.plan.Labels[i], true
}

func (m *merger) mergeMetadataLabels() {
	for _, key := range slices.Sorted(maps.Keys(m.MetadataLabels)) {
		at := finding.Setting("metadataLabels", key)
		if unknown.AtBoot(key) {
			m.requireKnown(at, key)
			continue
		}
		if !m.plan.Kubelet().CheckLabel(m.Report, kubelet.Label{Key: key, At: at}) {
			continue
		}

		label := family.MetadataLabel{Key: key, Path: m.MetadataLabels[key]}
		m.checkMetadataLabel(at, label)
		m.plan.Setup.MetadataLabels = append(m.plan.Setup.MetadataLabels, label)
	}
}

func (m *merger) checkMetadataLabel(at finding.Place, label family.MetadataLabel) {
	fixed, hasFixedValue := m.plannedLabel(label.Key)
	names := strings.Split(label.Path, "/")

	switch {
	case hasFixedValue:
		m.Errorf(at, finding.LabelConflict, "the label %q also has a fixed value", label.Key).
			See(fixed.At, "that value").
			Hint("remove one of the two")
	case !isMetadataPath(names):
		m.Errorf(at, finding.ValueInvalid, "%q is not a path below the metadata service's meta-data/", finding.Short(label.Path)).
			Hint("write it as instance-life-cycle or placement/availability-zone-id")
	case names[0] == "tags":
		m.Warnf(at, finding.DependsOnNode, "the metadata service has tags only if the launch template turns that on, and udgen's do not").
			Hint("give the value in labels, or turn InstanceMetadataTags on in a template of your own")
	}
}

// aboveMetadata are the names with which a path starts if it was copied from too high up.
var aboveMetadata = []string{"latest", "meta-data", "dynamic", "user-data"}

func isMetadataPath(names []string) bool {
	isName := func(name string) bool { return text.IsMadeOf(name, "-_.:") && strings.Trim(name, ".") != "" }
	return lo.EveryBy(names, isName) && !slices.Contains(aboveMetadata, names[0])
}
