package helm

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
)

func releaseOfFlux(run *load.Run, d *manifest.Document) load.Release {
	spec := d.Root.Get("spec")
	chart := spec.Get("chart", "spec")

	release := installedBy(run, d)
	release.Name = cmp.Or(spec.Get("releaseName").String(), release.Name)
	release.Namespace = cmp.Or(spec.Get("targetNamespace"), d.Root.Get("metadata", "namespace")).String()
	release.RemoteChart = cmp.Or(chart.Get("chart"), spec.Get("chartRef", "name")).String()

	if chart.Get("sourceRef", "kind").String() == "GitRepository" {
		release.Chart = chartAt(run, d, chart.Get("chart"))
	}
	if release.Chart != "" {
		addValuesFiles(run, d, &release)
		for _, reference := range spec.Get("valuesFrom").Items() {
			addValuesFrom(run, d, &release, reference)
		}
	}

	if values := spec.Get("values"); !values.IsEmpty() {
		release.Values = append(release.Values, load.Values{Settings: manifest.Settings{File: d.File, Root: values}})
	}
	if renderers := spec.Get("postRenderers"); slices.ContainsFunc(renderers.Items(), mayChangeNodes) {
		release.PostRenderers = manifest.Settings{File: d.File, Root: renderers}
	}
	return release
}

// mayChangeNodes is false for a post-renderer whose patches are all for other kinds.
func mayChangeNodes(renderer *tree.Node) bool {
	isForNodes := func(patch *tree.Node) bool {
		kind := cmp.Or(patch.Get("target", "kind"), patch.Get("kind")).String()
		if patch.Get("target") == nil && kind == "" {
			return nested.InText(patch.Get("patch").String()) >= 0
		}

		selector, err := regexp.Compile("^(" + cmp.Or(kind, ".*") + ")$")
		return err != nil || selector.MatchString("NodePool") || selector.MatchString("EC2NodeClass")
	}

	return slices.ContainsFunc(renderer.Get("kustomize").Entries(), func(field *tree.Node) bool {
		return field.Key != "images" && slices.ContainsFunc(field.Items(), isForNodes)
	})
}

// addValuesFiles takes paths from the repository's root, which replace the chart's own values.yaml.
func addValuesFiles(run *load.Run, d *manifest.Document, release *load.Release) {
	chart := d.Root.Get("spec", "chart", "spec")
	mayBeMissing, _ := tree.ParseBool(chart.Get("ignoreMissingValuesFiles").String())

	for _, name := range chart.Get("valuesFiles").Items() {
		release.ReplacesDefaults = true
		if path, found := run.FromRoot(d.File.Name, name.String()); found {
			release.Values = append(release.Values, load.Values{Path: path})
		} else if !mayBeMissing {
			release.Missing = append(release.Missing, finding.Value{Text: name.String(), At: d.File.At(name)})
		}
	}
}

// addValuesFrom reads no Secret: in a repository that is encrypted, or must not be shown.
func addValuesFrom(run *load.Run, d *manifest.Document, release *load.Release, reference *tree.Node) {
	kind, name := reference.Get("kind").String(), reference.Get("name").String()

	var holder *manifest.Document
	if kind == "ConfigMap" {
		holder = run.ConfigMaps.Find(name, d)
	}

	var written *tree.Node
	if holder != nil {
		written = holder.Root.Get("data", cmp.Or(reference.Get("valuesKey").String(), defaultsFile))
	}

	switch target := reference.Get("targetPath").String(); {
	case written == nil:
		release.Unknown = append(release.Unknown, finding.Value{Text: kind + " " + name, At: d.File.At(reference)})
	case target != "":
		release.Settings = append(release.Settings, load.Setting{Name: target, Value: written.Text, At: holder.File.At(written)})
	default:
		release.Values = append(release.Values, load.Values{Settings: manifest.ParseSettings(holder.File.Wrap("", written, ""))})
	}
}
