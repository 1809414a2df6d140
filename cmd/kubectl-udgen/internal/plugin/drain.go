package plugin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/udgen/udgen/cmd/kubectl-udgen/internal/drain"
	"github.com/udgen/udgen/internal/terminal"
)

func (a *app) drain() *cobra.Command {
	command := &cobra.Command{
		Use:   "drain NODE...",
		Short: "Empty nodes without harm, and terminate those that udgen launched",
		Long: `Cordon the nodes, taint them udgen/draining:NoSchedule, and evict their pods within
their disruption budgets: ordinary pods first, system-critical ones last. DaemonSet
and mirror pods are left alone.

Nothing is evicted from a node while it, or a running pod on it, has the annotation
karpenter.sh/do-not-disrupt or karpenter.sh/do-not-evict. A time-out exits 3, and a
second run picks up where the first stopped.`,
		Example: `  kubectl udgen drain ip-10-0-1-23.ec2.internal --timeout 30m --terminate
  kubectl udgen drain ip-10-0-1-23.ec2.internal --undo`,
		Args: cobra.MinimumNArgs(1),
	}
	var terminator drain.Terminator
	flags := command.Flags()
	timeout := flags.Duration("timeout", 0, "give up after this long; 0 never does")
	dryRun := flags.String("dry-run", "none", "print what would happen, and change nothing (`client`, or none)")
	flags.Lookup("dry-run").NoOptDefVal = "client"
	undo := flags.Bool("undo", false, "remove the taint, and the cordon unless it is someone else's")
	terminate := flags.Bool("terminate", false, "then terminate the instance, if udgen launched it, and delete the Node")
	flags.StringVar(&terminator.Region, "region", "", "the AWS `region` (default: the node's)")
	flags.StringVar(&terminator.Profile, "profile", "", "the AWS `profile`")
	command.MarkFlagsMutuallyExclusive("undo", "terminate")
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		if !slices.Contains([]string{"none", "client", "server", "true", "false"}, *dryRun) {
			return terminal.Usagef("--dry-run takes client or none, not %q", *dryRun)
		}
		config, err := a.restConfig()
		if err != nil {
			return err
		}
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return noEvictionRetry{next} })
		drainer := drain.Drainer{DryRun: *dryRun != "none" && *dryRun != "false", Results: a.stdout, Progress: a.stderr}
		if drainer.Client, err = kubernetes.NewForConfig(config); err != nil {
			return err
		}
		if *terminate {
			drainer.Terminator = &terminator
		}
		if *timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, *timeout, fmt.Errorf("timed out after %s", *timeout))
			defer cancel()
		}
		if *undo {
			return drainer.Undo(ctx, nodeNames(args))
		}
		return drainer.Drain(ctx, nodeNames(args))
	})
	return command
}

// noEvictionRetry keeps client-go from repeating a refused eviction by itself,
// for minutes. The drain repeats it, after it has looked for holds again.
type noEvictionRetry struct{ http.RoundTripper }

func (t noEvictionRetry) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err == nil && strings.HasSuffix(request.URL.Path, "/eviction") {
		response.Header.Del("Retry-After")
	}
	return response, err
}

// nodeNames also takes node/NAME, as -o name prints it.
func nodeNames(args []string) []string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = strings.TrimPrefix(strings.TrimPrefix(arg, "node/"), "nodes/")
	}
	return names
}
