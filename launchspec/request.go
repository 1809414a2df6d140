package launchspec

import (
	"cmp"

	"github.com/udgen/udgen/userdata"
)

// Request is a group of nodes to make a template for.
type Request struct {
	Group  string // empty means "default"
	Config userdata.Config
	Spec   Spec
	// TemplateName replaces udgen/<cluster>/<group>.
	TemplateName string
	// Discover reads the cluster from EKS even if the input lacks nothing.
	Discover bool
	// TrustIDs takes IDs as they are, so that a complete input needs no network. Discover turns it off.
	TrustIDs bool
	// Errors are those of reading the group. With any, nothing is built.
	Errors userdata.Findings
}

// Name is the name of the request's template.
func (r Request) Name() string {
	return cmp.Or(r.TemplateName, "udgen/"+r.Config.Cluster.Name+"/"+cmp.Or(r.Group, "default"))
}
