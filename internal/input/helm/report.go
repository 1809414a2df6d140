package helm

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

// report reads what a rendering has yielded, and says what it has left unchecked.
func (r *rendering) report(yielded result) {
	for _, values := range r.broken {
		r.run.AddFindings(values.Findings)
	}
	for _, values := range r.Values {
		r.run.Settle(values.Path)
	}
	for _, file := range r.chart.files {
		r.run.Settle(file.name)
	}
	r.run.Leftovers.BuiltFolders = append(r.run.Leftovers.BuiltFolders, r.chart.folder)
	r.reportUnreadParts()

	switch {
	case r.cannotStart() || len(r.broken) > 0:
		return
	case yielded.err != nil:
		r.reportFailure(yielded.err)
		return
	}

	for _, file := range yielded.files {
		r.run.ReadBuilt(file)
	}
	if r.lacksValues() {
		r.reportLackOfValues(yielded)
	} else {
		r.isIdle = !slices.ContainsFunc(yielded.files, r.run.DefinesNodes)
	}
}

// place is that of whatever installs the chart, or else of the chart.
func (r *rendering) place() finding.Place {
	if r.At.Source != nil {
		return r.At
	}
	return r.chart.metadata.Whole()
}

func (r *rendering) reportUnreadParts() {
	c := r.chart
	if c.err != nil {
		r.run.SkipAt(c.metadata.Whole(), "this chart cannot be read, as "+c.err.Error(), r.byHand())
	}
	for _, link := range c.linksOut {
		r.run.SkipLinkOut(link)
	}

	for _, file := range r.Missing {
		r.run.SkipAt(file.At, "the values in "+file.Text+" are not in the repository", "correct the path, or add the file")
	}

	for _, dependency := range c.missing {
		remedy := "run helm dependency build " + load.ShellWord(c.folder) + " first"
		if r.isOfDefaults {
			remedy += ", and " + r.howToGiveValues(valuesBeside(r.run, c))
		}
		r.run.SkipAt(dependency.At, "the dependency "+dependency.Text+" is not in charts/", remedy)
	}

	if renderers := r.PostRenderers; renderers.Root != nil {
		r.run.SkipAt(renderers.At(renderers.Root), "this post-renderer may change a NodePool or an EC2NodeClass",
			"helm get manifest "+validName(r.Name, "NAME")+load.IntoUdgen)
	}
}

// byHand is the command that checks the chart without udgen's limits.
func (r *rendering) byHand() string {
	command := "helm template " + load.ShellWord(r.chart.folder)
	for _, values := range r.Values {
		if values.Path != "" {
			command += " -f " + load.ShellWord(values.Path)
		}
	}
	return command + load.IntoUdgen
}

// howToGiveValues has the lines for .udgen.yaml, whose paths are from the repository's root.
func (r *rendering) howToGiveValues(files []string) string {
	root := lo.LastOr(r.run.Repository().Upward(r.chart.folder), ".")
	spell := func(name string) string {
		below, _ := filepath.Rel(r.run.System.Identity(root), r.run.System.Identity(name))
		if below = filepath.ToSlash(below); !text.IsMadeOf(below, "/._-") {
			return strconv.Quote(below)
		}
		return below
	}

	values := "VALUES.yaml"
	if len(files) > 0 {
		values = spell(files[0])
	}
	return fmt.Sprintf("give its values in .udgen.yaml: inputs: [{name: %s, helm: %s, values: [%s]}]",
		validName(r.chart.name(), "prod"), spell(r.chart.folder), values)
}

var placeInMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s("]+/templates/[^:"]+)(?::(\d+))?`) })

// reportFailure gives an error only if the real release would fail too.
func (r *rendering) reportFailure(err error) {
	at := r.placeOfFailure(err)
	isSyntaxError := strings.HasPrefix(err.Error(), "parse error")
	needsCluster := r.chart.mentions("lookup ") || r.chart.mentions(".Capabilities") || r.chart.metadata.Root.Get("kubeVersion") != nil

	switch {
	case errors.Is(err, tool.ErrMissing):
		r.run.SkipAt(r.chart.metadata.Whole(), "this chart defines node groups, and helm is not on PATH", "install helm")
	case errors.Is(err, tool.ErrLimit):
		r.run.SkipAt(r.chart.metadata.Whole(), "helm did not finish with this chart: "+err.Error(), r.byHand())
	case !isSyntaxError && (r.lacksValues() || r.hasHoles || needsCluster):
		r.run.SkipAt(at, fmt.Sprintf("helm fails for %s (%v)", r.Environment.Label, err), r.howToGiveValues(valuesBeside(r.run, r.chart)))
	default:
		r.run.ReportIn(r.Environment, func(report *finding.Report) {
			report.Errorf(at, finding.BuildFailed, "helm cannot render this chart: %v", err).
				Hint("correct the template or its values; helm template --debug says more")
		})
	}
}

// placeOfFailure is the first template that helm's message names.
func (r *rendering) placeOfFailure(err error) finding.Place {
	match := placeInMessage().FindStringSubmatch(err.Error())
	if match == nil {
		return r.chart.metadata.Whole()
	}

	inChart, found := r.chart.templateCalled(match[1])
	if !found {
		return r.chart.metadata.Whole()
	}

	line, _ := strconv.Atoi(match[2]) // there is none for a fault in the YAML
	written := r.chart.files[inChart].template().written
	return finding.Place{Source: &finding.Source{Name: written.Name, Traced: written}, Line: line}
}

func (r *rendering) reportLackOfValues(yielded result) {
	beside := valuesBeside(r.run, r.chart)
	remedy := r.howToGiveValues(beside)
	r.run.ReadInPart(r.chart.folder, r.chart.digest(r.valuesAsWritten()...))

	if silent := r.silentTemplate(yielded); silent != "" {
		r.skipSilent(silent)
	}
	if r.IsGenerated {
		r.run.SkipAt(r.At, "this ApplicationSet gives the chart "+r.chart.name()+" values for each of its Applications",
			remedy+"; once each has its input, put this file under exclude")
	}
	if r.isOfDefaults {
		r.skipOtherValues(beside)
	}

	r.run.Report(func(report *finding.Report) {
		for _, source := range r.Unknown {
			report.Notef(source.At, finding.ValueUnchecked, "udgen cannot read the values from %s, so it has checked %s without them",
				source.Text, r.Environment.Label).Unknown(source.Text).Hint("%s", remedy)
		}
		if r.isOfDefaults && len(yielded.files) > 0 {
			report.Notef(r.place(), finding.ValueUnchecked, "nothing at these paths installs %s, so it is checked with its default values",
				r.chart.folder).Hint("%s", remedy)
		}
	})
}

func (r *rendering) valuesAsWritten() []string {
	written := lo.Map(r.layers, func(layer manifest.Settings, _ int) string { return layer.Root.Inline() })
	for _, setting := range r.Settings {
		written = append(written, setting.Name, setting.Value)
	}
	return written
}

// silentTemplate is the first that can yield nodes and has not, or "". Helpers and values count only if nothing has.
func (r *rendering) silentTemplate(yielded result) (name string) {
	for _, inChart := range r.chart.withNodes {
		yieldsByItself := isTemplate(inChart) && !strings.HasPrefix(path.Base(inChart), "_")
		if yieldsByItself && !slices.Contains(yielded.yielding, inChart) {
			return r.chart.files[inChart].name
		}
	}

	if len(yielded.files) == 0 && len(r.chart.missing) == 0 {
		return r.chart.metadata.Name
	}
	return ""
}
