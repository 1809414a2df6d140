package kustomize

import (
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

// build is one overlay on its way through kustomize.
type build struct {
	*overlay
	stage *stage
	// postBuild is nil if Flux fills in nothing.
	postBuild *postBuild
	// isForInstallers says that it is built only to see them, and their ConfigMaps, with its patches applied.
	isForInstallers bool

	files      []*manifest.File
	configMaps []*manifest.Document
	// emptied are the variables that Flux has no value for.
	emptied []finding.Value
	err     error
}

var errTooMuchFilledIn = errors.New("with its variables filled in, it is over the limit of 32 MiB")

// run is safe to call for several builds at once.
func (b *build) run() *build {
	folder := b.stage.folderOf(b.root, true)
	if b.stage.has(mayChangeAll) || len(b.stage.resources) == 0 {
		return b
	}

	// kustomize drops the quotes around a variable, which changes the type of what Flux fills in.
	if fillsIn := b.postBuild != nil && len(b.postBuild.values) > 0; !fillsIn && !b.stage.changesResources {
		for _, resource := range b.stage.resources {
			b.add(resource, resource.Name)
		}
		if !b.hasRepeats() {
			return b
		}
		b.files, b.emptied = nil, nil
	}

	job := tool.Job{Program: "kustomize", Args: []string{"build", folder}, Files: b.stage.contents}
	if !tool.IsInstalled(job.Program) {
		job.Program, job.Args = "kubectl", []string{"kustomize", folder}
	}

	var stream string
	if stream, b.err = tool.Run(job); b.err == nil {
		b.addStream(stream)
	}
	return b
}

// hasRepeats reports whether two of Karpenter's documents have one kind and name, of which kustomize has the say.
func (b *build) hasRepeats() bool {
	all := lo.FlatMap(b.files, func(file *manifest.File, _ int) []*manifest.Document { return file.AllDocuments() })
	all = lo.Filter(all, func(d *manifest.Document, _ int) bool { return isKarpenters(d) })
	return len(lo.FindDuplicatesBy(all, func(d *manifest.Document) string { return d.Kind() + "/" + d.Name() })) > 0
}

func (b *build) addStream(stream string) {
	tracer := newTracer(b.stage, b.root.Start().At(b.root.line(), 1))
	needsConfigMaps := b.isForInstallers || strings.Contains(stream, "valuesFrom:")

	for _, document := range manifest.SplitStream(stream) {
		if needsConfigMaps && strings.Contains(document, "\nkind: ConfigMap\n") {
			built := manifest.Built{Content: tracer.trace(document), Environment: b.environment}
			b.configMaps = append(b.configMaps, manifest.ParseBuilt(built, manifest.Options{}).AllDocuments()...)
		}

		if b.stage.run.MayHoldInput(document) {
			traced := tracer.trace(document)
			origin, _, _ := traced.Origin(1, 1)
			b.add(traced, origin.Name)
		}
	}
}

func (b *build) add(content *text.Traced, name string) {
	isLeftAlone := strings.Contains(content.String(), "kustomize.toolkit.fluxcd.io/substitute: disabled")

	var unset []finding.Value
	if b.postBuild != nil && !isLeftAlone {
		var fits bool
		if content, unset, fits = b.postBuild.fill(content); !fits {
			b.err = errTooMuchFilledIn
			return
		}
	}

	built := manifest.Built{Content: content, Name: name, Environment: b.environment, MayBeTemplate: true}
	file := b.stage.run.ParseBuilt(built, b.variables)
	b.files = append(b.files, file)

	if len(unset) > 0 && b.postBuild.isWhole && slices.ContainsFunc(file.AllDocuments(), isKarpenters) {
		b.emptied = append(b.emptied, lo.Reject(unset, func(v finding.Value, _ int) bool { return lo.HasKey(b.variables, v.Text) })...)
	}
}

func isKarpenters(d *manifest.Document) bool { return strings.HasPrefix(d.APIVersion(), "karpenter.") }

// line is where a kustomization starts in its file.
func (k *kustomization) line() int {
	if k.Root == nil {
		return 1
	}
	return int(k.Root.Line)
}

// report reads what was built, and says what was not.
func (b *build) report() {
	run := b.stage.run
	for _, o := range b.stage.omissions {
		b.reportOmission(o)
	}

	if b.err != nil {
		b.reportFailure()
		return
	}
	if hasOnlyPatches := len(b.stage.resources) == 0 && !b.stage.has(mayHaveNodes); hasOnlyPatches {
		run.SkipAt(b.place(), "this patches a NodePool or an EC2NodeClass that it does not list", b.byHand())
	}

	run.ConfigMaps.Built = lo.UniqBy(append(run.ConfigMaps.Built, b.configMaps...), func(d *manifest.Document) string {
		return d.Where() + d.Root.Inline()
	})
	for _, file := range b.files {
		b.read(file)
	}

	run.ReportIn(b.environment, func(r *finding.Report) {
		for _, variable := range b.emptied {
			r.Warnf(variable.At, finding.TemplateUnexpanded, "Flux has no value for ${%s}, and puts nothing in its place", variable.Text).
				Hint("add it to postBuild.substitute; if it is a script's own variable, write $${%s}", variable.Text)
		}
	})
}

// read leaves out a file that has been read as it stands, as one with no part in nodes has.
func (b *build) read(file *manifest.File) {
	run := b.stage.run
	switch {
	case file.Template != "":
		run.SkipAt(file.Whole(), "this template defines a node group or a part of one", "give its variables with --var")
	case b.stage.focus.wants(file.Name) || slices.ContainsFunc(file.AllDocuments(), run.ShapesNodes):
		run.ReadBuilt(file)
	}
}

// place is that of the installer or the kustomization.
func (b *build) place() finding.Place {
	if b.installer != nil {
		return b.installer.File.At(b.installer.Root)
	}
	if parts := b.root.resources; b.root.Root == nil && len(parts) == 1 && parts[0].child != nil {
		return parts[0].child.Whole()
	}
	return b.root.Whole()
}

// byHand is the command that checks the overlay without udgen's limits.
func (b *build) byHand() string {
	if isOfFlux(b.installer) {
		return "flux build kustomization " + load.ShellWord(b.installer.Name()) + " --path " +
			load.ShellWord(lo.CoalesceOrEmpty(b.root.folder, "PATH")) + load.IntoUdgen
	}
	if b.installer != nil {
		return "argocd app manifests " + load.ShellWord(b.installer.Name()) + load.IntoUdgen
	}

	if slices.ContainsFunc(closure(b.root), func(k *kustomization) bool { return field(k.Root, "helmCharts") != nil }) {
		return "kustomize build --enable-helm " + load.ShellWord(b.root.folder) + load.IntoUdgen
	}
	return buildCommand(b.root.folder)
}

func (b *build) reportOmission(o omission) {
	switch o.weight {
	case unrelated:
	case isFault:
		b.reportError(o.at, o.why)
	default:
		b.stage.run.SkipAt(o.at, o.why, b.byHand())
	}
}

func (b *build) reportError(at finding.Place, why string) {
	b.stage.run.ReportIn(b.environment, func(r *finding.Report) {
		r.Errorf(at, finding.BuildFailed, "kustomize cannot build this: %s", why).
			Hint("correct the kustomization, or the file that it names")
	})
}

// reportFailure gives an error only if kustomize has had all that the real build has.
func (b *build) reportFailure() {
	run := b.stage.run
	message := b.stage.withRealNames(b.err.Error())
	isTemplate := func(resource *text.Traced) bool {
		return manifest.HasVariable(resource.String()) && !isOfFlux(b.installer)
	}

	switch {
	case errors.Is(b.err, tool.ErrMissing):
		run.SkipAt(b.place(), "this overlay changes node groups, and neither kustomize nor kubectl is on PATH", "install kustomize")
	case errors.Is(b.err, tool.ErrLimit) || errors.Is(b.err, errTooMuchFilledIn):
		run.SkipAt(b.place(), "kustomize did not finish with this overlay: "+message, b.byHand())
	case len(b.stage.omissions) > 0:
		run.SkipAt(b.place(), "kustomize fails without what udgen leaves out of this overlay ("+message+")", b.byHand())
	case strings.Contains(message, "MalformedYAML") && slices.ContainsFunc(b.stage.resources, isTemplate):
		run.SkipAt(b.place(), "kustomize fails while the variables in this overlay have no values ("+message+")", b.byHand())
	default:
		b.reportError(b.place(), message)
	}
}
