package family

import (
	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/text"
)

// Codec is one family's package, as the merge sees it.
type Codec interface {
	// NewEncoder returns an encoder for one rendering.
	NewEncoder() Encoder
	// Recognizes reports whether some user data from any tool is in this codec's format.
	Recognizes(source Source) bool
	// Inspect reads it by the node's own rules, and corrects nothing.
	Inspect(r *finding.Report, source Source) *Inspection
}

// Encoder reads the user's documents, and then writes them out with the merged settings.
type Encoder interface {
	Read(r *finding.Report, input Input) Declared
	Write(r *finding.Report, plan Plan) Output
}

// Target says who will own the node.
type Target string

// The targets.
const (
	SelfManaged = "self-managed"
	Karpenter   = "karpenter"
	EKSManaged  = "eks-managed"
	EKSFragment = "eks-fragment"
)

// Targets lists every target. The first is the default.
var Targets = []string{SelfManaged, Karpenter, EKSManaged, EKSFragment}

// MaxSize is the most user data that EC2 takes, in bytes before base64.
const MaxSize = 16384

// Node is what is known of the node before any document is read.
type Node struct {
	Family *Family
	Target Target
	Minor  int // of Kubernetes; 0 if it is not known
	// Release is that of the image, if an alias pins it.
	Release string
	// Karpenter is the version that will launch the node, if that is known.
	Karpenter karpenterversion.Version
	// UserData is the text of the user's documents.
	UserData []string
	// HasUnknownFields is true if a hole may set kubelet fields that the settings do not show.
	HasUnknownFields bool
	// CgroupSwitch is set once the documents are read, if they put the node on cgroup v1.
	CgroupSwitch *CgroupSwitch
}

// Kubelet is what kubelet's rules need to know of the node.
func (n Node) Kubelet() kubelet.Node {
	node := n.Family.Kubelet
	node.Minor = n.Minor
	node.OS = n.Family.OS
	node.UserData = n.UserData
	node.HasUnknownFields = n.HasUnknownFields
	return node
}

// Document is one of the user's documents, ready to be read.
type Document struct {
	Raw  string
	Text string // unpacked, in UTF-8 with LF line ends
	At   finding.Place
	// Index is its position in the user's list.
	Index                 int
	Required, InContainer bool
}

// Input is what an encoder reads.
type Input struct {
	Node
	Documents []Document
	// Settings are the group's own kubelet settings, which win over those in the documents.
	Settings kubelet.Set
	// HasPostBootstrap is for the checks of Documents, which run before the plan has those scripts.
	HasPostBootstrap bool
	// PostBootstrap has those of them that can be read. They are checked when they are written.
	PostBootstrap []Document
	// HasUnknownDocument says that one more document is nothing but a hole, and so is not among Documents.
	HasUnknownDocument bool
}

// Declared is what user data says of the things that udgen has settings for.
type Declared struct {
	Cluster       Cluster
	Labels        []kubelet.Label
	Taints        []kubelet.Taint
	Config        kubelet.Set
	Flags         []kubelet.Flag
	InstanceStore finding.Value
	// HasUnknownFields is true if a hole may set kubelet fields that the settings do not show.
	HasUnknownFields bool
	// Later is what the user's scripts write into nodeadm's drop-in directory, if anything. It wins over all of the user data.
	// Its Taints are nil if it leaves them alone.
	Later *Declared
	// CgroupSwitch is nil unless the scripts put the node on cgroup v1.
	CgroupSwitch *CgroupSwitch
}

// Plan is the result of the merge: all that the user data must say. An encoder only reads it.
type Plan struct {
	Node
	Cluster Cluster
	Labels  []kubelet.Label // sorted by key
	Taints  []kubelet.Taint

	// Config goes into the family's config file or, for the DNS address, into its own option.
	Config kubelet.Set
	// Flags are those of kubeletFlags that udgen does not write in another way.
	Flags []kubelet.Flag
	// ConfigAsFlags follows Flags on the command line.
	ConfigAsFlags kubelet.Set
	// Effective is the configuration that kubelet ends up with, less the image's defaults.
	Effective kubelet.Set
	// TaintsAsFlag says that a flag of the user's would hide registerWithTaints.
	TaintsAsFlag bool

	BootstrapArgs []string
	InstanceStore string
	PostBootstrap []Document
	Setup         Setup
}

// Output is the user data that an encoder wrote.
type Output struct {
	Text  string
	Parts []*mime.Part // if it is an archive
}

// KubeletArguments are kubelet's extra arguments, labels and taints first.
func (p Plan) KubeletArguments(r *finding.Report, withTaints bool) []string {
	var arguments []string
	if len(p.Labels) > 0 {
		arguments = append(arguments, kubelet.LabelsArgument(p.Labels))
	}
	if withTaints && len(p.Taints) > 0 {
		arguments = append(arguments, kubelet.TaintsArgument(p.Taints))
	}

	for _, flag := range p.Flags {
		arguments = append(arguments, flag.Raw)
	}
	return append(arguments, p.Family.Quoting.Arguments(r, p.ConfigAsFlags)...)
}

// DNSAddresses is for the families whose bootstrap has an option for them.
func (p Plan) DNSAddresses() []string {
	if dns := p.Config.Get(kubelet.ClusterDNS); dns != nil {
		return dns.Value.Strings()
	}
	return nil
}

// RefuseInFragment reports what only the bootstrap call could pass on, which for
// a fragment is EKS's to write. A setting that is only a hole may be empty, and passes.
func (p Plan) RefuseInFragment(r *finding.Report) {
	const (
		setOnGroup  = "set it on the managed node group, or use the target eks-managed"
		nameAnImage = "use the target eks-managed, which names an image"
	)
	refuse := func(at finding.Place, what, hint string) {
		r.Errorf(at, finding.TargetUnsupported, "EKS writes the bootstrap call of a %s fragment, which does not support %s",
			p.Family, what).Hint("%s", hint)
	}

	for _, label := range p.Labels {
		refuse(label.At, "the label "+label.Key, setOnGroup)
	}
	for _, taint := range p.Taints {
		refuse(taint.At, "the taint "+taint.String(), setOnGroup)
	}
	for _, setting := range p.Config {
		refuse(setting.At, "the kubelet field "+setting.String(), nameAnImage)
	}
	for _, flag := range p.Flags {
		if !text.IsOnlyHoles(flag.Raw) {
			refuse(flag.At, "the kubelet flag --"+flag.Name, nameAnImage)
		}
	}

	refuseSetting := func(name string) { refuse(finding.Setting(name), name, nameAnImage) }
	if len(p.BootstrapArgs) > 0 {
		refuseSetting("bootstrapArgs")
	}
	if text.WithoutHoles(p.InstanceStore) != "" {
		refuseSetting("instanceStore")
	}
	if len(p.PostBootstrap) > 0 {
		refuseSetting("postBootstrap")
	}
	if len(p.Setup.MetadataLabels) > 0 {
		refuseSetting("metadataLabels")
	}
}
