package userdata

import (
	"strings"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/shell"
)

// al2Options are bootstrap.sh's options, each with the setting that udgen
// writes it from, if there is one.
var al2Options = map[string]string{
	"--apiserver-endpoint": "cluster.endpoint", "--b64-cluster-ca": "cluster.certificateAuthority",
	"--kubelet-extra-args": "kubeletFlags", "--dns-cluster-ip": "cluster.dns", "--local-disks": "instanceStore",
	"--ip-family": "cluster.serviceCIDR", "--service-ipv4-cidr": "cluster.serviceCIDR", "--service-ipv6-cidr": "cluster.serviceCIDR",
	"--use-max-pods": "", "--container-runtime": "", "--containerd-config-file": "", "--enable-local-outpost": "",
	"--cluster-id": "", "--aws-api-retry-attempts": "", "--mount-bpf-fs": "", "--pause-container-account": "",
	"--pause-container-version": "", "--docker-config-json": "", "--enable-docker-bridge": "",
}

const al2Preamble = "#!/bin/bash -xe\nexec > >(tee /var/log/user-data.log|logger -t user-data -s 2>/dev/console) 2>&1\n"

// al2 writes a MIME archive that ends in a call of bootstrap.sh.
type al2 struct {
	parts []*part
}

func (e *al2) read(j *job) { e.parts = j.readParts() }

func (e *al2) write(j *job) string {
	if j.Target == EKSFragment {
		j.refuseInFragment()
		j.parts = arrangeBeforeUnnamed(&j.Report, e.parts)
	} else {
		j.parts = arrange(e.parts, newPart(cloudinit.Script, e.script(j)))
	}
	return mime.Write(j.parts)
}

func (e *al2) script(j *job) string {
	var b strings.Builder
	args := j.commandLine(true).String()
	b.Grow(400 + len(j.cluster.ca.value) + len(args))
	word := func(before, value string) {
		b.WriteString(before)
		shell.WriteQuoted(&b, value)
	}
	option := func(name, value string) { word(" \\\n"+name+" ", value) }
	word(al2Preamble+bootstrapScript+" ", j.cluster.name.value)
	word(" --apiserver-endpoint ", j.cluster.endpoint.value)
	word(" --b64-cluster-ca ", j.cluster.ca.value)
	if network := j.cluster.network; network.Addr().Is6() {
		b.WriteString(" \\\n--ip-family ipv6")
		option("--service-ipv6-cidr", network.String())
	} else if network.IsValid() {
		option("--service-ipv4-cidr", network.String()) // older images pass over it
	}
	if dns := j.dnsAddresses(); len(dns) > 0 {
		option("--dns-cluster-ip", strings.Join(dns, ","))
	}
	if j.settings.Get(kubelet.MaxPods) != nil {
		b.WriteString(" \\\n--use-max-pods false")
	}
	if args != "" {
		option("--kubelet-extra-args", kubelet.EscapeSpecifiers(args))
	}
	if j.InstanceStore != "" {
		b.WriteString(" \\\n--local-disks " + string(j.InstanceStore))
	}
	for _, argument := range j.bootstrapArguments(al2Options, "--") {
		if e.check(j, argument) {
			option(argument.name, argument.value)
		}
	}
	b.WriteString(postLines(j.postScripts()))
	return b.String()
}

func (*al2) check(j *job, a bootstrapArgument) bool {
	switch {
	case a.name == "--use-max-pods" && j.settings.Get(kubelet.MaxPods) != nil:
		j.Errorf(a.at, diag.BootstrapArg, "udgen writes --use-max-pods itself when maxPods is set").Hint("remove it, and keep kubelet.maxPods")
	case a.name == "--container-runtime" && a.value != "containerd" && (j.node.Minor == 0 || j.node.Minor >= 24):
		j.Errorf(a.at, diag.BootstrapArg, "from Kubernetes 1.24 on, bootstrap.sh refuses any runtime but containerd").Hint("remove the option")
	case a.name == "--help":
		j.Errorf(a.at, diag.BootstrapArg, "--help makes bootstrap.sh exit").Hint("remove it")
	case a.name == "--enable-local-outpost" && a.value == "true" && !strings.Contains(strings.Join(j.BootstrapArgs, " "), "--cluster-id"):
		j.Errorf(a.at, diag.BootstrapArg, "a local Outpost cluster needs --cluster-id too").Hint("add it, with the id from aws eks describe-cluster")
	case a.name == "--docker-config-json" || a.name == "--enable-docker-bridge":
		j.Warnf(a.at, diag.BootstrapArg, "bootstrap.sh ignores %s with containerd", a.name).Hint("remove it")
		return true
	default:
		return true
	}
	return false
}
