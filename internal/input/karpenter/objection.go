package karpenter

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
)

// objection is what the releases have against one value of a manifest.
type objection struct {
	admission *Admission
	node      *tree.Node
	// start is that of the manifest, and at the place of the node.
	start, at finding.Place

	violations map[*release][]violation
	// isExpression says that the releases that take the value need their feature gate for it.
	isExpression bool
}

func newObjection(a *Admission, start finding.Place, n *tree.Node) *objection {
	return &objection{admission: a, node: n, start: start, at: n.In(start), violations: map[*release][]violation{}}
}

func (o *objection) add(judge *release, v violation) {
	if v.fault == gated {
		o.isExpression = true
	} else {
		o.violations[judge] = append(o.violations[judge], v)
	}
}

func (o *objection) isMadeBy(judge *release) bool { return len(o.violations[judge]) > 0 }

// madeBy are those of the releases that the user may run.
func (o *objection) madeBy() []*release {
	return lo.Filter(releasesFor(o.admission.Version), func(judge *release, _ int) bool { return o.isMadeBy(judge) })
}

// said is in the words of the newest of those, which knows most of what the value may be meant as.
func (o *objection) said() []violation { return o.violations[lo.LastOrEmpty(o.madeBy())] }

func (o *objection) hasFault(judge *release, wanted fault) bool {
	return slices.ContainsFunc(o.violations[judge], func(v violation) bool { return v.fault == wanted })
}

// isSure reports whether the value fails on each release that the user may run. An unknown field does so only if udgen has the very CRDs.
func (o *objection) isSure() bool {
	version := o.admission.Version
	knowsAllFields := version != karpenterversion.None && version <= karpenterversion.NewestWithCRDs

	return lo.EveryBy(releasesFor(version), func(judge *release) bool {
		return o.isMadeBy(judge) && (knowsAllFields || !o.hasFault(judge, dropped))
	})
}

// isRefusal is false for a field that is only unknown.
func (o *objection) isRefusal() bool {
	return slices.ContainsFunc(o.said(), func(v violation) bool { return v.fault == refused || v.fault == notReady })
}

// mayBeNew reports whether the last CRDs refuse the value, and a later release that the user may run may take it.
func (o *objection) mayBeNew() bool {
	lastCRDs := releasesFor(karpenterversion.NewestWithCRDs)[0]
	newest := lo.LastOrEmpty(releasesFor(o.admission.Version))
	mayTakeIt := !o.isMadeBy(newest) || o.hasFault(newest, dropped)
	return o.isMadeBy(lastCRDs) && newest.version > lastCRDs.version && mayTakeIt
}

// acceptedFrom is the first later version that takes the value, or None.
func (o *objection) acceptedFrom() karpenterversion.Version {
	lastAgainst := lo.LastOrEmpty(o.madeBy())
	for _, judge := range coveredReleases() {
		if judge.version > lastAgainst.version && !o.isMadeBy(judge) {
			return judge.version
		}
	}
	return karpenterversion.None
}

// covers is also true for a place inside a field that is unknown.
func (o *objection) covers(at finding.Place) bool {
	var holds func(n *tree.Node) bool
	holds = func(n *tree.Node) bool {
		return n.In(o.start).IsSamePosition(at) || slices.ContainsFunc(n.Children, holds)
	}

	isUnknown := slices.ContainsFunc(o.said(), func(v violation) bool { return v.fault == dropped })
	return o.at.IsSamePosition(at) || (isUnknown && holds(o.node))
}

func (o *objection) reportAsSure(r *finding.Report, severity finding.Severity) {
	a := o.admission
	dependsOnVersion := !lo.EveryBy(coveredReleases(), o.isMadeBy)

	for _, v := range o.said() {
		code, message := o.wordingOf(v, dependsOnVersion)
		f := r.Add(severity, o.at, code, "%s", message)
		if dependsOnVersion {
			f.See(a.Installed.At, "this installs Karpenter "+a.Version.String())
		}
		f.Hint("%s", o.remedyFor(v))
	}
}

// wordingOf is for a fault that is sure.
func (o *objection) wordingOf(v violation, dependsOnVersion bool) (finding.Code, string) {
	version := o.admission.Version
	isRefusedBySome := slices.ContainsFunc(o.madeBy(), func(judge *release) bool { return o.hasFault(judge, refused) })

	switch {
	case v.fault == misplaced:
		return finding.FieldUnknown, v.message
	case v.fault == dropped:
		return finding.FieldUnknown, fmt.Sprintf("%s: with Karpenter %s, the API server refuses it or drops it", v.message, version)
	case o.isExpression:
		return finding.ManifestRefused, fmt.Sprintf("the API server would refuse this: Karpenter %s takes no expression here", version)
	case v.fault == notReady && isRefusedBySome:
		return finding.ManifestRefused, "Karpenter would refuse this: " + v.message
	case v.fault == notReady:
		return finding.KubeletInvalid, fmt.Sprintf("Karpenter %s would mark the class as not ready: %s", version, v.message)
	case dependsOnVersion:
		return finding.ManifestRefused, fmt.Sprintf("with Karpenter %s, the API server would refuse this: %s", version, v.message)
	default:
		return finding.ManifestRefused, "the API server would refuse this: " + v.message
	}
}

func (o *objection) remedyFor(v violation) string {
	switch from := o.acceptedFrom(); {
	case from == karpenterversion.None:
		return v.hint
	case o.isExpression:
		return fmt.Sprintf("%s, or upgrade to Karpenter %s and %s", o.withoutExpression(), from, switchGateOn)
	case v.fault == dropped:
		return fmt.Sprintf("remove it, or upgrade to Karpenter %s, which has the field", from)
	default:
		return fmt.Sprintf("%s; or upgrade to Karpenter %s, which accepts this", v.hint, from)
	}
}

// withoutExpression is the remedy that needs no feature gate.
func (o *objection) withoutExpression() string {
	if _, isNumber := o.node.Integer(); isNumber {
		return "remove the quotes"
	}
	return "write a plain number or quantity"
}

const switchGateOn = "switch on its feature gate NodeClassCEL, with settings.awsFeatureGates.nodeClassCEL in its chart"

func (o *objection) reportAsDoubtful(r *finding.Report) {
	if o.isExpression {
		o.warnOfGate(r)
		return
	}
	if len(o.madeBy()) == 0 || r.HasAt(o.at) {
		return
	}

	const sayVersion = "say so with --karpenter-version, or karpenterVersion in .udgen.yaml"
	first, from := o.madeBy()[0].version, o.acceptedFrom()

	for _, v := range o.said() {
		switch isUnknownField := v.fault == dropped || v.fault == misplaced; {
		case isUnknownField && from != karpenterversion.None:
			r.Warnf(o.at, finding.FieldUnknown, "%s needs Karpenter %s or later", o.node.Key, from).
				Hint("if you run such a version, %s", sayVersion)
		case isUnknownField:
			r.Warnf(o.at, finding.FieldUnknown, "%s", v.message).Hint("%s", v.hint)
		case from != karpenterversion.None:
			r.Warnf(o.at, v.code(), "Karpenter before %s would refuse this: %s", from, v.message).
				Hint("%s; or if you run %s or later, %s", v.hint, from, sayVersion)
		case o.admission.Version > karpenterversion.Newest:
			r.Warnf(o.at, v.code(), "Karpenter %s would refuse this, and udgen does not know whether %s does: %s",
				first, o.admission.Version, v.message).Hint("%s", v.hint)
		default:
			r.Warnf(o.at, v.code(), "Karpenter would refuse this from %s on: %s", o.refusedFrom(), v.message).Hint("%s", v.hint)
		}
	}
}

// refusedFrom passes over the releases that only drop the value.
func (o *objection) refusedFrom() karpenterversion.Version {
	refuses := func(judge *release) bool { return !o.hasFault(judge, dropped) }
	return lo.FindOrElse(o.madeBy(), o.madeBy()[0], refuses).version
}

// warnOfGate is silent if the input shows the gate, which no version without expressions has.
func (o *objection) warnOfGate(r *finding.Report) {
	a := o.admission
	if a.Installed.HasExpressionGate != nil && a.Installed.HasExpressionGate() {
		return
	}

	needs := "Karpenter's feature gate NodeClassCEL"
	if a.Version == karpenterversion.None {
		needs = "Karpenter 1.15 or later, with the feature gate NodeClassCEL"
	}

	r.Warnf(o.at, finding.KubeletInvalid, "%q is taken for a CEL expression, so the class needs %s, which is off by default",
		finding.Short(o.node.Text), needs).
		Hint("%s, or %s", o.withoutExpression(), switchGateOn)
}
