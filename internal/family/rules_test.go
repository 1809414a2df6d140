package family_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

// check is a call of one of the package's rules.
type check func(r *finding.Report)

func run(c check) userdata.Findings {
	var r finding.Report
	c(&r)
	return present.Findings(&r)
}

func nothing(*finding.Report) {}

var at = finding.Setting("userData")

var options = family.Options{
	Settings:    map[string]string{"-Name": "cluster.name", "-ProxyArgs": "", "-ProxyPort": "", "-Verbose": ""},
	Switches:    []string{"-Verbose"},
	Dashes:      "-",
	Abbreviated: true,
}

func TestOptionRules(t *testing.T) {
	pair := func(given ...string) check {
		return func(r *finding.Report) { options.Pair(r, given) }
	}

	const refused = "error bootstrap-arg"
	expect.Rules(t, run, []expect.Rule[check]{
		{Name: "stray word", Want: refused, Says: "neither an option", Wrong: pair("-Verbose", "a"), Right: pair("-Verbose", hole)},
		{Name: "dot in a name", Want: refused, Says: "write -OPTION", Wrong: pair("-a.b"), Right: pair("-ProxyArgs", "-a.b")},
		{Name: "code beside a hole", Want: refused, Says: "neither an option", Wrong: pair(hole + ";a"), Right: pair("-" + hole)},
		{Name: "udgen's own", Want: refused, Says: "cluster.name", Wrong: pair("-n", "a"), Right: pair("-proxya", "a")},
		{Name: "udgen's own after a hole", Want: refused, Says: "cluster.name", Wrong: pair(hole, "-Name=a"), Right: pair(hole, "--v=4")},
		{Name: "switch with a value", Want: refused, Says: "takes no value", Wrong: pair("-Verbose:true"), Right: pair("-Verbose")},
		{Name: "no value", Want: refused, Says: "needs a value", Wrong: pair("-ProxyArgs"), Right: pair("-ProxyArgs=")},
		{Name: "option for a value", Want: refused, Says: "needs a value",
			Wrong: pair("-ProxyArgs", "-Verbose"), Right: pair("-ProxyArgs", "--v=4")},
		{Name: "line break", Want: refused, Says: "line break", Wrong: pair("-ProxyArgs", "a\nb"), Right: pair("-ProxyArgs", "a b")},
		{Name: "two options that fit", Want: "warning bootstrap-arg", Says: "unknown option -Proxy",
			Wrong: pair("-Proxy", "1"), Right: pair("-ProxyP", "1")},
	})
}

func TestPairGivesEachOptionItsValue(t *testing.T) {
	var got []string
	for _, argument := range options.Pair(new(finding.Report), []string{"-proxya", "--v=4", "-v", "-ProxyPort 80", hole, "a"}) {
		got = append(got, argument.At.String()+" "+argument.Name+" "+argument.Value)
	}

	expect.Equal(t, "arguments", []string{
		"bootstrapArgs[0] -ProxyArgs --v=4",
		"bootstrapArgs[2] -Verbose ",
		"bootstrapArgs[3] -ProxyPort 80",
		"bootstrapArgs[4] " + hole + " a",
	}, got)
}

func TestCallRules(t *testing.T) {
	notice := func(isSecond, isAlone bool) check {
		return func(r *finding.Report) { (&family.Inspection{Bootstraps: isSecond}).IsFirstCall(r, at, isAlone) }
	}
	declare := func(call family.Call) check {
		return func(r *finding.Report) { (&family.Inspection{Family: family.Of(family.AL2)}).DeclareCall(r, call) }
	}
	withKubeletArgs := func(line string) check {
		return declare(family.Call{Name: "a", Endpoint: "b", CA: "c", KubeletArgs: line})
	}
	withCIDR := declare(family.Call{Name: "a", Endpoint: "b", CA: "c", CIDR: "d"})
	withDNS := declare(family.Call{Name: "a", Endpoint: "b", CA: "c", DNS: "d"})

	const atBoot = "note known-at-boot"
	expect.Rules(t, run, []expect.Rule[check]{
		{Name: "second call", Want: "warning bootstrap-called", Says: "call it once",
			Wrong: notice(true, true), Right: notice(false, true)},
		{Name: "call in a command", Want: atBoot, Says: "larger command", Wrong: notice(false, false), Right: notice(false, true)},
		{Name: "no name", Want: "error bootstrap-arg", Says: "name",
			Wrong: declare(family.Call{}), Right: declare(family.Call{Name: hole})},
		{Name: "no endpoint", Want: atBoot, Says: "asks EKS", Wrong: declare(family.Call{Name: "a", CA: "c"}), Right: withCIDR},
		{Name: "no CA", Want: atBoot, Says: "asks EKS", Wrong: declare(family.Call{Name: "a", Endpoint: "b"}), Right: withDNS},
		{Name: "no DNS address", Want: atBoot, Says: "guesses",
			Wrong: withKubeletArgs(""), Right: withKubeletArgs("--cluster-dns=10.0.0.2")},
		{Name: "DNS address in a hole", Want: atBoot, Says: "guesses", Wrong: withKubeletArgs("--v=" + hole), Right: withKubeletArgs(hole)},
	})
}

func TestInspectionRules(t *testing.T) {
	given := finding.Value{Text: "a"}
	noCIDR := family.Cluster{Name: given, Endpoint: given, CA: given}
	require := func(name string, cluster family.Cluster) check {
		return func(r *finding.Report) {
			i := family.Inspection{Family: family.Of(name), Declared: family.Declared{Cluster: cluster}}
			i.RequireCluster(r, at)
		}
	}
	replace := func(earlier, later string) check {
		return func(r *finding.Report) {
			i := family.Inspection{Declared: family.Declared{Taints: taints(earlier)}}
			i.ReplaceTaints(r, taints(later), "the reason")
		}
	}

	expect.Rules(t, run, []expect.Rule[check]{
		{Name: "some details", Want: "error cluster-incomplete", Says: "CA, endpoint",
			Wrong: require(family.Bottlerocket, family.Cluster{Name: given}), Right: require(family.Bottlerocket, family.Cluster{})},
		{Name: "no CIDR", Want: "error cluster-incomplete", Says: "service CIDR",
			Wrong: require(family.AL2023, noCIDR), Right: require(family.Bottlerocket, noCIDR)},
		{Name: "lost taint", Want: "warning setting-hidden", Says: "a:NoExecute: the reason",
			Wrong: replace("a:NoExecute", "a:NoSchedule"), Right: replace("a:NoExecute", "b:NoExecute a:NoExecute")},
		{Name: "hole in the later list", Want: "warning setting-hidden",
			Wrong: replace("a:NoExecute", "b:NoExecute"), Right: replace("a:NoExecute", hole)},
		{Name: "hole in the earlier list", Want: "warning setting-hidden",
			Wrong: replace(hole+":NoExecute", ""), Right: replace(hole+":NoExecute", "a:NoExecute")},
	})
}

func taints(words string) []kubelet.Taint {
	var list []kubelet.Taint
	for word := range strings.FieldsSeq(words) {
		list = append(list, kubelet.CutTaint(word))
	}
	return list
}

func TestWhatAFragmentCannotHave(t *testing.T) {
	inFragment := func(plan family.Plan) check {
		plan.Family = family.Of(family.AL2)
		return plan.RefuseInFragment
	}
	onlyHoles := inFragment(family.Plan{Flags: []kubelet.Flag{{Raw: hole}}, InstanceStore: hole})

	for says, plan := range map[string]family.Plan{
		"the label a":               {Labels: []kubelet.Label{{Key: "a"}}},
		"the taint a:NoSchedule":    {Taints: taints("a:NoSchedule")},
		"the kubelet field maxPods": {Config: kubelet.Set{{Key: kubelet.Key{Field: kubelet.MaxPods}}}},
		"the kubelet flag --v":      {Flags: []kubelet.Flag{{Name: "v", Raw: "--v=" + hole}}},
		"bootstrapArgs":             {BootstrapArgs: []string{"-a"}},
		"instanceStore":             {InstanceStore: family.RAID0},
		"postBootstrap":             {PostBootstrap: []family.Document{{}}},
		"metadataLabels":            {Setup: family.Setup{MetadataLabels: []family.MetadataLabel{{}}}},
	} {
		expect.Rules(t, run, []expect.Rule[check]{
			{Name: says, Want: "error target-unsupported", Says: says, Wrong: inFragment(plan), Right: onlyHoles},
		})
	}
}

func TestAFamilyNamesItselfInItsFindings(t *testing.T) {
	f := family.Of(family.Bottlerocket)
	expect.Rules(t, run, []expect.Rule[check]{
		{Name: "setting", Want: "error family-unsupported", Says: "Bottlerocket does not support a", Right: nothing,
			Wrong: func(r *finding.Report) { f.Unsupported(r, at, "a") }},
		{Name: "format", Want: "error format-wrong", Says: "a NodeConfig, which Bottlerocket does not read", Right: nothing,
			Wrong: func(r *finding.Report) { f.DoesNotRead(r, at, family.KindNodeConfig) }},
		{Name: "root device", Want: "warning disk-unused", Says: "deviceName: /dev/xvda", Right: nothing,
			Wrong: func(r *finding.Report) { family.WarnOfOtherRoot(r, at, f.Name, f.Disks[0].Device) }},
	})
}
