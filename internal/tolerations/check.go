package tolerations

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Block is a taint that keeps a workload off a group's nodes.
type Block struct {
	workload Workload
	group    string
	taint    userdata.Taint
	seconds  string // after which it is evicted in spite of a toleration
	// removes is the startup taint that stays for good because of this, if any.
	removes *Agent
}

// Blocks finds every taint that a workload which wants the nodes does not
// tolerate. A startup taint only delays a pod, and so counts if withStartup is
// set, or for an agent that has to remove one.
func (n Nodes) Blocks(workloads []Workload, withStartup bool) []Block {
	var blocks []Block
	for _, w := range workloads {
		if !n.concern(w) {
			continue
		}
		agent, taints, own := n.agent(w), n.Taints, w.tolerations()
		if withStartup || agent != nil {
			taints = slices.Concat(taints, n.Startup)
		}
		for i, taint := range taints {
			block, tolerated := Block{workload: w, group: n.name, taint: taint, removes: agent}, false
			// Of several tolerations that match, the first one counts.
			if first := slices.IndexFunc(own, func(t Toleration) bool { return t.Tolerates(taint) }); first >= 0 {
				block.seconds = own[first].Seconds
				tolerated = block.seconds == "" || taint.Effect != userdata.NoExecute || i >= len(n.Taints)
			}
			if !tolerated && taint.Effect != userdata.PreferNoSchedule {
				blocks = append(blocks, block)
			}
		}
	}
	return blocks
}

func (n Nodes) agent(w Workload) *Agent {
	for _, agent := range Agents {
		if w.is(agent) && slices.ContainsFunc(slices.Concat(n.Startup, n.Taints),
			func(t userdata.Taint) bool { return t.Key == agent.Taint }) {
			return &agent
		}
	}
	return nil
}

// WasIn reports whether the workload fared as badly before.
func (b Block) WasIn(baseline []Block) bool {
	return slices.ContainsFunc(baseline, func(old Block) bool {
		return old.workload.String() == b.workload.String() && (b.removes == nil || old.removes != nil)
	})
}

// Finding words the block.
func (b Block) Finding(severity diag.Severity) userdata.Finding {
	w := b.workload
	harm := "would be kept off"
	if b.seconds != "" {
		harm = "would be evicted after " + b.seconds + " seconds from"
	} else if b.taint.Effect == userdata.NoExecute {
		harm = "would be kept off and evicted from"
	}
	code, message := diag.TolerationMissing, fmt.Sprintf("%s %s the nodes of %s by the taint %s", w, harm, b.group, b.taint)
	if b.removes != nil {
		code = diag.TolerationDeadlock
		message += fmt.Sprintf("; that is a deadlock: until %s runs, the startup taint %s stays, and no ordinary pod can start",
			b.removes.Name, b.removes.Taint)
	}
	if severity != diag.Error {
		message = "as in the baseline, " + message
	}
	var r diag.Report
	r.Add(severity, w.file.At(w.root.Closest([]string{"metadata", "name"})), code, "%s", message).
		Hint("add the toleration %s", inline(b.taint))
	return w.file.Report(&r)[0]
}

// Check reports the workloads that the groups' taints would keep off. One that fared
// as badly with the baseline's groups is only a note.
func Check(groups, baseline []*nodegroup.Group, workloads []Workload, withStartup bool) userdata.Findings {
	var all userdata.Findings
	blocksOf := func(group *nodegroup.Group) []Block {
		nodes, found := NodesOf(group)
		all = append(all, found...)
		return nodes.Blocks(workloads, withStartup)
	}
	for _, group := range groups {
		now := blocksOf(group)
		var before []Block
		if earlier := counterpart(group, len(groups), baseline); earlier != nil {
			before = blocksOf(earlier)
		}
		for _, block := range now {
			all = append(all, block.Finding(lo.Ternary(block.WasIn(before), diag.Note, diag.Error)))
		}
	}
	return all
}

// counterpart finds a group in the baseline: by name, unless each side has only one.
func counterpart(group *nodegroup.Group, groups int, old []*nodegroup.Group) *nodegroup.Group {
	if groups == 1 && len(old) == 1 {
		return old[0]
	}
	var best *nodegroup.Group
	for _, candidate := range old {
		if candidate.Name == group.Name && (best == nil || sharedSuffix(candidate.File, group.File) > sharedSuffix(best.File, group.File)) {
			best = candidate
		}
	}
	return best
}

func sharedSuffix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}
