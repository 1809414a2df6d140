package tolerations

import (
	"fmt"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// checker holds the groups' nodes, as they are and as they were.
type checker struct {
	nodes []Nodes
	// baseline has the same positions as nodes, and nil for a group that is new.
	baseline    []*Nodes
	index       *labelIndex
	withStartup bool
}

// Check reports the workloads that the groups' taints would keep off. One that fared
// as badly with the baseline's groups is only a note.
func Check(groups, baseline []*nodegroup.Group, workloads []Workload, withStartup bool) userdata.Findings {
	allNeeds := lo.Map(workloads, func(w Workload, _ int) needs { return w.needs() })
	agents := lo.Keyify(lo.FlatMap(allNeeds, func(w needs, _ int) []karpenter.Agent { return w.agents }))

	var all userdata.Findings
	c := checker{baseline: make([]*Nodes, len(groups)), withStartup: withStartup}
	for i, earlier := range counterparts(groups, baseline) {
		nodes, found := NodesOf(groups[i])
		c.nodes = append(c.nodes, nodes)
		all = append(append(all, checkAgents(groups[i], agents)...), found...)
		if earlier != nil {
			old, found := NodesOf(earlier)
			c.baseline[i] = &old
			all = append(all, found...)
		}
	}
	c.index = newLabelIndex(c.nodes)

	harmsByNeeds := map[string][]harm{}
	for i, w := range workloads {
		key := fmt.Sprintf("%#v", allNeeds[i])
		if !lo.HasKey(harmsByNeeds, key) {
			harmsByNeeds[key] = c.harms(allNeeds[i])
		}
		for _, h := range harmsByNeeds[key] {
			all = append(all, h.to(w)...)
		}
	}
	return all
}

// harms has an error for the blocks that are new, and a note for those of the baseline.
func (c checker) harms(w needs) []harm {
	var added, known []block
	for _, position := range c.index.candidates(w) {
		var before []block
		if old := c.baseline[position]; old != nil {
			before = old.blocks(w, c.withStartup)
		}
		for _, b := range c.nodes[position].blocks(w, c.withStartup) {
			if b.wasIn(before) {
				known = append(known, b)
			} else {
				added = append(added, b)
			}
		}
	}

	var harms []harm
	if added != nil {
		harms = append(harms, harmOf(added, diag.Error))
	}
	if known != nil {
		harms = append(harms, harmOf(known, diag.Note))
	}
	return harms
}

// checkAgents warns of a startup taint whose agent is not among the workloads.
func checkAgents(group *nodegroup.Group, present map[karpenter.Agent]struct{}) (all userdata.Findings) {
	for i, taint := range group.Config.StartupTaints {
		agent, isKnown := karpenter.AgentNear(taint.Key)
		if isKnown && agent.Taint == taint.Key && !lo.HasKey(present, agent) {
			all = append(all, userdata.Finding{
				Severity: userdata.Warning, Code: diag.StartupTaint, Path: []string{"startupTaints", strconv.Itoa(i)},
				Message: fmt.Sprintf("%s is not among the workloads, and without it the taint %s stays", agent.Name, taint.Key),
				Hint:    "add its DaemonSet, " + agent.DaemonSet + ", to --check",
			})
		}
	}
	return group.Locate(all)
}

// counterparts finds each group in the baseline, or has nil for it. It goes by name, unless each side has only one.
func counterparts(groups, baseline []*nodegroup.Group) []*nodegroup.Group {
	if len(groups) == 1 && len(baseline) == 1 {
		return baseline
	}

	byName := lo.GroupBy(baseline, func(g *nodegroup.Group) string { return g.Name })
	return lo.Map(groups, func(group *nodegroup.Group, _ int) *nodegroup.Group {
		return lo.MaxBy(byName[group.Name], func(a, b *nodegroup.Group) bool {
			return sharedSuffix(a.File, group.File) > sharedSuffix(b.File, group.File)
		})
	})
}

func sharedSuffix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}
