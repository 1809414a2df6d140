package userdata

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/powershell"
	"github.com/udgen/udgen/internal/shell"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// isFirstCall notes a call of a bootstrap script. Only the first has any effect.
func (i *inspector) isFirstCall(at diag.Place, alone bool) bool {
	if i.sawBootstrap {
		i.Warnf(at, diag.BootstrapCalled, "if the earlier call of the bootstrap ran, this one does not change kubelet, and its labels and taints are lost").Hint("call it once")
		return false
	}
	if i.sawBootstrap = true; !alone {
		i.Notef(at, diag.KnownAtBoot, "this call of the bootstrap is part of a larger command, and udgen assumes that it runs").Hint("nothing to do if it does")
	}
	return true
}

// readBootstrapCall reads the arguments as bootstrap.sh does: an option's value
// is the next argument, and the first of all the others is the cluster's name.
func (i *inspector) readBootstrapCall(call shell.Call) bool {
	if !i.isFirstCall(call.At, call.Alone) {
		return false
	}
	i.use(AL2)
	values := map[string]string{}
	for variable, option := range map[string]string{"SERVICE_IPV4_CIDR": "--service-ipv4-cidr", "SERVICE_IPV6_CIDR": "--service-ipv6-cidr", "KUBELET_EXTRA_ARGS": "--kubelet-extra-args"} {
		if value := call.Environment[variable]; value != "" {
			values[option] = value
		}
	}
	var given []string
	for n := 0; n < len(call.Args); n++ {
		argument := call.Args[n]
		name, _, _ := strings.Cut(argument, "=")
		switch _, known := al2Options[name]; {
		case known && name == argument && n+1 < len(call.Args):
			if n++; slices.Contains(given, name) {
				i.Warnf(call.At, diag.BootstrapArg, "%s is given twice, and bootstrap.sh keeps only the last", name).Hint("join the two")
			}
			values[name], given = call.Args[n], append(slices.DeleteFunc(given, func(s string) bool { return s == name }), name)
		case known:
			i.Errorf(call.At, diag.BootstrapArg, "bootstrap.sh ignores %s: it takes each value as the next argument", text.Short(argument)).Hint("write %s VALUE, with a space", name)
		case i.own.name.value == "" && !strings.HasPrefix(argument, "-"):
			i.own.name = detail{argument, call.At}
		case text.IsUnknown(argument):
			i.node.BootstrapArgs = append(i.node.BootstrapArgs, argument)
		default:
			i.Warnf(call.At, diag.BootstrapArg, "bootstrap.sh ignores the argument %q", text.Short(argument)).
				Hint("%s", text.Suggest(name, slices.Collect(maps.Keys(al2Options)), "quote a value that has spaces"))
		}
	}
	i.declareCall(call.At, values["--apiserver-endpoint"], values["--b64-cluster-ca"], values["--service-ipv4-cidr"]+values["--service-ipv6-cidr"],
		values["--dns-cluster-ip"], kubelet.ExpandSpecifiers(values["--kubelet-extra-args"]))
	i.node.InstanceStore = InstanceStore(values["--local-disks"])
	setsMaxPods := slices.ContainsFunc(i.own.flags, func(flag kubelet.Flag) bool { return flag.Name == "max-pods" })
	for _, name := range given {
		if al2Options[name] == "" && (name != "--use-max-pods" || !setsMaxPods) {
			i.node.BootstrapArgs = append(i.node.BootstrapArgs, name, values[name])
		}
	}
	dns, _ := netip.ParseAddr(values["--dns-cluster-ip"])
	if dns.Is6() && !strings.EqualFold(values["--ip-family"], "ipv6") && values["--service-ipv6-cidr"] == "" {
		i.Warnf(call.At, diag.BootstrapArg, "bootstrap.sh does not take the IP family from the DNS address, and sets up IPv4").Hint("add --ip-family ipv6")
	}
	return true
}

func (i *inspector) declareCall(at diag.Place, endpoint, ca, cidr, dns, extraArgs string) {
	own := &i.own
	own.endpoint, own.ca, own.cidr = detail{endpoint, at}, detail{ca, at}, detail{cidr, at}
	own.flags = kubelet.ParseFlags(&i.Report, i.can.quoting.Split(&i.Report, at, extraArgs))
	if dns != "" {
		own.config = kubelet.Set{kubelet.NewSetting(kubelet.ClusterDNS, tree.NewStrings(strings.Split(dns, ",")...), at)}
	}
	switch {
	case own.name.value == "":
		i.Errorf(at, diag.BootstrapArg, "the bootstrap stops without the cluster's name").Hint("give it as the first argument, or as -EKSClusterName")
	case endpoint == "" || ca == "":
		i.Notef(at, diag.KnownAtBoot, "the node asks EKS for the cluster's endpoint and CA at boot").Hint("its role needs eks:DescribeCluster")
	case cidr == "" && dns == "" && !strings.Contains(extraArgs, "--cluster-dns") && len(i.node.BootstrapArgs) == 0:
		i.Notef(at, diag.KnownAtBoot, "the node guesses the DNS address, 10.100.0.10 or 172.20.0.10").Hint("with a custom service CIDR, pass the address")
	}
}

func (i *inspector) readWindows(content string, found format) {
	i.use(Windows2022)
	if found == formatLaunchYAML {
		i.readLaunchTasks(content)
		return
	}
	var blocks []powershell.Tag
	for _, tag := range powershell.ReadTags(&i.Report, i.at, content) {
		if tag.Name == powershell.TagPowerShell {
			blocks = append(blocks, tag)
			continue
		}
		checkSibling(&i.Report, i.image, tag)
		if code, at := tag.Code(); tag.Name == powershell.TagBatch { // which always runs first
			i.node.Scripts = append(i.node.Scripts, Script{tag.Name, BeforeBootstrap, "batch", code, at.Line})
		} else {
			i.node.Rest = append(i.node.Rest, Part{ContentType: "text/xml", Content: tag.String() + "\n"})
		}
	}
	if len(blocks) > 1 {
		i.Warnf(blocks[1].At, diag.PowerShellInvalid, "with two <powershell> blocks, EC2Launch v1 runs neither").Hint("join them")
	}
	for _, block := range blocks {
		code, at := block.Code()
		powershell.CheckNoTags(&i.Report, at, code)
		i.readPowerShell(at, code)
	}
}

func (i *inspector) readLaunchTasks(content string) {
	documents, _ := tree.ParseYAML(&i.Report, i.at, content, tree.Dialect{})
	for _, document := range documents {
		for _, task := range document.Get("tasks").Items() {
			for _, input := range task.Get("inputs").Items() {
				if code := input.Get("content"); input.Get("type").String() == "powershell" {
					i.readPowerShell(code.In(i.at).At(2, 0), code.String())
				} else if code != nil {
					i.node.Scripts = append(i.node.Scripts, Script{powershell.TagBatch, i.stage(), "batch", code.String(), code.In(i.at).Line})
				}
			}
		}
	}
}

func (i *inspector) stage() Stage {
	if i.sawBootstrap {
		return AfterBootstrap
	}
	return BeforeBootstrap
}

func (i *inspector) readPowerShell(at diag.Place, code string) {
	script := Script{powershell.TagPowerShell, i.stage(), powershell.TagPowerShell, code, at.Line}
	parsed := powershell.Parse(&i.Report, at, code)
	for _, call := range parsed.Calls {
		if !i.isFirstCall(call.At, call.Alone) {
			continue
		}
		script.Stage = Bootstrap
		i.readWindowsCall(call)
		if stop := parsed.Stop; stop != nil && stop.At.Line < call.At.Line {
			i.Errorf(stop.At, diag.BootstrapUnreachable, "this top-level %s ends the script before the bootstrap", stop.Name).Hint("remove it")
		}
	}
	head, tail, hasPost := strings.Cut(code, "\n"+windowsGate+windowsPostOpen)
	tail, closed := strings.CutSuffix(tail+"\n", windowsPostClose)
	if !hasPost || !closed {
		i.node.Scripts = append(i.node.Scripts, script)
		return
	}
	script.Content = head
	i.node.Scripts = append(i.node.Scripts, script)
	line := at.Line + strings.Count(head, "\n") + 3
	for post := range strings.SplitSeq(tail, windowsPostClose+windowsPostOpen) {
		i.node.Scripts = append(i.node.Scripts, Script{"post-bootstrap", AfterBootstrap, powershell.TagPowerShell, post, line})
		line += strings.Count(post, "\n") + 3
	}
}

func (i *inspector) readWindowsCall(call powershell.Call) {
	values := map[string]string{}
	for n := 0; n < len(call.Args); n++ {
		argument := call.Args[n]
		if !argument.IsName {
			if values["-EKSClusterName"] == "" {
				values["-EKSClusterName"] = argument.Text
			} else {
				i.node.BootstrapArgs = append(i.node.BootstrapArgs, argument.Text)
			}
			continue
		}
		pair := []string{canonicalOption(windowsOptions, "-"+argument.Text, true)}
		if n+1 < len(call.Args) && !call.Args[n+1].IsName {
			n++
			pair, values[pair[0]] = append(pair, call.Args[n].Text), call.Args[n].Text
		}
		setting, known := windowsOptions[pair[0]]
		if !known {
			i.Warnf(call.At, diag.BootstrapArg, "udgen does not know the parameter %s, and the bootstrap stops at one that it lacks", text.Short(pair[0])).
				Hint("%s", text.Suggest(pair[0], slices.Collect(maps.Keys(windowsOptions)), "check it against the script"))
		}
		if setting == "" {
			i.node.BootstrapArgs = append(i.node.BootstrapArgs, pair...)
		}
	}
	i.own.name = detail{values["-EKSClusterName"], call.At}
	i.declareCall(call.At, values["-APIServerEndpoint"], values["-Base64ClusterCA"], values["-ServiceCIDR"], values["-DNSClusterIP"], values["-KubeletExtraArgs"])
}
