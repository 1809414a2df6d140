package helm

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
	"github.com/udgen/udgen/internal/text"
)

// reportOnCharts says what can be said only once all of a chart's releases are known.
func (b *builder) reportOnCharts() {
	for _, releases := range lo.PartitionBy(b.done, func(r *rendering) *chart { return r.chart }) {
		first := releases[0]
		if len(first.chart.withNodes) == 0 {
			continue
		}

		// Pools that are switched off in only some releases are routine.
		if lo.EveryBy(releases, func(r *rendering) bool { return r.isIdle }) {
			first.skipSilent(first.chart.metadata.Name)
		}
		for _, name := range valuesBeside(b.run, first.chart) {
			first.noteIfUnused(name)
		}
	}
}

// noteIfUnused gives no warning, as the repository shows how the chart is installed, and that is not with these values.
func (r *rendering) noteIfUnused(values string) {
	if r.run.IsSettled(values) || r.run.IsExcluded(values) {
		return
	}

	content, _ := r.run.ReadText(values)
	r.run.ReadInPart(values, digestOf(content.String()))
	r.run.Report(func(report *finding.Report) {
		report.Notef(finding.WholeFile(values), finding.ValueUnchecked, "no release here uses %s, so it is not checked", values).
			Unknown(values).
			Hint("%s", r.howToGiveValues([]string{values}))
	})
}

func (r *rendering) skipSilent(name string) {
	r.run.SkipAt(finding.WholeFile(name), "this yields no NodePool or EC2NodeClass for "+r.Environment.Label,
		r.howToGiveValues(valuesBeside(r.run, r.chart)))
}

// skipOtherValues warns of the files that probably hold the real values of a chart that nothing here is seen to install.
func (r *rendering) skipOtherValues(beside []string) {
	for _, name := range beside {
		r.run.Settle(name)
		r.run.SkipAt(finding.WholeFile(name), "nothing at these paths installs the chart with these values",
			r.howToGiveValues([]string{name}))
	}

	for _, e := range r.run.Listed() {
		if !strings.Contains(e.Path, "helmfile") || !manifest.MayHoldManifests(e.Path) {
			continue
		}

		content, _ := r.run.ReadText(e.Path)
		if offset := offsetOfChart(content.String(), filepath.Base(r.run.System.Identity(r.chart.folder))); offset >= 0 {
			r.run.SkipAt(finding.AtOffset(content, offset), "Helmfile installs the chart "+r.chart.name()+" with values of its own",
				"helmfile --file "+load.ShellWord(e.Path)+" template"+load.IntoUdgen)
		}
	}
}

// offsetOfChart finds the line of a Helmfile that names a chart's folder. It is -1 if there is none.
func offsetOfChart(helmfile, folder string) int {
	offset := 0
	for line := range strings.Lines(helmfile) {
		if strings.Contains(line, "chart:") && strings.HasSuffix(strings.TrimRight(line, "\"'/ \n"), "/"+folder) {
			return offset + text.Indent(line)
		}
		offset += len(line)
	}
	return -1
}

var (
	nameOfValues = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)values.*\.ya?ml$|^(envs?|environments)/.*\.ya?ml$`)
	})
	nameOfSamples = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(ci|tests?|examples?|samples?|lint(er)?)\b`) })
)

// valuesBeside lists the files in a chart's folder that look like the values of an environment.
func valuesBeside(run *load.Run, c *chart) []string {
	names, _, _ := run.Repository().WalkInside(c.folder, nil)

	return slices.DeleteFunc(names, func(name string) bool {
		below, _ := filepath.Rel(c.folder, name)
		inChart := filepath.ToSlash(below)
		return isHelmsOwn(inChart) || !nameOfValues().MatchString(inChart) || nameOfSamples().MatchString(inChart)
	})
}

// skipIfRemote warns of a chart that is not in the repository, if its values or its name show pools.
func (b *builder) skipIfRemote(release load.Release) {
	if release.Chart != "" {
		return
	}

	at := release.At
	if values := b.poolInValues(release); values != nil {
		b.run.Settle(values.Path)
		at = values.At(values.Root)
	} else if !nested.IsNameOfPools(release.RemoteChart) {
		return
	}

	b.run.SkipForGood(at, "this defines nodes through the chart "+release.RemoteChart+", which is not in the repository",
		"helm template CHART --repo URL -f VALUES.yaml"+load.IntoUdgen+"; once it is installed: helm get manifest RELEASE"+load.IntoUdgen)
}
