// Package wellknown names the labels and taints that Karpenter and the usual agents set or remove.
package wellknown

// Labels.
const (
	DoNotSyncLabel = "karpenter.sh/do-not-sync-taints"
	PoolLabel      = "karpenter.sh/nodepool"
	ClassLabel     = "karpenter.k8s.aws/ec2nodeclass"
	CapacityLabel  = "karpenter.sh/capacity-type"
)

// Taints. Before its v1 API, Karpenter used OldDisruptedTaint.
const (
	UnregisteredTaint = "karpenter.sh/unregistered"
	DisruptedTaint    = "karpenter.sh/disrupted"
	OldDisruptedTaint = "karpenter.sh/disruption"
)

// Domains are the prefixes of Karpenter's labels and tags.
var Domains = []string{"karpenter.sh", "karpenter.k8s.aws"}
