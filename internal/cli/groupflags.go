package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// groupFlags are the flags of a command that takes groups.
type groupFlags struct {
	set                                *pflag.FlagSet
	table                              []groupFlag
	values                             map[string]*repeated
	paths                              repeated
	name, filesRoot                    string
	excluded, variables, variableFiles repeated
	// allowsVariables is set by the commands whose result no node gets.
	allowsVariables bool
	// contents and beforeApply are the options of those names, for the commands that read their input twice.
	contents    map[string]string
	beforeApply bool
	syncTaints  bool
	discover    bool

	// apply is the flags once they are read, with the errors that they had.
	apply    change
	reported userdata.Findings
	filled   map[string]string
}

func (a *app) addGroupFlags(command *cobra.Command, table []groupFlag) *groupFlags {
	f := &groupFlags{set: command.Flags(), table: table, values: make(map[string]*repeated, len(table))}
	f.set.SortFlags = false
	f.set.VarP(&f.paths, "filename", "f", "a `path` to read: a file, a directory, or - for standard input (repeatable)")
	f.set.StringVar(&f.name, "name", "", "the `group` to take, or the name of the one that flags describe")
	f.set.Var(&f.excluded, "exclude", "leave out the paths of a directory that match this `glob` (repeatable)")
	f.set.Var(&f.variables, "var", "fill in ${NAME} in the input: `NAME=VALUE` (repeatable)")
	f.set.Var(&f.variableFiles, "var-file", "a `file` with lines of NAME=VALUE (repeatable)")
	for _, flag := range table {
		f.values[flag.name] = new(repeated)
		f.set.Var(f.values[flag.name], flag.name, flag.usage)
	}
	command.MarkFlagsMutuallyExclusive("cluster-ca", "cluster-ca-file")
	if f.values["family"] != nil {
		command.MarkFlagsMutuallyExclusive("role", "instance-profile")
		f.set.BoolVar(&f.syncTaints, "sync-taints", false, "leave out the label karpenter.sh/do-not-sync-taints")
		f.set.StringVar(&f.filesRoot, "files-root", "", "one more `folder` from which a NodeGroup may take files")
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

// override reads the flags, and returns what they do to each group.
func (f *groupFlags) override(stdin io.Reader) (change, userdata.Findings) {
	context := &flagContext{stdin: stdin}
	var changes []change
	for _, flag := range f.table {
		values := *f.values[flag.name]
		if len(values) == 0 {
			continue
		}
		if flag.splits {
			values = strings.Split(strings.Join(values, ","), ",")
		}
		context.flag = "--" + flag.name
		changes = append(changes, flag.read(context, values))
	}
	return func(g *nodegroup.Group) {
		for _, apply := range changes {
			apply(g)
		}
		if f.set.Changed("sync-taints") {
			g.Config.SyncTaints = f.syncTaints
		}
		if g.File == "" && f.name != "" {
			g.Name = f.name
		}
		g.Config.AllowPlaceholders = true
	}, findings.Of(&context.Report)
}

// describesGroup reports whether any flag sets something of a group.
func (f *groupFlags) describesGroup() bool {
	return slices.ContainsFunc(f.table, func(flag groupFlag) bool { return f.set.Changed(flag.name) })
}

// readVariables reads --var-file, and then --var, which wins.
func (f *groupFlags) readVariables(stdin io.Reader) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range f.variableFiles {
		content, err := inspect.ReadFile(name, stdin, tree.MaxFile)
		if err != nil {
			return nil, err
		}
		var r diag.Report
		maps.Copy(values, manifest.ParseVariables(&r, diag.Start(&diag.Source{Name: files.Name(name)}), content))
		if r.Failed() {
			return nil, findings.Of(&r)
		}
	}
	for _, pair := range f.variables {
		name, value, found := strings.Cut(pair, "=")
		if !found || !text.IsMadeOf(name, "_") {
			return nil, terminal.Usagef("--var takes NAME=VALUE, and %q is no such name", diag.Short(name))
		}
		values[name] = value
	}
	return values, nil
}

// namedValues are the variables, whose names may be all that shows them to be secrets.
func (f *groupFlags) namedValues() (values []secret.Value) {
	for _, name := range slices.Sorted(maps.Keys(f.filled)) {
		values = append(values, secret.Value{Name: name, Text: f.filled[name]})
	}
	return values
}

// options are those for reading groups, with no flag applied to them.
func (f *groupFlags) options(stdin io.Reader) nodegroup.Options {
	return nodegroup.Options{
		Stdin: stdin, FilesRoot: f.filesRoot, Exclude: f.excluded, Variables: f.filled, AllowVariables: f.allowsVariables,
		Contents: f.contents, BeforeApply: f.beforeApply,
	}
}
