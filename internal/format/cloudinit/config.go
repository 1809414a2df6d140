package cloudinit

import (
	"cmp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/schema"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

const (
	bootCommands = "bootcmd"
	writeFiles   = "write_files"
	finalModules = "cloud_final_modules"
)

// crashingShapes are the values at which a module of cloud-init stops, and so runs or writes nothing more.
var crashingShapes = sync.OnceValue(func() tree.Fields {
	commands := tree.ListOf(tree.Of(tree.String, tree.List))
	file := tree.Of(tree.Map)
	file.Valid = tree.Must("a file whose path and content are strings", isWritable)

	return tree.Fields{
		RunCommands:  commands,
		bootCommands: commands,
		writeFiles:   tree.ListOf(file),
		"packages":   tree.Of(tree.List, tree.String),
		finalModules: tree.Of(tree.List),
	}
})

func isWritable(file *tree.Node) bool {
	path, content := file.Get("path"), file.Get("content")
	hasPath := path.Is(tree.String) || (path == nil && file.MayHaveMore())
	return hasPath && (content.IsEmpty() || content.Is(tree.String))
}

// LooksLikeConfig reports whether text with no marker starts with a cloud-config key.
func LooksLikeConfig(body string) bool {
	key, rest, hasColon := strings.Cut(text.FirstCode(body), ":")
	isEntry := hasColon && (rest == "" || rest[0] == ' ')
	return isEntry && text.IsMadeOf(key, "-_") && configSchema().Properties[key] != nil
}

// ReadConfig parses and checks a cloud-config. It returns nil if there is
// nothing that cloud-init could use.
func ReadConfig(r *finding.Report, at finding.Place, body string) *tree.Node {
	documents, ok := tree.ParseYAML(r, at, body, tree.Dialect{YAML11: true, LastKeyWins: true})
	if !ok || len(documents) == 0 {
		return nil
	}

	root := documents[0].AsMap()
	if len(documents) > 1 || !root.Is(tree.Map) {
		culprit := documents[min(1, len(documents)-1)]
		r.Errorf(culprit.In(at), finding.CloudConfigInvalid, "a cloud-config must be one YAML map, or cloud-init skips all of it").
			Hint("give each document a file of its own, starting with #cloud-config")
		return nil
	}

	for _, entry := range root.Children {
		checkEntry(r, at, entry)
	}
	if text.HasHole(body) {
		reportHoles(r, at, root)
	}
	checkFinalModules(r, at, root.Get(finalModules))
	checkEffects(r, at, root)
	return root
}

// checkEntry gives errors for what makes cloud-init stop. Of anything else that its schema refuses, cloud-init only warns.
func checkEntry(r *finding.Report, at finding.Place, entry *tree.Node) {
	crashes := r.Within(finding.Context{})
	checker := tree.Checker{
		Report:  crashes,
		Place:   func(n *tree.Node) finding.Place { return n.In(at) },
		Invalid: finding.CloudConfigInvalid,
	}
	checker.Check(entry.Key, entry, crashingShapes()[entry.Key])
	if crashes.Failed() {
		return
	}

	result := configSchema().JudgeEntry(entry.Key, entry)
	for _, violation := range result.Violations {
		warnOfViolation(r, violation.Node.In(at), violation)
	}
	result.ReportHoles(r, at)
}

func warnOfViolation(r *finding.Report, at finding.Place, v schema.Violation) {
	mode, isNumber := v.Node.Integer()
	isMode := isNumber && v.Node.Key == "permissions"

	switch {
	case v.IsUnknown:
		r.Warnf(at, finding.CloudConfigUnknown, "%s: cloud-init ignores what it does not know", v.Message).Hint("%s", v.Hint)
	case !isMode:
		r.Warnf(at, finding.CloudConfigInvalid, "cloud-init's schema validation fails: %s", v.Message).Hint("%s", v.Hint)
	case !strings.HasPrefix(v.Node.Text, "0"): // with the zero it is octal, and means what it says
		r.Warnf(at, finding.CloudConfigInvalid, "permissions: %s is a decimal number, and gives the file the mode %#o", v.Node.Text, mode).
			Hint("write '0%s', in quotes", v.Node.Text)
	}
}

// reportHoles is for those that the schema does not see. A gap among commands is part of a script.
func reportHoles(r *finding.Report, at finding.Place, root *tree.Node) {
	for _, entry := range root.Children {
		switch entry.Key {
		case RunCommands, bootCommands:
		case mergeHow, mergeType:
			r.Unchecked(entry.In(at), entry.Inline())
		default:
			entry.ReportGaps(r, at)
		}
	}
}

func checkFinalModules(r *finding.Report, at finding.Place, modules *tree.Node) {
	if !modules.Is(tree.List) {
		return
	}

	names := strings.ReplaceAll(modules.Inline(), "_", "-")
	if strings.Contains(names, "scripts-user") || r.Unchecked(modules.In(at), names) {
		return
	}
	if !modules.MayHaveMore() {
		r.Warnf(modules.In(at), finding.BootstrapUnreachable,
			"cloud_final_modules replaces the image's list and lacks scripts-user, so no script runs").
			Hint("add scripts-user to the list")
	}
}

// checkEffects warns of valid settings that do harm, or nothing, on an EKS node.
func checkEffects(r *finding.Report, at finding.Place, root *tree.Node) {
	if disables := root.Get("disable_ec2_metadata"); disables.Value() == true {
		r.Warnf(disables.In(at), finding.BootstrapUnreachable,
			"disable_ec2_metadata blocks the metadata service, which the bootstrap and kubelet need").
			Hint("remove it; to keep pods from the service, set the hop limit to 1")
	}

	if certificates := cmp.Or(root.Get("ca_certs"), root.Get("ca-certs")); certificates != nil {
		r.Warnf(certificates.In(at), finding.PartIgnored,
			"cloud-init probably skips %s, as that module does not list Amazon Linux", certificates.Key).
			Hint("write the certificate to /etc/pki/ca-trust/source/anchors, and run update-ca-trust")
	}
}
