package group

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/userdata"
)

// CheckStartupTaints warns of an agent's taint that is misspelt, or given as one that stays.
func (g *Group) CheckStartupTaints(r *finding.Report) {
	g.CheckTaintSpelling(r)

	for i, taint := range g.Config.Taints {
		if agent, found := wellknown.AgentNear(taint.Key); found && agent.Taint == taint.Key {
			g.Located(r).Warnf(finding.Item("taints", i), finding.StartupTaint,
				"%s removes this taint, but under taints it counts as one that pods must tolerate", agent.Name).
				Hint("move it to startupTaints")
		}
	}
}

// CheckTaintSpelling warns of a taint that is nearly an agent's.
func (g *Group) CheckTaintSpelling(r *finding.Report) {
	g.checkSpellingIn(r, "taints", g.Config.Taints)
	g.checkSpellingIn(r, "startupTaints", g.Config.StartupTaints)
}

func (g *Group) checkSpellingIn(r *finding.Report, list string, taints []userdata.Taint) {
	for i, taint := range taints {
		if agent, found := wellknown.AgentNear(taint.Key); found && agent.Taint != taint.Key {
			g.Located(r).Warnf(finding.Item(list, i), finding.StartupTaint, "no agent that udgen knows removes the taint %s", taint.Key).
				Hint("did you mean %q, which %s removes?", agent.Taint, agent.Name)
		}
	}
}
