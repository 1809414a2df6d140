package al2

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/shell"
)

const preamble = "#!/bin/bash -xe\nexec > >(tee /var/log/user-data.log|logger -t user-data -s 2>/dev/console) 2>&1\n"

type encoder struct{ parts []*archive.Part }

func (e *encoder) Read(r *diag.Report, input family.Input) family.Declared {
	e.parts = archive.Read(r, input)
	return family.Declared{}
}

func (e *encoder) Write(r *diag.Report, plan family.Plan) family.Output {
	var parts []*mime.Part
	own := archive.WithSetup(r, e.parts, plan)
	if plan.Target == family.EKSFragment {
		plan.RefuseInFragment(r)
		parts = archive.ArrangeBeforeUnnamed(r, own)
	} else {
		gate := lo.Ternary(archive.HasRequired(own), archive.GateScript+"\n", "")
		script := preamble + gate + bootstrapCall(r, plan) + postLines(archive.PostScripts(r, plan))
		parts = archive.Arrange(own, archive.NewPart(cloudinit.Script, script))
	}
	return family.Output{Text: mime.Write(parts), Parts: parts}
}

func bootstrapCall(r *diag.Report, plan family.Plan) string {
	cluster := plan.Cluster
	lines := []string{fmt.Sprintf("%s %s --apiserver-endpoint %s --b64-cluster-ca %s",
		archive.BootstrapScript, shell.Quote(cluster.Name.Text), shell.Quote(cluster.Endpoint.Text), shell.Quote(cluster.CA.Text))}
	option := func(name, value string) { lines = append(lines, name+" "+shell.Quote(value)) }
	if cluster.Network.Addr().Is6() {
		lines = append(lines, "--ip-family ipv6")
		option("--service-ipv6-cidr", cluster.Network.String())
	} else if cluster.Network.IsValid() {
		option("--service-ipv4-cidr", cluster.Network.String()) // older images ignore it
	}
	if dns := plan.DNSAddresses(); len(dns) > 0 {
		option("--dns-cluster-ip", strings.Join(dns, ","))
	}
	if plan.Config.Get(kubelet.MaxPods) != nil {
		lines = append(lines, "--use-max-pods false")
	}
	atBoot := lo.Ternary(len(plan.Setup.MetadataLabels) > 0, archive.MetadataArguments, "")
	if arguments := plan.KubeletArguments(r, true); len(arguments) > 0 || atBoot != "" {
		lines = append(lines, "--kubelet-extra-args "+atBoot+shell.Quote(kubelet.EscapeSpecifiers(strings.Join(arguments, " "))))
	}
	if plan.InstanceStore != "" {
		lines = append(lines, "--local-disks "+plan.InstanceStore)
	}
	for _, argument := range options.Pair(r, plan.BootstrapArgs) {
		if accepts(r, plan, argument) {
			option(argument.Name, argument.Value)
		}
	}
	return strings.Join(lines, " \\\n")
}

func accepts(r *diag.Report, plan family.Plan, a family.Argument) bool {
	switch {
	case a.Name == "--use-max-pods" && plan.Config.Get(kubelet.MaxPods) != nil:
		r.Errorf(a.At, diag.BootstrapArg, "udgen writes --use-max-pods itself when maxPods is set").
			Hint("remove it, and keep kubelet.maxPods")
	case a.Name == "--container-runtime" && a.Value != "containerd" && (plan.Minor == 0 || plan.Minor >= 24):
		r.Errorf(a.At, diag.BootstrapArg, "from Kubernetes 1.24 on, bootstrap.sh refuses any runtime but containerd").
			Hint("remove the option")
	case a.Name == "--help":
		r.Errorf(a.At, diag.BootstrapArg, "--help makes bootstrap.sh exit").Hint("remove it")
	case a.Name == "--enable-local-outpost" && a.Value == "true" &&
		!strings.Contains(strings.Join(plan.BootstrapArgs, " "), "--cluster-id"):
		r.Errorf(a.At, diag.BootstrapArg, "a local Outpost cluster needs --cluster-id too").
			Hint("add it, with the id from aws eks describe-cluster")
	case a.Name == "--docker-config-json" || a.Name == "--enable-docker-bridge":
		r.Warnf(a.At, diag.BootstrapArg, "bootstrap.sh ignores %s with containerd", a.Name).Hint("remove it")
		return true
	default:
		return true
	}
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
