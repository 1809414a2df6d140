package tolerations

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// harm is what some blocks do to a workload, in words. It is worded once for all the workloads with the same needs.
type harm struct {
	code         finding.Code
	effect, hint string
}

// harmOf is nil for no blocks.
func harmOf(blocks []block) *harm {
	if len(blocks) == 0 {
		return nil
	}

	// A deadlock is the worst that there is to say.
	worst := lo.FindOrElse(blocks, blocks[0], func(b block) bool { return b.agent != nil })
	groups := lo.Uniq(lo.Map(blocks, func(b block, _ int) string { return b.group }))
	taints := lo.Uniq(lo.Map(blocks, func(b block, _ int) userdata.Taint { return b.taint }))

	namedGroups := shortList(groups, func(name string) string { return name })
	namedTaints := plural("taint", len(taints)) + " " + shortList(taints, userdata.Taint.String)
	h := &harm{
		code:   finding.TolerationMissing,
		effect: fmt.Sprintf("%s the nodes of %s by the %s", worst.fate(), namedGroups, namedTaints),
		hint:   fmt.Sprintf("add the %s %s", plural("toleration", len(taints)), shortList(taints, inline)),
	}

	if worst.agent != nil {
		h.code = finding.TolerationDeadlock
		h.effect += fmt.Sprintf("; that is a deadlock: until %s runs, the startup taint %s stays, and no ordinary pod can start",
			worst.agent.Name, worst.agent.Taint)
	}
	return h
}

func (b block) fate() string {
	switch {
	case b.seconds != "":
		return "would be evicted after " + b.seconds + " seconds from"
	case b.taint.Effect == userdata.NoExecute:
		return "would be kept off and evicted from"
	default:
		return "would be kept off"
	}
}

// outcome is how a workload fares on all the groups.
type outcome struct {
	// added is new, and known is as in the baseline.
	added, known *harm
	// undecided are the values with holes that kept it from being judged in full.
	undecided []string
}

func (o outcome) findingsFor(w Workload) userdata.Findings {
	var r finding.Report
	at := w.file.At(w.root.Closest([]string{"metadata", "name"}))

	if o.added != nil {
		r.Errorf(at, o.added.code, "%s %s", w, o.added.effect).Hint("%s", o.added.hint)
	}
	if o.known != nil {
		r.Notef(at, o.known.code, "as in the baseline, %s %s", w, o.known.effect).Hint("%s", o.known.hint)
	}
	r.Unchecked(at, o.undecided...)

	return present.Findings(&r)
}

func plural(noun string, count int) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// shortList lists items, as far as anyone would read them.
func shortList[T any](items []T, spell func(T) string) string {
	const most = 10
	shown := items[:min(len(items), most)]
	listed := strings.Join(lo.Map(shown, func(item T, _ int) string { return spell(item) }), ", ")

	if len(items) > most {
		return fmt.Sprintf("%s and %d more", listed, len(items)-most)
	}
	return listed
}
