package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/diff"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func (a *app) diff() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff A B | PLAN",
		Short: "Show what changes on the node between two inputs",
		Long: `Compare two inputs by what the node would do, and say whether nodes would be
replaced. Each side is user data, or a file or directory that render takes;
groups are paired by name. -f and the other flags apply to both sides.
One argument is a Terraform plan, whose before is compared with its after, or the
input to compare with --launch-template or --instance-id.
A difference exits 1, unless --exit-zero is given. An error always does.`,
		Example: `  udgen diff old/gpu.yaml new/gpu.yaml
  udgen diff <(git show main:nodes/gpu.yaml) nodes/gpu.yaml -o markdown
  terraform show -json plan | udgen diff -
  udgen diff --launch-template udgen/prod/gpu nodes/gpu.yaml`,
		Args: cobra.RangeArgs(1, 2),
	}
	output := addOutput(command, "text", "json", "markdown")
	exitZero := command.Flags().Bool("exit-zero", false, "exit 0 for a difference, and 1 only for an error")
	var live liveFlags
	live.add(command, "compare with")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		var comparisons []diff.Comparison
		var all userdata.Findings
		var err error
		switch {
		case live.isSet() && len(args) == 2:
			return terminal.Usagef("name one input to compare with what is live")
		case live.isSet():
			comparisons, all, err = a.diffLive(ctx, flags, live, args[0])
		case len(args) == 1:
			comparisons, all, err = a.diffPlan(ctx, flags, args[0])
		default:
			comparisons, all, err = a.diffInputs(ctx, flags, args)
		}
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

func (a *app) diffInputs(ctx context.Context, f *groupFlags, paths []string) ([]diff.Comparison, userdata.Findings, error) {
	before, err := a.readSource(ctx, f, paths[0])
	if err != nil {
		return nil, nil, err
	}
	after, err := a.readSource(ctx, f, paths[1])
	if err != nil {
		return nil, nil, err
	}
	return diff.Sources(before, after, f.name)
}

func (a *app) diffPlan(ctx context.Context, f *groupFlags, path string) ([]diff.Comparison, userdata.Findings, error) {
	notAPlan := terminal.Usagef("name two inputs, or one that terraform show -json has printed")
	if (files.System{}).IsDirectory(path) {
		return nil, nil, notAPlan
	}
	content, err := inspect.ReadFile(path, a.stdin, manifest.MaxPlan)
	if err != nil || !manifest.IsPlan(text.Decode(content)) {
		return nil, nil, cmp.Or(err, notAPlan)
	}
	var sides [2]inspect.Source
	for i := range sides {
		f.contents, f.beforeApply, sides[i].Name = map[string]string{path: content}, i == 0, files.Name(path)
		if sides[i].Input, err = a.loadAll(f, a.stdin, path); err != nil {
			return nil, nil, err
		}
		if err := a.discover(ctx, f, &sides[i].Input); err != nil {
			return nil, nil, err
		}
	}
	return diff.Plan(sides[0], sides[1], f.name)
}

func (a *app) diffLive(ctx context.Context, f *groupFlags, flags liveFlags, path string) ([]diff.Comparison, userdata.Findings, error) {
	input, err := a.readSource(ctx, f, path)
	if err != nil {
		return nil, nil, err
	}
	live, err := a.readLive(ctx, flags)
	if err != nil {
		return nil, nil, err
	}
	if !live.Ours || input.Node != nil {
		return live.AgainstUserData(input, f.name)
	}
	p, err := a.prepareGroup(ctx, input.Input.Pick(f.name))
	if err != nil {
		return nil, nil, err
	}
	p.Discover = f.discover
	template, err := p.client.Build(ctx, p.Request)
	if _, inInput := errors.AsType[userdata.Findings](err); inInput {
		return nil, nil, p.group.Locate(template.Findings)
	} else if err != nil {
		return nil, nil, err
	}
	comparison, all := live.Against(p.group.Name, template)
	return []diff.Comparison{comparison}, all, nil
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
