package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
)

// pairing is the two groups of one name; either may be nil.
type pairing struct {
	name          string
	before, after *nodegroup.Group
}

func pairUp(before, after inspect.Source, name string) ([]pairing, error) {
	if before.Node != nil || after.Node != nil {
		p, err := pairWithUserData(before, after, name)
		return []pairing{p}, err
	}

	old, now := before.Input.Pick(name), after.Input.Pick(name)
	if all := slices.Concat(old.Findings, now.Findings); len(old.Groups)+len(now.Groups) == 0 && all.Err() != nil {
		return nil, finding.Comparable(all)
	}

	// Two single groups are versions of one, whatever their names. A resource's address is its identity, though.
	areSingle := len(old.Groups) == 1 && len(now.Groups) == 1
	if areSingle && now.Groups[0].Resource == "" {
		return []pairing{{name: now.Groups[0].Name, before: old.Groups[0], after: now.Groups[0]}}, nil
	}
	return pairByName(entriesOf(before, old.Groups, now.Groups), entriesOf(after, now.Groups, old.Groups)), nil
}

// pairWithUserData is for two sources of which at least one is bare user data. The other must then have one group.
func pairWithUserData(before, after inspect.Source, name string) (p pairing, err error) {
	if before.Node == nil {
		p.before, err = before.Input.Pick(name).Only()
	}
	if after.Node == nil {
		p.after, err = after.Input.Pick(name).Only()
	}

	if g := lo.CoalesceOrEmpty(p.before, p.after); g != nil {
		p.name = g.Name
	}
	return p, err
}

// entry is a group to be paired.
type entry struct {
	*nodegroup.Group
	// title is the name, after the path below the source's directory if the name is shared on either side.
	title string
	// keys tell it from others, the strictest first: by file, by folder, and by name alone.
	keys [3]string
}

func entriesOf(s inspect.Source, groups, others []*nodegroup.Group) []entry {
	isShared := map[string]bool{}
	for _, g := range slices.Concat(groups, others) {
		if g.ID() != g.Name && g.Resource == "" {
			isShared[g.Name] = true
		}
	}

	var entries []entry
	repeats := map[string]int{}
	for _, g := range groups {
		relative, _ := filepath.Rel(s.Name, (*group.Group)(g).Scope())
		title := g.Name
		if isShared[g.Name] {
			title = cmp.Or((*group.Group)(g).Environment().Name, filepath.ToSlash(relative)) + ":" + g.Name
		}

		repeats[title]++
		keys := [3]string{fmt.Sprint(title, ":", repeats[title]), filepath.Dir(relative) + ":" + g.Name, g.Name}
		entries = append(entries, entry{Group: g, title: title, keys: keys})
	}
	return entries
}

// pairByName pairs two groups if they are the only ones left with some key, so that a file can be renamed or moved.
func pairByName(before, after []entry) []pairing {
	partners := map[*nodegroup.Group]*nodegroup.Group{}
	isPaired := map[*nodegroup.Group]bool{}
	unpairedByKey := func(entries []entry, level int) map[string][]entry {
		unpaired := lo.Reject(entries, func(e entry, _ int) bool { return isPaired[e.Group] })
		return lo.GroupBy(unpaired, func(e entry) string { return e.keys[level] })
	}

	for level := range len(entry{}.keys) {
		candidates := unpairedByKey(after, level)
		for key, old := range unpairedByKey(before, level) {
			if now := candidates[key]; len(old) == 1 && len(now) == 1 {
				partners[old[0].Group] = now[0].Group
				isPaired[old[0].Group] = true
				isPaired[now[0].Group] = true
			}
		}
	}

	pairings := lo.Map(before, func(e entry, _ int) pairing { return pairing{name: e.title, before: e.Group, after: partners[e.Group]} })
	for _, e := range after {
		if !isPaired[e.Group] {
			pairings = append(pairings, pairing{name: e.title, after: e.Group})
		}
	}
	return pairings
}
