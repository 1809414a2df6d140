package inspect

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// TextsOfNode are those in which its secrets stand beside their keys.
func TextsOfNode(node userdata.Node) []string {
	texts := []string{node.Text}
	for _, script := range node.Scripts {
		texts = append(texts, script.Content)
	}
	for _, rest := range node.Rest {
		texts = append(texts, rest.Content)
	}
	return texts
}

// TextsOfGroups is TextsOfNode for what groups give.
func TextsOfGroups(groups ...*nodegroup.Group) (texts []string) {
	for _, g := range groups {
		c := g.Config
		texts = append(texts, strings.Join(c.KubeletFlags, " "), strings.Join(c.BootstrapArgs, " "), c.Proxy.HTTPS, c.Proxy.HTTP)
		texts = append(texts, slices.Concat(lo.Values(c.RegistryMirrors)...)...)
		for _, document := range slices.Concat(c.UserData, c.PostBootstrap) {
			texts = append(texts, document.Content)
			if _, isBase64 := family.FromBase64(document.Content); isBase64 || packing.IsGzip(document.Content) ||
				strings.Contains(document.Content, "base64") {
				node, _ := userdata.Inspect(document.Content)
				texts = append(texts, TextsOfNode(node)...)
			}
		}
		if g.Resource != "" {
			node, _ := Group(g)
			texts = append(texts, TextsOfNode(node)...)
		}
	}
	return texts
}
