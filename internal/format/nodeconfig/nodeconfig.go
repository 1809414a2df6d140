// Package nodeconfig reads NodeConfig documents as nodeadm does.
package nodeconfig

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// What identifies a NodeConfig.
const (
	MediaType  = "application/node.eks.aws"
	APIVersion = "node.eks.aws/v1alpha1"
	Kind       = "NodeConfig"
)

// Config is one NodeConfig document.
type Config struct {
	Spec    *tree.Node
	At      finding.Place
	Kubelet kubelet.Set
	// Taints is registerWithTaints; SetsTaints tells an empty list from none.
	Taints     []kubelet.Taint
	SetsTaints bool
	Flags      []kubelet.Word
	// Containerd has no Root if there is no configuration, or none that parses.
	Containerd containerd.Document

	root    *tree.Node
	release string
	// unread is the part of spec.kubelet that holes keep from being read, or nil.
	unread *tree.Node
}

// Read parses and checks one document. It returns nil if nodeadm could not.
// release is that of the image, or empty if it is not pinned.
func Read(r *finding.Report, at finding.Place, body, release string) *Config {
	documents, ok := tree.ParseYAML(r, at, body, tree.Dialect{YAML11: true, LastKeyWins: true})
	if !ok || len(documents) == 0 {
		return nil
	}
	if len(documents) > 1 {
		r.Errorf(documents[1].In(at), finding.NodeConfigInvalid, "nodeadm reads one document from a part").
			Hint("put a line with --- between them")
	}

	root := documents[0].AsMap()
	c := &Config{Spec: root.Get("spec").AsMap(), At: at, root: root, release: release}
	if !c.checkHeader(r, "apiVersion", APIVersion) || !c.checkHeader(r, "kind", Kind) {
		return nil
	}
	c.checkShape(r)

	section := c.Spec.Get("kubelet")
	if text.HasHole(body) {
		root.ReportGaps(r, at)
		section = c.setUnreadAside(r, section)
	}

	c.readKubelet(r, section)
	c.checkInstance(r)
	c.checkGates(r)
	c.checkExpression(r)
	c.checkRelease(r)
	c.readContainerd(r)
	return c
}

// Lacks reports whether the spec has no such field, whatever the holes turn out to be.
func (c *Config) Lacks(keys ...string) bool {
	return c.root.Lacks(slices.Concat([]string{"spec"}, keys)...)
}

// checkHeader reports whether the document may have the value that nodeadm needs.
func (c *Config) checkHeader(r *finding.Report, key, want string) bool {
	found := c.root.Get(key)
	at := found.In(c.root.In(c.At))
	if found.String() == want || r.Unchecked(at, found.String()) {
		return true
	}
	if found == nil && c.root.MayHaveMore() {
		return true
	}

	r.Errorf(at, finding.NodeConfigInvalid, "nodeadm stops at a document whose %s is not %s", key, want).Hint("write %s: %s", key, want)
	return false
}

func (c *Config) checkShape(r *finding.Report) {
	checker := tree.Checker{
		Report:        r,
		Place:         func(n *tree.Node) finding.Place { return n.In(c.At) },
		Invalid:       finding.NodeConfigInvalid,
		Unknown:       finding.NodeConfigUnknown,
		UnknownEffect: c.reader() + " ignores this field",
	}

	if c.isBeyondTables() {
		checker.Check("", c.root, laterShape())
	} else {
		checker.Check("", c.root, shape())
	}
}

// setUnreadAside returns spec.kubelet without its gaps, and without the holes that stand for a field's name or a whole section.
func (c *Config) setUnreadAside(r *finding.Report, section *tree.Node) *tree.Node {
	if section == nil {
		return nil
	}

	unread := map[*tree.Node]bool{}
	for _, whole := range []*tree.Node{section.Get("config"), section.Get("flags")} {
		unread[whole] = whole.HasUnknownKind()
	}
	for _, field := range section.Get("config").Entries() {
		unread[field] = r.Unchecked(field.In(c.At), field.Key)
	}

	section, c.unread = section.Split(func(n *tree.Node) bool { return n.IsGap() || unread[n] })
	return section
}

// HasUnknownFields reports whether a hole may set kubelet fields that Kubelet lacks.
func (c *Config) HasUnknownFields() bool { return c.unread != nil }

func (c *Config) readKubelet(r *finding.Report, section *tree.Node) {
	decoder := kubelet.Decoder{Report: r, At: c.At, Strict: true}
	c.Kubelet = decoder.Decode(section.Get("config"))
	c.Taints, c.SetsTaints = decoder.TakeTaints(&c.Kubelet)

	for _, item := range section.Get("flags").Items() {
		c.Flags = append(c.Flags, kubelet.Systemd.Split(r, item.In(c.At), item.String())...)
	}
}

func (c *Config) checkGates(r *finding.Report) {
	known := []string{"InstanceIdNodeName", "FastImagePull"}
	for _, gate := range c.Spec.Get("featureGates").Entries() {
		at := gate.In(c.At)
		if slices.Contains(known, gate.Key) || r.Unchecked(at, gate.Key) {
			continue
		}

		if gate.Is(tree.Bool) || gate.HasUnknownKind() { // any other value has its error already
			r.Warnf(at, finding.NodeConfigUnknown, "%s ignores the unknown gate %s", c.reader(), finding.Short(gate.Key)).
				Hint("%s", finding.Suggest(gate.Key, known, "kubelet's own gates go in kubelet.config.featureGates"))
		}
	}
}

// MaxPodsExpression is empty if the document has none.
func (c *Config) MaxPodsExpression() finding.Value {
	node := c.Spec.Get("kubelet", "maxPodsExpression")
	return finding.Value{Text: node.String(), At: node.In(c.At)}
}

func (c *Config) checkExpression(r *finding.Report) {
	expression := c.MaxPodsExpression()
	if expression.Text == "" || r.Unchecked(expression.At, expression.Text) {
		return
	}

	if problem := expressionProblem(expression.Text); problem != "" {
		r.Warnf(expression.At, finding.KubeletIgnored, "nodeadm falls back to its own formula, as this expression %s", problem).
			Hint("write CEL over the integers %s", strings.Join(expressionVariables, ", "))
	}
}

func (c *Config) readContainerd(r *finding.Report) {
	source := c.Spec.Get("containerd", "config")
	if !source.Is(tree.String) {
		return
	}

	// Only a literal block has the same lines in the file as in its value.
	at := source.In(c.At).Pin()
	if source.Style == tree.Literal {
		at = c.At.At(int(source.ValueLine)+1, 0)
	}
	c.Containerd = containerd.Document{Root: tree.ParseTOML(r, at, source.Text), At: at, Text: source.Text}
}
