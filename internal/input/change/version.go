package change

import "github.com/udgen/udgen/internal/format/kubelet"

// OfVersion says whether the minor version of Kubernetes changes. It is Maybe if only one side states it.
func OfVersion(before, after string) Verdict {
	old, isOldKnown := kubelet.Minor(before)
	now, isNewKnown := kubelet.Minor(after)

	switch {
	case isOldKnown != isNewKnown:
		return Maybe
	case old != now:
		return Yes
	default:
		return No
	}
}
