package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/udgen/udgen/cmd/kubectl-udgen/internal/nodes"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/tolerations"
	"github.com/udgen/udgen/nodegroup"
)

func (a *app) nodes() *cobra.Command {
	command := &cobra.Command{
		Use:     "nodes [NODE...]",
		Aliases: []string{"node", "no"},
		Short:   "List nodes with the states that kubectl get nodes hides",
		Long: `List nodes. STATUS adds Unregistered (Karpenter's taint is still there), Starting
(with the startup taints still awaited, and for how long), Drifted, Disrupting and
Terminating. BLOCKING-PODS names the pods that would hold up a drain. Below the table
stand the NodeClaims that have no Node, each with the udgen doctor command to run.

The startup taints are those of the group in -f, else of the node's NodeClaim, else
of the known agents. With both -f and -l, only the nodes whose taints or labels
differ from the group's are shown, and any such node exits 1.`,
		Example: `  kubectl udgen nodes --watch
  kubectl udgen nodes -f nodes/gpu.yaml -l team=ml`,
	}
	var cluster nodes.Cluster
	flags := command.Flags()
	flags.StringVarP(&cluster.Selector, "selector", "l", "", "a label `selector`, such as team=ml")
	flags.Int64Var(&cluster.PageSize, "chunk-size", 500, "the `number` of objects in a page; 0 turns paging off")
	watch := flags.BoolP("watch", "w", false, "go on to print each node whose row changes")
	paths := flags.StringArrayP("filename", "f", nil, "a `path` with the nodes' group, as udgen render takes it (repeatable)")
	name := flags.String("name", "", "the `group` to take")
	filesRoot := flags.String("files-root", "", "one more `folder` from which a NodeGroup may take files")
	output := a.addOutputFlags(command)
	command.RunE = a.run(func(ctx context.Context, args []string) (err error) {
		v := view{names: nodeNames(args), compares: len(*paths) > 0 && cluster.Selector != ""}
		if v.selector, err = labels.Parse(cluster.Selector); err != nil {
			return terminal.Usagef("--selector: %w", err)
		}
		if err := output.prepare(v.compares, *watch); err != nil {
			return err
		}
		if v.group, err = a.loadGroup(ctx, *paths, *name, *filesRoot); err != nil {
			return err
		}
		if len(v.names) == 1 {
			cluster.Name = v.names[0]
		}
		snapshot, err := a.list(ctx, &cluster)
		if err != nil {
			return err
		}
		if *watch {
			cluster.Stale = a.reportStale
			return v.watch(ctx, &cluster, snapshot, output)
		}
		return a.printOnce(v, snapshot, output)
	})
	return command
}

func (a *app) loadGroup(ctx context.Context, paths []string, name, filesRoot string) (*tolerations.Registration, error) {
	if len(paths) == 0 {
		return nil, nil
	}

	var input nodegroup.Input
	err := terminal.Interruptible(ctx, func(func()) (err error) {
		input, err = nodegroup.Load(paths, nodegroup.Options{Stdin: a.stdin, FilesRoot: filesRoot})
		return err
	})
	if errors.Is(err, terminal.ErrInterrupted) {
		return nil, &terminal.Exit{Code: terminal.ExitInput, Err: err}
	}
	if err != nil {
		return nil, err
	}

	group, err := input.Pick(name).Only()
	if err != nil {
		return nil, err
	}
	registered, found := tolerations.RegistrationOf(group)
	if found.Err() != nil {
		return nil, found
	}
	a.report(found)
	return &registered, nil
}

func (a *app) list(ctx context.Context, cluster *nodes.Cluster) (*nodes.Snapshot, error) {
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	if cluster.Client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if cluster.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	snapshot, err := cluster.List(ctx)
	if err == nil && len(snapshot.Forbidden) > 0 {
		a.stderr.Printf("warning: you may not list %s, so the table says less\n", strings.Join(snapshot.Forbidden, ", "))
	}
	return snapshot, err
}

// view is the nodes that the user asks for.
type view struct {
	names    []string
	group    *tolerations.Registration
	compares bool
	selector labels.Selector
}

// claims are none if the user has named nodes.
func (v view) claims(snapshot *nodes.Snapshot) []*nodes.Claim {
	if len(v.names) > 0 {
		return nil
	}
	return snapshot.WithoutNode(v.selector)
}

func (v view) rows(snapshot *nodes.Snapshot) []nodes.Row {
	return slices.DeleteFunc(snapshot.Rows(v.group, time.Now()), func(r nodes.Row) bool {
		return len(v.names) > 0 && !slices.Contains(v.names, r.Name)
	})
}

func (a *app) printOnce(v view, snapshot *nodes.Snapshot, output *output) error {
	rows := v.rows(snapshot)
	total := len(rows)
	missing := slices.DeleteFunc(slices.Clone(v.names), func(name string) bool {
		return slices.ContainsFunc(rows, func(r nodes.Row) bool { return r.Name == name })
	})
	if v.compares {
		rows = slices.DeleteFunc(rows, func(r nodes.Row) bool { return len(r.Differences) == 0 })
	}
	err := output.print(rows, len(v.names) == 1 && !v.compares)
	output.printClaims(v.claims(snapshot))
	switch {
	case err != nil:
		return err
	case len(missing) > 0:
		return fmt.Errorf("there is no node %s", strings.Join(missing, ", "))
	case total == 0:
		a.stderr.Printf("No resources found\n")
	case v.compares:
		a.stderr.Printf("%d of %d nodes differ from the group\n", len(rows), total)
		if len(rows) > 0 {
			return &terminal.Exit{Code: terminal.ExitInput}
		}
	}
	return nil
}

func (v view) watch(ctx context.Context, cluster *nodes.Cluster, first *nodes.Snapshot, output *output) error {
	shown, conditions := map[string]nodes.Row{}, map[string]string{}
	printChanges := func(snapshot *nodes.Snapshot) error {
		var changed []nodes.Row
		present := map[string]bool{}
		for _, r := range v.rows(snapshot) {
			last, wasShown := shown[r.Name]
			present[r.Name] = true
			if (wasShown && last.Summary() != r.Summary()) || (!wasShown && (!v.compares || len(r.Differences) > 0)) {
				shown[r.Name], changed = r, append(changed, r)
			}
		}
		for name, last := range shown {
			if !present[name] {
				delete(shown, name)
				last.Gone = true
				changed = append(changed, last)
			}
		}
		err := output.print(changed, true)
		claims := v.claims(snapshot)
		output.printClaims(lo.Filter(claims, func(c *nodes.Claim, _ int) bool { return conditions[c.Name] != c.Condition() }))
		conditions = lo.SliceToMap(claims, func(c *nodes.Claim) (string, string) { return c.Name, c.Condition() })
		return err
	}
	if err := printChanges(first); err != nil {
		return err
	}
	return cluster.Watch(ctx, first, printChanges)
}

func (a *app) reportStale(err error) {
	if err != nil {
		a.stderr.Printf("warning: the table is stale, as the API server does not answer: %v\n", err)
	} else {
		a.stderr.Printf("the API server answers again\n")
	}
}
