package eksctl

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// nodeFields are those of nodeGroups and managedNodeGroups that bear on the node.
type nodeFields struct {
	Name                     string            `json:"name"`
	AMIFamily                string            `json:"amiFamily"`
	Labels                   map[string]string `json:"labels"`
	Taints                   decode.Ignored    `json:"taints"`
	KubeletExtraConfig       userdata.Kubelet  `json:"kubeletExtraConfig"`
	MaxPodsPerNode           int32             `json:"maxPodsPerNode"`
	ClusterDNS               string            `json:"clusterDNS"`
	PreBootstrapCommands     []string          `json:"preBootstrapCommands"`
	OverrideBootstrapCommand string            `json:"overrideBootstrapCommand"`
	Bottlerocket             struct {
		EnableAdminContainer *bool          `json:"enableAdminContainer"`
		Settings             decode.Ignored `json:"settings"`
	} `json:"bottlerocket"`
}

// reader turns one item into the group that eksctl would make of it.
type reader struct {
	*group.Group
	source    *source
	file      *manifest.File
	item      *tree.Node
	decoder   *decode.Decoder
	stored    nodeFields
	isManaged bool
}

func readGroup(run *load.Run, config *manifest.Document, item *tree.Node, isManaged bool) *group.Group {
	rd := &reader{
		source:    &source{file: config.File, item: item},
		file:      config.File,
		item:      item,
		decoder:   &decode.Decoder{File: config.File, AllowsVariables: run.AllowsVariables},
		isManaged: isManaged,
	}
	rd.stored = decode.Known[nodeFields](rd.decoder, item)

	rd.Group = group.New(cmp.Or(rd.stored.Name, group.DefaultName), rd.file, rd.source)
	rd.From(rd.file, item)
	rd.Config = userdata.Config{Target: userdata.SelfManaged, Labels: rd.stored.Labels, SyncTaints: true}
	if isManaged {
		rd.Config.Target = userdata.EKSManaged
	}

	rd.readCluster(config.Root.Get("metadata"))
	rd.readFamily()
	rd.readTaints()
	rd.readKubelet()
	if !manifest.HasVariable(rd.stored.AMIFamily) { // the family decides what these fields mean
		rd.readCommands()
		rd.readBottlerocket()
	}
	rd.readLaunch()

	rd.decoder.Report(rd.Report())
	return rd.Group
}

// hasOwnImage reports whether ami is an ID.
func (rd *reader) hasOwnImage() bool { return strings.HasPrefix(rd.item.Get("ami").String(), "ami-") }

// noteVariables is for a field whose value a rule needs.
func (rd *reader) noteVariables(field *tree.Node) (hasAny bool) {
	if !rd.decoder.AllowsVariables || !field.IsScalar() {
		return false
	}
	return rd.Report().Unchecked(rd.file.At(field), manifest.WithHoles(field.Text))
}

// refuse reports a field that eksctl does not take, if it is set.
func (rd *reader) refuse(field *tree.Node, where, hint string) {
	if !field.IsEmpty() {
		rd.Report().Errorf(rd.file.At(field), finding.FamilyUnsupported, "eksctl refuses %s %s", field.Key, where).Hint("%s", hint)
	}
}

func (rd *reader) readCluster(metadata *tree.Node) {
	name, version := metadata.Get("name"), metadata.Get("version")
	rd.Config.Cluster.Name = name.String()
	isChosenByEksctl := slices.Contains([]string{"auto", "default", "latest"}, version.String())
	if !isChosenByEksctl {
		rd.Config.Cluster.KubernetesVersion = version.String()
	}

	rd.From(rd.file, name, "cluster", "name")
	rd.From(rd.file, version, "cluster", "kubernetesVersion")
}

// amiFamily is one of eksctl's names for a family.
type amiFamily struct {
	name   string
	family userdata.Family
	// hasVariants says that more may follow the name, as in Ubuntu2204 or WindowsServer2022CoreContainer.
	hasVariants bool
}

// Ubuntu's images have a bootstrap.sh, as AL2's do.
var amiFamilies = []amiFamily{
	{name: "AmazonLinux2023", family: family.AL2023},
	{name: "AmazonLinux2", family: family.AL2},
	{name: ubuntu, family: family.AL2, hasVariants: true},
	{name: "Bottlerocket", family: family.Bottlerocket, hasVariants: true},
	{name: "WindowsServer2019", family: family.Windows2019, hasVariants: true},
	{name: "WindowsServer2022", family: family.Windows2022, hasVariants: true},
	{name: "WindowsServer2025", family: family.Windows2025, hasVariants: true},
}

const ubuntu = "Ubuntu"

func (rd *reader) readFamily() {
	name, override := rd.stored.AMIFamily, rd.stored.OverrideBootstrapCommand
	at := rd.file.At(cmp.Or(rd.item.Get("amiFamily"), rd.item))
	rd.From(rd.file, rd.item.Get("amiFamily"), "family")

	known, isKnown := lo.Find(amiFamilies, func(f amiFamily) bool {
		return strings.EqualFold(name, f.name) || (f.hasVariants && text.HasPrefixFold(name, f.name))
	})

	rd.Config.Family = family.Default
	switch {
	case isKnown:
		rd.Config.Family = known.family
	case manifest.HasVariable(name):
		rd.Config.Family = userdata.Family(name)
	case name != "":
		names := lo.Map(amiFamilies, func(f amiFamily, _ int) string { return f.name })
		rd.Report().Errorf(at, finding.FamilyInvalid, "eksctl has no amiFamily %q", finding.Short(name)).
			Hint("%s", finding.Suggest(name, names, "write AmazonLinux2023, for example"))
	case override != "" && !mayBeNodeConfig(override):
		rd.Report().Warnf(at, finding.FamilyInvalid,
			"this overrideBootstrapCommand is a script, as AmazonLinux2 takes, but that is the default only in older releases of eksctl").
			Hint("set amiFamily")
		rd.Config.Family = family.AL2
	}
}

// readTaints takes a list or, as older files have it, a map of key to value:Effect.
func (rd *reader) readTaints() {
	taints := rd.item.Get("taints")
	if !taints.Is(tree.Map) {
		rd.Config.Taints = decode.Into[[]userdata.Taint](rd.decoder, "taints", taints)
		return
	}

	for i, entry := range taints.Entries() {
		taint := userdata.Taint{Key: entry.Key, Effect: userdata.Effect(entry.String())}

		// As a hole, a variable is not cut at the : of its default.
		if value, effect, hasValue := strings.Cut(manifest.WithHoles(entry.String()), ":"); hasValue {
			taint.Value = text.ShowHoles(value)
			taint.Effect = userdata.Effect(text.ShowHoles(effect))
		}

		rd.Config.Taints = append(rd.Config.Taints, taint)
		rd.From(rd.file, entry, "taints", strconv.Itoa(i))
	}
}

// reservedKubeletFields are those that eksctl sets itself.
var reservedKubeletFields = []string{
	"kind", "apiVersion", "address", "clusterDomain", "authentication", "authorization", "serverTLSBootstrap",
}

func (rd *reader) readKubelet() {
	extra, f := rd.item.Get("kubeletExtraConfig"), family.Of(rd.Config.Family)
	rd.Config.Kubelet = userdata.Kubelet{}
	rd.From(rd.file, extra, "kubelet")

	switch {
	case rd.isManaged:
		rd.refuse(extra, "in a managed node group", "on AmazonLinux2023, give a NodeConfig as overrideBootstrapCommand")
	case f.IsGenerated() && f.Language != family.Shell:
		rd.refuse(extra, "on "+f.Name, "remove it; Bottlerocket has bottlerocket.settings.kubernetes")
	default:
		maps.Copy(rd.Config.Kubelet, rd.stored.KubeletExtraConfig)
		for _, field := range reservedKubeletFields {
			rd.refuse(extra.Get(field), "in kubeletExtraConfig", "remove it: eksctl sets it itself")
		}
	}

	if rd.stored.MaxPodsPerNode != 0 {
		rd.Config.Kubelet[kubelet.MaxPods] = rd.stored.MaxPodsPerNode
		rd.From(rd.file, rd.item.Get("maxPodsPerNode"), "kubelet", kubelet.MaxPods)
	}
	if rd.stored.ClusterDNS != "" {
		rd.Config.Kubelet[kubelet.ClusterDNS] = []string{rd.stored.ClusterDNS}
		rd.From(rd.file, rd.item.Get("clusterDNS"), "kubelet", kubelet.ClusterDNS)
	}
}
