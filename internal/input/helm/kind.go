// Package helm renders the charts that can yield node groups, with the values of whatever installs them.
package helm

import (
	"path/filepath"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/argocd"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Kind is a chart, and Argo CD's Application or Flux's HelmRelease that installs one.
var Kind = load.Kind{
	IsOn: func(options load.Options) bool { return options.GitOps },
	Marks: []manifest.Mark{
		argocd.Mark,
		{Text: "HelmRelease", After: "kind", Weak: true},
		// A chart's pools may all be in its dependencies.
		{Text: "file://", Files: "Chart.", Weak: true},
		{Text: "karpenter", Files: "Chart.", Weak: true},
	},
	Claims:     func(d *manifest.Document) bool { return installsChart(d) || isFluxSource(d) },
	IsIndirect: true,
	Survey:     surveyKarpenter,
	NewReader: func(run *load.Run) load.Reader {
		return func(_ *finding.Report, d *manifest.Document) {
			if isBuilt := d.File.Environment.Scope != ""; isBuilt && argocd.IsApplication(d) { // as by an app of apps
				run.AddKarpenters(func() []load.Installation { return karpentersOfApplication(d) })
			}

			for _, release := range releasesOf(run, d) {
				run.AddRelease(release)
			}
			for _, source := range argocd.Sources(d) { // one with no values is no release that could hold a pool
				if chart := source.Get("chart"); chart != nil {
					run.AddChart(finding.Value{Text: chart.Text, At: d.File.At(chart)})
				}
			}
		}
	},
	NewBuilder: func(run *load.Run) load.Builder { return &builder{run: run, charts: map[string]*chart{}} },
}

func installsChart(d *manifest.Document) bool { return argocd.IsApplication(d) || isHelmRelease(d) }

func isHelmRelease(d *manifest.Document) bool {
	return strings.HasPrefix(d.APIVersion(), "helm.toolkit.fluxcd.io/") && d.Kind() == "HelmRelease"
}

func releasesOf(run *load.Run, d *manifest.Document) []load.Release {
	switch {
	case argocd.IsApplication(d):
		return releasesOfApplication(run, d)
	case isHelmRelease(d):
		return []load.Release{releaseOfFlux(run, d)}
	default:
		return nil
	}
}

// installedBy starts the release that a document asks for.
func installedBy(run *load.Run, d *manifest.Document) load.Release {
	environment := d.File.Environment
	environment.Scope = d.Where() + "#" + d.Name()
	environment.Name = d.Name()

	return load.Release{Environment: environment, At: d.File.At(d.Root), Name: d.Name(), Variables: run.Variables}
}

// chartAt is "" unless a path from the repository's root is a chart's.
func chartAt(run *load.Run, d *manifest.Document, path *tree.Node) string {
	if path.String() == "" {
		return ""
	}
	if metadata, found := run.FromRoot(d.File.Name, path.Text+"/"+metadataFile); found {
		return filepath.Dir(metadata)
	}

	if _, isFolder := run.FromRoot(d.File.Name, path.Text); !isFolder {
		run.Leftovers.Paths = append(run.Leftovers.Paths, finding.Value{Text: path.Text, At: d.File.At(path)})
	}
	return ""
}
