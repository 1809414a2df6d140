// Package nodeconfig reads NodeConfig documents as nodeadm does.
package nodeconfig

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// What identifies a NodeConfig.
const (
	MediaType  = "application/node.eks.aws"
	APIVersion = "node.eks.aws/v1alpha1"
	Kind       = "NodeConfig"
)

// Is reports whether body, which has no cloud-init marker, is meant as a
// NodeConfig. One that a script holds in a here-document is not.
func Is(body string) bool {
	var first string
	for line := range strings.Lines(body) {
		first = strings.TrimSpace(strings.TrimPrefix(line, "---"))
		if first != "" && first[0] != '#' && first[0] != '%' {
			break
		}
	}
	key, _, _ := strings.Cut(first, ":")
	key = strings.Trim(key, `"'`)
	startsAsOne := strings.HasPrefix(first, "{") || slices.Contains([]string{"apiVersion", "kind", "spec", "metadata"}, key)
	return startsAsOne && (strings.Contains(body, "node.eks.aws") || strings.Contains(body, Kind))
}

// Chunk is one YAML document's text, and the line on which it starts.
type Chunk struct {
	Text string
	Line int
}

// Split cuts a stream into documents, since nodeadm reads one from each part.
// A stream with one document is left as it is.
func Split(body string) []Chunk {
	var chunks []Chunk
	start, startLine, offset, number, skipped := 0, 1, 0, 0, 0
	cut := func(end int) {
		if content := body[start:end]; text.FirstCode(content) != "" && !strings.HasPrefix(content, "%") {
			chunks = append(chunks, Chunk{content, startLine})
		} else if len(chunks) == 0 {
			skipped++
		}
	}
	for line := range strings.Lines(body) {
		number++
		if marker := strings.TrimSpace(line[:min(len(line), 4)]); (marker == "---" || marker == "...") && line[0] != ' ' {
			cut(offset)
			start, startLine = offset+len(line), number+1
			if text.FirstCode(line[3:]) != "" {
				start, startLine = offset+4, number
			}
		}
		offset += len(line)
	}
	cut(len(body))
	if len(chunks) == 1 && skipped <= 1 {
		return []Chunk{{body, 1}}
	}
	return chunks
}

// Config is one NodeConfig document.
type Config struct {
	Spec    *tree.Node
	At      diag.Place
	Kubelet kubelet.Set
	// Taints is registerWithTaints; SetsTaints tells an empty list from none.
	Taints     []kubelet.Taint
	SetsTaints bool
	Flags      []kubelet.Word
	// Containerd has no Root if there is no configuration, or none that parses.
	Containerd containerd.Document
}

var shape = sync.OnceValue(func() *tree.Shape {
	str, boolean := tree.Of(tree.String), tree.Of(tree.Bool)
	isBase64 := func(s string) bool {
		_, err := base64.StdEncoding.DecodeString(s)
		return err == nil
	}
	strategy := tree.StringThat("RAID0, RAID10 or Mount", func(s string) bool {
		return slices.Contains([]string{"raid0", "raid10", "mount", ""}, strings.ToLower(s))
	})
	return tree.Object(tree.Fields{
		"apiVersion": nil, "kind": nil, "metadata": tree.Of(tree.Map),
		"spec": tree.Object(tree.Fields{
			"cluster": tree.Object(tree.Fields{
				"name": str, "apiServerEndpoint": str, "certificateAuthority": tree.StringThat("base64", isBase64),
				"cidr": str, "enableOutpost": boolean, "id": str,
			}),
			"kubelet":    tree.Object(tree.Fields{"config": tree.Of(tree.Map), "flags": tree.ListOf(str), "maxPodsExpression": str}),
			"containerd": tree.Object(tree.Fields{"config": str, "baseRuntimeSpec": tree.Of(tree.Map)}),
			"instance": tree.Object(tree.Fields{
				"localStorage": tree.Object(tree.Fields{
					"strategy": strategy, "mountPath": str, "disabledMounts": tree.ListOf(str),
				}),
				"environment": tree.MapOf(tree.MapOf(str)),
				"network":     tree.Object(tree.Fields{"nameservers": tree.ListOf(str), "domains": tree.ListOf(str)}),
			}),
			"featureGates": tree.MapOf(boolean),
		}),
	})
})

// Read parses and checks one document. It returns nil if nodeadm could not.
func Read(r *diag.Report, at diag.Place, body string) *Config {
	documents, ok := tree.ParseYAML(r, at, body, tree.Dialect{YAML11: true, LastKeyWins: true})
	if !ok || len(documents) == 0 {
		return nil
	}
	root := documents[0]
	if len(documents) > 1 {
		r.Errorf(documents[1].In(at), diag.NodeConfigInvalid, "nodeadm reads one document from a part").
			Hint("put a line with --- between them")
	}
	for _, header := range [][2]string{{"apiVersion", APIVersion}, {"kind", Kind}} {
		if found := root.Get(header[0]); found.String() != header[1] {
			r.Errorf(found.In(root.In(at)), diag.NodeConfigInvalid, "nodeadm stops at a document whose %s is not %s", header[0], header[1]).
				Hint("write %s: %s", header[0], header[1])
			return nil
		}
	}
	checker := tree.Checker{
		Report: r, Place: func(n *tree.Node) diag.Place { return n.In(at) },
		Invalid: diag.NodeConfigInvalid, Unknown: diag.NodeConfigUnknown, UnknownEffect: "nodeadm ignores this field",
	}
	checker.Check("", root, shape())

	config := &Config{Spec: root.Get("spec"), At: at}
	decoder := kubelet.Decoder{Report: r, At: at, Strict: true}
	config.Kubelet = decoder.Decode(config.Spec.Get("kubelet", "config"))
	config.Taints, config.SetsTaints = decoder.TakeTaints(&config.Kubelet)
	for _, item := range config.Spec.Get("kubelet", "flags").Items() {
		config.Flags = append(config.Flags, kubelet.Systemd.Split(r, item.In(at), item.String())...)
	}
	config.checkRest(r)
	return config
}

func (c *Config) checkRest(r *diag.Report) {
	mounts := []string{"Containerd", "PodLogs", "SOCI"}
	for _, mount := range c.Spec.Get("instance", "localStorage", "disabledMounts").Items() {
		if !slices.Contains(mounts, mount.String()) {
			r.Warnf(mount.In(c.At), diag.NodeConfigUnknown, "nodeadm ignores the unknown mount %q", diag.Short(mount.Inline())).
				Hint("%s", diag.Suggest(mount.String(), mounts, "use Containerd, PodLogs or SOCI"))
		}
	}
	gates := []string{"InstanceIdNodeName", "FastImagePull"}
	for _, gate := range c.Spec.Get("featureGates").Entries() {
		if !slices.Contains(gates, gate.Key) && gate.Is(tree.Bool) {
			r.Warnf(gate.In(c.At), diag.NodeConfigUnknown, "nodeadm ignores the unknown gate %s", diag.Short(gate.Key)).
				Hint("%s", diag.Suggest(gate.Key, gates, "kubelet's own gates go in kubelet.config.featureGates"))
		}
	}
	if expression := c.MaxPodsExpression(); expression.Text != "" {
		if problem := expressionProblem(expression.Text); problem != "" {
			r.Warnf(expression.At, diag.KubeletIgnored, "nodeadm falls back to its own formula, as this expression %s", problem).
				Hint("write CEL over the integers %s", strings.Join(expressionVariables, ", "))
		}
	}
	if source := c.Spec.Get("containerd", "config"); source.Is(tree.String) {
		at := source.In(c.At).Pin()
		if source.Style == tree.Literal {
			at = c.At.At(int(source.ValueLine)+1, 0)
		}
		c.Containerd = containerd.Document{Root: tree.ParseTOML(r, at, source.Text), At: at}
	}
}

// MaxPodsExpression is empty if the document has none.
func (c *Config) MaxPodsExpression() diag.Value {
	node := c.Spec.Get("kubelet", "maxPodsExpression")
	return diag.Value{Text: node.String(), At: node.In(c.At)}
}

// Rest is the spec less the cluster's details, kubelet's configuration and
// flags, and the disk strategy, which udgen has settings for.
func (c *Config) Rest() *tree.Node {
	if !c.Spec.Is(tree.Map) {
		return tree.NewMap()
	}
	rest := c.Spec.Clone()
	for _, path := range []string{
		"cluster.name", "cluster.apiServerEndpoint", "cluster.certificateAuthority", "cluster.cidr",
		"kubelet.config", "kubelet.flags", "instance.localStorage.strategy",
	} {
		rest.Delete(strings.Split(path, ".")...)
	}
	prune(rest)
	return rest
}

// Merge lays one Rest over another as nodeadm does, and tells replaced of each
// value that takes the place of a different one.
func Merge(merged, next *tree.Node, replaced func(path string, kept *tree.Node)) {
	merged.Overlay(next, func(path []string, old, kept *tree.Node) {
		name := strings.Join(path, ".")
		if name != "containerd.config" {
			replaced(name, kept)
			return
		}
		// This string is merged as the TOML that it holds.
		var ignored diag.Report
		before, after := tree.ParseTOML(&ignored, diag.Place{}, old.Text), tree.ParseTOML(&ignored, diag.Place{}, kept.Text)
		if before != nil && after != nil {
			before.Overlay(after, func(path []string, _, _ *tree.Node) { replaced("containerd setting "+strings.Join(path, "."), kept) })
			var b strings.Builder
			before.TOML(&b)
			kept.Text = b.String()
		}
	})
}

// prune drops empty stanzas, which mean nothing to nodeadm.
func prune(n *tree.Node) {
	for _, entry := range slices.Clone(n.Entries()) {
		prune(entry)
		if entry.IsEmpty() || (entry.Kind == tree.Map && len(entry.Children) == 0) {
			n.Delete(entry.Key)
		}
	}
}

// Write returns a NodeConfig document with the given spec.
func Write(comment string, spec *tree.Node) string {
	root := tree.NewMap()
	root.Set("apiVersion", tree.NewString(APIVersion))
	root.Set("kind", tree.NewString(Kind))
	if len(spec.Children) > 0 {
		root.Set("spec", spec)
	}
	var b strings.Builder
	b.WriteString(comment)
	root.YAML(&b)
	return b.String()
}
