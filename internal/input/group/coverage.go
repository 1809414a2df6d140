package group

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
)

// CheckVersionIsCovered reports a Kubernetes version that udgen's tables do not have, so that no "ok" claims checks of it.
func CheckVersionIsCovered(r *finding.Report, at finding.Place, version string) {
	minor, isKnown := kubelet.Minor(version)

	switch {
	case isKnown && minor > kubelet.LastMinor:
		r.Warnf(at, finding.VersionUnknown, "udgen knows Kubernetes up to 1.%d, so it misses what has changed by 1.%d",
			kubelet.LastMinor, minor).
			Hint("update udgen, or read Kubernetes' release notes for removed kubelet flags and feature gates")
	case isKnown && minor < kubelet.FirstMinor:
		r.Notef(at, finding.VersionUnknown, "udgen knows Kubernetes from 1.%d on, so it checks 1.%d as 1.%[1]d",
			kubelet.FirstMinor, minor).
			Hint("check the version: EKS no longer supports it")
	}
}
