package karpenter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/userdata"
)

// Source is the manifests that a group was made of: a pool, a class, or both.
type Source struct {
	group.Plain
	pool, class     *manifest.Document
	requirements    []Requirement
	allowsVariables bool

	// These hold the faults that reading met. They become findings only in a check, which knows what the API server refuses first.
	poolDecoder, classDecoder decode.Decoder
	conflicts                 []labelConflict
	noClass                   *noClass
	unmet                     []unmetRequirement
}

// SourceOf is nil for a group that is not Karpenter's.
func SourceOf(g *group.Group) *Source {
	source, _ := g.Source().(*Source)
	return source
}

// Class is nil if the input lacks it.
func (s *Source) Class() *manifest.Document { return s.class }

// Requirements are the pool's.
func (s *Source) Requirements() []Requirement { return s.requirements }

func (s *Source) owner() *manifest.Document { return cmp.Or(s.pool, s.class) }

// Complete also drops an instanceStorePolicy that the family has no use for, as Karpenter does.
func (s *Source) Complete(g *group.Group, clusters []group.Description) {
	s.Plain.Complete(g, clusters)

	f := family.Of(g.Config.Family)
	ignoresPolicy := f.IsGenerated() && len(f.InstanceStores) == 0
	if ignoresPolicy && g.Config.InstanceStore != "" && g.IsInFile("instanceStore") {
		g.Report().Warnf(g.PlaceOf("instanceStore"), finding.FamilyUnsupported, "instanceStorePolicy has no effect on %s", f).
			Hint("remove it")
		g.Config.InstanceStore = ""
	}
}

// Check adds what the API server would refuse, unless the user has chosen a target and so will not apply the manifests.
func (s *Source) Check(r *finding.Report, g *group.Group, purpose group.Purpose) userdata.Result {
	if g.Resource != "" {
		r = r.Within(finding.Context{Hint: hintInPlan})
	}

	switch {
	case g.IsRetargeted():
		return s.checkGroup(r, g, purpose)
	case purpose == group.Validating:
		return s.validate(r, g)
	}

	admission := s.admission(g)
	unlessNew := func(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
		if code == finding.LaunchInvalid && admission.mayBeNewAt(at) { // no user data depends on a launch field
			return finding.Silent
		}
		return usual
	}

	result := s.checkGroup(r.Within(finding.Context{Severity: unlessNew}), g, purpose)
	if !r.Failed() && s.noClass == nil {
		admission.warnOfRefusals(r)
	}
	return result
}

// hintInPlan is for a manifest whose unknown values no --var can give.
func hintInPlan(code finding.Code) string {
	if code == finding.ValueUnchecked {
		return "check a plan that is made after the apply"
	}
	return ""
}

// validate gives a value that the API server refuses no other finding, since no node will ever get that value.
func (s *Source) validate(r *finding.Report, g *group.Group) userdata.Result {
	admission := s.admission(g)
	refusedTaints := s.taintsRefusedBy(admission)
	unlessRefused := func(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
		isRefusedTaint := code == finding.TaintInvalid && slices.ContainsFunc(refusedTaints, at.IsSamePosition)
		mayBeFalse := usual == finding.Error && (admission.mayBeNewAt(at) || s.isAboutNewFamily(admission, code, at))
		if isRefusedTaint || mayBeFalse || admission.refusesAt(at) {
			return finding.Silent
		}
		return usual
	}

	result := s.checkGroup(r.Within(finding.Context{Severity: unlessRefused}), g, group.Validating)
	admission.Report(r, s.allowsVariables)
	return result
}

// isAboutNewFamily reports whether a finding follows from an alias of a family that may be newer than udgen.
func (s *Source) isAboutNewFamily(admission *Admission, code finding.Code, at finding.Place) bool {
	if s.class == nil {
		return false
	}

	term := lo.FirstOrEmpty(s.class.Root.Get("spec", "amiSelectorTerms").Items())
	isNew := term.Get("alias") != nil && admission.mayBeNewAt(s.class.File.At(term.Get("alias")))
	return isNew && (code == finding.FamilyInvalid || s.class.File.At(term).IsSamePosition(at))
}

// taintsRefusedBy is needed because the API server refuses one field of a taint, and the node all of it.
func (s *Source) taintsRefusedBy(admission *Admission) []finding.Place {
	if s.pool == nil {
		return nil
	}

	file, spec := s.pool.File, s.pool.Root.Get("spec", "template", "spec")
	isRefused := func(field *tree.Node) bool { return admission.refusesAt(file.At(field)) }

	var refused []finding.Place
	for _, taint := range slices.Concat(spec.Get("taints").Items(), spec.Get("startupTaints").Items()) {
		if slices.ContainsFunc(taint.Entries(), isRefused) {
			refused = append(refused, file.At(taint))
		}
	}
	return refused
}

func versionOf(g *group.Group) karpenterversion.Version {
	return karpenterversion.Parse(g.Config.KarpenterVersion)
}

func (s *Source) admission(g *group.Group) *Admission {
	var admission Admission
	if !s.isAutoMode() { // whose Karpenter is EKS's own, of a version that it does not tell
		admission = Admission{Version: versionOf(g), Installed: g.Karpenter()}
	}

	for _, d := range lo.Compact([]*manifest.Document{s.pool, s.class}) {
		admission.Admit(d.File.Start(), d.Root)
	}
	return &admission
}

func (s *Source) checkGroup(r *finding.Report, g *group.Group, purpose group.Purpose) userdata.Result {
	s.reportReading(r, purpose)

	config := g.Config
	if s.class == nil && config.Family == "" {
		config.Family = family.Default // so that the pool's labels and taints are still checked
	}

	expressions := s.unknownExpressions(g)
	switch {
	case purpose == group.Comparing: // Karpenter hashes an expression as it is written, so its value does not matter
	case purpose == group.Rendering && !s.allowsVariables:
		s.refuseExpressions(r, expressions)
	default:
		s.noteExpressions(r, expressions)
	}

	var noted []string
	config.Kubelet, noted = withHolesFor(expressions, config.Kubelet)

	result := g.CheckSettings(s.classDecoder.WithoutGaps(r).Within(finding.Context{Routine: noted}), config)
	g.CheckStartupTaints(r)
	return result
}

func (s *Source) reportReading(r *finding.Report, purpose group.Purpose) {
	s.poolDecoder.Report(r)
	s.classDecoder.Report(r)
	for _, conflict := range s.conflicts {
		conflict.report(r, s.allowsVariables)
	}
	if s.noClass != nil {
		s.noClass.report(r, purpose)
	}
}

// hints stand for those that name a flag, or a field that only a NodeGroup has.
var hints = map[finding.Code]string{
	finding.FamilyInvalid:   "set spec.amiFamily, or select the image by an alias such as al2023@latest",
	finding.BootstrapCalled: "remove the call: Karpenter adds its own, with the pool's labels and taints and the class's spec.kubelet",
	finding.KubeletDropIn:   "use spec.kubelet, or a NodeConfig in spec.userData",
	finding.KubeletEarly:    "remove it: the bootstrap starts kubelet; what needs a running node belongs in a DaemonSet",
}

// Hint names the fields of an EC2NodeClass.
func (*Source) Hint(code finding.Code) string { return hints[code] }

// Rollout is Karpenter's drift.
func (*Source) Rollout() group.Rollout { return drift{} }

// ManagedBy is Terraform for a manifest in a plan.
func (s *Source) ManagedBy() string {
	if s.owner().File.Resource() != "" {
		return "Terraform"
	}
	return ""
}

// Launch makes the nodes self-managed: one that Karpenter did not launch would keep its taint for good.
func (s *Source) Launch(r *finding.Report, g *group.Group) userdata.Config {
	s.reportReading(r, group.Rendering)
	s.classDecoder.ReportAtLaunch(r)
	for _, field := range s.classDecoder.UnknownFields() {
		r.Errorf(s.class.File.At(field), finding.LaunchUnsupported, "udgen does not support the field %s, and will not launch without it",
			field.Key).Hint("remove it, or correct its name")
	}
	s.refuseExpressions(r, s.unknownExpressions(g))
	if enabled := s.enclaves(); enabled != nil {
		r.Errorf(s.class.File.At(enabled), finding.LaunchUnsupported,
			"udgen cannot enable Nitro Enclaves, and will not launch without them").
			Hint("remove enclaveOptions, or let Karpenter launch these nodes")
	}
	for _, unmet := range s.stillUnmet(g) {
		r.Add(unmet.severity, unmet.at, finding.RequirementIgnored, "%s", unmet.problem).Hint("%s", unmet.remedy)
	}

	if g.IsRetargeted() {
		return g.Config
	}

	r.Notef(g.PlaceOf("target"), finding.TargetChanged,
		"Karpenter will not own these nodes, so they are self-managed: they get neither its taint nor its tags").
		Hint("udgen render --target self-managed shows their user data")

	selfManaged := *g
	selfManaged.SetTarget(userdata.SelfManaged)
	return selfManaged.Config
}

// enclaves is the class's enclaveOptions, or nil if they are surely off.
func (s *Source) enclaves() *tree.Node {
	if s.class == nil {
		return nil
	}

	options := s.class.Root.Get("spec", "enclaveOptions")
	if isOn, isBool := tree.ParseBool(options.Get("enabled").String()); options.IsEmpty() || (isBool && !isOn) {
		return nil
	}
	return options
}

// onlyInPool are the fields of a NodePool that a NodeGroup has no place for.
var onlyInPool = []string{
	"spec.disruption", "spec.limits", "spec.weight", "spec.replicas", "spec.template.metadata.annotations",
	"spec.template.spec.expireAfter", "spec.template.spec.terminationGracePeriod",
}

// onlyInClass are those of an EC2NodeClass.
var onlyInClass = []string{"spec.enclaveOptions", "spec.amiDriftAction"}

// LeftBehind names Karpenter's own fields, and the requirements that a fleet cannot honour.
func (s *Source) LeftBehind(r *finding.Report, g *group.Group) {
	reportLeftBehind(r, s.pool, onlyInPool)
	reportLeftBehind(r, s.class, onlyInClass)

	for _, unmet := range s.stillUnmet(g) {
		r.Warnf(unmet.at, finding.ConvertNotPortable, "left behind: %s", unmet.problem).Hint("%s", unmet.remedy)
	}
}

func reportLeftBehind(r *finding.Report, d *manifest.Document, paths []string) {
	if d == nil {
		return
	}

	for _, path := range paths {
		if field := d.Root.Get(strings.Split(path, ".")...); field != nil {
			r.Warnf(d.File.At(field), finding.ConvertNotPortable, "left behind: %s", path).
				Hint("a NodeGroup has no such field; to change only the family, use --patch or --write")
		}
	}
}

// stillUnmet leaves out the requirements whose launch field a flag has replaced.
func (s *Source) stillUnmet(g *group.Group) []unmetRequirement {
	return lo.Filter(s.unmet, func(u unmetRequirement, _ int) bool { return g.IsInFile(u.at.Path...) })
}
