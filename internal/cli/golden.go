package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/golden"
	"github.com/udgen/udgen/internal/parallel"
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
		groups, all := golden.Render(input.Groups, flags.name, *masked)
		if err := a.report(placeholdersAsNote(slices.Concat(picked.Findings, all))); err != nil {
			return err
		}
		mismatches, err := golden.Compare(*dir, groups, func(i int) bool { return input.Groups[i].AnswersTo(flags.name) })
		if err != nil {
			return err
		}
		if *update {
			return a.updateGoldens(ctx, *dir, mismatches)
		}
		for _, m := range mismatches {
			a.secrets.Learn(m.Texts)
		}
		for _, shown := range parallel.Map(mismatches,
			func(m golden.Mismatch) string { return string(m.State) + ": " + m.Path + "\n" + m.Diff() }) {
			a.stdout.Printf("%s", findings.PrintableLines(a.masker().Mask(shown)))
		}
		if len(mismatches) > 0 {
			a.stderr.Printf("%s out of date: if the change is meant, run again with --update\n", count(len(mismatches), "golden file"))
			return errAlreadyPrinted
		}
		a.stderr.Printf("checked %s: ok\n", count(len(picked.Groups), "golden file"))
		return nil
	})
	return command
}

func (a *app) updateGoldens(ctx context.Context, dir string, mismatches []golden.Mismatch) error {
	if err := a.report(golden.WarnOfSecrets(mismatches)); err != nil {
		return err
	}
	a.finishFirst()
	if err := golden.Update(ctx, dir, mismatches); err != nil {
		return err
	}
	verbs := map[golden.State]string{golden.Changed: "updated", golden.Missing: "created", golden.LeftOver: "removed"}
	for _, m := range mismatches {
		a.stdout.Printf("%s %s\n", verbs[m.State], findings.Printable(m.Path))
	}
	return nil
}
