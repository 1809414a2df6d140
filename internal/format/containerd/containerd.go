// Package containerd checks the containerd configuration of NodeConfigs, as nodeadm
// lays it over its own.
package containerd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// The CRI plugin of config version 2, and the two that version 3 makes of it.
const (
	oldCRI        = "io.containerd.grpc.v1.cri"
	imagesPlugin  = "io.containerd.cri.v1.images"
	runtimePlugin = "io.containerd.cri.v1.runtime"
)

var (
	criPlugins = []string{oldCRI, imagesPlugin, runtimePlugin}
	newPlugins = []string{imagesPlugin, runtimePlugin}
)

// Socket is where nodeadm has containerd listen, and kubelet look.
const Socket = "/run/containerd/containerd.sock"

// Document is one NodeConfig's containerd.config.
type Document struct {
	Root *tree.Node
	At   finding.Place
	// Text is what Root was parsed from.
	Text string
}

// Node is what the rules need to know beside the documents.
type Node struct {
	Minor int // of Kubernetes; 0 if it is not known
	// Release is that of the image, if it is pinned.
	Release string
	// KubeletEndpoint is kubelet's containerRuntimeEndpoint, if it is set.
	KubeletEndpoint string
	// Mentions counts how often the user's own data names a file, which it may then bring.
	Mentions func(path string) int
	// IsEdited says that a script may change config.toml, and so add or take back any table.
	IsEdited bool
}

// Check reports what would keep containerd, or its CRI plugin, from starting.
func (n Node) Check(r *finding.Report, documents []Document) {
	if len(documents) == 0 {
		return
	}

	c := checker{Node: n, report: r, documents: documents, images: oldCRI, runtime: oldCRI, hasGap: n.IsEdited}
	for _, document := range documents {
		document.Root.ReportGaps(r, document.At)
		c.hasGap = c.hasGap || len(document.Root.Gaps()) > 0
	}

	switch named := c.findNewPlugin(); {
	case named == nil:
	case c.major() == containerd1 && c.predatesVersion3():
		c.warnOfNewPlugins()
		c.documents = lo.Map(documents, func(document Document, _ int) Document { return document.without(newPlugins...) })
	default:
		c.images, c.runtime = imagesPlugin, runtimePlugin
		c.refuseNewPlugin(named)
		c.checkLeftBehind()
		c.checkCNIFolders()
	}

	for _, document := range c.documents {
		n.checkKeys(r, document)
	}
	c.checkVersion()
	c.checkSocket()
	c.checkDisabledPlugins()
	c.checkDurations()
	c.checkSnapshotter()
	c.checkRegistry()
	c.checkDefaultRuntime()
	c.checkBaseSpecs()
	c.checkRemoved()
}

// findNewPlugin finds what makes nodeadm choose config version 3. It searches the text, so a comment is enough,
// unless it has merged several documents.
func (c checker) findNewPlugin() *setting {
	table := cmp.Or(c.find("plugins", imagesPlugin), c.find("plugins", runtimePlugin))
	if table != nil || len(c.documents) > 1 {
		return table
	}

	document := c.documents[0]
	for _, plugin := range newPlugins {
		if offset := strings.Index(document.Text, plugin); offset >= 0 {
			return &setting{at: document.At.At(text.Position(document.Text, offset))}
		}
	}
	return nil
}

// refuseNewPlugin is for nodeadm's own check, which comes before any script could edit the file.
func (c checker) refuseNewPlugin(named *setting) {
	c.IsEdited = false
	c.failOn(containerd1, named, "nodeadm refuses the plugins of containerd 2, even in a comment",
		"use the plugin "+oldCRI+", which both versions read")
}

type checker struct {
	Node
	report    *finding.Report
	documents []Document
	// images and runtime name the plugins of the config version that nodeadm chooses.
	images, runtime string
	// hasGap says that a hole on a line of its own may define any table.
	hasGap bool
	// isWholeFile says that nothing of nodeadm's is in the configuration.
	isWholeFile bool
}

// setting is a value and its place.
type setting struct {
	*tree.Node
	at finding.Place
}

// find returns the last document's value, as that wins.
func (c checker) find(path ...string) *setting {
	for _, document := range slices.Backward(c.documents) {
		if node := document.Root.Get(path...); node != nil {
			return &setting{Node: node, at: node.In(document.At)}
		}
	}
	return nil
}

// known is find for a rule that reads the value. It reports a value with a hole, and returns nil for it.
func (c checker) known(path ...string) *setting {
	found := c.find(path...)
	if found == nil || c.report.Unchecked(found.at, found.String()) {
		return nil
	}
	return found
}

// knownString is known for a rule that has nothing to add to checkKeys if the value is of another type.
func (c checker) knownString(path ...string) *setting {
	found := c.known(path...)
	if found == nil || !found.Is(tree.String) {
		return nil
	}
	return found
}

// lacks reports whether no document has a value, whatever the holes turn out to be.
func (c checker) lacks(path ...string) bool {
	if c.hasGap || c.find(path...) != nil {
		return false
	}
	return !slices.ContainsFunc(c.documents, func(document Document) bool { return document.Root.MayReach(path...) })
}

// names lists the keys of a table, across the documents.
func (c checker) names(path ...string) []string {
	tables := lo.Map(c.documents, func(document Document, _ int) *tree.Node { return document.Root.Get(path...) })
	return tree.Keys(tables...)
}

func (c checker) fail(s *setting, message, hint string) {
	c.report.Errorf(s.at, finding.ContainerdInvalid, "the node would not join: %s", message).Hint("%s", hint)
}

func (c checker) mayFail(s *setting, message, hint string) {
	c.report.Warnf(s.at, finding.DependsOnNode, "the node may not join: %s", message).Hint("%s", hint)
}
