package nodegroup

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

var eksctlMarks = []manifest.Mark{{Text: "eksctl.io/", After: "apiVersion"}}

func isClusterConfig(o *object) bool {
	return strings.HasPrefix(o.apiVersion(), "eksctl.io/") && o.kind() == "ClusterConfig"
}

// eksctlSource is what a group keeps of its item in a ClusterConfig.
type eksctlSource struct {
	file *manifest.File
	item *tree.Node
	// override is overrideBootstrapCommand where it takes the place of eksctl's bootstrap.
	override *tree.Node
	// leftBehind are the fields that the group does not hold.
	leftBehind []*tree.Node
}

// eksctlGroup is the fields of nodeGroups and managedNodeGroups that bear on the node.
type eksctlGroup struct {
	Name                     string            `json:"name"`
	AMIFamily                string            `json:"amiFamily"`
	Labels                   map[string]string `json:"labels"`
	Taints                   ignored           `json:"taints"`
	KubeletExtraConfig       userdata.Kubelet  `json:"kubeletExtraConfig"`
	MaxPodsPerNode           int32             `json:"maxPodsPerNode"`
	ClusterDNS               string            `json:"clusterDNS"`
	PreBootstrapCommands     []string          `json:"preBootstrapCommands"`
	OverrideBootstrapCommand string            `json:"overrideBootstrapCommand"`
	Bottlerocket             struct {
		EnableAdminContainer *bool   `json:"enableAdminContainer"`
		Settings             ignored `json:"settings"`
	} `json:"bottlerocket"`
}

func (l *loader) readClusterConfig(r *diag.Report, o *object) {
	if o.name() == "" {
		r.Warnf(o.at("kind"), diag.FieldMissing, "eksctl refuses a ClusterConfig with no metadata.name").Hint("name the cluster")
	}
	for _, list := range []string{"nodeGroups", "managedNodeGroups"} {
		items := o.root.Get(list)
		if !items.IsEmpty() && !items.Is(tree.List) {
			r.Errorf(o.file.At(items), diag.ValueInvalid, "%s must be a list, not %s", list, items.Kind).
				Hint("start each group with a dash")
		}
		for _, item := range items.Items() {
			if !item.Is(tree.Map) {
				r.Errorf(o.file.At(item), diag.ValueInvalid, "an item of %s must be a map, not %s", list, item.Kind).
					Hint("give it a name and its fields")
				continue
			}
			l.makers = append(l.makers, func() *Group { return readEksctlGroup(o, item, list == "managedNodeGroups") })
		}
	}
	l.hasForeign = true
}

// eksctlReader turns one item into the group that eksctl would make of it.
type eksctlReader struct {
	decoder
	*Group
	item      *tree.Node
	stored    eksctlGroup
	isManaged bool
	// hasOwnImage says that ami is an ID.
	hasOwnImage bool
}

func readEksctlGroup(config *object, item *tree.Node, isManaged bool) *Group {
	e := &eksctlReader{decoder: decoder{file: config.file}, item: item, isManaged: isManaged}
	e.Group = &Group{File: config.file.Name, eksctl: &eksctlSource{file: config.file, item: item}}
	e.stored = decodeKnown[eksctlGroup](&e.decoder, item)
	e.Name, e.hasOwnImage = cmp.Or(e.stored.Name, defaultName), strings.HasPrefix(item.Get("ami").String(), "ami-")
	e.Config = userdata.Config{
		Target: lo.Ternary(isManaged, userdata.EKSManaged, userdata.SelfManaged), Labels: e.stored.Labels, SyncTaints: true,
		Cluster: userdata.Cluster{Name: config.name(), KubernetesVersion: config.root.Get("metadata", "version").String()},
	}
	if slices.Contains([]string{"auto", "default", "latest"}, e.Config.Cluster.KubernetesVersion) {
		e.Config.Cluster.KubernetesVersion = ""
	}
	e.from(e.file, item)
	e.from(e.file, config.root.Get("metadata", "name"), "cluster", "name")
	e.from(e.file, config.root.Get("metadata", "version"), "cluster", "kubernetesVersion")
	e.from(e.file, item.Get("amiFamily"), "family")
	e.readFamily()
	e.readTaints()
	e.readKubelet()
	e.readCommands()
	e.readBottlerocket()
	e.readLaunch()
	e.read = append(e.read, e.file.Report(&e.Report)...)
	return e.Group
}

// decodeKnown decodes the fields that T has, and passes over the others.
func decodeKnown[T any](d *decoder, n *tree.Node) T {
	known := tree.NewMap()
	known.Children = lo.Filter(n.Entries(), func(entry *tree.Node, _ int) bool {
		return lo.HasKey(fieldsOf(reflect.TypeFor[T]()), entry.Key)
	})
	return decodeInto[T](d, "", known)
}

// refuse reports a field that eksctl does not take, if it is set.
func (e *eksctlReader) refuse(field *tree.Node, where, hint string) {
	if !field.IsEmpty() {
		e.Errorf(e.file.At(field), diag.FamilyUnsupported, "eksctl refuses %s %s", field.Key, where).Hint("%s", hint)
	}
}

// eksctlFamilies gives the family for each start of an amiFamily. Ubuntu's images have a bootstrap.sh, as AL2's do.
var eksctlFamilies = [][2]string{
	{"AmazonLinux2023", family.AL2023}, {"AmazonLinux2", family.AL2}, {"Ubuntu", family.AL2}, {"Bottlerocket", family.Bottlerocket},
	{"WindowsServer2019", family.Windows2019}, {"WindowsServer2022", family.Windows2022}, {"WindowsServer2025", family.Windows2025},
}

func (e *eksctlReader) readFamily() {
	name, at := e.stored.AMIFamily, e.file.At(cmp.Or(e.item.Get("amiFamily"), e.item))
	row, isKnown := lo.Find(eksctlFamilies, func(row [2]string) bool {
		return strings.EqualFold(name, row[0]) || (!strings.HasPrefix(row[0], "Amazon") && text.HasPrefixFold(name, row[0]))
	})
	switch override := e.stored.OverrideBootstrapCommand; {
	case isKnown:
	case manifest.HasVariable(name):
		row[1] = name
	case name != "":
		names := lo.Map(eksctlFamilies, func(row [2]string, _ int) string { return row[0] })
		e.Errorf(at, diag.FamilyInvalid, "eksctl has no amiFamily %q", diag.Short(name)).
			Hint("%s", diag.Suggest(name, names, "write AmazonLinux2023, for example"))
		row[1] = family.Default
	case override != "" && !nodeconfig.Is(override):
		e.Warnf(at, diag.FamilyInvalid,
			"this overrideBootstrapCommand is for AmazonLinux2, which only older releases of eksctl take by default").
			Hint("set amiFamily")
		row[1] = family.AL2
	default:
		row[1] = family.Default
	}
	e.Config.Family = userdata.Family(row[1])
}

// readTaints takes a list or, as older files have it, a map of key to value:Effect.
func (e *eksctlReader) readTaints() {
	taints := e.item.Get("taints")
	if !taints.Is(tree.Map) {
		e.Config.Taints = decodeInto[[]userdata.Taint](&e.decoder, "taints", taints)
	}
	for i, entry := range taints.Entries() {
		value, effect, hasValue := strings.Cut(entry.String(), ":")
		if !hasValue {
			value, effect = "", value
		}
		e.Config.Taints = append(e.Config.Taints, userdata.Taint{Key: entry.Key, Value: value, Effect: userdata.Effect(effect)})
		e.from(e.file, entry, "taints", strconv.Itoa(i))
	}
}

func (e *eksctlReader) readKubelet() {
	extra, f := e.item.Get("kubeletExtraConfig"), family.Of(e.Config.Family)
	e.Config.Kubelet = userdata.Kubelet{}
	switch {
	case e.isManaged:
		e.refuse(extra, "in a managed node group", "on AmazonLinux2023, give a NodeConfig as overrideBootstrapCommand")
	case f.IsGenerated() && f.Language != family.Shell:
		e.refuse(extra, "on "+f.Name, "remove it; Bottlerocket has bottlerocket.settings.kubernetes")
	default:
		maps.Copy(e.Config.Kubelet, e.stored.KubeletExtraConfig)
		for _, field := range strings.Fields("kind apiVersion address clusterDomain authentication authorization serverTLSBootstrap") {
			e.refuse(extra.Get(field), "in kubeletExtraConfig", "remove it: eksctl sets it itself")
		}
	}
	e.from(e.file, extra, "kubelet")
	if e.stored.MaxPodsPerNode != 0 {
		e.Config.Kubelet[kubelet.MaxPods] = e.stored.MaxPodsPerNode
		e.from(e.file, e.item.Get("maxPodsPerNode"), "kubelet", kubelet.MaxPods)
	}
	if e.stored.ClusterDNS != "" {
		e.Config.Kubelet[kubelet.ClusterDNS] = []string{e.stored.ClusterDNS}
		e.from(e.file, e.item.Get("clusterDNS"), "kubelet", kubelet.ClusterDNS)
	}
}

// addDocument adds a text of the file, after the first line that eksctl gives it.
func (e *eksctlReader) addDocument(firstLine string, node *tree.Node) {
	document := embedded(e.file, node)
	if firstLine != "" {
		document.Content, document.FirstLine = firstLine+document.Content, max(document.FirstLine-1, 0)
	}
	e.from(e.file, node, "userData", strconv.Itoa(len(e.Config.UserData)))
	e.Config.UserData = append(e.Config.UserData, document)
}

func (e *eksctlReader) readCommands() {
	commands, override, f := e.item.Get("preBootstrapCommands"), e.item.Get("overrideBootstrapCommand"), family.Of(e.Config.Family)
	if f.IsGenerated() && f.Language == "" {
		e.refuse(commands, "on "+f.Name, "use a bootstrap container, under bottlerocket.settings")
		e.refuse(override, "on "+f.Name, "use bottlerocket.settings")
		return
	}
	for _, command := range commands.Items() {
		e.addDocument(lo.Ternary(f.Language == family.Shell, "#!/bin/bash\n", ""), command)
	}
	switch {
	case override.IsEmpty() && e.hasOwnImage && f.HasBootstrapScript:
		e.Errorf(e.file.At(e.item.Get("ami")), diag.BootstrapMissing, "with an image of your own, eksctl needs overrideBootstrapCommand").
			Hint("add one that calls %s", archive.BootstrapScript)
	case override.IsEmpty():
	case !f.HasNodeadm:
		e.eksctl.override = override
	case nodeconfig.Is(override.Text):
		e.addDocument("", override)
	default:
		e.Errorf(e.file.At(override), diag.FormatWrong,
			"on AmazonLinux2023, eksctl reads overrideBootstrapCommand as a NodeConfig, and this is none").
			Hint("write a NodeConfig, and move commands to preBootstrapCommands")
	}
}

func (e *eksctlReader) readBottlerocket() {
	section := e.item.Get("bottlerocket")
	if family.Of(e.Config.Family).Route != family.BySettings {
		e.refuse(section, "unless amiFamily is Bottlerocket", "set amiFamily, or remove it")
		return
	}
	root := tree.NewMap()
	if settings := section.Get("settings"); !settings.IsEmpty() {
		root.Set("settings", settings.Clone())
		for key, field := range map[string]string{"node-labels": "labels", "node-taints": "taints", "max-pods": "maxPodsPerNode"} {
			e.refuse(settings.Get("kubernetes", key), "in bottlerocket.settings.kubernetes", "use the group's "+field)
		}
	}
	if admin := e.stored.Bottlerocket.EnableAdminContainer; admin != nil {
		root.Table("settings", "host-containers", "admin").Set("enabled", tree.NewBool(*admin))
	}
	if len(root.Children) > 0 {
		var toml strings.Builder
		root.TOML(&toml)
		e.from(e.file, section, "userData")
		e.Config.UserData = []userdata.Document{{Content: toml.String()}}
	}
}
