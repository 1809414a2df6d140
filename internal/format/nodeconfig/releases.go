package nodeconfig

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
)

// added lists the fields below spec that earlier images ignore, with the first release that has each.
var added = [][2]string{
	{"featureGates.InstanceIdNodeName", "v20240424"},
	{"instance.localStorage.disabledMounts", "v20250620"},
	{"featureGates.FastImagePull", "v20250821"},
	{"kubelet.maxPodsExpression", "v20251007"},
	{"instance.environment", "v20251007"},
	{"instance.network", "v20251217"},
}

// CheckRelease warns of the fields that are newer than a pinned release. It may be empty.
func (c *Config) CheckRelease(r *diag.Report, release string) {
	for _, row := range added {
		if field, first := row[0], row[1]; release != "" && release < first {
			if node := c.Spec.Get(strings.Split(field, ".")...); node != nil {
				r.Warnf(node.In(c.At), diag.NodeConfigUnknown, "the image %s ignores %s, which came in %s", release, field, first).
					Hint("pin a later release, or remove it")
			}
		}
	}
}
