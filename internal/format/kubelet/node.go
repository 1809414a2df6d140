package kubelet

import (
	"strings"

	"github.com/samber/lo"
)

const windows = "windows"

// Node is what the rules need to know of the image and the cluster.
type Node struct {
	Minor int    // of Kubernetes; 0 if unknown
	OS    string // as in the label kubernetes.io/os; empty if unknown
	// Nodeadm images set both reserved cgroups whatever else is set, and from
	// 1.34 a shutdown grace period.
	Nodeadm bool
	// ReservedCgroups is true where the image sets the two reserved cgroups.
	ReservedCgroups bool
	// CgroupV1 is true where the image cannot have version 2.
	CgroupV1 bool
	// ImageWritesConfig is true where the image writes kubelet's configuration from settings of its own, as Bottlerocket does.
	// Such an image turns on the gates that they need, and drops its defaults for evictionHard if the user sets any entry.
	ImageWritesConfig bool
	// UserData is the text of the user's documents.
	UserData []string
	// HasUnknownFields is true if a hole may set kubelet fields that the settings do not show.
	HasUnknownFields bool
}

// Mentions counts how often the user's data names a path, which it may then create.
func (n Node) Mentions(path string) int {
	return lo.SumBy(n.UserData, func(document string) int { return strings.Count(document, path) })
}
