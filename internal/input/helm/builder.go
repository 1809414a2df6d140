package helm

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
	"github.com/udgen/udgen/internal/input/tool"
)

// builder renders the charts of one run.
type builder struct {
	run *load.Run
	// charts are those that were read, by their real paths.
	charts map[string]*chart
	// found are the charts at the run's paths that can yield nodes.
	found []*chart
	done  []*rendering
}

func (b *builder) chartAt(folder string) *chart {
	identity := b.run.System.RealPath(folder)
	if b.charts[identity] == nil {
		b.charts[identity] = readChart(b.run, folder)
	}
	return b.charts[identity]
}

func (b *builder) Builds(d *manifest.Document) bool {
	return slices.ContainsFunc(releasesOf(b.run, d), func(release load.Release) bool { return b.renderingOf(release) != nil })
}

// renderingOf is nil for a release whose chart is not in the repository, or can yield no nodes.
func (b *builder) renderingOf(release load.Release) *rendering {
	if release.Chart == "" || b.run.IsExcluded(b.run.System.Resolve(release.Chart, metadataFile)) {
		return nil
	}

	if !b.canYieldNodes(release.Chart) && b.poolInValues(release) == nil {
		return nil
	}
	return &rendering{Release: release, chart: b.chartAt(release.Chart), run: b.run}
}

// canYieldNodes need not read a chart whose files were searched for marks. One inside another chart was searched only as part of that.
func (b *builder) canYieldNodes(folder string) bool {
	if b.run.IsListed(b.run.System.Resolve(folder, metadataFile)) && b.chartAround(folder) == folder {
		return slices.ContainsFunc(b.found, func(c *chart) bool { return b.run.Key(c.folder) == b.run.Key(folder) })
	}
	return b.chartAt(folder).isWorthRendering()
}

// poolInValues is where a release's values spell out a pool or a class, or nil.
func (b *builder) poolInValues(release load.Release) *load.Values {
	for _, values := range release.Values {
		if values.Path != "" {
			content, _ := b.run.ReadText(values.Path) // a chart that yields nodes reports the error
			if !manifest.HasMark(content.String(), nested.Marks) {
				continue
			}
			values.Settings = manifest.ParseSettings(content)
		}

		if values.Root = nested.Find(values.Root); values.Root != nil {
			return &values
		}
	}
	return nil
}

func (b *builder) Build() {
	b.renderWithAllTheyInstall(b.renderingsOf(append(b.deployed(), b.run.TakeReleases()...)))

	// An app of apps comes first, since it may install the others.
	isAppOfApps := func(r *rendering, _ int) bool { return r.chart.isAppOfApps }
	b.renderWithAllTheyInstall(lo.Filter(b.withDefaults(), isAppOfApps))
	b.renderWithAllTheyInstall(b.withDefaults())

	b.reportOnCharts()
}

// renderWithAllTheyInstall follows the Applications that a chart yields, except back into a chart that has yielded some.
func (b *builder) renderWithAllTheyInstall(renderings []*rendering) {
	installsMore := map[*chart]bool{}
	for len(renderings) > 0 {
		for i, result := range tool.SideBySide(renderings, (*rendering).render) {
			renderings[i].report(result)
			installsMore[renderings[i].chart] = installsMore[renderings[i].chart] || slices.ContainsFunc(result.files, hasReleases)
		}
		b.done = append(b.done, renderings...)

		renderings = slices.DeleteFunc(b.renderingsOf(b.run.TakeReleases()), func(r *rendering) bool { return installsMore[r.chart] })
	}
}

// deployed are the releases of the options. What installs the same chart in the repository counts as well.
func (b *builder) deployed() []load.Release {
	var releases []load.Release
	for _, d := range b.run.Deployments {
		if d.Helm == "" {
			continue
		}

		release := load.Release{Environment: d.Environment(), Chart: d.Helm, Variables: lo.Assign(b.run.Variables, d.Variables)}
		for _, path := range d.Values {
			release.Values = append(release.Values, load.Values{Path: path})
		}
		releases = append(releases, release)
	}
	return releases
}

func (b *builder) renderingsOf(releases []load.Release) []*rendering {
	var renderings []*rendering
	for _, release := range releases {
		if r := b.renderingOf(release); r != nil {
			renderings = append(renderings, r)
		} else {
			b.skipIfRemote(release)
		}
	}

	load.NameApart(lo.Map(renderings, func(r *rendering, _ int) *manifest.Environment { return &r.Environment }))
	return renderings
}

// withDefaults has a rendering for each chart that nothing installs, and that no other chart has as a dependency.
func (b *builder) withDefaults() []*rendering {
	isInstalled := lo.SliceToMap(b.done, func(r *rendering) (*chart, bool) { return r.chart, true })
	isDependency := map[string]bool{}
	for _, c := range b.charts {
		for _, folder := range c.local {
			identity := b.run.System.RealPath(folder)
			isDependency[identity] = isDependency[identity] || c.err == nil // or charts that depend on each other would all be left out
		}
	}

	var renderings []*rendering
	for _, c := range b.found {
		if !isInstalled[c] && !isDependency[b.run.System.RealPath(c.folder)] {
			release := load.Release{Environment: manifest.Environment{Scope: c.folder}, Chart: c.folder, Variables: b.run.Variables}
			renderings = append(renderings, &rendering{Release: release, chart: c, run: b.run, isOfDefaults: true})
		}
	}
	return renderings
}

func hasReleases(file *manifest.File) bool {
	return slices.ContainsFunc(file.AllDocuments(), installsChart)
}
