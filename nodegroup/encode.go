package nodegroup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/samber/lo"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/userdata"
)

// Encode writes the group as a NodeGroup document, with its user data inline.
func (g *Group) Encode() ([]byte, error) {
	inline := func(documents []userdata.Document) (sources []documentSource) {
		for _, d := range documents {
			sources = append(sources, documentSource{textSource{Content: d.Content}, d.Required, d.BootstrapContainer, d.Template})
		}
		return sources
	}
	c := g.Config
	encoded, err := json.Marshal(document{
		APIVersion: apiVersion, Kind: kind, Name: g.Name, Family: c.Family, Target: c.Target, Cluster: c.Cluster,
		Labels: c.Labels, Taints: c.Taints, StartupTaints: c.StartupTaints, SyncTaints: c.SyncTaints,
		Kubelet: c.Kubelet, KubeletFlags: c.KubeletFlags, BootstrapArgs: c.BootstrapArgs, InstanceStore: c.InstanceStore,
		UserData: inline(c.UserData), PostBootstrap: inline(c.PostBootstrap), Launch: g.Launch,
		Proxy: c.Proxy, RegistryMirrors: c.RegistryMirrors, MetadataLabels: c.MetadataLabels,
		TrustedCAs: lo.Map(c.TrustedCAs, func(d userdata.Document, _ int) textSource { return textSource{Content: d.Content} }),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot encode the group %s: %w", g.Name, err)
	}
	var r diag.Report
	documents, ok := tree.ParseYAML(&r, diag.Place{}, string(encoded), tree.Dialect{})
	if !ok {
		return nil, fmt.Errorf("cannot encode the group %s: %s", g.Name, r.Findings[0].Message)
	}
	root := documents[0]
	for key, taints := range map[string][]userdata.Taint{"taints": c.Taints, "startupTaints": c.StartupTaints} {
		for i, taint := range taints {
			root.Get(key).Children[i] = tree.NewString(taint.String())
		}
	}
	for _, key := range []string{"cluster", "proxy"} {
		if len(root.Get(key).Entries()) == 0 {
			root.Delete(key)
		}
	}
	return encodeYAML(yamlNode(root))
}

func encodeYAML(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func yamlNode(n *tree.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: n.Inline()}
	switch n.Kind {
	case tree.Map:
		node = &yaml.Node{Kind: yaml.MappingNode}
		for _, entry := range n.Children {
			node.Content = append(node.Content, yamlNode(tree.NewString(entry.Key)), yamlNode(entry))
		}
	case tree.List:
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range n.Children {
			node.Content = append(node.Content, yamlNode(item))
		}
	case tree.String:
		node.Tag = "!!str"
		// yaml.v3 writes some blocks that start with white space so that they cannot be read back.
		if _, isBool := tree.ParseBool(n.Text); isBool || strings.TrimLeft(n.Text, " \t\n") != n.Text ||
			strings.ContainsAny(n.Text, "\u0085\u2028\u2029\ufeff") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	return node
}
