// Package eksmodule is a model of terraform-aws-modules/eks: a function from a call's inputs to the launch templates, node groups
// and Auto Scaling groups that the module makes of them, with a finding for each input that it drops.
package eksmodule

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/text"
)

// Call is a call of the module, or of one of its submodules.
type Call struct {
	*config.Call
	form    form
	version version
	// isAssumed says that the call does not state its version.
	isAssumed bool
}

// Recognize is nil for a call of any other module.
func Recognize(call *config.Call) *Call {
	part, ref, isModule := parseSource(call.Source)
	if !isModule {
		return nil
	}

	c := &Call{Call: call, form: part}
	stated, isBounded := lastAllowed(cmp.Or(call.Version, ref))
	switch {
	case isBounded:
		c.version = stated
	case c.hasInputOfOldVersions():
		c.version, c.isAssumed = version{major: 20, minor: anyMinor}, true
	default:
		c.version, c.isAssumed = newest, true
	}
	return c
}

func (c *Call) hasInputOfOldVersions() bool {
	return slices.ContainsFunc(c.InputNames(), func(name string) bool { return c.removedIn21()[name] != "" })
}

// removedIn21 has the remedy for each input that version 21 refuses.
func (c *Call) removedIn21() map[string]string {
	if c.form != root {
		return map[string]string{"cluster_version": "rename it to kubernetes_version", "platform": "set ami_type"}
	}

	const intoEachGroup = "merge() its keys into each group"
	return map[string]string{
		"cluster_name":                     "rename it to name",
		"cluster_version":                  "rename it to kubernetes_version",
		"eks_managed_node_group_defaults":  intoEachGroup,
		"self_managed_node_group_defaults": intoEachGroup,
	}
}

// IsTooOld reports whether the model does not cover the call's version.
func (c *Call) IsTooOld() bool { return c.version.isBefore(oldest.major, oldest.minor) }

// MakesNodes is false for the submodules that never do, such as karpenter.
func (c *Call) MakesNodes() bool { return slices.Contains([]form{root, managed, selfManaged}, c.form) }

// Read returns the groups that the call makes. unknown has each map of groups of which nothing is known.
func (c *Call) Read(r *finding.Report) (groups []*Group, unknown []*attribute.Value) {
	if isOff(c.Input("create")) {
		return nil, nil
	}

	if c.form != root {
		c.checkSubmodule(r)
		groups = append(groups, c.newGroup(c.Address, c.form, c.allInputs(), nil).build())
	} else {
		groups, unknown = c.readRoot()
	}

	if len(groups) > 0 {
		c.checkVersion(r)
	}
	return groups, unknown
}

func (c *Call) readRoot() (groups []*Group, unknown []*attribute.Value) {
	for _, list := range []struct {
		form  form
		input string
	}{{form: managed, input: "eks_managed_node_group"}, {form: selfManaged, input: "self_managed_node_group"}} {
		all := c.Input(list.input + "s")
		if all.IsUnknown() {
			unknown = append(unknown, all)
		} else if all.Gap() != nil {
			unknown = append(unknown, all.Gap())
		}

		var defaults *attribute.Value
		if c.version.isBefore(21, 0) && len(all.Items()) > 0 {
			defaults = c.Input(list.input + "_defaults")
		}

		for _, inputs := range all.Entries() {
			name := c.Address + "." + list.input + "s[" + strconv.Quote(text.ShowHoles(inputs.Key)) + "]"
			if inputs.IsSet() && inputs != all.Gap() && !isOff(inputs.Get("create")) {
				groups = append(groups, c.newGroup(name, list.form, inputs, defaults).build())
			}
		}
	}
	return groups, unknown
}

func (c *Call) allInputs() *attribute.Value {
	all := attribute.NewMap(c.At)
	for _, name := range c.InputNames() {
		all.Children = append(all.Children, c.Input(name))
	}
	return all
}

func isOff(value *attribute.Value) bool { return value.String() == "false" }

func (c *Call) checkVersion(r *finding.Report) {
	isNewer := c.version.minor != anyMinor && newest.isBefore(c.version.major, c.version.minor)
	name := "the version of " + c.Address

	switch {
	case c.isAssumed:
		r.Notef(c.VersionAt, finding.ModuleVersion,
			"this call does not pin the module's major version, so udgen takes it for %d", c.version.major).
			Unknown(name).
			Hint(`set version = "~> %d.0"`, c.version.major)
	case c.version.major > newest.major:
		r.Warnf(c.VersionAt, finding.ModuleVersion, "udgen knows this module up to %d.%d, and checks version %d as if it were that",
			newest.major, newest.minor, c.version.major).
			Unknown(name).
			Hint("update udgen, or check a plan too")
	case isNewer:
		r.Notef(c.VersionAt, finding.ModuleVersion, "udgen knows this module up to %d.%d, and %d.%d may have more keys",
			newest.major, newest.minor, c.version.major, c.version.minor).
			Hint("update udgen if it warns of a key that exists")
	}

	for _, input := range c.InputNames() {
		if remedy := c.removedIn21()[input]; remedy != "" && c.version.major == 21 {
			r.Errorf(c.Input(input).KeyAt, finding.FieldUnknown, "version 21 of the module has no input %s", input).Hint("%s", remedy)
		}
	}
}

func (c *Call) checkSubmodule(r *finding.Report) {
	hasCIDR := c.Input("cluster_service_cidr").IsSet() || c.Input("cluster_service_ipv4_cidr").IsSet()
	if !hasCIDR && !c.isAssumed && !c.version.isBefore(20, 9) {
		r.Errorf(c.At, finding.FieldMissing, "this submodule refuses to plan without cluster_service_cidr").
			Hint("set it to the cluster's service CIDR, as in module.eks.cluster_service_cidr")
	}
}

// clusterInput is one of the root's inputs, which lost their prefix in version 21.
func (c *Call) clusterInput(name string) *attribute.Value {
	switch {
	case c.form == root && !c.version.isBefore(21, 0) && name == "version":
		return c.Input("kubernetes_version")
	case c.form == root && !c.version.isBefore(21, 0):
		return c.Input(name)
	default:
		return c.Input("cluster_" + name)
	}
}

// Cluster is the name and the Kubernetes version of the cluster that the call makes. Both are nil if it makes none.
func (c *Call) Cluster() (name, kubernetesVersion *attribute.Value) {
	if c.form != root || isOff(c.Input("create")) {
		return nil, nil
	}
	return c.clusterInput("name"), c.clusterInput("version")
}

// Output is that of a call of any remote module. It is nil if it is not known.
func Output(call *config.Call, name string) *attribute.Value {
	c := Recognize(call)
	switch {
	case c == nil || c.IsTooOld():
		return nil
	case c.form == root && name == "cluster_name":
		return c.clusterInput("name")
	case c.form == root && name == "cluster_version":
		return c.clusterInput("version")
	case c.form == userData && name == "user_data":
		return cmp.Or(c.userDataGroup().userData(), attribute.New("", c.At))
	default:
		return nil
	}
}

func (c *Call) userDataGroup() *builder {
	if isOff(c.Input("is_eks_managed_node_group")) {
		return c.newGroup(c.Address, selfManaged, c.allInputs(), nil)
	}
	return c.newGroup(c.Address, managed, c.allInputs(), nil)
}

// CheckUserData reports the inputs that a call of the submodule _user_data drops. It does nothing for any other.
func (c *Call) CheckUserData(r *finding.Report) {
	if c.form == userData && !isOff(c.Input("create")) {
		b := c.userDataGroup()
		b.userData()
		r.Include(&b.Findings)
	}
}
