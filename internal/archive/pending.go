package archive

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
)

// pending is what has yet to happen while a script runs. cloud-init runs its scripts in
// the first boot only, so none of it happens if that script reboots the node.
type pending struct {
	// bootstrap is AL2's, which is a script. nodeadm runs at every boot.
	bootstrap bool
	// required is the position in userData of a script that must pass, which may be this one.
	required      *int
	laterScript   bool
	postBootstrap bool
}

// pendingAt says what is pending in each script part, and in each cloud-config's runcmd.
func (c scriptCheck) pendingAt() map[*Part]pending {
	steps, _ := stepsOf(c.parts)
	if c.generated {
		slices.SortStableFunc(steps, asInTheFiles) // udgen renames them to run so
	} else {
		slices.SortStableFunc(steps, func(a, b step) int { return strings.Compare(a.actual, b.actual) })
	}

	bootstrap := c.stepOfBootstrap(steps)
	all := make(map[*Part]pending, len(steps))
	next := pending{postBootstrap: c.hasPostBootstrap}
	for i, s := range slices.Backward(steps) {
		next.bootstrap = i <= bootstrap
		if s.part != nil && s.part.required != nil {
			next.required = s.part.required
		}
		for _, p := range c.partsOf(s) {
			all[p] = next
		}
		next.laterScript = true
	}
	return all
}

// partsOf is a step's script, or the cloud-configs whose commands make up runcmd.
func (c scriptCheck) partsOf(s step) []*Part {
	if s.part != nil {
		return []*Part{s.part}
	}
	return slices.DeleteFunc(slices.Clone(c.parts), func(p *Part) bool { return p.config.Get(cloudinit.RunCommands) == nil })
}

// stepOfBootstrap is the index of the step that calls BootstrapScript. It is past the last if udgen
// or EKS adds that call, and -1 if the bootstrap does not depend on any of the steps.
func (c scriptCheck) stepOfBootstrap(steps []step) int {
	mayHaveOwnCall := !c.generated && !c.family.HasNodeadm && c.text.has(BootstrapScript)
	if mayHaveOwnCall {
		if len(c.written) == 0 && !c.text.hasAny(powerPrograms...) {
			return -1 // nothing can reboot, so it is not worth parsing the scripts again
		}
		return slices.IndexFunc(steps, func(s step) bool { return slices.ContainsFunc(c.partsOf(s), c.callsBootstrap) })
	}

	if c.family.HasBootstrapScript {
		return len(steps)
	}
	return -1
}

func (c scriptCheck) callsBootstrap(p *Part) bool {
	code, at := p.code()
	if !shell.IsShell(code) {
		return false
	}
	return slices.ContainsFunc(c.written.calls(shell.Parse(new(diag.Report), at, code), "bootstrap.sh"), IsBootstrap)
}
