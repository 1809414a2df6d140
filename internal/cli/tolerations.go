package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/tolerations"
	"github.com/udgen/udgen/nodegroup"
)

func (a *app) tolerations() *cobra.Command {
	command := &cobra.Command{
		Use:   "tolerations [PATH...]",
		Short: "Print a group's tolerations, or check workloads against its taints",
		Long: `Print the tolerations for a group's taints: -o yaml to paste into a pod's spec,
-o patch for kubectl patch.

With --check, name each DaemonSet that may select the groups' nodes, and each
other workload that asks for them, that their taints would keep off or evict,
and exit 1. Nothing is read from a cluster.`,
		Example: `  udgen tolerations -f gpu.yaml --startup
  kubectl get ds -A -o yaml | udgen tolerations -f gpu.yaml --check -
  udgen tolerations -f nodes/ --check manifests/ --baseline old-nodes/`,
	}

	output := addOutput(command, "yaml", "patch", "text", "json", "github")
	startup := command.Flags().Bool("startup", false, "also cover the startup taints")
	check := command.Flags().StringArray("check", nil, "a `path` with workloads: a file, a directory or - (repeatable)")
	baseline := command.Flags().StringArray("baseline", nil,
		"a `path` with the groups as they were: fail only for workloads that are newly kept off")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.readWholeRepositories()

	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		needsCheck := len(*baseline) > 0 || *output == "json" || *output == "github"
		if needsCheck && len(*check) == 0 {
			return terminal.Usagef("--baseline, -o json and -o github go with --check")
		}

		input, err := a.load(ctx, flags, paths...)
		if err != nil {
			return err
		}

		if len(*check) > 0 {
			return a.checkWorkloads(input, a.loadBaseline(flags, *baseline), *check, *startup, *output)
		}
		return a.printTolerations(input, *startup, *output)
	})
	return command
}

func (a *app) printTolerations(input nodegroup.Input, withStartup bool, form string) error {
	g, err := input.Only()
	if err != nil {
		return err
	}

	registered, found := tolerations.RegistrationOf(g)
	if err := a.report(slices.Concat(input.Findings, found)); err != nil {
		return err
	}

	taints := registered.Taints
	if withStartup {
		taints = slices.Concat(taints, registered.Startup)
	}

	var parents []string
	if form == "patch" {
		parents = []string{"spec", "template", "spec"}
	}
	a.stdout.Printf("%s", tolerations.YAML(taints, parents...))
	return nil
}

// loadBaseline applies no flag that describes a group.
func (a *app) loadBaseline(f *groupFlags, paths []string) nodegroup.Input {
	if len(paths) == 0 {
		return nodegroup.Input{}
	}

	options := f.options(a.stdin)
	ofConfig := a.configure(f, &options, paths)
	old, _ := nodegroup.Load(paths, options) // its errors are among its findings
	old.Findings = slices.Concat(ofConfig, old.Findings)
	return old
}

func (a *app) checkWorkloads(input, old nodegroup.Input, paths []string, startup bool, form string) error {
	workloads, ofWorkloads := tolerations.Read(paths, a.stdin)

	var r finding.Report
	if len(workloads) == 0 && ofWorkloads.Err() == nil {
		r.Errorf(finding.Place{}, finding.NoWorkload, "there is no workload to check").
			Hint("give manifests with DaemonSets, or pipe in kubectl get ds -A -o yaml")
	}

	blocked := tolerations.Check(input.Groups, old.Groups, workloads, startup)
	all := slices.Concat(input.Findings, ofWorkloads, present.Findings(&r), old.Findings, blocked)
	return a.printResult(form, a.applyFindingFlags(all), count(len(workloads), "workload"))
}
