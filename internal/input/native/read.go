package native

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Kind is the NodeGroup.
var Kind = load.Kind{
	Marks:        []manifest.Mark{{Text: "udgen", After: "apiVersion"}, {Text: kind, After: "kind", Weak: true}},
	UserDataKeys: []string{"userData", "postBootstrap"},
	Claims:       isMeantAsNodeGroup,
	NewReader:    newReader,
}

// isMeantAsNodeGroup also claims a document with a wrong apiVersion or kind, so that its author hears what is wrong.
func isMeantAsNodeGroup(d *manifest.Document) bool {
	if d.APIVersion() != "" {
		return text.HasPrefixFold(d.APIVersion(), "udgen")
	}
	return d.Kind() == kind || (d.Kind() == "" && d.Root.Get("family") != nil)
}

func newReader(run *load.Run) load.Reader {
	return func(r *finding.Report, d *manifest.Document) {
		if d.APIVersion() == apiVersion && d.Kind() == kind {
			run.AddGroup(func() *group.Group { return readGroup(run, d) })
			return
		}

		at := d.At("apiVersion")
		if d.APIVersion() == apiVersion {
			at = d.At("kind")
		}
		r.Errorf(at, finding.KindUnsupported, "udgen does not know the kind %q of %q", finding.Short(d.Kind()),
			finding.Short(d.APIVersion())).Hint("write apiVersion: %s and kind: %s", apiVersion, kind)
	}
}

// source is a NodeGroup, whose launch fields may stay templates until it is launched.
type source struct {
	group.Plain
	decoder decode.Decoder
	// unreadCAs are the items of trustedCAs that are empty because reading them gave an error.
	unreadCAs []finding.Place
}

func (s *source) Check(r *finding.Report, g *group.Group, purpose group.Purpose) userdata.Result {
	r = s.decoder.WithoutGaps(r).Within(finding.Context{Severity: s.unlessUnread})
	return s.Plain.Check(r, g, purpose)
}

// unlessUnread keeps a file that could not be read from also being called no certificate.
func (s *source) unlessUnread(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
	if code == finding.CertificateInvalid && slices.ContainsFunc(s.unreadCAs, at.IsSamePosition) {
		return finding.Silent
	}
	return usual
}

func (s *source) Launch(r *finding.Report, g *group.Group) userdata.Config {
	s.decoder.ReportAtLaunch(r)
	return g.Config
}

func readGroup(run *load.Run, d *manifest.Document) *group.Group {
	s := &source{decoder: decode.Decoder{File: d.File, AllowsVariables: run.AllowsVariables}}
	stored := decode.Into[document](&s.decoder, "", d.Root)

	g := group.New(cmp.Or(stored.Name, group.DefaultName), d.File, s)
	g.From(d.File, d.Root)
	s.decoder.Report(g.Report())

	texts := textReader{Document: d, run: run, report: g.Report()}
	g.Launch = stored.Launch
	g.Config = userdata.Config{
		Family:          stored.Family,
		Target:          stored.Target,
		Cluster:         stored.Cluster,
		Labels:          stored.Labels,
		Taints:          stored.Taints,
		StartupTaints:   stored.StartupTaints,
		SyncTaints:      stored.SyncTaints,
		Kubelet:         stored.Kubelet,
		KubeletFlags:    stored.KubeletFlags,
		BootstrapArgs:   stored.BootstrapArgs,
		InstanceStore:   stored.InstanceStore,
		UserData:        texts.documents("userData", stored.UserData),
		PostBootstrap:   texts.documents("postBootstrap", stored.PostBootstrap),
		Proxy:           stored.Proxy,
		RegistryMirrors: stored.RegistryMirrors,
		MetadataLabels:  stored.MetadataLabels,
	}

	for i, item := range stored.TrustedCAs {
		ca, ok := texts.read("trustedCAs", i, item)
		if !ok {
			s.unreadCAs = append(s.unreadCAs, g.PlaceOf("trustedCAs", strconv.Itoa(i)))
		}
		g.Config.TrustedCAs = append(g.Config.TrustedCAs, ca)
	}
	return g
}

// textReader reads the texts that a NodeGroup holds or names.
type textReader struct {
	*manifest.Document
	run    *load.Run
	report *finding.Report
}

func (t textReader) documents(list string, items []documentSource) []userdata.Document {
	var all []userdata.Document
	for i, item := range items {
		document, ok := t.read(list, i, item.textSource)
		if ok { // else it would also be reported as required but empty
			document.Required = item.Required
			document.BootstrapContainer = item.BootstrapContainer
			document.Template = item.Template
		}
		all = append(all, document)
	}
	return all
}

// read returns an empty document after an error, so that the list keeps its indexes.
func (t textReader) read(list string, index int, item textSource) (userdata.Document, bool) {
	node := t.Root.Get(list).Closest([]string{strconv.Itoa(index)})
	at := t.File.At(node)

	switch {
	case item.File != "" && item.Content != "":
		t.report.Errorf(at, finding.ValueInvalid, "this item of %s has both file and content", list).
			Hint("remove one, or make two items of it")
		return userdata.Document{}, false
	case item.File != "":
		return t.readFile(node.Get("file"), finding.Item(list, index))
	case node.IsScalar() && looksLikePath(item.Content):
		t.report.Errorf(at, finding.FormatAmbiguous, "%q looks like the name of a file, and would be taken for a script", item.Content).
			Hint("write {file: %s}", item.Content)
		return userdata.Document{}, false
	case node.IsScalar():
		return t.File.Embedded(node), true
	default:
		return t.File.Embedded(node.Get("content")), true
	}
}

var userDataExtensions = []string{".sh", ".ps1", ".toml", ".yaml", ".yml", ".json", ".txt", ".mime", ".cfg"}

func looksLikePath(s string) bool {
	isOneWord := !text.HasControl(s) && !strings.Contains(s, " ")
	return isOneWord && slices.Contains(userDataExtensions, filepath.Ext(s))
}

// readFile keeps a manifest, perhaps from a stranger's pull request, from copying any file of the machine into user data.
func (t textReader) readFile(name *tree.Node, setting finding.Place) (userdata.Document, bool) {
	at := t.File.At(name)
	at.Path = setting.Path

	path, isAllowed := t.run.System.Beside(t.File.Name, name.Text, t.run.FilesRoot)
	if !isAllowed {
		t.report.Errorf(at, finding.FileOutsideRoot, "%s is outside both this file's folder and the working directory", name.Text).
			Hint("allow its folder with --files-root")
		return userdata.Document{}, false
	}

	content, err := t.run.System.Read(path, packing.MaxUserData)
	if err == nil {
		return userdata.Document{Name: path, Content: content}, true
	}

	nameWithHoles := manifest.WithHoles(name.Text)
	if t.run.AllowsVariables && t.report.Unchecked(at, nameWithHoles) { // so all of the file is unknown
		variable := text.HoleNames(nameWithHoles)[0]
		return userdata.Document{Content: text.Hole("${" + variable + "}")}, true
	}

	t.report.Errorf(at, finding.FileUnreadable, "cannot read %s: %v", path, err).
		Hint("the path is relative to the folder of %s", t.File.Name)
	return userdata.Document{}, false
}
