package secret

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
)

// commandLists are the keys of cloud-config whose strings a shell runs.
var commandLists = set("runcmd bootcmd")

// data reads a map or a list of YAML, JSON or TOML.
func (f *finder) data(parent literal.Node) {
	f.relatedEntries(parent)

	var items []literal.Text
	for _, child := range parent.Children {
		switch {
		case child.Children != nil:
			f.data(child)
		case child.Key != "":
			f.assignment(child.Key, child.Text)
		case lo.HasKey(commandLists, parent.Key):
			f.nested(child.Text, f.shell)
		default:
			f.named(parent.Key, child.Text)
			items = append(items, child.Text)
		}
	}
	f.command(items, literal.Text{}) // a list of strings may be a command with its arguments
}

// relatedEntries reads the entries of a map of which one says what another is.
func (f *finder) relatedEntries(parent literal.Node) {
	if name := parent.Get("name").Value; name != "" { // as in a container's env
		f.named(name, parent.Get("value"))
	}
	if file := parent.Get("path").Value; file != "" { // as in write_files
		f.fileContent(file, parent.Get("content"))
	}

	isKubernetesSecret := parent.Get("kind").Value == "Secret"
	for _, child := range parent.Children {
		switch {
		case parent.Key == "chpasswd" && child.Key == "list":
			for _, lines := range append(textsOf(child), child.Text) {
				f.userPasswordLines(lines)
			}
		case isKubernetesSecret && strings.HasSuffix(strings.ToLower(child.Key), "data") && child.Key != "metadata":
			for _, value := range textsOf(child) {
				f.report(value, "a value of a Kubernetes Secret")
			}
		}
	}
}

func textsOf(parent literal.Node) []literal.Text {
	return lo.Map(parent.Children, func(child literal.Node, _ int) literal.Text { return child.Text })
}
