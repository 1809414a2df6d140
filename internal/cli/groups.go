package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/verb/inspect"
)

func (a *app) groups() *cobra.Command {
	command := &cobra.Command{
		Use:   "groups [PATH...]",
		Short: "List every group with its effective settings",
		Long: `List every group, with its file and line. -o json adds the labels, taints and
kubelet settings that its nodes end up with, and its launch fields, for jq or
conftest to judge. Errors exit 1, after the list.
With no path it reads the current directory.`,
		Example: `  udgen groups .
  udgen groups . -o json | jq -e 'all(.groups[]; .labels.team != null)'`,
	}

	output := addOutput(command, "text", "json")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	flags.readWholeRepositories()
	flags.placeholders = group.IgnorePlaceholders
	flags.shortenHelp(command)

	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		input, err := a.load(ctx, flags, flags.orDirectory(paths)...)
		if err != nil {
			return err
		}

		summaries, all := inspect.Summaries(input)
		if *output == "json" {
			err = writeJSON(a.stdout, map[string][]inspect.Summary{"groups": summaries})
		} else {
			a.stdout.Printf("%s", a.masker().Message(inspect.Table(summaries)))
		}
		return cmp.Or(err, a.report(all))
	})
	return command
}
