package archive

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
)

// This finds the user data that puts a node on cgroup v1, which takes a kernel argument and a reboot.

const hierarchyArgument = "systemd.unified_cgroup_hierarchy"

// hierarchyPattern takes a dash for an underscore, as systemd does.
var hierarchyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`systemd\\?\.unified[_-]cgroup[_-]hierarchy(?:=\\?["']?([\w(]*))?`)
})

// hierarchyIn finds the last value that some kernel arguments give to hierarchyArgument. It is "" if it has none, which means true.
func hierarchyIn(arguments string) (value string, isNamed bool) {
	match, isNamed := lo.Last(hierarchyPattern().FindAllStringSubmatch(arguments, -1))
	if !isNamed {
		return "", false
	}
	return match[1], true
}

// isFalse knows systemd's words for it.
func isFalse(value string) bool {
	return slices.Contains([]string{"0", "no", "n", "false", "f", "off"}, strings.ToLower(value))
}

// hasKernelArguments is true of the files from which the boot loader's entries are made, and of those entries.
func hasKernelArguments(name string) bool {
	isDropIn := path.Dir(name) == "/etc/default/grub.d" && (path.Ext(name) == ".cfg" || unknown.In(name))
	return isDropIn || strings.HasPrefix(name, "/boot/") ||
		slices.Contains([]string{"/etc/default/grub", "/etc/sysconfig/grub", "/etc/kernel/cmdline"}, name)
}

// cgroupWatcher hears of each program that the scripts run.
type cgroupWatcher struct {
	*follower
	// found is the switch that is in effect so far, or nil.
	found *family.CgroupSwitch
	// isSet says that the switch is sure to be in the entry that boots next.
	isSet bool
	// lastReboot is the last command that may have rebooted the node.
	lastReboot finding.Place
}

// findCgroupSwitch runs the scripts on a disk of their own, since here the postBootstrap ones count too. It returns nil if there is none.
func (c scriptCheck) findCgroupSwitch(r *finding.Report) *family.CgroupSwitch {
	mayHaveOne := func(code string) bool {
		mayBeEncoded := strings.Contains(code, "grub") && containsAny(code, "base64", "b64")
		return mayBeEncoded || containsAny(code, "cgroup_hierarchy", "cgroup-hierarchy")
	}
	inParts := slices.ContainsFunc(c.parts, func(p *Part) bool { return mayHaveOne(p.Body) })
	if !inParts && !slices.ContainsFunc(c.postBootstrap, func(d family.Document) bool { return mayHaveOne(d.Text) }) {
		return nil
	}

	w := &cgroupWatcher{follower: c.newFollower(new(finding.Report))}
	w.machine.OnCall = func(call shell.Call, when disk.Condition) {
		w.watch(r, call, when)
		w.onCall(call, when)
	}

	w.runParts()
	w.watchPowerState()
	w.runUnits()

	mayEditKubeletLate := false // edits by these scripts are not applied, yet they are there after the reboot
	for _, script := range c.postScripts() {
		if hasOutsideComments(script.Source, "failCgroupV1") || hasOutsideComments(script.Source, "fail-cgroupv1") {
			return nil
		}
		mayEditKubeletLate = mayEditKubeletLate || hasOutsideComments(script.Source, "kubelet")
		w.machine.Run(script, disk.Always, nil)
	}

	if w.found == nil {
		return w.findInFiles(r)
	}
	w.found.IsSure = w.found.IsSure && !mayEditKubeletLate && !w.mayHaveRunUnknownCode()
	return w.found
}

// postScripts are the postBootstrap scripts that no part runs by itself.
func (c scriptCheck) postScripts() []*shell.Script {
	var scripts []*shell.Script
	for _, document := range c.postBootstrap {
		if code, at, isScript := Executable(new(finding.Report), document); isScript && isShell(code) {
			scripts = append(scripts, parseAgain(at, code))
		}
	}

	if !c.generated && c.family.HasNodeadm {
		for _, p := range c.parts {
			code, at := p.code()
			for _, file := range installedPostScripts(parseAgain(at, code)) {
				scripts = append(scripts, parseIfShell(file))
			}
		}
	}
	return scripts
}

func (w *cgroupWatcher) watch(r *finding.Report, call shell.Call, when disk.Condition) {
	if mayReboot(call) {
		w.onReboot(call.At, when == disk.Always && powerActionOf(call) == reboots)
		return
	}

	switch path.Base(call.Name) {
	case "grubby":
		w.onGrubby(r, call, when)
	case "set-kernel-arg", "grub2-editenv", "grub-editenv": // the first is on recent AL2023 images
		w.onArguments(r, call.At, strings.Join(call.Args, " "))
	case "sed", "perl":
		if slices.ContainsFunc(call.Args, hasKernelArguments) {
			w.onSed(r, call)
		}
	case "sudo", "chroot", "nsenter", "xargs", "systemd-run", "cloud-init-per": // the machine does not follow what these run
		if slices.ContainsFunc(call.Args, func(word string) bool { return path.Base(word) == "grubby" }) {
			w.onGrubby(r, call, w.machine.Disk.Branch(when))
		}
	}
}

func (w *cgroupWatcher) onSed(r *finding.Report, call shell.Call) {
	for _, argument := range call.Args {
		added := strings.Join(shell.SedAdditions(strings.TrimPrefix(argument, "--expression=")), " ")

		// A replacement may start within the name, as in s/unified_cgroup_hierarchy=1/unified_cgroup_hierarchy=0/.
		w.onArguments(r, call.At, strings.ReplaceAll(added, "unified", "systemd.unified"))
	}
}

func (w *cgroupWatcher) onGrubby(r *finding.Report, call shell.Call, when disk.Condition) {
	added := strings.Join(call.OptionValues("--args"), " ")
	value, isAdded := hierarchyIn(added)
	_, isRemoved := hierarchyIn(strings.Join(call.OptionValues("--remove-args"), " "))
	isForNextBoot := when == disk.Always && lo.Some(call.OptionValues("--update-kernel"), []string{"ALL", "DEFAULT"})

	switch {
	case isAdded && isFalse(value):
		w.onArguments(r, call.At, added)
		w.isSet = w.isSet || (isForNextBoot && strings.Contains(added, hierarchyArgument))
	case isAdded || isRemoved:
		r.Unchecked(call.At, value)
		w.takeBack(isForNextBoot)
	}
}

// onArguments is for kernel arguments that a command may add.
func (w *cgroupWatcher) onArguments(r *finding.Report, at finding.Place, arguments string) {
	if found := switchIn(r, at, arguments); found != nil && !w.isSet {
		w.found = found
	}
}

func switchIn(r *finding.Report, at finding.Place, arguments string) *family.CgroupSwitch {
	value, _ := hierarchyIn(arguments)
	if r.Unchecked(at, value) || !isFalse(value) {
		return nil
	}
	return &family.CgroupSwitch{At: at, Argument: hierarchyArgument + "=" + value}
}

func (w *cgroupWatcher) takeBack(isSure bool) {
	w.isSet = false
	if isSure {
		w.found = nil
	} else if w.found != nil {
		w.found.IsSure = false
	}
}

func (w *cgroupWatcher) onReboot(at finding.Place, isSure bool) {
	w.lastReboot = at
	if w.found != nil && !w.found.IsSure {
		w.found.Reboot = at
		w.found.IsSure = w.isSet && isSure
	}
}

// watchPowerState is for cloud-config's own reboot, which follows the scripts.
func (w *cgroupWatcher) watchPowerState() {
	for _, p := range w.parts {
		state := p.config.Get("power_state")
		mode, condition := state.Get("mode"), state.Get("condition")
		if mode.String() == "reboot" && condition.Value() != false {
			w.onReboot(mode.In(p.BodyAt), state.Lacks("condition") || condition.Value() == true)
		}
	}
}

// mayHaveRunUnknownCode reports whether something that is not followed could have given kubelet a drop-in.
func (w *cgroupWatcher) mayHaveRunUnknownCode() bool {
	anyDropIn := w.machine.Disk.Read(path.Join(KubeletDropIns, "any.conf"), disk.Always)
	return anyDropIn.MayBeMended || w.HasUnknownCode || w.machine.IsExhausted()
}

// findInFiles looks at the text that the scripts write. It is never sure, as another program must make the entries from it.
func (w *cgroupWatcher) findInFiles(r *finding.Report) *family.CgroupSwitch {
	outcomes, _ := w.machine.Disk.Outcomes(hasKernelArguments)
	for _, files := range outcomes {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if found := switchInFile(r, files[name]); found != nil {
				found.Reboot = w.lastReboot
				return found
			}
		}
	}
	return nil
}

// switchInFile goes by the last line that names the argument.
func switchInFile(r *finding.Report, file disk.File) *family.CgroupSwitch {
	var found *family.CgroupSwitch
	for _, edit := range file.Edits {
		if edit.Kind != disk.Added {
			continue
		}

		for i, line := range strings.Split(edit.Text, "\n") {
			code, _, _ := strings.Cut(" "+strings.TrimSpace(line), " #")
			if _, isNamed := hierarchyIn(code); isNamed {
				found = switchIn(r, edit.TextAt.At(i+1, 0), code)
			}
		}
	}
	return found
}
