package bottlerocket

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	settings "github.com/udgen/udgen/internal/format/bottlerocket"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
)

type encoder struct {
	root    *tree.Node
	scripts []containerScript
}

func (e *encoder) Read(r *diag.Report, input family.Input) (declared family.Declared) {
	release := settings.ParseRelease(input.Release)
	var documents []*settings.Document
	for _, d := range input.Documents {
		switch found := family.KindOf(d.Text); {
		case d.InContainer:
			e.readScript(r, d, release)
			continue
		case found != family.KindTOML && found != family.KindUnmarked:
			if refusal := input.Family.DoesNotRead(r, d.At, found); strings.HasPrefix(d.Text, "#!") {
				refusal.Hint("to run it in a container, give its item bootstrapContainer: true; or check the family")
			}
			continue
		case d.Required:
			r.Errorf(d.At, diag.FormatWrong, "only a script can be required, and this is TOML").
				Hint("remove required: a bad setting stops the boot")
		}
		document := settings.Read(r, d.At, d.Text, input.Settings, release)
		if document == nil {
			continue
		}
		switch input.Target {
		case family.EKSFragment:
			document.CheckMergeable(r)
		case family.Karpenter:
			karpenter.CheckTOML(r, document, input.Settings)
		}
		declare(&declared, document)
		documents = append(documents, document)
		e.root.Overlay(document.Root.Clone(), func(path []string, lost, kept *tree.Node) {
			r.Warnf(kept.In(d.At), diag.Overridden, "%s is %q here, which replaces %q from an earlier file",
				strings.Join(path, "."), diag.Short(kept.Inline()), diag.Short(lost.Inline())).Hint("remove one of the two")
		})
	}
	for _, document := range documents {
		document.CheckComplete(r, e.root, release)
	}
	return declared
}

func (e *encoder) Write(r *diag.Report, plan family.Plan) family.Output {
	table, release := e.root.Table("settings", "kubernetes"), settings.ParseRelease(plan.Release)
	if plan.Target != family.EKSFragment {
		table.Set(settings.KeyEndpoint, tree.NewString(plan.Cluster.Endpoint.Text))
		table.Set(settings.KeyCertificate, tree.NewString(plan.Cluster.CA.Text))
		table.Set(settings.KeyName, tree.NewString(plan.Cluster.Name.Text))
	}
	for _, setting := range plan.Config {
		if setting.Field != kubelet.ClusterDNS || len(setting.Value.Children) > 0 {
			settings.SetKubelet(r, table, setting, release)
		}
	}
	settings.SetRegistration(table, plan.Labels, plan.Taints)
	if plan.InstanceStore == family.RAID0 {
		release.CheckKeys(r, settings.InstanceStore(), func(*tree.Node) diag.Place { return diag.Setting("instanceStore") })
		e.overlay(r, "instanceStore", settings.InstanceStore())
	}
	if len(e.scripts) > 0 {
		top := tree.NewMap()
		top.Table("settings", "bootstrap-containers").Set(ownName, containerOf(e.scripts))
		e.overlay(r, "userData", top)
	}
	comments := e.writeSetup(r, plan.Setup)
	if len(table.Children) == 0 {
		e.root.Delete("settings", "kubernetes")
	}
	var b strings.Builder
	e.root.TOML(&b)
	return family.Output{Text: comments + b.String()}
}
