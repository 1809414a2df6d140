package convert

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// moveSettings converts the group, and edits the manifest where the result differs. It returns the errors of
// rendering a class's new user data, which are the group's own.
func (m *manifestEdit) moveSettings() (refused userdata.Findings) {
	var path []string
	if m.group.IsKarpenters() {
		path = []string{"spec"}
	}
	stored := m.root.Get(path...)

	before := m.movableSettings()
	after, ok := m.convertGroup(before, m.file.At(stored.Closest([]string{listBefore})))
	if !ok {
		return nil
	}

	var old, now *tree.Node
	if m.group.IsKarpenters() {
		old = classFields(m.group.Config.Kubelet, before.Config.UserData)
		now, refused = convertedClassFields(m.group.Config.Kubelet, after.Config)
	} else {
		old = nodeGroupFields(before)
		now = nodeGroupFields(after)
	}
	if refused != nil {
		return m.group.Locate(refused)
	}

	m.meant.allowDifferences(path, old, now)
	if !m.checkVariables(stored, old, now) {
		return nil
	}
	if obstacle := m.update(stored, old, now); obstacle != nil {
		m.notPortable(obstacle, "this must change, and udgen rewrites only block-style YAML", byHand)
	}
	return nil
}

// movableSettings is the group without what stays where it is. Of a class, only what its user data declares has to move.
func (m *manifestEdit) movableSettings() *nodegroup.Group {
	group := *m.group
	group.Launch = launchspec.Spec{}

	if group.IsKarpenters() {
		group.Config.Labels = nil
		group.Config.Taints = nil
		group.Config.StartupTaints = nil
		group.Config.Kubelet = nil
		group.Config.InstanceStore = ""
	}
	return &group
}

// convertGroup reports only errors, and all at one place. The rest is about a NodeGroup document that the user never sees.
func (m *manifestEdit) convertGroup(group *nodegroup.Group, at finding.Place) (converted *nodegroup.Group, ok bool) {
	r := m.Within(finding.Context{
		Place: func(finding.Place) finding.Place { return at },
		Hint:  func(finding.Code) string { return byHand },
		Severity: func(usual finding.Severity, _ finding.Code, _ finding.Place) finding.Severity {
			if usual == finding.Error {
				return usual
			}
			return finding.Silent
		},
	})

	node, _ := readBack(group) // the group has rendered before
	c := newConverter(r, Source{Node: node, Name: m.file.Name, Group: group, Cluster: group.Config.Cluster})
	err := c.convert(group.Name, userdata.Family(m.to.Name))
	return &c.out, err == nil && !r.Failed()
}

// nodeGroupFields gives a group as it would be stored, less the family and the image.
func nodeGroupFields(group *nodegroup.Group) *tree.Node {
	encoded, _ := group.Encode() // it was read from text
	root := manifest.Parse("", string(encoded)).Documents[0]
	root.Delete("family")
	root.Delete("launch")
	return root
}

// classFields gives the fields of a class's spec that a conversion may change. A class has one document at most.
func classFields(kubeletFields userdata.Kubelet, userData []userdata.Document) *tree.Node {
	spec := tree.NewMap()
	fields, _ := tree.FromValue(map[string]any(kubeletFields)) // these were read from text
	spec.Set("kubelet", fields)

	for _, document := range userData {
		spec.Set(listBefore, tree.NewString(document.Content))
	}
	return spec
}

// convertedClassFields puts into spec.kubelet what Karpenter has a field for, since its scheduler reads those, and the rest into user data.
func convertedClassFields(own userdata.Kubelet, config userdata.Config) (spec *tree.Node, refused userdata.Findings) {
	hasField := func(field string, _ any) bool { return losses.HasKubeletField(field) }
	spec = classFields(lo.Assign(lo.PickBy(config.Kubelet, hasField), own), nil)
	config.Kubelet = lo.OmitBy(config.Kubelet, hasField)

	if config.InstanceStore == userdata.RAID0 {
		spec.Set("instanceStorePolicy", tree.NewString("RAID0"))
		config.InstanceStore = ""
	}

	userData, refused := classUserData(config)
	if userData != "" {
		spec.Set(listBefore, tree.NewString(userData))
	}
	return spec, refused
}

func classUserData(config userdata.Config) (userData string, refused userdata.Findings) {
	// Karpenter adds the cluster's details and its own labels to a class's user data, as EKS does to a fragment.
	config.Target = userdata.EKSFragment
	config.Cluster = userdata.Cluster{}
	config.Labels = lo.OmitBy(config.Labels, func(key, _ string) bool { return kubelet.InDomain(key, wellknown.Domains...) })

	fragment, err := userdata.Render(config)
	if err != nil {
		return "", lo.Filter(fragment.Findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error })
	}

	if len(fragment.Parts) == 1 && fragment.Parts[0].ContentType == cloudinit.Script {
		return fragment.Parts[0].Content, nil
	}
	return fragment.Text, nil
}

// checkVariables reports an edit after which a ${NAME} would be gone, or might mean something else.
func (m *manifestEdit) checkVariables(stored, old, now *tree.Node) (ok bool) {
	holes := text.HoleNames(old.Inline())
	if len(holes) == 0 && len(m.group.Unfilled()) == 0 {
		return true
	}

	// A variable may stand for a number, a string or several lines, so only a line that stays as it is keeps its meaning.
	if old.Get(listBefore).Inline() != now.Get(listBefore).Inline() {
		kept := slices.Concat(linesWithVariables(now.Get(listBefore)), linesWithVariables(now.Get(listAfter)))
		if !lo.Every(kept, linesWithVariables(stored.Get(listBefore))) {
			m.notPortable(stored.Get(listBefore), "the user data must be rewritten, and holds a variable", byHand)
			return false
		}
	}

	if lost := lo.Without(holes, text.HoleNames(now.Inline())...); len(lost) > 0 {
		m.notPortable(stored, "the setting that has ${"+lost[0]+"} would be lost", byHand)
		return false
	}
	return true
}

// linesWithVariables lists them for all the texts in a value, as the user writes them.
func linesWithVariables(n *tree.Node) []string {
	if n == nil {
		return nil
	}

	var lines []string
	for line := range strings.Lines(text.ShowHoles(n.Text)) {
		if strings.Contains(line, "${") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	for _, child := range n.Children {
		lines = append(lines, linesWithVariables(child)...)
	}
	return lines
}
