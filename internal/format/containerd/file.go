package containerd

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/tree"
)

// These rules are for text that a script puts in config.toml, and that nodeadm does not merge.

// The tables that nodeadm's templates open on every image, with keys joined by a slash. Source: amazon-eks-ami, v20251001
// and v20260724. NVIDIA images have the runtime nvidia in place of runc.
var (
	tablesOfVersion1 = tablesBelow("plugins/"+oldCRI, "", "/containerd", "/registry", "/cni")
	tablesOfVersion2 = slices.Concat(
		tablesBelow("plugins/"+imagesPlugin, "", "/pinned_images", "/registry"),
		tablesBelow("plugins/"+runtimePlugin, "", "/containerd", "/cni"),
	)
	tablesOfRunc = slices.Concat(
		tablesBelow("plugins/"+oldCRI+"/containerd/runtimes/runc", "", "/options"),
		tablesBelow("plugins/"+runtimePlugin+"/containerd/runtimes/runc", "", "/options"),
	)
)

func tablesBelow(parent string, names ...string) []string {
	for i, name := range names {
		names[i] = parent + name
	}
	return names
}

func parseFile(r *finding.Report, at finding.Place, content string) Document {
	asContainerd := r.Within(finding.Context{Prefix: "containerd would not start: ", Code: finding.ContainerdInvalid})
	root := tree.ParseTOML(asContainerd, at, content)

	// A hole outside quotes must turn out to be TOML.
	if root != nil {
		root.Split(func(n *tree.Node) bool { return n.HasUnknownKind() && r.Unchecked(n.In(at), n.Text) })
	}
	return Document{Root: root, At: at}
}

// without is the document less some plugins, whose values containerd does not look at.
func (d Document) without(plugins ...string) Document {
	d.Root = d.Root.Clone()
	for _, plugin := range plugins {
		d.Root.Delete("plugins", plugin)
	}
	return d
}

// CheckFile checks a whole config.toml.
func (n Node) CheckFile(r *finding.Report, at finding.Place, content string) {
	document := parseFile(r, at, content)
	if document.Root == nil {
		return
	}

	c := checker{Node: n, report: r, documents: []Document{document}, images: oldCRI, runtime: oldCRI, isWholeFile: true}
	c.hasGap = len(document.Root.Gaps()) > 0 || document.Root.Get("imports") != nil

	switch document.Root.Get("version").String() {
	case "", "1":
		c.checkVersion1()
		return
	case "2":
		c.warnOfNewPlugins()
		c.documents[0] = document.without(newPlugins...)
	case "3":
		c.images, c.runtime = imagesPlugin, runtimePlugin
		c.checkVersion3(c.find("version"), "write version 2, with the plugin "+oldCRI)
		c.checkLeftBehind()
		c.documents[0] = document.without(oldCRI)
	default:
		return
	}

	n.checkKeys(r, c.documents[0])
	c.checkSocket()
	c.checkDisabledPlugins()
	c.checkDurations()
	c.checkSnapshotter()
	c.checkDefaultRuntime()
	c.checkRemoved()
	if c.find("plugins", c.images, "registry", "config_path") != nil {
		c.checkRegistry()
	}
}

// checkVersion1 is for a file in which the CRI plugin is called cri. containerd 2 renames that table, and then does not migrate it.
func (c checker) checkVersion1() {
	const hint = "start the file with version = 2, and call the plugin " + oldCRI
	if c.find("version") == nil && !c.documents[0].Root.Lacks("version") {
		return
	}

	if short := c.find("plugins", "cri"); short != nil {
		c.ignoredOn(containerd2, short, "the plugin cri of config version 1", hint)
	}
	if full := c.find("plugins", oldCRI); full != nil {
		c.report.Warnf(full.at, finding.ContainerdUnknown, "without version = 2, containerd ignores the plugin %s", oldCRI).
			Hint("start the file with that line")
	}
}

// CheckAdded checks text at the end of the config.toml that nodeadm has made of the documents.
func (n Node) CheckAdded(r *finding.Report, documents []Document, at finding.Place, content string) {
	added := parseFile(r, at, content)
	if added.Root == nil {
		return
	}

	for _, entry := range added.Root.Entries() {
		if entry.IsScalar() && !entry.HasUnknownKey() {
			r.Warnf(entry.In(at), finding.EditIgnored, "at the end of config.toml, %s belongs to the file's last table", entry.Key).
				Hint("set it in a NodeConfig's spec.containerd.config")
			return
		}
	}
	if n.checkRepeatedTables(r, documents, at, content) {
		return
	}

	c := checker{Node: n, report: r, documents: []Document{added}, images: imagesPlugin, runtime: runtimePlugin}
	c.hasGap = len(documents) > 0 || len(added.Root.Gaps()) > 0
	c.checkAddedPlugins()

	switch n.major() {
	case eitherMajor: // the image decides which of the plugins is read
		n.checkKeys(disk.WithoutErrors(r), added)
		c.checkRemoved()
		return
	case containerd1:
		c.images, c.runtime = oldCRI, oldCRI
		c.documents[0] = added.without(newPlugins...)
	case containerd2:
		c.documents[0] = added.without(oldCRI)
	}

	n.checkKeys(r, c.documents[0])
	c.checkRegistry()
	c.checkRemoved()
}

// checkAddedPlugins warns of the tables of one release of containerd on an image that may have the other.
func (c checker) checkAddedPlugins() {
	const hint = "put it in a NodeConfig's spec.containerd.config, which nodeadm migrates; for mirrors, use registryMirrors"
	c.warnOfNewPlugins()

	old := c.find("plugins", oldCRI)
	mirrors := c.find("plugins", oldCRI, "registry", "mirrors")
	switch {
	case mirrors != nil && c.major() == eitherMajor && !c.hasGap:
		c.mayFail(mirrors, "containerd 1 does not load CRI with both registry.mirrors and config_path, and containerd 2 ignores them", hint)
	case old != nil && c.mayHave(containerd2):
		c.report.Warnf(old.at, finding.ContainerdUnknown,
			"containerd 2 ignores the plugin %s at the end of config.toml, as nodeadm writes that file in version 3", oldCRI).Hint(hint)
	}
}

// checkRepeatedTables reports the first table that the file has already, and says whether there is one.
func (n Node) checkRepeatedTables(r *finding.Report, documents []Document, at finding.Place, content string) bool {
	for i, line := range strings.Split(content, "\n") {
		keys := headerOf(line)
		mayHave, isSure := n.hasTable(documents, keys)
		if !mayHave {
			continue
		}

		severity, scope := finding.Warning, "on some images "
		if isSure {
			severity, scope = finding.Error, ""
		}
		r.Add(severity, at.At(i+1, 1), finding.ContainerdInvalid,
			"%scontainerd would not start: nodeadm has written the table %s, and TOML allows it only once", scope, strings.TrimSpace(line)).
			Hint("put it in a NodeConfig's spec.containerd.config, which nodeadm merges")
		return true
	}
	return false
}

func (n Node) hasTable(documents []Document, keys []string) (mayHave, isSure bool) {
	if len(keys) == 0 {
		return false, false
	}

	table := strings.Join(keys, "/")
	hasVersion1 := n.major() == containerd1
	hasVersion2 := n.major() == containerd2
	isOld := strings.Contains(table, oldCRI)
	isNew := strings.Contains(table, imagesPlugin) || strings.Contains(table, runtimePlugin)

	switch {
	case (isOld && hasVersion2) || (isNew && hasVersion1):
		return false, false
	case table == "grpc":
		return true, true
	case slices.Contains(tablesOfVersion1, table):
		return true, hasVersion1
	case slices.Contains(tablesOfVersion2, table):
		return true, hasVersion2
	}

	isInDocument := slices.ContainsFunc(documents, func(d Document) bool { return d.Root.Get(keys...).Is(tree.Map) })
	return isInDocument || slices.Contains(tablesOfRunc, table), false
}

// headerOf has the keys of a line such as [a."b.c"], and is nil for any other line.
func headerOf(line string) []string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "[") || strings.HasPrefix(line, "[[") {
		return nil
	}

	var keys []string
	for table := tree.ParseTOML(new(finding.Report), finding.Place{}, line); len(table.Entries()) == 1; {
		table = table.Children[0]
		keys = append(keys, table.Key)
	}
	return keys
}
