package al2

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/unknown"
)

// Recognizes takes anything, as cloud-init does, so this codec is asked last.
func (Codec) Recognizes(family.Source) bool { return true }

// Inspect leaves the family open unless the image, or a call of bootstrap.sh, shows it.
func (Codec) Inspect(r *diag.Report, source family.Source) *family.Inspection {
	f := family.Of(family.Custom)
	if source.Image.HasBootstrapScript {
		f = source.Image
	}
	cloudInit := archive.NewInspector(r, source, f)
	cloudInit.ReadScripts(inspector{cloudInit.Inspection, r})
	return cloudInit.Inspection
}

type inspector struct {
	*family.Inspection
	report *diag.Report
}

func (inspector) WithoutPostScripts(script *shell.Script, contents []string) (string, bool) {
	return strings.CutSuffix(script.Source, postLines(contents))
}

// variables are those of its environment that bootstrap.sh takes for options.
var variables = map[string]string{
	"SERVICE_IPV4_CIDR": "--service-ipv4-cidr", "SERVICE_IPV6_CIDR": "--service-ipv6-cidr", "KUBELET_EXTRA_ARGS": "--kubelet-extra-args",
}

func (i inspector) ReadCall(call shell.Call) bool {
	if !i.IsFirstCall(i.report, call.At, call.Alone) {
		return false
	}
	i.Family = family.Of(family.AL2)
	values := map[string]string{}
	for variable, option := range variables {
		values[option] = call.Getenv(variable)
	}
	name, given := i.readArguments(call, values)
	cidr := cmp.Or(values["--service-ipv6-cidr"], values["--service-ipv4-cidr"])
	if slices.Contains(given, "--service-ipv4-cidr") && unknown.In(cidr) {
		cidr = values["--service-ipv4-cidr"]
	}
	i.DeclareCall(i.report, family.Call{
		At: call.At, Name: name, Endpoint: values["--apiserver-endpoint"], CA: values["--b64-cluster-ca"],
		CIDR: cidr, DNS: values["--dns-cluster-ip"],
		KubeletArgs: kubelet.ExpandSpecifiers(values["--kubelet-extra-args"]),
	})
	i.InstanceStore = diag.Value{Text: values["--local-disks"], At: call.At}
	setsMaxPods := slices.ContainsFunc(i.Flags, func(flag kubelet.Flag) bool { return flag.Name == "max-pods" })
	for _, option := range given {
		if options.Settings[option] == "" && (option != "--use-max-pods" || !setsMaxPods) {
			i.BootstrapArgs = append(i.BootstrapArgs, option, values[option])
		}
	}
	dns, _ := netip.ParseAddr(values["--dns-cluster-ip"])
	if dns.Is6() && !strings.EqualFold(values["--ip-family"], "ipv6") && values["--service-ipv6-cidr"] == "" {
		i.report.Warnf(call.At, diag.BootstrapArg, "bootstrap.sh does not take the IP family from the DNS address, and sets up IPv4").
			Hint("add --ip-family ipv6")
	}
	return true
}

// readArguments does as bootstrap.sh does: an option's value is the next argument,
// and the first of all the others is the cluster's name.
func (i inspector) readArguments(call shell.Call, values map[string]string) (clusterName string, given []string) {
	for n := 0; n < len(call.Args); n++ {
		argument := call.Args[n]
		name, _, _ := strings.Cut(argument, "=")
		switch known := options.Knows(name); {
		case known && name == argument && n+1 < len(call.Args):
			if slices.Contains(given, name) {
				i.report.Warnf(call.At, diag.BootstrapArg, "%s is given twice, and bootstrap.sh keeps only the last", name).
					Hint("join the two")
			}
			n++
			values[name] = call.Args[n]
			given = append(lo.Without(given, name), name)
		case known:
			i.report.Errorf(call.At, diag.BootstrapArg, "bootstrap.sh ignores %s: it takes each value as the next argument",
				diag.Short(argument)).
				Hint("write %s VALUE, with a space", name)
		case clusterName == "" && !strings.HasPrefix(argument, "-"):
			clusterName = argument
		case unknown.In(argument):
			i.BootstrapArgs = append(i.BootstrapArgs, argument)
		default:
			i.report.Warnf(call.At, diag.BootstrapArg, "bootstrap.sh ignores the argument %q", diag.Short(argument)).
				Hint("%s", options.Suggest(name, "quote a value that has spaces"))
		}
	}
	return clusterName, given
}
