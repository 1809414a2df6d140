package plugin

import (
	"time"

	"github.com/liggitt/tabwriter"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"
	"k8s.io/kubectl/pkg/cmd/get"

	"github.com/udgen/udgen/cmd/kubectl-udgen/internal/nodes"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/terminal"
)

// output prints rows in the forms of kubectl get.
type output struct {
	flags          *get.PrintFlags
	stdout, stderr *terminal.Writer
	printer        printers.ResourcePrinter
	// table remembers the widths of the columns from one change to the next.
	table           *tabwriter.Writer
	withDifferences bool
}

func (a *app) addOutputFlags(command *cobra.Command) *output {
	o := &output{flags: get.NewGetPrintFlags(), stdout: a.stdout, stderr: a.stderr}
	o.flags.AddFlags(command)
	o.flags.SetKind(corev1.SchemeGroupVersion.WithKind("Node").GroupKind())
	return o
}

func (o *output) prepare(withDifferences, watching bool) (err error) {
	if watching && *o.flags.HumanReadableFlags.SortBy != "" {
		return terminal.Usagef("--sort-by does not go with --watch")
	}
	if o.printer, err = o.flags.ToPrinter(); err != nil {
		return terminal.Usagef("%w", err)
	}
	if _, isTable := o.printer.(*printers.HumanReadablePrinter); isTable {
		o.table = printers.GetNewTabWriter(o.stdout)
	}
	o.withDifferences = withDifferences
	return nil
}

// print writes a table, a List or, if singly is set, one object after another.
func (o *output) print(rows []nodes.Row, singly bool) error {
	if err := o.write(rows, singly, time.Now()); err != nil {
		return &terminal.Exit{Code: terminal.ExitInput, Err: err}
	}
	return nil
}

// printClaims keeps to standard error where a program may be reading the nodes.
func (o *output) printClaims(claims []*nodes.Claim) {
	w := lo.Ternary(o.table != nil && !lo.FromPtr(o.flags.NoHeaders), o.stdout, o.stderr)
	if len(claims) > 0 {
		w.Printf("\nNodeClaims with no Node:\n")
	}
	for _, claim := range claims {
		w.Printf("%s\n  %s\n", findings.Printable(claim.Name+"  "+claim.Condition()), claim.Next())
	}
}

func (o *output) write(rows []nodes.Row, singly bool, now time.Time) error {
	rows, err := o.sorted(rows, now)
	if err != nil {
		return err
	}
	if o.table != nil {
		if err := o.printer.PrintObj(nodes.Table(rows, now, o.withDifferences), o.table); err != nil {
			return err
		}
		return o.table.Flush()
	}
	list := &unstructured.UnstructuredList{Items: []unstructured.Unstructured{}}
	list.SetGroupVersionKind(metav1.Unversioned.WithKind("List"))
	for _, r := range rows {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(r.Object(now))
		if item := (unstructured.Unstructured{Object: content}); err == nil && singly {
			err = o.printer.PrintObj(&item, o.stdout)
		} else {
			list.Items = append(list.Items, item)
		}
		if err != nil {
			return err
		}
	}
	if singly {
		return nil
	}
	return o.printer.PrintObj(list, o.stdout)
}

func (o *output) sorted(rows []nodes.Row, now time.Time) ([]nodes.Row, error) {
	field := *o.flags.HumanReadableFlags.SortBy
	if field == "" || len(rows) == 0 {
		return rows, nil
	}
	objects := make([]runtime.Object, len(rows))
	for i, r := range rows {
		objects[i] = r.Object(now)
	}
	order, err := get.SortObjects(unstructured.UnstructuredJSONScheme, objects, field)
	if err != nil {
		return nil, err
	}
	sorted := make([]nodes.Row, len(rows))
	for i := range sorted {
		sorted[i] = rows[order.OriginalPosition(i)]
	}
	return sorted, nil
}
