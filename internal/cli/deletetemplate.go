package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/launchtemplate"
)

func (a *app) deleteLaunchTemplate() *cobra.Command {
	command := &cobra.Command{
		Use:     "delete-launch-template [NAME | ID]",
		Short:   "Delete a launch template that udgen made",
		Long:    "Delete a template with all its versions, if it has udgen's tags. Its instances keep running.",
		Example: "  udgen delete-launch-template udgen/prod/gpu\n  udgen delete-launch-template -f gpu.yaml --yes",
		Args:    cobra.MaximumNArgs(1),
	}
	name := command.Flags().String("template-name", "", "the template's `name` (default udgen/<cluster>/<group>)")
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	flags := a.addGroupFlags(command, allGroupFlags())
	command.RunE = a.run(func(ctx context.Context, args []string) (err error) {
		switch {
		case len(args) == 1 && *name != "":
			return terminal.Usagef("name the template once")
		case len(args) == 1:
			*name = args[0]
		case *name == "":
			if *name, err = a.templateOfGroup(flags); err != nil {
				return err
			}
		}
		client, err := a.aws.connect(ctx)
		if err != nil {
			return err
		}
		deleted, err := client.Delete(ctx, *name, func(latest launchtemplate.Version) error {
			return a.confirm(*yes, fmt.Sprintf("delete %s (%s) with all its versions", latest.Name, latest.ID))
		})
		if deleted {
			a.stdout.Printf("deleted %s\n", *name)
		} else if err == nil {
			a.stderr.Printf("there is no launch template %s: nothing to delete\n", *name)
		}
		return err
	})
	return command
}

func (a *app) templateOfGroup(f *groupFlags) (string, error) {
	input, err := a.loadAll(f, a.stdin)
	if err != nil {
		return "", err
	}
	input = input.Pick(f.name)
	if input.Findings.Err() != nil {
		return "", input.Findings
	}
	group, err := input.Only()
	if err != nil {
		return "", err
	}
	if group.Config.Cluster.Name == "" {
		return "", refuse(diag.ClusterIncomplete, "set cluster.name or --cluster-name", "the template's name needs the cluster's")
	}
	request, _ := group.Request()
	return request.Name(), nil
}
