package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

const (
	bootstrapProgram = "bootstrap.sh"
	// BootstrapScript is where AL2 has it.
	BootstrapScript = "/etc/eks/" + bootstrapProgram
)

// IsBootstrap reports whether a call is one of BootstrapScript.
func IsBootstrap(call shell.Call) bool { return path.Clean(call.Name) == BootstrapScript }

// scriptCheck holds what the rules for a script need to know besides the script.
type scriptCheck struct {
	// These are about all of the user data.
	family  *family.Family
	release string
	// generated is true when udgen writes the bootstrap, so that the script's own call is an error.
	generated        bool
	hasPostBootstrap bool
	postBootstrap    []family.Document
	parts            []*Part
	text             partsText
	written          files

	// These are about the script at hand.
	afterBootstrap  bool
	atEveryBoot     bool
	couldBeRequired bool
	pending         pending
}

// checkParts checks the content of each part, and keeps the tree of each cloud-config.
func (c scriptCheck) checkParts(r *finding.Report) Boot {
	for _, p := range c.parts {
		if p.Type == cloudinit.Config {
			p.config = cloudinit.ReadConfig(r, p.BodyAt, p.KnownBody())
		}
	}
	c.text = textOfParts(c.parts)
	c.written = writtenFiles(c.parts)

	pendingAt := c.pendingAt(r)
	for _, p := range c.parts {
		c.pending = pendingAt[p]
		c.checkPart(r, p)
	}

	checkProxy(r, c.parts)
	c.checkVariables(r)

	boot := c.follow(r)
	boot.CgroupSwitch = c.findCgroupSwitch(r)
	return boot
}

// expandedAtBoot are the types of part that cloud-init turns into other parts.
var expandedAtBoot = []string{cloudinit.Include, cloudinit.IncludeOnce, cloudinit.Jinja, cloudinit.Archive, cloudinit.JSONPatch}

func (c scriptCheck) checkPart(r *finding.Report, p *Part) {
	c.couldBeRequired = p.couldBeRequired
	c.atEveryBoot = p.Type == cloudinit.Boothook || p.Type == cloudinit.PerBoot

	switch {
	case p.Type == cloudinit.Config:
		c.checkCloudConfig(r, p.BodyAt, p.config)
	case p.Type == cloudinit.Boothook:
		code, at := p.code()
		c.checkScript(r, at, code)
	case isExecuted(p.Type) && !p.IsUnknown():
		c.checkScript(r, p.BodyAt, p.Body)
	case slices.Contains(expandedAtBoot, p.Type):
		r.Notef(p.BodyAt, finding.PartUnchecked, "udgen keeps this %s part, but does not check what it yields at boot", p.Type).
			Hint("nodeadm never sees a NodeConfig that comes from it")
	}
}

func (c scriptCheck) checkCloudConfig(r *finding.Report, at finding.Place, config *tree.Node) {
	early := c
	early.atEveryBoot = true
	early.pending = pending{} // a reboot from bootcmd comes before any script, and loses none
	early.checkCommands(r, at, config.Get("bootcmd"))

	c.checkCommands(r, at, config.Get(cloudinit.RunCommands))

	for _, file := range config.Get("write_files").Items() {
		filePath := file.Get("path").String()
		pathAndContent := filePath + "\n" + file.Get("content").String()
		c.checkMentions(r, func(needle string) (finding.Place, bool) {
			return file.In(at), strings.Contains(pathAndContent, needle)
		})
		c.checkEdit(r, shell.Change{Path: filePath, At: file.In(at)})
	}

	c.checkPowerState(r, at, config.Get("power_state"))
}

// checkCommands checks runcmd or bootcmd as the script that cloud-init makes of it.
func (c scriptCheck) checkCommands(r *finding.Report, at finding.Place, commands *tree.Node) {
	if !commands.Is(tree.List) {
		return
	}

	script, origins := cloudinit.CommandScript(commands)
	inCloudConfig := func(inScript finding.Place) finding.Place {
		line := min(inScript.Line, len(origins))
		return origins[line-1].In(at)
	}
	c.checkScript(r.Within(finding.Context{Place: inCloudConfig}), finding.Start(&finding.Source{}), script)
}

// checkScript checks the syntax of a sh or bash script, and what it does to kubelet.
func (c scriptCheck) checkScript(r *finding.Report, at finding.Place, source string) {
	if hidesInterpreter(source) {
		r.Unchecked(at, text.Line(source, 1))
	}
	if !isShell(source) {
		return
	}

	script := shell.Parse(r, at, source)
	if c.couldBeRequired {
		noteIgnoredFailure(r, script)
	}

	c.checkCalls(r, script)
	c.checkKubeletService(r, script)
	c.checkEdits(r, script)
	c.checkInstalledPostScripts(r, script)
	c.checkMentions(r, script.Mention)
}

// checkedPrograms are those that checkCall or checkPower has a rule for.
var checkedPrograms = append([]string{bootstrapProgram, "nodeadm", "kubectl"}, powerPrograms...)

func (c scriptCheck) checkCalls(r *finding.Report, script *shell.Script) {
	bootstrapped := c.afterBootstrap
	for _, call := range c.written.callsAndHoles(script, checkedPrograms...) {
		c.checkCall(r, call, bootstrapped)
		c.checkPower(r, call, bootstrapped)

		isHiddenBootstrap := mayBeBootstrap(call) && c.holeMayBootstrap()
		bootstrapped = bootstrapped || IsBootstrap(call) || isHiddenBootstrap
	}
}

// holeMayBootstrap reports whether it is up to the scripts to call the bootstrap, and none is seen to.
func (c scriptCheck) holeMayBootstrap() bool {
	return !c.knowsBootstrap() && !c.text.has(BootstrapScript)
}

// knowsBootstrap reports whether the bootstrap is sure to come after all the scripts.
func (c scriptCheck) knowsBootstrap() bool { return c.generated || c.family.HasNodeadm }

func (c scriptCheck) checkCall(r *finding.Report, call shell.Call, bootstrapped bool) {
	if IsBootstrap(call) {
		c.checkBootstrapCall(r, call)
		return
	}

	switch path.Base(call.Name) {
	case "nodeadm":
		if c.generated && slices.Contains(call.Args, "init") {
			r.Warnf(call.At, finding.BootstrapCalled, "this script runs nodeadm init, which the image also runs by itself").
				Hint("remove the call, and give its NodeConfig as user data")
		}
	case "systemctl":
		if !c.afterBootstrap {
			c.checkSystemctl(r, call)
		}
	case "kubectl":
		isBeforeKubelet := c.generated && !bootstrapped
		if call.InLoop && isBeforeKubelet {
			r.Warnf(call.At, finding.KubeletEarly, "this loop runs before kubelet starts: if it waits for the node, the node never joins").
				Hint("move it to postBootstrap")
		}
	}
}

func (c scriptCheck) checkBootstrapCall(r *finding.Report, call shell.Call) {
	if c.family.HasNodeadm {
		severity := finding.Error
		if call.IsInArm() && c.text.has("nodeadm init") { // a script for both families
			severity = finding.Note
		}
		r.Add(severity, call.At, finding.BootstrapCalled,
			"%s does not exist on AL2023: the call fails, and its arguments are lost", BootstrapScript).
			Hint("remove the call and set labels, taints and kubelet instead; udgen convert --to AL2023 does that")
	} else if c.generated {
		r.Errorf(call.At, finding.BootstrapCalled,
			"this script calls %s itself, so the node would register without the generated taints and labels", BootstrapScript).
			Hint("remove the call and use bootstrapArgs, kubeletFlags and postBootstrap; udgen convert does that")
	}
}
