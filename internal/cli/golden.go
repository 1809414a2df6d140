package cli

import (
	"context"
	"slices"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/verb/golden"
	"github.com/udgen/udgen/userdata"
)

func (a *app) golden() *cobra.Command {
	command := &cobra.Command{
		Use:   "golden --dir DIR [PATH...]",
		Short: "Compare every group's user data with golden files",
		Long: `Keep each group's user data in a plain file, so that a change shows in review.
A changed, missing or left-over file exits 1. --update rewrites the files, and
removes only those that udgen wrote.`,
		Example: "  udgen golden -f nodes/ --dir golden/ --update\n  udgen golden -f nodes/ --dir golden/",
	}

	dir := command.Flags().String("dir", "", "the `folder` of the golden files")
	update := command.Flags().Bool("update", false, "rewrite the files")
	masked := command.Flags().Bool("mask-secrets", false, "keep passwords, tokens and keys out of the files")
	_ = command.MarkFlagRequired("dir") // the flag exists
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.placeholders = group.NotePlaceholders

	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		input, err := a.loadAll(flags, a.stdin, paths...)
		if err != nil {
			return err
		}

		// The groups that --name leaves out still decide the names of the files.
		picked := input.Pick(flags.name)
		if err := a.discover(ctx, flags, &picked); err != nil {
			return err
		}
		groups, all := golden.Render(input.Groups, flags.name)
		if err := a.report(slices.Concat(picked.Findings, all)); err != nil {
			return err
		}

		variables := namedValues(flags.options(nil))
		mismatches, err := golden.Compare(*dir, groups, golden.Options{
			IsWanted: func(i int) bool { return input.Groups[i].AnswersTo(flags.name) }, Masked: *masked, Variables: variables,
		})
		if err != nil {
			return err
		}

		toCorrect, spared := golden.SpareLeftOvers(mismatches, input)
		if *update {
			return a.updateGoldens(ctx, *dir, toCorrect, slices.Concat(spared, golden.WarnOfNewSecrets(toCorrect, variables)))
		}
		return a.checkGoldens(mismatches, len(picked.Groups), slices.Concat(spared, golden.WarnOfStoredSecrets(mismatches, variables)))
	})
	return command
}

func (a *app) checkGoldens(mismatches []golden.Mismatch, checked int, warnings userdata.Findings) error {
	failed := lo.Reject(mismatches, func(m golden.Mismatch, _ int) bool { return m.State == golden.StaleMasks })
	for _, m := range failed {
		a.secrets.Learn(m.Values)
	}
	for _, m := range failed {
		a.stdout.Printf("%s", present.PrintableLines(string(m.State)+": "+m.Path+"\n"+m.Diff(a.masker())))
	}

	err := a.report(warnings)
	if len(failed) > 0 {
		a.stderr.Printf("%s out of date: if the change is meant, run again with --update\n", count(len(failed), "golden file"))
		return errAlreadyPrinted
	}
	if err == nil {
		a.stderr.Printf("checked %s: ok\n", count(checked, "golden file"))
	}
	return err
}

func (a *app) updateGoldens(ctx context.Context, dir string, mismatches []golden.Mismatch, warnings userdata.Findings) error {
	if err := a.report(warnings); err != nil {
		return err
	}

	a.finishFirst()
	if err := golden.Update(ctx, dir, mismatches); err != nil {
		return err
	}

	verbs := map[golden.State]string{
		golden.Changed: "updated", golden.StaleMasks: "updated", golden.Missing: "created", golden.LeftOver: "removed",
	}
	for _, m := range mismatches {
		a.stdout.Printf("%s %s\n", verbs[m.State], present.Printable(m.Path))
	}
	return nil
}
