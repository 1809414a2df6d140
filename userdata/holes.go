package userdata

import (
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/text"
)

// noteHoles says which settings have a hole. The rules then pass over those values in silence.
// The choices, the kubelet settings and the documents are noted where they are read.
func (m *merger) noteHoles() {
	for _, detail := range givenCluster(m.Cluster).Details() {
		m.Unchecked(detail.At, detail.Text)
	}

	m.noteHolesInMap("labels", m.Labels)
	m.noteHolesInMap("metadataLabels", m.MetadataLabels)
	m.noteHolesInTaints("taints", m.Taints)
	m.noteHolesInTaints("startupTaints", m.StartupTaints)
	m.noteHolesInList(m.KubeletFlags, "kubeletFlags")
	m.noteHolesInList(m.BootstrapArgs, "bootstrapArgs")
	m.noteHolesIn(m.KarpenterVersion, "karpenterVersion")

	m.noteHolesIn(m.Proxy.HTTPS, "proxy", "https")
	m.noteHolesIn(m.Proxy.HTTP, "proxy", "http")
	m.noteHolesInList(m.Proxy.NoProxy, "proxy", "noProxy")
	for _, registry := range slices.Sorted(maps.Keys(m.RegistryMirrors)) {
		m.noteHolesIn(registry, "registryMirrors", registry)
		m.noteHolesInList(m.RegistryMirrors[registry], "registryMirrors", registry)
	}
}

func (m *merger) noteHolesIn(value string, path ...string) {
	if text.HasHole(value) {
		m.Unchecked(finding.Setting(slices.Clone(path)...), value)
	}
}

func (m *merger) noteHolesInList(values []string, path ...string) {
	for i, value := range values {
		if text.HasHole(value) {
			m.Unchecked(finding.Setting(slices.Clone(path)...).Child(strconv.Itoa(i)), value)
		}
	}
}

func (m *merger) noteHolesInMap(setting string, values map[string]string) {
	var keys []string
	for key, value := range values {
		if hasHole(key, value) {
			keys = append(keys, key)
		}
	}

	slices.Sort(keys)
	for _, key := range keys {
		m.Unchecked(finding.Setting(setting, key), key, values[key])
	}
}

func (m *merger) noteHolesInTaints(setting string, taints []Taint) {
	for i, taint := range taints {
		if hasHole(taint.Key, taint.Value, string(taint.Effect)) {
			m.Unchecked(finding.Item(setting, i), taint.Key, taint.Value, string(taint.Effect))
		}
	}
}

func noteHolesInSettings(r *finding.Report, settings kubelet.Set) {
	for _, setting := range settings {
		r.Unchecked(setting.At, setting.Field, setting.Entry, setting.Value.Inline())
	}
}

// isUnknownFlag reports whether a hole takes the place of a flag's name.
func isUnknownFlag(flag kubelet.Flag) bool { return flag.Name == "" && text.HasHole(flag.Raw) }

// hasUnknownName reports whether a hole takes the place of a field's name.
func hasUnknownName(setting *kubelet.Setting) bool { return text.HasHole(setting.Field) }

// fromLastHole is the end of s from its last hole on, or "" if it has none.
func fromLastHole(s string) string {
	if !text.HasHole(s) {
		return ""
	}
	return s[strings.LastIndex(s, text.HolePrefix):]
}

func hasHole(values ...string) bool { return slices.ContainsFunc(values, text.HasHole) }

// withoutHole is the value, or "" if it has a hole. It is for the settings that may be left out.
func withoutHole[T ~string](value T) T {
	if text.HasHole(string(value)) {
		return ""
	}
	return value
}

// mayEqual reports whether two values are equal, or a hole keeps anyone from saying that they differ.
func mayEqual(a, b string) bool { return a == b || hasHole(a, b) }

// mayStartWith is strings.HasPrefix for a value whose holes may supply the prefix, or the end of it.
func mayStartWith(value, prefix string) bool {
	if strings.HasPrefix(value, prefix) {
		return true
	}

	known, _, _ := strings.Cut(value, text.HolePrefix)
	return text.HasHole(value) && strings.HasPrefix(prefix, known)
}

// leastSize is the size of some user data if each of its holes is empty.
func leastSize(data string) int { return len(text.WithoutHoles(data)) }

// leastGzipSize is leastSize after gzip, for a text that packs to packedSize with its holes.
func leastGzipSize(plain string, packedSize int) int {
	if !text.HasHole(plain) {
		return packedSize
	}
	return min(packedSize, len(packing.Gzip(text.WithoutHoles(plain))))
}

// openLines are the lines of a text that start with a hole. Such a hole may be any command or setting at all.
func openLines(at finding.Place, content string) []finding.Value {
	if !text.HasHole(content) {
		return nil
	}

	var lines []finding.Value
	for i, line := range strings.Split(content, "\n") {
		if words := strings.Fields(line); len(words) > 0 && text.IsOnlyHoles(words[0]) {
			lines = append(lines, finding.Value{Text: words[0], At: at.At(i+1, 0)})
		}
	}
	return lines
}

// reservedNetwork is no cluster's service CIDR: EKS takes only private addresses.
var reservedNetwork = netip.MustParsePrefix("255.255.255.240/28")

// write has the encoder write the plan. An encoder writes the service CIDR from its parsed form, which cannot have a hole,
// so it is given a reserved network, whose place the hole then takes.
func (m *merger) write(encoder family.Encoder) family.Output {
	cidr := m.plan.Cluster.CIDR.Text
	if !text.HasHole(cidr) {
		return encoder.Write(m.Report, m.plan)
	}

	plan := m.plan
	plan.Cluster.Network = reservedNetwork
	output := encoder.Write(m.Report, plan)

	output.Text = strings.ReplaceAll(output.Text, reservedNetwork.String(), cidr)
	for _, part := range output.Parts {
		part.Body = strings.ReplaceAll(part.Body, reservedNetwork.String(), cidr)
	}
	return output
}
