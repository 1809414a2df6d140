package userdata

import (
	"strings"

	"github.com/udgen/udgen/internal/bottlerocket"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// bottlerocketEncoder merges everything into one TOML document.
type bottlerocketEncoder struct {
	root *tree.Node
}

func (e *bottlerocketEncoder) read(j *job) {
	for _, d := range j.documents("userData", j.UserData) {
		if found := formatOf(d.text); found != formatTOML && found != formatUnmarked {
			wrongFormat(&j.Report, d.at, j.Family, found)
			continue
		}
		document := bottlerocket.Read(&j.Report, d.at, d.text, j.settings)
		if document == nil {
			continue
		}
		switch j.Target {
		case EKSFragment:
			document.CheckMergeable(&j.Report)
		case Karpenter:
			j.warnOfKarpenterTOML(document)
		}
		j.declareTOML(document)
		if e.root == nil {
			e.root = document.Root
			continue
		}
		e.root.Overlay(document.Root, func(path []string, lost, kept *tree.Node) {
			j.Warnf(kept.In(d.at), diag.Overridden, "%s is %q here, which replaces %q from an earlier file",
				strings.Join(path, "."), text.Short(kept.Inline()), text.Short(lost.Inline())).Hint("remove one of the two")
		})
	}
}

func (j *job) declareTOML(d *bottlerocket.Document) {
	own, table := &j.own, d.Kubernetes()
	own.name.take(table.Get(bottlerocket.KeyName), d.At)
	own.endpoint.take(table.Get(bottlerocket.KeyEndpoint), d.At)
	own.ca.take(table.Get(bottlerocket.KeyCertificate), d.At)
	own.labels, own.taints = append(own.labels, d.Labels...), append(own.taints, d.Taints...)
	own.config = own.config.With(d.Kubelet...)
}

func (e *bottlerocketEncoder) write(j *job) string {
	if e.root == nil {
		e.root = tree.NewMap()
	}
	table := e.root.Table("settings", "kubernetes")
	if j.Target != EKSFragment {
		table.Set(bottlerocket.KeyEndpoint, tree.NewString(j.cluster.endpoint.value))
		table.Set(bottlerocket.KeyCertificate, tree.NewString(j.cluster.ca.value))
		table.Set(bottlerocket.KeyName, tree.NewString(j.cluster.name.value))
	}
	for _, setting := range j.kubelet.config {
		if setting.Field != kubelet.ClusterDNS || len(setting.Value.Children) > 0 {
			bottlerocket.SetKubelet(&j.Report, table, setting)
		}
	}
	bottlerocket.SetRegistration(table, j.labels, j.taints)
	if j.InstanceStore == RAID0 {
		e.root.Overlay(bottlerocket.InstanceStore(), func(path []string, lost, kept *tree.Node) {
			j.overridden(strings.Join(path, "."), lost.Inline(), diag.Setting("userData"), kept.Inline(), diag.Setting("instanceStore"))
		})
	}
	if len(table.Children) == 0 {
		e.root.Delete("settings", "kubernetes")
	}
	var b strings.Builder
	b.Grow(512 + len(j.cluster.ca.value) + 32*(len(j.labels)+len(j.taints)+len(j.kubelet.config)))
	e.root.TOML(&b)
	return b.String()
}
