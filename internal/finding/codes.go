package finding

// Code identifies a kind of finding. Users match on it, so a code is never renamed. Each has one [Rule].
type Code = string

// Input files.
const (
	Syntax             Code = "syntax"
	Encoding           Code = "encoding"
	Limit              Code = "limit"
	FileUnreadable     Code = "file-unreadable"
	FileOutsideRoot    Code = "file-outside-root"
	FieldUnknown       Code = "field-unknown"
	FieldMissing       Code = "field-missing"
	ValueInvalid       Code = "value-invalid"
	KindUnsupported    Code = "kind-unsupported"
	KindSkipped        Code = "kind-skipped"
	ClassMissing       Code = "class-missing"
	Ambiguous          Code = "ambiguous"
	NoGroup            Code = "no-group"
	TemplateUnexpanded Code = "template-unexpanded"
	FileSkipped        Code = "file-skipped"
	ValueUnchecked     Code = "value-unchecked"
	ManifestRefused    Code = "manifest-refused"
	CodeUnknown        Code = "code-unknown"
	BuildFailed        Code = "build-failed"
	ManifestUnlisted   Code = "manifest-unlisted"
	IgnoreUnused       Code = "ignore-unused"
	VersionUnknown     Code = "version-unknown"
)

// Terraform source.
const (
	TerraformSyntax Code = "terraform-syntax"
	InputDropped    Code = "input-dropped"
	ModuleVersion   Code = "module-version"
)

// CloudFormation templates.
const (
	StackInvalid Code = "stack-invalid"
)

// eksctl's ClusterConfig.
const (
	EksctlRefused  Code = "eksctl-refused"
	EksctlIgnored  Code = "eksctl-ignored"
	EksctlOverride Code = "eksctl-override"
)

// Settings.
const (
	FamilyInvalid      Code = "family-invalid"
	FamilyUnsupported  Code = "family-unsupported"
	TargetUnsupported  Code = "target-unsupported"
	TargetChanged      Code = "target-changed"
	ClusterInvalid     Code = "cluster-invalid"
	ClusterIncomplete  Code = "cluster-incomplete"
	ClusterPlaceholder Code = "cluster-placeholder"
	ClusterStale       Code = "cluster-stale"
	LabelInvalid       Code = "label-invalid"
	LabelRestricted    Code = "label-restricted"
	LabelConflict      Code = "label-conflict"
	LabelWithheld      Code = "label-withheld"
	TaintInvalid       Code = "taint-invalid"
	TaintConflict      Code = "taint-conflict"
	TaintReserved      Code = "taint-reserved"
	StartupTaint       Code = "startup-taint"
	KubeletInvalid     Code = "kubelet-invalid"
	KubeletUnknown     Code = "kubelet-unknown"
	KubeletFlagInvalid Code = "kubelet-flag-invalid"
	KubeletRemoved     Code = "kubelet-removed"
	KubeletDefaultLost Code = "kubelet-default-lost"
	MaxPodsAuto        Code = "max-pods-auto"
	BootstrapArg       Code = "bootstrap-arg"
	Overridden         Code = "setting-overridden"
	DependsOnNode      Code = "depends-on-node"
	LabelIgnored       Code = "label-ignored"
	KubeletIgnored     Code = "kubelet-ignored"
	TooLarge           Code = "too-large"
	CertificateInvalid Code = "certificate-invalid"
	PlaceholderUnknown Code = "placeholder-unknown"
)

// The user's own user data.
const (
	FormatWrong          Code = "format-wrong"
	FormatAmbiguous      Code = "format-ambiguous"
	MIMEInvalid          Code = "mime-invalid"
	PartIgnored          Code = "part-ignored"
	PartUnchecked        Code = "part-unchecked"
	ShebangMissing       Code = "shebang-missing"
	ShellSyntax          Code = "shell-syntax"
	BootstrapCalled      Code = "bootstrap-called"
	BootstrapUnreachable Code = "bootstrap-unreachable"
	BootstrapMissing     Code = "bootstrap-missing"
	LostAtReboot         Code = "lost-at-reboot"
	KubeletEarly         Code = "kubelet-early"
	KubeletDropIn        Code = "kubelet-drop-in"
	AL2Path              Code = "al2-path"
	ScriptOrder          Code = "script-order"
	CloudConfigInvalid   Code = "cloud-config-invalid"
	CloudConfigUnknown   Code = "cloud-config-unknown"
	CloudConfigConflict  Code = "cloud-config-conflict"
	CloudConfigLost      Code = "cloud-config-lost"
	NodeConfigInvalid    Code = "nodeconfig-invalid"
	NodeConfigUnknown    Code = "nodeconfig-unknown"
	NodeConfigLost       Code = "nodeconfig-lost"
	ContainerdInvalid    Code = "containerd-invalid"
	ContainerdUnknown    Code = "containerd-unknown"
	BottlerocketIgnored  Code = "bottlerocket-ignored"
	BottlerocketInvalid  Code = "bottlerocket-invalid"
	BottlerocketCommand  Code = "bottlerocket-command"
	BottlerocketUnknown  Code = "bottlerocket-unknown"
	PowerShellInvalid    Code = "powershell-invalid"
	PowerShellPersist    Code = "powershell-persist"
	SettingHidden        Code = "setting-hidden"
	SettingNotFound      Code = "setting-not-found"
	KarpenterLoses       Code = "karpenter-loses"
	FailureIgnored       Code = "failure-ignored"
	KnownAtBoot          Code = "known-at-boot"
	SecretInUserData     Code = "secret-in-user-data"
	SecretInGolden       Code = "secret-in-golden"
	ProxyExemption       Code = "proxy-exemption"
)

// What scripts do to the node's files.
const (
	EditIgnored   Code = "edit-ignored"
	EditUnchecked Code = "edit-unchecked"
	FileBroken    Code = "file-broken"
	UnitInvalid   Code = "unit-invalid"
)

// Instance types and images.
const (
	PoolEmpty           Code = "pool-empty"
	RequirementValue    Code = "requirement-value"
	RequirementKey      Code = "requirement-key"
	PoolLimit           Code = "pool-limit"
	BudgetInvalid       Code = "budget-invalid"
	RootVolume          Code = "root-volume"
	InstanceTypeUnknown Code = "instance-type-unknown"
	PodAddresses        Code = "pod-addresses"
	VersionSkew         Code = "version-skew"
	ImageUnpinned       Code = "image-unpinned"
)

// Launching.
const (
	LaunchInvalid      Code = "launch-invalid"
	LaunchIncomplete   Code = "launch-incomplete"
	LaunchUnsupported  Code = "launch-unsupported"
	LaunchLeftOut      Code = "launch-left-out"
	LaunchNoMatch      Code = "launch-no-match"
	ImageChosen        Code = "image-chosen"
	ImageDeprecated    Code = "image-deprecated"
	ImageMismatch      Code = "image-mismatch"
	RequirementIgnored Code = "requirement-ignored"
	AccessEntry        Code = "access-entry"
	NotOwned           Code = "not-owned"
	EC2Warning         Code = "ec2-warning"
	DiskUnused         Code = "disk-unused"
	ProfileTemporary   Code = "profile-temporary"
	OtherVPC           Code = "other-vpc"
)

// Converting, and checking workloads against taints.
const (
	ConvertKept        Code = "convert-kept"
	ConvertMoved       Code = "convert-moved"
	ConvertNotPortable Code = "convert-not-portable"
	ConvertGateLost    Code = "convert-gate-lost"
	TolerationMissing  Code = "toleration-missing"
	TolerationDeadlock Code = "toleration-deadlock"
	NoWorkload         Code = "no-workload"
)
