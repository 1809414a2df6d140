// Package karpenterversion names the versions of Karpenter, and says which of them udgen covers.
package karpenterversion

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

// Version is a minor version. A later one is greater.
type Version int

const perMajor = 1000

// The versions that a rule names.
const (
	// None stands for a version that is not known. It is less than any other.
	None Version = 0

	V1_14 Version = perMajor + 14
	V1_15 Version = perMajor + 15
	V1_16 Version = perMajor + 16
)

// What udgen covers.
const (
	// Oldest is the first version whose CRDs udgen has.
	Oldest = V1_14
	// NewestWithCRDs is the last. Those after it are modelled from their release notes.
	NewestWithCRDs = V1_15
	// Newest is the last version that udgen knows anything of.
	Newest = V1_16
)

var syntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?([1-9])\.(\d{1,3})(\.\d+)?$`) })

// Parse reads 1.15, 1.15.3 or v1.15.3. Anything else is None: a range, and a version from before the v1 API.
func Parse(written string) Version {
	match := syntax().FindStringSubmatch(written)
	if match == nil {
		return None
	}

	major, _ := strconv.Atoi(match[1]) // the pattern lets only a few digits pass
	minor, _ := strconv.Atoi(match[2])
	return Version(major*perMajor + minor)
}

// String is "" for None.
func (v Version) String() string {
	if v == None {
		return ""
	}
	return fmt.Sprintf("%d.%d", v/perMajor, v%perMajor)
}
