package userdata

import (
	"slices"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/secret"
)

// passThrough returns the user's bytes, and says which settings they lack. kubeletTaints are those of registerWithTaints.
func (m *merger) passThrough(kubeletTaints []kubelet.Taint) string {
	m.checkCustomSettings(kubeletTaints)

	if len(m.UserData) != 1 {
		m.Errorf(atUserData, finding.FamilyUnsupported, "the Custom family takes exactly one document of user data, and has %d",
			len(m.UserData)).Hint("give one with --user-data; it must hold the whole bootstrap")
		return ""
	}

	document := m.UserData[0]
	source, fits := m.sourceOf("userData", 0, document)
	if !fits {
		return ""
	}

	if !document.Template {
		m.warnOfUnfilledPlaceholder(finding.Start(source), document.Content)
		m.checkCustomUserData(source, document.Content)
		return document.Content
	}

	m.requireKnownValues()
	filled := m.fillTemplate(source, document.Content)
	if !m.Failed() { // or else values are missing from the text, and only its size can be checked
		m.checkCustomUserData(source, filled)
	}
	return filled
}

func (m *merger) checkCustomSettings(kubeletTaints []kubelet.Taint) {
	line := kubelet.ReadFlags(m.Report, m.plan.Flags)
	m.declared.Labels = line.Labels
	m.declared.Taints = slices.Concat(kubeletTaints, slices.Concat(line.Taints...))
	m.mergeLabels()
	m.mergeTaints()

	m.plan.Cluster = givenCluster(m.Cluster)
	m.plan.Cluster.Network = checkCluster(m.Report, m.plan.Cluster, m.Cluster.Discovered)
	m.mergeSetup()

	m.plan.Kubelet().Check(m.Report, m.settings, nil)
	m.plan.Kubelet().CheckFlags(m.Report, m.plan.Flags)
}

func (m *merger) checkCustomUserData(source *finding.Source, content string) {
	image := family.Node{Family: family.Of(m.ImageFamily), Minor: m.plan.Minor, Release: m.ImageRelease}
	inspected := newInspector(m.Within(finding.Context{Severity: m.severityInCustom}), source, image)
	inspected.inspect(content, asOnTheNode)
	m.mayHoldSecrets = append(m.mayHoldSecrets, secret.Value{Text: inspected.source.Text})

	for _, taint := range inspected.found.Taints {
		m.checkReservedTaint(taint)
	}
	m.searchCustomUserData(inspected, source.Text)
}

// certainOnAnyImage are the findings that do not depend on which program reads
// the user data. An image of the user's own may well read the rest.
var certainOnAnyImage = []finding.Code{
	finding.BootstrapArg, finding.LabelInvalid, finding.LabelRestricted, finding.TaintInvalid, finding.TaintConflict,
	finding.KubeletInvalid, finding.KubeletFlagInvalid, finding.KubeletRemoved, finding.KubeletUnknown, finding.ShellSyntax, finding.Limit,
}

// severityInCustom is how bad a fault in Custom user data is.
func (m *merger) severityInCustom(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	isReportedElsewhere := code == finding.TooLarge || (code == finding.ClusterPlaceholder && m.usesPlaceholders)
	isExpected := code == finding.KnownAtBoot || (code == finding.BootstrapMissing && m.Target == EKSFragment)
	dependsOnImage := !family.Of(m.ImageFamily).IsGenerated() && !slices.Contains(certainOnAnyImage, code)

	switch {
	case isReportedElsewhere || isExpected:
		return finding.Silent
	case usual == finding.Error && dependsOnImage:
		return finding.Warning
	default:
		return usual
	}
}
