package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/parallel"
)

// builder renders the charts of one run.
type builder struct {
	run *load.Run
	// charts are those that were read, by their real paths.
	charts map[string]*chart
	// found are the charts at the run's paths that can yield nodes.
	found []*chart
	// isPlain marks the charts whose manifests have no action in them, and are read as any other file.
	isPlain map[*chart]bool
	done    []*rendering
}

func (b *builder) Survey(files []*manifest.File) {
	charts := parallel.Map(b.chartsWithMark(), func(folder string) *chart { return readChart(b.run, folder) })

	isRead := lo.Keyify(lo.Map(files, func(file *manifest.File, _ int) string { return file.Name }))
	b.isPlain = map[*chart]bool{}
	isRendered := map[string]bool{}
	for _, c := range charts {
		b.charts[b.run.System.RealPath(c.folder)] = c
		if len(c.withNodes) == 0 {
			continue
		}

		b.isPlain[c] = lo.EveryBy(c.withNodes, func(inChart string) bool {
			return lo.HasKey(isRead, c.files[inChart].name) && isTemplate(inChart) && !strings.Contains(c.files[inChart].content, "{{")
		})
		if b.isPlain[c] {
			continue
		}

		b.found = append(b.found, c)
		for inChart, file := range c.files {
			isRendered[file.name] = isRendered[file.name] || c.uses(inChart)
		}
	}

	for _, file := range files {
		if isRendered[file.Name] && (!file.Named || filepath.Base(file.Name) == metadataFile) {
			b.run.LeaveOut(file)
		}
	}
}

// chartsWithMark lists the folders of the charts that are worth reading.
func (b *builder) chartsWithMark() []string {
	var names []string
	isNamed := map[string]bool{}
	for _, e := range b.run.Listed() {
		if e.IsNamed() {
			isNamed[e.Path] = true
		}
		if strings.HasSuffix(e.Path, ".tgz") && filepath.Base(filepath.Dir(e.Path)) == "charts" {
			names = append(names, e.Path)
		}
	}

	// A template that is named by itself is meant as a manifest.
	for _, name := range b.run.WithMark() {
		if !isNamed[name] || filepath.Base(name) == metadataFile {
			names = append(names, name)
		}
	}

	folders := lo.Uniq(lo.Map(names, func(name string, _ int) string { return filepath.Dir(name) }))
	return lo.UniqBy(lo.Compact(parallel.Map(folders, b.chartAround)), b.run.System.Identity)
}

// chartAround is the chart that a folder belongs to, or "". A chart in another's charts/ belongs to that.
func (b *builder) chartAround(folder string) string {
	system := b.run.System
	isChart := func(folder string) bool {
		return system.IsFile(system.Resolve(folder, metadataFile)) && b.run.Repository().Holds(folder)
	}

	for range strings.Count(system.Identity(folder), string(filepath.Separator)) + 1 {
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

	// A chart at the run's paths has been read by now, if it has any mark.
	wasSearched := b.run.Covers(release.Chart) && b.charts[b.run.System.RealPath(release.Chart)] == nil
	if wasSearched && b.poolInValues(release) == nil {
		return nil
	}

	c := b.chartAt(release.Chart)
	if hasOwnNodes := len(c.withNodes) > 0 && !b.isPlain[c]; !hasOwnNodes && b.poolInValues(release) == nil {
		return nil
	}
	return &rendering{Release: release, chart: c, run: b.run}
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
	b.render(b.renderingsOf(b.withDeployments(b.run.TakeReleases())))

	// A chart may yield Applications, which install more charts. One level of those is followed.
	b.render(b.renderingsOf(b.run.TakeReleases()))
	b.render(b.withDefaults())

	for _, release := range b.run.TakeReleases() {
		b.skipIfRemote(release)
	}
	b.skipIdleCharts()
}

// withDeployments lets the options speak for a chart. What installs it in the repository still counts, unless it is only a template.
func (b *builder) withDeployments(releases []load.Release) []load.Release {
	var deployed []load.Release
	for _, d := range b.run.Deployments {
		if d.Helm == "" {
			continue
		}

		release := load.Release{Environment: d.Environment(), Chart: d.Helm, Variables: lo.Assign(b.run.Variables, d.Variables)}
		for _, path := range d.Values {
			release.Values = append(release.Values, load.Values{Path: path})
		}
		deployed = append(deployed, release)

		releases = slices.DeleteFunc(releases, func(other load.Release) bool {
			lacksValues := other.IsGenerated || len(other.Unknown) > 0
			return lacksValues && b.run.System.RealPath(other.Chart) == b.run.System.RealPath(d.Helm)
		})
	}
	return append(deployed, releases...)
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

func (b *builder) render(renderings []*rendering) {
	for i, result := range tool.SideBySide(renderings, (*rendering).render) {
		renderings[i].report(result)
	}
	b.done = append(b.done, renderings...)
}
