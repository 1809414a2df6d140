package bottlerocket

import (
	"strings"

	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	settings "github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

type encoder struct {
	root    *tree.Node
	scripts []containerScript
	// documents are kept for the check of their commands, which must see those of the instance store too.
	documents []*settings.Document
}

// Read implements family.Encoder.
func (e *encoder) Read(r *finding.Report, input family.Input) (declared family.Declared) {
	release := settings.ParseRelease(input.Release)

	for _, d := range input.Documents {
		if d.InContainer {
			e.readScript(r, d, release)
			continue
		}

		if document := readTOML(r, d, input, release); document != nil {
			e.documents = append(e.documents, document)
			declare(&declared, document)
			e.merge(r, document)
		}
	}

	if input.HasUnknownDocument {
		e.documents = append(e.documents, settings.Unknown())
	}
	settings.CheckComplete(r, e.documents, e.root, release)
	return declared
}

// readTOML returns nil if the document is of no use.
func readTOML(r *finding.Report, d family.Document, input family.Input, release settings.Release) *settings.Document {
	if kind := family.KindOf(d.Text); kind != family.KindTOML && kind != family.KindUnmarked {
		refusal := input.Family.DoesNotRead(r, d.At, kind)
		if strings.HasPrefix(d.Text, "#!") {
			refusal.Hint("to run it in a container, give its item bootstrapContainer: true; or check the family")
		}
		return nil
	}
	if d.Required {
		r.Errorf(d.At, finding.FormatWrong, "only a script can be required, and this is TOML").
			Hint("remove required: a bad setting stops the boot")
	}

	to := settings.Destination{
		Release:      release,
		Minor:        input.Minor,
		Replaced:     input.Settings,
		ViaKarpenter: input.Target == family.Karpenter,
	}
	document := settings.Read(r, d.At, d.Text, to)
	if document == nil {
		return nil
	}

	switch input.Target {
	case family.EKSFragment:
		document.CheckMergeable(r)
	case family.Karpenter:
		losses.CheckTOML(r, input.Karpenter, document, input.Settings)
	}
	return document
}

// merge lays a document over the earlier ones.
func (e *encoder) merge(r *finding.Report, document *settings.Document) {
	e.root.Overlay(document.Root, func(path []string, lost, kept *tree.Node) {
		at := kept.In(document.At)
		if r.Unchecked(at, kept.Inline(), lost.Inline()) {
			return
		}

		r.Warnf(at, finding.Overridden, "%s is %q here, which replaces %q from an earlier file",
			strings.Join(path, "."), finding.Short(kept.Inline()), finding.Short(lost.Inline())).
			Hint("remove one of the two")
	})
}

// Write implements family.Encoder.
func (e *encoder) Write(r *finding.Report, plan family.Plan) family.Output {
	release := settings.ParseRelease(plan.Release)
	e.writeKubernetes(r, plan, release)

	if plan.InstanceStore == family.RAID0 {
		release.CheckKeys(r, settings.InstanceStore(), func(*tree.Node) finding.Place { return finding.Setting("instanceStore") })
		e.overlay(r, "instanceStore", settings.InstanceStore())
	}
	settings.CheckCommands(r, e.documents, e.root, release)

	if len(e.scripts) > 0 {
		e.overlay(r, "userData", documentWith(containerPath, containerOf(e.scripts)))
	}
	comments := e.writeSetup(r, plan.Setup)

	// writeKubernetes makes the table even if it has nothing to put in it.
	if len(e.root.Get("settings", "kubernetes").Entries()) == 0 {
		e.root.Delete("settings", "kubernetes")
	}

	var b strings.Builder
	e.root.TOML(&b)
	return family.Output{Text: comments + b.String()}
}

func (e *encoder) writeKubernetes(r *finding.Report, plan family.Plan, release settings.Release) {
	table := e.root.Table("settings", "kubernetes")
	if plan.Target != family.EKSFragment {
		table.Set(settings.KeyEndpoint, tree.NewString(plan.Cluster.Endpoint.Text))
		table.Set(settings.KeyCertificate, tree.NewString(plan.Cluster.CA.Text))
		table.Set(settings.KeyName, tree.NewString(plan.Cluster.Name.Text))
	}

	for _, setting := range plan.Config {
		namesNoDNS := setting.Field == kubelet.ClusterDNS && len(setting.Value.Children) == 0
		if !namesNoDNS || setting.Value.HasHole() {
			settings.SetKubelet(r, table, setting, release)
			settings.CheckPassedOn(r, setting, plan.Minor)
		}
	}
	settings.SetRegistration(table, plan.Labels, plan.Taints)
}

// overlay lays what a setting gives over the user's TOML.
func (e *encoder) overlay(r *finding.Report, setting string, top *tree.Node) {
	e.root.Overlay(top, func(path []string, lost, kept *tree.Node) {
		users := finding.Value{Text: lost.Inline(), At: finding.Setting("userData")}
		ours := finding.Value{Text: kept.Inline(), At: finding.Setting(setting)}
		r.Overridden(strings.Join(path, "."), users, ours)
	})
}

// documentWith returns a document that has nothing but one value.
func documentWith(path []string, value *tree.Node) *tree.Node {
	last := len(path) - 1
	root := tree.NewMap()
	root.Table(path[:last]...).Set(path[last], value)
	return root
}
