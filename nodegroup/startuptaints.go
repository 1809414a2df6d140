package nodegroup

import (
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/userdata"
)

// checkStartupTaints warns of an agent's taint that is misspelt, or given as one that stays.
func (g *Group) checkStartupTaints() userdata.Findings {
	if len(g.Config.Taints)+len(g.Config.StartupTaints) == 0 {
		return nil
	}
	var r diag.Report
	for _, list := range []string{"taints", "startupTaints"} {
		for i, taint := range lo.Ternary(list == "taints", g.Config.Taints, g.Config.StartupTaints) {
			switch agent, found := karpenter.AgentNear(taint.Key); {
			case !found:
			case taint.Key != agent.Taint:
				r.Warnf(diag.Item(list, i), diag.StartupTaint, "nothing that udgen knows removes the taint %s", taint.Key).
					Hint("did you mean %q, which %s removes?", agent.Taint, agent.Name)
			case list == "taints" && g.eksctl == nil: // eksctl has no other list
				r.Warnf(diag.Item(list, i), diag.StartupTaint,
					"%s removes this taint, but under taints it counts as one that pods must tolerate", agent.Name).
					Hint("move it to startupTaints")
			}
		}
	}
	return findings.Of(&r)
}
