package load

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// Options are nodegroup.Options, as the readers need them.
type Options struct {
	System          files.System
	FilesRoot       string
	Exclude         []string
	Variables       map[string]string
	AllowsVariables bool
	BeforeApply     bool
	Override        func(*group.Group)
	Terraform       *Terraform
	CloudFormation  bool
	GitOps          bool

	Deployments       []Deployment
	KubernetesVersion string
	KarpenterVersion  string
}

// Terraform is nodegroup.TerraformOptions.
type Terraform struct {
	Variables map[string]string
	VarFiles  []string
}

// Run is one reading of some paths, as the readers see it.
type Run struct {
	Options

	paths    []string
	kinds    []Kind
	marks    []manifest.Mark
	readers  []Reader // in the order of kinds
	builders []Builder

	repository func() files.Repository
	listed     []manifest.Entry
	marked     manifest.Marked
	isListed   func() map[string]bool
	above      map[string][]string
	// workingDirectory spares a system call for each path.
	workingDirectory string

	ConfigMaps ConfigMaps
	Leftovers  Leftovers
	releases   []Release
	// charts has the chart of every release, also of those that were taken.
	charts []finding.Value
	// karpenters each find some of the places that install Karpenter.
	karpenters []func() []Installation
	// named are the parsed files that were given by name. Standard input is one, and cannot be read again.
	named []*manifest.File

	makers       []func() *group.Group
	descriptions []group.Description
	findings     userdata.Findings
	unknown      []string
	skips        []Skip
	digests      map[string]string
	isLeftOut    map[*manifest.File]bool
	// counted are the identities of the files that a kind has read by itself.
	counted     map[string]bool
	hasOwnFiles bool
}

// Skip is a file that holds groups in a form that udgen cannot read.
type Skip struct {
	File *manifest.File
	// Command checks what the file yields.
	Command string
}

// AddGroup adds a function that returns a group, or nil. These run side by side, once all files are read.
func (run *Run) AddGroup(makeGroup func() *group.Group) { run.makers = append(run.makers, makeGroup) }

// AddCluster adds details with which the groups of that cluster are completed.
func (run *Run) AddCluster(described group.Description) {
	run.descriptions = append(run.descriptions, described)
}

// Report makes findings about the files. Each call has a report of its own, so that one noisy file does not hide another's findings.
func (run *Run) Report(check func(r *finding.Report)) { run.ReportIn(manifest.Environment{}, check) }

// ReportIn is Report for findings that arise in one environment.
func (run *Run) ReportIn(environment manifest.Environment, check func(r *finding.Report)) {
	r := finding.Report{Input: environment.Label}
	check(&r)
	run.findings = append(run.findings, present.Findings(&r)...)
	run.unknown = append(run.unknown, r.Unknown()...)
}

// Skip warns that what stands at a place is not checked, and counts its file as skipped.
func (run *Run) Skip(skip Skip, at finding.Place, why string) {
	run.Report(func(r *finding.Report) {
		r.Warnf(at, finding.FileSkipped, "%s, so udgen has not checked the result", why).Hint("%s", skip.Command)
	})

	isCounted := slices.ContainsFunc(run.skips, func(earlier Skip) bool { return earlier.File.Name == skip.File.Name })
	if !isCounted {
		run.skips = append(run.skips, skip)
	}
}

// SkipAt is Skip for a file that is no manifest, unless the user has left that out.
func (run *Run) SkipAt(at finding.Place, why, remedy string) {
	if name := at.Spell("").File; !run.IsExcluded(name) {
		run.Skip(Skip{File: manifest.Parse(name, ""), Command: remedy}, at, why)
	}
}

// SkipForGood is SkipAt for a form that udgen does not read whatever it is given, such as a program.
func (run *Run) SkipForGood(at finding.Place, why, remedy string) {
	if name := at.Spell("").File; !run.IsExcluded(name) {
		run.digests[name] = "skipped"
		run.SkipAt(at, why, remedy)
	}
}

// ReadInPart records that something was read only as far as its values are known. The digest changes with any part of it.
func (run *Run) ReadInPart(path, digest string) { run.digests[path] += digest }

// AddFindings adds those of a file that a kind has parsed by itself.
func (run *Run) AddFindings(all userdata.Findings) { run.findings = append(run.findings, all...) }

// CountFile counts a file that a kind has read by itself, and keeps it from being read again as a manifest.
func (run *Run) CountFile(name string) { run.counted[run.Key(name)] = true }

// IsExcluded reports whether the user has left out a file that the input leads to.
func (run *Run) IsExcluded(name string) bool {
	return slices.ContainsFunc(run.paths, func(root string) bool { return root != name && files.IsExcluded(run.Exclude, root, name) })
}

// Skips lists the files that were skipped.
func (run *Run) Skips() []Skip { return run.skips }

// LeaveOut keeps a file from being read, and from counting among those that were.
func (run *Run) LeaveOut(file *manifest.File) { run.isLeftOut[file] = true }

// IsLeftOut reports whether a kind has left out a file.
func (run *Run) IsLeftOut(file *manifest.File) bool { return run.isLeftOut[file] }

// IsCounted reports whether a kind has read a file by itself.
func (run *Run) IsCounted(name string) bool {
	return len(run.counted) > 0 && run.counted[run.Key(name)]
}

// Read hands a document to the kind that claims it. A reader calls it for a document that it finds inside its own.
func (run *Run) Read(r *finding.Report, d *manifest.Document) {
	if i := run.kindOf(d); i >= 0 && run.readers[i] != nil {
		run.readers[i](r, d)
	}
}

// kindOf is -1 for a document that is not about nodes.
func (run *Run) kindOf(d *manifest.Document) int {
	return slices.IndexFunc(run.kinds, func(kind Kind) bool { return kind.Claims(d) })
}
