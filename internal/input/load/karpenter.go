package load

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/userdata"
)

// Installation is a place in the input that installs Karpenter, or may change its version.
type Installation struct {
	// Version is None for a range or a variable, and for a chart that may not be Karpenter's own.
	Version karpenterversion.Version
	At      finding.Place
	// Scope, if it is set, is that of an environment whose groups are surely in the same cluster.
	Scope string
}

// RemoteChart is a chart outside the repository. Any of its parts may be empty.
type RemoteChart struct{ Repository, Name, Version string }

// AsKarpenter takes the version only from Karpenter's own repository, or a mirror of it. Another chart of that name has other versions.
func (c RemoteChart) AsKarpenter(at finding.Place) (_ Installation, isKarpenter bool) {
	folder, name := path.Split(path.Join(c.Repository, c.Name))
	if name != "karpenter" && name != "karpenter-crd" {
		return Installation{}, false
	}

	installation := Installation{At: at}
	isServedByHTTP := strings.HasPrefix(c.Repository, "http") // which Karpenter's own has not been since before 1.0
	if path.Base(folder) == "karpenter" && !isServedByHTTP {
		installation.Version = karpenterversion.Parse(c.Version)
	}
	return installation, true
}

// AddKarpenters adds a search for installations. It runs only if some group needs a version.
func (run *Run) AddKarpenters(find func() []Installation) {
	run.karpenters = append(run.karpenters, find)
}

// settleKarpenter gives each of Karpenter's groups its version, and reports each version that udgen does not cover.
func (run *Run) settleKarpenter(groups []*group.Group) {
	run.checkKarpenterOptions()

	hasGate := sync.OnceValue(func() bool { return run.has(expressionGate) })
	installations := sync.OnceValue(func() []Installation {
		return lo.FlatMap(run.karpenters, func(find func() []Installation, _ int) []Installation { return find() })
	})

	inUse := map[karpenterversion.Version]finding.Place{}
	for _, g := range groups {
		if g.Config.Target != userdata.Karpenter {
			continue
		}

		given := cmp.Or(g.Config.KarpenterVersion, g.Environment().KarpenterVersion, run.KarpenterVersion)
		installed := Installation{Version: karpenterversion.Parse(given)}
		if given == "" {
			installed = run.installationFor(g, installations())
		}

		g.Config.KarpenterVersion = installed.Version.String()
		g.SetKarpenter(group.Karpenter{At: installed.At, HasExpressionGate: hasGate})
		if !lo.HasKey(inUse, installed.Version) {
			inUse[installed.Version] = installed.At
		}
	}

	run.Report(func(r *finding.Report) { reportUncovered(r, inUse) })
}

func (run *Run) checkKarpenterOptions() {
	given := lo.Map(run.Deployments, func(d Deployment, _ int) string { return d.KarpenterVersion })

	run.Report(func(r *finding.Report) {
		for _, written := range lo.Uniq(append(given, run.KarpenterVersion)) {
			if written != "" && karpenterversion.Parse(written) == karpenterversion.None {
				r.Errorf(finding.Place{}, finding.ValueInvalid, "%q is no version of Karpenter from 1.0 on", finding.Short(written)).
					Hint("write it as %q", karpenterversion.NewestWithCRDs)
			}
		}
	})
}

// installationFor has no version unless all that may be in the group's cluster agree on one.
func (run *Run) installationFor(g *group.Group, all []Installation) Installation {
	candidates := lo.Filter(all, func(one Installation, _ int) bool {
		return one.Scope != "" && (g.Scope() == one.Scope || strings.HasPrefix(g.Scope(), one.Scope+"#"))
	})

	if len(candidates) == 0 {
		file, scope := run.Key(g.File), run.Key(g.Scope())
		candidates = lo.Reject(all, func(one Installation, _ int) bool {
			where := run.Key(cmp.Or(one.Scope, one.At.Spell("").File))
			return areOfOtherClusters(file, where) || areOfOtherClusters(scope, where)
		})
	}

	first := lo.FirstOrEmpty(candidates)
	allAgree := lo.EveryBy(candidates, func(one Installation) bool { return one.Version == first.Version })
	if first.Version == karpenterversion.None || !allAgree {
		return Installation{}
	}
	return first
}

// reportUncovered makes one finding for the versions that are too new, and one for those that are too old.
func reportUncovered(r *finding.Report, inUse map[karpenterversion.Version]finding.Place) {
	var newer, older []karpenterversion.Version
	for _, version := range slices.Sorted(maps.Keys(inUse)) {
		if version > karpenterversion.Newest {
			newer = append(newer, version)
		} else if version != karpenterversion.None && version < karpenterversion.Oldest {
			older = append(older, version)
		}
	}

	if len(newer) > 0 {
		r.Warnf(inUse[newer[0]], finding.VersionUnknown, "udgen knows Karpenter up to %s, so it misses what has changed by %s",
			karpenterversion.Newest, listOf(newer)).
			Hint("update udgen, or read Karpenter's upgrade guide")
	}
	if len(older) > 0 {
		r.Notef(inUse[older[0]], finding.VersionUnknown,
			"udgen has Karpenter's CRDs from %s on, so it misses a field or a value that %s lacks", karpenterversion.Oldest, listOf(older)).
			Unknown("the CRDs of Karpenter " + listOf(older)).
			Hint("check the manifests with kubectl apply --dry-run=server too")
	}
}

func listOf(versions []karpenterversion.Version) string {
	return strings.Join(lo.Map(versions, func(version karpenterversion.Version, _ int) string { return version.String() }), " and ")
}
