package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/launchtemplate"
)

func (a *app) list() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "List udgen's launch templates and instances",
		Long: `List the launch templates that udgen made, and their instances, by cluster and group.
An instance is marked outdated if its template has a later version.`,
		Example: "  udgen list\n  udgen list --cluster-name prod -o json",
		Args:    cobra.NoArgs,
	}
	output := addOutput(command, "text", "json")
	cluster := command.Flags().String("cluster-name", "", "list only the cluster of this `name`")
	a.aws.add(command)
	command.RunE = a.run(func(ctx context.Context, _ []string) error {
		client, err := a.aws.connect(ctx)
		if err != nil {
			return err
		}
		groups, err := client.List(ctx, *cluster)
		switch {
		case err != nil:
			return err
		case *output == "json":
			return writeJSON(a.stdout, map[string][]launchtemplate.Group{"groups": groups})
		case len(groups) == 0:
			a.stderr.Printf("nothing in this region has udgen's tags\n")
		default:
			printGroups(a.stdout, groups)
		}
		return nil
	})
	return command
}

func printGroups(w *terminal.Writer, groups []launchtemplate.Group) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		_, _ = io.WriteString(table, findings.Printable(strings.Join(cells, "\t"))+"\n")
	}
	row("CLUSTER", "GROUP", "ID", "VERSION", "DETAILS")
	for _, g := range groups {
		for _, t := range g.Templates {
			row(g.Cluster, g.Name, t.ID, fmt.Sprint(t.Latest), fmt.Sprintf("%s, default version %d", t.Name, t.Default))
		}
		for _, i := range g.Instances {
			version := lo.Ternary(i.Version == 0, "unknown", fmt.Sprint(i.Version)) + lo.Ternary(i.Outdated, " (outdated)", "")
			details := []string{i.State, i.Type, string(i.CapacityType), i.Zone, lo.Ternary(i.Launched, "", "launched by another tool")}
			row(g.Cluster, g.Name, i.ID, version, strings.Join(lo.Compact(details), ", "))
		}
	}
	_ = table.Flush() // a failure is in w.Err
}
