package archive

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
)

// systemctl checks a command that may disable a unit that the bootstrap needs.
func (c scriptCheck) systemctl(r *diag.Report, call shell.Call) {
	words := lo.Map(call.Args, func(word string, _ int) string { return strings.TrimSuffix(word, ".service") })
	has := func(verb, unit string) bool { return slices.Contains(words, verb) && slices.Contains(words, unit) }

	if has("mask", "containerd") {
		c.reportDisabled(r, call, "containerd")
	}
	if has("stop", "nodeadm-run") && c.family.HasNodeadm {
		c.reportDisabled(r, call, "nodeadm-run")
	}

	unitsInEtc := []string{"kubelet"}
	if c.family.HasNodeadm {
		unitsInEtc = append(unitsInEtc, "nodeadm-config", "nodeadm-run")
	}
	for _, unit := range unitsInEtc {
		if has("mask", unit) {
			r.Warnf(call.At, diag.PartIgnored,
				"systemctl cannot mask %s, as the image has that unit in /etc/systemd/system: the line fails, or does nothing", unit).
				Hint("remove the line: scripts already run before kubelet starts")
		}
	}
}

func (c scriptCheck) reportDisabled(r *diag.Report, call shell.Call, unit string) {
	mayUndo := c.text.hasAny("unmask", "nodeadm init", "start "+unit, "--no-block")
	knowsBootstrap := c.generated || c.family.HasNodeadm

	severity := diag.Warning
	if call.Alone && !mayUndo && knowsBootstrap {
		severity = diag.Error
	}
	r.Add(severity, call.At, diag.BootstrapUnreachable, "this keeps %s from starting, and without it the node does not join", unit).
		Hint("remove the line: scripts already run before it starts")
}
