package al2

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// arguments are what bootstrap.sh makes of its command line and its environment.
type arguments struct {
	clusterName string
	// values has each option's value, and given the options on the command line, in order.
	values map[string]string
	given  []string
	// unknown are the words that could be any option.
	unknown []string
}

// optionVariables are those of its environment that bootstrap.sh takes for options.
var optionVariables = map[string]string{
	"SERVICE_IPV4_CIDR":  "--service-ipv4-cidr",
	"SERVICE_IPV6_CIDR":  "--service-ipv6-cidr",
	"KUBELET_EXTRA_ARGS": "--kubelet-extra-args",
}

// readArguments does as bootstrap.sh does: an option's value is the next argument,
// and the first of all the others is the cluster's name.
func readArguments(r *finding.Report, call shell.Call) arguments {
	args := arguments{values: map[string]string{}}
	for variable, name := range optionVariables {
		args.values[name] = call.Getenv(variable)
	}

	for n := 0; n < len(call.Args); n++ {
		word := call.Args[n]
		hasNext := n+1 < len(call.Args)
		nextMayBeValue := hasNext && !strings.HasPrefix(call.Args[n+1], "-")

		switch {
		case options.Knows(word) && hasNext:
			args.setOption(r, call.At, word, call.Args[n+1])
			n++
		case args.mayBeOption(word) && nextMayBeValue:
			args.unknown = append(args.unknown, word, call.Args[n+1])
			n++
		default:
			args.addOther(r, call.At, word)
		}
	}

	r.Unchecked(call.At, args.unknown...)
	if args.clusterName == "" { // a hole may hold the name too
		args.clusterName = lo.FirstOrEmpty(mime.Holes(strings.Join(args.unknown, " ")))
	}
	return args
}

// mayBeOption reports whether a hole could make a word an option, whose value is the next word.
func (args *arguments) mayBeOption(word string) bool {
	if !text.HasHole(word) || strings.Contains(word, "=") {
		return false
	}
	return strings.HasPrefix(word, "-") || args.clusterName != ""
}

func (args *arguments) setOption(r *finding.Report, at finding.Place, name, value string) {
	if slices.Contains(args.given, name) {
		r.Warnf(at, finding.BootstrapArg, "%s is given twice, and bootstrap.sh keeps only the last", name).Hint("join the two")
	}

	args.values[name] = value
	args.given = append(lo.Without(args.given, name), name)
}

// addOther takes a word that is neither an option nor an option's value.
func (args *arguments) addOther(r *finding.Report, at finding.Place, word string) {
	name, _, _ := strings.Cut(word, "=")
	isOperand := !strings.HasPrefix(word, "-")

	switch {
	case options.Knows(name):
		r.Errorf(at, finding.BootstrapArg, "bootstrap.sh ignores %s: it takes each value as the next argument", finding.Short(word)).
			Hint("write %s VALUE, with a space", name)
	case isOperand && args.clusterName == "":
		args.clusterName = word
	case unknown.In(word):
		args.unknown = append(args.unknown, word)
	case isOperand && text.IsOnlyHoles(args.clusterName): // that hole may be options, and this their value or the name
		args.unknown = append(args.unknown, word)
	default:
		r.Warnf(at, finding.BootstrapArg, "bootstrap.sh ignores the argument %q", finding.Short(word)).
			Hint("%s", options.Suggest(name, "quote a value that has spaces"))
	}
}

// serviceCIDR prefers IPv6, unless that is unknown and the command line gives IPv4.
func (args *arguments) serviceCIDR() string {
	ipv4, ipv6 := args.values["--service-ipv4-cidr"], args.values["--service-ipv6-cidr"]
	if unknown.In(ipv6) && slices.Contains(args.given, "--service-ipv4-cidr") {
		return ipv4
	}
	return cmp.Or(ipv6, ipv4)
}

func (args *arguments) checkIPFamily(r *finding.Report, at finding.Place) {
	dns, _ := netip.ParseAddr(args.values["--dns-cluster-ip"])
	ipFamily := args.values["--ip-family"]
	setsUpIPv6 := strings.EqualFold(ipFamily, "ipv6") || args.values["--service-ipv6-cidr"] != ""
	if !dns.Is6() || setsUpIPv6 {
		return
	}

	if !r.Unchecked(at, append([]string{ipFamily}, args.unknown...)...) {
		r.Warnf(at, finding.BootstrapArg, "bootstrap.sh does not take the IP family from the DNS address, and sets up IPv4").
			Hint("add --ip-family ipv6")
	}
}
