package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/convert"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func (a *app) convert() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert INPUT",
		Short: "Turn user data or a group into a NodeGroup",
		Long: `Print a NodeGroup for user data from any tool, or for a group, and report each
piece as kept, moved or not portable. What is not portable stays in the output as
a comment, and exits 1.

--patch prints, and --write makes, the least edits that change the family in your own
EC2NodeClass and NodeGroup files. If anything is not portable, no file is touched.`,
		Example: `  udgen convert al2-user-data.sh --to AL2023 --service-cidr 10.100.0.0/16 > nodes.yaml
  udgen convert karpenter/ --name gpu --to Bottlerocket
  udgen convert karpenter/ --to AL2023 --write`,
		Args: cobra.MaximumNArgs(1),
	}

	to := command.Flags().String("to", "", "the `family` to convert to (default: the input's)")
	completeWith(command, "to", family.GeneratedNames()...)
	patch := command.Flags().Bool("patch", false, "print the edits to your own files, as a diff")
	write := command.Flags().Bool("write", false, "edit your own files")
	command.MarkFlagsMutuallyExclusive("patch", "write")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.placeholders = group.NotePlaceholders

	command.RunE = a.run(func(ctx context.Context, args []string) error {
		name, err := userdata.ParseFamily(*to)
		if *to != "" && err != nil {
			return terminal.Usagef("--to: %w", err)
		}

		if *patch || *write {
			return a.rewrite(ctx, flags, args, name, *write)
		}
		return a.printConverted(ctx, flags, args, name)
	})
	return command
}

func (a *app) printConverted(ctx context.Context, f *groupFlags, args []string, to userdata.Family) error {
	path := files.Stdin
	switch {
	case len(args) > 0:
		path = args[0]
	case len(f.paths) > 0: // as the other commands take their input
		path, f.paths = f.paths[0], f.paths[1:]
	case a.interactive:
		return terminal.Usagef("name the input, or pipe it in")
	}

	from, all, err := a.convertSource(ctx, f, path)
	if err != nil {
		return err
	}
	result, err := convert.Convert(from, cmp.Or(f.name, group.DefaultName), to)
	if err != nil {
		return err
	}

	a.stdout.Printf("%s", result.Document)
	return a.report(slices.Concat(all, result.Findings))
}

func (a *app) convertSource(ctx context.Context, f *groupFlags, path string) (convert.Source, userdata.Findings, error) {
	s, err := a.readSource(ctx, f, path)
	if err != nil {
		return convert.Source{}, nil, err
	}
	if s.Node == nil {
		return convert.FromGroup(s.Input.Pick(f.name))
	}

	from := convert.Source{Node: *s.Node, Name: s.Name}
	from.Cluster, err = a.givenCluster(ctx, f, *s.Node)
	return from, nil, err
}

func (a *app) rewrite(ctx context.Context, f *groupFlags, paths []string, to userdata.Family, writes bool) error {
	if err := checkRewriteFlags(f, paths, to); err != nil {
		return err
	}

	f.allowsVariables = true
	load := func(contents map[string]string) (nodegroup.Input, error) {
		f.contents = contents
		input, err := a.loadAll(f, nil, paths...)
		if err != nil {
			return input, err
		}
		return input, a.discover(ctx, f, &input)
	}
	input, err := load(nil)
	if err != nil {
		return err
	}

	edits, all, err := convert.Rewrite(input, f.name, to, load)
	if err := cmp.Or(err, ctx.Err(), a.report(all)); err != nil {
		return err
	}
	if len(edits) == 0 {
		a.stderr.Printf("nothing to change\n")
	}
	if !writes {
		a.stdout.Printf("%s", convert.Patch(edits))
		return nil
	}

	a.finishFirst()
	if err := convert.Write(edits); err != nil {
		return err
	}
	for _, edited := range edits {
		a.stdout.Printf("updated %s\n", present.Printable(edited.Path))
	}
	return nil
}

func checkRewriteFlags(f *groupFlags, paths []string, to userdata.Family) error {
	if !family.Of(to).IsGenerated() {
		return terminal.Usagef("--patch and --write need --to with %s", finding.Alternatives(family.GeneratedNames()))
	}
	if slices.Contains(paths, files.Stdin) {
		return terminal.Usagef("--patch and --write edit files, so name one in place of standard input")
	}

	settings := lo.Map(slices.Concat(userDataFlags(), setupFlags(), launchFlags()), func(flag groupFlag, _ int) string { return flag.name })
	if name, isSet := lo.Find(append(settings, "var", "var-file", "sync-taints"), f.set.Changed); isSet {
		return terminal.Usagef("--%s does not go with --patch and --write, which take the files as they stand", name)
	}
	return nil
}
