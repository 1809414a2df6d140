package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/parallel"
)

// Survey finds the charts that are worth rendering.
func (b *builder) Survey(files []*manifest.File) {
	charts := parallel.Map(b.chartsWithMark(files), func(folder string) *chart { return readChart(b.run, folder) })

	isParsed := lo.Keyify(lo.Map(files, func(file *manifest.File, _ int) string { return file.Name }))
	for _, c := range charts {
		b.charts[b.run.System.RealPath(c.folder)] = c
		c.isPlain = lo.EveryBy(c.withNodes, func(inChart string) bool {
			file := c.files[inChart]
			return lo.HasKey(isParsed, file.name) && isTemplate(inChart) && !strings.Contains(file.content, "{{")
		})
	}

	withNodes := lo.Filter(charts, func(c *chart, _ int) bool { return c.isWorthRendering() })
	for _, c := range charts {
		c.isAppOfApps = slices.ContainsFunc(withNodes, func(other *chart) bool { return other != c && c.installs(other.folder) })
	}

	b.found = lo.Filter(charts, func(c *chart, _ int) bool { return c.isWorthRendering() })
	b.leaveOutRendered(files)
}

// standsForChart is true for a file that the user names, as a pre-commit hook does, and that means nothing without its chart.
func standsForChart(file *manifest.File) bool {
	isTemplated := isTemplate(filepath.ToSlash(file.Name)) && file.Mentions("{{")
	return isTemplated || slices.Contains([]string{metadataFile, defaultsFile}, filepath.Base(file.Name))
}

func (b *builder) leaveOutRendered(files []*manifest.File) {
	isRendered := map[string]bool{}
	for _, c := range b.found {
		for inChart, file := range c.files {
			isRendered[file.name] = isRendered[file.name] || c.uses(inChart)
		}
	}

	for _, file := range files {
		if isRendered[file.Name] && (!file.Named || standsForChart(file)) {
			b.run.LeaveOut(file)
		}
	}
}

// chartsWithMark lists the folders of the charts that are worth reading.
func (b *builder) chartsWithMark(files []*manifest.File) []string {
	var meantAsTheyAre []string
	for _, file := range files {
		if file.Named && !standsForChart(file) {
			meantAsTheyAre = append(meantAsTheyAre, file.Name)
		}
	}

	names := lo.Without(b.run.WithMark(), append(meantAsTheyAre, "-")...)
	for _, e := range b.run.Listed() {
		if strings.HasSuffix(e.Path, ".tgz") && filepath.Base(filepath.Dir(e.Path)) == "charts" {
			names = append(names, e.Path)
		}
	}

	folders := lo.Uniq(lo.Map(names, func(name string, _ int) string { return filepath.Dir(name) }))
	return lo.UniqBy(lo.Compact(parallel.Map(folders, b.chartAround)), b.run.Key)
}

// chartAround is the chart that a folder belongs to, or "". A chart in another's charts/ belongs to that.
func (b *builder) chartAround(folder string) string {
	system := b.run.System
	isChart := func(folder string) bool {
		metadata := system.Resolve(folder, metadataFile)
		if b.run.Covers(folder) {
			return b.run.IsListed(metadata)
		}
		return system.IsFile(metadata) && b.run.Repository().Holds(folder)
	}

	for range strings.Count(b.run.Key(folder), string(filepath.Separator)) + 1 {
		if isChart(folder) {
			break
		}
		folder = system.Resolve(folder, "..")
	}
	if !isChart(folder) {
		return ""
	}

	for filepath.Base(filepath.Dir(folder)) == "charts" && isChart(system.Resolve(folder, "../..")) {
		folder = system.Resolve(folder, "../..")
	}
	return folder
}
