package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/userdata"
)

func (f *facts) inspectUserData() {
	if f.isAutoMode() { // the user data is AWS's own
		f.isNamedByID = true
		return
	}

	f.node.err = f.userData.err
	if f.userData.value == "" && f.isTerminated() {
		f.node.err = cmp.Or(f.node.err, errForgotten)
	}
	if f.node.err != nil {
		return
	}
	host := f.host
	if host.Family != "" { // any other image may bootstrap itself
		host.Target = userdata.SelfManaged
	}
	node, _ := inspect.Data("user data", f.userData.value, host) // what cannot be unwrapped is among the findings
	node.Findings = append(node.Findings, node.Stale(awsapi.DetailsOf(&f.cluster.value))...)
	f.node.value, f.habits = node, habitsOf(node)
}

// fatal are the errors that keep a node out. Another, such as a script's bad syntax, may only lose a setting.
var fatal = []diag.Code{
	diag.LabelInvalid, diag.LabelRestricted, diag.TaintInvalid, diag.TaintConflict, diag.KubeletInvalid, diag.KubeletUnknown,
	diag.KubeletRemoved, diag.KubeletFlagInvalid, diag.ClusterIncomplete, diag.ClusterStale, diag.BootstrapMissing,
	diag.BootstrapUnreachable,
	diag.FormatWrong, diag.NodeConfigInvalid, diag.ContainerdInvalid, diag.BottlerocketInvalid, diag.BottlerocketUnknown,
}

// doubtful are the warnings that bear on joining.
var doubtful = []diag.Code{diag.BootstrapMissing, diag.BootstrapUnreachable, diag.DependsOnNode, diag.KubeletEarly, diag.ProxyExemption}

func isDoubtful(finding userdata.Finding) bool {
	return finding.Severity == userdata.Error || slices.Contains(doubtful, finding.Code)
}

func (f *facts) checkUserData() Check {
	node := f.node.value
	if f.node.err != nil {
		return cannotTell(f.node.err)
	}
	if node.Placeholders {
		return say(Failed, "it has udgen's placeholders for the cluster's details").
			hint("render it again with the real ones, or with --discover")
	}
	joinsNothing := f.host.Family != "" && node.Cluster.Name == ""
	isFatal := func(finding userdata.Finding) bool {
		return finding.Severity == userdata.Error && (joinsNothing || slices.Contains(fatal, finding.Code)) &&
			!slices.Contains(finding.Path, "serviceCIDR")
	}
	if finding, found := lo.Find(node.Findings, isFatal); found {
		return Check{Status: Failed, Message: finding.Message, Hint: finding.Hint}
	}
	if finding, found := lo.Find(node.Findings, isDoubtful); found {
		return Check{Status: Warning, Message: finding.Message, Hint: finding.Hint}
	}
	if f.cluster.err != nil || f.image.err != nil {
		check := cannotTell(f.cluster.err, f.image.err)
		check.Message = "it has no error by itself, but was not compared with both the image and the cluster: " + check.Message
		return check
	}
	if f.host.Family == "" {
		return say(Unknown, "it fits the cluster, but the image's name does not show whether the image reads it")
	}
	if len(node.Unknown) > 0 {
		return say(Unknown, "it has no error, but some of it is known only at boot: %s", diag.Short(strings.Join(node.Unknown, ", ")))
	}
	return say(OK, "it fits the image and the cluster")
}

// habits are what the user data says of how the node finds its name and reaches the internet.
type habits struct {
	mentionsProxy, overridesName bool
	// isNamedByID says that the node's name is the instance's ID, so that it need not ask EC2 for its DNS name.
	isNamedByID bool
}

func habitsOf(node userdata.Node) habits {
	texts := strings.Join(inspect.TextsOfNode(node), "\n")
	says := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(texts) }
	return habits{
		mentionsProxy: says(`(?i)https[_-]proxy`), overridesName: says("hostname-override"),
		isNamedByID: says(`InstanceIdNodeName"?: *true|hostname-override-source *= *.instance-id`),
	}
}

// mayUseProxy says that the node may reach the internet in a way that its subnet does not show.
func (f *facts) mayUseProxy() bool { return f.node.err != nil || f.mentionsProxy }

// asksEC2 is true only where the node is sure to ask EC2 for its name before it starts kubelet.
func (f *facts) asksEC2() bool {
	// An image of the user's own that takes a NodeConfig has nodeadm. One with a bootstrap.sh may be anything.
	isKnown := family.Of(f.host.Family).OS == "linux" || family.Of(f.node.value.Family).HasNodeadm
	return f.node.err == nil && isKnown && !f.isNamedByID && !f.overridesName
}

// sureIf is Failed if nothing can make up for the fault, and otherwise Warning.
func sureIf(isSure bool) Status { return lo.Ternary(isSure, Failed, Warning) }
