package al2

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

const preamble = "#!/bin/bash -xe\nexec > >(tee /var/log/user-data.log|logger -t user-data -s 2>/dev/console) 2>&1\n"

type encoder struct{ parts []*archive.Part }

func (e *encoder) Read(r *finding.Report, input family.Input) family.Declared {
	parts, boot := archive.Read(r, input)
	e.parts = parts
	return family.Declared{CgroupSwitch: boot.CgroupSwitch}
}

func (e *encoder) Write(r *finding.Report, plan family.Plan) family.Output {
	own := archive.WithSetup(r, e.parts, plan)

	var parts []*mime.Part
	if plan.Target == family.EKSFragment {
		plan.RefuseInFragment(r)
		parts = archive.ArrangeBeforeUnnamed(r, own)
	} else {
		parts = archive.Arrange(own, archive.NewPart(cloudinit.Script, e.bootstrapScript(r, plan)))
	}
	return family.Output{Text: mime.Write(parts), Parts: parts}
}

func (e *encoder) bootstrapScript(r *finding.Report, plan family.Plan) string {
	script := preamble
	if archive.HasRequired(e.parts) {
		script += archive.GateScript + "\n"
	}

	script += bootstrapCall(r, plan)
	return script + postLines(archive.PostScripts(r, plan))
}

// bootstrapCall has the cluster on its first line, and each further option on a line of its own.
func bootstrapCall(r *finding.Report, plan family.Plan) string {
	cluster := plan.Cluster
	lines := []string{fmt.Sprintf("%s %s --apiserver-endpoint %s --b64-cluster-ca %s",
		archive.BootstrapScript, shell.Quote(cluster.Name.Text), shell.Quote(cluster.Endpoint.Text), shell.Quote(cluster.CA.Text))}

	lines = append(lines, networkOptions(plan)...)
	lines = append(lines, kubeletOptions(r, plan)...)
	if plan.InstanceStore != "" {
		lines = append(lines, "--local-disks "+plan.InstanceStore)
	}

	arguments := options.Pair(r, plan.BootstrapArgs)
	for _, argument := range arguments {
		if checkArgument(r, plan, argument, arguments) {
			lines = append(lines, option(argument.Name, argument.Value))
		}
	}
	return strings.Join(lines, " \\\n")
}

func option(name, value string) string {
	if value == "" && text.HasHole(name) { // the hole may bring its own value
		return name
	}
	return name + " " + shell.Quote(value)
}

func networkOptions(plan family.Plan) []string {
	var lines []string
	network := plan.Cluster.Network
	if network.Addr().Is6() {
		lines = append(lines, "--ip-family ipv6", option("--service-ipv6-cidr", network.String()))
	} else if network.IsValid() {
		lines = append(lines, option("--service-ipv4-cidr", network.String())) // older images ignore it
	}

	if dns := plan.DNSAddresses(); len(dns) > 0 {
		lines = append(lines, option("--dns-cluster-ip", strings.Join(dns, ",")))
	}
	return lines
}

func kubeletOptions(r *finding.Report, plan family.Plan) []string {
	var lines []string
	if setsMaxPods(plan) {
		lines = append(lines, "--use-max-pods false")
	}

	atBoot := ""
	if len(plan.Setup.MetadataLabels) > 0 {
		atBoot = archive.MetadataArguments
	}

	arguments := plan.KubeletArguments(r, true)
	if len(arguments) > 0 || atBoot != "" {
		known := kubelet.EscapeSpecifiers(strings.Join(arguments, " "))
		lines = append(lines, "--kubelet-extra-args "+atBoot+shell.Quote(known))
	}
	return lines
}

func setsMaxPods(plan family.Plan) bool { return plan.Config.Get(kubelet.MaxPods) != nil }

// checkArgument reports whether one of the user's bootstrapArgs can be passed on.
func checkArgument(r *finding.Report, plan family.Plan, a family.Argument, all []family.Argument) bool {
	switch a.Name {
	case "--container-runtime":
		return checkRuntime(r, plan, a)
	case "--enable-local-outpost":
		return checkOutpost(r, plan, a, all)
	case "--use-max-pods":
		if setsMaxPods(plan) {
			r.Errorf(a.At, finding.BootstrapArg, "udgen writes --use-max-pods itself when maxPods is set").
				Hint("remove it, and keep kubelet.maxPods")
			return false
		}
	case "--help":
		r.Errorf(a.At, finding.BootstrapArg, "--help makes bootstrap.sh exit").Hint("remove it")
		return false
	case "--docker-config-json", "--enable-docker-bridge":
		r.Warnf(a.At, finding.BootstrapArg, "bootstrap.sh ignores %s with containerd", a.Name).Hint("remove it")
	}
	return true
}

func checkRuntime(r *finding.Report, plan family.Plan, a family.Argument) bool {
	const firstWithoutDocker = 24
	hasDocker := plan.Minor != 0 && plan.Minor < firstWithoutDocker
	if hasDocker || a.Value == "containerd" || text.HasHole(a.Value) {
		return true
	}

	r.Errorf(a.At, finding.BootstrapArg, "from Kubernetes 1.24 on, bootstrap.sh refuses any runtime but containerd").
		Hint("remove the option")
	return false
}

func checkOutpost(r *finding.Report, plan family.Plan, a family.Argument, all []family.Argument) bool {
	hasID := strings.Contains(strings.Join(plan.BootstrapArgs, " "), "--cluster-id")
	mayHaveID := hasID || slices.ContainsFunc(all, func(other family.Argument) bool { return text.HasHole(other.Name) })
	if a.Value != "true" || mayHaveID {
		return true
	}

	r.Errorf(a.At, finding.BootstrapArg, "a local Outpost cluster needs --cluster-id too").
		Hint("add it, with the id from aws eks describe-cluster")
	return false
}

// postLines follow the call of bootstrap.sh, in a script that stops if that fails.
func postLines(scripts []string) string {
	if len(scripts) == 0 {
		return ""
	}

	lines := "\n" + archive.InstallPostScripts(scripts)
	for i := range scripts {
		lines += archive.PostPath(i) + "\n"
	}
	return lines
}
