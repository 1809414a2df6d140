package userdata

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/bottlerocket"
	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/nodeconfig"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// Under the target karpenter, the controller and not udgen writes what the node
// gets. This file warns of what Karpenter v1.14 would do to the same input.

func (j *job) karpenterLoses(at diag.Place, what, remedy string) {
	j.Warnf(at, diag.KarpenterLoses, "Karpenter %s", what).Hint("%s", remedy)
}

// warnOfKarpenterPart sees a part before udgen has mended it.
func (j *job) warnOfKarpenterPart(p *mime.Part, inArchive bool) {
	const wrap = "wrap it in a MIME archive, as a part of its own type"
	marked, encoded := cloudinit.Intended(p.Body), p.BodyAt.Pinned
	isNodeConfig := marked == "" && nodeconfig.Is(p.Body)
	switch {
	case inArchive && j.Family == AL2023 && p.Nested && p.Type == nodeconfig.MediaType:
		j.karpenterLoses(p.At, "keeps the archive nested, and nodeadm does not look inside it", "move the NodeConfig to the outer archive")
	case inArchive && j.Family == AL2023 && !p.Nested && p.Type != nodeconfig.MediaType && strings.EqualFold(p.Header("Content-Transfer-Encoding"), "base64"):
		j.karpenterLoses(p.At, "drops the Content-Transfer-Encoding header, so this part stays base64 and never runs", "give the part as plain ASCII text")
	case inArchive && j.Family == AL2023 && p.Header("Merge-Type")+p.Header("X-Merge-Type") != "":
		j.karpenterLoses(p.At, "drops the Merge-Type header", "use the key merge_how inside the cloud-config")
	case inArchive && isNodeConfig && p.Type != nodeconfig.MediaType:
		j.karpenterLoses(p.At, "keeps this part's type, and nodeadm passes it over", "set Content-Type: "+nodeconfig.MediaType)
	case inArchive || isNodeConfig:
	case j.Family == AL2023 && parsesAsMap(p.Body):
		j.karpenterLoses(p.At, "takes this for a NodeConfig because it parses as YAML, so it never runs and nodeadm stops", wrap)
	case marked != "" && marked != cloudinit.Script && j.Family == AL2:
		j.karpenterLoses(p.At, "labels this as a shell script", wrap)
	}
	if isScript := marked == cloudinit.Script || (marked == "" && !isNodeConfig && (!inArchive || p.Type == cloudinit.Script)); isScript && !strings.HasPrefix(p.Body, "#!") {
		j.karpenterLoses(p.BodyAt, "passes on a script whose first bytes are not #!, which cannot be executed", "make #!/bin/bash its very first line")
	}
	if offset := strings.IndexFunc(p.Body, func(c rune) bool { return c > 0x7f }); offset >= 0 && !encoded && !isNodeConfig {
		j.karpenterLoses(p.BodyAt.At(text.Position(p.Body, offset)), "passes characters outside ASCII on unencoded, and cloud-init mangles them", `write them as escapes, such as $'\u00e9'`)
	}
	if offset := strings.Index(p.Body, "\n--"+mime.Boundary); offset >= 0 && !encoded {
		j.karpenterLoses(p.BodyAt.At(text.Position(p.Body, offset+1)), "uses --// as its boundary, which cuts this part here", "indent the line, or build it at run time")
	}
}

func parsesAsMap(body string) bool {
	// Most scripts start with a command, which cannot be a map's first key.
	if first := text.FirstCode(body); first != "" && first[0] >= 'a' && first[0] <= 'z' && !strings.Contains(first, ":") {
		return false
	}
	var asMap map[string]yaml.Node
	return yaml.Unmarshal([]byte(body), &asMap) == nil
}

func (j *job) warnOfKarpenterDocument(d document, archive *mime.Archive, parts []*part) {
	switch {
	case strings.HasPrefix(d.raw, text.BOM):
		j.karpenterLoses(d.at, "keeps the byte order mark, which hides the first line", "save the text without one")
	case archive == nil:
	case !mime.Is(d.text):
		j.karpenterLoses(d.at, "cannot read an archive that starts with white space", "make MIME-Version its very first line")
	case archive.Unclosed != nil && !archive.EndsOpen:
		j.karpenterLoses(*archive.Unclosed, "cannot read an archive with no closing boundary", "end it with the boundary followed by --")
	}
	bootstrap := cloudinit.ScriptName("", len(parts)+1)
	var previous string
	for _, p := range parts {
		switch {
		case j.Family == AL2 && p.Type == cloudinit.Config && archive != nil && strings.Contains(p.Body, "\n"+cloudinit.RunCommands+":"):
			j.karpenterLoses(p.At, "leaves runcmd to run after the bootstrap", "move the commands to a script")
		case !p.runsAsScript():
			continue
		case j.Family == AL2 && p.Filename() != "" && p.name >= bootstrap:
			j.karpenterLoses(p.At, "keeps this filename, which makes the script run after the bootstrap", "remove the filename, or start it with a digit")
		case j.Family == AL2023 && p.name < previous:
			j.karpenterLoses(p.At, "drops the filenames, which changes the order of the scripts", "put the parts in the order in which they must run")
		}
		previous = p.name
	}
}

func (j *job) warnOfKarpenterNodeConfigs(configs []*nodeconfig.Config) {
	const inPool = "set the taints in the NodePool"
	for _, config := range configs {
		if len(config.Taints) > 0 {
			j.karpenterLoses(config.Taints[0].At, "replaces registerWithTaints with its own list", inPool)
		}
	}
	for _, flag := range j.own.flags {
		if flag.Name == kubelet.TaintsFlag {
			j.karpenterLoses(flag.At, "sets its taints in registerWithTaints, which this flag hides", inPool)
		}
	}
}

// karpenterKeys are the keys of settings.kubernetes that survive Karpenter's decoding.
var karpenterKeys = strings.Fields(`allowed-unsafe-sysctls api-server cloud-provider cluster-certificate cluster-dns-ip cluster-domain
	cluster-name container-log-max-files container-log-max-size container-log-max-workers container-log-monitor-interval
	cpu-cfs-quota-enforced cpu-manager-policy cpu-manager-policy-options cpu-manager-reconcile-period credential-providers
	device-ownership-from-security-context event-burst event-qps eviction-hard eviction-max-pod-grace-period eviction-soft
	eviction-soft-grace-period hostname-override-source ids-per-pod image-gc-high-threshold-percent image-gc-low-threshold-percent
	kube-api-burst kube-api-qps kube-reserved log-level max-pods memory-manager-policy pod-pids-limit registry-burst registry-qps
	seccomp-default server-tls-bootstrap shutdown-grace-period shutdown-grace-period-for-critical-pods single-process-oom-kill
	static-pods system-reserved topology-manager-policy topology-manager-policy-options topology-manager-scope`)

func (j *job) warnOfKarpenterTOML(d *bottlerocket.Document) {
	for _, entry := range d.Kubernetes().Entries() {
		switch at := entry.In(d.At); {
		case !slices.Contains(karpenterKeys, entry.Key):
			j.karpenterLoses(at, "drops settings.kubernetes."+entry.Key+", which it does not know", "set it with apiclient in settings.bootstrap-commands")
		case entry.Key == "cluster-dns-ip" && entry.Kind == tree.List:
			j.karpenterLoses(at, "cannot read a list here, and launches no node", "give one address, in kubelet.clusterDNS")
		case strings.HasPrefix(entry.Key, "image-gc-") && entry.Kind == tree.Int:
			j.karpenterLoses(at, "cannot read an integer here, and launches no node", "quote the number")
		}
	}
	if len(d.Taints) > 0 {
		j.karpenterLoses(d.Taints[0].At, "discards the node-taints table", "set the taints in the NodePool")
	}
	for _, setting := range d.Kubelet {
		if setting.Entry != "" && j.settings.First(setting.Field) != nil && j.settings.Find(setting.Key) == nil {
			j.karpenterLoses(setting.At, "replaces this table whole with kubelet."+setting.Field, "set "+setting.String()+" in the EC2NodeClass's kubelet too")
		}
	}
}

func (j *job) warnOfKarpenterSettings() {
	for _, field := range []string{kubelet.MaxPods, kubelet.ClusterDNS} {
		if own := j.own.config.Get(field); own != nil {
			j.karpenterLoses(own.At, "always overwrites "+field+" in user data", "set it in the EC2NodeClass's kubelet")
		}
	}
	if dns := j.settings.Get(kubelet.ClusterDNS); dns != nil && len(dns.Value.Children) > 1 && j.Family != AL2023 {
		j.karpenterLoses(dns.At, "passes on only the first DNS address", "keep one")
	}
	if cidr := j.cluster.cidr; j.Family.IsWindows() && !slices.Contains([]string{"", "10.100.0.0/16", "172.20.0.0/16"}, cidr.value) {
		j.karpenterLoses(cidr.at, "does not pass the service CIDR to Windows, which then guesses it", "set the machine variable SERVICE_IPV4_CIDR in userData")
	}
	for _, setting := range j.settings {
		if !setting.Of.InEC2NodeClass() {
			j.karpenterLoses(setting.At, "v1.14 has no kubelet field "+setting.Field, "set it in userData, in a NodeConfig or Bottlerocket's settings")
		}
	}
}
