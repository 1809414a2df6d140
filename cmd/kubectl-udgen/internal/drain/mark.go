package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
)

// A drain keeps its state on the node, so these names never change.
const (
	// Taint marks the nodes that udgen is draining.
	Taint = "udgen/draining"
	// cordonedBefore says that the cordon is someone else's.
	cordonedBefore = "udgen/cordoned-before"
)

func isMark(taint corev1.Taint) bool { return taint.Key == Taint }

func markOf(node *corev1.Node) *corev1.Taint {
	if i := slices.IndexFunc(node.Spec.Taints, isMark); i >= 0 {
		return &node.Spec.Taints[i]
	}
	return nil
}

// marks is a merge patch of all that a drain sets on a node. It is one write,
// so that no crash can leave a cordon whose owner is unknown.
type marks struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Unschedulable bool           `json:"unschedulable"`
		Taints        []corev1.Taint `json:"taints"`
	} `json:"spec"`
}

func marksFor(node *corev1.Node, cordoned, byOthers bool, taints []corev1.Taint) *marks {
	var m marks
	m.Metadata.ResourceVersion, m.Metadata.Annotations = node.ResourceVersion, map[string]*string{cordonedBefore: nil}
	if byOthers {
		m.Metadata.Annotations[cordonedBefore] = new("true")
	}
	m.Spec.Unschedulable, m.Spec.Taints = cordoned, taints
	return &m
}

func marking(node *corev1.Node) *marks {
	switch marked := markOf(node) != nil; {
	case marked && node.Spec.Unschedulable:
		return nil
	case marked:
		return marksFor(node, true, false, node.Spec.Taints)
	}
	mark := corev1.Taint{Key: Taint, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(metav1.Now())}
	return marksFor(node, true, node.Spec.Unschedulable, append(node.Spec.Taints, mark))
}

func unmarking(node *corev1.Node) *marks {
	if markOf(node) == nil {
		return nil
	}
	return marksFor(node, node.Spec.Unschedulable &&
		node.Annotations[cordonedBefore] != "", false, slices.DeleteFunc(node.Spec.Taints, isMark))
}

// change applies the marks that decide returns, and returns them. nil changes nothing.
func (d *Drainer) change(ctx context.Context, name string, decide func(*corev1.Node) *marks) (applied *marks, err error) {
	err = retry.OnError(retry.DefaultBackoff, apierrors.IsConflict, func() error {
		node, err := d.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		applied = decide(node)
		if applied == nil || d.DryRun {
			return nil
		}
		patch, err := json.Marshal(applied)
		if err == nil {
			_, err = d.Client.CoreV1().Nodes().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot change the node %s: %w", name, err)
	}
	return applied, nil
}

// Undo takes the drain's taint and cordon off the nodes. Evicted pods stay where they are.
func (d *Drainer) Undo(ctx context.Context, names []string) error {
	for _, name := range names {
		applied, err := d.change(ctx, name, unmarking)
		switch {
		case err != nil:
			return err
		case applied == nil:
			d.done("node/%s unchanged: udgen is not draining it", name)
		case applied.Spec.Unschedulable:
			d.done("node/%s untainted: its cordon is someone else's, and stays", name)
		default:
			d.done("node/%s uncordoned", name)
		}
	}
	return nil
}
