package diff

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Side is one of the two things compared.
type Side struct {
	Node  userdata.Node
	Group *nodegroup.Group // nil for bare user data
	// Findings are its errors, and what says that something is not known.
	Findings userdata.Findings
}

func sideOfUserData(node userdata.Node) *Side {
	return &Side{Node: node, Findings: lo.Filter(node.Findings, func(f userdata.Finding, _ int) bool { return isFault(f) })}
}

// isFault takes in the warning of a second layer of base64, since the unwrapped text does not show that layer.
func isFault(f userdata.Finding) bool { return f.Severity == userdata.Error || f.Code == diag.Encoding }

// sidesOfGroups reads the user data back only if it differs. A nil group gives a nil side.
func sidesOfGroups(before, after *nodegroup.Group) (a, b *Side) {
	old, now := inspect.Render(before), inspect.Render(after)
	side := func(rendered inspect.Rendered) *Side {
		switch {
		case rendered.Group == nil:
			return nil
		case old.Data == now.Data && rendered.Group.Resource == "":
			return &Side{Node: userdata.Node{Text: rendered.Text, Size: len(rendered.Data)}, Group: rendered.Group,
				Findings: rendered.Findings}
		}
		return &Side{Node: rendered.Node(), Group: rendered.Group, Findings: rendered.Findings}
	}
	return side(old), side(now)
}

func (s *Side) isKarpenters() bool { return s.Group != nil && s.Group.IsKarpenters() }

func (s *Side) isPlanned() bool { return s.Group != nil && s.Group.PlannedFields() != nil }

// isUnrendered reports whether errors kept a group from being rendered.
func (s *Side) isUnrendered() bool {
	return s.Group != nil && s.Findings.Err() != nil && !s.isPlanned()
}

func (s *Side) hasUnknownValue() bool {
	return slices.ContainsFunc(s.Findings, func(f userdata.Finding) bool { return f.Code == diag.ValueUnchecked })
}

// asWritten puts a group's own settings in the place of the node, for when one of the sides cannot be rendered.
func (s *Side) asWritten() *Side {
	if s.Group == nil {
		return s
	}
	config := s.Group.Config
	node := userdata.Node{
		Family: config.Family, Cluster: config.Cluster, Labels: config.Labels, Taints: slices.Concat(config.Taints, config.StartupTaints),
		Kubelet: config.Kubelet, BootstrapArgs: config.BootstrapArgs, InstanceStore: config.InstanceStore,
		Proxy: config.Proxy, RegistryMirrors: config.RegistryMirrors, MetadataLabels: config.MetadataLabels,
		TrustedCAs: lo.Map(config.TrustedCAs, func(d userdata.Document, _ int) string { return d.Content }),
	}
	stages := []userdata.Stage{userdata.BeforeBootstrap, userdata.AfterBootstrap}
	for i, documents := range [][]userdata.Document{config.UserData, config.PostBootstrap} {
		for _, document := range documents {
			if kind := family.KindOf(document.Content); kind == family.KindNodeConfig || kind == family.KindTOML ||
				kind == family.KindMIME {
				node.Rest = append(node.Rest, userdata.Part{ContentType: "user data", Content: document.Content})
				continue
			}
			node.Scripts = append(node.Scripts, userdata.Script{
				Stage: stages[i], Type: cloudinit.Script, Content: document.Content,
				Required: document.Required, BootstrapContainer: document.BootstrapContainer,
			})
		}
	}
	return &Side{Node: node, Group: s.Group, Findings: s.Findings}
}

// faultsByCode lets a fault that only one side has count as a difference.
func (s *Side) faultsByCode() map[string]string {
	codes := map[string]string{}
	for _, f := range s.Findings {
		if isFault(f) {
			codes[f.Code] = string(f.Severity)
		}
	}
	return codes
}
