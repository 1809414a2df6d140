package launchtemplate

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Template is a launch template that is ready to be created. After an error
// only Findings is set.
type Template struct {
	Input *ec2.CreateLaunchTemplateInput
	// Findings holds every finding, errors included.
	Findings userdata.Findings
}

// Build looks up what the request refers to, and writes nothing.
func (c *Client) Build(ctx context.Context, request Request) (Template, error) {
	return (&builder{client: c, Request: request}).build(ctx)
}

func at(path ...string) diag.Place { return diag.Setting(append([]string{"launch"}, path...)...) }

// builder is the state of one Build.
type builder struct {
	Request
	diag.Report
	client  *Client
	earlier userdata.Findings // from other packages

	// launching, if set, also asks for what a fleet needs.
	launching *LaunchOptions

	cluster        *ekstypes.Cluster
	image          amifamily.Image
	securityGroups []string
	// foundGroups are the security groups, if they were looked up.
	foundGroups   []types.SecurityGroup
	access        access
	profile       *iamtypes.InstanceProfile
	subnets       []types.Subnet
	instanceTypes []string
}

func (b *builder) isForEKS() bool {
	return b.Config.Target == userdata.EKSManaged || b.Config.Target == userdata.EKSFragment
}

func (b *builder) findings() userdata.Findings {
	return slices.Concat(b.earlier, findings.Of(&b.Report))
}

func (b *builder) build(ctx context.Context) (Template, error) {
	b.Group = cmp.Or(b.Group, "default")
	b.TrustIDs = b.TrustIDs && !b.Discover
	b.adapt()
	lacksDetails := b.checkOffline()
	err := b.findings().Err()
	if err == nil {
		err = b.lookUp(ctx, lacksDetails)
	}
	if err != nil {
		return Template{Findings: b.findings()}, err
	}
	rendered, _ := userdata.Render(b.Config)
	b.earlier = append(b.earlier, rendered.Findings...)
	b.checkDisks()
	b.checkAccess()
	input := b.input(rendered)
	all := b.findings()
	if err := all.Err(); err != nil {
		return Template{Findings: all}, err
	}
	return Template{input, all}, nil
}

// adapt takes out what the template's owner forbids, and says so.
func (b *builder) adapt() {
	config, spec := &b.Config, &b.Spec
	config.AllowPlaceholders = false
	config.Target = userdata.Target(strings.ToLower(string(config.Target)))
	if family, err := userdata.ParseFamily(string(config.Family)); err == nil {
		config.Family = family
	}
	config.ImageFamily = cmp.Or(config.ImageFamily, amifamily.FamilyOf(spec.AMI))
	config.ImageRelease = cmp.Or(config.ImageRelease, launchspec.ReleaseOf(spec.AMI))
	for _, key := range []string{karpenter.PoolLabel, karpenter.ClassLabel} {
		if _, set := config.Labels[key]; set {
			b.Warnf(diag.Setting("labels", key), diag.LaunchLeftOut, "the label %s is left out: it marks a node as Karpenter's", key).
				Hint("remove the label")
			config.Labels = maps.Clone(config.Labels)
			delete(config.Labels, key)
		}
	}
	if !b.isForEKS() {
		return
	}
	leaveOut := func(field string, set bool) {
		if set {
			b.Notef(at(field), diag.LaunchLeftOut, "%s is left out, as the template of a managed node group may not have it", field).
				Hint("set it on the node group")
		}
	}
	leaveOut("instanceProfile", spec.InstanceProfile != "")
	leaveOut("role", spec.Role != "")
	leaveOut("subnets", len(spec.Subnets) > 0)
	leaveOut("capacityType", spec.CapacityType == Spot)
	spec.InstanceProfile, spec.Role, spec.Subnets = "", "", nil
	if config.Target == userdata.EKSFragment && len(spec.AMI) > 0 {
		b.Notef(at("ami"), diag.LaunchLeftOut, "the image is left out: with one, EKS would not add its bootstrap").
			Hint("set the node group's amiType, or use the target eks-managed")
		spec.AMI = nil
	}
}

// checkOffline finds all that can be found before the first call, and reports
// whether the cluster's details must be looked up.
func (b *builder) checkOffline() (lacksDetails bool) {
	if b.Config.Target == userdata.Karpenter || (b.launching != nil && b.isForEKS()) {
		b.Errorf(diag.Setting("target"), diag.TargetUnsupported, "with the target %s, the nodes are not udgen's to launch",
			b.Config.Target).
			Hint("use the target self-managed; only Karpenter removes its taint, and EKS launches the nodes of a managed group")
	}
	if name := b.Name(); b.Config.Cluster.Name == "" {
		b.Errorf(atClusterName, diag.ClusterIncomplete, "the template needs the cluster's name").Hint("set cluster.name or --cluster-name")
	} else if len(name) < 3 || len(name) > 128 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_./()") != "" {
		b.Errorf(diag.Setting("name"), diag.LaunchInvalid, "%q cannot be the name of a launch template", name).
			Hint("pass --template-name with 3 to 128 letters, digits and -_./()")
	}
	if terms := b.Spec.CapacityReservationSelectorTerms; len(terms) > 1 || (len(terms) == 1 && terms[0].ID == "") {
		b.Errorf(at("capacityReservationSelectorTerms"), diag.LaunchUnsupported,
			"udgen supports capacityReservationSelectorTerms only as one term with an id").
			Hint("a template can target one reservation: name it")
	}
	if b.launching != nil {
		b.checkLaunch()
	} else if b.Spec.Context != "" {
		b.Notef(at("context"), diag.LaunchLeftOut, "context is no part of a template").Hint("udgen launch passes it to the fleet")
	}
	b.earlier = slices.Concat(b.Errors, b.Spec.Check(b.Config))
	b.checkExpanded()
	var reported userdata.Findings
	for _, finding := range userdata.Validate(b.Config) {
		if finding.Code == diag.ClusterIncomplete {
			lacksDetails = true
		} else if finding.Code != diag.MaxPodsAuto {
			reported = append(reported, finding)
		}
	}
	if reported.Err() != nil { // otherwise the real rendering repeats them
		b.earlier = append(b.earlier, reported...)
	}
	return lacksDetails
}

// checkExpanded finds a ${VAR} in the fields that take any text.
func (b *builder) checkExpanded() {
	used := b.Spec
	if b.launching == nil {
		used.Subnets, used.Zones, used.ExcludedZones, used.Context = nil, nil, nil, ""
	}
	encoded, _ := json.Marshal(used)
	documents, _ := tree.ParseYAML(new(diag.Report), diag.Place{}, string(encoded), tree.Dialect{})
	var visit func(place diag.Place, n *tree.Node)
	visit = func(place diag.Place, n *tree.Node) {
		isReported := func(f userdata.Finding) bool {
			return strings.Contains(f.Message, n.Text) && f.Code == diag.TemplateUnexpanded
		}
		if diag.TemplateTool(n.Key+n.Text) != "" && !slices.ContainsFunc(b.earlier, isReported) {
			b.Errorf(place, diag.LaunchInvalid, "%s is %q", place, n.Text)
		}
		for i, child := range n.Children {
			visit(place.Child(cmp.Or(child.Key, tree.NewInt(int64(i)).Text)), child)
		}
	}
	visit(at(), documents[0])
}
