// Package cli is udgen's command line: a file for each command, and no logic
// beyond flags and printing.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/userdata"
)

// app is the state of one run.
type app struct {
	stdin                        io.Reader
	interactive                  bool // standard input is a terminal
	stdout, stderr               *terminal.Writer
	strict, verbose, showSecrets bool
	secrets                      secret.Masker
	ignored                      []string
	aws                          awsFlags
	// finishFirst must be called before a command changes anything. Until then a signal ends it at once.
	finishFirst func()
}

// errAlreadyPrinted ends a command whose findings or differences have been printed.
var errAlreadyPrinted = &terminal.Exit{Code: terminal.ExitInput}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{
		stdin: stdin, interactive: terminal.Is(stdin),
		stdout: &terminal.Writer{Stream: stdout}, stderr: &terminal.Writer{Stream: stderr},
	}
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	command, err := root.ExecuteContextC(ctx)
	// An interrupted command may still be writing.
	if !errors.Is(err, terminal.ErrInterrupted) && a.onlyOutputFailed(err) {
		err = &terminal.Exit{Code: terminal.ExitInput, Err: fmt.Errorf("cannot write the output: %w", a.stdout.Err)}
	}
	return terminal.Finish(stderr, command.CommandPath(), err)
}

func (a *app) onlyOutputFailed(err error) bool {
	return a.stdout.Err != nil && (err == nil || errors.Is(err, errAlreadyPrinted) || errors.Is(err, a.stdout.Err))
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "udgen",
		Short: "Write, check and launch the EC2 user data of EKS nodes",
		Long: `udgen writes the user data that turns an EC2 instance into an EKS node, says
before launch what would stop that node from joining, and launches it.

Exit codes: 0 fine; 1 errors in the input, or a difference; 2 wrong usage;
3 a call to AWS failed or fell short.`,
		Example:      "  udgen render --family AL2023 --taint team=ml:NoSchedule\n  udgen validate -f nodes/",
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	var showVersion bool
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	root.RunE = func(command *cobra.Command, _ []string) error {
		if showVersion {
			a.printVersion()
			return nil
		}
		return command.Help()
	}
	root.AddCommand(
		a.render(), a.validate(), a.groups(), a.inspect(), a.diff(), a.golden(), a.convert(), a.tolerations(),
		a.createLaunchTemplate(), a.deleteLaunchTemplate(), a.launch(), a.terminate(), a.list(), a.doctor(),
		a.schema(), a.version(),
	)
	addCompletion(root)
	return root
}

// run adapts a command's body, and gives each kind of error its exit code.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx, cancel := a.aws.withTimeout(command.Context())
		defer cancel()

		err := terminal.Interruptible(command.Context(), func(finishFirst func()) error {
			a.finishFirst = finishFirst
			return body(ctx, args)
		})
		if err == nil && command.Context().Err() != nil {
			err = terminal.ErrInterrupted
		}

		reported, inInput := errors.AsType[userdata.Findings](err)
		_, hasCode := errors.AsType[*terminal.Exit](err)
		_, fromAWS := errors.AsType[*awsapi.Error](err)
		switch {
		case err == nil || hasCode:
			return err
		case inInput:
			return a.report(reported)
		case fromAWS || (a.aws.isConnected.Load() && ctx.Err() != nil):
			return &terminal.Exit{Code: terminal.ExitRemote, Err: err}
		}
		return &terminal.Exit{Code: terminal.ExitInput, Err: err}
	}
}

func (a *app) addFindingFlags(command *cobra.Command) {
	command.Flags().BoolVar(&a.strict, "strict", false, "turn warnings into errors")
	command.Flags().StringSliceVar(&a.ignored, "ignore", nil, "leave out the warnings with this `code` (repeatable)")
	a.addShowSecrets(command)
	command.Flags().BoolVar(&a.verbose, "verbose", false, "print every note: also repeats, and those with nothing to do")
}

func (a *app) addShowSecrets(command *cobra.Command) {
	command.Flags().BoolVar(&a.showSecrets, "show-secrets", false, "do not mask passwords, tokens and keys")
}

// applyFindingFlags applies --ignore and --strict.
func (a *app) applyFindingFlags(all userdata.Findings) userdata.Findings {
	all = findings.Tidy(slices.Concat(findings.OfUnknownCodes(a.ignored), all)).Ignore(a.ignored...)
	if a.strict {
		return all.Strict()
	}
	return all
}

// masker is nil if secrets are to be shown.
func (a *app) masker() *secret.Masker { return lo.Ternary(a.showSecrets, nil, &a.secrets) }

// forPeople leaves out what is not worth printing, and masks the rest.
func (a *app) forPeople(all userdata.Findings) userdata.Findings {
	return findings.Masked(lo.Ternary(a.verbose, all, findings.WithoutIdleNotes(all)), a.masker())
}

// report prints findings on standard error, and fails if one is an error.
func (a *app) report(all userdata.Findings) error {
	all = a.applyFindingFlags(all)
	a.stderr.Printf("%s", findings.Text(a.forPeople(all), terminal.Colour(a.stderr.Stream)))
	return failIfErrors(all)
}

func failIfErrors(all userdata.Findings) error {
	if all.Err() != nil {
		return errAlreadyPrinted
	}
	return nil
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// choice is a flag that takes one of a few values.
type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.options, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.options, ", "))
	}
	*c.value = value
	return nil
}

// addChoice adds a flag whose default is the first option.
func addChoice(command *cobra.Command, name, shorthand, usage string, options ...string) *string {
	value := options[0]
	command.Flags().VarP(choice{&value, options}, name, shorthand, usage)
	completeWith(command, name, options...)
	return &value
}

func addOutput(command *cobra.Command, options ...string) *string {
	return addChoice(command, "output", "o", "form of the output", options...)
}
