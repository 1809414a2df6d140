package tolerations

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/present"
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
	agents := lo.Uniq(lo.FlatMap(allNeeds, func(w needs, _ int) []wellknown.Agent { return w.agents }))

	var all userdata.Findings
	c := checker{withStartup: withStartup}
	for i, earlier := range counterparts(groups, baseline) {
		all = append(all, checkAgents(groups[i], agents)...)
		all = append(all, c.addGroup(groups[i], earlier)...)
	}
	c.index = newLabelIndex(c.nodes)

	outcomesByNeeds := map[string]outcome{}
	for i, w := range workloads {
		key := fmt.Sprintf("%#v", allNeeds[i])
		if !lo.HasKey(outcomesByNeeds, key) {
			outcomesByNeeds[key] = c.outcomeOf(allNeeds[i])
		}
		all = append(all, outcomesByNeeds[key].findingsFor(w)...)
	}
	return all
}

// addGroup takes a group and its counterpart in the baseline, which may be nil. It returns the findings of both.
func (c *checker) addGroup(group, earlier *nodegroup.Group) userdata.Findings {
	nodes, found := NodesOf(group)
	c.nodes = append(c.nodes, nodes)
	if earlier == nil {
		c.baseline = append(c.baseline, nil)
		return found
	}

	oldNodes, foundEarlier := NodesOf(earlier)
	c.baseline = append(c.baseline, &oldNodes)
	return append(found, foundEarlier...)
}

func (c *checker) outcomeOf(w needs) outcome {
	var added, known []block
	var undecided []string
	for _, position := range c.index.candidates(w) {
		var before verdict
		if old := c.baseline[position]; old != nil {
			before = old.judge(w, c.withStartup)
		}

		now := c.nodes[position].judge(w, c.withStartup)
		undecided = append(undecided, now.undecided...)

		for _, b := range now.blocks {
			if b.wasIn(before.blocks) {
				known = append(known, b)
			} else {
				added = append(added, b)
			}
		}
	}
	return outcome{added: harmOf(added), known: harmOf(known), undecided: lo.Uniq(undecided)}
}

// checkAgents warns of a startup taint whose agent is not among the workloads.
func checkAgents(group *nodegroup.Group, agents []wellknown.Agent) userdata.Findings {
	var r finding.Report
	for i, taint := range group.Config.StartupTaints {
		agent, isKnown := lo.Find(wellknown.Agents, func(agent wellknown.Agent) bool { return agent.Taint == taint.Key })
		if !isKnown || slices.Contains(agents, agent) {
			continue
		}

		r.Warnf(finding.Item("startupTaints", i), finding.StartupTaint,
			"%s is not among the workloads, and without it the taint %s stays", agent.Name, taint.Key).
			Hint("add its DaemonSet, %s, to --check", agent.DaemonSet)
	}
	return group.Locate(present.Findings(&r))
}

// counterparts finds each group in the baseline, or has nil for it. It goes by name, unless each side has only one.
// Of several with that name, it takes the one whose path ends most alike.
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
