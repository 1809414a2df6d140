// Package unknown tells which values a rule cannot judge: those that only a booting node knows, and those with a hole.
package unknown

import (
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// Marker stands in a value for a part that is known only at boot.
const Marker = "(unknown)"

// AtBoot reports whether part of s is known only at boot.
func AtBoot(s string) bool { return strings.Contains(s, Marker) }

// In reports whether part of s is not known, for either reason.
func In(s string) bool { return AtBoot(s) || text.HasHole(s) }
