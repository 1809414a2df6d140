package cli

import (
	"io"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// groupFlag is a flag that changes a group.
type groupFlag struct {
	name, usage string
	// splits says that one value may hold several, between commas.
	splits bool
	read   flagReader
	// namesFile says that each value is a path, which --base reads from the commit.
	namesFile bool
}

// flagReader turns a flag's values into an edit. It runs once, for all groups.
type flagReader func(c flagContext, values []string) edit

// edit is what a flag does to one group.
type edit func(*nodegroup.Group)

// flagContext is what a flag needs while it is read.
type flagContext struct {
	report *finding.Report
	flag   string // with its dashes
	stdin  io.Reader
}

func (c flagContext) fail(code finding.Code, format string, args ...any) *finding.Finding {
	return c.report.Errorf(finding.Place{Flag: c.flag}, code, format, args...)
}

func (c flagContext) readFile(path string) (content string, ok bool) {
	content, err := files.Read(path, c.stdin, packing.MaxUserData)
	if err != nil {
		c.fail(finding.FileUnreadable, "cannot read %s: %v", finding.Short(path), err).
			Hint("give the path of a file, or - for standard input")
	}
	return content, err == nil
}

// attribute records that the flag has set what is at a dotted path, or at a key below it.
func (c flagContext) attribute(g *nodegroup.Group, path string, below ...string) {
	g.Attribute(c.flag, append(strings.Split(path, "."), below...)...)
}

func last(values []string) string { return values[len(values)-1] }

// replacing is a flag whose values replace the setting at path.
func replacing(path string, set func(g *nodegroup.Group, values []string)) flagReader {
	return func(c flagContext, values []string) edit {
		return func(g *nodegroup.Group) {
			set(g, values)
			c.attribute(g, path)
		}
	}
}

// setting is a flag whose last value replaces the string at path.
func setting[T ~string](path string, field func(g *nodegroup.Group) *T) flagReader {
	return replacing(path, func(g *nodegroup.Group, values []string) { *field(g) = T(last(values)) })
}

// adding is a flag whose values are added to the list at path.
func adding[T any](path string, parse func(flagContext, string) T, field func(*nodegroup.Group) *[]T) flagReader {
	return func(c flagContext, values []string) edit {
		items := lo.Map(values, func(value string, _ int) T { return parse(c, value) })

		return func(g *nodegroup.Group) {
			list := field(g)
			for _, item := range items {
				c.attribute(g, path, strconv.Itoa(len(*list)))
				*list = append(*list, item)
			}
		}
	}
}

// pairs is a flag whose key=value pairs are added to the map at path.
func pairs(path string, code finding.Code, field func(*nodegroup.Group) *map[string]string) flagReader {
	return func(c flagContext, values []string) edit {
		given := c.readPairs(code, values)

		return func(g *nodegroup.Group) {
			*field(g) = lo.Assign(*field(g), given)
			for key := range given {
				c.attribute(g, path, key)
			}
		}
	}
}

func (c flagContext) readPairs(code finding.Code, values []string) map[string]string {
	given := map[string]string{}
	for _, pair := range values {
		key, value, hasValue := strings.Cut(pair, "=")
		earlier, isRepeat := given[key]

		switch {
		case !hasValue:
			c.fail(code, "%q has no value", finding.Short(pair)).Hint("write key=value, or key= for an empty value")
		case isRepeat && earlier != value:
			c.fail(code, "%s is given as both %q and %q", key, earlier, value).Hint("remove one of the two")
		default:
			given[key] = value
		}
	}
	return given
}

func asText(_ flagContext, value string) string { return value }

func asTaint(_ flagContext, value string) userdata.Taint { return decode.Taint(value) }

func asDocument(c flagContext, path string) userdata.Document {
	content, ok := c.readFile(path)
	if !ok {
		return userdata.Document{}
	}
	return userdata.Document{Name: files.Name(path), Content: content}
}

func readCA(c flagContext, values []string) edit {
	field := func(g *nodegroup.Group) *string { return &g.Config.Cluster.CertificateAuthority }
	return setting("cluster.certificateAuthority", field)(c, values)
}

func readCAFile(c flagContext, paths []string) edit {
	content, _ := c.readFile(last(paths))
	return readCA(c, []string{content})
}

// readKubelet takes FIELD=VALUE.
func readKubelet(c flagContext, values []string) edit {
	settings := tree.NewMap()
	var paths [][]string
	for _, assignment := range values {
		name, value, hasValue := strings.Cut(assignment, "=")
		if !hasValue {
			c.fail(finding.KubeletInvalid, "%q has no value", finding.Short(assignment)).
				Hint("write FIELD=VALUE, as in kubeReserved.cpu=100m")
			continue
		}

		path := kubelet.SplitPath(name)
		one := tree.NewMap()
		one.Table(path[:len(path)-1]...).Set(last(path), kubeletValue(name, value))
		settings.Overlay(one, nil)
		paths = append(paths, path)
	}

	return func(g *nodegroup.Group) {
		merged, _ := tree.FromValue(map[string]any(g.Config.Kubelet)) // it was read from a file
		merged.Overlay(settings, nil)
		g.Config.Kubelet, _ = merged.Value().(map[string]any)

		for _, path := range paths {
			c.attribute(g, "kubelet", path...)
		}
	}
}

// kubeletValue is a string, which gets its field's type later. A value in brackets or braces is YAML, and so is one whose
// field udgen does not know the type of.
func kubeletValue(name, value string) *tree.Node {
	_, isKnown := kubelet.Lookup(name)
	isNested := strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{")
	hasNoType := !isKnown && len(kubelet.SplitPath(name)) == 1
	if !isNested && !hasNoType {
		return tree.NewString(value)
	}

	documents, ok := tree.ParseYAML(new(finding.Report), finding.Place{}, value, tree.Dialect{})
	if !ok || len(documents) != 1 {
		return tree.NewString(value)
	}
	return documents[0]
}

func readMaxPods(c flagContext, values []string) edit {
	return readKubelet(c, []string{kubelet.MaxPods + "=" + last(values)})
}

func readMirrors(c flagContext, values []string) edit {
	given := map[string][]string{}
	for _, pair := range values {
		registry, address, hasRegistry := strings.Cut(pair, "=")
		if !hasRegistry {
			c.fail(finding.ValueInvalid, "%q names no registry", finding.Short(pair)).
				Hint("write REGISTRY=URL, as in docker.io=https://mirror.example")
			continue
		}
		given[registry] = append(given[registry], address)
	}

	return func(g *nodegroup.Group) {
		g.Config.RegistryMirrors = lo.Assign(g.Config.RegistryMirrors, given)
		for registry := range given {
			c.attribute(g, "registryMirrors", registry)
		}
	}
}

// selectors reads IDs, which may stand between commas, and sets of tags, which hold them.
func selectors(values []string) (all []launchspec.Selector) {
	for _, value := range values {
		if strings.Contains(value, "=") {
			all = append(all, launchspec.ParseSelector(value))
			continue
		}
		for one := range strings.SplitSeq(value, ",") {
			all = append(all, launchspec.ParseSelector(one))
		}
	}
	return all
}
