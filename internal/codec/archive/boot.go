package archive

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Boot is what the user's scripts and cloud-configs do to the node's files before kubelet starts.
type Boot struct {
	// Outcomes has the changed files for each way in which the scripts may go. It is empty if they name none that matter.
	Outcomes []disk.Files
	// Inits are the scripts' own calls of nodeadm init.
	Inits []Init
	// HasUnknownCode says that a hole or a download at boot stands for commands.
	HasUnknownCode bool
	// EditsAtEveryBoot says that a boothook, a unit or the like may edit nodeadm's files again after a reboot.
	EditsAtEveryBoot bool
	// MayKeepUnits says that a script has systemd read a unit of the node's early, and never read it again.
	MayKeepUnits bool
	// MayNotApply says that kubelet may start with other files than any outcome has, as after a reboot or a script's nodeadm init.
	// No fault in them is then an error.
	MayNotApply bool
	// CgroupSwitch is nil unless the scripts put the node on cgroup v1.
	CgroupSwitch *family.CgroupSwitch
}

// Init is a call of nodeadm init.
type Init struct {
	At finding.Place
	// Source is the file that it takes its NodeConfig from. It has no path if the call names none.
	Source disk.File
}

// follower runs the parts on a model of the node's disk.
type follower struct {
	scriptCheck
	Boot
	report  *finding.Report
	machine shell.Machine
	// started are the user's units that a script has started.
	started map[string]bool
	// warnedOfReboot are nodeadm's files whose change has had its lost-at-reboot.
	warnedOfReboot map[string]bool
}

func (c scriptCheck) newFollower(r *finding.Report) *follower {
	f := &follower{scriptCheck: c, report: r, started: map[string]bool{}, warnedOfReboot: map[string]bool{}}
	f.machine = shell.Machine{Disk: newDisk(c.family), EmptyVariables: []string{FlagsVariable}, Packages: packageFiles, OnCall: f.onCall}
	return f
}

// follow works out what the parts do to the node's files, and checks what does not depend on their formats.
func (c scriptCheck) follow(r *finding.Report) Boot {
	isRelevant := func(p *Part) bool {
		return containsAny(p.Body, folderWords...) || containsAny(p.Body, "nodeadm", "hosts.toml", "base64", "b64") ||
			namesVarLib(p.Body)
	}
	if !slices.ContainsFunc(c.parts, isRelevant) {
		return Boot{}
	}

	f := c.newFollower(r)
	f.runParts()
	changedByUnits := f.runUnits()
	f.EditsAtEveryBoot = f.EditsAtEveryBoot || len(changedByUnits) > 0 || c.rerunsScripts()

	outcomes, isComplete := f.machine.Disk.Outcomes(f.matters)
	if f.machine.IsExhausted() || !isComplete {
		if c.text.hasAny("kubelet", "containerd", "/etc/eks", "/etc/kubernetes") {
			r.Warnf(c.parts[0].BodyAt, finding.EditUnchecked, "the scripts have too many steps or branches for udgen to follow them all").
				Hint("test them on one node")
		}
		f.MayNotApply = true
	}
	if f.machine.IsExhausted() {
		return Boot{HasUnknownCode: true}
	}

	f.Outcomes = disk.CheckEach(r, outcomes, func(r *finding.Report, files disk.Files) disk.Files {
		if len(f.Inits) == 0 { // or else nodeadm's own units may well not run
			files = c.afterNodeadmRun(r, files, changedByUnits)
		}
		f.checkNeededFiles(r, files, outcomes)
		checkMirrors(r, files)
		return files
	})
	return f.Boot
}

// namesVarLib is true for that folder as a whole, and false for some other program's folder in it.
func namesVarLib(script string) bool {
	return slices.ContainsFunc(strings.Split(script, "/var/lib")[1:], func(after string) bool {
		isNamedFolder := len(after) > 1 && after[0] == '/' && text.IsLetter(after[1])
		return !isNamedFolder
	})
}

// matters is true of the files that kubelet, containerd and their units read, and of any that a setting names.
func (f *follower) matters(name string) bool {
	isIn := func(folder string) bool { return strings.HasPrefix(name, folder) }
	if _, isNeeded := neededFiles[name]; isNeeded || slices.ContainsFunc(watchedFolders, isIn) {
		return true
	}

	isOfUnit := containsAny(name, "/kubelet.service", "/containerd.service")
	return isOfUnit || path.Base(name) == "hosts.toml" || f.text.hasAny("File="+name, "File=-"+name, "--config="+name)
}

// runParts goes in cloud-init's order.
func (f *follower) runParts() {
	for _, p := range f.parts {
		isUnknown := p.IsUnknown() || p.isUntyped() || slices.Contains(expandedAtBoot, p.Type)
		f.HasUnknownCode = f.HasUnknownCode || isUnknown
		f.MayNotApply = f.MayNotApply || p.config.Get("power_state") != nil
		if p.Type == cloudinit.Boothook {
			f.runScript(p)
		}
	}

	f.runCommands("bootcmd")
	f.writeFiles()
	for _, p := range f.parts {
		if cloudinit.IsPeriodic(p.Type) {
			f.runScript(p)
		}
	}

	for _, s := range f.stepsInOrder() {
		if s.isRuncmd() {
			f.runCommands(cloudinit.RunCommands)
		} else {
			f.runScript(s.part)
		}
	}

	if f.HasUnknownCode {
		f.machine.MayRunAnything()
	}
}

func (f *follower) runScript(p *Part) {
	code, at := p.code()
	switch {
	case !f.generated && strings.Contains(code, postDirectory) && f.family.HasNodeadm:
		// It only installs the postBootstrap scripts.
	case isShell(code):
		f.run(parseAgain(at, code), nil, p.Type == cloudinit.Boothook || p.Type == cloudinit.PerBoot)
	default:
		f.MayNotApply = f.MayNotApply || containsAny(code, "reboot", "shutdown")
		f.machine.RunOtherLanguage(code, at)
	}
}

// run follows a script. It warns of the changes that a reboot undoes, where checkEdits does not see them, as in a function.
func (f *follower) run(script *shell.Script, locate func(finding.Place) finding.Place, atEveryBoot bool) {
	changed := f.nodeadmFilesChangedBy(func() { f.machine.Run(script, disk.Always, locate) })
	f.EditsAtEveryBoot = f.EditsAtEveryBoot || (len(changed) > 0 && atEveryBoot)
	if len(changed) == 0 || atEveryBoot {
		return
	}

	for _, change := range slices.Concat(script.Changes(), f.written.changesThrough(script)) {
		f.warnedOfReboot[change.Path] = true
	}
	for _, name := range changed {
		file := f.machine.Disk.Latest(name)
		isSureChange := file.HasEdits() && !file.Has(disk.Unfollowed)
		if isSureChange && !f.warnedOfReboot[name] {
			f.warnedOfReboot[name] = true
			f.checkEdit(f.report, shell.Change{Path: name, At: file.At})
		}
	}
}

func (f *follower) nodeadmFilesChangedBy(step func()) []string {
	d := f.machine.Disk
	names := slices.Sorted(maps.Keys(nodeadmFiles))
	before := lo.Map(names, func(name string, _ int) finding.Place { return d.Latest(name).At })

	step()
	return lo.Filter(names, func(name string, i int) bool {
		after := d.Latest(name).At
		return after.Source != nil && !after.IsSamePosition(before[i])
	})
}

// listOf has the items of a list in a part's cloud-config, less those that cloud-init loses as it merges the parts.
func (f *follower) listOf(p *Part, key string) []*tree.Node {
	items := p.config.Get(key).Items()
	merging := lo.Filter(f.parts, func(other *Part, _ int) bool {
		return other.isCloudConfig() && (!f.generated || other.document == p.document)
	})
	if len(items) == 0 || len(merging) == 1 {
		return items
	}

	merged, _ := mergeArchive(new(finding.Report), merging)
	kept := lo.KeyBy(merged.Get(key).Items(), (*tree.Node).Inline)
	return lo.Filter(items, func(item *tree.Node, _ int) bool { return kept[item.Inline()] != nil })
}

func (f *follower) runCommands(key string) {
	for _, p := range f.parts {
		commands := f.listOf(p, key)
		if len(commands) == 0 {
			continue
		}

		script, origins := cloudinit.CommandScript(tree.NewList(commands...))
		locate := func(inScript finding.Place) finding.Place {
			return origins[min(max(inScript.Line, 1), len(origins))-1].In(p.BodyAt)
		}
		f.run(parseAgain(finding.Start(&finding.Source{}), script), locate, key == "bootcmd")
	}
}

func (f *follower) writeFiles() {
	for _, isDeferred := range []bool{false, true} {
		for _, p := range f.parts {
			for _, item := range f.listOf(p, "write_files") {
				if (item.Get("defer").Value() == true) == isDeferred {
					cloudinit.WriteFile(f.machine.Disk, item, p.BodyAt)
				}
			}
		}
	}
}
