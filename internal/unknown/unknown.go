// Package unknown marks the parts of a value that only a booting node knows.
package unknown

import "strings"

// Marker stands in a value for such a part.
const Marker = "(unknown)"

// In reports whether part of s is known only at boot.
func In(s string) bool { return strings.Contains(s, Marker) }
