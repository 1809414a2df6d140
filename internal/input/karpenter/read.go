package karpenter

import (
	"maps"
	"slices"
	"strconv"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

type poolSpec struct {
	Template struct {
		Metadata struct {
			Labels      map[string]string `json:"labels"`
			Annotations decode.Ignored    `json:"annotations"`
		} `json:"metadata"`
		Spec struct {
			Taints                 []poolTaint       `json:"taints"`
			StartupTaints          []poolTaint       `json:"startupTaints"`
			Requirements           []poolRequirement `json:"requirements"`
			NodeClassRef           decode.Ignored    `json:"nodeClassRef"`
			ExpireAfter            decode.Ignored    `json:"expireAfter"`
			TerminationGracePeriod decode.Ignored    `json:"terminationGracePeriod"`
		} `json:"spec"`
	} `json:"template"`
	Disruption decode.Ignored `json:"disruption"`
	Limits     decode.Ignored `json:"limits"`
	Weight     decode.Ignored `json:"weight"`
	Replicas   decode.Ignored `json:"replicas"`
}

type poolTaint struct {
	userdata.Taint
	TimeAdded decode.Ignored `json:"timeAdded"`
}

type poolRequirement struct {
	Requirement
	MinValues decode.Ignored `json:"minValues"`
}

type classSpec struct {
	AMIFamily           userdata.Family            `json:"amiFamily"`
	AMI                 []launchspec.ImageSelector `json:"amiSelectorTerms"`
	Subnets             []launchspec.Selector      `json:"subnetSelectorTerms"`
	SecurityGroups      []launchspec.Selector      `json:"securityGroupSelectorTerms"`
	UserData            string                     `json:"userData"`
	Kubelet             userdata.Kubelet           `json:"kubelet"`
	InstanceStorePolicy userdata.InstanceStore     `json:"instanceStorePolicy"`
	EnclaveOptions      decode.Ignored             `json:"enclaveOptions"`
	AMIDriftAction      decode.Ignored             `json:"amiDriftAction"`
}

// sharedFields have the same name and meaning in a class and in launchspec.Spec.
var sharedFields = []string{
	"role", "instanceProfile", "tags", "blockDeviceMappings", "metadataOptions", "networkInterfaces", "associatePublicIPAddress",
	"ipPrefixCount", "connectionTracking", "capacityReservationSelectorTerms", "placementGroupSelector", "cpuOptions",
	"detailedMonitoring", "context",
}

// settingOfField has the path in a NodeGroup for each of a class's other fields.
var settingOfField = map[string][]string{
	"amiFamily":                  {"family"},
	"kubelet":                    {"kubelet"},
	"userData":                   {"userData"},
	"instanceStorePolicy":        {"instanceStore"},
	"amiSelectorTerms":           {"launch", "ami"},
	"subnetSelectorTerms":        {"launch", "subnets"},
	"securityGroupSelectorTerms": {"launch", "securityGroups"},
}

// builder makes a group of a pool, a class, or both.
type builder struct {
	*group.Group
	source *Source
}

func newGroup(s *Source, allowsVariables bool) *group.Group {
	s.allowsVariables = allowsVariables
	owner := s.owner()

	b := builder{Group: group.New(owner.Name(), owner.File, s), source: s}
	b.Config.Target = userdata.Karpenter
	b.Config.Cluster.KubernetesVersion = owner.File.Environment.KubernetesVersion
	b.Config.Labels = map[string]string{}
	b.From(owner.File, owner.Root)

	if s.pool != nil {
		b.readPool(s.pool)
	}
	if s.class != nil {
		b.readClass(s.class)
	}
	if s.pool != nil { // last, as it needs the class's capacity reservations
		b.readRequirements()
	}
	return b.Group
}

func (b builder) readPool(pool *manifest.Document) {
	d := &b.source.poolDecoder
	*d = decode.Decoder{File: pool.File, IsKubernetes: true, AllowsVariables: b.source.allowsVariables}
	template := decode.Into[poolSpec](d, "spec", pool.Root.Get("spec")).Template

	node := pool.Root.Get("spec", "template")
	maps.Copy(b.Config.Labels, template.Metadata.Labels)
	b.Config.Taints = taintsOf(template.Spec.Taints, node.Get("spec", "taints"))
	b.Config.StartupTaints = taintsOf(template.Spec.StartupTaints, node.Get("spec", "startupTaints"))
	for _, one := range template.Spec.Requirements {
		b.source.requirements = append(b.source.requirements, one.Requirement)
	}

	b.From(pool.File, node.Get("metadata", "labels"), "labels")
	b.From(pool.File, node.Get("spec", "taints"), "taints")
	b.From(pool.File, node.Get("spec", "startupTaints"), "startupTaints")

	if kind := classReference(pool).Get("kind"); kind != nil && b.source.allowsVariables { // any other kind has no user data
		b.Report().Unchecked(pool.File.At(kind), manifest.WithHoles(kind.Text))
	}

	b.setKarpentersLabel(wellknown.PoolLabel, pool.Name(), pool.File, pool.Root.Get("metadata", "name"))
}

// taintsOf keeps a variable that stands for a whole taint, where the decoder has left an empty one.
func taintsOf(stored []poolTaint, list *tree.Node) []userdata.Taint {
	var taints []userdata.Taint
	for i, taint := range stored {
		if written := list.Closest([]string{strconv.Itoa(i)}).String(); manifest.HasVariable(written) {
			taint.Taint = decode.Taint(written)
		}
		taints = append(taints, taint.Taint)
	}
	return taints
}

func (b builder) readClass(class *manifest.Document) {
	spec := class.Root.Get("spec")
	own, shared := tree.NewMap(), tree.NewMap()
	for _, entry := range spec.Entries() {
		if slices.Contains(sharedFields, entry.Key) {
			shared.Children = append(shared.Children, entry)
		} else {
			own.Children = append(own.Children, entry)
		}
	}

	d := &b.source.classDecoder
	*d = decode.Decoder{File: class.File, IsKubernetes: true, AllowsVariables: b.source.allowsVariables, AlsoKnown: sharedFields}
	stored := decode.Into[classSpec](d, "spec", own)

	b.Launch = decode.Into[launchspec.Spec](d, "spec", shared)
	b.Launch.AMI = stored.AMI
	b.Launch.Subnets = stored.Subnets
	b.Launch.SecurityGroups = stored.SecurityGroups

	b.Config.Family = stored.AMIFamily
	b.Config.Kubelet = stored.Kubelet
	b.Config.InstanceStore = stored.InstanceStorePolicy
	if stored.UserData != "" {
		b.Config.UserData = []userdata.Document{class.File.Embedded(spec.Get("userData"))}
	}

	for _, setting := range []string{"launch", "family", "userData"} { // these can be at fault when no field is written for them
		b.From(class.File, spec, setting)
	}
	for field, path := range settingOfField {
		b.From(class.File, spec.Get(field), path...)
	}

	b.setKarpentersLabel(wellknown.ClassLabel, class.Name(), class.File, class.Root.Get("metadata", "name"))
}

// setKarpentersLabel sets a label that only Karpenter's own nodes get.
func (b builder) setKarpentersLabel(key, value string, file *manifest.File, node *tree.Node) {
	b.AddOwnerLabel(key)
	b.setLabel(key, value, file, node)
}

func (b builder) setLabel(key, value string, file *manifest.File, node *tree.Node) {
	if own, isSet := b.Config.Labels[key]; isSet && own != value {
		conflict := labelConflict{at: b.PlaceOf("labels", key), key: key, own: own, karpenters: value}
		b.source.conflicts = append(b.source.conflicts, conflict)
	}

	b.Config.Labels[key] = value
	b.From(file, node, "labels", key)
}

// labelConflict is a label of the pool's template to which Karpenter gives another value.
type labelConflict struct {
	at                   finding.Place
	key, own, karpenters string
}

func (c labelConflict) report(r *finding.Report, allowsVariables bool) {
	if allowsVariables && r.Unchecked(c.at, manifest.WithHoles(c.own), manifest.WithHoles(c.karpenters)) {
		return
	}

	r.Errorf(c.at, finding.LabelConflict, "Karpenter gives the label %s the value %s, not %s", c.key, c.karpenters, c.own).
		Hint("remove the label")
}
