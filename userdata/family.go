package userdata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// Family is a kind of machine image, and so a format of user data.
type Family string

// The families. Custom passes the user's bytes on unchanged.
const (
	AL2          Family = "AL2"
	AL2023       Family = "AL2023"
	Bottlerocket Family = "Bottlerocket"
	Windows2019  Family = "Windows2019"
	Windows2022  Family = "Windows2022"
	Windows2025  Family = "Windows2025"
	Custom       Family = "Custom"
)

// ParseFamily reads a family's name in any case. Windows means Windows2022.
func ParseFamily(name string) (Family, error) {
	if strings.EqualFold(name, "Windows") {
		return Windows2022, nil
	}
	for i := range families {
		if len(name) == len(families[i].name) && strings.EqualFold(name, string(families[i].name)) {
			return families[i].name, nil
		}
	}
	return "", fmt.Errorf("unknown family %q: use AL2, AL2023, Bottlerocket, Windows2019, Windows2022, Windows2025 or Custom", text.Short(name))
}

// IsWindows reports whether f is one of the Windows families.
func (f Family) IsWindows() bool { return strings.HasPrefix(string(f), "Windows") }

// encoder is one family's format. A new one serves each call of Render.
type encoder interface {
	// read takes in the user's documents, and notes what they declare.
	read(j *job)
	// write returns the user data, once the settings are merged.
	write(j *job) string
}

// kubeletRoute is the way in which kubelet's settings reach a family's nodes.
type kubeletRoute uint8

const (
	byFlags kubeletRoute = iota
	byConfigAndFlags
	bySettings
)

// abilities is what a family can carry.
type abilities struct {
	name       Family
	newEncoder func() encoder
	route      kubeletRoute
	quoting    kubelet.Quoting
	node       kubelet.Node
	stores     []InstanceStore
	// The Kubernetes minor versions that have images; 0 is no bound.
	firstMinor, lastMinor int

	gzip, ipv6, bootstrapArgs, postBootstrap bool
	// needsCIDR is set where the DNS address cannot stand in for the service CIDR.
	needsCIDR bool
}

func windowsRow(name Family, firstMinor int) abilities {
	return abilities{
		name: name, newEncoder: func() encoder { return new(windows) }, quoting: kubelet.Windows,
		firstMinor: firstMinor, bootstrapArgs: true, postBootstrap: true,
	}
}

var families = []abilities{
	{
		name: AL2, newEncoder: func() encoder { return new(al2) }, quoting: kubelet.SystemdQuoted,
		node: kubelet.Node{ReservedCgroups: true}, stores: []InstanceStore{RAID0, RAID10, Mount}, lastMinor: 32,
		gzip: true, ipv6: true, bootstrapArgs: true, postBootstrap: true,
	},
	{
		name: AL2023, newEncoder: func() encoder { return new(al2023) }, route: byConfigAndFlags,
		node: kubelet.Node{ReservedCgroups: true, Nodeadm: true}, stores: []InstanceStore{RAID0, RAID10, Mount},
		gzip: true, ipv6: true, postBootstrap: true, needsCIDR: true,
	},
	{
		name: Bottlerocket, newEncoder: func() encoder { return new(bottlerocketEncoder) }, route: bySettings,
		node: kubelet.Node{ReservedCgroups: true}, stores: []InstanceStore{RAID0}, gzip: true, ipv6: true,
	},
	windowsRow(Windows2019, 0),
	windowsRow(Windows2022, 0),
	windowsRow(Windows2025, 35),
	{name: Custom, stores: []InstanceStore{RAID0, RAID10, Mount}, ipv6: true, bootstrapArgs: true},
}

func abilitiesOf(family Family) *abilities {
	return &families[slices.IndexFunc(families, func(row abilities) bool { return row.name == family })]
}
