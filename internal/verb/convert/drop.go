package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// dropped is something that was taken out of the result.
type dropped struct {
	what, content string
	// line is in the source, and 0 for a setting.
	line int
}

// dropWhatFails lets Render check the result: what it refuses is not portable. It returns the findings that remain.
func (c *converter) dropWhatFails() userdata.Findings {
	for {
		trial := c.out.Config
		trial.AllowPlaceholders = true

		all := userdata.Validate(trial)
		if !c.dropFirst(all) {
			return all
		}
	}
}

// dropFirst drops one thing at most, since that changes the indexes in the paths of the other findings.
func (c *converter) dropFirst(all userdata.Findings) bool {
	for _, f := range all {
		if f.Severity != userdata.Error || f.Code == finding.MaxPodsAuto {
			continue
		}

		if gone, ok := c.drop(f.Path); ok {
			c.notPortable(gone.line, gone.what, quote(f), gone.content)
			return true
		}
	}
	return false
}

// drop takes the setting at a path out of the result, if it can.
func (c *converter) drop(path []string) (gone dropped, ok bool) {
	config := &c.out.Config
	field, key := lo.NthOrEmpty(path, 0), lo.NthOrEmpty(path, 1)

	switch field {
	case "instanceStore":
		gone = dropped{what: "the instance store", content: string(config.InstanceStore)}
		config.InstanceStore = ""
		return gone, gone.content != ""
	case "proxy", "trustedCAs", "registryMirrors", "metadataLabels":
		return dropped{what: "the setting " + field, content: c.dropSetup(field, key)}, true
	case "labels":
		return c.dropLabel(key)
	case "kubelet":
		return c.dropKubeletField(path[1:])
	}

	index, err := strconv.Atoi(key)
	if err != nil {
		return dropped{}, false
	}
	return c.dropItem(field, index)
}

func (c *converter) dropLabel(shownKey string) (gone dropped, ok bool) {
	labels := c.out.Config.Labels
	key, ok := keyShownAs(labels, shownKey)
	if !ok {
		return dropped{}, false
	}

	gone = dropped{what: "a label", content: key + "=" + labels[key]}
	delete(labels, key)
	return gone, true
}

// keyShownAs finds the key that a step of a finding's path stands for, in which its holes may be shown.
func keyShownAs[Value any](entries map[string]Value, step string) (key string, ok bool) {
	if lo.HasKey(entries, step) {
		return step, true
	}
	return lo.FindKeyBy(entries, func(key string, _ Value) bool { return text.ShowHoles(key) == step })
}

func (c *converter) dropItem(list string, index int) (gone dropped, ok bool) {
	config := &c.out.Config
	switch list {
	case listBefore, listAfter:
		from := c.origins[list][index]
		c.origins[list] = slices.Delete(c.origins[list], index, index+1)
		return dropped{what: from.what, content: take(c.list(list), index).Content, line: from.line}, true
	case "taints":
		return dropped{what: "a taint", content: take(&config.Taints, index).String()}, true
	case "kubeletFlags":
		return dropped{what: "a kubelet flag", content: take(&config.KubeletFlags, index)}, true
	case "bootstrapArgs":
		return dropped{what: "an argument of the bootstrap", content: take(&config.BootstrapArgs, index)}, true
	default:
		return dropped{}, false
	}
}

// take removes an item from a list, and returns it.
func take[T any](list *[]T, index int) T {
	item := (*list)[index]
	*list = slices.Delete(*list, index, index+1)
	return item
}

// dropSetup drops a whole setting, or the mirrors of one registry.
func (c *converter) dropSetup(field, key string) (content string) {
	config := &c.out.Config
	registry, isOneRegistry := keyShownAs(config.RegistryMirrors, key)

	switch {
	case field == "proxy":
		content = asYAML(config.Proxy)
		config.Proxy = userdata.Proxy{}
	case field == "trustedCAs":
		content = strings.Join(c.Node.TrustedCAs, "")
		config.TrustedCAs = nil
	case field == "metadataLabels":
		content = asYAML(config.MetadataLabels)
		config.MetadataLabels = nil
	case isOneRegistry:
		content = asYAML(lo.PickByKeys(config.RegistryMirrors, []string{registry}))
		delete(config.RegistryMirrors, registry)
	default:
		content = asYAML(config.RegistryMirrors)
		config.RegistryMirrors = nil
	}
	return content
}

// dropKubeletField removes only the value at fault, and leaves the others of its map.
func (c *converter) dropKubeletField(path []string) (gone dropped, ok bool) {
	if !lo.HasKey(c.out.Config.Kubelet, lo.FirstOrEmpty(path)) {
		return dropped{}, false
	}

	fields, _ := tree.FromValue(map[string]any(c.out.Config.Kubelet)) // they were read from text
	for fields.Get(path...) == nil {
		path = path[:len(path)-1]
	}
	gone = dropped{what: "a kubelet field", content: strings.Join(path, ".") + ": " + fields.Get(path...).Inline()}

	fields.Delete(path...)
	c.out.Config.Kubelet, _ = fields.Value().(map[string]any)
	return gone, true
}

func asYAML[T any](value T) string {
	node, _ := tree.FromValue(value) // it was read from text
	return strings.Join(yamlLines(node, 0), "\n")
}
