package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
)

// lastName sorts after runcmd and after every name that udgen gives.
const lastName = "zz-bootstrap"

// step is something that cloud-init runs from its script directory.
type step struct {
	part     *Part // nil for runcmd
	document int
	name     string // if its document stood alone
	actual   string // in the archive being written
}

func asInTheFiles(a, b step) int {
	return cmp.Or(a.document-b.document, strings.Compare(a.name, b.name))
}

// order makes the user's scripts run in the order of their files. cloud-init
// goes by filename, so parts are given names where that would differ, or where
// a name would not sort before limit.
func order(parts []*Part, limit string) (all []*mime.Part, steps []step, opaque bool) {
	steps, opaque = stepsOf(parts)
	slices.SortStableFunc(steps, asInTheFiles)
	for i, s := range steps {
		if s.actual == "" || (s.part != nil && s.actual >= limit) || (i > 0 && steps[i-1].actual >= s.actual) {
			rename(steps)
			break
		}
	}
	all = make([]*mime.Part, 0, len(parts)+2)
	for _, p := range parts {
		all = append(all, p.Part)
	}
	return all, steps, opaque
}

// Arrange adds a script that must run last, and names it if its position does
// not see to that.
func Arrange(parts []*Part, last *mime.Part) []*mime.Part {
	all, steps, opaque := order(parts, lastName)
	if last == nil {
		return all
	}
	if opaque || (len(steps) > 0 && steps[len(steps)-1].actual >= cloudinit.ScriptName("", len(all)+1)) {
		setFilename(last, lastName)
	}
	return append(all, last)
}

// ArrangeBeforeUnnamed is for a bootstrap that EKS adds as a part with no name.
func ArrangeBeforeUnnamed(r *diag.Report, parts []*Part) []*mime.Part {
	all, steps, _ := order(parts, cloudinit.ScriptName("", len(parts)+1))
	if slices.ContainsFunc(steps, func(s step) bool { return s.part == nil }) {
		p := parts[slices.IndexFunc(parts, func(p *Part) bool { return p.config.Get(cloudinit.RunCommands) != nil })]
		r.Warnf(p.config.Get(cloudinit.RunCommands).In(p.BodyAt), diag.ScriptOrder,
			"runcmd, and any script after it, runs after the bootstrap that EKS adds").
			Hint("move the commands to a script, or use the target eks-managed")
	}
	return all
}

// stepsOf lists the scripts. opaque says that some part may add more at boot.
func stepsOf(parts []*Part) (steps []step, opaque bool) {
	hasCommands := false
	for i, p := range parts {
		switch {
		case p.runsAsScript():
			steps = append(steps, step{p, p.document, p.name, cloudinit.ScriptName(p.Filename(), i+1)})
		case p.config != nil:
			if len(p.config.Get(cloudinit.RunCommands).Items()) > 0 && !hasCommands {
				steps, hasCommands = append(steps, step{nil, p.document, cloudinit.RunCommands, cloudinit.RunCommands}), true
			}
		default:
			opaque = opaque || slices.Contains([]string{
				cloudinit.Archive, cloudinit.Include, cloudinit.IncludeOnce, cloudinit.Jinja, cloudinit.JSONPatch,
			}, p.Type)
		}
	}
	return steps, opaque
}

// rename numbers the scripts. runcmd's name is fixed: digits sort before it, s after.
func rename(steps []step) {
	prefix := ""
	for i := range steps {
		s := &steps[i]
		if s.part == nil {
			prefix = "s"
			continue
		}
		name := "script"
		if given := s.part.Filename(); given != "" {
			name = cloudinit.ScriptName(given, 0)
		}
		s.actual = fmt.Sprintf("%s%03d-%s", prefix, i+1, name[:min(len(name), 200)])
		setFilename(s.part.Part, s.actual)
	}
}
