package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/finding"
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

	command.RunE = a.run(func(ctx context.Context, args []string) error {
		template, err := a.templateToDelete(flags, args, *name)
		if err != nil {
			return err
		}
		client, err := a.aws.connect(ctx)
		if err != nil {
			return err
		}

		deleted, err := client.Delete(ctx, template, func(latest launchtemplate.Version) error {
			return a.confirm(*yes, fmt.Sprintf("delete %s (%s) with all its versions", latest.Name, latest.ID))
		})

		if deleted {
			a.stdout.Printf("deleted %s\n", template)
		} else if err == nil {
			a.stderr.Printf("there is no launch template %s: nothing to delete\n", template)
		}
		return err
	})
	return command
}

// templateToDelete takes the name from the argument, the flag, or else the group.
func (a *app) templateToDelete(f *groupFlags, args []string, flagged string) (string, error) {
	switch {
	case len(args) == 1 && flagged != "":
		return "", terminal.Usagef("name the template once")
	case len(args) == 1:
		return args[0], nil
	case flagged != "":
		return flagged, nil
	}

	g, err := a.loadOne(f)
	if err != nil {
		return "", err
	}
	if g.Config.Cluster.Name == "" {
		return "", refuse(finding.ClusterIncomplete, "set cluster.name or --cluster-name",
			"the cluster's name is missing, and it is part of the template's")
	}

	request, _ := g.Request()
	return request.Name(), nil
}
