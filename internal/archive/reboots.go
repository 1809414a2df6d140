package archive

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
)

// powerPrograms can reboot the node or turn it off.
var powerPrograms = []string{"reboot", "poweroff", "halt", "shutdown", "systemctl", "init", "telinit"}

type powerAction int

const (
	staysOn powerAction = iota
	reboots
	powersOff
)

// powerActionOf knows only what happens at once: nobody can say what a node has done a minute later.
func powerActionOf(call shell.Call) powerAction {
	has := func(words ...string) bool { return lo.Some(call.Args, words) }
	isDelayed := call.InBackground || slices.ContainsFunc(call.Args, func(arg string) bool { return strings.HasPrefix(arg, "--when") })
	if isDelayed || has("--help", "--dry-run", "-w", "--wtmp-only") {
		return staysOn
	}

	operands := lo.Reject(call.Args, func(arg string, _ int) bool { return strings.HasPrefix(arg, "-") })
	action := powersOff
	if has("-r", "--reboot") {
		action = reboots
	}

	switch path.Base(call.Name) {
	case "systemctl":
		return systemctlAction(operands)
	case "init", "telinit":
		return map[string]powerAction{"6": reboots, "0": powersOff}[strings.Join(operands, " ")]
	case "shutdown":
		if has("now", "+0", "0") && !has("-c", "-k") {
			return action
		}
	case "reboot":
		if !has("-p", "--poweroff", "--halt") {
			return reboots
		}
		return powersOff
	case "poweroff", "halt":
		if len(operands) == 0 { // with any, it is a function of the script's
			return action
		}
	}
	return staysOn
}

func systemctlAction(operands []string) powerAction {
	switch strings.Join(operands, " ") {
	case "reboot", "kexec", "isolate reboot.target", "start reboot.target":
		return reboots
	case "poweroff", "halt", "isolate poweroff.target", "start poweroff.target":
		return powersOff
	}
	return staysOn
}

// power checks a command that may end the boot.
func (c scriptCheck) power(r *diag.Report, call shell.Call, bootstrapped bool) {
	switch powerActionOf(call) {
	case staysOn:
	case reboots:
		isUnconditional := call.Alone && !c.text.hasAny("exit", "set -e") // either can end the script before this line
		if c.atEveryBoot && isUnconditional {
			r.Warnf(call.At, diag.BootstrapUnreachable, "this runs at every boot, so the node keeps rebooting and never joins").
				Hint("reboot only once: test -e /var/lib/rebooted || { touch /var/lib/rebooted; reboot; sleep 60; }")
			return
		}

		lost := c.pending
		lost.bootstrap = lost.bootstrap && !bootstrapped
		c.warnOfReboot(r, call, lost)
	case powersOff:
		// Under a condition, it is a way to keep a broken node out.
		if call.Alone && !bootstrapped {
			r.Warnf(call.At, diag.BootstrapUnreachable, "this turns the node off before it has joined").
				Hint("remove the line, or put it under the condition that should keep the node out")
		}
	}
}

// powerState checks cloud-config's power_state, which takes effect once all of cloud-init's scripts have run.
// On AL2023 the bootstrap starts only then.
func (c scriptCheck) powerState(r *diag.Report, at diag.Place, state *tree.Node) {
	isAtOnce := slices.Contains([]string{"", "now", "0", "+0"}, state.Get("delay").String())
	mayReboot := state.Get("mode").String() == "reboot" && state.Get("condition").Value() != false
	if c.family.HasNodeadm && mayReboot && isAtOnce {
		reboot := shell.Call{At: state.Get("mode").In(at), Alone: state.Get("condition") == nil}
		c.warnOfReboot(r, reboot, pending{postBootstrap: c.hasPostBootstrap})
	}
}

func (c scriptCheck) warnOfReboot(r *diag.Report, reboot shell.Call, lost pending) {
	if lost == (pending{}) || c.rerunsScripts() {
		return
	}

	code, what := diag.LostAtReboot, "the later scripts have run"
	switch {
	case lost.bootstrap:
		code, what = diag.BootstrapUnreachable, "the bootstrap, so the node never joins"
	case lost.required != nil:
		code = diag.BootstrapUnreachable
		what = fmt.Sprintf("the required script userData[%d] has passed, so the node never joins", *lost.required)
	case lost.postBootstrap:
		what = "postBootstrap has run"
	}

	subject := "this"
	if !reboot.Alone {
		subject = "if this runs, it"
	}
	r.Warnf(reboot.At, code, "%s reboots before %s: cloud-init does not run scripts again after a reboot", subject, what).
		Hint("reboot at the end of the last postBootstrap script, or only once from bootcmd, which runs before the scripts")
}

// rerunsScripts reports whether the user data makes cloud-init forget that it has run the scripts, or run them at every boot.
func (c scriptCheck) rerunsScripts() bool {
	return c.text.hasAny("cloud-init clean", "rm -rf /var/lib/cloud", "/sem/", "scripts-user", "scripts_user")
}
