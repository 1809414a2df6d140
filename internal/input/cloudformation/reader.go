package cloudformation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/judge"
)

// reader reads one stack, with the stacks that are nested in it.
type reader struct {
	*library
	*template.Deployment
	// scope is the path within which the outermost stack's logical IDs are unique.
	scope string

	stacks []*stack
	// resources are those that bear on nodes and may exist. absent are those whose condition is false.
	resources, absent []*resource
	// exported has the templates that the stacks export, by what importing them gives.
	exported catalog
	// hasMetNodes is set once it has met a group, whether or not it could check it.
	hasMetNodes bool
}

// stack is one use of a file.
type stack struct {
	*template.Stack
	file *file
	// call is the resource that nests it, or nil.
	call *resource
	// hasGroup is set once one of its own resources has given a group.
	hasGroup   bool
	hasCluster bool
}

func newReader(l *library, scope string) *reader {
	return &reader{library: l, Deployment: &template.Deployment{Variables: l.run.Variables}, scope: scope}
}

// evaluate works out the stacks, and links the groups to the launch templates among them.
func (rd *reader) evaluate(f *file, t *template.Template) {
	rd.collect(&stack{Stack: rd.Stack(t, "", nil), file: f})
	rd.linkTemplates()
}

// report gives the run the groups, and the findings about the stacks.
func (rd *reader) report() {
	if refusal := rd.Refusal; refusal != nil {
		rd.run.Report(func(r *finding.Report) {
			r.Errorf(refusal.At, finding.Limit, "%s, so nothing in %s is checked", refusal.Text, rd.stacks[0].file.name).
				Hint("look for functions that repeat a value many times over, or split the template")
		})
		return
	}

	for _, source := range rd.groups() {
		rd.addGroup(source)
	}
	for _, r := range rd.resources {
		if holdsManifest(r.Type) {
			rd.readManifest(r)
		}
	}

	for _, s := range rd.stacks {
		rd.skipUnexpanded(s)
	}
	rd.skipSwitchedOff()
}

// collect works out the resources of a stack that bear on nodes, and goes into its nested stacks.
func (rd *reader) collect(s *stack) {
	rd.stacks = append(rd.stacks, s)
	s.hasCluster = slices.ContainsFunc(s.Resources, (*template.Resource).IsCluster)
	if s.file.mentionsNodes {
		s.CheckConditions()
	}

	for _, declared := range s.Resources {
		if !isEvaluated(declared) || rd.Refusal != nil {
			continue
		}

		r := newResource(s, declared)
		if r.Exists.Truth == template.False {
			rd.absent = append(rd.absent, r)
			continue
		}

		rd.resources = append(rd.resources, r)
		if r.Type == nestedStack {
			rd.enter(r)
		}
	}
}

func isEvaluated(r *template.Resource) bool {
	return slices.Contains(evaluatedTypes, r.Type) || r.IsCluster() || (holdsManifest(r.Type) && mayHoldPool(r))
}

func (rd *reader) of(types ...string) []*resource {
	return lo.Filter(rd.resources, func(r *resource, _ int) bool { return slices.Contains(types, r.Type) })
}

func (rd *reader) clusters() []*resource {
	return lo.Filter(rd.resources, func(r *resource, _ int) bool { return r.IsCluster() })
}

// groups makes a source of each managed node group, of each other template that is an EKS node's, and of each Auto Scaling
// group of nodes whose template is elsewhere.
func (rd *reader) groups() []*Source {
	versions := map[string]*attribute.Value{}
	for _, cluster := range rd.clusters() {
		versions[cluster.stack.Ref(cluster.Resource)] = cluster.ClusterVersion()
	}

	var all []*Source
	for _, managed := range rd.of(nodegroup) {
		all = append(all, &Source{managed: managed, template: managed.template, versions: versions})
	}

	users := lo.GroupBy(rd.of(autoScalingGroup), func(r *resource) *resource { return r.template })
	allScaling := lo.Map(rd.of(autoScalingGroup), func(r *resource, _ int) string { return r.address() })
	for _, t := range rd.of(launchTemplate, launchConfiguration) {
		if !t.isManaged && t.launchesNodes(users[t]) {
			all = append(all, &Source{template: t, scaling: users[t], allScaling: allScaling, versions: versions})
		}
	}

	for _, scaling := range users[nil] {
		if scaling.scalesNodes() {
			all = append(all, &Source{scaling: []*resource{scaling}, allScaling: allScaling, versions: versions})
		}
	}
	return all
}

func (rd *reader) addGroup(source *Source) {
	first := source.first()
	if rd.run.IsExcluded(first.stack.file.name) {
		rd.hasMetNodes = true
		return
	}

	for _, r := range lo.Compact(append([]*resource{source.managed, source.template}, source.scaling...)) {
		rd.accept(r)
	}
	if source.isBootstrappedByInit() {
		rd.skip(source.template.At, "cfn-init bootstraps these nodes from the resource's Metadata",
			"save that script in a file, and check it with udgen inspect FILE")
		return
	}

	scope := rd.scope + first.stack.Path
	rd.run.AddGroup(func() *group.Group { return source.nodes().Preset(group.NewAt(first.ID, first.At, scope, source)) })
}

// accept reports what is wrong with a resource that has turned out to make nodes, and with what it rests on.
func (rd *reader) accept(r *resource) {
	rd.hasMetNodes = true
	if r.isAccepted {
		return
	}
	r.isAccepted = true

	if !r.stack.hasGroup {
		r.stack.hasGroup = true
		rd.count(r.stack.file)
		rd.include(&r.stack.Findings)
	}

	if !r.stack.HasMacros() {
		r.checkProperties(&r.Findings)
	}
	rd.include(&r.Findings)

	for _, part := range r.Unexpanded {
		rd.skipFunction(part.At, part.Text+" gives a part of "+r.ID, part.Text)
	}
	if call := r.stack.call; call != nil {
		rd.accept(call)
	}
}

func (rd *reader) skip(at finding.Place, why, remedy string) {
	rd.hasMetNodes = true
	if !rd.run.IsExcluded(at.Spell("").File) {
		rd.run.SkipAt(at, why, remedy)
	}
}

// skipSwitchedOff is for a template that makes nodes, but not with the values at hand.
func (rd *reader) skipSwitchedOff() {
	if rd.hasMetNodes {
		return
	}

	candidates := slices.Concat(rd.absent, rd.of(launchTemplate, launchConfiguration))
	off := lo.Filter(candidates, func(r *resource, _ int) bool { return !r.isManaged && rd.couldMakeNodes(r) })
	if len(off) == 0 {
		return
	}

	parameters := lo.Compact(lo.UniqMap(off, func(r *resource, _ int) string { return r.Exists.Parameter }))
	flags := lo.Map(parameters, func(name string, _ int) string { return "--var " + name + "=VALUE" })
	rd.skip(off[0].At, "with these values of its parameters the template makes no EKS nodes",
		"switch them on with "+cmp.Or(finding.Alternatives(flags), "--var NAME=VALUE"))
}

func (rd *reader) couldMakeNodes(r *resource) bool {
	switch r.Type {
	case nodegroup:
		return true
	case launchTemplate, launchConfiguration, autoScalingGroup:
		isAbsent := r.Exists.Truth == template.False
		return judge.HasBootstrapMark(r.Written()) || (isAbsent && strings.Contains(r.Written("Properties"), judge.ClusterTag))
	case nestedStack:
		child := rd.fileOf(r.stack.file, r.Evaluated)
		return child == nil && suggestsNodes(r.stack, r.Resource)
	default:
		return holdsManifest(r.Type)
	}
}
