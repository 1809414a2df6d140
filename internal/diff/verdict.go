package diff

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/karpenter"
)

// Verdict says whether nodes would be replaced.
type Verdict string

// Maybe is for what depends on the account, such as the images that a selector matches.
const (
	No    Verdict = "no"
	Maybe Verdict = "maybe"
	Yes   Verdict = "yes"
)

// fleetFields are the launch fields that are no part of the template.
var fleetFields = []string{"subnets", "zones", "excludedZones", "capacityType", "fallbackOnDemand", "context", "cni"}

// decideByTemplate is for nodes that follow a launch template's versions.
func (c *Comparison) decideByTemplate() {
	changesTemplate := func(change Change) bool {
		return (change.Kind == kindLaunch && !slices.Contains(fleetFields, change.Name)) || change.Name == "kubernetesVersion" ||
			change.Name == "family"
	}
	switch {
	case c.BytesDiffer && len(c.Changes)+len(c.Scripts) == 0:
		c.Replacement, c.Explanation = Yes, "only the bytes differ, but that makes a new launch template version"
	case c.BytesDiffer:
		c.Replacement, c.Explanation = Yes, "the user data changes, which makes a new launch template version"
	case slices.ContainsFunc(c.Changes, changesTemplate):
		c.Replacement, c.Explanation = Yes, "the launch template changes"
	default:
		c.Explanation = "the launch template stays the same"
	}
}

// decideByDrift follows Karpenter, which hashes the manifests and never looks at
// the user data that comes of them.
func (c *Comparison) decideByDrift(before, after map[string]string) {
	explained := len(c.Changes)+len(c.Scripts) > 0
	var hashed, resolved []string
	for _, change := range changes("karpenter", before, after) {
		switch name := change.Name; {
		case karpenter.IsResolved(name):
			resolved = append(resolved, name)
		case karpenter.IsHashed(name):
			hashed = append(hashed, name)
		}
		switch {
		case explained && showsElsewhere(change.Name):
		case strings.HasSuffix(change.Name, ".userData"):
			c.Scripts = append(c.Scripts, Text{change.Name, Unified(change.Name, before[change.Name], after[change.Name])})
		default:
			c.Changes = append(c.Changes, change)
		}
	}
	switch {
	case len(hashed) > 0:
		c.Replacement, c.Explanation = Yes, "Karpenter drifts them for "+strings.Join(hashed, ", ")
	case len(resolved) > 0:
		c.Replacement, c.Explanation = Maybe, "Karpenter drifts those that no longer match "+strings.Join(resolved, ", ")
	default:
		c.Explanation = "nothing changes for which Karpenter drifts them"
	}
}

// showsElsewhere reports whether a field's change is also one of the node or the launch.
func showsElsewhere(field string) bool {
	rest, inPool := strings.CutPrefix(field, "NodePool.spec.template.")
	return !inPool || strings.HasPrefix(rest, "metadata.labels.") || strings.HasSuffix(strings.ToLower(rest), "taints")
}
