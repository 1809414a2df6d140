package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/gitref"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/verb/baseline"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/ignore"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// baseSummary is what validate's JSON has about --base.
type baseSummary struct {
	Ref string `json:"ref"`
	// Findings are those of today that the commit has too.
	Findings userdata.Findings `json:"findings"`
}

// validateBase prints only those of a run's findings that the change has brought.
func (a *app) validateBase(
	ctx context.Context, f *groupFlags, ref, form string, paths []string, today nodegroup.Input, run validation,
) error {
	base, err := a.takeBase(f, ref, paths)
	if err != nil {
		return err
	}
	defer base.Remove()

	before, err := a.loadBase(ctx, f, base, paths)
	if err != nil {
		return err
	}

	var old userdata.Findings
	if len(today.Groups) > 0 { // a run that has checked nothing must not pass
		isOld := baseline.Find(withComments(before), withComments(today), base, group.Validating)
		old, run.Findings = lo.FilterReject(run.Findings, isOld.Has)
	}
	run.Base = &baseSummary{Ref: ref, Findings: append(userdata.Findings{}, old...)}

	found := tallyBeside(run.Findings, old, func(tally string) string { return tally + " that " + ref + " has too" })
	return a.printValidation(form, run, found)
}

// withComments adds the warnings of the udgen:ignore comments, which may be old too.
func withComments(input nodegroup.Input) baseline.Side {
	_, ofComments := ignore.Apply(input.Validate(), input.Groups, "")
	return baseline.Side{Input: input, More: ofComments}
}

// diffBase compares the paths as a commit has them with the work tree. Its findings are those that the change has brought.
func (a *app) diffBase(ctx context.Context, f *groupFlags, ref string, paths []string) ([]diff.Comparison, userdata.Findings, error) {
	paths = lo.CoalesceSliceOrEmpty(paths, []string{"."})
	base, err := a.takeBase(f, ref, paths)
	if err != nil {
		return nil, nil, err
	}
	defer base.Remove()

	before, after, err := a.readBothSides(ctx, f, base, paths)
	if err != nil {
		return nil, nil, err
	}

	comparisons, all, err := diff.SourcesOrNone(before, after, f.name)
	if hasNoGroup := len(comparisons) == 0; hasNoGroup { // for which today's findings have the reason
		return nil, nil, cmp.Or(after.Input.Pick(f.name).Findings.Err(), err)
	}
	for i := range comparisons {
		comparisons[i].Explanation = base.Shown(comparisons[i].Explanation)
	}

	sideOf := func(s inspect.Source) baseline.Side {
		return baseline.Side{Input: s.Input, More: lo.FromPtr(s.Node).Findings}
	}
	isOld := baseline.Find(sideOf(before), sideOf(after), base, group.Validating, group.Comparing)

	today := lo.Reject(all, func(f userdata.Finding, _ int) bool { return base.Holds(f.File) })
	old, brought := lo.FilterReject(a.applyFindingFlags(a.applyComments(today)), isOld.Has)
	if tally(old) != "" {
		a.stderr.Printf("not shown: %s that %s has too\n", tally(old), ref)
	}
	return comparisons, brought, nil
}

// readBothSides takes one path for what it holds, which may be user data, and several for files of groups. Either side may lack a path.
func (a *app) readBothSides(
	ctx context.Context, f *groupFlags, base *gitref.Snapshot, paths []string,
) (before, after inspect.Source, err error) {
	remaining := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, existed := base.Path(name)
		return existed && !files.System{}.Exists(name)
	})

	if len(paths) > 1 {
		before.Name, _ = base.Path(".")
		after.Name = "."
		before.Input, err = a.loadBase(ctx, f, base, paths)
		if err == nil && len(remaining) > 0 {
			after.Input, err = a.load(ctx, f, remaining...)
		}
		return before, after, err
	}

	if copied, existed := base.Path(paths[0]); existed {
		before, err = a.readSource(ctx, f.at(base), copied)
	}
	if err == nil && len(remaining) > 0 {
		after, err = a.readSource(ctx, f, paths[0])
	}
	return before, after, err
}
