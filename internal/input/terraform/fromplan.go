package terraform

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/terraform/plan"
	"github.com/udgen/udgen/internal/text"
)

// planReader reads one plan.
type planReader struct {
	*plan.Plan
	run      *load.Run
	fileName string
}

func readPlan(run *load.Run, r *finding.Report, file *manifest.File) {
	if isState := !strings.Contains(file.Plan, `"planned_values"`); isState && !file.Named {
		return
	}

	read := plan.Read(r, file.Start(), file.Plan, run.BeforeApply, typesToRead...)
	if read == nil {
		return
	}

	p := &planReader{Plan: read, run: run, fileName: file.Name}
	for _, applied := range p.Of(kubectlManifest, kubernetesManifest) {
		p.readManifest(applied)
	}

	s := newStack(p.resources())
	if clusters := s.of(eksCluster); len(clusters) == 1 { // nothing says which of several a manifest is for
		cluster, _ := text.MapStrings(clusterOf(clusters[0]), text.WithoutHoles)
		run.AddCluster(group.Description{Cluster: cluster})
	}

	for _, source := range s.groups() {
		source.isPlanned = true
		run.AddGroup(func() *group.Group {
			return source.preset(group.NewResource(source.first().Address, file.Name, source))
		})
	}
}

// sourceOf is what the findings about a resource are placed in.
func (p *planReader) sourceOf(r *plan.Resource) *finding.Source {
	return &finding.Source{Name: p.fileName, Resource: r.Address}
}

const planAgain = "check a plan that is made after the apply, or apply what it depends on first"

// unchecked says why a resource is not checked.
func (p *planReader) unchecked(r *plan.Resource, severity finding.Severity, why, hint string) {
	p.run.Report(func(report *finding.Report) {
		report.Add(severity, finding.Place{Source: p.sourceOf(r)}, finding.ValueUnchecked, "%s, so it is not checked", why).
			Unknown(r.Address).
			Hint("%s", hint)
	})
}

// resources also warns of what the plan does not show of them.
func (p *planReader) resources() []*resource {
	planned := p.Of(launchTemplate, launchConfiguration, autoScalingGroup, managedNodeGroup, eksCluster)

	all := make([]*resource, len(planned))
	converted := map[*plan.Resource]*resource{}
	for i, r := range planned {
		all[i] = p.convert(r)
		converted[r] = all[i]
	}

	configurations := lo.KeyBy(p.Of(launchConfiguration), func(r *plan.Resource) string { return r.Text("name") })
	for i, r := range planned {
		switch r.Type {
		case launchTemplate, launchConfiguration:
			p.readUserData(r, all[i].Attributes)
		case autoScalingGroup:
			all[i].template = converted[p.templateOf(r, all[i])]
			if name := r.Text("launch_configuration"); name != "" {
				all[i].template = converted[configurations[name]]
			}
		case managedNodeGroup:
			all[i].template = converted[p.templateOf(r, all[i])]
			p.warnOfUnknown(r, all[i])
		}
	}
	return all
}

func (p *planReader) convert(r *plan.Resource) *resource {
	at := finding.Place{Source: p.sourceOf(r)}
	return &resource{
		Resource:    &attribute.Resource{Type: r.Type, Address: r.Address, At: at, Attributes: r.Attributes(at)},
		isReplaced:  r.IsReplaced,
		isForgotten: r.IsForgotten,
		replacedFor: r.ReplacedFor,
		// For a group that exists, the provider fills in attributes from EKS, so only a constant in the source or a change counts.
		isFilledIn: func(name string) bool {
			exists := !r.IsNew || r.IsReplaced
			return exists && p.Expression(r, name, "constant_value") == nil && !r.Changes(name)
		},
	}
}

func (p *planReader) templateOf(r *plan.Resource, converted *resource) *plan.Resource {
	reference, block := converted.templateReference()
	if block == nil {
		return nil
	}
	return p.TemplateOf(r, reference.block, reference.idKey, reference.nameKey)
}

func (p *planReader) warnOfUnknown(r *plan.Resource, nodeGroup *resource) {
	if _, block := nodeGroup.templateReference(); block != nil && nodeGroup.template == nil {
		p.unchecked(r, finding.Warning, "the plan does not show which launch template this uses", "check that template with udgen inspect")
	}

	isUnknown := (*attribute.Value).IsUnknown
	if nodeGroup.Get("labels").Contains(isUnknown) || nodeGroup.Get("taint").Contains(isUnknown) {
		p.unchecked(r, finding.Warning, "a label or taint is known only after apply", planAgain)
	}
}

// readUserData gives a launch configuration its user_data in base64, as a template has it, or warns that the plan lacks it.
func (p *planReader) readUserData(r *plan.Resource, attributes *attribute.Value) {
	if encoded := attributes.Get("user_data_base64"); encoded.HasContent() {
		attributes.Set("user_data", encoded)
	}

	value := attributes.Get("user_data")
	if value.IsUnknown() {
		p.unchecked(r, finding.Warning, "its user data is known only after apply", planAgain)
		return
	}
	if isPlain := r.Type == launchConfiguration && r.Text("user_data") != ""; !isPlain {
		return
	}

	// The provider keeps only the SHA-1 of a launch configuration's user_data, but the source may have it as a constant.
	const sha1Digits = 40
	constant := p.Expression(r, "user_data", "constant_value")
	if constant == nil && len(value.Text) == sha1Digits && text.IsMadeOf(value.Text, "") {
		p.unchecked(r, finding.Warning, "the plan holds only a hash of its user_data", "use user_data_base64")
		value.Text = text.Hole("${" + plan.AfterApply + "}")
		return
	}
	value.Text = base64.StdEncoding.EncodeToString([]byte(cmp.Or(constant.String(), value.Text)))
}

// readManifest hands the NodePools and classes that a resource applies to their own reader.
func (p *planReader) readManifest(r *plan.Resource) {
	body, hasUnknown := manifestOf(r)
	mentionsKarpenter := strings.Contains(body, "karpenter.")

	if hasUnknown && (mentionsKarpenter || body == "") {
		severity := finding.Note
		if mentionsKarpenter || addressOfPool().MatchString(r.Address) {
			severity = finding.Warning
		}
		p.unchecked(r, severity, "all or part of this manifest is known only after apply", planAgain)
	}
	if !mentionsKarpenter {
		return
	}

	source := p.sourceOf(r)
	source.IsSensitive = r.IsSensitive("manifest") // kubectl_manifest calls every yaml_body sensitive, so that says nothing
	file := manifest.ParseIn(*source, body)
	if file.Findings.Err() != nil {
		p.unchecked(r, finding.Warning, "udgen cannot parse this manifest", "give udgen validate the YAML itself to see where")
	}
	readKarpenters(p.run, file, file.Documents)
}

func manifestOf(r *plan.Resource) (body string, hasUnknown bool) {
	value, hasUnknown := r.Filled("manifest", "${"+plan.AfterApply+"}")
	if !value.Is(tree.Map) {
		return r.Text("yaml_body"), r.IsUnknown("yaml_body") || r.IsUnknown("manifest")
	}

	encoded, _ := json.Marshal(value.Value()) // it was read from JSON
	return string(encoded), hasUnknown
}

func isKarpenters(root *tree.Node) bool {
	return strings.HasPrefix(root.Get("apiVersion").String(), "karpenter.")
}

func readKarpenters(run *load.Run, file *manifest.File, documents []*tree.Node) {
	run.Report(func(r *finding.Report) {
		for _, root := range documents {
			if isKarpenters(root) {
				run.Read(r, &manifest.Document{File: file, Root: root})
			}
		}
	})
}
