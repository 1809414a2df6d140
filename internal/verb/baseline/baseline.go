// Package baseline tells the findings that a change has brought from those that were there before it.
//
// It goes group by group. So a fault that spreads to another group is new, although its line is not.
package baseline

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Side is the input before the change, or after it.
type Side struct {
	Input nodegroup.Input
	// More are findings of no group, beside those of the input.
	More userdata.Findings
}

// Names spells what the two sides may have in different folders alike.
type Names interface {
	// Name is for a path, and AsInWorkTree for a message that may have some.
	Name(file string) string
	AsInWorkTree(message string) string
}

// Old is the findings of today that the earlier side had too, for each group that has them now.
type Old map[position]bool

// position is what a finding keeps through --strict and the merging of repeats.
type position struct {
	code, file, message string
	line, column        int
}

func positionOf(f userdata.Finding) position {
	return position{code: f.Code, file: f.File, message: f.Message, line: f.Line, column: f.Column}
}

// Has reports whether one of today's findings is old.
func (o Old) Has(f userdata.Finding, _ int) bool { return o[positionOf(f)] }

// Find checks both sides for some purposes.
func Find(before, today Side, names Names, purposes ...group.Purpose) Old {
	earlier, earlierOwners := before.occurrences(names, purposes)
	now, owners := today.occurrences(names, purposes)

	for _, loosen := range loosenings {
		pair(now, earlier, loosen)
	}

	// A group that is renamed or moved may take over the findings of one that is gone.
	ofNewGroups := lo.Filter(now, func(o *occurrence, _ int) bool { return !lo.HasKey(earlierOwners, o.owner) })
	ofGoneGroups := lo.Filter(earlier, func(o *occurrence, _ int) bool { return !lo.HasKey(owners, o.owner) })
	for _, loosen := range loosenings {
		pair(ofNewGroups, ofGoneGroups, func(l likeness) likeness {
			l.owner = ""
			return loosen(l)
		})
	}

	old := Old{}
	for _, o := range now {
		isOldSoFar, isSeen := old[o.position]
		old[o.position] = o.isPaired && (isOldSoFar || !isSeen)
	}
	return old
}

// occurrence is a finding of one group, or of the files.
type occurrence struct {
	likeness
	position position
	isPaired bool
}

// likeness is what two findings must share to be one. It has no line number, as lines move.
type likeness struct {
	// owner names the group, and is "" for the files.
	owner               string
	severity            userdata.Severity
	code                string
	file, message, line string
}

var numbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })

// loosenings go from the strictest to the loosest, so that of two like findings the one that has not changed is the old one.
var loosenings = []func(likeness) likeness{
	func(l likeness) likeness { return l },
	func(l likeness) likeness { // it has moved to another file
		l.file = ""
		return l
	},
	func(l likeness) likeness { // its line is edited, and still has the fault
		l.line = ""
		return l
	},
	func(l likeness) likeness { // its message has a line number or a size
		l.message = numbers().ReplaceAllString(l.message, "")
		return l
	},
}

// pair lets each earlier finding account for at most one of today's.
func pair(today, earlier []*occurrence, loosen func(likeness) likeness) {
	unpaired := lo.Reject(earlier, func(o *occurrence, _ int) bool { return o.isPaired })
	candidates := lo.GroupBy(unpaired, func(o *occurrence) likeness { return loosen(o.likeness) })

	for _, o := range today {
		key := loosen(o.likeness)
		if alike := candidates[key]; !o.isPaired && len(alike) > 0 {
			o.isPaired, alike[0].isPaired = true, true
			candidates[key] = alike[1:]
		}
	}
}

// occurrences also returns all the side's owners, with or without a finding.
func (s Side) occurrences(names Names, purposes []group.Purpose) (all []*occurrence, owners map[string]struct{}) {
	add := func(owner string, findings userdata.Findings) {
		owners[owner] = struct{}{}
		for _, f := range lo.UniqBy(findings, positionOf) {
			alike := likeness{
				owner: owner, severity: f.Severity, code: f.Code,
				file: names.Name(f.File), message: names.AsInWorkTree(f.Message), line: strings.TrimSpace(f.Excerpt),
			}
			all = append(all, &occurrence{likeness: alike, position: positionOf(f)})
		}
	}

	owners = map[string]struct{}{}
	add("", slices.Concat(s.Input.Findings, s.More))

	checked := parallel.Map(s.Input.Groups, func(g *nodegroup.Group) userdata.Findings {
		var findings userdata.Findings
		for _, purpose := range purposes {
			findings = append(findings, (*group.Group)(g).Check(purpose).Findings...)
		}
		return findings
	})
	for i, g := range s.Input.Groups {
		add(names.Name((*group.Group)(g).Scope())+":"+g.Name, checked[i])
	}
	return all, owners
}
