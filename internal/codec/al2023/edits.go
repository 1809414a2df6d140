package al2023

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// editedNode is what the rules for the scripts' edits need to know of the rest of the user data.
type editedNode struct {
	family.Node
	boot    archive.Boot
	configs []*nodeconfig.Config
	flags   []kubelet.Flag
	// hasKubeletConfig says that some NodeConfig may have a kubelet.config. Only then does kubelet get --config-dir.
	hasKubeletConfig bool
	// hasSetup says that udgen's own boothook makes folders.
	hasSetup bool
}

// editReader reads the files of one outcome.
type editReader struct {
	editedNode
	*family.Edits
	report *finding.Report
	files  disk.Files
}

// readEdits is nil if the scripts change none of the files.
func (n editedNode) readEdits(r *finding.Report) []family.Edits {
	if !slices.ContainsFunc(n.boot.Outcomes, func(files disk.Files) bool { return len(files) > 0 }) {
		return nil
	}

	// EKS and Karpenter add a NodeConfig of their own, and a script's own call of nodeadm has one.
	n.hasKubeletConfig = n.hasKubeletConfig || n.Target.Owner() != "" || len(n.boot.Inits) > 0

	return disk.CheckEach(r, n.boot.Outcomes, func(r *finding.Report, files disk.Files) family.Edits {
		edits := &family.Edits{MayNotApply: n.boot.MayNotApply || files.MayBeMended()}
		if edits.MayNotApply {
			r = disk.WithoutErrors(r)
		}

		e := editReader{editedNode: n, Edits: edits, report: disk.Parsing(r), files: files}
		e.readServices()
		e.readKubeletFiles()
		e.checkContainerdFile()
		e.checkOtherFiles()

		setsFields := len(e.Under.Config)+len(e.Over.Config)+len(e.Flags) > 0
		e.HasUnknownFields = e.HasUnknownFields || (setsFields && n.boot.HasUnknownCode)
		return *e.Edits
	})
}

func (e editReader) warnOfUnfollowed(at finding.Place, name string) {
	e.report.Warnf(at, finding.EditUnchecked, "udgen cannot follow what this does to %s, so the result is not checked", name).
		Hint("use the kubelet setting or a NodeConfig, or write the file out in the user data")
}

// checkFolderOf warns of a command that may have put any file beside this one, or in its place. It reports whether there is one.
func (e editReader) checkFolderOf(name string) bool {
	file, isChanged := e.files[path.Join(path.Dir(name), unknown.Marker)]
	if !isChanged || file.IsRemoved {
		return false
	}

	e.warnOfUnfollowed(file.At, path.Dir(name))
	return true
}

// isFollowed reports whether a file is made of nothing but its own first content and text. If not, it says so.
func (e editReader) isFollowed(file disk.File) bool {
	for _, edit := range slices.Backward(file.Edits) {
		if edit.Kind != disk.Added {
			e.warnOfUnfollowed(edit.At, file.Path)
			return false
		}
	}

	if file.Base != "" && file.Base != file.Path {
		e.warnOfUnfollowed(file.At, file.Path)
		return false
	}
	return true
}

func (e editReader) checkContainerdFile() {
	e.checkImports()
	e.checkFolderOf(archive.ContainerdConfig)

	file, isChanged := e.files[archive.ContainerdConfig]
	if !isChanged || !e.isFollowed(file) || !file.HasEdits() {
		return
	}

	documents := containerdDocuments(e.configs)
	runtime := containerd.Node{Minor: e.Minor, Release: e.Release, Mentions: e.Kubelet().Mentions}
	if e.Kubelet().Mentions("containerRuntimeEndpoint")+e.Kubelet().Mentions("container-runtime-endpoint") > 0 { // it may be any socket
		runtime.KubeletEndpoint = disk.ForParsing(unknown.Marker)
	}

	content, at := file.Text()
	if file.Base != "" {
		runtime.CheckAdded(e.report, documents, at, disk.ForParsing(content))
		return
	}

	runtime.CheckFile(e.report, at, disk.ForParsing(content))
	if len(documents) > 0 {
		e.report.Warnf(documents[0].At, finding.SettingHidden, "containerd does not get this: a script replaces %s", file.Path).
			See(file.At, "where it is replaced").
			Hint("set all of it in the NodeConfig")
	}
}

// checkImports is for a folder that AL2's config.toml imports.
func (e editReader) checkImports() {
	for _, file := range e.files.In("/etc/containerd/config.d") {
		if path.Ext(file.Path) == ".toml" && e.Kubelet().Mentions("imports") == 0 {
			e.report.Warnf(file.At, finding.EditIgnored, "containerd does not read %s: on AL2023, config.toml imports nothing", file.Path).
				Hint("put it in a NodeConfig's spec.containerd.config")
		}
	}
}

// checkOtherFiles is for those of nodeadm's files on whose content udgen has no rules.
func (e editReader) checkOtherFiles() {
	withRules := []string{archive.KubeletConfig, archive.NodeadmDropIn, archive.EnvironmentFile, archive.ContainerdConfig}

	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		file := e.files[name]
		if !archive.IsWrittenByNodeadm(name) || slices.Contains(withRules, name) || !file.HasEdits() {
			continue
		}

		e.report.Notef(file.At, finding.EditUnchecked, "udgen does not check what this makes of %s", name).Hint("test it on one node")
		if content, at := file.Text(); file.IsText() && strings.HasSuffix(name, ".json") {
			tree.ParseYAML(disk.WithoutErrors(e.report), at, disk.ForParsing(content), tree.Dialect{LastKeyWins: true})
		}
	}
}

func mayHaveKubeletConfig(configs []*nodeconfig.Config) bool {
	return slices.ContainsFunc(configs, func(config *nodeconfig.Config) bool { return !config.Lacks("kubelet", "config") })
}

func makesUnitFolders(setup family.Setup) bool {
	return setup.Proxy.HTTPS != "" || len(setup.MetadataLabels) > 0
}

func startsUnknown(s string) bool {
	return strings.HasPrefix(s, unknown.Marker) || strings.HasPrefix(s, text.HolePrefix)
}
