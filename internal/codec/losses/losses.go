// Package losses warns of what Karpenter itself would drop or mangle in user data.
//
// Under the target karpenter, the controller and not udgen writes what the node gets.
// The warnings describe what Karpenter does to the same input. If its version is not known, they hold for some covered one.
package losses

import "github.com/udgen/udgen/internal/finding"

// Loses warns of one thing that Karpenter would drop or mangle.
//
// what must start with a string literal: the conformance tests find each call by it, and demand a case that confirms it.
func Loses(r *finding.Report, at finding.Place, what, remedy string) {
	r.Warnf(at, finding.KarpenterLoses, "Karpenter %s", what).Hint("%s", remedy)
}
