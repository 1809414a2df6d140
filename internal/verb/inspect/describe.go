package inspect

import (
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/certificate"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// ShortCA shows a certificate authority by its digest, since nobody reads the base64.
func ShortCA(ca string) string {
	if isVariable := strings.HasPrefix(ca, "$"); ca == "" || isVariable || unknown.In(ca) {
		return ca
	}
	return fmt.Sprintf("sha256:%.6x", sha256.Sum256([]byte(ca)))
}

// Describe shows all of a node but its findings, with its secrets masked.
func Describe(node userdata.Node, masker *secret.Masker) string {
	var b strings.Builder
	b.WriteString(masker.Message(describeSettings(node)))

	shown := func(content string) string {
		return indented(masker.Document(content), node.Cluster.CertificateAuthority)
	}
	for _, rest := range node.Rest {
		fmt.Fprintf(&b, "\nOther configuration (%s):\n%s", rest.ContentType, shown(rest.Content))
	}
	for i, script := range node.Scripts {
		fmt.Fprintf(&b, "\nScript %d of %d: %s, line %d, %s\n%s", i+1, len(node.Scripts), script.Name, script.Line, howItRuns(script),
			shown(script.Content))
	}
	return present.PrintableLines(b.String())
}

func describeSettings(node userdata.Node) string {
	var b strings.Builder
	section := func(heading string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(&b, "%-16s%s\n", heading, line)
			heading = ""
		}
	}

	section("Family:", cmp.Or(family.Of(node.Family).ShortName, string(node.Family)))
	section("Size:", fmt.Sprintf("%d of %d bytes", node.Size, userdata.MaxSize))
	cluster := node.Cluster
	for _, detail := range [][2]string{
		{"Cluster:", cluster.Name}, {"Endpoint:", cluster.Endpoint}, {"CA:", ShortCA(cluster.CertificateAuthority)},
		{"Service CIDR:", cluster.ServiceCIDR}, {"DNS:", strings.Join(cluster.DNS, ", ")},
	} {
		section(detail[0], cmp.Or(detail[1], "(not set)"))
	}

	section("Labels:", orNone(pairs(node.Labels, "="))...)
	section("Taints:", orNone(lo.Map(node.Taints, func(taint userdata.Taint, _ int) string { return taint.String() }))...)
	section("Kubelet:", orNone(pairs(KubeletSettings(node), ": "))...)
	section("Kubelet flags:", node.KubeletFlags...)
	if len(node.BootstrapArgs) > 0 {
		section("Bootstrap args:", strings.Join(node.BootstrapArgs, " "))
	}
	section("Instance store:", strings.Fields(string(node.InstanceStore))...)
	section("Setup:", pairs(Setup(node), ": ")...)
	return b.String()
}

var stageNames = map[userdata.Stage]string{
	userdata.BeforeBootstrap: "before the bootstrap",
	userdata.Bootstrap:       "calls the bootstrap",
	userdata.AfterBootstrap:  "after the bootstrap",
}

func howItRuns(script userdata.Script) string {
	how := stageNames[script.Stage]
	if script.BootstrapContainer {
		how += ", in a container"
	}
	if script.Required {
		how += ", required"
	}
	return how
}

// KubeletSettings flattens a node's kubelet configuration.
func KubeletSettings(node userdata.Node) map[string]string {
	settings := map[string]string{}
	if config, err := tree.FromValue(map[string]any(node.Kubelet)); err == nil {
		config.Flatten("", settings)
	}
	return settings
}

// Setup flattens a node's proxy, CAs, mirrors and metadata labels, under the names of those settings.
func Setup(node userdata.Node) map[string]string {
	setup := map[string]string{
		"proxy.https":   node.Proxy.HTTPS,
		"proxy.http":    node.Proxy.HTTP,
		"proxy.noProxy": list(node.Proxy.NoProxy),
		"trustedCAs":    list(namesOfCAs(node)),
	}

	for registry, urls := range node.RegistryMirrors {
		setup["registryMirrors."+registry] = list(urls)
	}
	for key, path := range node.MetadataLabels {
		setup["metadataLabels."+key] = path
	}
	return lo.OmitByValues(setup, []string{""})
}

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func namesOfCAs(node userdata.Node) []string {
	return lo.Map(node.TrustedCAs, func(ca string, _ int) string { return nameOfCA(ca) })
}

// nameOfCA is a certificate's common name, and the start of its fingerprint.
func nameOfCA(encoded string) string {
	if block, _ := pem.Decode([]byte(encoded)); block != nil {
		if ca, err := certificate.Parse(block.Bytes); err == nil {
			return strings.TrimSpace(ca.CommonName + " " + ShortCA(string(block.Bytes)))
		}
	}
	return ShortCA(encoded)
}

func pairs(values map[string]string, separator string) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, key+separator+values[key])
	}
	return lines
}

func orNone(lines []string) []string {
	if len(lines) == 0 {
		return []string{"(none)"}
	}
	return lines
}

func indented(content, ca string) string {
	if len(ca) > 100 {
		content = strings.ReplaceAll(content, ca, ca[:16]+"...")
	}

	var b strings.Builder
	for line := range strings.Lines(text.EndLine(content)) {
		b.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
	}
	return b.String()
}
