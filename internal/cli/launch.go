package cli

import (
	"cmp"
	"context"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/launchtemplate"
)

func (a *app) launch() *cobra.Command {
	command := &cobra.Command{
		Use:   "launch [PATH...]",
		Short: "Launch a group's instances",
		Long: `Ensure the group's launch template, then launch instances from that version with
one instant EC2 Fleet. It needs subnets, an instance profile and instance types.

Every instance that was created is printed, also after a shortfall, a time-out or
Ctrl-C, which exit 3. With --client-token, a repeat launches nothing twice.`,
		Example: `  udgen launch -f gpu.yaml --count 3 --wait
  udgen launch -f gpu.yaml --capacity-type spot --fallback-on-demand --client-token deploy-42`,
	}
	var options launchtemplate.LaunchOptions
	command.Flags().IntVar(&options.Count, "count", 1, "the `number` of instances")
	command.Flags().StringVar(&options.ClientToken, "client-token", "", "a `token` with which a repeat returns the same instances")
	fallback := command.Flags().Bool("fallback-on-demand", false, "fill a shortfall of spot instances with on-demand ones")
	wait := command.Flags().Bool("wait", false, "wait until the instances are running")
	flags := a.addTemplateFlags(command)
	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		if options.Count < 1 {
			return terminal.Usagef("--count must be at least 1")
		}
		p, err := a.prepare(ctx, flags, paths)
		if err != nil {
			return err
		}
		if command.Flags().Changed("fallback-on-demand") {
			p.Spec.FallbackOnDemand = *fallback
		}
		plan, err := p.client.Plan(ctx, p.Request, options)
		if err := a.reportBuild(p, plan.Template, err); err != nil {
			return err
		}
		if flags.dryRun {
			return writeJSON(a.stdout, map[string]any{"launchTemplate": awsapi.CLIInput(plan.Input), "fleet": awsapi.CLIInput(plan.Fleet)})
		}
		a.finishFirst()
		// Nothing can be printed after kill -9, and with the token a repeat finds the same instances.
		a.stderr.Printf("launching with --client-token %s\n", *plan.Fleet.ClientToken)
		outcome, failure := p.client.Launch(ctx, plan)
		// The instances come first: nothing that follows may keep them from being told.
		a.printOutcome(*flags.output, outcome, failure != nil)
		failure = cmp.Or(failure, a.settle(ctx, p, flags, &outcome.Template))
		if *wait && len(outcome.Instances) > 0 {
			failure = cmp.Or(failure, p.client.Wait(ctx, outcome.Instances, func(running int) {
				a.stderr.Printf("%d of %d running\n", running, len(outcome.Instances))
			}))
		}
		return failure
	})
	return command
}

func (a *app) printOutcome(form string, outcome launchtemplate.Outcome, failed bool) {
	if outcome.Template.ID != "" {
		printVersion(a.stderr, outcome.Template)
	}
	if form == "json" {
		_ = writeJSON(a.stdout, outcome) // a failure is in a.stdout.Err
	} else {
		printInstances(a.stdout, outcome.Instances)
	}
	if a.stdout.Err != nil {
		printInstances(a.stderr, outcome.Instances)
	}
	for _, reason := range outcome.Errors {
		if !failed {
			a.stderr.Printf("note: EC2 skipped %s: %s\n", cmp.Or(strings.Join(reason.Choices, ", "), "a choice"), reason.Code)
		} else {
			a.stderr.Printf("%s: %s\n", reason.Code, findings.Printable(reason.Message))
			for _, line := range [][2]string{{"for", strings.Join(reason.Choices, ", ")}, {"hint", reason.Hint}} {
				if line[1] != "" {
					a.stderr.Printf("  %s: %s\n", line[0], line[1])
				}
			}
		}
	}
}

func printInstances(w *terminal.Writer, instances []launchtemplate.Instance) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, instance := range instances {
		_, _ = table.Write([]byte(strings.Join([]string{instance.ID, instance.Type, string(instance.CapacityType), instance.Zone}, "\t") +
			"\n"))
	}
	_ = table.Flush() // a failure is in w.Err
}
