// Package drain empties nodes. All its state is in the cluster, so a second run
// picks up where the first stopped.
package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	kubectldrain "k8s.io/kubectl/pkg/drain"

	"github.com/udgen/udgen/internal/terminal"
)

const pollInterval = time.Second

// Drainer drains nodes.
type Drainer struct {
	Client kubernetes.Interface
	DryRun bool
	// Results hears what has been done, and Progress what is waited for.
	Results, Progress *terminal.Writer
	// Terminator, if set, retires each node once it is empty.
	Terminator *Terminator
}

func (d *Drainer) done(format string, args ...any) {
	if d.DryRun {
		format += " (dry run)"
	}
	d.Results.Printf(format+"\n", args...)
}

// Drain cordons all the nodes, so that no pod moves from one to another, and
// then empties them side by side.
func (d *Drainer) Drain(ctx context.Context, names []string) error {
	var present, missing []string
	err := d.patiently(ctx, firstContact, func() (err error) {
		present, missing, err = d.admit(ctx, names)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range present {
		cordon := func() error {
			_, err := d.change(ctx, name, marking)
			return err
		}
		if err := d.patiently(ctx, 0, cordon); err != nil {
			return err
		}
		d.done("node/%s cordoned", name)
	}
	if err := d.empty(ctx, present); err != nil || len(missing) == 0 {
		return err
	}
	return fmt.Errorf("there is no node %s\n  hint: check the name; an earlier run may have deleted it", strings.Join(missing, ", "))
}

func (d *Drainer) empty(ctx context.Context, names []string) error {
	waits := map[string]string{}
	for {
		for _, name := range slices.Clone(names) {
			wait, err := d.step(ctx, name)
			if isPassing(err) && ctx.Err() == nil {
				wait, err = "the API server, which does not answer", nil
			}
			switch {
			case err != nil && ctx.Err() != nil:
				return stopped(ctx, names, waits)
			case err != nil:
				return fmt.Errorf("cannot drain the node %s: %w", name, err)
			case wait == "":
				names = slices.DeleteFunc(names, func(other string) bool { return other == name })
			case wait != waits[name]:
				waits[name] = wait
				d.Progress.Printf("node/%s waits for %s\n", name, wait)
			}
		}
		if len(names) == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return stopped(ctx, names, waits)
		case <-time.After(pollInterval):
		}
	}
}

func stopped(ctx context.Context, names []string, waits map[string]string) error {
	var lines strings.Builder
	for _, name := range names {
		lines.WriteString("\n  node/" + name + " is not drained")
		if waits[name] != "" {
			lines.WriteString(": it waits for " + waits[name])
		}
	}
	return fmt.Errorf("%w%s\n  hint: run the command again to go on, or with --undo to put the nodes back", context.Cause(ctx),
		lines.String())
}

// admit finds every reason to refuse before any node is touched. With a Terminator, a missing
// node does not stop the others, so that a second run can finish the first.
func (d *Drainer) admit(ctx context.Context, names []string) (present, missing []string, err error) {
	for _, name := range names {
		node, err := d.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) && d.Terminator != nil {
			missing = append(missing, name)
			continue
		}
		if err == nil && d.Terminator != nil {
			err = d.Terminator.check(ctx, node)
		}
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(present, name) {
			present = append(present, name)
		}
	}
	return present, missing, nil
}

// step does what can be done now, and says what it waits for: "" once the node is finished.
func (d *Drainer) step(ctx context.Context, name string) (wait string, err error) {
	node, err := d.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		d.done("node/%s is gone", name)
		return "", nil
	} else if err != nil {
		return "", err
	}
	if !d.DryRun && (markOf(node) == nil || !node.Spec.Unschedulable) {
		return "", fmt.Errorf("someone has removed its cordon or the taint %s: run the command again if it must still go", Taint)
	}
	list, err := d.Client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return "", err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	switch w := workOn(node, pods, time.Now()); {
	case d.DryRun:
		d.foretell(name, w)
	case len(w.holds) > 0:
		return strings.Join(w.holds, ", "), nil
	case len(w.ordinary) > 0:
		return d.evict(ctx, w.ordinary)
	case len(w.critical) > 0:
		return d.evict(ctx, w.critical)
	case d.Terminator != nil && len(node.Status.VolumesAttached) > volumesThatStay(pods):
		return fmt.Sprintf("the volume %s to be detached", node.Status.VolumesAttached[0].Name), nil
	}
	d.done("node/%s drained", name)
	if d.Terminator == nil {
		return "", nil
	}
	return "", d.retire(ctx, node)
}

func (d *Drainer) foretell(name string, w work) {
	if len(w.holds) > 0 {
		d.done("node/%s would wait for %s", name, strings.Join(w.holds, ", "))
	}
	for _, pod := range slices.Concat(w.ordinary, w.critical) {
		d.done("evicting pod %s%s", PodName(pod), lossOf(pod))
	}
}

func (d *Drainer) evict(ctx context.Context, pods []*corev1.Pod) (wait string, err error) {
	helper := kubectldrain.Helper{Ctx: ctx, Client: d.Client, GracePeriodSeconds: -1}
	var waits []string
	for _, pod := range pods {
		why := "to end"
		if pod.DeletionTimestamp == nil {
			switch err := helper.EvictPod(*pod, policyv1.SchemeGroupVersion); {
			case err == nil:
				d.done("evicting pod %s%s", PodName(pod), lossOf(pod))
			case apierrors.IsTooManyRequests(err):
				why = "(its disruption budget allows no eviction now)"
			case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) &&
				!apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
				return "", fmt.Errorf("cannot evict the pod %s: %w", PodName(pod), err)
			}
		}
		waits = append(waits, "pod "+PodName(pod)+" "+why)
	}
	return strings.Join(waits, ", "), nil
}
