package nodegroup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/terraform"
	"github.com/udgen/udgen/userdata"
)

var planMark = manifest.Mark{Text: `"terraform_version"`, Weak: true}

// afterApplyName is the variable that stands for a value that the plan does not know.
const (
	afterApplyName = "known_after_apply"
	afterApply     = "${" + afterApplyName + "}"
)

// resources gives, for the name under which a resource's text is read, where that comes from.
type resources map[string]resource

type resource struct {
	plan, address string
	isSensitive   bool
}

var quotedValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(\\.|[^"\\])*"`) })

// place moves findings from a resource's own text to its plan. A plan holds secrets, so they lose their excerpts.
func (rs resources) place(all userdata.Findings) userdata.Findings {
	for i := range all {
		f := &all[i]
		from, isPlanned := rs[f.File]
		if !isPlanned {
			continue
		}
		if from.isSensitive {
			hide := func(s string) string { return quotedValue().ReplaceAllString(s, "(sensitive)") }
			f.Message, f.Hint = hide(f.Message), hide(f.Hint)
		}
		if f.Line > 1 {
			f.Message = fmt.Sprintf("line %d: %s", f.Line, f.Message)
		}
		f.File, f.Resource, f.Message = from.plan, from.address, from.address+": "+f.Message
		f.Line, f.Column, f.Excerpt, f.Related = 0, 0, "", nil
	}
	return all
}

// planReader reads one plan.
type planReader struct {
	*loader
	*terraform.Plan
	name     string
	clusters map[string]userdata.Cluster // by name
}

func (l *loader) readPlan(r *diag.Report, file *manifest.File) {
	if !file.Named && !strings.Contains(file.Plan, `"planned_values"`) {
		return // it is a state
	}
	l.hasForeign = true
	plan := terraform.Read(r, file.Start(), file.Plan, l.BeforeApply, "aws_launch_template", "aws_launch_configuration",
		"aws_autoscaling_group",
		"aws_eks_node_group", "aws_eks_cluster", "kubectl_manifest", "kubernetes_manifest")
	if plan == nil {
		return
	}

	p := &planReader{loader: l, Plan: plan, name: file.Name}
	clusters := lo.Map(plan.Of("aws_eks_cluster"), func(r *terraform.Resource, _ int) userdata.Cluster { return clusterOf(r) })
	p.clusters = lo.KeyBy(lo.UniqBy(clusters, nameOfCluster), nameOfCluster)
	if len(clusters) == 1 { // nothing says which of several a manifest is for
		p.descriptions = append(p.descriptions, description{Cluster: clusters[0]})
	}

	for _, one := range plan.Of("kubectl_manifest", "kubernetes_manifest") {
		p.readManifest(one)
	}
	p.readNodes()
}

// nameOf registers a resource, and returns the name under which its text is read.
func (p *planReader) nameOf(r *terraform.Resource, isSensitive bool) string {
	name := p.name + "#" + r.Address
	p.resources = lo.Ternary(p.resources == nil, resources{}, p.resources)
	p.resources[name] = resource{p.name, r.Address, isSensitive || p.resources[name].isSensitive}
	return name
}

func (p *planReader) unchecked(r *terraform.Resource, severity userdata.Severity, why, hint string) {
	p.findings = append(p.findings, userdata.Finding{
		Severity: severity, Code: diag.ValueUnchecked, File: p.nameOf(r, false), Message: why + ", so it is not checked", Hint: hint,
	})
}

const planAgain = "check a plan that is made after the apply, or apply what it depends on first"

func nameOfCluster(cluster userdata.Cluster) string { return cluster.Name }

func clusterOf(r *terraform.Resource) userdata.Cluster {
	cluster := userdata.Cluster{
		Name: r.Text("name"), KubernetesVersion: r.Text("version"), Endpoint: r.Text("endpoint"),
		CertificateAuthority: r.Text("certificate_authority", "data"),
		ServiceCIDR: cmp.Or(r.Text("kubernetes_network_config", "service_ipv6_cidr"),
			r.Text("kubernetes_network_config", "service_ipv4_cidr")),
	}
	if cluster.Endpoint == "" || cluster.CertificateAuthority == "" || cluster.ServiceCIDR == "" { // it is new, or to be replaced
		cluster = userdata.Cluster{Name: cluster.Name, KubernetesVersion: cluster.KubernetesVersion}
	}
	return cluster
}

func (p *planReader) readManifest(r *terraform.Resource) {
	body, hasUnknown := r.Text("yaml_body"), r.IsUnknown("yaml_body") || r.IsUnknown("manifest")
	if value, isPartial := r.Filled("manifest", afterApply); value.Is(tree.Map) {
		encoded, _ := json.Marshal(value.Value()) // it was read from JSON
		body, hasUnknown = string(encoded), isPartial
	}
	isKarpenters := strings.Contains(body, "karpenter.")
	if hasUnknown && (isKarpenters || body == "") {
		mayBe := isKarpenters || regexp.MustCompile(`(?i)karpenter|node.?(pool|class)`).MatchString(r.Address)
		p.unchecked(r, lo.Ternary(mayBe, userdata.Warning, userdata.Note), "all or part of this manifest is known only after apply",
			planAgain)
	}
	if !isKarpenters {
		return
	}
	// kubectl_manifest calls every body sensitive, so that says nothing.
	file := manifest.Parse(p.nameOf(r, r.IsSensitive("manifest")), body)
	var report diag.Report
	for _, root := range file.Documents {
		if o := (&object{file, root}); isKarpenterObject(o) {
			p.readKarpenterObject(&report, o)
		}
	}
	p.findings = append(p.findings, file.Report(&report)...)
}
