package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/input/project"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/nodegroup"
)

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [nodegroup|config]",
		Short: "Print the JSON Schema of a NodeGroup or of .udgen.yaml, for editors",
		Example: `  udgen schema > nodegroup.schema.json
  udgen schema config > udgen.schema.json
  # then start the file with:
  # yaml-language-server: $schema=nodegroup.schema.json`,
		ValidArgs: []string{"nodegroup", "config"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		Run: func(_ *cobra.Command, args []string) {
			if slices.Contains(args, "config") {
				a.stdout.Printf("%s", project.Schema)
			} else {
				a.stdout.Printf("%s", nodegroup.Schema())
			}
		},
	}
}

// addCompletion adds cobra's own commands now, so that they can be given examples.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  udgen help render"
		case "completion":
			command.Example = "  source <(udgen completion bash)"
			// Without a Run, cobra answers an unknown shell with its help and exit code 0.
			command.RunE = func(*cobra.Command, []string) error {
				return terminal.Usagef("name a shell: bash, zsh, fish or powershell")
			}
			for _, shell := range command.Commands() {
				shell.Example = "  udgen completion " + shell.Name()
			}
		}
	}
}

func completeWith(command *cobra.Command, flag string, options ...string) {
	// This fails only for a flag that does not exist, or has completions already.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
}
