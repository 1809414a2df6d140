// Package unread warns of node groups in forms that udgen does not read, so that a run never passes them in silence.
package unread

import (
	"path/filepath"
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
)

// Kind is any document with a pool or a class inside it. It must be the last of the kinds.
var Kind = load.Kind{
	IsOn:       func(options load.Options) bool { return options.GitOps },
	Marks:      nested.Marks,
	Claims:     holdsPool,
	IsIndirect: true,
	NewReader: func(run *load.Run) load.Reader {
		return func(_ *finding.Report, d *manifest.Document) {
			run.Leftovers.Documents = append(run.Leftovers.Documents, d)
		}
	},
	NewBuilder: func(run *load.Run) load.Builder { return reporter{run} },
}

// kindsThatDescribe have pools in them as schemas, tests or rules, and make none.
var kindsThatDescribe = []string{"CustomResourceDefinition", "CompositeResourceDefinition", "ClusterServiceVersion", "Test"}

func holdsPool(d *manifest.Document) bool {
	isSchema := d.Root.Get("$schema") != nil || d.Root.Get("openapi") != nil || d.Root.Get("swagger") != nil
	return !isSchema && !slices.Contains(kindsThatDescribe, d.Kind()) && nested.Find(d.Root) != nil
}

// reporter builds nothing. It comes last, when it is known which files the other kinds have read after all.
type reporter struct{ run *load.Run }

func (reporter) Survey([]*manifest.File)        {}
func (reporter) Builds(*manifest.Document) bool { return false }

func (r reporter) Build() {
	for _, d := range r.run.Leftovers.Documents {
		if !r.run.IsSettled(d.File.Name) && !r.testsChart(d.File.Name) {
			r.skipDocument(d)
		}
	}

	r.skipMistypedPaths()
	r.reportBrokenInstallers()
	r.skipPrograms()
}

func (r reporter) skipDocument(d *manifest.Document) {
	at := d.File.At(nested.Find(d.Root))
	if d.Kind() != "" {
		r.run.SkipForGood(at, "this "+d.Kind()+" has a NodePool or an EC2NodeClass inside it",
			"check what it makes: kubectl get nodepools,ec2nodeclasses -o yaml"+load.IntoUdgen)
		return
	}

	r.run.SkipForGood(at, "these seem to be a chart's values for a NodePool or an EC2NodeClass",
		"helm template CHART -f "+load.ShellWord(d.File.Name)+load.IntoUdgen+
			"; if the chart is in the repository, name both under inputs in .udgen.yaml")
}

// testsChart is true for the values in a chart's ci/ or tests/.
func (r reporter) testsChart(name string) bool {
	folder := filepath.Dir(name)
	isInChart := r.run.System.IsFile(r.run.System.Resolve(folder, "../Chart.yaml"))
	return isInChart && slices.Contains([]string{"ci", "tests"}, filepath.Base(folder))
}
