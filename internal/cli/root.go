// Package cli is udgen's command line: a file for each command, and no logic
// beyond flags and printing.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/userdata"
)

// app is the state of one run.
type app struct {
	stdin                        io.Reader
	stdinCopy                    strings.Builder
	interactive                  bool // standard input is a terminal
	stdout, stderr               *terminal.Writer
	strict, verbose, showSecrets bool
	// wantedNotes are the codes whose notes this command prints, though others print them only with --verbose.
	wantedNotes []finding.Code
	secrets     secret.Masker
	ignored     []string
	aws         awsFlags
	// finishFirst must be called before a command changes anything. Until then a signal ends it at once.
	finishFirst func()
}

// errAlreadyPrinted ends a command whose findings or differences have been printed.
var errAlreadyPrinted = &terminal.Exit{Code: terminal.ExitInput}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{
		stdin:       stdin,
		interactive: terminal.Is(stdin),
		stdout:      &terminal.Writer{Stream: stdout},
		stderr:      &terminal.Writer{Stream: stderr},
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
	hasNoOtherCause := err == nil || errors.Is(err, errAlreadyPrinted) || errors.Is(err, a.stdout.Err)
	return a.stdout.Err != nil && hasNoOtherCause
}

func (a *app) root() *cobra.Command {
	keepOrderOfCommands()

	root := &cobra.Command{
		Use:   "udgen",
		Short: "Write, check and launch the EC2 user data of EKS nodes",
		Long: `udgen finds what would stop an EKS node from joining, in the Terraform, Karpenter,
Helm, CloudFormation or eksctl files that you have. It also writes the node's user
data, and launches it.

Exit codes: 0 fine; 1 errors in the input, or a difference; 2 wrong usage;
3 a call to AWS failed or fell short.`,
		Example:      "  udgen validate .\n  udgen render --family AL2023 --taint team=ml:NoSchedule",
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

	addSection(root, "Check a repository", a.validate(), a.diff(), a.explain(), a.groups(), a.tolerations())
	addSection(root, "Write user data", a.render(), a.golden(), a.convert())
	addSection(root, "Find out why a node did not join", a.doctor(), a.inspect())
	addSection(root, "Launch nodes", a.createLaunchTemplate(), a.deleteLaunchTemplate(), a.launch(), a.list(), a.terminate())
	root.AddCommand(a.schema(), a.version(), a.groupFlagsHelp())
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
		if errors.Is(err, terminal.ErrInterrupted) {
			tool.Abandon()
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

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
