package tolerations

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/userdata"
)

// block is a taint that keeps a workload off a group's nodes.
type block struct {
	group string
	taint userdata.Taint
	// seconds, if not empty, is when the workload is evicted in spite of a toleration.
	seconds string
	// agent is set if the workload is the one that has to remove a startup taint, which then stays for good.
	agent *wellknown.Agent
}

// verdict is how a workload fares on a group's nodes.
type verdict struct {
	blocks []block
	// undecided are the values with holes on which more blocks depend.
	undecided []string
}

// judge finds every taint that a workload which wants the nodes does not tolerate. A startup taint
// only delays a pod, and so counts if withStartup is set, or for an agent that has to remove one.
func (n Nodes) judge(w needs, withStartup bool) verdict {
	isWanted, undecided := n.isWantedBy(w)
	if !isWanted && undecided == nil {
		return verdict{}
	}

	agent := n.agentAmong(w.agents)
	taints := n.Taints
	if withStartup || agent != nil {
		taints = slices.Concat(taints, n.Startup)
	}

	var v verdict
	for i, taint := range taints {
		isStartup := i >= len(n.Taints)
		seconds, isBlocked, holes := w.faces(taint, isStartup)

		v.undecided = append(v.undecided, holes...)
		if isBlocked {
			v.blocks = append(v.blocks, block{group: n.name, taint: taint, seconds: seconds, agent: agent})
		}
	}

	if !isWanted && v.blocks != nil {
		return verdict{undecided: append(undecided, v.undecided...)}
	}
	return v
}

// faces says whether a taint keeps the workload off or evicts it, perhaps after some seconds. If holes decide that, it returns them.
func (w needs) faces(taint userdata.Taint, isStartup bool) (seconds string, isBlocked bool, undecided []string) {
	if taint.Effect == userdata.PreferNoSchedule {
		return "", false, nil
	}

	// Of several tolerations that match, the first one counts.
	first, isTolerated := lo.Find(w.tolerations, func(t Toleration) bool { return t.Tolerates(taint) })
	if isTolerated {
		evictsLater := first.Seconds != "" && taint.Effect == userdata.NoExecute && !isStartup
		return first.Seconds, evictsLater, nil
	}

	if holes := withHoles(taint.Key, taint.Value, string(taint.Effect)); holes != nil && w.mayEscape(taint) {
		return "", false, holes
	}
	return "", true, nil
}

// mayEscape reports whether a taint's holes can be filled in so that it does not block the workload.
func (w needs) mayEscape(taint userdata.Taint) bool {
	isAllHole := taint.Effect == "" // the hole has the effect too
	if isAllHole || mayBecome(string(taint.Effect), string(userdata.PreferNoSchedule)) {
		return true
	}
	return slices.ContainsFunc(w.tolerations, func(t Toleration) bool { return t.mayTolerate(taint) })
}

// agentAmong finds the agent whose taint the nodes have.
func (n Nodes) agentAmong(agents []wellknown.Agent) *wellknown.Agent {
	for _, agent := range agents {
		if slices.ContainsFunc(slices.Concat(n.Startup, n.Taints), func(t userdata.Taint) bool { return t.Key == agent.Taint }) {
			return &agent
		}
	}
	return nil
}

// wasIn reports whether the workload fared as badly before.
func (b block) wasIn(baseline []block) bool {
	return slices.ContainsFunc(baseline, func(old block) bool { return b.agent == nil || old.agent != nil })
}
