package instances

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/userdata"
)

// CheckCgroups is for an image of the user's own. It only warns, as Ubuntu takes the same user data as AL2, and has cgroup v2.
// The version in the configuration is kubelet's.
func CheckCgroups(r *finding.Report, at finding.Place, config userdata.Config) {
	minor, _ := kubelet.Minor(config.Cluster.KubernetesVersion)
	if !family.Of(config.Family).Kubelet.CgroupV1 || minor < kubelet.RefusesCgroupV1From {
		return
	}

	documents := lo.Map(config.UserData, func(d userdata.Document, _ int) string { return d.Content })
	namesField := func(s string) bool {
		return strings.Contains(s, "failCgroupV1") || strings.Contains(s, "fail-cgroupv1")
	}
	if lo.SomeBy(slices.Concat(lo.Keys(config.Kubelet), config.KubeletFlags, documents), namesField) {
		return
	}

	r.Warnf(at, finding.DependsOnNode, "from Kubernetes 1.%d on kubelet exits on cgroup v1, which this image has if it is built on %s",
		kubelet.RefusesCgroupV1From, config.Family).
		Hint("move to AL2023, or set the kubelet field failCgroupV1: false")
}
