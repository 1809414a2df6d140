package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// BootstrapScript is where AL2 has it.
const BootstrapScript = "/etc/eks/bootstrap.sh"

// scriptCheck says in what company a script runs.
type scriptCheck struct {
	family *family.Family
	// generated is true when udgen writes the bootstrap, so that the script's own call is an error.
	generated        bool
	hasPostBootstrap bool
	parts            []*Part
	text             partsText
	written          files

	after           bool // the bootstrap has already run
	atEveryBoot     bool
	couldBeRequired bool
	pending         pending
}

// checkParts checks the content of each part, and keeps the tree of each cloud-config.
func (c scriptCheck) checkParts(r *diag.Report) {
	for _, p := range c.parts {
		if p.Type == cloudinit.Config {
			p.config = cloudinit.ReadConfig(r, p.BodyAt, p.Body)
		}
	}
	c.text = textOfParts(c.parts)
	c.written = writtenFiles(c.parts)

	pendingAt := c.pendingAt()
	for _, p := range c.parts {
		c.pending = pendingAt[p]
		c.part(r, p)
	}

	checkProxy(r, c.parts)
	for _, file := range c.written {
		checkHostsFile(r, file)
	}
}

func (c scriptCheck) part(r *diag.Report, p *Part) {
	c.couldBeRequired = p.couldBeRequired
	c.atEveryBoot = p.Type == cloudinit.Boothook || p.Type == cloudinit.PerBoot

	switch p.Type {
	case cloudinit.Config:
		c.cloudConfig(r, p.BodyAt, p.config)
	case cloudinit.Boothook:
		code, at := boothookCode(p.Part)
		c.script(r, at, code)
	case cloudinit.Include, cloudinit.IncludeOnce, cloudinit.Jinja, cloudinit.Archive, cloudinit.JSONPatch:
		r.Notef(p.BodyAt, diag.PartUnchecked, "udgen keeps this %s part, but does not check what it yields at boot", p.Type).
			Hint("nodeadm never sees a NodeConfig that comes from it")
	default:
		if p.Type == cloudinit.Script || cloudinit.IsPeriodic(p.Type) {
			c.script(r, p.BodyAt, p.Body)
		}
	}
}

func boothookCode(p *mime.Part) (string, diag.Place) {
	if !text.HasPrefixFold(p.Body, cloudinit.BoothookMarker) {
		return p.Body, p.BodyAt
	}
	_, code, _ := strings.Cut(p.Body, "\n")
	return code, p.BodyAt.At(2, 0)
}

func (c scriptCheck) cloudConfig(r *diag.Report, at diag.Place, config *tree.Node) {
	early := c
	early.atEveryBoot, early.pending = true, pending{}
	early.commands(r, at, config.Get("bootcmd"))
	c.commands(r, at, config.Get(cloudinit.RunCommands))

	for _, file := range config.Get("write_files").Items() {
		written := file.Get("path").String() + "\n" + file.Get("content").String()
		c.mentions(r, func(needle string) (diag.Place, bool) { return file.In(at), strings.Contains(written, needle) })
		c.edit(r, shell.Change{Path: file.Get("path").String(), At: file.In(at)})
	}
	c.powerState(r, at, config.Get("power_state"))
}

// commands checks runcmd or bootcmd as the script that cloud-init makes of it.
func (c scriptCheck) commands(r *diag.Report, at diag.Place, commands *tree.Node) {
	if !commands.Is(tree.List) {
		return
	}
	script, origins := cloudinit.CommandScript(commands)

	var inner diag.Report
	c.script(&inner, diag.Start(&diag.Source{}), script)
	for _, finding := range inner.Findings {
		origin := origins[min(finding.Place.Line, len(origins))-1]
		r.Add(finding.Severity, origin.In(at), finding.Code, "%s", finding.Message).Remedy = finding.Remedy
	}
}

// checkedPrograms are those that scriptCheck.call or scriptCheck.power has a rule for.
var checkedPrograms = append([]string{"bootstrap.sh", "nodeadm", "kubectl"}, powerPrograms...)

// script checks the syntax of a sh or bash script, and what it does to kubelet.
func (c scriptCheck) script(r *diag.Report, at diag.Place, source string) {
	if !shell.IsShell(source) {
		return
	}
	script := shell.Parse(r, at, source)
	if c.couldBeRequired {
		noteUnheededExit(r, script)
	}

	bootstrapped := c.after
	for _, call := range c.written.calls(script, checkedPrograms...) {
		c.call(r, call, bootstrapped)
		c.power(r, call, bootstrapped)
		bootstrapped = bootstrapped || IsBootstrap(call)
	}
	if !c.after && (c.generated || c.family.HasNodeadm) && strings.Contains(source, "kubelet") {
		for _, call := range script.Calls("systemctl", "service") {
			kubeletService(r, call)
		}
	}

	c.edits(r, script)
	c.checkInstalledPostScripts(r, script)
	c.mentions(r, script.Mention)
}

// IsBootstrap reports whether a call is one of BootstrapScript.
func IsBootstrap(call shell.Call) bool { return path.Clean(call.Name) == BootstrapScript }

func (c scriptCheck) call(r *diag.Report, call shell.Call, bootstrapped bool) {
	switch name := path.Base(call.Name); {
	case IsBootstrap(call) && c.family.HasNodeadm:
		r.Errorf(call.At, diag.BootstrapCalled, "%s does not exist on AL2023: the call fails, and its arguments are lost", BootstrapScript).
			Hint("remove the call and set labels, taints and kubelet instead; udgen convert --to AL2023 does that")
	case IsBootstrap(call) && c.generated:
		r.Errorf(call.At, diag.BootstrapCalled,
			"this script calls %s itself, so the node would register without the generated taints and labels", BootstrapScript).
			Hint("remove the call and use bootstrapArgs, kubeletFlags and postBootstrap; udgen convert does that")
	case name == "nodeadm" && slices.Contains(call.Args, "init") && c.generated:
		r.Warnf(call.At, diag.BootstrapCalled, "this script runs nodeadm init, which the image also runs by itself").
			Hint("remove the call, and give its NodeConfig as user data")
	case name == "systemctl" && !c.after:
		c.systemctl(r, call)
	case name == "kubectl" && call.InLoop && !bootstrapped && c.generated:
		r.Warnf(call.At, diag.KubeletEarly, "this loop runs before kubelet starts: if it waits for the node, the node never joins").
			Hint("move it to postBootstrap")
	}
}

func kubeletService(r *diag.Report, call shell.Call) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(call.Args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	if !has("kubelet", "kubelet.service") {
		return
	}
	if has("start", "restart", "--now") {
		r.Warnf(call.At, diag.KubeletEarly, "this starts kubelet before the bootstrap has set it up").
			Hint("remove the line: the bootstrap starts kubelet; or move it to postBootstrap")
	} else if call.InLoop {
		r.Warnf(call.At, diag.KubeletEarly, "this loop waits for kubelet, which starts only after the script has ended").
			Hint("move it to postBootstrap")
	}
}

// mentions looks for files and variables whose use goes wrong without a word.
func (c scriptCheck) mentions(r *diag.Report, find func(needle string) (diag.Place, bool)) {
	if at, found := find("KUBELET_EXTRA_ARGS="); found && c.family.HasNodeadm {
		r.Warnf(at, diag.KubeletDropIn, "AL2023 does not read KUBELET_EXTRA_ARGS").Hint("use kubeletFlags or kubelet")
	} else if found && c.generated {
		r.Warnf(at, diag.KubeletDropIn, "setting KUBELET_EXTRA_ARGS can erase the generated taints and labels, or be erased by them").
			Hint("use kubeletFlags or kubelet")
	}
	if !c.family.HasNodeadm {
		return
	}
	warnOfDocker(r, find)
	if at, found := find("/etc/kubernetes/kubelet/kubelet-config.json"); found {
		r.Warnf(at, diag.AL2Path, "AL2023 does not have or read /etc/kubernetes/kubelet/kubelet-config.json").
			Hint("set the fields in the kubelet setting (--kubelet FIELD=VALUE)")
	}
	for _, file := range []string{
		"/etc/eks/containerd/containerd-config.toml", "/etc/eks/max-pods-calculator.sh", "amazon-linux-extras",
	} {
		if at, found := find(file); found {
			r.Warnf(at, diag.AL2Path, "%s belongs to AL2, and AL2023 does not have it", file).
				Hint("use a NodeConfig, the kubelet setting, or dnf")
		}
	}
}
