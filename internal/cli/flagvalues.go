package cli

import (
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// groupFlag is a flag that changes a group.
type groupFlag struct {
	name, usage string
	// splits says that one value may hold several, between commas.
	splits bool
	// read turns the flag's values into a change. It runs once, for all groups.
	read func(c *flagContext, values []string) change
}

type change func(*nodegroup.Group)

// flagContext is what a flag needs while it is read.
type flagContext struct {
	diag.Report
	flag  string // with its dashes
	stdin io.Reader
}

func (c *flagContext) fail(code diag.Code, hint, format string, args ...any) {
	c.Errorf(diag.Place{}, code, c.flag+": "+format, args...).Remedy = hint
}

func (c *flagContext) readFile(path string) string {
	content, err := files.Read(path, c.stdin, packing.MaxUserData)
	if err != nil {
		c.fail(diag.FileUnreadable, "give the path of a file, or - for standard input", "cannot read %s: %v", diag.Short(path), err)
	}
	return content
}

func last(values []string) string { return values[len(values)-1] }

// replacing is a flag whose values replace the setting at path.
func replacing(path string, set func(g *nodegroup.Group, values []string)) func(*flagContext, []string) change {
	return func(c *flagContext, values []string) change {
		flag := c.flag
		return func(g *nodegroup.Group) {
			set(g, values)
			g.Attribute(flag, strings.Split(path, ".")...)
		}
	}
}

// adding is a flag whose values are added to the list at path.
func adding[T any](path string, list func(*userdata.Config) *[]T, parse func(*flagContext, string) T) func(*flagContext, []string) change {
	return func(c *flagContext, values []string) change {
		flag, items := c.flag, make([]T, len(values))
		for i, value := range values {
			items[i] = parse(c, value)
		}
		return func(g *nodegroup.Group) {
			target := list(&g.Config)
			for _, item := range items {
				g.Attribute(flag, append(strings.Split(path, "."), strconv.Itoa(len(*target)))...)
				*target = append(*target, item)
			}
		}
	}
}

// pairs is a flag whose key=value pairs are added to the map at path.
func pairs(path string, code diag.Code, into func(*nodegroup.Group) *map[string]string) func(*flagContext, []string) change {
	return func(c *flagContext, values []string) change {
		flag, given := c.flag, map[string]string{}
		for _, pair := range values {
			key, value, found := strings.Cut(pair, "=")
			switch earlier, repeated := given[key]; {
			case !found:
				c.fail(code, "write key=value, or key= for an empty value", "%q has no value", diag.Short(pair))
			case repeated && earlier != value:
				c.fail(code, "remove one of the two", "%s is given as both %q and %q", key, earlier, value)
			default:
				given[key] = value
			}
		}
		return func(g *nodegroup.Group) {
			merged := map[string]string{}
			maps.Copy(merged, *into(g))
			maps.Copy(merged, given)
			*into(g) = merged
			for key := range given {
				g.Attribute(flag, append(strings.Split(path, "."), key)...)
			}
		}
	}
}

func asText(_ *flagContext, value string) string { return value }

// asTaint leaves it to Render to say what is wrong, with every other error.
func asTaint(_ *flagContext, value string) userdata.Taint {
	taint := kubelet.CutTaint(value)
	return userdata.Taint{Key: taint.Key, Value: taint.Value, Effect: userdata.Effect(taint.Effect)}
}

func asDocument(c *flagContext, path string) userdata.Document {
	reported := len(c.Findings)
	content := c.readFile(path)
	if len(c.Findings) > reported {
		return userdata.Document{}
	}
	return userdata.Document{Name: files.Name(path), Content: content}
}

func readCAFile(c *flagContext, paths []string) change {
	return replacing("cluster.certificateAuthority", setCA)(c, []string{c.readFile(last(paths))})
}

func setCA(g *nodegroup.Group, values []string) { g.Config.Cluster.CertificateAuthority = last(values) }

// readKubelet takes FIELD=VALUE, where a value in brackets or braces is YAML.
func readKubelet(c *flagContext, values []string) change {
	flag, settings := c.flag, tree.NewMap()
	var paths [][]string
	for _, assignment := range values {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			c.fail(diag.KubeletInvalid, "write FIELD=VALUE, as in kubeReserved.cpu=100m", "%q has no value", diag.Short(assignment))
			continue
		}
		path, node := kubelet.SplitPath(name), tree.NewString(value)
		_, isKnown := kubelet.Lookup(name)
		if isNested := strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{"); isNested || (!isKnown && len(path) == 1) {
			if documents, ok := tree.ParseYAML(new(diag.Report), diag.Place{}, value, tree.Dialect{}); ok && len(documents) == 1 {
				node = documents[0]
			}
		}
		one := tree.NewMap()
		one.Table(path[:len(path)-1]...).Set(path[len(path)-1], node)
		settings.Overlay(one, nil)
		paths = append(paths, append([]string{"kubelet"}, path...))
	}
	return func(g *nodegroup.Group) {
		merged, _ := tree.FromValue(map[string]any(g.Config.Kubelet)) // it was read from a file
		merged.Overlay(settings, nil)
		g.Config.Kubelet, _ = merged.Value().(map[string]any)
		for _, path := range paths {
			g.Attribute(flag, path...)
		}
	}
}

func readMaxPods(c *flagContext, values []string) change {
	return readKubelet(c, []string{kubelet.MaxPods + "=" + last(values)})
}

func readMirrors(c *flagContext, values []string) change {
	flag, given := c.flag, map[string][]string{}
	for _, pair := range values {
		if registry, address, found := strings.Cut(pair, "="); found {
			given[registry] = append(given[registry], address)
		} else {
			c.fail(diag.ValueInvalid, "write REGISTRY=URL, as in docker.io=https://mirror.example", "%q names no registry",
				diag.Short(pair))
		}
	}
	return func(g *nodegroup.Group) {
		g.Config.RegistryMirrors = lo.Assign(g.Config.RegistryMirrors, given)
		for registry := range given {
			g.Attribute(flag, "registryMirrors", registry)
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
