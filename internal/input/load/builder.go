package load

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Builder is the part of a kind that has a tool make manifests of several files. It lives for one run.
type Builder interface {
	// Survey sees the files before any is read, and leaves out those that only count as they are built.
	Survey(files []*manifest.File)
	// Builds reports whether a document has the builder make nodes, as one that installs a chart may.
	Builds(d *manifest.Document) bool
	// Build comes after the files are read, and after the builders of earlier kinds.
	Build()
}

// Deployment is nodegroup.Deployment.
type Deployment struct {
	Name                       string
	Helm, Kustomize, Terraform string
	Values, VarFiles           []string
	Variables                  map[string]string
	KubernetesVersion          string
	KarpenterVersion           string
}

// Folder is that of the chart, the overlay or the root module.
func (d Deployment) Folder() string { return d.Helm + d.Kustomize + d.Terraform }

// Environment is that of the deployment's groups.
func (d Deployment) Environment() manifest.Environment {
	return manifest.Environment{
		Scope: d.Folder() + "#" + d.Name,
		Name:  d.Name,
		Label: d.Name,

		KubernetesVersion: d.KubernetesVersion,
		KarpenterVersion:  d.KarpenterVersion,
	}
}

// coveredDeployments keeps those that the paths have a part in.
func (run *Run) coveredDeployments() []Deployment {
	return slices.DeleteFunc(slices.Clone(run.Deployments), func(d Deployment) bool {
		return !slices.ContainsFunc(slices.Concat([]string{d.Folder()}, d.Values, d.VarFiles), run.Covers)
	})
}

// ShapesNodes reports whether a manifest defines nodes, or has a builder make some.
func (run *Run) ShapesNodes(d *manifest.Document) bool {
	isManifest := d.APIVersion() != ""
	return (isManifest && run.isPartOfGroup(d)) || slices.ContainsFunc(run.builders, func(b Builder) bool { return b.Builds(d) })
}

func (run *Run) isPartOfGroup(d *manifest.Document) bool {
	i := run.kindOf(d)
	return i >= 0 && !run.kinds[i].IsIndirect
}

// MayHoldInput reports whether a document that a tool has printed is worth parsing.
func (run *Run) MayHoldInput(content string) bool { return manifest.HasMark(content, run.marks) }

// ParseBuilt parses what a tool has made, with some variables filled in. It is safe to call from several goroutines.
func (run *Run) ParseBuilt(built manifest.Built, variables map[string]string) *manifest.File {
	options := run.manifestOptions()
	options.Variables = variables
	return manifest.ParseBuilt(built, options)
}

// ReadBuilt hands the documents that a tool has made to their kinds.
func (run *Run) ReadBuilt(file *manifest.File) {
	if run.isAllExcluded(file) {
		return
	}
	if run.DefinesNodes(file) {
		run.CountFile(file.Name)
	}

	run.AddFindings(file.Findings)
	run.ReportIn(file.Environment, func(r *finding.Report) {
		for _, root := range file.Documents {
			run.Read(r, &manifest.Document{File: file, Root: root})
		}
	})
}

// isAllExcluded is false for a document of an excluded base that an overlay has changed.
func (run *Run) isAllExcluded(file *manifest.File) bool {
	if !run.IsExcluded(file.Name) {
		return false
	}

	for line := range strings.Count(file.Text().String(), "\n") {
		if origin, _, _ := file.Text().Origin(line+1, 1); origin.Name != file.Name && !run.IsExcluded(origin.Name) {
			return false
		}
	}
	return true
}

// DefinesNodes reports whether a file has a document that is, or is part of, a group.
func (run *Run) DefinesNodes(file *manifest.File) bool {
	return slices.ContainsFunc(file.AllDocuments(), run.isPartOfGroup)
}

// onlyLeadsToOthers is true for a file of kustomizations or Applications, which does not count among those that were checked.
func (run *Run) onlyLeadsToOthers(file *manifest.File) bool {
	return len(file.Documents) > 0 && !run.DefinesNodes(file)
}

// NameApart takes the names from environments that share one. Their scopes then tell them apart.
func NameApart(environments []*manifest.Environment) {
	counts := map[string]int{}
	for _, e := range environments {
		counts[e.Name]++
	}

	for _, e := range environments {
		if counts[e.Name] > 1 {
			e.Name = ""
		}
	}
}
