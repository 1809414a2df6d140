package nodegroup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

func isKarpenter(target userdata.Target) bool {
	return strings.EqualFold(string(target), string(userdata.Karpenter))
}

// karpenterSource is what a group keeps of the manifests that it was made of.
type karpenterSource struct {
	pool, class  *object
	requirements []Requirement
	marks        []string // the labels that only Karpenter's own nodes get
	retargeted   bool
}

type poolSpec struct {
	Template struct {
		Metadata struct {
			Labels      map[string]string `json:"labels"`
			Annotations ignored           `json:"annotations"`
		} `json:"metadata"`
		Spec struct {
			Taints                 []poolTaint   `json:"taints"`
			StartupTaints          []poolTaint   `json:"startupTaints"`
			Requirements           []requirement `json:"requirements"`
			NodeClassRef           ignored       `json:"nodeClassRef"`
			ExpireAfter            ignored       `json:"expireAfter"`
			TerminationGracePeriod ignored       `json:"terminationGracePeriod"`
		} `json:"spec"`
	} `json:"template"`
	Disruption ignored `json:"disruption"`
	Limits     ignored `json:"limits"`
	Weight     ignored `json:"weight"`
	Replicas   ignored `json:"replicas"`
}

type poolTaint struct {
	userdata.Taint
	TimeAdded ignored `json:"timeAdded"`
}

type requirement struct {
	Requirement
	MinValues ignored `json:"minValues"`
}

type classSpec struct {
	AMIFamily           userdata.Family            `json:"amiFamily"`
	AMI                 []launchspec.ImageSelector `json:"amiSelectorTerms"`
	Subnets             []launchspec.Selector      `json:"subnetSelectorTerms"`
	SecurityGroups      []launchspec.Selector      `json:"securityGroupSelectorTerms"`
	UserData            string                     `json:"userData"`
	Kubelet             userdata.Kubelet           `json:"kubelet"`
	InstanceStorePolicy userdata.InstanceStore     `json:"instanceStorePolicy"`
}

// sharedFields have the same name and meaning in a class and in launchspec.Spec.
var sharedFields = []string{
	"role", "instanceProfile", "tags", "blockDeviceMappings", "metadataOptions", "networkInterfaces", "associatePublicIPAddress",
	"ipPrefixCount",
	"connectionTracking", "capacityReservationSelectorTerms", "placementGroupSelector", "cpuOptions", "detailedMonitoring", "context",
}

// karpenterGroup makes a group of a pool, a class, or both.
func karpenterGroup(pool, class *object) *Group {
	owner := cmp.Or(pool, class)
	g := &Group{Name: owner.name(), File: owner.file.Name, karpenter: &karpenterSource{pool: pool, class: class}}
	g.Config.Target, g.Config.Labels = userdata.Karpenter, map[string]string{}
	g.from(owner.file, owner.root)
	if pool != nil {
		g.readPool(pool)
		g.mark(karpenter.PoolLabel, pool.name(), pool.file, pool.root.Get("metadata", "name"))
	}
	if class != nil {
		g.readClass(class)
		g.mark(karpenter.ClassLabel, class.name(), class.file, class.root.Get("metadata", "name"))
	}
	if pool != nil {
		g.readRequirements(pool)
	}
	return g
}

// refusals are what the API server says of the group's manifests.
func (k *karpenterSource) refusals() (all userdata.Findings) {
	for _, o := range lo.Compact([]*object{k.pool, k.class}) {
		var r diag.Report
		karpenter.CheckManifest(&r, o.file.Start(), o.root)
		all = append(all, o.file.Report(&r)...)
	}
	return all
}

// withRefusals adds those to a group's findings. Of two about one value, the API server's comes first in time, and is kept.
func (k *karpenterSource) withRefusals(all userdata.Findings) userdata.Findings {
	for _, refusal := range k.refusals() {
		isAtSamePlace := func(f userdata.Finding) bool {
			return f.File == refusal.File && f.Line == refusal.Line && f.Column == refusal.Column && f.Code != diag.ManifestRefused
		}
		if refusal.Severity == userdata.Error {
			all = append(slices.DeleteFunc(all, isAtSamePlace), refusal)
		} else if !slices.ContainsFunc(all, isAtSamePlace) {
			all = append(all, refusal)
		}
	}
	return all
}

// karpenterHints replace those that name a flag, or a field that only a NodeGroup has.
var karpenterHints = map[diag.Code]string{
	diag.FamilyInvalid:   "set spec.amiFamily, or select the image by an alias such as al2023@latest",
	diag.BootstrapCalled: "remove the call: Karpenter adds its own, with the pool's labels and taints and the class's spec.kubelet",
	diag.KubeletDropIn:   "use spec.kubelet, or a NodeConfig in spec.userData",
	diag.KubeletEarly:    "remove it: the bootstrap starts kubelet; what needs a running node belongs in a DaemonSet",
}

// mark sets a label that Karpenter gives its nodes.
func (g *Group) mark(key, value string, file *manifest.File, node *tree.Node) {
	g.karpenter.marks = append(g.karpenter.marks, key)
	g.setLabel(key, value, file, node)
}

func (g *Group) setLabel(key, value string, file *manifest.File, node *tree.Node) {
	if own, set := g.Config.Labels[key]; set && own != value {
		g.fail([]string{"labels", key}, diag.Error, diag.LabelConflict, "remove the label",
			"Karpenter gives the label "+key+" the value "+value+", not "+own)
	}
	g.Config.Labels[key] = value
	g.from(file, node, "labels", key)
}

func (g *Group) readPool(pool *object) {
	d := &decoder{file: pool.file, foreign: true}
	template := decodeInto[poolSpec](d, "spec", pool.root.Get("spec")).Template
	maps.Copy(g.Config.Labels, template.Metadata.Labels)
	for _, taint := range template.Spec.Taints {
		g.Config.Taints = append(g.Config.Taints, taint.Taint)
	}
	for _, taint := range template.Spec.StartupTaints {
		g.Config.StartupTaints = append(g.Config.StartupTaints, taint.Taint)
	}
	for _, one := range template.Spec.Requirements {
		g.karpenter.requirements = append(g.karpenter.requirements, one.Requirement)
	}
	node := pool.root.Get("spec", "template")
	g.from(pool.file, node.Get("metadata", "labels"), "labels")
	g.from(pool.file, node.Get("spec", "taints"), "taints")
	g.from(pool.file, node.Get("spec", "startupTaints"), "startupTaints")
	g.read = append(g.read, pool.file.Report(&d.Report)...)
}

func (g *Group) readClass(class *object) {
	spec := class.root.Get("spec")
	own, shared := tree.NewMap(), tree.NewMap()
	for _, entry := range spec.Entries() {
		if slices.Contains(sharedFields, entry.Key) {
			shared.Children = append(shared.Children, entry)
		} else {
			own.Children = append(own.Children, entry)
		}
	}
	d := &decoder{file: class.file, foreign: true, alsoKnown: sharedFields}
	stored := decodeInto[classSpec](d, "spec", own)
	g.Launch = decodeInto[launchspec.Spec](d, "spec", shared)
	g.Launch.AMI, g.Launch.Subnets, g.Launch.SecurityGroups = stored.AMI, stored.Subnets, stored.SecurityGroups
	g.Config.Family, g.Config.Kubelet, g.Config.InstanceStore = stored.AMIFamily, stored.Kubelet, stored.InstanceStorePolicy
	if stored.UserData != "" {
		g.Config.UserData = []userdata.Document{embedded(class.file, spec.Get("userData"))}
	}
	for _, setting := range []string{"launch", "family", "userData"} {
		g.from(class.file, spec, setting)
	}
	for field, path := range map[string][]string{
		"amiFamily": {"family"}, "kubelet": {"kubelet"}, "userData": {"userData"}, "instanceStorePolicy": {"instanceStore"},
		"amiSelectorTerms": {"launch", "ami"}, "subnetSelectorTerms": {"launch", "subnets"},
		"securityGroupSelectorTerms": {"launch", "securityGroups"},
	} {
		g.from(class.file, spec.Get(field), path...)
	}
	for _, field := range d.skipped {
		d.unexpanded.Errorf(class.file.At(field), diag.LaunchUnsupported,
			"udgen does not support the field %s, and will not launch without it", field.Key).Hint("remove it, or correct its name")
	}
	g.read = append(g.read, class.file.Report(&d.Report)...)
	g.atLaunch = append(g.atLaunch, class.file.Report(&d.unexpanded)...)
}
