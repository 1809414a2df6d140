package helm

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/argocd"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// surveyKarpenter looks for what installs Karpenter's own chart, whose version the pools are checked against.
func surveyKarpenter(run *load.Run, files []*manifest.File) {
	documents := lo.FlatMap(files, func(file *manifest.File, _ int) []*manifest.Document { return file.AllDocuments() })

	run.AddKarpenters(func() []load.Installation {
		return slices.Concat(
			karpentersOfManifests(documents), karpentersOfListings(run), karpentersOfTemplates(run), karpentersOfModules(run),
		)
	})
}

func isFluxSource(d *manifest.Document) bool {
	return strings.HasPrefix(d.APIVersion(), "source.toolkit.fluxcd.io/") && (d.Kind() == "HelmRepository" || d.Kind() == "OCIRepository")
}

func karpentersOfManifests(documents []*manifest.Document) []load.Installation {
	sources := lo.Filter(documents, func(d *manifest.Document, _ int) bool { return isFluxSource(d) })

	var found []load.Installation
	for _, d := range documents {
		switch {
		case argocd.IsApplication(d):
			found = append(found, karpentersOfApplication(d)...)
		case isHelmRelease(d):
			found = append(found, karpentersOfHelmRelease(d, sources)...)
		case isFluxSource(d):
			found = append(found, karpentersOfOCIRepository(d)...)
		case d.Kind() == "Kustomization": // of Flux
			found = append(found, patchesOfKarpenter(d.File, d.Root.Get("spec"))...)
		}
	}
	return found
}

// asKarpenter has one installation, or none. It is at the version, or else at what should hold that.
func asKarpenter(file *manifest.File, repository, name string, version, holder *tree.Node) []load.Installation {
	chart := load.RemoteChart{Repository: repository, Name: name, Version: version.String()}
	if installation, isKarpenter := chart.AsKarpenter(file.At(cmp.Or(version, holder))); isKarpenter {
		return []load.Installation{installation}
	}
	return nil
}

// asPatch is for a document that sets a version and names no chart. Which clusters it applies to is not known, so neither is their version.
func asPatch(d *manifest.Document, version *tree.Node) []load.Installation {
	if version == nil || !strings.Contains(d.Name(), "karpenter") {
		return nil
	}
	return []load.Installation{{At: d.File.At(version)}}
}

func karpentersOfApplication(d *manifest.Document) []load.Installation {
	var found []load.Installation
	for _, source := range argocd.Sources(d) {
		repository, chart, version := source.Get("repoURL").String(), source.Get("chart").String(), source.Get("targetRevision")

		switch {
		case repository == "":
			found = append(found, asPatch(d, version)...)
		case strings.Contains(chart, "{{") && d.File.Mentions("karpenter"): // a generator's parameter
			found = append(found, load.Installation{At: d.File.At(source)})
		case chart != "" || strings.HasPrefix(repository, "oci://"):
			found = append(found, asKarpenter(d.File, repository, chart, version, source)...)
		}
	}
	return found
}

// karpentersOfHelmRelease leaves one with a chartRef to the OCIRepository, which has the version.
func karpentersOfHelmRelease(d *manifest.Document, sources []*manifest.Document) []load.Installation {
	chart := d.Root.Get("spec", "chart", "spec")
	name, version, reference := chart.Get("chart").String(), chart.Get("version"), chart.Get("sourceRef")

	switch {
	case name == "":
		return asPatch(d, version)
	case !strings.Contains(name, "karpenter") || reference.Get("kind").String() == "GitRepository":
		return nil
	}

	var urls []string
	for _, source := range sources {
		if source.Kind() == "HelmRepository" && source.Name() == reference.Get("name").String() {
			urls = append(urls, source.Root.Get("spec", "url").String())
		}
	}

	return lo.FlatMap(lo.CoalesceSliceOrEmpty(lo.Uniq(urls), []string{""}), func(url string, _ int) []load.Installation {
		return asKarpenter(d.File, url, name, version, chart)
	})
}

func karpentersOfOCIRepository(d *manifest.Document) []load.Installation {
	url, reference := d.Root.Get("spec", "url").String(), d.Root.Get("spec", "ref")

	switch {
	case d.Kind() != "OCIRepository":
		return nil
	case url == "":
		return asPatch(d, reference)
	default: // in Flux's order
		return asKarpenter(d.File, url, "", cmp.Or(reference.Get("digest"), reference.Get("semver"), reference.Get("tag")), d.Root)
	}
}

// karpentersOfListings reads the dependencies of charts, and the kustomizations.
func karpentersOfListings(run *load.Run) []load.Installation {
	var found []load.Installation
	for _, e := range run.Listed() {
		base := filepath.Base(e.Path)
		if base != metadataFile && !text.HasPrefixFold(base, "kustomization") {
			continue
		}

		content, err := run.ReadText(e.Path)
		if err == nil && (strings.Contains(content.String(), "karpenter") || strings.Contains(e.Path, "karpenter")) {
			found = append(found, karpentersOfListing(manifest.ParseSettings(content))...)
		}
	}
	return found
}

func karpentersOfListing(listing manifest.Settings) []load.Installation {
	var found []load.Installation
	for _, chart := range slices.Concat(listing.Root.Get("dependencies").Items(), listing.Root.Get("helmCharts").Items()) {
		repository := cmp.Or(chart.Get("repository"), chart.Get("repo")).String()
		if isLocal := repository == "" || strings.HasPrefix(repository, "file://"); !isLocal {
			found = append(found, asKarpenter(listing.File, repository, chart.Get("name").String(), chart.Get("version"), chart)...)
		}
	}

	for i := range found {
		found[i].Scope = filepath.Dir(listing.Name)
	}
	return append(found, patchesOfKarpenter(listing.File, listing.Root)...)
}

var (
	kindWithVersion  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`HelmRelease|OCIRepository|Application`) })
	fieldWithVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(version|targetRevision|ref|source|chart)\b`) })
)

// patchesOfKarpenter finds those of a kustomization that may change the chart's version, which is then not known.
func patchesOfKarpenter(file *manifest.File, kustomization *tree.Node) []load.Installation {
	var found []load.Installation
	for _, field := range []string{"patches", "patchesJson6902", "patchesStrategicMerge", "replacements"} {
		for _, patch := range kustomization.Get(field).Items() {
			written, target := patch.Inline(), patch.Get("target", "name").String()

			mayBeForKarpenter := strings.Contains(written, "karpenter") || (target == "" && strings.Contains(file.Name, "karpenter"))
			maySetVersion := patch.Get("path") != nil || fieldWithVersion().MatchString(strings.ReplaceAll(written, `\n`, " "))
			isForAnyKind := target != "" && patch.Get("target", "kind") == nil
			if mayBeForKarpenter && maySetVersion && (isForAnyKind || kindWithVersion().MatchString(written)) {
				found = append(found, load.Installation{At: file.At(patch)})
			}
		}
	}
	return found
}

// karpentersOfTemplates finds the files that name Karpenter's repository, and do not parse as they stand.
func karpentersOfTemplates(run *load.Run) []load.Installation {
	var found []load.Installation
	for _, name := range run.Unparsed() {
		if content, _ := run.ReadBytes(name); strings.Contains(content, "ecr.aws/karpenter") { // a file that cannot be read names nothing
			found = append(found, load.Installation{At: finding.WholeFile(name)})
		}
	}
	return found
}

var enablesKarpenter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*enable_karpenter\s*=\s*(\S+)`) })

// karpentersOfModules finds the calls of a module such as eks-blueprints-addons, which installs a version that udgen cannot see.
func karpentersOfModules(run *load.Run) []load.Installation {
	var found []load.Installation
	for _, e := range run.Listed() {
		if filepath.Ext(e.Path) != ".tf" {
			continue
		}

		content, _ := run.ReadBytes(e.Path) // a file that cannot be read names nothing
		if match := enablesKarpenter().FindStringSubmatch(content); match != nil && match[1] != "false" {
			found = append(found, load.Installation{At: finding.WholeFile(e.Path)})
		}
	}
	return found
}
