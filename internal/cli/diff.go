package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

func (a *app) diff() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff A B | PLAN | --base REF [PATH...]",
		Short: "Show what changes on the node between two inputs",
		Long: `Compare two inputs by what the node would do, and say whether nodes would be
replaced. Each side is user data, or a file or directory that render takes;
groups are paired by name. -f and the other flags apply to both sides.
One argument is a Terraform plan, whose before is compared with its after, or the
input to compare with --launch-template or --instance-id.
--base compares the paths as a git ref has them with the work tree.
A difference exits 1, unless --exit-zero is given. An error always does.`,
		Example: `  udgen diff old/gpu.yaml new/gpu.yaml
  udgen diff --base origin/main . -o markdown
  terraform show -json plan | udgen diff -
  udgen diff --launch-template udgen/prod/gpu nodes/gpu.yaml`,
		Args: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("base") {
				return nil
			}
			return cobra.RangeArgs(1, 2)(command, args)
		},
	}

	output := addOutput(command, "text", "json", "markdown")
	exitZero := command.Flags().Bool("exit-zero", false, "exit 0 for a difference, and 1 only for an error")
	base := command.Flags().String("base", "", "compare this git `ref` with the work tree")
	var live liveFlags
	live.add(command, "compare with")
	command.MarkFlagsMutuallyExclusive("base", "launch-template")
	command.MarkFlagsMutuallyExclusive("base", "instance-id")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	flags.readWholeRepositories()
	flags.placeholders = group.NotePlaceholders
	flags.shortenHelp(command)

	command.RunE = a.run(func(ctx context.Context, args []string) error {
		a.keepStdin()

		var comparisons []diff.Comparison
		var all userdata.Findings
		var err error
		if command.Flags().Changed("base") {
			comparisons, all, err = a.diffBase(ctx, flags, *base, args)
		} else {
			comparisons, all, err = a.compare(ctx, flags, live, args)
			all = a.applyComments(all)
		}
		if err != nil {
			return err
		}

		failure := a.report(all)
		if err := a.printComparisons(*output, comparisons, a.applyFindingFlags(all)); err != nil {
			return err
		}

		if isDifferent(comparisons) && !*exitZero {
			return errAlreadyPrinted
		}
		return failure
	})
	return command
}

func (a *app) compare(ctx context.Context, f *groupFlags, live liveFlags, args []string) ([]diff.Comparison, userdata.Findings, error) {
	switch {
	case live.isSet() && len(args) == 2:
		return nil, nil, terminal.Usagef("name one input to compare with what is live")
	case live.isSet():
		return a.diffLive(ctx, f, live, args[0])
	case len(args) == 1:
		return a.diffPlan(ctx, f, args[0])
	default:
		return a.diffInputs(ctx, f, args)
	}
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

	f.contents = map[string]string{path: content} // a pipe can be read only once
	before, err := a.readPlan(ctx, f, path, true)
	if err != nil {
		return nil, nil, err
	}
	after, err := a.readPlan(ctx, f, path, false)
	if err != nil {
		return nil, nil, err
	}

	return diff.SourcesOrNone(before, after, f.name)
}

func (a *app) readPlan(ctx context.Context, f *groupFlags, path string, beforeApply bool) (inspect.Source, error) {
	f.beforeApply = beforeApply
	input, err := a.loadAll(f, a.stdin, path)
	if err != nil {
		return inspect.Source{}, err
	}

	err = a.discover(ctx, f, &input)
	return inspect.Source{Name: files.Name(path), Input: input}, err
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

func (a *app) printComparisons(form string, all []diff.Comparison, findings userdata.Findings) error {
	switch form {
	case "json":
		replaces := slices.ContainsFunc(all, func(c diff.Comparison) bool { return c.Replacement != change.No })
		return writeJSON(a.stdout, struct {
			Different     bool              `json:"different"`
			ReplacesNodes bool              `json:"replacesNodes"`
			Groups        []diff.Comparison `json:"groups"`
		}{Different: isDifferent(all), ReplacesNodes: replaces, Groups: all})
	case "markdown":
		a.stdout.Printf("%s", diff.Markdown(diff.Masked(all, a.masker()), a.forPeople(findings)))
	default:
		a.stdout.Printf("%s", diff.Plain(diff.Masked(all, a.masker())))
	}
	return nil
}
