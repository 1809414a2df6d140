package karpenter

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// EKS Auto Mode runs Karpenter's NodePool with a class of its own, which has no image, user data or kubelet.
const (
	autoModeGroup = "eks.amazonaws.com"
	autoModeKind  = "NodeClass"
)

// AutoModeClass is not checked. EKS does not say which of its fields replace nodes, so diff only learns that one has changed.
var AutoModeClass = load.Kind{
	IsOn:       func(options load.Options) bool { return options.GitOps },
	Marks:      []manifest.Mark{{Text: autoModeKind, After: "kind", Weak: true}},
	IsIndirect: true,
	Claims: func(d *manifest.Document) bool {
		return d.Kind() == autoModeKind && strings.HasPrefix(d.APIVersion(), autoModeGroup+"/")
	},
	NewReader: func(run *load.Run) load.Reader {
		return func(_ *finding.Report, d *manifest.Document) {
			run.ReadInPart(d.File.Name, fmt.Sprintf("%x", sha256.Sum256([]byte(d.Name()+d.Root.Get("spec").Inline()))))
		}
	},
}

func isOfAutoMode(pool *manifest.Document) bool {
	reference := classReference(pool)
	return reference.Get("group").String() == autoModeGroup && reference.Get("kind").String() == autoModeKind
}

// isAutoMode reports whether the group is a pool of Auto Mode's.
func (s *Source) isAutoMode() bool { return s.pool != nil && isOfAutoMode(s.pool) }

// checkAutoModeRequirements stands for the checks of instance types, as Auto Mode has labels and a choice of types of its own.
func (s *Source) checkAutoModeRequirements(r *finding.Report) {
	requirements := s.pool.Root.Get("spec", "template", "spec", "requirements")

	for _, requirement := range requirements.Items() {
		key := requirement.Get("key")
		if name, isKarpenters := strings.CutPrefix(key.String(), "karpenter.k8s.aws/instance-"); isKarpenters {
			r.Warnf(s.pool.File.At(key), finding.RequirementKey, "Auto Mode does not know %s, so this does not choose instance types",
				key.Text).
				Hint("write %s/instance-%s", autoModeGroup, name)
		}
	}

	r.Notef(s.pool.File.At(classReference(s.pool)), finding.ValueUnchecked,
		"udgen checks neither Auto Mode's NodeClass, nor which instance types this pool can launch").
		Unknown("Auto Mode's instance types").
		Hint("check that the pool and its class become Ready")
}
