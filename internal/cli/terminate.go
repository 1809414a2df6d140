package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/launchtemplate"
)

func (a *app) terminate() *cobra.Command {
	command := &cobra.Command{
		Use:   "terminate ID...",
		Short: "Terminate instances that udgen launched",
		Long: `Terminate instances. If udgen launch did not make one of them, none is terminated.
Their pods are not drained: kubectl udgen drain --terminate does that first.`,
		Example: "  udgen terminate i-0123456789abcdef0 --yes",
		Args:    cobra.MinimumNArgs(1),
	}

	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	a.aws.add(command)

	command.RunE = a.run(func(ctx context.Context, ids []string) error {
		client, err := a.aws.connect(ctx)
		if err != nil {
			return err
		}

		ended, err := client.Terminate(ctx, ids, func(instances []launchtemplate.Instance) error {
			if !*yes && a.interactive {
				printInstances(a.stderr, instances)
			}
			return a.confirm(*yes, "terminate "+count(len(instances), "instance"))
		})

		for _, instance := range ended {
			a.stdout.Printf("terminating %s\n", instance.ID)
		}
		return err
	})
	return command
}
