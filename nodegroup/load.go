package nodegroup

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// Options say how to read the input.
type Options struct {
	// FS, if set, holds the files in place of the operating system. Its paths have slashes.
	FS fs.FS
	// Contents stand in for the files of these paths, so that an edit can be checked before it is saved.
	Contents map[string]string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FilesRoot is one more folder from which a NodeGroup may take files, beside
	// its own and the working directory.
	FilesRoot string
	// Exclude are patterns for the paths of a directory that are left out.
	Exclude []string
	// Variables fill in ${NAME} in the files. Other names stay as they are.
	Variables map[string]string
	// AllowVariables sets aside, with a note, each value that still holds a ${NAME}, so that the rest
	// can be checked. Such a group's user data is not fit for a node.
	AllowVariables bool
	// BeforeApply reads a Terraform plan's resources as they are now, and not as they will be.
	BeforeApply bool
	// Override changes each group, before the family and the cluster's details
	// are filled in. It is called for several groups at once. With it, no paths,
	// or only a cluster's description, yield one group called "default".
	Override func(*Group)
}

// Input is the groups in some files, in the order in which they stand.
type Input struct {
	Groups []*Group
	// Findings are about the files. Each group has its own from Render or Validate.
	Findings userdata.Findings
	// Files counts those that hold something that udgen reads, and Skipped those that hold it in a form that it cannot.
	Files, Skipped int

	// mayBeEmpty says that a check has looked where groups could be, even if it found none.
	mayBeEmpty bool
}

// Load reads files, directories (the files below them that mention one of udgen's
// kinds) and "-". After an error, which wraps [userdata.Findings], the groups that could
// be read are still there.
func Load(paths []string, options Options) (Input, error) {
	l := loader{Options: options, system: files.System{FS: options.FS, Stdin: options.Stdin, Contents: options.Contents}}
	wanted := manifest.Options{Marks: marks(), Wants: isWanted, Exclude: options.Exclude, Variables: options.Variables}
	read := l.skipTemplates(manifest.Read(l.system, paths, wanted))
	onlyDescribes := len(paths) <= len(read) && len(l.skipped) == 0
	for _, file := range read {
		described := len(l.descriptions)
		l.readFile(file)
		onlyDescribes = onlyDescribes && len(l.descriptions) > described
	}
	if len(l.makers) == 0 && options.Override != nil && onlyDescribes && !l.hasForeign {
		l.makers = append(l.makers, func() *Group { return &Group{Name: defaultName} })
	}
	if len(l.makers) > mostGroups {
		l.makers, l.findings = nil, append(l.findings, userdata.Finding{
			Severity: userdata.Error, Code: diag.Limit, Message: "the input is over the limit of 50,000 groups",
			Hint: "check fewer at a time",
		})
	}
	groups := lo.Compact(parallel.Map(l.makers, l.finish))
	l.tellApart(groups)
	if len(groups) == 0 && l.findings.Err() == nil {
		l.findings = append(l.findings, userdata.Finding{
			Severity: userdata.Error, Code: diag.NoGroup,
			Message: "there is no group of nodes that udgen can read in " + cmp.Or(strings.Join(paths, ", "), "the input"),
			Hint:    "each needs its apiVersion and kind; a script or TOML goes to --user-data",
		})
	}
	all := l.resources.place(l.findings)
	return Input{groups, all, len(read), len(l.skipped), len(l.skipped) > 0 || l.hasForeign}, all.Err()
}

// These bound the memory that a run takes.
const (
	mostGroups   = 50_000
	mostFindings = 100_000
)

// reader takes one kind of input.
type reader struct {
	// marks show that a file in a directory may hold the kind.
	marks  []manifest.Mark
	claims func(o *object) bool
	// read adds to the loader. It sees the documents in order, before any group is made.
	read func(l *loader, r *diag.Report, o *object)
}

// readers are asked in this order. A document that none claims is not about nodes.
var readers = []reader{
	{nodeGroupMarks, isNodeGroup, (*loader).readNodeGroup},
	{karpenterMarks, isKarpenterObject, (*loader).readKarpenterObject},
	{eksctlMarks, isClusterConfig, (*loader).readClusterConfig},
	{kustomizeMarks, isKustomization, func(*loader, *diag.Report, *object) {}}, // skipTemplates has read it
	{descriptionMarks, isDescription, (*loader).readDescription},
}

func marks() []manifest.Mark {
	return append(lo.FlatMap(readers, func(r reader, _ int) []manifest.Mark { return r.marks }), planMark)
}

func isWanted(file *manifest.File, root *tree.Node) bool {
	return slices.ContainsFunc(readers, func(r reader) bool { return r.claims(&object{file, root}) })
}

type loader struct {
	Options
	system files.System
	// makers each return a group, or nil. They run side by side, once all is read.
	makers       []func() *Group
	descriptions []description
	karpenter    karpenterObjects
	findings     userdata.Findings
	skipped      []*manifest.File
	// hasForeign says that a plan or a ClusterConfig was read, either of which may rightly have no nodes.
	hasForeign bool
	resources  resources
}

// object is one document of a file.
type object struct {
	file *manifest.File
	root *tree.Node
}

func (o *object) apiVersion() string { return o.root.Get("apiVersion").String() }
func (o *object) kind() string       { return o.root.Get("kind").String() }
func (o *object) name() string       { return o.root.Get("metadata", "name").String() }

// at is the place of a top-level field, or else of the document.
func (o *object) at(field string) diag.Place { return o.file.At(cmp.Or(o.root.Get(field), o.root)) }

func (l *loader) readFile(file *manifest.File) {
	var r diag.Report
	if file.Plan != "" {
		l.readPlan(&r, file)
	} else if file.Named && file.IsEmpty() {
		r.Errorf(file.Whole(), diag.FileUnreadable, "this is empty").Hint("check the command that wrote it")
	}
	for _, root := range file.Documents {
		o := &object{file, root}
		if found, claimed := lo.Find(readers, func(candidate reader) bool { return candidate.claims(o) }); claimed {
			found.read(l, &r, o)
			l.noteVariables(&r, o)
		}
	}
	l.findings = append(l.findings, file.Findings...)
	l.findings = append(l.findings, file.Report(&r)...)
}

// Validate returns the findings of the files and of every group, in order.
func (in Input) Validate() userdata.Findings {
	all := slices.DeleteFunc(slices.Clone(in.Findings), func(f userdata.Finding) bool { return in.mayBeEmpty && f.Code == diag.NoGroup })
	for batch := range slices.Chunk(in.Groups, 128) {
		if len(all) > mostFindings {
			return append(all, userdata.Finding{
				Severity: userdata.Error, Code: diag.Limit, Hint: "correct these first",
				Message: "there are over 100,000 findings, so the groups from " + batch[0].ID() + " on are not checked",
			})
		}
		all = append(all, slices.Concat(parallel.Map(batch, (*Group).Validate)...)...)
	}
	return all
}

func (l *loader) finish(makeGroup func() *Group) *Group {
	g := makeGroup()
	if g == nil {
		return nil
	}
	aliased := launchspec.FamilyOf(g.Launch.AMI) // it still names the family if an image ID replaces it
	if l.Override != nil {
		l.Override(g)
	}
	g.resources = l.resources
	if from, isPlanned := l.resources[g.File]; isPlanned {
		g.File, g.Resource = from.plan, from.address
	}
	if g.planned != nil {
		return g // what the plan says of it is all there is
	}
	if target := strings.ToLower(string(g.Config.Target)); slices.Contains(family.Targets, target) {
		g.Config.Target = userdata.Target(target)
	}
	if l.AllowVariables {
		g.setAsideSettings()
	}
	g.Config.ImageFamily, g.Config.ImageRelease = launchspec.FamilyOf(g.Launch.AMI), launchspec.ReleaseOf(g.Launch.AMI)
	g.Config.Family = cmp.Or(g.Config.Family, g.Config.ImageFamily, aliased)
	if name, err := userdata.ParseFamily(string(g.Config.Family)); err == nil {
		g.Config.Family = name
	}
	lacksStores := family.Of(g.Config.Family).IsGenerated() && len(family.Of(g.Config.Family).InstanceStores) == 0
	if g.karpenter != nil && lacksStores && g.Config.InstanceStore != "" && g.originOf([]string{"instanceStore"}).file != nil {
		g.fail([]string{"instanceStore"}, diag.Warning, diag.FamilyUnsupported, "remove it",
			"instanceStorePolicy has no effect on "+string(g.Config.Family))
		g.Config.InstanceStore = ""
	}
	g.fillCluster(l.descriptions)
	if l.AllowVariables {
		g.setAsideUserData()
	}
	return g
}

func (l *loader) tellApart(groups []*Group) {
	byName, byFile := map[string]*Group{}, map[[2]string]bool{}
	for _, g := range groups {
		if other := byName[g.Name]; other != nil {
			other.sharesName, g.sharesName = true, true
		}
		if byFile[[2]string{g.File, g.Name}] {
			l.findings = append(l.findings, g.Locate(userdata.Findings{{
				Severity: userdata.Error, Code: diag.Ambiguous, Path: []string{"name"},
				Message: fmt.Sprintf("this file has two groups called %q", g.Name), Hint: "rename one",
			}})...)
		}
		byName[g.Name], byFile[[2]string{g.File, g.Name}] = g, true
	}
}
