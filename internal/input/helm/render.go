package helm

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

// rendering is one run of helm template.
type rendering struct {
	load.Release
	run   *load.Run
	chart *chart
	// isOfDefaults says that nothing in the repository installs the chart.
	isOfDefaults bool

	// layers are the release's values that could be read, and broken those that do not parse.
	layers, broken []manifest.Settings
	// hasHoles says that a value is there, but not known.
	hasHoles bool
	given    func() []givenValue
	probe    *probe
	// isIdle says that helm had all the values, and yielded no nodes.
	isIdle bool
}

// result is what a rendering has yielded.
type result struct {
	files []*manifest.File
	// yielding are the templates that gave a document.
	yielding []string
	err      error
}

// lacksValues reports whether the real release may have values that udgen has not seen. A blank is then no mistake.
func (r *rendering) lacksValues() bool {
	hasUnreadValues := len(r.Unknown) > 0 || len(r.Missing) > 0
	hasUnreadFiles := len(r.chart.missing) > 0 || len(r.chart.linksOut) > 0
	return r.isOfDefaults || r.IsGenerated || hasUnreadValues || hasUnreadFiles
}

func (r *rendering) render() result {
	r.readValues()
	r.given = sync.OnceValue(r.listGiven)
	r.Environment.Label = r.label()

	if r.cannotStart() || len(r.broken) > 0 {
		return result{}
	}

	stream, err := tool.Run(r.job())
	if err != nil {
		return result{err: err}
	}

	r.probe = r.runProbe(stream)
	return r.parse(stream)
}

// cannotStart is also true for a chart whose dependency is missing, if nothing else is known of it either.
func (r *rendering) cannotStart() bool {
	return r.chart.err != nil || (r.isOfDefaults && len(r.chart.missing) > 0)
}

func (r *rendering) readValues() {
	for _, values := range r.Values {
		if values.Path != "" {
			content, err := r.run.ReadText(values.Path)
			if err != nil {
				r.Missing = append(r.Missing, finding.Value{Text: values.Path, At: r.place()})
				continue
			}
			values.Settings = manifest.ParseSettings(content)
		}
		r.addLayer(values.Settings)
	}

	for _, setting := range r.Settings {
		r.hasHoles = r.hasHoles || manifest.HasVariable(setting.Value)
	}
}

// addLayer takes out the holes that stand for whole entries, which helm could make nothing of.
func (r *rendering) addLayer(values manifest.Settings) {
	isTemplate := r.IsGenerated || values.Mentions(text.HolePrefix)
	switch {
	case values.IsBroken() && isTemplate:
		r.Unknown = append(r.Unknown, finding.Value{Text: values.Name, At: values.Start()})
		return
	case values.IsBroken():
		r.broken = append(r.broken, values)
		return
	case values.Root == nil:
		return
	}

	root := values.Root.AsMap()
	for _, gap := range root.Gaps() {
		r.Unknown = append(r.Unknown, finding.Value{Text: text.HoleNames(gap.Text)[0], At: values.At(gap)})
	}

	values.Root, _ = root.Split((*tree.Node).IsGap)
	if r.IsGenerated {
		markParameters(values.Root)
	}
	r.hasHoles = r.hasHoles || manifest.HasVariable(values.Root.Inline())
	r.layers = append(r.layers, values)
}

// markParameters makes a hole of each value that an ApplicationSet's generator fills in.
func markParameters(n *tree.Node) {
	if strings.Contains(n.String(), "{{") {
		n.Text = holeFor(n.Key)
	}
	for _, child := range n.Children {
		markParameters(child)
	}
}

// label names the release and its files of values.
func (r *rendering) label() string {
	if r.isOfDefaults {
		return r.chart.folder + " (default values)"
	}

	var paths []string
	for _, values := range r.Values {
		if values.Path != "" {
			paths = append(paths, filepath.ToSlash(values.Path))
		}
	}

	name := cmp.Or(r.Environment.Name, r.Environment.Scope)
	if len(paths) == 0 {
		return name
	}
	return name + " (" + strings.Join(paths, " + ") + ")"
}

// karpentersAPIs are announced to the chart, which may yield a kind only for a cluster that has it.
var karpentersAPIs = []string{"karpenter.sh/v1", "karpenter.sh/v1/NodePool", "karpenter.k8s.aws/v1", "karpenter.k8s.aws/v1/EC2NodeClass"}

// job gives each of the user's words to helm after an = or after --, so that none can be taken for a flag.
// moreValues go over the release's own.
func (r *rendering) job(moreValues ...string) tool.Job {
	job := tool.Job{Program: "helm", Args: []string{"template", "--skip-tests"}, Files: map[string]string{}}
	for inChart, file := range r.chart.files {
		if inChart != defaultsFile || !r.ReplacesDefaults {
			job.Files["chart/"+inChart] = file.content
		}
	}

	job.Args = append(job.Args, "--api-versions="+strings.Join(karpentersAPIs, ","), "--namespace="+validName(r.Namespace, "default"))
	if minor, isKnown := kubelet.Minor(cmp.Or(r.Environment.KubernetesVersion, r.run.KubernetesVersion)); isKnown {
		job.Args = append(job.Args, "--kube-version=1."+strconv.Itoa(minor)+".0")
	}

	own := lo.Map(r.layers, func(layer manifest.Settings, _ int) string { return manifest.AsJSON(layer.Root) })
	for i, values := range append(own, moreValues...) {
		name := "values-" + strconv.Itoa(i) + ".json"
		job.Files[name] = values
		job.Args = append(job.Args, "--values="+name)
	}
	for _, setting := range r.Settings {
		flag := "--set="
		if setting.IsString {
			flag = "--set-string="
		}
		job.Args = append(job.Args, flag+setting.Name+"="+setting.Value)
	}

	job.Args = append(job.Args, "--", validName(r.Name, validName(r.chart.name(), "release")), "./chart")
	return job
}

var nameOfRelease = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,51}[a-z0-9])?$`) })

// validName replaces a name that is not known, or that helm would refuse.
func validName(name, otherwise string) string {
	if text.HasHole(name) || !nameOfRelease().MatchString(name) {
		return otherwise
	}
	return name
}

func (r *rendering) parse(stream string) result {
	var all result
	source := ""
	for _, document := range manifest.SplitStream(stream) {
		if rest, hasSource := strings.CutPrefix(document, "# Source: "); hasSource {
			source, document, _ = strings.Cut(rest, "\n")
		}
		if !r.run.MayHoldInput(document) {
			continue
		}

		inChart, found := r.chart.templateCalled(source)
		if !found {
			inChart = metadataFile
		}

		file := r.run.ParseBuilt(r.trace(r.chart.files[inChart], document), r.Variables)
		if len(file.Documents)+len(file.Findings) == 0 {
			continue
		}
		if r.lacksValues() {
			addRequiredFields(file, r.chart.files[inChart].content)
		}

		all.files = append(all.files, file)
		all.yielding = append(all.yielding, inChart)
	}
	return all
}
