package tolerations

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/userdata"
)

// block is a taint that keeps a workload off a group's nodes.
type block struct {
	group   string
	taint   userdata.Taint
	seconds string // after which it is evicted in spite of a toleration
	// removes is the startup taint that stays for good because of this, if any.
	removes *karpenter.Agent
}

// blocks finds every taint that a workload which wants the nodes does not
// tolerate. A startup taint only delays a pod, and so counts if withStartup is
// set, or for an agent that has to remove one.
func (n Nodes) blocks(w needs, withStartup bool) []block {
	if !n.concern(w) {
		return nil
	}
	agent, taints := n.agentAmong(w.agents), n.Taints
	if withStartup || agent != nil {
		taints = slices.Concat(taints, n.Startup)
	}

	var blocks []block
	for i, taint := range taints {
		// Of several tolerations that match, the first one counts.
		first, isTolerated := lo.Find(w.tolerations, func(t Toleration) bool { return t.Tolerates(taint) })
		isStartup := i >= len(n.Taints)
		evictsLater := first.Seconds != "" && taint.Effect == userdata.NoExecute && !isStartup
		if (!isTolerated || evictsLater) && taint.Effect != userdata.PreferNoSchedule {
			blocks = append(blocks, block{group: n.name, taint: taint, seconds: first.Seconds, removes: agent})
		}
	}
	return blocks
}

// agentAmong finds the agent whose taint the nodes have.
func (n Nodes) agentAmong(agents []karpenter.Agent) *karpenter.Agent {
	for _, agent := range agents {
		if slices.ContainsFunc(slices.Concat(n.Startup, n.Taints), func(t userdata.Taint) bool { return t.Key == agent.Taint }) {
			return &agent
		}
	}
	return nil
}

// wasIn reports whether the workload fared as badly before.
func (b block) wasIn(baseline []block) bool {
	return slices.ContainsFunc(baseline, func(old block) bool { return b.removes == nil || old.removes != nil })
}

// harm is a finding that does not yet name its workload.
type harm struct {
	severity     diag.Severity
	code         diag.Code
	effect, hint string
}

// harmOf words the blocks of one workload.
func harmOf(blocks []block, severity diag.Severity) harm {
	// A deadlock is the worst that there is to say.
	worst := lo.FindOrElse(blocks, blocks[0], func(b block) bool { return b.removes != nil })
	groups := lo.UniqMap(blocks, func(b block, _ int) string { return b.group })
	taints := lo.UniqMap(blocks, func(b block, _ int) userdata.Taint { return b.taint })

	fate := "would be kept off"
	if worst.seconds != "" {
		fate = "would be evicted after " + worst.seconds + " seconds from"
	} else if worst.taint.Effect == userdata.NoExecute {
		fate = "would be kept off and evicted from"
	}

	h := harm{
		severity: severity,
		code:     diag.TolerationMissing,
		effect: fmt.Sprintf("%s the nodes of %s by the %s %s", fate, some(groups, func(name string) string { return name }),
			plural("taint", len(taints)), some(taints, userdata.Taint.String)),
		hint: fmt.Sprintf("add the %s %s", plural("toleration", len(taints)), some(taints, inline)),
	}
	if worst.removes != nil {
		h.code = diag.TolerationDeadlock
		h.effect += fmt.Sprintf("; that is a deadlock: until %s runs, the startup taint %s stays, and no ordinary pod can start",
			worst.removes.Name, worst.removes.Taint)
	}
	return h
}

func (h harm) to(w Workload) userdata.Findings {
	message := w.String() + " " + h.effect
	if h.severity != diag.Error {
		message = "as in the baseline, " + message
	}

	var r diag.Report
	r.Add(h.severity, w.file.At(w.root.Closest([]string{"metadata", "name"})), h.code, "%s", message).Hint("%s", h.hint)
	return w.file.Report(&r)
}

func plural(noun string, count int) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// some lists items, as far as anyone would read them.
func some[T any](items []T, spell func(T) string) string {
	const most = 10
	listed := strings.Join(lo.Map(items[:min(len(items), most)], func(item T, _ int) string { return spell(item) }), ", ")
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", listed, len(items)-most)
	}
	return listed
}
