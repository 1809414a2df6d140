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

	KubernetesVersion string
}

// Terraform is nodegroup.TerraformOptions.
type Terraform struct {
	Variables map[string]string
	VarFiles  []string
}

// Run is one reading of some paths, as the readers see it.
type Run struct {
	Options

	paths   []string
	kinds   []Kind
	readers []Reader // in the order of kinds

	makers       []func() *group.Group
	descriptions []group.Description
	findings     userdata.Findings
	unknown      []string
	skips        []Skip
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
func (run *Run) Report(check func(r *finding.Report)) {
	var r finding.Report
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

// SkipAt is Skip for a file that is no manifest.
func (run *Run) SkipAt(at finding.Place, why, remedy string) {
	run.Skip(Skip{File: manifest.Parse(at.Spell("").File, ""), Command: remedy}, at, why)
}

// AddFindings adds those of a file that a kind has parsed by itself.
func (run *Run) AddFindings(all userdata.Findings) { run.findings = append(run.findings, all...) }

// CountFile counts a file that a kind has read by itself, and keeps it from being read again as a manifest.
func (run *Run) CountFile(name string) { run.counted[run.System.Identity(name)] = true }

// Repository is the files that the input may lead to.
func (run *Run) Repository() files.Repository {
	return run.System.RepositoryOf(run.paths, run.FilesRoot)
}

// IsExcluded reports whether the user has left out a file that the input leads to.
func (run *Run) IsExcluded(name string) bool {
	return slices.ContainsFunc(run.paths, func(root string) bool { return root != name && files.IsExcluded(run.Exclude, root, name) })
}

// Skips lists the files that were skipped.
func (run *Run) Skips() []Skip { return run.skips }

// LeaveOut keeps a file from being read, and from counting among those that were.
func (run *Run) LeaveOut(file *manifest.File) { run.isLeftOut[file] = true }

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
