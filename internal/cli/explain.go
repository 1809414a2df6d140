package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/explain"
)

func (a *app) explain() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Explain a finding: its cause, the remedy and an example",
		Long: `Explain the code that is in [ ] at the end of a finding: what happens on the
node and why, the remedy, and a wrong and a right example. With no code, list
them all.`,
		Example: `  udgen explain label-restricted
  udgen explain | grep -i taint`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeCode,
	}

	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			a.stdout.Printf("%s", explain.List())
			return nil
		}

		rule, err := explain.Find(args[0])
		if err != nil {
			return terminal.Usagef("%w", err)
		}

		a.stdout.Printf("%s", explain.Text(rule))
		return nil
	}
	return command
}

func completeCode(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}

	var completions []cobra.Completion
	for _, topic := range finding.Topics() {
		for _, rule := range topic.Rules {
			if strings.HasPrefix(rule.Code, typed) {
				completions = append(completions, cobra.CompletionWithDesc(rule.Code, rule.Title))
			}
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
