package losses

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

const taintsInPool = "set the taints in the NodePool"

// CheckNodeConfigs sees the user's NodeConfigs, and all their flags.
func CheckNodeConfigs(r *finding.Report, configs []*nodeconfig.Config, flags []kubelet.Flag) {
	for _, config := range configs {
		if len(config.Taints) > 0 {
			Loses(r, config.Taints[0].At, "replaces registerWithTaints with its own list", taintsInPool)
		}
	}

	for _, flag := range flags {
		if flag.Name == kubelet.TaintsFlag {
			Loses(r, flag.At, "sets its taints in registerWithTaints, which this flag hides", taintsInPool)
		}
	}
}

// bottlerocketKeys are the keys of settings.kubernetes that survive Karpenter's decoding.
var bottlerocketKeys = strings.Fields(`allowed-unsafe-sysctls api-server cloud-provider cluster-certificate cluster-dns-ip cluster-domain
	cluster-name container-log-max-files container-log-max-size container-log-max-workers container-log-monitor-interval
	cpu-cfs-quota-enforced cpu-manager-policy cpu-manager-policy-options cpu-manager-reconcile-period credential-providers
	device-ownership-from-security-context event-burst event-qps eviction-hard eviction-max-pod-grace-period eviction-soft
	eviction-soft-grace-period hostname-override-source ids-per-pod image-gc-high-threshold-percent image-gc-low-threshold-percent
	kube-api-burst kube-api-qps kube-reserved log-level max-pods memory-manager-policy pod-pids-limit registry-burst registry-qps
	seccomp-default server-tls-bootstrap shutdown-grace-period shutdown-grace-period-for-critical-pods single-process-oom-kill
	static-pods system-reserved topology-manager-policy topology-manager-policy-options topology-manager-scope`)

// laterBottlerocketKeys survive from some version on. Those of 1.16 are from its release notes.
var laterBottlerocketKeys = map[string]karpenterversion.Version{
	"memory-manager-reserved-memory": karpenterversion.V1_15,
	"memory-swap-behavior":           karpenterversion.V1_16,
	"memory-reservation-policy":      karpenterversion.V1_16,
	"memory-throttling-factor":       karpenterversion.V1_16,
}

// CheckTOML sees one of the user's documents for Bottlerocket, and the class's kubelet settings.
func CheckTOML(r *finding.Report, version karpenterversion.Version, d *brsettings.Document, settings kubelet.Set) {
	for _, entry := range d.Kubernetes().Entries() {
		checkBottlerocketKey(r, version, entry.In(d.At), entry)
	}

	if len(d.Taints) > 0 {
		Loses(r, d.Taints[0].At, "discards the node-taints table", taintsInPool)
	}

	for _, setting := range d.Kubelet {
		isInReplacedTable := setting.Entry != "" && settings.First(setting.Field) != nil
		if !isInReplacedTable || settings.Find(setting.Key) != nil {
			continue
		}

		if !r.Unchecked(setting.At, append(entriesOf(settings, setting.Field), setting.Entry)...) {
			Loses(r, setting.At, "replaces this whole table with kubelet."+setting.Field,
				"set "+setting.String()+" in the EC2NodeClass's kubelet too")
		}
	}
}

func checkBottlerocketKey(r *finding.Report, version karpenterversion.Version, at finding.Place, entry *tree.Node) {
	keptFrom, isLater := laterBottlerocketKeys[entry.Key]

	switch {
	case text.HasHole(entry.Key):
		r.Unchecked(at, entry.Key)
	case isLater && version < keptFrom:
		Loses(r, at, "keeps settings.kubernetes."+entry.Key+" only from "+keptFrom.String()+" on",
			onceUpgraded(version, keptFrom)+"set it with apiclient in settings.bootstrap-commands")
	case !isLater && !slices.Contains(bottlerocketKeys, entry.Key):
		remedy := "set it with apiclient in settings.bootstrap-commands"
		if !brsettings.IsKubernetesKey(entry.Key) {
			remedy = "check its name first; if Bottlerocket has it, " + remedy
		}
		Loses(r, at, "drops settings.kubernetes."+entry.Key+", which it does not know", remedy)
	case entry.Key == "cluster-dns-ip" && entry.Kind == tree.List:
		Loses(r, at, "cannot read a list here, and launches no node", "give one address, in kubelet.clusterDNS")
	case strings.HasPrefix(entry.Key, "image-gc-") && entry.Kind == tree.Int:
		Loses(r, at, "cannot read an integer here, and launches no node", "quote the number")
	}
}

// onceUpgraded starts a remedy for what a later version keeps.
func onceUpgraded(version, keptFrom karpenterversion.Version) string {
	if version == karpenterversion.None {
		return "if you run " + keptFrom.String() + " or later, say so with --karpenter-version; else "
	}
	return "upgrade Karpenter, or "
}

// entriesOf lists the keys that are set in a field that is a map.
func entriesOf(settings kubelet.Set, field string) []string {
	var entries []string
	for _, setting := range settings {
		if setting.Field == field {
			entries = append(entries, setting.Entry)
		}
	}
	return entries
}

// kubeletFields are those that an EC2NodeClass has for every family, and in every version.
var kubeletFields = strings.Fields(`clusterDNS maxPods podsPerCore systemReserved kubeReserved evictionHard evictionSoft
	evictionSoftGracePeriod evictionMaxPodGracePeriod imageGCHighThresholdPercent imageGCLowThresholdPercent cpuCFSQuota`)

// HasKubeletField reports whether an EC2NodeClass's kubelet has a field, whatever the family and the version.
func HasKubeletField(field string) bool { return slices.Contains(kubeletFields, field) }

// CheckSettings sees the class's kubelet settings, those that its user data declares, and the service CIDR.
func CheckSettings(r *finding.Report, node family.Node, settings, declared kubelet.Set, cidr finding.Value) {
	for _, field := range []string{kubelet.MaxPods, kubelet.ClusterDNS} {
		if own := declared.Get(field); own != nil {
			Loses(r, own.At, "always overwrites "+field+" in user data", "set it in the EC2NodeClass's kubelet")
		}
	}

	dns := settings.Get(kubelet.ClusterDNS)
	hasSeveralAddresses := dns != nil && len(dns.Value.Children) > 1
	if hasSeveralAddresses && !node.Family.HasNodeadm {
		Loses(r, dns.At, "passes on only the first DNS address", "keep one: from 1.15 on, Karpenter refuses the class")
	}

	if node.Family.OS == "windows" {
		checkWindowsCIDR(r, cidr)
	}

	for _, setting := range settings {
		if !HasKubeletField(setting.Field) && !r.Unchecked(setting.At, setting.Field) {
			checkOtherKubeletField(r, node, setting)
		}
	}
}

func checkOtherKubeletField(r *finding.Report, node family.Node, setting *kubelet.Setting) {
	const passedOnFrom = karpenterversion.V1_15

	switch {
	case !node.Family.HasNodeadm:
		Loses(r, setting.At, "has no kubelet field "+setting.Field+" for "+node.Family.Name,
			"set it in userData, or use AL2023: from 1.15 on, Karpenter refuses the class")
	case node.Karpenter < passedOnFrom:
		Loses(r, setting.At, "before 1.15 has no kubelet field "+setting.Field,
			onceUpgraded(node.Karpenter, passedOnFrom)+"set it in a NodeConfig in userData")
	}
}

func checkWindowsCIDR(r *finding.Report, cidr finding.Value) {
	isGuessedRight := slices.Contains([]string{"", "10.100.0.0/16", "172.20.0.0/16"}, cidr.Text)
	if !isGuessedRight && !r.Unchecked(cidr.At, cidr.Text) {
		Loses(r, cidr.At, "does not pass the service CIDR to Windows, which then guesses it",
			"set the machine variable SERVICE_IPV4_CIDR in userData")
	}
}
