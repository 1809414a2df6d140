// Package tolerations checks workloads against a group's taints.
package tolerations

import (
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// The operators of tolerations and of node selectors.
const (
	exists       = "Exists"
	doesNotExist = "DoesNotExist"
	equal        = "Equal"
	in           = "In"
	notIn        = "NotIn"
)

// Toleration is one of a pod's tolerations.
type Toleration struct {
	Key, Operator, Value, Effect string
	// Seconds, if not empty, is how long a NoExecute taint is borne.
	Seconds string
}

// Tolerates applies Kubernetes' rule. The alpha operators Lt and Gt match nothing.
func (t Toleration) Tolerates(taint userdata.Taint) bool {
	return t.matches(taint, func(ofTaint, own string) bool { return ofTaint == own })
}

// mayTolerate is Tolerates for the taint's holes at their best.
func (t Toleration) mayTolerate(taint userdata.Taint) bool { return t.matches(taint, mayBecome) }

func (t Toleration) matches(taint userdata.Taint, fits func(ofTaint, own string) bool) bool {
	effectFits := t.Effect == "" || fits(string(taint.Effect), t.Effect)
	keyFits := t.Key == "" || fits(taint.Key, t.Key)
	if !effectFits || !keyFits {
		return false
	}

	switch t.Operator {
	case exists:
		return true
	case equal, "":
		return fits(taint.Value, t.Value)
	default:
		return false
	}
}

func nodeFor(taint userdata.Taint) *tree.Node {
	n := tree.NewMap()
	n.Set("key", tree.NewString(taint.Key))
	if taint.Value == "" {
		n.Set("operator", tree.NewString(exists))
	} else {
		n.Set("operator", tree.NewString(equal))
		n.Set("value", tree.NewString(taint.Value))
	}
	n.Set("effect", tree.NewString(string(taint.Effect)))
	return n
}

// YAML writes the tolerations of the taints, under the keys of path.
func YAML(taints []userdata.Taint, path ...string) string {
	list := tree.NewList()
	for _, taint := range taints {
		list.Children = append(list.Children, nodeFor(taint))
	}

	root := tree.NewMap()
	root.Table(path...).Set("tolerations", list)

	var b strings.Builder
	root.YAML(&b)
	return text.ShowHoles(b.String())
}

// inline is a taint's toleration in flow style, to paste into a list.
func inline(taint userdata.Taint) string {
	if taint.Value == "" {
		return "{key: " + taint.Key + ", operator: Exists, effect: " + string(taint.Effect) + "}"
	}
	return "{key: " + taint.Key + `, operator: Equal, value: "` + taint.Value + `", effect: ` + string(taint.Effect) + "}"
}

// automatic are the tolerations that the DaemonSet controller adds.
func automatic(hostNetwork bool) []Toleration {
	var all []Toleration
	add := func(effect userdata.Effect, names ...string) {
		for _, name := range names {
			all = append(all, Toleration{Key: "node.kubernetes.io/" + name, Operator: exists, Effect: string(effect)})
		}
	}

	add(userdata.NoExecute, "not-ready", "unreachable")
	add(userdata.NoSchedule, "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")
	if hostNetwork {
		add(userdata.NoSchedule, "network-unavailable")
	}
	return all
}
