package al2023

import (
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// ownProxyFrom is the first release whose nodeadm applies instance.environment before its own call to EC2.
const ownProxyFrom = "v20251120"

// setProxy is for nodeadm's first phase, which calls EC2 before any boothook has run.
func (e *encoder) setProxy(r *finding.Report, spec *tree.Node, plan family.Plan) {
	if plan.Setup.Proxy.HTTPS == "" {
		return
	}

	at := finding.Setting("proxy", "https")
	for _, variable := range plan.Setup.Proxy.Variables() {
		name, value := variable[0], variable[1]
		spec.Table("instance", "environment", "default").Set(name, tree.NewString(value))

		for _, config := range e.configs {
			if own := config.Spec.Get(variablePath(name)...); own != nil {
				r.Overridden(name, finding.Value{Text: own.String(), At: own.In(config.At)}, finding.Value{Text: value, At: at})
			}
		}
	}

	if plan.Release != "" && plan.Release < ownProxyFrom {
		r.Warnf(at, finding.DependsOnNode, "on the image %s, nodeadm calls EC2 before the proxy is set up", plan.Release).
			Hint("pin %s or later, or give the subnet a VPC endpoint for EC2", ownProxyFrom)
	}
}

// takeProxy is the reverse of setProxy.
func takeProxy(rest *tree.Node, proxy family.Proxy) {
	if proxy.HTTPS == "" {
		return
	}

	for _, variable := range proxy.Variables() {
		name, value := variable[0], variable[1]
		if rest.Get(variablePath(name)...).String() == value {
			rest.Delete(variablePath(name)...)
		}
	}
}

func variablePath(name string) []string { return []string{"instance", "environment", "default", name} }
