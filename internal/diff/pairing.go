package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// pairing is the two groups of one name; either may be nil.
type pairing struct {
	name          string
	before, after *nodegroup.Group
}

// Sources pairs the groups of two inputs, or those that answer to name, and compares each pair.
func Sources(before, after inspect.Source, name string) ([]Comparison, userdata.Findings, error) {
	pairings, err := pairUp(before, after, name)
	if err != nil {
		return nil, nil, err
	}
	type outcome struct {
		Comparison
		findings userdata.Findings
	}
	unreadBefore, unreadAfter := unread(before), unread(after)
	outcomes := parallel.Map(pairings, func(p pairing) (o outcome) {
		borrowCluster(p.before, after.Node)
		borrowCluster(p.after, before.Node)
		a, b := sidesOfGroups(p.before, p.after)
		if before.Node != nil {
			a = sideOfUserData(*before.Node)
		}
		if after.Node != nil {
			b = sideOfUserData(*after.Node)
		}
		o.Comparison, o.findings = Compare(p.name, a, b), slices.Concat(lo.FromPtr(a).Findings, lo.FromPtr(b).Findings)
		if before.Mask != "" && after.Mask != "" && before.Mask != after.Mask {
			o.doubt("the golden files differ in what they mask")
		}
		if b == nil && len(unreadAfter) > 0 {
			o.Replacement, o.Explanation = Maybe, "the group is gone, or in a file that udgen could not read"
		}
		return o
	})
	comparisons := []Comparison{}
	all := slices.Concat(before.Input.Findings, after.Input.Findings)
	for _, o := range outcomes {
		comparisons, all = append(comparisons, o.Comparison), append(all, o.findings...)
	}
	if files := lo.Union(unreadBefore, unreadAfter); len(files) > 0 {
		rest := Comparison{Changes: []Change{}, Scripts: []Text{}, Replacement: No}
		rest.doubt("it could not read all of " + nameSome(files))
		comparisons = append(comparisons, rest)
	}
	for i := range all {
		if all[i].Code == diag.ClassMissing { // the pool alone can still be compared
			all[i].Severity = userdata.Warning
		}
	}
	return comparisons, all, nil
}

// Groups compares one pair, either of which may be nil.
func Groups(before, after *nodegroup.Group) (Comparison, userdata.Findings) {
	if before == nil && after == nil {
		return Comparison{Replacement: No}, nil
	}
	a, b := sidesOfGroups(before, after)
	return Compare(cmp.Or(after, before).Name, a, b), slices.Concat(lo.FromPtr(a).Findings, lo.FromPtr(b).Findings)
}

// unread lists the files that may hold groups which are not among the source's.
func unread(s inspect.Source) []string {
	return lo.Uniq(lo.FilterMap(s.Input.Findings, func(f userdata.Finding, _ int) (string, bool) {
		isSkipped := f.Code == diag.FileSkipped ||
			(f.Severity == userdata.Warning && (f.Code == diag.KindSkipped || f.Code == diag.ValueUnchecked))
		return cmp.Or(f.Resource, f.File, s.Name), isSkipped || f.Severity == userdata.Error
	}))
}

// borrowCluster gives a group with no details those of the user data that it is
// compared with, since placeholders would differ from them for no reason.
func borrowCluster(group *nodegroup.Group, from *userdata.Node) {
	if group == nil || from == nil || from.Placeholders || len(from.Unknown) > 0 {
		return
	}
	own := group.Config
	if own.Cluster.Endpoint+own.Cluster.CertificateAuthority+own.Cluster.ServiceCIDR != "" {
		return
	}
	own.Cluster = own.Cluster.Fill(from.Cluster)
	if own.Cluster.ServiceCIDR == "" && own.Kubelet["clusterDNS"] == nil {
		own.Cluster.DNS = from.Cluster.DNS
	}
	if userdata.Validate(own).Err() == nil {
		group.Config = own
	}
}

func pairUp(before, after inspect.Source, name string) ([]pairing, error) {
	if before.Node != nil || after.Node != nil {
		var p pairing
		for side, group := range map[*inspect.Source]**nodegroup.Group{&before: &p.before, &after: &p.after} {
			if side.Node != nil {
				continue
			}
			found, err := side.Input.Pick(name).Only()
			if err != nil {
				return nil, err
			}
			*group, p.name = found, found.Name
		}
		return []pairing{p}, nil
	}
	old, now := before.Input.Pick(name), after.Input.Pick(name)
	if all := slices.Concat(old.Findings, now.Findings); len(old.Groups)+len(now.Groups) == 0 && all.Err() != nil {
		return nil, diag.Comparable(all)
	}
	if len(old.Groups) == 1 && len(now.Groups) == 1 && now.Groups[0].Resource == "" {
		return []pairing{{now.Groups[0].Name, old.Groups[0], now.Groups[0]}}, nil
	}
	return pairByName(entriesOf(before, old.Groups, now.Groups), entriesOf(after, now.Groups, old.Groups)), nil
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
	shared, seen := map[string]bool{}, map[string]int{}
	for _, g := range slices.Concat(groups, others) {
		shared[g.Name] = shared[g.Name] || (g.ID() != g.Name && g.Resource == "")
	}
	return lo.Map(groups, func(g *nodegroup.Group, _ int) entry {
		relative, _ := filepath.Rel(s.Name, g.File)
		title := lo.Ternary(shared[g.Name], filepath.ToSlash(relative)+":"+g.Name, g.Name)
		seen[title]++
		return entry{g, title, [3]string{fmt.Sprint(title, ":", seen[title]), filepath.Dir(relative) + ":" + g.Name, g.Name}}
	})
}

// pairByName pairs two groups if they are the only ones left with some key, so that a file can be renamed or moved.
func pairByName(before, after []entry) []pairing {
	partners, taken := map[*nodegroup.Group]*nodegroup.Group{}, map[*nodegroup.Group]bool{}
	for level := range len(entry{}.keys) {
		left := func(entries []entry) map[string][]entry {
			free := lo.Reject(entries, func(e entry, _ int) bool { return taken[e.Group] })
			return lo.GroupBy(free, func(e entry) string { return e.keys[level] })
		}
		candidates := left(after)
		for key, old := range left(before) {
			if now := candidates[key]; len(old) == 1 && len(now) == 1 {
				partners[old[0].Group], taken[old[0].Group], taken[now[0].Group] = now[0].Group, true, true
			}
		}
	}
	pairings := lo.Map(before, func(e entry, _ int) pairing { return pairing{e.title, e.Group, partners[e.Group]} })
	for _, e := range after {
		if !taken[e.Group] {
			pairings = append(pairings, pairing{name: e.title, after: e.Group})
		}
	}
	return pairings
}
