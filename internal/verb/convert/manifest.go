package convert

import (
	"cmp"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const byHand = "change that by hand, and run again"

// manifestEdit is the edit of one EC2NodeClass or NodeGroup.
type manifestEdit struct {
	*editor
	finding.Report
	file *manifest.File
	root *tree.Node
	// group is one of those that the manifest serves.
	group *nodegroup.Group
	to    *family.Family
	meant intent
}

func (m *manifestEdit) notPortable(n *tree.Node, why, hint string) {
	m.Errorf(m.file.At(cmp.Or(n, m.root)), finding.ConvertNotPortable, "not portable: %s", withVariablesAllowed(why)).Hint("%s", hint)
}

// change edits the family and the image, and with movesSettings also what the new family cannot read.
func (m *manifestEdit) change(movesSettings bool) userdata.Findings {
	familyPath := []string{"family"}
	imagesPath := []string{"launch", "ami"}
	if m.group.IsKarpenters() {
		familyPath = []string{"spec", "amiFamily"}
		imagesPath = []string{"spec", "amiSelectorTerms"}
	}

	if !m.root.Get(familyPath...).IsEmpty() {
		m.setFamily(familyPath, m.to.Name)
	}
	m.changeImage(imagesPath)

	var refused userdata.Findings
	if movesSettings && !m.Failed() {
		refused = m.moveSettings()
	}
	return append(present.Findings(&m.Report), refused...)
}

// setFamily replaces a value that names a family: the name alone, or an image's alias.
func (m *manifestEdit) setFamily(path []string, now string) {
	m.meant.allow(path...)

	n := m.root.Closest(path)
	name, _, _ := strings.Cut(n.Text, "@")
	if manifest.HasVariable(name) {
		m.notPortable(n, "a variable decides the family", byHand)
	} else if !m.replaceText(n, n.Text, now) {
		m.notPortable(n, "this value comes from a YAML anchor", byHand)
	}
}

func (m *manifestEdit) changeImage(path []string) {
	images := m.root.Get(path...)
	if images.IsEmpty() {
		return
	}

	// The alias may be the value itself, its first item, or the key alias of either.
	if len(images.Items()) > 0 {
		path = append(path, "0")
	}
	if m.root.Closest(path).Get("alias") != nil {
		path = append(path, "alias")
	}
	alias := m.root.Closest(path)

	_, version, isAlias := strings.Cut(alias.String(), "@")
	switch {
	case !isAlias:
		m.notPortable(images, images.Inline()+" selects an image for "+string(m.group.Config.Family),
			"select the image by an alias, run again, and then name your own image of the new family")
		return
	case manifest.HasVariable(version):
		m.Warnf(m.file.At(alias), finding.ConvertKept, "kept: %s, as the release", version).Hint("give it a release of %s", m.to)
	case version != launchspec.Latest:
		m.Warnf(m.file.At(alias), finding.ConvertMoved, "moved: the image is no longer pinned to %s", version).
			Hint("pin a release of %s", m.to)
		version = launchspec.Latest
	}
	m.setFamily(path, launchspec.Alias{Family: userdata.Family(m.to.Name), Version: version}.String())
}
