package load

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/userdata"
)

// mostGroups bounds the memory that a run takes.
const mostGroups = 50_000

// Result is what some paths hold.
type Result struct {
	Groups []*group.Group
	// Findings are about the files, and not about any one group.
	Findings userdata.Findings
	// Unknown names the values that kept part of the files from being read.
	Unknown []string
	// Files counts those that were read, and Skipped those that could not be.
	Files, Skipped int
	// PartlyRead is that of nodegroup.Input.
	PartlyRead map[string]string
}

// Paths reads files, directories and "-". The kinds are asked for each document in their order.
func Paths(kinds []Kind, paths []string, options Options) Result {
	run := newRun(kinds, paths, options)
	run.list()

	read := run.parse(run.readOwnFiles(run.listed))
	for _, file := range read {
		run.readFile(file)
	}
	for _, builder := range run.builders {
		builder.Build()
	}

	read = slices.DeleteFunc(read, run.onlyLeadsToOthers)
	if options.Override != nil && run.onlyDescribesClusters(paths, read) {
		run.AddGroup(func() *group.Group { return &group.Group{Name: group.DefaultName} })
	}

	groups := run.makeGroups()
	run.settleKarpenter(groups)
	run.tellApart(groups)
	if len(groups) == 0 && run.findings.Err() == nil {
		run.reportNoGroup(paths, read)
	}

	return Result{
		Groups:     groups,
		Findings:   run.findings,
		Unknown:    lo.Uniq(run.unknown),
		Files:      len(run.counted) + lo.CountBy(read, func(file *manifest.File) bool { return !run.IsCounted(file.Name) }),
		Skipped:    len(run.skips),
		PartlyRead: run.digests,
	}
}

func (run *Run) reportNoGroup(paths []string, read []*manifest.File) {
	hasDocuments := slices.ContainsFunc(read, func(file *manifest.File) bool { return file.Plan != "" || len(file.Documents) > 0 })

	hint := "each needs its apiVersion and kind; a script or TOML goes to --user-data"
	switch {
	case len(run.skips) > 0:
		hint = "follow the hints for the files that were skipped"
	case hasDocuments || run.hasOwnFiles:
		hint = "check the path; if this input may have no nodes, pass --ignore no-group to validate"
	}

	run.Report(func(r *finding.Report) {
		where := cmp.Or(strings.Join(paths, ", "), "the input")
		r.Errorf(finding.Place{}, finding.NoGroup, "there is no group of nodes that udgen can read in %s", where).Hint("%s", hint)
	})
}

func newRun(kinds []Kind, paths []string, options Options) *Run {
	run := &Run{
		Options:   options,
		paths:     paths,
		kinds:     lo.Filter(kinds, func(kind Kind, _ int) bool { return kind.IsOn == nil || kind.IsOn(options) }),
		isLeftOut: map[*manifest.File]bool{},
		counted:   map[string]bool{},
		Leftovers: Leftovers{isSettled: map[string]bool{}},
		above:     map[string][]string{},
		digests:   map[string]string{},
	}
	run.repository = sync.OnceValue(func() files.Repository { return run.System.RepositoryOf(paths, run.FilesRoot) })
	run.workingDirectory = run.System.Identity(".")
	run.isListed = sync.OnceValue(func() map[string]bool {
		return lo.SliceToMap(run.listed, func(e manifest.Entry) (string, bool) { return run.Key(e.Path), true })
	})
	run.ConfigMaps.written = sync.OnceValue(run.findConfigMaps)
	run.Deployments = run.coveredDeployments()

	run.readers = make([]Reader, len(run.kinds))
	for i, kind := range run.kinds {
		run.marks = append(run.marks, kind.Marks...)
		if kind.NewReader != nil {
			run.readers[i] = kind.NewReader(run)
		}
		if kind.NewBuilder != nil {
			run.builders = append(run.builders, kind.NewBuilder(run))
		}
	}
	return run
}

// list follows any link for the commands that write user data, whose users' scripts may rely on that.
func (run *Run) list() {
	if !run.GitOps {
		run.listed = manifest.List(run.System, run.paths, run.Exclude)
		return
	}

	for _, e := range manifest.ListInside(run.Repository(), run.paths, run.Exclude) {
		if !e.IsLinkOut {
			run.listed = append(run.listed, e)
		} else if manifest.MayHoldManifests(e.Path) || run.System.IsDirectory(e.Path) {
			run.SkipLinkOut(e.Path)
		}
	}
}

// readOwnFiles gives each kind the files that it takes, and returns the rest, less those that it has read through them.
func (run *Run) readOwnFiles(entries []manifest.Entry) []manifest.Entry {
	for _, kind := range run.kinds {
		if kind.Takes == nil {
			continue
		}

		var taken []manifest.Entry
		taken, entries = lo.FilterReject(entries, func(e manifest.Entry, _ int) bool {
			return kind.Takes(run, e.Path) && !e.IsMissing(run.System)
		})
		hasInput := len(taken) > 0 || len(run.Deployments) > 0 // whose folder may be elsewhere than the values that the paths hold
		run.hasOwnFiles = run.hasOwnFiles || hasInput
		if hasInput && kind.ReadFiles != nil {
			kind.ReadFiles(run, lo.Map(taken, func(e manifest.Entry, _ int) string { return e.Path }))
		}
	}

	return lo.Reject(entries, func(e manifest.Entry, _ int) bool { return run.IsCounted(e.Path) })
}

// parse reads the files that may hold groups, and returns those that can be read as they stand.
func (run *Run) parse(entries []manifest.Entry) []*manifest.File {
	var read []*manifest.File
	read, run.marked = manifest.ReadEntries(run.System, entries, run.manifestOptions())
	run.named = lo.Filter(read, func(file *manifest.File, _ int) bool { return file.Named })

	for _, builder := range slices.Backward(run.builders) { // what a later one builds may be an earlier one's business
		builder.Survey(read)
	}
	for _, kind := range run.kinds {
		if kind.Survey != nil {
			kind.Survey(run, read)
		}
	}
	run.skipTemplates(read)
	return slices.DeleteFunc(read, run.IsLeftOut)
}

func (run *Run) manifestOptions() manifest.Options {
	return manifest.Options{
		Marks:        run.marks,
		UserDataKeys: lo.FlatMap(run.kinds, func(kind Kind, _ int) []string { return kind.UserDataKeys }),
		Variables:    run.Variables,
		Wants: func(file *manifest.File, root *tree.Node) bool {
			return run.kindOf(&manifest.Document{File: file, Root: root}) >= 0
		},
	}
}

func (run *Run) readFile(file *manifest.File) {
	run.findings = append(run.findings, file.Findings...)

	run.Report(func(r *finding.Report) {
		if file.Named && file.IsEmpty() {
			r.Errorf(file.Whole(), finding.FileUnreadable, "this is empty").Hint("check the command that wrote it")
		}
		if file.Plan != "" {
			run.Read(r, &manifest.Document{File: file})
		}
		for _, root := range file.Documents {
			run.Read(r, &manifest.Document{File: file, Root: root})
		}
	})
}

// onlyDescribesClusters is also true for no paths at all. The flags then describe the one group.
func (run *Run) onlyDescribesClusters(paths []string, read []*manifest.File) bool {
	hasMore := len(run.makers) > 0 || len(run.skips) > 0
	if hasMore || len(read) < len(paths) {
		return false
	}

	describing := lo.Keyify(lo.Map(run.descriptions, func(d group.Description, _ int) *manifest.File { return d.File }))
	return lo.EveryBy(read, func(file *manifest.File) bool { return lo.HasKey(describing, file) })
}

func (run *Run) makeGroups() []*group.Group {
	if len(run.makers) > mostGroups {
		run.Report(func(r *finding.Report) {
			r.Errorf(finding.Place{}, finding.Limit, "the input is over the limit of 50,000 groups").Hint("check fewer at a time")
		})
		return nil
	}

	completion := group.Completion{
		Override:          run.Override,
		Clusters:          run.descriptions,
		AllowsVariables:   run.AllowsVariables,
		KubernetesVersion: run.KubernetesVersion,
		Surroundings:      run.surroundings(),
	}
	return lo.Compact(parallel.Map(run.makers, func(makeGroup func() *group.Group) *group.Group {
		g := makeGroup()
		if g != nil {
			g.Complete(completion)
		}
		return g
	}))
}

// tellApart marks the groups that share a name, which is an error within one file.
func (run *Run) tellApart(groups []*group.Group) {
	type nameInFile struct{ file, name string }
	byName, isTaken := map[string]*group.Group{}, map[nameInFile]bool{}

	for _, g := range groups {
		if other := byName[g.Name]; other != nil {
			other.ShareName()
			g.ShareName()
		}
		byName[g.Name] = g

		key := nameInFile{file: g.Scope(), name: g.Name}
		if isTaken[key] {
			run.Report(func(r *finding.Report) {
				r.Errorf(g.PlaceOf("name"), finding.Ambiguous, "this file has two groups called %q", g.Name).Hint("rename one")
			})
		}
		isTaken[key] = true
	}
}
