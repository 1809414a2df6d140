package diff

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Side is one of the two things compared.
type Side struct {
	Node  userdata.Node
	Group *group.Group // nil for bare user data
	// Findings are its errors, and what says that something is not known.
	Findings userdata.Findings
}

func sideOfUserData(node userdata.Node) *Side {
	return &Side{Node: node, Findings: lo.Filter(node.Findings, func(f userdata.Finding, _ int) bool { return isFault(f) })}
}

// isFault takes in two warnings: of a missing class, and of a second layer of base64, which the unwrapped text does not show.
func isFault(f userdata.Finding) bool {
	return f.Severity == userdata.Error || f.Code == finding.ClassMissing || f.Code == finding.Encoding
}

// sidesOfGroups reads the user data back only if it differs. A nil group gives a nil side.
func sidesOfGroups(before, after *nodegroup.Group, purpose group.Purpose) (a, b *Side) {
	old, now := inspect.RenderFor(before, purpose), inspect.RenderFor(after, purpose)

	sideOf := func(rendered inspect.Rendered) *Side {
		if rendered.Group == nil {
			return nil
		}

		side := &Side{Group: (*group.Group)(rendered.Group), Findings: rendered.Findings}
		if old.Data == now.Data && !side.Group.Source().HasOwnUserData() {
			side.Node = userdata.Node{Text: rendered.Text, Size: len(rendered.Data)}
		} else {
			side.Node = rendered.NodeWithoutFindings()
		}
		return side
	}
	return sideOf(old), sideOf(now)
}

// findingsOf takes sides that may be nil.
func findingsOf(a, b *Side) userdata.Findings {
	return slices.Concat(lo.FromPtr(a).Findings, lo.FromPtr(b).Findings)
}

func (s *Side) rollout() group.Rollout {
	if s.Group == nil {
		return nil
	}
	return s.Group.Source().Rollout()
}

func (s *Side) has(code finding.Code) bool {
	return slices.ContainsFunc(s.Findings, func(f userdata.Finding) bool { return f.Code == code })
}

// isRendered is false if errors, or a missing part, kept a group's user data from being written.
func (s *Side) isRendered() bool {
	if s.Group == nil || s.Group.Source().HasOwnUserData() {
		return true
	}

	isWhole := !s.has(finding.ClassMissing) && !text.HasHole(string(s.Group.Config.Family))
	return isWhole && s.Findings.Err() == nil
}

func (s *Side) hasUnknownValue() bool { return s.has(finding.ValueUnchecked) }

// asWritten puts a group's own settings in the place of the node, for when one of the sides cannot be rendered.
func (s *Side) asWritten() *Side {
	if s.Group == nil {
		return s
	}

	config := text.WithHolesShown(s.Group.Config)
	node := userdata.Node{
		Family:          config.Family,
		Cluster:         config.Cluster,
		Labels:          config.Labels,
		Taints:          slices.Concat(config.Taints, config.StartupTaints),
		Kubelet:         config.Kubelet,
		KubeletFlags:    config.KubeletFlags,
		BootstrapArgs:   config.BootstrapArgs,
		InstanceStore:   config.InstanceStore,
		Proxy:           config.Proxy,
		TrustedCAs:      lo.Map(config.TrustedCAs, func(d userdata.Document, _ int) string { return d.Content }),
		RegistryMirrors: config.RegistryMirrors,
		MetadataLabels:  config.MetadataLabels,
	}
	addDocuments(&node, config.UserData, userdata.BeforeBootstrap)
	addDocuments(&node, config.PostBootstrap, userdata.AfterBootstrap)

	return &Side{Node: node, Group: s.Group, Findings: s.Findings}
}

func addDocuments(node *userdata.Node, documents []userdata.Document, stage userdata.Stage) {
	for _, document := range documents {
		switch family.KindOf(document.Content) {
		case family.KindNodeConfig, family.KindTOML, family.KindMIME:
			node.Rest = append(node.Rest, userdata.Part{ContentType: "user data", Content: document.Content})
		default:
			node.Scripts = append(node.Scripts, userdata.Script{
				Stage:              stage,
				Type:               cloudinit.Script,
				Content:            document.Content,
				Required:           document.Required,
				BootstrapContainer: document.BootstrapContainer,
			})
		}
	}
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
