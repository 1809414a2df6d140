package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/ignore"
	"github.com/udgen/udgen/userdata"
)

func (a *app) addFindingFlags(command *cobra.Command) {
	command.Flags().BoolVar(&a.strict, "strict", false, "turn warnings into errors")
	command.Flags().StringSliceVar(&a.ignored, "ignore", nil, "leave out the warnings with this `code` (repeatable)")
	a.addShowSecrets(command)
	command.Flags().BoolVar(&a.verbose, "verbose", false, "print every note: also repeats, and those with nothing to do")
}

func (a *app) addShowSecrets(command *cobra.Command) {
	command.Flags().BoolVar(&a.showSecrets, "show-secrets", false, "do not mask passwords, tokens and keys")
}

// applyFindingFlags drops repeats, and applies --ignore and --strict.
func (a *app) applyFindingFlags(all userdata.Findings) userdata.Findings {
	all = slices.Concat(present.UnknownCodes(a.ignored), present.OncePerRun(all))
	all = present.Tidy(all).Ignore(a.ignored...)
	if a.strict {
		return all.Strict()
	}
	return all
}

// applyComments drops what udgen:ignore comments name.
func (a *app) applyComments(all userdata.Findings) userdata.Findings {
	kept, _ := ignore.Apply(all, nil, a.stdinCopy.String()) // only a run that has every finding can tell which comments are unused
	return kept
}

// keepStdin lets applyComments see standard input, which can be read only once.
func (a *app) keepStdin() { a.stdin = io.TeeReader(a.stdin, &a.stdinCopy) }

// masker is nil if secrets are to be shown.
func (a *app) masker() *secret.Masker {
	if a.showSecrets {
		return nil
	}
	return &a.secrets
}

// forPeople leaves out what is not worth printing, and masks the rest.
func (a *app) forPeople(all userdata.Findings) userdata.Findings {
	if !a.verbose {
		all = present.WithoutIdleNotes(all, a.wantedNotes...)
	}
	return present.Masked(all, a.masker())
}

// report prints findings on standard error, and fails if one is an error.
func (a *app) report(all userdata.Findings) error {
	all = a.applyFindingFlags(all)
	a.stderr.Printf("%s", present.Text(a.forPeople(all), terminal.Colour(a.stderr.Stream)))
	return failIfErrors(all)
}

func failIfErrors(all userdata.Findings) error {
	if all.Err() != nil {
		return errAlreadyPrinted
	}
	return nil
}

// printResult is for the commands whose result is their findings. checked names what they looked at.
func (a *app) printResult(form string, all userdata.Findings, checked string) error {
	if form == "json" {
		return cmp.Or(writeJSON(a.stdout, map[string]userdata.Findings{"findings": all}), failIfErrors(all))
	}

	a.printFindings(form, all)
	a.stderr.Printf("checked %s: %s\n", checked, cmp.Or(tally(all), "ok"))
	return failIfErrors(all)
}

// printFindings prints on standard output, as text, for GitHub or as SARIF.
func (a *app) printFindings(form string, all userdata.Findings) {
	switch form {
	case "github":
		a.stdout.Printf("%s", present.GitHub(a.forPeople(all)))
	case "sarif":
		version, _, _ := strings.Cut(terminal.Version(), " ")
		_ = writeJSON(a.stdout, present.SARIF(a.forPeople(all), version)) // the writer keeps its error for the end of the run
	default:
		a.stdout.Printf("%s", present.Text(a.forPeople(all), terminal.Colour(a.stdout.Stream)))
	}
}

// tally counts the errors and warnings. It is "" if there are none.
func tally(all userdata.Findings) string {
	counts := map[userdata.Severity]int{}
	for _, f := range all {
		counts[f.Severity]++
	}

	var words []string
	for _, severity := range []userdata.Severity{userdata.Error, userdata.Warning} {
		if counts[severity] > 0 {
			words = append(words, count(counts[severity], string(severity)))
		}
	}
	return strings.Join(words, ", ")
}

// tallyBeside keeps a run from being called ok while it leaves findings out. ofLeftOut words their tally.
func tallyBeside(printed, leftOut userdata.Findings, ofLeftOut func(tally string) string) string {
	if tally(leftOut) == "" {
		return tally(printed)
	}
	return cmp.Or(tally(printed), "nothing new") + "; " + ofLeftOut(tally(leftOut))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
