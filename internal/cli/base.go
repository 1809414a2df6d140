package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/gitref"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/baseline"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// takeBase copies the commit that --base names. A signal then waits for the command, so that the copy is removed.
func (a *app) takeBase(f *groupFlags, ref string, paths []string) (*gitref.Snapshot, error) {
	paths = lo.CoalesceSliceOrEmpty(slices.Concat(paths, f.paths), []string{"."})
	if ref == "" {
		return nil, terminal.Usagef("--base needs a git ref, such as origin/main")
	}
	if slices.Contains(paths, files.Stdin) {
		return nil, terminal.Usagef("--base compares files with git's, so it cannot take standard input")
	}

	a.finishFirst()
	base, err := gitref.Take(ref, paths[0])
	if err != nil {
		return nil, err
	}

	// CI often writes a cluster's description, and the change that starts to use udgen adds its configuration. Without those the
	// commit would be checked less strictly, and its faults would look new.
	for _, name := range lo.Compact(append(lo.Filter(paths, onlyDescribesCluster), f.configFor(paths))) {
		if err := base.Lend(name); err != nil {
			base.Remove()
			return nil, err
		}
	}
	return base, nil
}

func onlyDescribesCluster(name string, _ int) bool {
	if !(files.System{}).IsFile(name) {
		return false
	}

	// With an override, such a file alone yields a group that is of no file.
	input, err := nodegroup.Load([]string{name}, nodegroup.Options{Override: func(*nodegroup.Group) {}})
	return err == nil && len(input.Groups) == 1 && input.Groups[0].File == ""
}

// at is the flags with their files as a commit has them. Of -f it drops those that the commit lacks, and of the rest it keeps today's.
func (f *groupFlags) at(base *gitref.Snapshot) *groupFlags {
	asItWas := func(name string, _ int) string {
		if copied, exists := base.Path(name); exists && name != "" {
			return copied
		}
		return name
	}

	then := *f
	then.apply, then.terraform = nil, nodegroup.TerraformOptions{} // so that the files are read again
	then.paths = existingAt(base, f.paths)
	then.variableFiles = lo.Map(f.variableFiles, asItWas)
	then.config = asItWas(f.config, 0)

	then.values = lo.Assign(f.values)
	for _, flag := range f.table {
		if strings.Contains(flag.usage, "`file`") {
			then.values[flag.name] = new(repeated(lo.Map(*f.values[flag.name], asItWas)))
		}
	}
	return &then
}

func existingAt(base *gitref.Snapshot, paths []string) []string {
	return lo.FilterMap(paths, func(name string, _ int) (string, bool) { return base.Path(name) })
}

// loadBase reads the paths as a commit has them. What is ignored is for today's configuration to say.
func (a *app) loadBase(ctx context.Context, f *groupFlags, base *gitref.Snapshot, paths []string) (nodegroup.Input, error) {
	defer func(ignored []string) { a.ignored = ignored }(a.ignored)

	then, copied := f.at(base), existingAt(base, paths)
	if isAllNew := len(copied) == 0 && (len(paths) > 0 || len(then.paths) == 0); isAllNew {
		return nodegroup.Input{}, nil
	}
	return a.load(ctx, then, copied...)
}

// splitByBase parts today's findings into those that the change has brought, and those that the commit had too.
func (a *app) splitByBase(today, before userdata.Findings, base *gitref.Snapshot) (brought, old userdata.Findings) {
	ofBase := lo.Map(before, func(f userdata.Finding, _ int) userdata.Finding {
		f.Message = base.AsInWorkTree(f.Message)
		return f
	})
	return baseline.Split(today, a.applyValidateFlags(ofBase), base.Name)
}

// tallyBesideOld keeps a run from being called ok while it leaves findings out.
func tallyBesideOld(brought, old userdata.Findings, ref string) string {
	if tally(old) == "" {
		return tally(brought)
	}
	return cmp.Or(tally(brought), "nothing new") + "; " + tally(old) + " that " + ref + " has too"
}

// validateBase prints only the findings that the change has brought.
func (a *app) validateBase(ctx context.Context, f *groupFlags, ref, form string, paths []string, run validation) error {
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
	run.Findings, old = a.splitByBase(run.Findings, a.applyComments(before.Validate(), before.Groups, true), base)
	run.Base = &baseSummary{Ref: ref, Findings: append(userdata.Findings{}, old...)}
	return a.printValidation(form, run, tallyBesideOld(run.Findings, old, ref))
}

// baseSummary is what validate's JSON has about --base.
type baseSummary struct {
	Ref string `json:"ref"`
	// Findings are those of today that the commit has too.
	Findings userdata.Findings `json:"findings"`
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

	comparisons, all, err := diff.Plan(before, after, f.name) // which allows a side with no group
	if len(comparisons) == 0 {                                // so neither side has the group, and today's findings say why
		return nil, nil, cmp.Or(after.Input.Pick(f.name).Findings.Err(), err)
	}

	for i := range comparisons {
		comparisons[i].Explanation = base.Shown(comparisons[i].Explanation)
	}

	ofBase, today := lo.FilterReject(all, func(f userdata.Finding, _ int) bool { return base.Holds(f.File) })
	ofBase = a.applyComments(slices.Concat(ofBase, before.Input.Validate()), nil, false)
	today = a.applyFindingFlags(a.applyComments(today, nil, false))

	brought, old := a.splitByBase(today, ofBase, base)
	if tally(old) != "" {
		a.stderr.Printf("not shown: %s that %s has too\n", tally(old), ref)
	}
	return comparisons, brought, nil
}

// readBothSides takes one path for what it holds, which may be user data, and several for files of groups.
func (a *app) readBothSides(
	ctx context.Context, f *groupFlags, base *gitref.Snapshot, paths []string,
) (before, after inspect.Source, err error) {
	if len(paths) > 1 {
		before.Name, _ = base.Path(".")
		after.Name = "."
		if before.Input, err = a.loadBase(ctx, f, base, paths); err == nil {
			after.Input, err = a.load(ctx, f, paths...)
		}
		return before, after, err
	}

	if copied, exists := base.Path(paths[0]); exists {
		ignored := a.ignored
		before, err = a.readSource(ctx, f.at(base), copied)
		a.ignored = ignored
	}
	if err == nil {
		after, err = a.readSource(ctx, f, paths[0])
	}
	return before, after, err
}
