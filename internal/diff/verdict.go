package diff

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/nodegroup"
)

// Verdict says whether nodes would be replaced.
type Verdict string

// Maybe is for what depends on the account, such as the images that a selector matches, and for what udgen could not read.
const (
	No    Verdict = "no"
	Maybe Verdict = "maybe"
	Yes   Verdict = "yes"
)

// reasons collects what speaks for each verdict.
type reasons map[Verdict][]string

func (r reasons) add(verdict Verdict, reason string) {
	if !slices.Contains(r[verdict], reason) {
		r[verdict] = append(r[verdict], reason)
	}
}

// decide takes the strongest verdict that has a reason, and puts that verdict's lead before its reasons.
func (c *Comparison) decide(r reasons, leads map[Verdict]string) {
	for _, verdict := range []Verdict{Yes, Maybe} {
		if len(r[verdict]) > 0 {
			c.Replacement, c.Explanation = verdict, leads[verdict]+strings.Join(r[verdict], ", ")
			return
		}
	}
	c.Replacement, c.Explanation = No, leads[No]
}

// doubt takes back a verdict of no, for something that udgen could not look at.
func (c *Comparison) doubt(why string) {
	if c.Replacement == No {
		c.Different, c.Replacement, c.Explanation = true, Maybe, "udgen cannot tell, as "+why
	}
}

// versionChanges says whether the cluster's minor version changes. It is Maybe if only one side states it.
func versionChanges(before, after *nodegroup.Group) Verdict {
	old, isOldKnown := kubelet.Minor(before.Config.Cluster.KubernetesVersion)
	now, isNewKnown := kubelet.Minor(after.Config.Cluster.KubernetesVersion)
	switch {
	case isOldKnown != isNewKnown:
		return Maybe
	case old != now:
		return Yes
	}
	return No
}

func hasAlias(g *nodegroup.Group) bool { return len(g.Launch.AMI) > 0 && g.Launch.AMI[0].Alias != "" }
