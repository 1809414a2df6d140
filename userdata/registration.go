package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
)

func byKey(a, b kubelet.Label) int { return strings.Compare(a.Key, b.Key) }

// givenLabels are the labels of the settings that the node sets itself.
func (j *job) givenLabels() []kubelet.Label {
	keys := make([]string, 0, 32)
	for key := range j.Labels {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	labels, paths := make([]kubelet.Label, len(keys), len(keys)+1), make([][2]string, len(keys))
	for i, key := range keys {
		paths[i] = [2]string{"labels", key}
		labels[i] = kubelet.Label{Key: key, Value: j.Labels[key], At: diag.Setting(paths[i][:]...)}
	}
	if j.Target != Karpenter {
		return labels
	}
	return slices.DeleteFunc(labels, func(label kubelet.Label) bool {
		if !kubelet.IsKubernetesLabel(label.Key) || label.Fault() != nil {
			return false
		}
		j.Notef(label.At, diag.LabelWithheld, "the label %q is left out: Karpenter sets it after the node has registered", label.Key).
			Hint("nothing to do, unless something needs it from the first moment")
		return true
	})
}

// mergeLabels takes the union of the user's data, flags and settings.
func (j *job) mergeLabels() {
	all := j.givenLabels()
	if len(j.own.labels) > 0 {
		all = append(j.own.labels, all...)
		slices.SortStableFunc(all, byKey)
	}
	j.labels = all[:0]
	for _, label := range all {
		last := len(j.labels) - 1
		switch {
		case !label.Check(&j.Report):
		case last < 0 || j.labels[last].Key != label.Key:
			j.labels = append(j.labels, label)
		case j.labels[last].Value == label.Value:
		case j.Target == Karpenter && kubelet.InDomain(label.Key, karpenter.Domains...):
			// These are Karpenter's to decide, not a second opinion of the user's.
			j.overridden("the label "+label.Key, j.labels[last].Value, j.labels[last].At, label.Value, label.At)
			j.labels[last] = label
		default:
			j.Errorf(label.At, diag.LabelConflict, "the label %q is %q in %s and %q in %s",
				label.Key, label.Value, label.At, j.labels[last].Value, j.labels[last].At).Hint("remove one of the two")
		}
	}
	if j.SyncTaints || j.Target == EKSFragment || j.Family == Custom {
		return
	}
	doNotSync := kubelet.Label{Key: karpenter.DoNotSyncLabel, Value: "true"}
	if i, set := slices.BinarySearchFunc(j.labels, doNotSync, byKey); !set {
		j.labels = slices.Insert(j.labels, i, doNotSync)
	}
}

// mergeTaints takes the union in Karpenter's order, with the target's taint last.
func (j *job) mergeTaints() {
	all := slices.Grow(j.own.taints, len(j.Taints)+len(j.StartupTaints)+1)
	for i, taint := range j.Taints {
		all = append(all, taint.placed(diag.Item("taints", i)))
	}
	for i, taint := range j.StartupTaints {
		all = append(all, taint.placed(diag.Item("startupTaints", i)))
	}
	if j.Target == Karpenter && j.Family != Custom {
		all = append(all, kubelet.Taint{Key: karpenter.UnregisteredTaint, Effect: string(NoExecute), At: diag.Setting("target")})
	}
	j.taints = all[:0]
	positions := map[[2]string]int{}
	for _, taint := range all {
		if !taint.Check(&j.Report) || !j.allowsTaint(taint) {
			continue
		}
		i, seen := positions[[2]string{taint.Key, taint.Effect}]
		switch {
		case !seen:
			positions[[2]string{taint.Key, taint.Effect}] = len(j.taints)
			j.taints = append(j.taints, taint)
		case j.taints[i].Value != taint.Value && taint.Key != karpenter.UnregisteredTaint:
			j.Errorf(taint.At, diag.TaintConflict, "the taint %s:%s has the value %q in %s and %q in %s",
				taint.Key, taint.Effect, taint.Value, taint.At, j.taints[i].Value, j.taints[i].At).Hint("a node takes one value for a key and effect: remove one")
		}
	}
	if i, found := positions[[2]string{karpenter.UnregisteredTaint, string(NoExecute)}]; found {
		last := j.taints[i]
		j.taints = append(slices.Delete(j.taints, i, i+1), last)
	}
}

func (j *job) allowsTaint(taint kubelet.Taint) bool {
	switch {
	case taint.Key == karpenter.UnregisteredTaint && j.Target != Karpenter:
		j.Errorf(taint.At, diag.TaintReserved, "only Karpenter removes the taint %s, so a %s node would keep it for good", taint.Key, j.Target).
			Hint("remove the taint, or use the target karpenter")
		return false
	case taint.Key == karpenter.DisruptedTaint || taint.Key == karpenter.OldDisruptedTaint:
		j.Warnf(taint.At, diag.TaintReserved, "Karpenter sets %s on nodes that it is about to drain", taint.Key).Hint("remove the taint")
	case strings.HasPrefix(taint.Key, "karpenter.sh/do-not-"):
		j.Warnf(taint.At, diag.TaintReserved, "Karpenter does not read %s from a taint", text.Short(taint.Key)).
			Hint("karpenter.sh/do-not-disrupt is an annotation, which user data cannot set")
	}
	return true
}
