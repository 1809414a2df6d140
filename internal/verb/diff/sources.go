package diff

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Groups compares one pair, either of which may be nil.
func Groups(before, after *nodegroup.Group) (Comparison, userdata.Findings) {
	if before == nil && after == nil {
		return Comparison{Replacement: change.No}, nil
	}

	a, b := sidesOfGroups(before, after, group.Rendering)
	return Compare(cmp.Or(after, before).Name, a, b), findingsOf(a, b)
}

// SourcesOrNone is Sources for two states of one input, such as a plan's before and after. Either may have no group.
func SourcesOrNone(before, after inspect.Source, name string) ([]Comparison, userdata.Findings, error) {
	isAboutNoGroup := func(f userdata.Finding, _ int) bool { return f.Code == finding.NoGroup }
	before.Input.Findings = lo.Reject(before.Input.Findings, isAboutNoGroup)
	after.Input.Findings = lo.Reject(after.Input.Findings, isAboutNoGroup)

	return Sources(before, after, name)
}

// Sources pairs the groups of two inputs, or those that answer to name, and compares each pair.
func Sources(before, after inspect.Source, name string) ([]Comparison, userdata.Findings, error) {
	pairings, err := pairUp(before, after, name)
	if err != nil {
		return nil, nil, err
	}

	unreadBefore, unreadAfter := unread(before), unread(after)
	if areDormant(before, unreadBefore) && areDormant(after, unreadAfter) && differOnlyInGroups(before, after) {
		unreadBefore, unreadAfter = nil, nil
	}
	both := sources{before: before, after: after, isBeforeWhole: len(unreadBefore) == 0, isAfterWhole: len(unreadAfter) == 0}

	comparisons := []Comparison{}
	all := slices.Concat(before.Input.Findings, after.Input.Findings)
	for _, one := range parallel.Map(pairings, both.compare) {
		comparisons = append(comparisons, one.Comparison)
		all = append(all, one.findings...)
	}

	if files := lo.Union(unreadBefore, unreadAfter, changedUnseen(before, after, comparisons)); len(files) > 0 {
		rest := comparisonOf("", change.Outcome{Verdict: change.No})
		rest.doubt("it could not read all of " + nameSome(files))
		comparisons = append(comparisons, rest)
	}
	return comparisons, all, nil
}

type sources struct {
	before, after inspect.Source
	// These say that a group which a side lacks cannot be in a file that was not read.
	isBeforeWhole, isAfterWhole bool
}

type compared struct {
	Comparison
	findings userdata.Findings
}

func (s sources) compare(p pairing) compared {
	borrowCluster(p.before, s.after.Node)
	borrowCluster(p.after, s.before.Node)

	a, b := sidesOfGroups(p.before, p.after, group.Comparing)
	if s.before.Node != nil {
		a = sideOfUserData(*s.before.Node)
	}
	if s.after.Node != nil {
		b = sideOfUserData(*s.after.Node)
	}

	c := Compare(p.name, a, b)
	if areMasked := s.before.Mask != "" && s.after.Mask != ""; areMasked && s.before.Mask != s.after.Mask {
		c.doubt("the golden files differ in what they mask")
	}
	if a == nil && !s.isBeforeWhole {
		c.Replacement = change.Maybe
		c.Explanation = "the group is new, or was in a file that udgen could not read"
	}
	if b == nil && !s.isAfterWhole {
		c.Replacement = change.Maybe
		c.Explanation = "the group is gone, or in a file that udgen could not read"
	}
	return compared{Comparison: c, findings: slices.Concat(findingsOf(a, b), errorsOfApplying(a, b))}
}

// errorsOfApplying are those of the new side that do not keep it from being compared: what validate adds, and what is refused on update.
func errorsOfApplying(a, b *Side) userdata.Findings {
	if b == nil || b.Group == nil {
		return nil
	}

	update := finding.Report{Input: b.Group.Environment().Label}
	if rollout, isByObject := b.rollout().(byObject); isByObject && a != nil && a.rollout() == b.rollout() {
		rollout.CheckUpdate(&update, a.Group, b.Group)
	}

	// Where both checks have an error, they may word it differently.
	isNewError := func(f userdata.Finding, _ int) bool {
		isSaid := func(said userdata.Finding) bool {
			return said.Severity == userdata.Error && said.File == f.File && said.Line == f.Line && said.Column == f.Column
		}
		return f.Severity == userdata.Error && !slices.ContainsFunc(b.Findings, isSaid)
	}
	return append(lo.Filter(b.Group.Check(group.Validating).Findings, isNewError), present.Findings(&update)...)
}

// borrowCluster gives a group with no details those of the user data that it is
// compared with, since placeholders would differ from them for no reason.
func borrowCluster(g *nodegroup.Group, from *userdata.Node) {
	if g == nil || from == nil {
		return
	}

	config := g.Config
	hasOwnDetails := config.Cluster.Endpoint+config.Cluster.CertificateAuthority+config.Cluster.ServiceCIDR != ""
	if hasOwnDetails || from.Placeholders || len(from.Unknown) > 0 {
		return
	}

	config.Cluster = config.Cluster.Fill(from.Cluster)
	if config.Cluster.ServiceCIDR == "" && config.Kubelet["clusterDNS"] == nil {
		config.Cluster.DNS = from.Cluster.DNS
	}
	if userdata.Validate(config).Err() == nil {
		g.Config = config
	}
}
