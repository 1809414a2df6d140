package eksctl

import (
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/instances"
	"github.com/udgen/udgen/internal/input/manifest"
)

// CheckInstances knows that eksctl picks one image for all of a group's types, and that EKS then refuses the others.
func (s *source) CheckInstances(r *finding.Report, g *group.Group) {
	ofMixedArchs := finding.Warning
	if s.list == managedList && s.item.Get("ami") == nil && s.item.Get("launchTemplate") == nil {
		ofMixedArchs = finding.Error
	}
	g.CheckNamedTypes(r.Within(finding.Context{Severity: s.severityForSystem}), ofMixedArchs)

	if pin := s.releaseVersion(); !r.Unchecked(pin.At, pin.Text) {
		pin.Check(r, family.Of(g.Config.Family), g.Config.Cluster.KubernetesVersion)
	}
}

// severityForSystem silences the warning that an image may have cgroup v1, for one that is said to be Ubuntu.
func (s *source) severityForSystem(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if s.system == ubuntu && code == finding.DependsOnNode {
		return finding.Silent
	}
	return usual
}

// releaseVersion is empty unless it pins an image that EKS picks. Ubuntu's are not among those.
func (s *source) releaseVersion() instances.ReleaseVersion {
	field := s.item.Get("releaseVersion")
	hasOtherImage := s.item.Get("ami").String() != "" || s.system == ubuntu
	if field == nil || s.list != managedList || hasOtherImage {
		return instances.ReleaseVersion{}
	}

	written := finding.Value{Text: manifest.WithHoles(field.String()), At: s.file.At(field)}
	return instances.ReleaseVersion{Value: written, Field: field.Key}
}
