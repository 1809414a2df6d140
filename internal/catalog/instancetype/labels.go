package instancetype

// The labels whose values come with the instance type.
const (
	NameLabel         = "node.kubernetes.io/instance-type"
	ArchLabel         = "kubernetes.io/arch"
	CapacityTypeLabel = "karpenter.sh/capacity-type"

	// LabelPrefix starts the keys of all the others.
	LabelPrefix = "karpenter.k8s.aws/instance-"

	FamilyLabel     = LabelPrefix + "family"
	SizeLabel       = LabelPrefix + "size"
	CategoryLabel   = LabelPrefix + "category"
	GenerationLabel = LabelPrefix + "generation"
	FlexLabel       = LabelPrefix + "capability-flex"

	CPULabel        = LabelPrefix + "cpu"
	CPUMakerLabel   = LabelPrefix + "cpu-manufacturer"
	MemoryLabel     = LabelPrefix + "memory"
	HypervisorLabel = LabelPrefix + "hypervisor"
	LocalNVMeLabel  = LabelPrefix + "local-nvme"
	EncryptionLabel = LabelPrefix + "encryption-in-transit-supported"

	GPUNameLabel   = LabelPrefix + "gpu-name"
	GPUMakerLabel  = LabelPrefix + "gpu-manufacturer"
	GPUCountLabel  = LabelPrefix + "gpu-count"
	GPUMemoryLabel = LabelPrefix + "gpu-memory"

	AcceleratorNameLabel  = LabelPrefix + "accelerator-name"
	AcceleratorMakerLabel = LabelPrefix + "accelerator-manufacturer"
	AcceleratorCountLabel = LabelPrefix + "accelerator-count"

	ClockSpeedLabel       = LabelPrefix + "cpu-sustained-clock-speed-mhz"
	EBSBandwidthLabel     = LabelPrefix + "ebs-bandwidth"
	NetworkBandwidthLabel = LabelPrefix + "network-bandwidth"
)

// The columns that are no labels.
const (
	// Pods is how many the VPC CNI has addresses for, without prefix delegation.
	Pods                 = "pods"
	NetworkCards         = "network-cards"
	EFAs                 = "efas"
	NestedVirtualization = "nested-virtualization"
	NitroEnclaves        = "nitro-enclaves"
)

// The values of [ArchLabel].
const (
	AMD64 = "amd64"
	ARM64 = "arm64"
)

// What a cell of the data file holds in the place of a value. No label can have any of these.
const (
	// Absent is for a type without the label.
	Absent = "-"
	// Undescribed is for a type of which the table has only the name and the network.
	Undescribed = "?"
	// Empty is the empty value.
	Empty = `""`
)

// Stored are the columns of the data file, in order.
var Stored = []string{
	NameLabel, ArchLabel, CapacityTypeLabel, CPULabel, MemoryLabel, CPUMakerLabel, ClockSpeedLabel, HypervisorLabel, LocalNVMeLabel,
	EBSBandwidthLabel, NetworkBandwidthLabel, EncryptionLabel, GPUNameLabel, GPUMakerLabel, GPUCountLabel, GPUMemoryLabel,
	AcceleratorNameLabel, AcceleratorMakerLabel, AcceleratorCountLabel, Pods, NetworkCards, EFAs, NestedVirtualization, NitroEnclaves,
}

// derived are the columns that a type's name gives.
var derived = []string{FamilyLabel, SizeLabel, CategoryLabel, GenerationLabel, FlexLabel}
