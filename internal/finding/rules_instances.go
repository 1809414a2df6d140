package finding

// The beginnings of the examples below.
const (
	poolWithClass = al2023Class + `
---
` + karpenterPool

	poolRequiring = poolWithClass + `
      requirements:`

	anyPool = poolRequiring + " []"

	bottlerocketClass = karpenterClass + `
  amiSelectorTerms: [{alias: bottlerocket@v1.50.0}]
  blockDeviceMappings:`
)

// instanceRules are about which instances a group can launch, and the image that they run.
var instanceRules = []Rule{
	{
		Code:  PoolEmpty,
		Title: "The NodePool can launch no instance type",
		Why: "Karpenter intersects the pool's requirements and labels, the class's family and image, `minValues`, the limits, and " +
			"what kubelet reserves. With no instance type left it skips the pool, and says so only in an event. Pods stay Pending.\n\n" +
			"It is an error if the settings contradict each other. If it follows from udgen's table of instance types it is a " +
			"warning, since EC2 may have added one that fits.",
		Remedy:  "Widen one of the settings that the message names.",
		SeeAlso: "instances.md#nodepools",
		Wrong: Example{YAML: poolRequiring + `
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6i, c6i]}`},
		Right: Example{YAML: poolRequiring + `
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6g, c6g]}`},
	},
	{
		Code:  RequirementValue,
		Title: "No instance has a requirement's value",
		Why: "The API server takes any value. Karpenter passes over one that no instance has, so the pool loses that choice, or " +
			"launches nothing if it was the only one. Case matters, and memory is in MiB.",
		Remedy:  "Write the value as Kubernetes and Karpenter spell it.",
		SeeAlso: "instances.md#nodepools",
		Wrong: Example{YAML: poolRequiring + `
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot, ON_DEMAND]}`},
		Right: Example{YAML: poolRequiring + `
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}`},
	},
	{
		Code:  RequirementKey,
		Title: "A requirement's key is nearly one of Karpenter's",
		Why: "Karpenter takes a key that it does not know for a label of your own. It puts that label on the node, and launches " +
			"any instance type.",
		Remedy: "Use the key that the hint names.",
		Wrong: Example{YAML: poolRequiring + `
        - {key: node.kubernetes.io/instance-family, operator: In, values: [m7i]}`},
		Right: Example{YAML: poolRequiring + `
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m7i]}`},
	},
	{
		Code:   PoolLimit,
		Title:  "A NodePool's limit is for a resource that no node has",
		Why:    "The pool never uses any of that resource, so it grows without limit.",
		Remedy: "Name the resource as a pod's `resources.requests` would.",
		Wrong: Example{YAML: anyPool + `
  limits: {gpu: 8}`},
		Right: Example{YAML: anyPool + `
  limits: {nvidia.com/gpu: 8}`},
	},
	{
		Code:  BudgetInvalid,
		Title: "Karpenter cannot parse a disruption budget's schedule",
		Why: "The API server takes any five words. While one budget does not parse, Karpenter neither consolidates the pool's " +
			"nodes nor replaces those that have drifted.",
		Remedy: "Write a cron schedule, in UTC. Sunday is 0 or SUN, and never 7.",
		Wrong: Example{YAML: anyPool + `
  disruption:
    consolidateAfter: 5m
    budgets: [{nodes: "0", schedule: "0 0 * * 6-7", duration: 24h}]`},
		Right: Example{YAML: anyPool + `
  disruption:
    consolidateAfter: 5m
    budgets: [{nodes: "0", schedule: "0 0 * * SAT,SUN", duration: 24h}]`},
	},
	{
		Code:  RootVolume,
		Title: "rootVolume is on Bottlerocket's system volume",
		Why: "`rootVolume` tells Karpenter which volume holds kubelet's directory. On Bottlerocket that is the data volume, " +
			"`/dev/xvdb`. With the small `/dev/xvda` in its place, Karpenter launches no node for a pod that requests more " +
			"ephemeral storage than that.",
		Remedy: "Remove `rootVolume`, or move it to `/dev/xvdb`.",
		Wrong: Example{YAML: bottlerocketClass + `
    - {deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}, rootVolume: true}
    - {deviceName: /dev/xvdb, ebs: {volumeSize: 80Gi}}`},
		Right: Example{YAML: bottlerocketClass + `
    - {deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}}
    - {deviceName: /dev/xvdb, ebs: {volumeSize: 80Gi}, rootVolume: true}`},
	},
	{
		Code:  InstanceTypeUnknown,
		Title: "udgen knows no such instance type",
		Why: "EC2 and EKS refuse a type that does not exist. This one is not in udgen's table, and its name is not that of a " +
			"recent generation, so it is probably misspelt or retired.",
		Remedy:  "Correct the name.",
		SeeAlso: "instances.md#the-table",
		Wrong: Example{YAML: al2023Group + `
launch:
  instanceTypes: [t3.4xlarge]`},
		Right: Example{YAML: al2023Group + `
launch:
  instanceTypes: [t3.2xlarge]`},
	},
	{
		Code:  PodAddresses,
		Title: "maxPods is more than the instance has IP addresses for",
		Why: "The VPC CNI gives each pod an address of one of the instance's network interfaces. The scheduler goes by `maxPods`, " +
			"so the pods beyond that stay in ContainerCreating with \"failed to assign an IP address\".\n\n" +
			"Prefix delegation, IPv6 and other CNIs lift the limit. udgen does not warn if any file at its paths mentions one of those.",
		Remedy:  "Lower `maxPods`, or turn on prefix delegation. If that is on and set up elsewhere, ignore this code.",
		SeeAlso: "instances.md#maxpods",
		Wrong: Example{YAML: al2023Group + `
kubelet: {maxPods: 110}
launch:
  instanceTypes: [t3.medium]`},
		Right: Example{YAML: al2023Group + `
kubelet: {maxPods: 17}
launch:
  instanceTypes: [t3.medium]`},
	},
	{
		Code:  VersionSkew,
		Title: "The nodes' kubelet is too new or too old for the cluster",
		Why: "Kubernetes supports a kubelet that is up to three minor versions older than the API server, and none that is newer. " +
			"An image that is chosen by its name or its SSM path keeps its kubelet when the cluster is upgraded, and so does a " +
			"managed node group with a version of its own.",
		Remedy:  "Name the image for the cluster's version, or raise the node group's version.",
		SeeAlso: "instances.md#images",
		Wrong: Example{YAML: al2023Group + `
cluster: {kubernetesVersion: "1.33"}
launch:
  ami: amazon-eks-node-al2023-x86_64-standard-1.34-v*`},
		Right: Example{YAML: al2023Group + `
cluster: {kubernetesVersion: "1.33"}
launch:
  ami: amazon-eks-node-al2023-x86_64-standard-1.33-v*`},
	},
	{
		Code:  ImageUnpinned,
		Title: "An alias at latest replaces nodes with no change of yours",
		Why: "Whenever AWS releases a new image, Karpenter drifts every node of the class, whatever `expireAfter` says. Only the " +
			"disruption budgets slow that down.",
		Remedy: "Pin a release, and change it when you choose to.",
		Wrong:  Example{YAML: al2023Class, Command: "udgen validate nodes.yaml --verbose"},
		Right: Example{Command: "udgen validate nodes.yaml --verbose", YAML: karpenterClass + `
  amiSelectorTerms: [{alias: al2023@v20251001}]`},
		NotesAreQuiet: true,
	},
}
