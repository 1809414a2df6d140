package cli

import (
	"cmp"
	"context"
	"path"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/verb/doctor"
)

func (a *app) doctor() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor INSTANCE-ID",
		Short: "Say why an instance did not join its cluster",
		Long: `Check an instance's user data, role, network and console output, with reading calls
only. The cluster is found from the instance's tags or its user data.

A check that failed exits 1, and an instance that cannot be read exits 3. A check
that was denied, or cannot be decided, is unknown and does not stop the others.`,
		Example: "  udgen doctor i-0123456789abcdef0\n  udgen doctor i-0123456789abcdef0 --region eu-west-1 -o json",
		Args:    cobra.ExactArgs(1),
	}

	output := addOutput(command, "text", "json")
	a.aws.add(command)
	a.addShowSecrets(command)

	command.RunE = a.run(func(ctx context.Context, args []string) error {
		if _, err := a.aws.connect(ctx); err != nil {
			return err
		}

		instanceID := path.Base(args[0]) // a node's provider ID ends in it
		report, err := doctor.Examine(ctx, doctor.NewClients(a.aws.config), instanceID, a.masker())
		if err != nil {
			return err
		}

		if *output == "json" {
			err = writeJSON(a.stdout, report)
		} else {
			a.stdout.Printf("%s", report.Text())
		}

		err = cmp.Or(err, ctx.Err())
		if err == nil && report.Failed() {
			return errAlreadyPrinted
		}
		return err
	})
	return command
}
