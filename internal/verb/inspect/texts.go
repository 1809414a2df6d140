package inspect

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// TextsOfNode are its user data, and each script and document as the node reads it.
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

// ValuesOfNode are all of a node's that may hold a secret.
func ValuesOfNode(node userdata.Node) []secret.Value {
	return lo.Map(TextsOfNode(node), func(content string, _ int) secret.Value { return secret.Value{Text: content} })
}

// ValuesOfGroups is ValuesOfNode for what groups give.
func ValuesOfGroups(groups ...*nodegroup.Group) (values []secret.Value) {
	for _, g := range groups {
		c := text.WithHolesShown(g.Config) // as it is printed
		values = append(values, secret.Arguments(c.KubeletFlags), secret.Arguments(c.BootstrapArgs))
		for _, address := range slices.Concat(append(lo.Values(c.RegistryMirrors), []string{c.Proxy.HTTPS, c.Proxy.HTTP})...) {
			values = append(values, secret.Address(address))
		}

		for _, document := range slices.Concat(c.UserData, c.PostBootstrap) {
			values = append(values, secret.Value{Text: document.Content})
			if _, isBase64 := family.FromBase64(document.Content); isBase64 || packing.IsGzip(document.Content) {
				node, _ := userdata.Inspect(document.Content)
				values = append(values, ValuesOfNode(node)...)
			}
		}

		if (*group.Group)(g).Source().HasOwnUserData() {
			node, _ := Group(g)
			values = append(values, ValuesOfNode(node)...)
		}
	}
	return values
}
