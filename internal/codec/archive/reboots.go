package archive

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
)

// powerPrograms can reboot the node or turn it off.
var powerPrograms = []string{"reboot", "poweroff", "halt", "shutdown", "systemctl", "init", "telinit"}

// atOnce are the ways to tell shutdown, or cloud-init's power_state, not to wait.
var atOnce = []string{"now", "+0", "0"}

type powerAction int

const (
	staysOn powerAction = iota
	reboots
	powersOff
)

// powerActionOf knows only what happens at once: nobody can say what a node has done a minute later.
func powerActionOf(call shell.Call) powerAction {
	isDelayed := call.InBackground || slices.ContainsFunc(call.Args, func(arg string) bool { return strings.HasPrefix(arg, "--when") })
	if isDelayed || hasArgument(call, "--help", "--dry-run", "-w", "--wtmp-only") {
		return staysOn
	}

	operands := lo.Reject(call.Args, func(arg string, _ int) bool { return strings.HasPrefix(arg, "-") })
	byOption := powersOff
	if hasArgument(call, "-r", "--reboot") {
		byOption = reboots
	}

	switch path.Base(call.Name) {
	case "systemctl":
		return systemctlAction(operands)
	case "init", "telinit":
		return runlevelAction(operands)
	case "shutdown":
		if hasArgument(call, atOnce...) && !hasArgument(call, "-c", "-k") {
			return byOption
		}
	case "reboot":
		if hasArgument(call, "-p", "--poweroff", "--halt") {
			return powersOff
		}
		return reboots
	case "poweroff", "halt":
		if len(operands) == 0 { // with any, it is a function of the script's
			return byOption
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

func runlevelAction(operands []string) powerAction {
	switch strings.Join(operands, " ") {
	case "6":
		return reboots
	case "0":
		return powersOff
	}
	return staysOn
}

// decidingArguments are those in which a hole could change what a command does to the power.
func decidingArguments(call shell.Call) []string {
	program := path.Base(call.Name)
	switch {
	case program == "systemctl": // with a hole for an operand it stays on, and it is seldom called for the power
		return nil
	case program == "shutdown":
		if time := slices.IndexFunc(call.Args, func(arg string) bool { return slices.Contains(atOnce, arg) }); time >= 0 {
			return call.Args[:time] // the message follows
		}
	case !slices.Contains(powerPrograms, program):
		return nil
	}
	return call.Args
}

// checkPower checks a command that may end the boot.
func (c scriptCheck) checkPower(r *finding.Report, call shell.Call, bootstrapped bool) {
	if r.Unchecked(call.At, decidingArguments(call)...) {
		return
	}

	switch powerActionOf(call) {
	case staysOn:
	case reboots:
		c.checkReboot(r, call, bootstrapped)
	case powersOff:
		// Under a condition, it is a way to keep a broken node out.
		if call.Alone && !bootstrapped {
			r.Warnf(call.At, finding.BootstrapUnreachable, "this turns the node off before it has joined").
				Hint("remove the line, or put it under the condition that should keep the node out")
		}
	}
}

func (c scriptCheck) checkReboot(r *finding.Report, call shell.Call, bootstrapped bool) {
	isUnconditional := call.Alone && !c.text.hasAny("exit", "set -e") // either can end the script before this line
	if c.atEveryBoot && isUnconditional {
		r.Warnf(call.At, finding.BootstrapUnreachable, "this runs at every boot, so the node keeps rebooting and never joins").
			Hint("reboot only once: test -e /var/lib/rebooted || { touch /var/lib/rebooted; reboot; sleep 60; }")
		return
	}

	lost := c.pending
	if bootstrapped {
		lost.bootstrap = false
	}
	c.warnOfReboot(r, call, lost)
}

// checkPowerState checks cloud-config's power_state, which takes effect once all of cloud-init's scripts have run.
// On AL2023 the bootstrap starts only then.
func (c scriptCheck) checkPowerState(r *finding.Report, at finding.Place, state *tree.Node) {
	mode, delay, condition := state.Get("mode"), state.Get("delay"), state.Get("condition")
	if !c.family.HasNodeadm || r.Unchecked(state.In(at), mode.String(), delay.String(), condition.String()) {
		return
	}

	isAtOnce := delay.String() == "" || slices.Contains(atOnce, delay.String())
	mayReboot := mode.String() == "reboot" && condition.Value() != false
	if mayReboot && isAtOnce {
		reboot := shell.Call{At: mode.In(at), Alone: condition == nil}
		c.warnOfReboot(r, reboot, pending{postBootstrap: c.hasPostBootstrap})
	}
}

func (c scriptCheck) warnOfReboot(r *finding.Report, reboot shell.Call, lost pending) {
	if lost == (pending{}) || c.rerunsScripts() {
		return
	}

	subject := "this"
	if !reboot.Alone {
		subject = "if this runs, it"
	}

	code, what := worstLoss(lost)
	r.Warnf(reboot.At, code, "%s reboots before %s: cloud-init does not run scripts again after a reboot", subject, what).
		Hint("reboot at the end of the last postBootstrap script, or only once from bootcmd, which runs before the scripts")
}

// worstLoss words it to follow "reboots before".
func worstLoss(lost pending) (finding.Code, string) {
	switch {
	case lost.bootstrap:
		return finding.BootstrapUnreachable, "the bootstrap, so the node never joins"
	case lost.required != nil:
		script := finding.Item("userData", *lost.required)
		return finding.BootstrapUnreachable, fmt.Sprintf("the required script %s has passed, so the node never joins", script)
	case lost.postBootstrap:
		return finding.LostAtReboot, "postBootstrap has run"
	default:
		return finding.LostAtReboot, "the later scripts have run"
	}
}

// rerunsScripts reports whether the user data makes cloud-init forget that it has run the scripts, or run them at every boot.
func (c scriptCheck) rerunsScripts() bool {
	return c.text.hasAny("cloud-init clean", "rm -rf /var/lib/cloud", "/sem/", "scripts-user", "scripts_user")
}
