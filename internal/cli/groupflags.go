package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// groupFlags are the flags of a command that takes groups.
type groupFlags struct {
	set             *pflag.FlagSet
	table           []groupFlag
	values          map[string]*[]string
	paths           []string
	name, filesRoot string
	syncTaints      bool
	discover        bool

	// apply is the flags once they are read, with the errors that they had.
	apply    change
	reported userdata.Findings
}

func (a *app) addGroupFlags(command *cobra.Command, table []groupFlag) *groupFlags {
	f := &groupFlags{set: command.Flags(), table: table, values: make(map[string]*[]string, len(table))}
	f.set.SortFlags = false
	f.set.StringArrayVarP(&f.paths, "filename", "f", nil, "a `path` to read: a file, a directory, or - for standard input (repeatable)")
	f.set.StringVar(&f.name, "name", "", "the `group` to take, or the name of the one that flags describe")
	for _, flag := range table {
		f.values[flag.name] = f.set.StringArray(flag.name, nil, flag.usage)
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
	return slices.Concat(userDataFlags(), clusterFlags(), launchFlags())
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
