package karpenter

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/bottlerocket"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Under the target karpenter, the controller and not udgen writes what the node
// gets. This file warns of what Karpenter v1.14 would do to the same input.

// Loses warns of one thing that Karpenter would drop or mangle.
func Loses(r *diag.Report, at diag.Place, what, remedy string) {
	r.Warnf(at, diag.KarpenterLoses, "Karpenter %s", what).Hint("%s", remedy)
}

// CheckPart sees a part before udgen has corrected it.
func CheckPart(r *diag.Report, f *family.Family, p *mime.Part, inArchive bool) {
	const wrap = "wrap it in a MIME archive, as a part of its own type"
	marked, encoded := cloudinit.Intended(p.Body), p.BodyAt.Pinned
	isNodeConfig := marked == "" && nodeconfig.Is(p.Body)
	switch {
	case inArchive && f.HasNodeadm && p.Nested && p.Type == nodeconfig.MediaType:
		Loses(r, p.At, "keeps the archive nested, and nodeadm does not look inside it", "move the NodeConfig to the outer archive")
	case inArchive && f.HasNodeadm && !p.Nested && p.Type != nodeconfig.MediaType &&
		strings.EqualFold(p.Header("Content-Transfer-Encoding"), "base64"):
		Loses(r, p.At, "drops the Content-Transfer-Encoding header, so this part stays base64 and never runs",
			"give the part as plain ASCII text")
	case inArchive && f.HasNodeadm && p.Header("Merge-Type")+p.Header("X-Merge-Type") != "":
		Loses(r, p.At, "drops the Merge-Type header", "use the key merge_how inside the cloud-config")
	case inArchive && isNodeConfig && p.Type != nodeconfig.MediaType:
		Loses(r, p.At, "keeps this part's type, and nodeadm skips it", "set Content-Type: "+nodeconfig.MediaType)
	case inArchive || isNodeConfig:
	case f.HasNodeadm && parsesAsMap(p.Body):
		Loses(r, p.At, "takes this for a NodeConfig because it parses as YAML, so it never runs and nodeadm stops", wrap)
	case marked != "" && marked != cloudinit.Script && f.HasBootstrapScript:
		Loses(r, p.At, "labels this as a shell script", wrap)
	}
	if isScript := marked == cloudinit.Script ||
		(marked == "" && !isNodeConfig && (!inArchive || p.Type == cloudinit.Script)); isScript && !strings.HasPrefix(p.Body, "#!") {
		Loses(r, p.BodyAt, "passes on a script whose first bytes are not #!, which cannot be executed",
			"make #!/bin/bash its very first line")
	}
	if offset := cloudinit.FirstMangled(p.Body); offset >= 0 && !encoded && !isNodeConfig {
		Loses(r, p.BodyAt.At(text.Position(p.Body, offset)), "passes characters outside ASCII on unencoded, and cloud-init mangles them",
			`write them as escapes, such as $'\u00e9'`)
	}
	if offset := strings.Index(p.Body, "\n--"+mime.Boundary); offset >= 0 && !encoded {
		Loses(r, p.BodyAt.At(text.Position(p.Body, offset+1)), "uses --// as its boundary, which cuts this part here",
			"indent the line, or build it at run time")
	}
}

func parsesAsMap(body string) bool {
	var asMap map[string]yaml.Node
	return yaml.Unmarshal([]byte(body), &asMap) == nil
}

// NamedPart is a part, with the name that cloud-init would give it.
type NamedPart struct {
	*mime.Part
	Name string
}

// CheckDocument sees a document, its archive if it is one, and its parts.
func CheckDocument(r *diag.Report, f *family.Family, d family.Document, archive *mime.Archive, parts []NamedPart) {
	switch {
	case strings.HasPrefix(d.Raw, text.BOM):
		Loses(r, d.At, "keeps the byte order mark, which hides the first line", "save the text without one")
	case archive == nil:
	case !mime.Is(d.Text):
		Loses(r, d.At, "cannot read an archive that starts with white space", "make MIME-Version its very first line")
	case archive.Unclosed != nil && !archive.EndsOpen:
		Loses(r, *archive.Unclosed, "cannot read an archive with no closing boundary", "end it with the boundary followed by --")
	}
	bootstrap := cloudinit.ScriptName("", len(parts)+1)
	var previous string
	for _, p := range parts {
		switch {
		case f.HasBootstrapScript && p.Type == cloudinit.Config && archive != nil &&
			strings.Contains(p.Body, "\n"+cloudinit.RunCommands+":"):
			Loses(r, p.At, "leaves runcmd to run after the bootstrap", "move the commands to a script")
		case !cloudinit.RunsAsScript(p.Type, p.Body):
			continue
		case f.HasBootstrapScript && p.Filename() != "" && p.Name >= bootstrap:
			Loses(r, p.At, "keeps this filename, which makes the script run after the bootstrap",
				"remove the filename, or start it with a digit")
		case f.HasNodeadm && p.Name < previous:
			Loses(r, p.At, "drops the filenames, which changes the order of the scripts",
				"put the parts in the order in which they must run")
		}
		previous = p.Name
	}
}

// CheckNodeConfigs sees the user's NodeConfigs, and all their flags.
func CheckNodeConfigs(r *diag.Report, configs []*nodeconfig.Config, flags []kubelet.Flag) {
	const inPool = "set the taints in the NodePool"
	for _, config := range configs {
		if len(config.Taints) > 0 {
			Loses(r, config.Taints[0].At, "replaces registerWithTaints with its own list", inPool)
		}
	}
	for _, flag := range flags {
		if flag.Name == kubelet.TaintsFlag {
			Loses(r, flag.At, "sets its taints in registerWithTaints, which this flag hides", inPool)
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

// CheckTOML sees one of the user's documents for Bottlerocket, and the class's kubelet settings.
func CheckTOML(r *diag.Report, d *bottlerocket.Document, settings kubelet.Set) {
	for _, entry := range d.Kubernetes().Entries() {
		switch at := entry.In(d.At); {
		case !slices.Contains(bottlerocketKeys, entry.Key):
			Loses(r, at, "drops settings.kubernetes."+entry.Key+", which it does not know",
				"set it with apiclient in settings.bootstrap-commands")
		case entry.Key == "cluster-dns-ip" && entry.Kind == tree.List:
			Loses(r, at, "cannot read a list here, and launches no node", "give one address, in kubelet.clusterDNS")
		case strings.HasPrefix(entry.Key, "image-gc-") && entry.Kind == tree.Int:
			Loses(r, at, "cannot read an integer here, and launches no node", "quote the number")
		}
	}
	if len(d.Taints) > 0 {
		Loses(r, d.Taints[0].At, "discards the node-taints table", "set the taints in the NodePool")
	}
	for _, setting := range d.Kubelet {
		if setting.Entry != "" && settings.First(setting.Field) != nil && settings.Find(setting.Key) == nil {
			Loses(r, setting.At, "replaces this table whole with kubelet."+setting.Field,
				"set "+setting.String()+" in the EC2NodeClass's kubelet too")
		}
	}
}

// kubeletFields are those that an EC2NodeClass has.
var kubeletFields = strings.Fields(`clusterDNS maxPods podsPerCore systemReserved kubeReserved evictionHard evictionSoft
	evictionSoftGracePeriod evictionMaxPodGracePeriod imageGCHighThresholdPercent imageGCLowThresholdPercent cpuCFSQuota`)

// HasKubeletField reports whether an EC2NodeClass's kubelet has a field.
func HasKubeletField(field string) bool { return slices.Contains(kubeletFields, field) }

// CheckSettings sees the class's kubelet settings, those that its user data declares, and the service CIDR.
func CheckSettings(r *diag.Report, f *family.Family, settings, declared kubelet.Set, cidr diag.Value) {
	for _, field := range []string{kubelet.MaxPods, kubelet.ClusterDNS} {
		if own := declared.Get(field); own != nil {
			Loses(r, own.At, "always overwrites "+field+" in user data", "set it in the EC2NodeClass's kubelet")
		}
	}
	if dns := settings.Get(kubelet.ClusterDNS); dns != nil && len(dns.Value.Children) > 1 && !f.HasNodeadm {
		Loses(r, dns.At, "passes on only the first DNS address", "keep one")
	}
	if f.OS == "windows" && !slices.Contains([]string{"", "10.100.0.0/16", "172.20.0.0/16"}, cidr.Text) {
		Loses(r, cidr.At, "does not pass the service CIDR to Windows, which then guesses it",
			"set the machine variable SERVICE_IPV4_CIDR in userData")
	}
	for _, setting := range settings {
		if !HasKubeletField(setting.Field) {
			Loses(r, setting.At, "v1.14 has no kubelet field "+setting.Field,
				"set it in userData, in a NodeConfig or Bottlerocket's settings")
		}
	}
}
