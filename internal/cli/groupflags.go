package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// groupFlags are the flags of a command that takes groups.
type groupFlags struct {
	set    *pflag.FlagSet
	table  []groupFlag
	values map[string]*repeated // those of the table, by name

	paths, excluded          repeated
	variables, variableFiles repeated
	name, filesRoot, config  string
	karpenterVersion         string
	syncTaints, discover     bool

	// The command sets these. allowsVariables is for those whose result no node gets.
	allowsVariables bool
	// readsSource is for those that look at a whole repository.
	readsSource  bool
	placeholders group.Placeholders
	// contents and beforeApply are the options of those names, for the commands that read their input twice.
	contents    map[string]string
	beforeApply bool
	// isOfBase says that these are the flags for the commit of --base.
	isOfBase bool

	// readOnce sets these: what the flags do to each group, what is wrong with them, and the variables' values.
	apply     edit
	findings  userdata.Findings
	filled    map[string]string
	terraform nodegroup.TerraformOptions
}

func (a *app) addGroupFlags(command *cobra.Command, table []groupFlag) *groupFlags {
	f := &groupFlags{set: command.Flags(), table: table, values: make(map[string]*repeated, len(table))}
	f.set.SortFlags = false

	f.set.VarP(&f.paths, "filename", "f", "a `path` to read: a file, a directory, or - for standard input (repeatable)")
	f.set.StringVar(&f.name, "name", "", "the `group` to take, or the name of the one that flags describe")
	f.set.Var(&f.excluded, "exclude", "leave out the paths of a directory that match this `glob` (repeatable)")
	f.set.Var(&f.variables, "var", "fill in ${NAME}, a Terraform variable or a CloudFormation parameter: `NAME=VALUE` (repeatable)")
	f.set.Var(&f.variableFiles, "var-file", "a `file` of NAME=VALUE lines, .tfvars, or CloudFormation's parameters (repeatable)")

	for _, flag := range table {
		f.values[flag.name] = new(repeated)
		f.set.Var(f.values[flag.name], flag.name, flag.usage)
	}
	command.MarkFlagsMutuallyExclusive("cluster-ca", "cluster-ca-file")

	if describesWholeGroups := f.values["family"] != nil; describesWholeGroups {
		command.MarkFlagsMutuallyExclusive("role", "instance-profile")
		f.set.BoolVar(&f.syncTaints, "sync-taints", false, "leave out the label karpenter.sh/do-not-sync-taints")
		f.set.StringVar(&f.filesRoot, "files-root", "", "one more `folder` from which the input may take files")
		f.set.StringVar(&f.karpenterVersion, "karpenter-version", "", "the `version` of Karpenter to check pools and classes against")
		completeWith(command, "family", family.Names()...)
		completeWith(command, "target", family.Targets...)
	}

	f.set.BoolVar(&f.discover, "discover", false, "read the cluster's details from EKS")
	a.aws.add(command)
	a.addFindingFlags(command)
	return f
}

func allGroupFlags() []groupFlag {
	return slices.Concat(userDataFlags(), setupFlags(), clusterFlags(), launchFlags())
}

// readOnce reads the files that the flags name. It does nothing a second time, since standard input can be read only once.
func (f *groupFlags) readOnce(stdin io.Reader) error {
	if f.apply != nil {
		return nil
	}

	for _, pattern := range f.excluded {
		if err := files.CheckPattern(pattern); err != nil {
			return terminal.Usagef("--exclude %q: %w", pattern, err)
		}
	}
	if f.karpenterVersion != "" && karpenterversion.Parse(f.karpenterVersion) == karpenterversion.None {
		return terminal.Usagef("--karpenter-version %q: write a version from 1.0 on, such as %s",
			f.karpenterVersion, karpenterversion.NewestWithCRDs)
	}
	if err := f.readVariables(stdin); err != nil {
		return err
	}

	var r finding.Report
	edits := f.readTable(&r, stdin)
	f.findings = present.Findings(&r)
	f.apply = func(g *nodegroup.Group) { f.applyTo(g, edits) }
	return nil
}

func (f *groupFlags) readTable(r *finding.Report, stdin io.Reader) []edit {
	var edits []edit
	for _, flag := range f.table {
		values := *f.values[flag.name]
		if len(values) == 0 {
			continue
		}

		if flag.splits {
			values = strings.Split(strings.Join(values, ","), ",")
		}
		edits = append(edits, flag.read(flagContext{report: r, flag: "--" + flag.name, stdin: stdin}, values))
	}
	return edits
}

func (f *groupFlags) applyTo(g *nodegroup.Group, edits []edit) {
	for _, apply := range edits {
		apply(g)
	}

	if f.set.Changed("sync-taints") {
		g.Config.SyncTaints = f.syncTaints
	}
	if isOfFlags := g.File == ""; isOfFlags && f.name != "" {
		g.Name = f.name
	}
	(*group.Group)(g).AllowPlaceholders(f.placeholders)
}

// describesGroup reports whether any flag sets something of a group.
func (f *groupFlags) describesGroup() bool {
	return slices.ContainsFunc(f.table, func(flag groupFlag) bool { return f.set.Changed(flag.name) })
}

// options are those for reading groups, with no flag applied to them.
func (f *groupFlags) options(stdin io.Reader) nodegroup.Options {
	options := nodegroup.Options{
		Stdin:          stdin,
		FilesRoot:      f.filesRoot,
		Exclude:        f.excluded,
		Variables:      f.filled,
		AllowVariables: f.allowsVariables,
		Contents:       f.contents,
		BeforeApply:    f.beforeApply,

		KarpenterVersion: f.karpenterVersion,
	}

	if f.readsSource {
		options.Terraform = &f.terraform
		options.CloudFormation = true
		options.GitOps = true
		options.KubernetesVersion = lo.LastOrEmpty(*f.values["kubernetes-version"]) // which helm needs before any group exists
	}
	return options
}
