package nodeconfig

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// added lists the fields below spec that earlier images ignore, with the first release that has each.
var added = []struct{ field, release string }{
	{field: "featureGates.InstanceIdNodeName", release: "v20240424"},
	{field: "instance.localStorage.disabledMounts", release: "v20250620"},
	{field: "featureGates.FastImagePull", release: "v20250821"},
	{field: "kubelet.maxPodsExpression", release: "v20251007"},
	{field: "instance.environment", release: "v20251007"},
	{field: "instance.network", release: "v20251217"},
}

// CheckRelease warns of the fields that are newer than a pinned release. It may be empty.
func (c *Config) CheckRelease(r *finding.Report, release string) {
	if release == "" || text.HasHole(release) {
		return
	}

	for _, first := range added {
		node := c.Spec.Get(strings.Split(first.field, ".")...)
		if node != nil && release < first.release {
			r.Warnf(node.In(c.At), finding.NodeConfigUnknown,
				"the image %s ignores %s, which came in %s", release, first.field, first.release).
				Hint("pin a later release, or remove it")
		}
	}
}
