package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/convert"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/userdata"
)

func (a *app) convert() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert INPUT",
		Short: "Turn user data or a group into a NodeGroup",
		Long: `Print a NodeGroup for user data from any tool, or for a group, and report each
piece as kept, moved or not portable. What is not portable stays in the output as
a comment, and exits 1.`,
		Example: `  udgen convert al2-user-data.sh --to AL2023 --service-cidr 10.100.0.0/16 > nodes.yaml
  udgen convert karpenter/ --name gpu --to Bottlerocket`,
		Args: cobra.MaximumNArgs(1),
	}
	to := command.Flags().String("to", "", "the `family` to convert to (default: the input's)")
	completeWith(command, "to", family.GeneratedNames()...)
	flags := a.addGroupFlags(command, allGroupFlags())
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		name, err := userdata.ParseFamily(*to)
		if *to != "" && err != nil {
			return terminal.Usagef("--to: %w", err)
		}
		if len(args) == 0 && len(flags.paths) > 0 {
			args, flags.paths = flags.paths[:1], flags.paths[1:]
		} else if len(args) == 0 && a.interactive {
			return terminal.Usagef("name the input, or pipe it in")
		}
		from, all, err := a.convertSource(ctx, flags, append(args, files.Stdin)[0])
		if err != nil {
			return err
		}
		result, err := convert.Convert(from, cmp.Or(flags.name, "default"), name)
		if err != nil {
			return err
		}
		a.stdout.Printf("%s", result.Document)
		return a.report(slices.Concat(placeholdersAsNote(all), result.Findings))
	})
	return command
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
