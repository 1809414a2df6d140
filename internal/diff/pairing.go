package diff

import (
	"path/filepath"
	"slices"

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
	outcomes := parallel.Map(pairings, func(p pairing) (o outcome) {
		side := func(group *nodegroup.Group, own, other *userdata.Node) *Side {
			if own != nil {
				return &Side{Node: *own}
			}
			if group == nil {
				return nil
			}
			borrowCluster(group, other)
			node, found := inspect.Group(group)
			o.findings = append(o.findings, found...)
			return &Side{Node: node, Group: group}
		}
		o.Comparison = Compare(p.name, side(p.before, before.Node, after.Node), side(p.after, after.Node, before.Node))
		return o
	})
	var comparisons []Comparison
	all := slices.Concat(before.Input.Findings, after.Input.Findings)
	for _, o := range outcomes {
		comparisons, all = append(comparisons, o.Comparison), append(all, o.findings...)
	}
	return comparisons, all, nil
}

// borrowCluster gives a group with no details those of the user data that it is
// compared with, since placeholders would differ from them for no reason.
func borrowCluster(group *nodegroup.Group, from *userdata.Node) {
	if from == nil || from.Placeholders || len(from.Unknown) > 0 {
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
	if len(old.Groups)+len(now.Groups) == 0 {
		return nil, slices.Concat(old.Findings, now.Findings)
	}
	if len(old.Groups) == 1 && len(now.Groups) == 1 {
		return []pairing{{now.Groups[0].Name, old.Groups[0], now.Groups[0]}}, nil
	}
	var pairings []pairing
	oldKeys, newKeys, positions := keys(before, old.Groups, now.Groups), keys(after, now.Groups, old.Groups), map[string]int{}
	for i, g := range old.Groups {
		positions[oldKeys[i]], pairings = i, append(pairings, pairing{name: oldKeys[i], before: g})
	}
	for i, g := range now.Groups {
		if position, paired := positions[newKeys[i]]; paired {
			pairings[position].after = g
		} else {
			pairings = append(pairings, pairing{name: newKeys[i], after: g})
		}
	}
	return pairings, nil
}

// keys names each group for pairing. A name that is shared on either side gets
// the path below the source's directory.
func keys(s inspect.Source, groups, others []*nodegroup.Group) []string {
	shared := map[string]bool{}
	for _, g := range slices.Concat(groups, others) {
		shared[g.Name] = shared[g.Name] || g.ID() != g.Name
	}
	keys := make([]string, len(groups))
	for i, g := range groups {
		keys[i] = g.Name
		if shared[g.Name] {
			relative, _ := filepath.Rel(s.Name, g.File)
			keys[i] = filepath.ToSlash(relative) + ":" + g.Name
		}
	}
	return keys
}
