// Package plugin is the command line of kubectl udgen: flags and printing.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"

	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/userdata"
)

type app struct {
	stdin          io.Reader
	stdout, stderr *terminal.Writer
	kube           *genericclioptions.ConfigFlags
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{
		stdin, &terminal.Writer{Stream: stdout}, &terminal.Writer{Stream: stderr},
		genericclioptions.NewConfigFlags(true),
	}
	root := &cobra.Command{
		Use: "kubectl-udgen", Short: "See the taints' side of a cluster's nodes, and retire nodes",
		Long: `See the states that the taints of a cluster's nodes stand for, and retire nodes.

Exit codes: 0 fine; 1 errors in the input, or a difference; 2 wrong usage;
3 a call to Kubernetes or AWS failed or fell short.`,
		Example:      "  kubectl udgen nodes\n  kubectl udgen drain ip-10-0-1-23.ec2.internal --terminate",
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl udgen"},
		SilenceUsage: true, SilenceErrors: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetArgs(append([]string{}, args...))
	a.kube.AddFlags(root.PersistentFlags())
	root.AddCommand(a.nodes(), a.drain(), &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  kubectl udgen version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { a.stdout.Printf("kubectl-udgen %s\n", terminal.Version()) },
	})
	command, err := root.ExecuteContextC(ctx)
	if a.stdout.Err != nil && err == nil {
		err = &terminal.Exit{Code: terminal.ExitInput, Err: fmt.Errorf("cannot write the output: %w", a.stdout.Err)}
	}
	return terminal.Finish(stderr, command.CommandPath(), err)
}

// run adapts a command's body, and gives each kind of error its exit code.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := body(command.Context(), args)
		if _, hasCode := errors.AsType[*terminal.Exit](err); err == nil || hasCode {
			return err
		}
		if reported, inInput := errors.AsType[userdata.Findings](err); inInput {
			a.report(reported)
			return &terminal.Exit{Code: terminal.ExitInput}
		}
		return &terminal.Exit{Code: terminal.ExitRemote, Err: err}
	}
}

func (a *app) report(all userdata.Findings) {
	a.stderr.Printf("%s", findings.Text(findings.Masked(findings.Tidy(all), new(secret.Masker)), terminal.Colour(a.stderr.Stream)))
}

func (a *app) restConfig() (*rest.Config, error) {
	config, err := a.kube.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	config.QPS, config.Burst = 50, 300 // the default of 5 would take minutes over a large cluster's pages
	return config, nil
}
