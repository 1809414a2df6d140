package al2023

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/tree"
)

// environmentFrom is the first release whose nodeadm has instance.environment.
const environmentFrom = "v20251007"

// setProxy is for nodeadm's first phase, which calls EC2 before any boothook has run.
func (e *encoder) setProxy(r *diag.Report, spec *tree.Node, plan family.Plan) {
	if plan.Setup.Proxy.HTTPS == "" {
		return
	}
	at := diag.Setting("proxy", "https")
	for _, variable := range plan.Setup.Proxy.Variables() {
		spec.Table("instance", "environment", "default").Set(variable[0], tree.NewString(variable[1]))
		for _, config := range e.configs {
			if own := config.Spec.Get("instance", "environment", "default", variable[0]); own != nil {
				r.Overridden(variable[0], diag.Value{Text: own.String(), At: own.In(config.At)}, diag.Value{Text: variable[1], At: at})
			}
		}
	}
	if plan.Release != "" && plan.Release < environmentFrom {
		r.Warnf(at, diag.DependsOnNode, "on the image %s, nodeadm calls EC2 before the proxy is set up", plan.Release).
			Hint("pin %s or later, or give the subnet a VPC endpoint for EC2", environmentFrom)
	}
}

// takeProxy is the reverse of setProxy.
func takeProxy(rest *tree.Node, proxy family.Proxy) {
	if proxy.HTTPS == "" {
		return
	}
	for _, variable := range proxy.Variables() {
		if path := []string{"instance", "environment", "default", variable[0]}; rest.Get(path...).String() == variable[1] {
			rest.Delete(path...)
		}
	}
}
