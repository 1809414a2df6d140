package helm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

const (
	metadataFile = "Chart.yaml"
	defaultsFile = "values.yaml"
	// mostFiles bounds a chart with all its dependencies.
	mostFiles = 10_000
)

var errTooLarge = errors.New("it is over the limit of 10,000 files or 64 MiB")

// chart is all that helm gets of one, with its dependencies unpacked below charts/.
type chart struct {
	folder string
	// files are by their paths in the chart, with slashes.
	files map[string]*chartFile
	size  int
	// err says why files is not whole.
	err error

	metadata manifest.Settings
	// missing are the dependencies that helm would download, and local the folders of those that it would copy.
	missing  []finding.Value
	local    []string
	linksOut []string
	// withNodes are the paths of the files that spell out a pool or a class.
	withNodes []string
	// isPlain says that those have no action in them, and are read as any other manifest.
	isPlain bool
	// isAppOfApps says that it installs a chart that has nodes.
	isAppOfApps bool
}

// chartFile is named as the user finds it.
type chartFile struct {
	name, content string
	// template and settings parse the content in those two ways.
	template func() *template
	settings func() manifest.Settings
}

func newChartFile(name, content string) *chartFile {
	return &chartFile{
		name:     name,
		content:  content,
		template: sync.OnceValue(func() *template { return parseTemplate(text.File(name, text.Decode(content))) }),
		settings: sync.OnceValue(func() manifest.Settings { return manifest.ParseSettings(text.File(name, text.Decode(content))) }),
	}
}

func readChart(run *load.Run, folder string) *chart {
	c := &chart{folder: folder, files: map[string]*chartFile{}}
	c.addFolder(run, folder, "")
	c.addDependencies(run)

	c.metadata = newChartFile(run.System.Resolve(folder, metadataFile), "").settings()
	if metadata := c.files[metadataFile]; metadata != nil {
		c.metadata = metadata.settings()
	}

	c.withNodes = c.findNodes()
	return c
}

// addFolder adds a chart's files under a prefix. Those that are not helm's own are needed only if a template reads .Files.
func (c *chart) addFolder(run *load.Run, folder, prefix string) {
	names, linksOut, err := run.Repository().WalkInside(folder, nil)
	c.err = cmp.Or(c.err, err)
	c.linksOut = append(c.linksOut, linksOut...)
	if ignored := run.System.Resolve(folder, ".helmignore"); run.System.IsFile(ignored) {
		names = append(names, ignored)
	}

	addEach := func(isWanted func(inChart string) bool) {
		for _, name := range names {
			below, _ := filepath.Rel(folder, name)
			if inChart := filepath.ToSlash(below); isWanted(inChart) && c.err == nil {
				c.addFromDisk(run, prefix+inChart, name)
			}
		}
	}

	// Dependencies come last, so that a fault in one does not hide that the chart has nodes.
	isDependency := func(inChart string) bool { return strings.HasPrefix(inChart, "charts/") }
	addEach(func(inChart string) bool { return isHelmsOwn(inChart) && !isDependency(inChart) })
	addEach(isDependency)
	if c.mentions(".Files") {
		addEach(func(inChart string) bool { return !isHelmsOwn(inChart) })
	}
}

func isHelmsOwn(inChart string) bool {
	first, _, _ := strings.Cut(inChart, "/")
	return slices.Contains([]string{metadataFile, defaultsFile, "requirements.yaml", ".helmignore", "templates", "charts"}, first)
}

func (c *chart) addFromDisk(run *load.Run, inChart, name string) {
	content, err := run.ReadBytes(name)
	if err != nil {
		c.err = fmt.Errorf("%s cannot be read: %w", name, err)
		return
	}
	c.add(inChart, name, content)
}

func (c *chart) add(inChart, name, content string) {
	c.size += len(content)

	switch {
	case c.size > tool.InputLimit || len(c.files) > mostFiles:
		c.err = errTooLarge
	case path.Base(inChart) == "values.schema.json": // whose $ref helm would download
	case path.Base(path.Dir(inChart)) == "charts" && path.Ext(inChart) == ".tgz":
		c.unpack(inChart, name, content)
	case manifest.MayHoldManifests(inChart):
		c.files[inChart] = newChartFile(name, text.Decode(content))
	default:
		c.files[inChart] = newChartFile(name, content)
	}
}

func (c *chart) paths() []string { return slices.Sorted(maps.Keys(c.files)) }

func isTemplate(inChart string) bool { return strings.Contains("/"+inChart, "/templates/") }

// mentions reports whether any template has a word.
func (c *chart) mentions(word string) bool {
	for inChart, file := range c.files {
		if isTemplate(inChart) && strings.Contains(file.content, word) {
			return true
		}
	}
	return false
}

// uses reports whether a file has a part in what the chart yields.
func (c *chart) uses(inChart string) bool {
	if isHelmsOwn(inChart) {
		return true
	}

	first, _, _ := strings.Cut(inChart, "/")
	defaults := c.files[defaultsFile]
	return c.mentions(`"`+first) || (defaults != nil && strings.Contains(defaults.content, inChart))
}

func (c *chart) findNodes() []string {
	// Other projects have a NodePool too, and the apiVersion may be in a helper or a value.
	isForKarpenter := slices.ContainsFunc(c.paths(), func(p string) bool { return strings.Contains(c.files[p].content, "karpenter") })
	if !isForKarpenter {
		return nil
	}

	return slices.DeleteFunc(c.paths(), func(inChart string) bool {
		file := c.files[inChart]
		switch {
		case inChart == metadataFile:
			return !slices.ContainsFunc(c.missing, func(dependency finding.Value) bool { return nested.IsNameOfPools(dependency.Text) })
		case path.Base(inChart) == defaultsFile:
			return !manifest.HasMark(file.content, nested.Marks) || nested.Find(file.settings().Root) == nil
		case !manifest.MayHoldManifests(inChart) || !c.uses(inChart):
			return true
		default:
			return !nested.MayBeInTemplate(file.content)
		}
	})
}

// isWorthRendering is false for a chart that can yield nodes only if its values spell them out.
func (c *chart) isWorthRendering() bool { return (len(c.withNodes) > 0 && !c.isPlain) || c.isAppOfApps }

// name is the chart's own.
func (c *chart) name() string {
	return cmp.Or(c.metadata.Root.Get("name").String(), filepath.Base(c.folder))
}

// digest changes with any of the chart's files, and with some more texts.
func (c *chart) digest(more ...string) string {
	for _, inChart := range c.paths() {
		more = append(more, inChart, c.files[inChart].content)
	}
	return digestOf(more...)
}

func digestOf(texts ...string) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", texts)
	return hex.EncodeToString(hash.Sum(nil))
}

// installs reports whether the chart yields Applications or HelmReleases, and has the name of some folder in it.
func (c *chart) installs(folder string) bool {
	hasName := func(inChart string) bool { return strings.Contains(c.files[inChart].content, filepath.Base(folder)) }
	return (c.mentions("argoproj.io/") || c.mentions("kind: HelmRelease")) && slices.ContainsFunc(c.paths(), hasName)
}

// templateCalled finds the file behind a name that helm prints. That has the names of charts where the chart has those of folders.
func (c *chart) templateCalled(name string) (inChart string, found bool) {
	_, below, _ := strings.Cut(name, "/")
	if c.files[below] != nil {
		return below, true
	}

	owners, tail, _ := strings.Cut(below, "/templates/")
	candidates := slices.DeleteFunc(c.paths(), func(p string) bool { return !strings.HasSuffix(p, "/templates/"+tail) })
	for _, candidate := range candidates {
		if strings.Contains(candidate, "/"+path.Base(owners)+"/") || slices.Contains(c.withNodes, candidate) {
			return candidate, true
		}
	}
	return lo.First(candidates)
}
