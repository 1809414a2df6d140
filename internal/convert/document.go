package convert

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const byHand = "change that by hand, and run again"

// document is an EC2NodeClass or a NodeGroup that is being edited.
type document struct {
	*editor
	diag.Report
	file *manifest.File
	root *tree.Node
	// group is one of those that it serves.
	group *nodegroup.Group
	to    *family.Family
	meant intent
}

func (d *document) notPortable(n *tree.Node, format string, args ...any) *diag.Finding {
	finding := d.Errorf(d.file.At(cmp.Or(n, d.root)), diag.ConvertNotPortable, "not portable: "+format, args...)
	finding.Hint(byHand)
	return finding
}

// change edits the family and the image, and with movesSettings also what the new family cannot read.
func (d *document) change(movesSettings bool) userdata.Findings {
	familyPath, imagesPath := []string{"family"}, []string{"launch", "ami"}
	if d.group.IsKarpenters() {
		familyPath, imagesPath = []string{"spec", "amiFamily"}, []string{"spec", "amiSelectorTerms"}
	}

	if !d.root.Get(familyPath...).IsEmpty() {
		d.setText(familyPath, d.to.Name)
	}
	d.changeImage(imagesPath)

	var moved userdata.Findings
	if movesSettings && !d.Failed() {
		moved = d.moveSettings()
	}
	return append(d.file.Report(&d.Report), moved...)
}

func (d *document) setText(path []string, now string) {
	d.meant.allow(path...)
	n := d.root.Closest(path)
	if first, _, _ := strings.Cut(n.Text, "@"); manifest.HasVariable(first) {
		d.notPortable(n, "a variable decides the family")
	} else if !d.replaceText(n, n.Text, now) {
		d.notPortable(n, "this value comes from an anchor")
	}
}

func (d *document) changeImage(path []string) {
	images := d.root.Get(path...)
	if images.IsEmpty() {
		return
	}

	if len(images.Items()) > 0 {
		path = append(path, "0")
	}
	if d.root.Closest(path).Get("alias") != nil {
		path = append(path, "alias")
	}
	alias := d.root.Closest(path)

	_, version, isAlias := strings.Cut(alias.String(), "@")
	switch {
	case !isAlias:
		d.notPortable(images, "%s selects an image for %s", images.Inline(), d.group.Config.Family).
			Hint("select the image by an alias, run again, and then name your own image of the new family")
		return
	case manifest.HasVariable(version):
		d.Warnf(d.file.At(alias), diag.ConvertKept, "kept: %s, as the release", version).Hint("give it a release of %s", d.to)
	case version != launchspec.Latest:
		d.Warnf(d.file.At(alias), diag.ConvertMoved, "moved: the image is no longer pinned to %s", version).
			Hint("pin a release of %s", d.to)
		version = launchspec.Latest
	}
	d.setText(path, launchspec.Alias{Family: userdata.Family(d.to.Name), Version: version}.String())
}

func (d *document) moveSettings() userdata.Findings {
	var path []string
	source, fieldsOf := *d.group, nodeGroupFields
	source.Launch = launchspec.Spec{}
	if source.IsKarpenters() { // only what the user data declares has to move
		path, fieldsOf = []string{"spec"}, d.classFields
		c := &source.Config
		c.Labels, c.Taints, c.StartupTaints, c.Kubelet, c.InstanceStore = nil, nil, nil, nil, ""
	}
	stored := d.root.Get(path...)

	node, _ := inspect.Group(inspect.WithoutAutoMaxPods(&source)) // the group has rendered before
	c := newConverter(Source{Node: node, Name: d.file.Name, Group: &source, Cluster: source.Config.Cluster})
	if err := c.convert(source.Name, userdata.Family(d.to.Name)); err != nil || c.Failed() {
		for _, f := range c.Findings {
			if f.Severity == diag.Error {
				d.Errorf(d.file.At(stored.Closest([]string{"userData"})), f.Code, "%s", f.Message).Hint(byHand)
			}
		}
		return nil
	}

	old, now, refused := fieldsOf(&source, &c.out)
	if refused.Err() != nil {
		return d.group.Locate(refused)
	}
	d.meant.allowDifferences(path, old, now)

	holdsVariable := len(source.Unfilled()) > 0 && manifest.HasVariable(stored.Get("userData").Inline())
	if holdsVariable && old.Get("userData").Inline() != now.Get("userData").Inline() {
		d.notPortable(stored.Get("userData"), "the user data must be rewritten, and holds a variable")
	} else if obstacle := d.update(stored, old, now); obstacle != nil {
		d.notPortable(obstacle, "this must change, and udgen rewrites only what has lines of its own")
	}
	return nil
}

// nodeGroupFields gives both groups as they would be stored, less what change has seen to.
func nodeGroupFields(before, after *nodegroup.Group) (old, now *tree.Node, refused userdata.Findings) {
	fields := func(g *nodegroup.Group) *tree.Node {
		encoded, _ := g.Encode() // it was read from text
		root := manifest.Parse("", string(encoded)).Documents[0]
		root.Delete("family")
		root.Delete("launch")
		return root
	}
	return fields(before), fields(after), nil
}

// classFields puts into spec.kubelet what Karpenter has a field for, since its scheduler reads those, and the rest into user data.
func (d *document) classFields(before, after *nodegroup.Group) (old, now *tree.Node, refused userdata.Findings) {
	old, now = tree.NewMap(), tree.NewMap()
	own, _ := tree.FromValue(map[string]any(d.group.Config.Kubelet)) // these were read from text
	old.Set("kubelet", own)
	now.Set("kubelet", own.Clone())
	rest := after.Config
	rest.Kubelet = lo.OmitBy(rest.Kubelet, func(field string, _ any) bool { return karpenter.HasKubeletField(field) })
	for field, value := range after.Config.Kubelet {
		if lifted, _ := tree.FromValue(value); karpenter.HasKubeletField(field) && own.Get(field) == nil {
			now.Get("kubelet").Set(field, lifted)
		}
	}
	if rest.InstanceStore == userdata.RAID0 {
		now.Set("instanceStorePolicy", tree.NewString("RAID0"))
		rest.InstanceStore = ""
	}
	// Karpenter adds the cluster's details and its own labels to a class's user data, as EKS does to a fragment.
	rest.Target, rest.Cluster = userdata.EKSFragment, userdata.Cluster{}
	rest.Labels = lo.OmitBy(rest.Labels, func(key, _ string) bool { return kubelet.InDomain(key, karpenter.Domains...) })
	fragment, err := userdata.Render(rest)
	if err != nil {
		return nil, nil, lo.Filter(fragment.Findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error })
	}
	if len(fragment.Parts) == 1 && fragment.Parts[0].ContentType == cloudinit.Script {
		fragment.Text = fragment.Parts[0].Content
	}
	for _, document := range before.Config.UserData {
		old.Set("userData", tree.NewString(document.Content))
	}
	if fragment.Text != "" {
		now.Set("userData", tree.NewString(fragment.Text))
	}
	return old, now, nil
}
