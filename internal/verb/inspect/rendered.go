package inspect

import (
	"cmp"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Rendered is a group's user data. Of the findings it has only the errors, and what
// says that something is not known: the others are for validate to tell.
type Rendered struct {
	group.Checked
	Group *nodegroup.Group
}

// Render renders a group, which may be nil.
func Render(g *nodegroup.Group) Rendered { return RenderFor(g, group.Rendering) }

// RenderFor is Render for any purpose.
func RenderFor(g *nodegroup.Group, purpose group.Purpose) Rendered {
	if g == nil {
		return Rendered{}
	}

	checked := (*group.Group)(g).Check(purpose)
	checked.Findings = lo.Filter(checked.Findings, func(f userdata.Finding, _ int) bool {
		isAboutUnknown := f.Code == finding.ClusterPlaceholder || f.Code == finding.ValueUnchecked || f.Code == finding.ClassMissing
		return f.Severity == userdata.Error || isAboutUnknown
	})
	return Rendered{Checked: checked, Group: g}
}

// Node reads the user data back, with its variables as the user wrote them. After an error there is none to read.
func (r Rendered) Node() (node userdata.Node) {
	if r.Findings.Err() == nil {
		node, _ = userdata.Inspect(r.Data) // what Render has passed can be unwrapped
	}
	return r.withGroupSettings(node)
}

// NodeWithoutFindings is Node for a caller that needs only the settings. It is faster.
func (r Rendered) NodeWithoutFindings() (node userdata.Node) {
	if r.Findings.Err() == nil {
		node = checks.UserData.Describe(r.Data)
	}
	return r.withGroupSettings(node)
}

func (r Rendered) withGroupSettings(node userdata.Node) userdata.Node {
	// The user data may have no way to spell these while they have a hole.
	config := r.Group.Config
	if text.HasHole(string(config.InstanceStore)) {
		node.InstanceStore = config.InstanceStore
	}
	if text.HasHole(config.Proxy.HTTPS) {
		node.Proxy.HTTPS = config.Proxy.HTTPS
	}
	if text.HasHole(config.Proxy.HTTP) {
		node.Proxy.HTTP = config.Proxy.HTTP
	}

	// A managed node group has labels and taints beside its user data.
	if (*group.Group)(r.Group).Source().HasOwnUserData() {
		node.Family = cmp.Or(config.Family, node.Family)
		node.Labels = config.Labels
		node.Taints = config.Taints
	}
	return text.WithHolesShown(node)
}

// Group is Render and Node in one.
func Group(g *nodegroup.Group) (userdata.Node, userdata.Findings) {
	rendered := Render(g)
	return rendered.Node(), rendered.Findings
}

// WithoutAutoMaxPods is a copy of the group that renders with no call to EC2.
func WithoutAutoMaxPods(g *nodegroup.Group) *nodegroup.Group {
	offline := *g
	if offline.Config.Kubelet[kubelet.MaxPods] == "auto" {
		offline.Config.Kubelet = lo.OmitByKeys(g.Config.Kubelet, []string{kubelet.MaxPods})
	}
	return &offline
}
