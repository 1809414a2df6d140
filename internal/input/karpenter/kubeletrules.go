package karpenter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/karpenter/cel"
)

// kubelet applies the rules for spec.kubelet. They are the CRD's up to 1.14, and the controller's after that.
func (c crdChecker) kubelet(spec *tree.Node) {
	settings := spec.Get("kubelet")
	if c.release.kubelet != nil && settings.Is(tree.Map) {
		c.refusal = notReady
		c.openKubelet(settings, familyOf(spec))
	}

	c.imageGCThresholds(settings)

	for _, signal := range settings.Get("evictionHard").Entries() {
		c.evictionSignal(signal)
	}
	c.softEviction(settings, "evictionSoft", "evictionSoftGracePeriod")
	c.softEviction(settings, "evictionSoftGracePeriod", "evictionSoft")

	c.reservations(settings.Get("kubeReserved"))
	c.reservations(settings.Get("systemReserved"))
}

func familyOf(spec *tree.Node) *family.Family {
	alias := lo.FirstOrEmpty(spec.Get("amiSelectorTerms").Items()).Get("alias")
	aliased, _, _ := strings.Cut(alias.String(), "@")
	return family.Of(cmp.Or(spec.Get("amiFamily").String(), aliased))
}

// openKubelet applies the rules that only the controller has.
func (c crdChecker) openKubelet(settings *tree.Node, f *family.Family) {
	c.kubeletTypes(settings)

	if taints := settings.Get(kubelet.RegisterWithTaints); taints != nil {
		c.refuse(taints, "Karpenter sets registerWithTaints itself", "set the taints in the NodePool")
	}
	if f.IsGenerated() && !f.HasNodeadm && !c.release.isFuture() {
		c.withoutNodeConfig(settings, f)
	}

	for _, signal := range settings.Get("evictionMinimumReclaim").Entries() {
		c.evictionSignal(signal)
	}
	for _, field := range []string{"evictionHard", "evictionSoft", "evictionMinimumReclaim"} {
		c.eachString(settings.Get(field), isThreshold, "a percentage or a quantity that is not negative", "write it as 5% or 500Mi")
	}
	c.eachString(settings.Get("evictionSoftGracePeriod"), isGracePeriod, "a duration that is not negative", "write it as 90s")

	for _, e := range expressionsIn(settings) {
		c.expression(e)
	}
}

func (c crdChecker) kubeletTypes(settings *tree.Node) {
	result := c.release.kubelet.Judge("spec.kubelet", settings)
	for _, v := range result.Violations {
		switch {
		case !v.IsUnknown:
			c.refuse(v.Node, v.Message, v.Hint)
		case homeOf(ClassKind, v.Node.Key) != "" || c.release.isFuture():
			c.unknownField(ClassKind, v.Node, v.Message, v.Hint)
		default:
			c.refuse(v.Node, v.Message, v.Hint)
		}
	}

	for _, hole := range result.Holes {
		c.unchecked(hole.Node, hole.Text)
	}
}

// memoryFields may be among those that 1.16 passes on to Bottlerocket. Its release notes do not settle that.
var memoryFields = []string{"memorySwap", "memoryThrottlingFactor", "memoryReservationPolicy"}

// withoutNodeConfig is for a family to which Karpenter passes the fields one by one.
func (c crdChecker) withoutNodeConfig(settings *tree.Node, f *family.Family) {
	isBottlerocket := f.Route == family.BySettings

	for _, field := range settings.Entries() {
		isOfKubelet := c.release.kubelet.Properties[field.Key] != nil && field.Key != kubelet.RegisterWithTaints
		mayBePassedOn := isBottlerocket && c.release.version >= karpenterversion.V1_16 && slices.Contains(memoryFields, field.Key)

		switch {
		case mayBePassedOn:
			c.record(dropped, field, "udgen does not know whether Karpenter passes "+field.Key+" on to Bottlerocket", "set it in userData")
		case isOfKubelet && !losses.HasKubeletField(field.Key):
			c.refuse(field, "only AL2023 takes the kubelet field "+field.Key+", and this class is "+f.Name,
				"set it in userData, or use AL2023")
		case isBottlerocket && field.Key == "podsPerCore":
			c.refuse(field, "Bottlerocket has no setting for podsPerCore", "remove it, or use maxPods")
		}
	}

	if addresses := settings.Get(kubelet.ClusterDNS); len(knownItems(addresses)) > 1 {
		c.refuse(addresses, f.Name+" takes only one address in clusterDNS", "keep one, or use AL2023")
	}
}

// eachString checks the values of a map. One that is no string has broken the schema already.
func (c crdChecker) eachString(entries *tree.Node, isValid func(string) bool, wanted, hint string) {
	for _, entry := range entries.Entries() {
		if entry.Is(tree.String) && !c.unchecked(entry, entry.Text) && !isValid(entry.Text) {
			c.refuse(entry, fmt.Sprintf("%s.%s must be %s, not %q", entries.Key, entry.Key, wanted, finding.Short(entry.Text)), hint)
		}
	}
}

func isThreshold(written string) bool {
	if percent, isPercent := kubelet.Percent(written); isPercent {
		return percent >= 0 && percent <= 100
	}

	sign, isQuantity := kubelet.QuantitySign(written)
	return isQuantity && sign >= 0
}

func isGracePeriod(written string) bool {
	duration, err := time.ParseDuration(written)
	return err == nil && duration >= 0
}

func (c crdChecker) expression(e expression) {
	isRefusedAsNegative := e.field != kubelet.MaxPods && strings.HasPrefix(e.node.Text, "-")
	if c.unchecked(e.node, e.node.Text) || isRefusedAsNegative {
		return
	}

	problem := cel.Check(e.node.Text)
	switch {
	case problem == nil:
		c.record(gated, e.node, "", "")
	case !problem.IsUnknownName || !c.release.isFuture():
		message := fmt.Sprintf("%s must be %s or a CEL expression, and %q %s",
			e.name(), e.plainForm(), finding.Short(e.node.Text), problem.Text)
		c.refuse(e.node, message, cmp.Or(problem.Hint, "write "+e.plainForm()))
	}
}

func (c crdChecker) imageGCThresholds(settings *tree.Node) {
	highSetting := settings.Get("imageGCHighThresholdPercent")
	high, hasHigh := highSetting.Integer()
	low, hasLow := settings.Get("imageGCLowThresholdPercent").Integer()
	if !hasHigh || !hasLow {
		return
	}

	if high <= low {
		c.refuse(highSetting, "imageGCHighThresholdPercent must be above imageGCLowThresholdPercent", "raise it, or lower the other")
	}
}

func (c crdChecker) evictionSignal(signal *tree.Node) {
	if !slices.Contains(kubelet.Signals, signal.Key) && !c.unchecked(signal, signal.Key) {
		c.refuse(signal, "there is no eviction signal "+finding.Short(signal.Key), "use "+finding.Alternatives(kubelet.Signals))
	}
}

// softEviction checks the signals of one of the two maps that must have the same signals.
func (c crdChecker) softEviction(settings *tree.Node, field, otherField string) {
	for _, signal := range settings.Get(field).Entries() {
		c.evictionSignal(signal)

		if signal.HasUnknownKey() || settings.Get(otherField).HasHole() {
			continue
		}
		if settings.Lacks(otherField, signal.Key) {
			c.refuse(signal, "this signal of "+field+" is not in "+otherField, "add it there too")
		}
	}
}

func (c crdChecker) reservations(reserved *tree.Node) {
	for _, resource := range reserved.Entries() {
		switch {
		case !slices.Contains(kubelet.Resources, resource.Key) && !c.unchecked(resource, resource.Key):
			c.refuse(resource, "kubelet cannot reserve "+finding.Short(resource.Key), "use "+finding.Alternatives(kubelet.Resources))
		case strings.HasPrefix(resource.Text, "-"):
			c.refuse(resource, "a reservation cannot be negative", "write 0 or more")
		}
	}
}
