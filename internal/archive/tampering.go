package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
)

// stoppedUnits reports a script that disables a unit that the bootstrap needs.
func (c scriptCheck) stoppedUnits(r *diag.Report, script *shell.Script) {
	for _, call := range c.written.calls(script, "systemctl") {
		words := lo.Map(call.Args, func(word string, _ int) string { return strings.TrimSuffix(word, ".service") })
		var needed []string
		if slices.Contains(words, "mask") {
			needed = []string{"kubelet", "containerd"}
		}
		if c.family.HasNodeadm && lo.Some(words, []string{"mask", "stop"}) {
			needed = append(needed, "nodeadm-run")
		}
		for _, unit := range lo.Intersect(words, needed) {
			mayUndo := slices.ContainsFunc(c.parts, func(p *Part) bool {
				return lo.SomeBy([]string{"unmask", "nodeadm init", "start " + unit, "--no-block"}, func(s string) bool {
					return strings.Contains(p.Body, s)
				})
			})
			severity := lo.Ternary(call.Alone && !mayUndo && (c.generated || c.family.HasNodeadm), diag.Error, diag.Warning)
			r.Add(severity, call.At, diag.BootstrapUnreachable, "this keeps %s from starting, and without it the node does not join", unit).
				Hint("remove the line: scripts already run before it starts")
		}
	}
}

// edits reports a command that changes BootstrapScript.
func (c scriptCheck) edits(r *diag.Report, script *shell.Script) {
	if !c.family.HasBootstrapScript || !strings.Contains(script.Source, BootstrapScript) {
		return
	}
	for _, call := range script.Calls("sed", "perl", "patch", "ed", "cp", "mv", "install", "ln", "rm", "curl", "wget") {
		inPlace := slices.ContainsFunc(call.Args, func(word string) bool {
			return strings.HasPrefix(word, "-") && strings.Contains(word, "i")
		})
		switch name, position := path.Base(call.Name), slices.Index(call.Args, BootstrapScript); {
		case position < 0, (name == "sed" || name == "perl") && !inPlace:
		case slices.Contains([]string{"cp", "install", "ln"}, name) && position < len(call.Args)-1:
		default:
			warnOfEdit(r, call.At)
		}
	}
}

func warnOfEdit(r *diag.Report, at diag.Place) {
	r.Warnf(at, diag.PartUnchecked, "this changes %s, and udgen's checks hold only for the image's own", BootstrapScript).
		Hint("use bootstrapArgs, kubelet or kubeletFlags if they can do it")
}
