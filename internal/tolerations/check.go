package tolerations

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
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
	removes *karpenter.Agent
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

func (n Nodes) agent(w Workload) *karpenter.Agent {
	for _, agent := range karpenter.Agents {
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

// describe words the blocks of one workload, which the first stands for.
func describe(blocks []Block, severity diag.Severity) userdata.Finding {
	// A deadlock is the worst that there is to say.
	b := lo.FindOrElse(blocks, blocks[0], func(b Block) bool { return b.removes != nil })
	w := b.workload
	groups := lo.Uniq(lo.Map(blocks, func(b Block, _ int) string { return b.group }))
	taints := lo.Uniq(lo.Map(blocks, func(b Block, _ int) userdata.Taint { return b.taint }))
	spelled := lo.Map(taints, func(taint userdata.Taint, _ int) string { return taint.String() })
	harm := "would be kept off"
	if b.seconds != "" {
		harm = "would be evicted after " + b.seconds + " seconds from"
	} else if b.taint.Effect == userdata.NoExecute {
		harm = "would be kept off and evicted from"
	}
	code, message := diag.TolerationMissing,
		fmt.Sprintf("%s %s the nodes of %s by the %s %s", w, harm, some(groups), plural("taint", len(taints)), some(spelled))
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
		Hint("add the %s %s", plural("toleration", len(taints)), some(lo.Map(taints, func(taint userdata.Taint, _ int) string {
			return inline(taint)
		})))
	return w.file.Report(&r)[0]
}

func plural(noun string, count int) string { return noun + lo.Ternary(count == 1, "", "s") }

// some lists names, as far as anyone would read them.
func some(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkAgents warns of a startup taint whose agent is not among the workloads.
func checkAgents(group *nodegroup.Group, workloads []Workload) (all userdata.Findings) {
	for i, taint := range group.Config.StartupTaints {
		agent, isKnown := karpenter.AgentNear(taint.Key)
		if isKnown && agent.Taint == taint.Key && !slices.ContainsFunc(workloads, func(w Workload) bool { return w.is(agent) }) {
			all = append(all, userdata.Finding{
				Severity: userdata.Warning, Code: diag.StartupTaint, Path: []string{"startupTaints", strconv.Itoa(i)},
				Message: fmt.Sprintf("%s is not among the workloads, and without it the taint %s stays", agent.Name, taint.Key),
				Hint:    "add its DaemonSet, " + agent.DaemonSet + ", to --check",
			})
		}
	}
	return group.Locate(all)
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
	type subject struct {
		workload *tree.Node
		severity diag.Severity
	}
	var order []subject
	blocks := map[subject][]Block{}
	for _, group := range groups {
		all = append(all, checkAgents(group, workloads)...)
		now := blocksOf(group)
		var before []Block
		if earlier := counterpart(group, len(groups), baseline); earlier != nil {
			before = blocksOf(earlier)
		}
		for _, block := range now {
			about := subject{block.workload.root, lo.Ternary(block.WasIn(before), diag.Note, diag.Error)}
			if blocks[about] == nil {
				order = append(order, about)
			}
			blocks[about] = append(blocks[about], block)
		}
	}
	for _, about := range order {
		all = append(all, describe(blocks[about], about.severity))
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
