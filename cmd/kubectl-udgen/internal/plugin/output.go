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
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
)

// output prints rows in the forms of kubectl get.
type output struct {
	flags          *get.PrintFlags
	stdout, stderr *terminal.Writer
	printer        printers.ResourcePrinter
	// table remembers the widths of the columns from one change to the next. It is nil for any other form of output.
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

// objectForm is how several nodes are written as JSON, YAML or through a template.
type objectForm uint8

const (
	asList objectForm = iota
	oneByOne
)

func (o *output) print(rows []nodes.Row, form objectForm) error {
	if err := o.write(rows, form, time.Now()); err != nil {
		return &terminal.Exit{Code: terminal.ExitInput, Err: err}
	}
	return nil
}

func (o *output) printClaims(claims []*nodes.Claim) {
	if len(claims) == 0 {
		return
	}

	w := o.stderr // as a program may be reading the nodes
	if isForPeople := o.table != nil && !lo.FromPtr(o.flags.NoHeaders); isForPeople {
		w = o.stdout
	}

	w.Printf("\nNodeClaims with no Node:\n")
	for _, claim := range claims {
		w.Printf("%s\n  %s\n", present.Printable(claim.Name+"  "+claim.Condition()), claim.NextCommand())
	}
}

func (o *output) write(rows []nodes.Row, form objectForm, now time.Time) error {
	rows, err := o.sorted(rows, now)
	if err != nil {
		return err
	}
	if o.table != nil {
		return o.writeTable(rows, now)
	}

	list, err := listOf(rows, now)
	if err != nil {
		return err
	}
	if form == asList {
		return o.printer.PrintObj(list, o.stdout)
	}
	return list.EachListItem(func(item runtime.Object) error { return o.printer.PrintObj(item, o.stdout) })
}

func (o *output) writeTable(rows []nodes.Row, now time.Time) error {
	if err := o.printer.PrintObj(nodes.Table(rows, now, o.withDifferences), o.table); err != nil {
		return err
	}
	return o.table.Flush()
}

func listOf(rows []nodes.Row, now time.Time) (*unstructured.UnstructuredList, error) {
	list := &unstructured.UnstructuredList{Items: []unstructured.Unstructured{}}
	list.SetGroupVersionKind(metav1.Unversioned.WithKind("List"))

	for _, r := range rows {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(r.Object(now))
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, unstructured.Unstructured{Object: content})
	}
	return list, nil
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
