package native

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/samber/lo"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Encode writes a group as a NodeGroup document, with its user data inline.
func Encode(g *group.Group) ([]byte, error) {
	stored := documentOf(g)
	root, err := treeOf(stored)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the group %s: %w", g.Name, err)
	}

	for key, taints := range map[string][]userdata.Taint{"taints": stored.Taints, "startupTaints": stored.StartupTaints} {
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

func documentOf(g *group.Group) document {
	c := text.WithHolesShown(g.Config)
	return document{
		APIVersion:      apiVersion,
		Kind:            kind,
		Name:            g.Name,
		Family:          c.Family,
		Target:          c.Target,
		Cluster:         c.Cluster,
		Labels:          c.Labels,
		Taints:          c.Taints,
		StartupTaints:   c.StartupTaints,
		SyncTaints:      c.SyncTaints,
		Kubelet:         c.Kubelet,
		KubeletFlags:    c.KubeletFlags,
		BootstrapArgs:   c.BootstrapArgs,
		InstanceStore:   c.InstanceStore,
		UserData:        lo.Map(c.UserData, inline),
		PostBootstrap:   lo.Map(c.PostBootstrap, inline),
		Proxy:           c.Proxy,
		TrustedCAs:      lo.Map(c.TrustedCAs, func(d userdata.Document, _ int) textSource { return textSource{Content: d.Content} }),
		RegistryMirrors: c.RegistryMirrors,
		MetadataLabels:  c.MetadataLabels,
		Launch:          g.Launch,
	}
}

func inline(d userdata.Document, _ int) documentSource {
	return documentSource{
		textSource:         textSource{Content: d.Content},
		Required:           d.Required,
		BootstrapContainer: d.BootstrapContainer,
		Template:           d.Template,
	}
}

// treeOf goes by way of JSON, which keeps the order of the fields and leaves out the empty ones.
func treeOf(stored document) (*tree.Node, error) {
	encoded, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}

	var r finding.Report
	roots, ok := tree.ParseYAML(&r, finding.Place{}, string(encoded), tree.Dialect{})
	if !ok {
		return nil, present.Findings(&r).Err()
	}
	return roots[0], nil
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
	switch n.Kind {
	case tree.Map:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, entry := range n.Children {
			node.Content = append(node.Content, yamlString(entry.Key), yamlNode(entry))
		}
		return node

	case tree.List:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range n.Children {
			node.Content = append(node.Content, yamlNode(item))
		}
		return node

	case tree.String:
		return yamlString(n.Text)

	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Inline()}
	}
}

func yamlString(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}

	// yaml.v3 writes some blocks that start with white space, or hold other line breaks, so that they cannot be read back.
	_, looksBoolean := tree.ParseBool(s)
	startsBlank := strings.TrimLeft(s, " \t\n") != s
	if looksBoolean || startsBlank || strings.ContainsAny(s, "\u0085\u2028\u2029\ufeff") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
