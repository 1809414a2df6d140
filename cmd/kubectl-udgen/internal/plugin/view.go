package plugin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/udgen/udgen/cmd/kubectl-udgen/internal/nodes"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/tolerations"
)

// view is the nodes that the user asks for.
type view struct {
	names    []string
	selector labels.Selector
	group    *tolerations.Registration
	// onlyDiffering leaves out the nodes that match the group.
	onlyDiffering bool
}

// claims are none if the user has named nodes.
func (v view) claims(snapshot *nodes.Snapshot) []*nodes.Claim {
	if len(v.names) > 0 {
		return nil
	}
	return snapshot.WithoutNode(v.selector)
}

// rows has the nodes that match the group too.
func (v view) rows(snapshot *nodes.Snapshot) []nodes.Row {
	rows := snapshot.Rows(v.group, time.Now())
	if len(v.names) == 0 {
		return rows
	}
	return lo.Filter(rows, func(r nodes.Row, _ int) bool { return slices.Contains(v.names, r.Name) })
}

func (v view) shows(r nodes.Row) bool { return !v.onlyDiffering || len(r.Differences) > 0 }

func (v view) printOnce(snapshot *nodes.Snapshot, output *output) error {
	all := v.rows(snapshot)
	shown := lo.Filter(all, func(r nodes.Row, _ int) bool { return v.shows(r) })
	missing := lo.Without(v.names, lo.Map(all, func(r nodes.Row, _ int) string { return r.Name })...)

	form := asList
	if len(v.names) == 1 && !v.onlyDiffering {
		form = oneByOne
	}
	err := output.print(shown, form)
	output.printClaims(v.claims(snapshot))

	switch {
	case err != nil:
		return err
	case len(missing) > 0:
		return fmt.Errorf("there is no node %s", strings.Join(missing, ", "))
	case len(all) == 0:
		output.stderr.Printf("No resources found\n")
	case v.onlyDiffering:
		output.stderr.Printf("%d of %d nodes differ from the group\n", len(shown), len(all))
		if len(shown) > 0 {
			return &terminal.Exit{Code: terminal.ExitInput}
		}
	}
	return nil
}

// watcher prints what differs from the last snapshot.
type watcher struct {
	view   view
	output *output
	// These have what was last printed of each node and each claim, by name.
	lastRows       map[string]nodes.Row
	lastConditions map[string]string
}

func newWatcher(v view, output *output) *watcher {
	return &watcher{view: v, output: output, lastRows: map[string]nodes.Row{}}
}

func (w *watcher) printChanges(snapshot *nodes.Snapshot) error {
	err := w.output.print(w.changedRows(w.view.rows(snapshot)), oneByOne)
	w.output.printClaims(w.changedClaims(w.view.claims(snapshot)))
	return err
}

// changedRows follows a node once it is shown, even when it no longer differs from the group.
func (w *watcher) changedRows(rows []nodes.Row) (changed []nodes.Row) {
	isPresent := map[string]bool{}
	for _, r := range rows {
		isPresent[r.Name] = true

		last, wasShown := w.lastRows[r.Name]
		isNew := !wasShown && w.view.shows(r)
		hasChanged := wasShown && last.Summary() != r.Summary()
		if isNew || hasChanged {
			w.lastRows[r.Name] = r
			changed = append(changed, r)
		}
	}

	for name, last := range w.lastRows {
		if !isPresent[name] {
			delete(w.lastRows, name)
			last.Gone = true
			changed = append(changed, last)
		}
	}
	return changed
}

func (w *watcher) changedClaims(claims []*nodes.Claim) []*nodes.Claim {
	changed := lo.Filter(claims, func(c *nodes.Claim, _ int) bool { return w.lastConditions[c.Name] != c.Condition() })
	w.lastConditions = lo.SliceToMap(claims, func(c *nodes.Claim) (string, string) { return c.Name, c.Condition() })
	return changed
}
