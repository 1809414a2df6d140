package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/text"
)

// lastName sorts after runcmd and after every name that udgen gives.
const lastName = "zz-bootstrap"

// step is something that cloud-init runs from its script directory.
type step struct {
	part     *Part // nil for runcmd
	document int
	name     string // if its document were all of the user data
	savedAs  string // with all the parts in one archive
}

func (s step) isRuncmd() bool { return s.part == nil }

// byDocumentAndName is the order that the user means.
func byDocumentAndName(a, b step) int {
	return cmp.Or(a.document-b.document, strings.Compare(a.name, b.name))
}

// Arrange adds a script that must run last, and names it if its position does
// not see to that.
func Arrange(parts []*Part, last *mime.Part) []*mime.Part {
	steps, mayGrow := stepsOf(parts)
	putInOrder(steps, lastName)
	if last == nil {
		return mimeParts(parts)
	}

	nameByPosition := cloudinit.ScriptName("", len(parts)+1)
	wouldRunEarly := len(steps) > 0 && steps[len(steps)-1].savedAs >= nameByPosition
	if mayGrow || wouldRunEarly {
		setFilename(last, lastName)
	}
	return append(mimeParts(parts), last)
}

// ArrangeBeforeUnnamed is for a bootstrap that EKS adds as a part with no name.
func ArrangeBeforeUnnamed(r *finding.Report, parts []*Part) []*mime.Part {
	steps, _ := stepsOf(parts)
	putInOrder(steps, cloudinit.ScriptName("", len(parts)+1))

	if slices.ContainsFunc(steps, step.isRuncmd) {
		p, _ := lo.Find(parts, (*Part).hasRuncmd)
		r.Warnf(p.runcmd().In(p.BodyAt), finding.ScriptOrder, "runcmd, and any script after it, runs after the bootstrap that EKS adds").
			Hint("move the commands to a script, or use the target eks-managed")
	}
	return mimeParts(parts)
}

func mimeParts(parts []*Part) []*mime.Part {
	return lo.Map(parts, func(p *Part, _ int) *mime.Part { return p.Part })
}

// stepsOf lists the scripts. mayGrow says that some part may add more at boot.
func stepsOf(parts []*Part) (steps []step, mayGrow bool) {
	for i, p := range parts {
		switch {
		case p.runsAsScript():
			steps = append(steps, step{part: p, document: p.document, name: p.name, savedAs: cloudinit.ScriptName(p.Filename(), i+1)})
		case len(p.runcmd().Items()) > 0 && !slices.ContainsFunc(steps, step.isRuncmd):
			steps = append(steps, step{document: p.document, name: cloudinit.RunCommands, savedAs: cloudinit.RunCommands})
		case slices.Contains(expandedAtBoot, p.Type):
			mayGrow = true
		}
	}
	return steps, mayGrow
}

// putInOrder makes the user's scripts run in the order of their files. cloud-init
// goes by filename, so parts are given names where that would differ, or where
// a name would not sort before limit.
func putInOrder(steps []step, limit string) {
	slices.SortStableFunc(steps, byDocumentAndName)

	for i, s := range steps {
		hasNoName := s.savedAs == "" // cloud-init drops every character of it
		isTooLate := !s.isRuncmd() && s.savedAs >= limit
		isOutOfOrder := i > 0 && steps[i-1].savedAs >= s.savedAs
		if hasNoName || isTooLate || isOutOfOrder {
			rename(steps)
			return
		}
	}
}

// rename numbers the scripts. runcmd's name is fixed: digits sort before it, s after.
func rename(steps []step) {
	const longestName = 200 // which leaves room for the number in a file's name

	prefix := ""
	for i := range steps {
		s := &steps[i]
		if s.isRuncmd() {
			prefix = "s"
			continue
		}

		name := cloudinit.ScriptName(cmp.Or(s.part.Filename(), "script"), 0)
		s.savedAs = fmt.Sprintf("%s%03d-%s", prefix, i+1, text.Truncate(name, longestName))
		setFilename(s.part.Part, s.savedAs)
	}
}
