package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/diff"
)

func (a *app) diff() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff A B",
		Short: "Show what changes on the node between two inputs",
		Long: `Compare two inputs by what the node would do, and say whether nodes would be
replaced. Each side is user data, or a file or directory that render takes;
groups are paired by name. -f and the other flags apply to both sides.
A difference exits 1, unless --exit-zero is given. An error always does.`,
		Example: `  udgen diff old/gpu.yaml new/gpu.yaml
  udgen diff <(git show main:nodes/gpu.yaml) nodes/gpu.yaml -o markdown
  udgen diff running-user-data.txt nodes/gpu.yaml`,
		Args: cobra.ExactArgs(2),
	}
	output := addOutput(command, "text", "json", "markdown")
	exitZero := command.Flags().Bool("exit-zero", false, "exit 0 for a difference, and 1 only for an error")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		before, err := a.readSource(ctx, flags, args[0])
		if err != nil {
			return err
		}
		after, err := a.readSource(ctx, flags, args[1])
		if err != nil {
			return err
		}
		comparisons, all, err := diff.Sources(before, after, flags.name)
		if err != nil {
			return err
		}
		failure := a.report(placeholdersAsNote(all))
		if err := a.printComparisons(*output, comparisons); err != nil {
			return err
		}
		if isDifferent(comparisons) && !*exitZero {
			return errAlreadyPrinted
		}
		return failure
	})
	return command
}

func isDifferent(all []diff.Comparison) bool {
	return slices.ContainsFunc(all, func(c diff.Comparison) bool { return c.Different })
}

func (a *app) printComparisons(form string, all []diff.Comparison) error {
	switch form {
	case "json":
		replaces := slices.ContainsFunc(all, func(c diff.Comparison) bool { return c.Replacement != diff.No })
		return writeJSON(a.stdout, struct {
			Different     bool              `json:"different"`
			ReplacesNodes bool              `json:"replacesNodes"`
			Groups        []diff.Comparison `json:"groups"`
		}{isDifferent(all), replaces, all})
	case "markdown":
		a.stdout.Printf("%s", diff.Markdown(diff.Masked(all, a.masker())))
	default:
		a.stdout.Printf("%s", diff.Plain(diff.Masked(all, a.masker())))
	}
	return nil
}
