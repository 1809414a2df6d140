package cli

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/gitref"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/nodegroup"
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

	// CI often writes a cluster's description or variables, and the change that starts to use udgen adds its configuration.
	// Without those the commit would be checked less strictly, and its faults would look new.
	lent := slices.Concat(lo.Filter(paths, onlyDescribesCluster), lo.Reject(f.variableFiles, base.IsTracked), []string{f.configFor(paths)})
	for _, name := range lo.Compact(lent) {
		if err := base.Lend(name); err != nil {
			base.Remove()
			return nil, err
		}
	}
	return base, nil
}

// onlyDescribesCluster asks Load, which makes one group of no file if it is given an Override and nothing but a cluster.
func onlyDescribesCluster(name string, _ int) bool {
	if !(files.System{}).IsFile(name) {
		return false
	}

	input, err := nodegroup.Load([]string{name}, nodegroup.Options{Override: func(*nodegroup.Group) {}})
	return err == nil && len(input.Groups) == 1 && input.Groups[0].File == ""
}

// at is the flags with their files as a commit has them, less those that it lacks.
func (f *groupFlags) at(base *gitref.Snapshot) *groupFlags {
	then := *f
	then.isOfBase = true
	then.apply, then.terraform = nil, nodegroup.TerraformOptions{} // so that the files are read again

	then.paths = existingAt(base, f.paths)
	then.variableFiles = existingAt(base, f.variableFiles)
	then.config = lo.FirstOrEmpty(existingAt(base, lo.Compact([]string{f.config})))

	then.values = lo.Assign(f.values)
	for _, flag := range f.table {
		if flag.namesFile {
			then.values[flag.name] = new(repeated(existingAt(base, *f.values[flag.name])))
		}
	}
	return &then
}

func existingAt(base *gitref.Snapshot, paths []string) []string {
	return lo.FilterMap(paths, func(name string, _ int) (string, bool) { return base.Path(name) })
}

// loadBase reads the paths as a commit has them.
func (a *app) loadBase(ctx context.Context, f *groupFlags, base *gitref.Snapshot, paths []string) (nodegroup.Input, error) {
	then, copied := f.at(base), existingAt(base, paths)
	if isAllNew := len(copied) == 0 && (len(paths) > 0 || len(then.paths) == 0); isAllNew {
		return nodegroup.Input{}, nil
	}
	return a.load(ctx, then, copied...)
}
