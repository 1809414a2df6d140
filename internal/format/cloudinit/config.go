package cloudinit

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/unknown"
)

// crashingShapes are the values at which a module of cloud-init stops, and so runs or writes nothing more.
var crashingShapes = sync.OnceValue(func() tree.Fields {
	commands := tree.ListOf(tree.Of(tree.String, tree.List))
	file := &tree.Shape{Kinds: []tree.Kind{tree.Map}, Valid: func(n *tree.Node) string {
		content := n.Get("content")
		if !n.Get("path").Is(tree.String) || (!content.IsEmpty() && !content.Is(tree.String)) {
			return "a file whose path and content are strings"
		}
		return ""
	}}
	return tree.Fields{
		RunCommands: commands, "bootcmd": commands, "write_files": tree.ListOf(file),
		"packages": tree.Of(tree.List, tree.String), "cloud_final_modules": tree.Of(tree.List),
	}
})

// LooksLikeConfig reports whether text with no marker starts with a cloud-config key.
func LooksLikeConfig(body string) bool {
	key, rest, found := strings.Cut(text.FirstCode(body), ":")
	return found && text.IsMadeOf(key, "-_") && (rest == "" || rest[0] == ' ') && configSchema().Properties[key] != nil
}

// ReadConfig parses and checks a cloud-config. It returns nil if there is
// nothing that cloud-init could use.
func ReadConfig(r *diag.Report, at diag.Place, body string) *tree.Node {
	documents, ok := tree.ParseYAML(r, at, body, tree.Dialect{YAML11: true, LastKeyWins: true})
	if !ok || len(documents) == 0 {
		return nil
	}
	root := documents[0]
	if len(documents) > 1 || root.Kind != tree.Map {
		r.Errorf(documents[min(1, len(documents)-1)].In(at), diag.CloudConfigInvalid,
			"a cloud-config must be one YAML map, or cloud-init skips all of it").
			Hint("give each document a file of its own, starting with #cloud-config")
		return nil
	}
	for _, entry := range root.Children {
		checkEntry(r, at, entry)
	}
	checkEffects(r, at, root)
	return root
}

// checkEntry gives errors for what makes cloud-init stop. Of anything else that its schema refuses, cloud-init only warns.
func checkEntry(r *diag.Report, at diag.Place, entry *tree.Node) {
	before := len(r.Findings)
	checker := tree.Checker{Report: r, Place: func(n *tree.Node) diag.Place { return n.In(at) }, Invalid: diag.CloudConfigInvalid}
	checker.Check(entry.Key, entry, crashingShapes()[entry.Key])
	if len(r.Findings) > before {
		return
	}
	for _, v := range configSchema().CheckEntry(entry.Key, entry) {
		mode, isNumber := v.Node.Integer()
		switch {
		case v.IsUnknown:
			r.Warnf(v.Node.In(at), diag.CloudConfigUnknown, "%s: cloud-init ignores what it does not know", v.Message).Hint("%s", v.Hint)
		case v.Node.Key != "permissions" || !isNumber:
			r.Warnf(v.Node.In(at), diag.CloudConfigInvalid, "cloud-init's schema refuses this: %s", v.Message).Hint("%s", v.Hint)
		case !strings.HasPrefix(v.Node.Text, "0"): // with the zero it is octal, and means what it says
			r.Warnf(v.Node.In(at), diag.CloudConfigInvalid, "permissions: %s is a decimal number, and gives the file the mode %#o",
				v.Node.Text, mode).
				Hint("write '0%s', in quotes", v.Node.Text)
		}
	}
}

// checkEffects warns of valid settings that do harm, or nothing, on an EKS node.
func checkEffects(r *diag.Report, at diag.Place, root *tree.Node) {
	modules := root.Get("cloud_final_modules")
	if modules.Is(tree.List) && !strings.Contains(strings.ReplaceAll(modules.Inline(), "_", "-"), "scripts-user") {
		r.Warnf(modules.In(at), diag.BootstrapUnreachable,
			"cloud_final_modules replaces the image's list and lacks scripts-user, so no script runs").
			Hint("add scripts-user to the list")
	}
	if disables := root.Get("disable_ec2_metadata"); disables.Value() == true {
		r.Warnf(disables.In(at), diag.BootstrapUnreachable,
			"disable_ec2_metadata blocks the metadata service, which the bootstrap and kubelet need").
			Hint("remove it; to keep pods from the service, set the hop limit to 1")
	}
	if certificates := cmp.Or(root.Get("ca_certs"), root.Get("ca-certs")); certificates != nil {
		r.Warnf(certificates.In(at), diag.PartIgnored, "cloud-init probably skips %s, as that module does not list Amazon Linux",
			certificates.Key).
			Hint("write the certificate to /etc/pki/ca-trust/source/anchors, and run update-ca-trust")
	}
}

// WrittenFiles lists the files of write_files.
func WrittenFiles(config *tree.Node, at diag.Place) []shell.File {
	var files []shell.File
	for _, item := range config.Get("write_files").Items() {
		content, encoding := item.Get("content"), item.Get("encoding").String()
		file := shell.File{Path: item.Get("path").String(), Content: content.String(), At: content.In(item.In(at)).Pin()}
		switch {
		case encoding == "b64" || encoding == "base64":
			file.Content, _ = packing.FromBase64(file.Content)
		case encoding != "" && encoding != "text/plain", item.Get("append").Value() == true:
			file.Content = unknown.Marker
		case content != nil && content.Style == tree.Literal:
			file.At = at.At(int(content.ValueLine)+1, 0)
		}
		files = append(files, file)
	}
	return files
}

// CommandScript is the script that cloud-init makes of runcmd or bootcmd, and
// for each of its lines the command that it came from.
func CommandScript(commands *tree.Node) (script string, origins []*tree.Node) {
	var b strings.Builder
	b.WriteString("#!/bin/sh\n")
	origins = []*tree.Node{commands}
	for _, command := range commands.Items() {
		start := b.Len()
		for i, word := range command.Items() {
			if i > 0 {
				b.WriteByte(' ')
			}
			b.WriteString(shell.Quote(word.String()))
		}
		b.WriteString(command.String() + "\n")
		origins = append(origins, slices.Repeat([]*tree.Node{command}, strings.Count(b.String()[start:], "\n"))...)
	}
	return b.String(), origins
}
