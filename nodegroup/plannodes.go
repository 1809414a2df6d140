package nodegroup

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/terraform"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
	"github.com/udgen/udgen/userdata"
)

// plannedSource is the user data that a plan gives some nodes. udgen did not write it, and only reads it.
type plannedSource struct {
	encoded string
	node    userdata.Node
	fields  map[string]string
}

func (s *plannedSource) result(read userdata.Findings) userdata.Result {
	data, _ := packing.FromBase64(s.encoded)
	return userdata.Result{Text: s.node.Text, Data: data, Base64: s.encoded, Findings: slices.Clone(read)}
}

// readNodes makes a group of each managed node group, and of each other template that is an EKS node's.
func (p *planReader) readNodes() {
	used := map[*terraform.Resource]bool{}
	for _, group := range p.Of("aws_eks_node_group") {
		var template *terraform.Resource
		if len(group.After.Get("launch_template").Items()) > 0 {
			template = p.TemplateOf(group)
			if template == nil {
				p.unchecked(group, userdata.Warning, "the plan does not show which launch template this uses",
					"check that template with udgen inspect")
			}
		}
		used[template] = true
		p.addGroup(p.managedGroup(group, template), group, template)
	}

	tagged := p.taggedForEKS()
	for _, template := range p.Of("aws_launch_template", "aws_launch_configuration") {
		if !used[template] {
			p.readTemplate(template, tagged[template])
		}
	}
}

// addGroup names a group after the first of its resources.
func (p *planReader) addGroup(g *Group, all ...*terraform.Resource) {
	g.Name, g.File, g.planned.fields = all[0].Address, p.nameOf(all[0], false), map[string]string{}
	for _, r := range lo.Compact(all) {
		r.Fields(g.planned.fields)
	}
	p.makers = append(p.makers, func() *Group { return g })
}

// PlannedFields returns the attributes of the group's node group and template in a Terraform
// plan, flattened, with a digest for each that is sensitive. It is nil for any other group.
func (g *Group) PlannedFields() map[string]string {
	if g.planned == nil {
		return nil
	}
	return maps.Clone(g.planned.fields)
}

// userDataOf returns a template's user data in base64, or warns that the plan lacks it.
func (p *planReader) userDataOf(template *terraform.Resource) (encoded string, isKnown bool) {
	encoded = cmp.Or(template.Text("user_data_base64"), template.Text("user_data"))
	switch isHashed := template.Type == "aws_launch_configuration" && template.Text("user_data") != ""; {
	case template.IsUnknown("user_data") || template.IsUnknown("user_data_base64"):
		p.unchecked(template, userdata.Warning, "its user data is known only after apply", planAgain)
		return "", false
	case isHashed && p.Expression(template, "user_data", "constant_value") != nil:
		return base64.StdEncoding.EncodeToString([]byte(p.Expression(template, "user_data", "constant_value").Text)), true
	case isHashed && len(encoded) == 2*sha1Size && text.IsMadeOf(encoded, ""):
		p.unchecked(template, userdata.Warning, "the plan holds only a hash of its user_data", "use user_data_base64")
		return "", false
	case isHashed:
		return base64.StdEncoding.EncodeToString([]byte(encoded)), true
	}
	return encoded, true
}

const sha1Size = 20

func (p *planReader) readTemplate(template *terraform.Resource, isTaggedForEKS bool) {
	encoded, isKnown := p.userDataOf(template)
	node, _ := userdata.Inspect(encoded)
	if !isKnown || (!mentionsEKS(node) && !isTaggedForEKS) {
		return
	}
	// With no image, it can only be for a managed node group elsewhere.
	host := userdata.Host{Target: lo.Ternary(namesImage(template), userdata.SelfManaged, userdata.EKSFragment)}
	g := &Group{planned: new(plannedSource)}
	p.inspect(g, template, encoded, host, node.Cluster.Name)
	p.addGroup(g, template)
}

func namesImage(template *terraform.Resource) bool {
	return template.Text("image_id") != "" || template.IsUnknown("image_id")
}

func mentionsEKS(node userdata.Node) bool {
	all := node.Text + strings.Join(lo.Map(node.Scripts, func(s userdata.Script, _ int) string { return s.Content }), "")
	return node.Cluster.Name != "" || family.Of(node.Family).HasNodeadm ||
		lo.SomeBy([]string{"/etc/eks/", "node.eks.aws", "nodeadm init", "Start-EKSBootstrap", "settings.kubernetes"},
			func(mark string) bool {
				return strings.Contains(all, mark)
			})
}

// taggedForEKS finds the templates whose instances get the tag that every self-managed node needs.
// Default tags, which a bastion gets too, do not count.
func (p *planReader) taggedForEKS() map[*terraform.Resource]bool {
	const tag = "kubernetes.io/cluster/"
	if len(p.clusters) == 0 {
		return nil
	}

	tagged := map[*terraform.Resource]bool{}
	for _, template := range p.Of("aws_launch_template") {
		tagged[template] = strings.Contains(template.After.Get("tag_specifications").Inline(), tag)
	}
	for _, group := range p.Of("aws_autoscaling_group") {
		if strings.Contains(group.After.Get("tag").Inline(), tag) && len(group.After.Get("launch_template").Items()) > 0 {
			tagged[p.TemplateOf(group)] = true
		}
	}
	return tagged
}

// inspect checks a template's user data for a host, and gives the group what it declares.
func (p *planReader) inspect(g *Group, template *terraform.Resource, encoded string, host userdata.Host, clusterName string) {
	cluster := p.clusters[clusterName]
	host.KubernetesVersion = cmp.Or(host.KubernetesVersion, cluster.KubernetesVersion)
	node, _ := userdata.InspectOn(encoded, host)
	found := slices.Concat(node.Findings, node.Stale(cluster))
	if _, isBase64 := packing.FromBase64(encoded); !isBase64 && encoded != "" {
		found = append(found, userdata.Finding{
			Severity: userdata.Error, Code: diag.Encoding, Message: "EC2 takes a launch template's user_data only in base64",
			Hint: "wrap it in base64encode()",
		})
	}
	for _, f := range found {
		f.File = p.nameOf(template, template.IsSensitive("user_data") || template.IsSensitive("user_data_base64"))
		g.read = append(g.read, f)
	}
	g.planned.encoded, g.planned.node = encoded, node
	g.Config = userdata.Config{
		Family: cmp.Or(host.Family, node.Family), Target: host.Target, Cluster: node.Cluster, Labels: node.Labels, Taints: node.Taints,
		Kubelet: node.Kubelet, KubeletFlags: node.KubeletFlags,
	}
	g.Config.Cluster.Name, g.Config.Cluster.KubernetesVersion = clusterName, host.KubernetesVersion
}

// familyOfAMIType reads EKS's name for an image, such as AL2023_x86_64_STANDARD. It is "" for CUSTOM.
func familyOfAMIType(amiType string) userdata.Family {
	words := strings.Split(amiType, "_")
	if f := cmp.Or(family.Of(words[0]+lo.NthOrEmpty(words, 2)).Name, family.Of(words[0]).Name); family.Of(f).IsGenerated() {
		return userdata.Family(f)
	}
	return ""
}

// managedGroup checks an aws_eks_node_group. template is nil if it has none, or none in the plan.
func (p *planReader) managedGroup(group, template *terraform.Resource) *Group {
	host := userdata.Host{
		Family: familyOfAMIType(group.Text("ami_type")), Target: userdata.EKSFragment, KubernetesVersion: group.Text("version"),
	}
	g := &Group{planned: new(plannedSource), Config: userdata.Config{Family: host.Family, Target: host.Target}}
	g.Config.Cluster.Name, g.Launch.InstanceTypes = group.Text("cluster_name"), group.After.Get("instance_types").Strings()
	var r diag.Report
	at := diag.Place{Source: &diag.Source{Name: p.nameOf(group, false)}}
	if template != nil {
		if namesImage(template) {
			// For a group that exists, the provider fills in the type from EKS.
			if host.Family != "" && p.Expression(group, "ami_type", "constant_value") != nil {
				r.Errorf(at, diag.TargetUnsupported, "EKS takes no ami_type but CUSTOM beside a launch template that names an image").
					Hint("remove ami_type")
			}
			host.Target, g.Config.Target = userdata.EKSManaged, userdata.EKSManaged
		}
		if encoded, isKnown := p.userDataOf(template); isKnown {
			p.inspect(g, template, encoded, host, g.Config.Cluster.Name)
		}
	}
	p.readRegistration(&r, at, g, group)
	g.read = append(g.read, findings.Of(&r)...)
	return g
}

var effectsOfEKS = map[string]string{"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule"}

// readRegistration checks the labels and taints of the resource itself, and adds them to those of its user data.
func (p *planReader) readRegistration(r *diag.Report, at diag.Place, g *Group, group *terraform.Resource) {
	labels, hasUnknownLabels := group.Filled("labels", unknown.Marker)
	taints, hasUnknownTaints := group.Filled("taint", unknown.Marker)
	if hasUnknownLabels || hasUnknownTaints {
		p.unchecked(group, userdata.Warning, "a label or taint is known only after apply", planAgain)
	}
	g.Config.Labels = lo.Assign(g.Config.Labels)
	for _, entry := range labels.Entries() {
		kubelet.Label{Key: entry.Key, Value: entry.Text, At: at}.Check(r)
		if other, isSet := g.Config.Labels[entry.Key]; isSet && other != entry.Text && !unknown.In(other+entry.Text) {
			r.Warnf(at, diag.LabelConflict, "the label %s has another value in the launch template's user data", entry.Key).
				Hint("remove one of the two")
		}
		g.Config.Labels[entry.Key] = entry.Text
	}
	inUserData := g.Config.Taints
	var own []userdata.Taint
	seen := map[[2]string]bool{}
	for _, item := range taints.Items() {
		effect := item.Get("effect").String()
		taint := kubelet.Taint{
			Key: item.Get("key").String(), Value: item.Get("value").String(), Effect: cmp.Or(effectsOfEKS[effect], effect), At: at,
		}
		identity := [2]string{taint.Key, taint.Effect}
		if taint.Check(r) && seen[identity] {
			r.Errorf(at, diag.TaintConflict, "the node cannot register with the taint %s:%s twice", taint.Key, taint.Effect).
				Hint("remove one of the two")
		}
		seen[identity] = true
		own = append(own, userdata.Taint{Key: taint.Key, Value: taint.Value, Effect: userdata.Effect(taint.Effect)})
	}
	if g.Config.Target == userdata.EKSFragment && len(own) > 0 && len(inUserData) > 0 && !lo.ElementsMatch(own, inUserData) {
		r.Warnf(at, diag.SettingHidden, "kubelet takes one list of taints, and this resource and its user data have different ones").
			Hint("give all of them in both places")
	}
	g.Config.Taints = lo.Union(inUserData, own)
}
