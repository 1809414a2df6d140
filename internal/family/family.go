// Package family holds the one table of image families, and the values that
// cross between the merge and a family's own package: what the user's documents
// declare, the plan that an encoder writes, and what an inspector finds.
package family

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// The names of the families, as users write them.
const (
	AL2          = "AL2"
	AL2023       = "AL2023"
	Bottlerocket = "Bottlerocket"
	Windows2019  = "Windows2019"
	Windows2022  = "Windows2022"
	Windows2025  = "Windows2025"
	Custom       = "Custom"

	// Default is assumed where a check needs some family and none is known.
	Default = AL2023
)

// Family is what one kind of image can do.
type Family struct {
	Name string
	// Codec is the folder of the package that reads and writes its user data.
	// It is empty where the user's bytes are passed on unchanged.
	Codec string
	// ShortName also selects it, and names it where user data cannot tell the releases apart.
	ShortName string
	OS        string // as in the label kubernetes.io/os; empty if it is not known

	Reads []Kind
	// Takes is Reads in the words of a message.
	Takes string
	// Language is that of the scripts that it runs, if it runs any.
	Language Language

	Route   Route
	Quoting kubelet.Quoting
	Kubelet kubelet.Node

	InstanceStores []string
	Disks          []Disk
	// FirstMinor and LastMinor are the Kubernetes versions that have images; 0 is no bound.
	FirstMinor, LastMinor int
	// OnlyLatest is set where an alias cannot pin a release, and DatedReleases where one is named by its day.
	OnlyLatest, DatedReleases bool

	// Gzip is set where the node unpacks its user data, and the others where it supports the setting of that name.
	Gzip, IPv6, BootstrapArgs, PostBootstrap bool
	// NetworkSetup is set where udgen can set up a proxy, trusted CAs and registry mirrors.
	NetworkSetup bool
	// MetadataLabels and BootstrapContainers are set where the settings of those names are supported.
	MetadataLabels, BootstrapContainers bool
	// NeedsCIDR is set where the node must have the service CIDR, even if it has the DNS address.
	NeedsCIDR bool
	// LacksCIDR is set where there is no setting for the service CIDR, so that the DNS address decides the IP family.
	LacksCIDR bool
	// DerivesDNS is set where the node works out the DNS address from the service CIDR.
	DerivesDNS bool
	// HasBootstrapScript is set where a script among the user's calls /etc/eks/bootstrap.sh.
	HasBootstrapScript bool
	// HasNodeadm is set where nodeadm reads the user data beside cloud-init.
	HasNodeadm bool
	// OldCloudInit is version 19, and OldLaunchAgent is EC2Launch v1.
	OldCloudInit, OldLaunchAgent bool
}

// Language is a language of scripts.
type Language string

// The languages. Shell stands for anything that starts with #!.
const (
	Shell      Language = "shell"
	PowerShell Language = "powershell"
)

// Route is the way in which kubelet's settings reach a node.
type Route uint8

// The routes.
const (
	// ByFlags is kubelet's command line alone.
	ByFlags Route = iota
	// ByConfigAndFlags is kubelet's config file, and its command line too.
	ByConfigAndFlags
	// BySettings is the image's own settings, from which it writes both.
	BySettings
)

// The layouts of an instance's local disks.
const (
	RAID0  = "raid0"
	RAID10 = "raid10"
	Mount  = "mount"
)

// Disk is a default volume.
type Disk struct {
	Device string
	GiB    int32
}

// RootDevices are the names that images give their root volume.
var RootDevices = []string{"/dev/xvda", "/dev/sda1"}

// WarnOfOtherRoot is for a mapping that has one of those names, where the root of a family or an image has another.
func WarnOfOtherRoot(r *finding.Report, at finding.Place, owner, root string) {
	r.Warnf(at, finding.DiskUnused, "the root of %s is %s, so this adds a second disk and leaves the root as it is", owner, root).
		Hint("write deviceName: %s", root)
}

// InstanceStores lists every layout.
var InstanceStores = []string{RAID0, RAID10, Mount}

// All is the table.
var All = []*Family{
	{
		Name:     AL2,
		Codec:    "al2",
		OS:       "linux",
		Reads:    []Kind{KindCloudInit, KindMIME},
		Takes:    "scripts, cloud-config and MIME archives",
		Language: Shell,

		Route:   ByFlags,
		Quoting: kubelet.SystemdQuoted,
		Kubelet: kubelet.Node{ReservedCgroups: true, CgroupV1: true},

		InstanceStores: InstanceStores,
		Disks:          []Disk{{Device: "/dev/xvda", GiB: 20}},
		LastMinor:      32,
		DatedReleases:  true,

		Gzip:               true,
		IPv6:               true,
		BootstrapArgs:      true,
		PostBootstrap:      true,
		NetworkSetup:       true,
		MetadataLabels:     true,
		DerivesDNS:         true,
		HasBootstrapScript: true,
		OldCloudInit:       true,
	},
	{
		Name:     AL2023,
		Codec:    "al2023",
		OS:       "linux",
		Reads:    []Kind{KindCloudInit, KindMIME, KindNodeConfig},
		Takes:    "scripts, cloud-config, NodeConfig and MIME archives",
		Language: Shell,

		Route:   ByConfigAndFlags,
		Quoting: kubelet.Systemd,
		Kubelet: kubelet.Node{ReservedCgroups: true, Nodeadm: true},

		InstanceStores: InstanceStores,
		Disks:          []Disk{{Device: "/dev/xvda", GiB: 20}},
		DatedReleases:  true,

		Gzip:           true,
		IPv6:           true,
		PostBootstrap:  true,
		NetworkSetup:   true,
		MetadataLabels: true,
		NeedsCIDR:      true,
		DerivesDNS:     true,
		HasNodeadm:     true,
	},
	{
		Name:  Bottlerocket,
		Codec: "bottlerocket",
		OS:    "linux",
		Reads: []Kind{KindTOML},
		Takes: "one TOML document with a settings table",

		Route:   BySettings,
		Kubelet: kubelet.Node{ReservedCgroups: true, ImageWritesConfig: true},

		InstanceStores: []string{RAID0},
		Disks:          []Disk{{Device: "/dev/xvda", GiB: 4}, {Device: "/dev/xvdb", GiB: 20}},

		Gzip:                true,
		IPv6:                true,
		NetworkSetup:        true,
		BootstrapContainers: true,
		LacksCIDR:           true,
	},
	windows(Family{Name: Windows2019, OldLaunchAgent: true}),
	windows(Family{Name: Windows2022, ShortName: "Windows"}),
	windows(Family{Name: Windows2025, FirstMinor: 35}),
	{Name: Custom, InstanceStores: InstanceStores, IPv6: true, BootstrapArgs: true},
}

// windows adds what the releases of Windows share.
func windows(f Family) *Family {
	f.Codec = "windows"
	f.OS = "windows"
	f.Takes = "PowerShell"
	f.Language = PowerShell
	f.Reads = []Kind{KindTagged}
	if !f.OldLaunchAgent {
		f.Reads = append(f.Reads, KindLaunchYAML)
	}

	f.Route = ByFlags
	f.Quoting = kubelet.Windows

	f.Disks = []Disk{{Device: "/dev/sda1", GiB: 50}}
	f.OnlyLatest = true

	f.BootstrapArgs = true
	f.PostBootstrap = true
	f.MetadataLabels = true
	return &f
}

// Of finds a family by its name, in any case. For an unknown name it returns
// a family with no name and no abilities.
func Of[Name ~string](name Name) *Family {
	if name == "" {
		return &Family{}
	}

	for _, f := range All {
		if strings.EqualFold(string(name), f.Name) || strings.EqualFold(string(name), f.ShortName) {
			return f
		}
	}
	return &Family{}
}

// Names lists every family.
func Names() []string { return lo.Map(All, func(f *Family, _ int) string { return f.Name }) }

// GeneratedNames lists the families whose bootstrap udgen writes, and of which EKS has images.
func GeneratedNames() []string {
	return lo.FilterMap(All, func(f *Family, _ int) (string, bool) { return f.Name, f.IsGenerated() })
}

func (f *Family) String() string { return f.Name }

// IsGenerated reports whether udgen writes the family's bootstrap.
func (f *Family) IsGenerated() bool { return f.Codec != "" }

// PassesThrough reports whether the user's bytes reach the node unchanged.
func (f *Family) PassesThrough() bool { return f.Name != "" && f.Codec == "" }

// HasImageFor reports whether EKS has an image for a minor version of Kubernetes.
func (f *Family) HasImageFor(minor int) bool {
	return minor >= f.FirstMinor && !f.EndsBefore(minor)
}

// EndsBefore reports whether EKS's last image is for an earlier minor version of Kubernetes.
func (f *Family) EndsBefore(minor int) bool { return f.LastMinor != 0 && minor > f.LastMinor }

// WarnOfEnd is for nodes on a later version, which may have an older image or one of the user's own.
func (f *Family) WarnOfEnd(r *finding.Report, at finding.Place) {
	r.Warnf(at, finding.FamilyUnsupported, "EKS has no %s images after Kubernetes 1.%d", f, f.LastMinor).
		Hint("migrate with udgen convert --to AL2023")
}

// Unsupported reports a setting that the family has no way to pass on.
func (f *Family) Unsupported(r *finding.Report, at finding.Place, setting string) *finding.Finding {
	return r.Errorf(at, finding.FamilyUnsupported, "%s does not support %s", f, setting)
}

// DoesNotRead reports a document of the wrong kind.
func (f *Family) DoesNotRead(r *finding.Report, at finding.Place, found Kind) *finding.Finding {
	reported := r.Errorf(at, finding.FormatWrong, "this is %s, which %s does not read: it takes %s", found, f, f.Takes)
	reported.Hint("check the family; udgen convert --to %s carries over what it can", f)
	return reported
}
