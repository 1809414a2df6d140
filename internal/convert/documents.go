package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/userdata"
)

// The lists of a NodeGroup that hold documents.
const (
	listBefore = "userData"
	listAfter  = "postBootstrap"
)

// piece says what a document of the result was in the source.
type piece struct {
	what  string
	line  int
	moved bool
}

func (c *converter) list(name string) *[]userdata.Document {
	if name == listAfter {
		return &c.out.Config.PostBootstrap
	}
	return &c.out.Config.UserData
}

func (c *converter) add(list, content string, p piece) {
	*c.list(list) = append(*c.list(list), userdata.Document{Content: content})
	c.pieces[list] = append(c.pieces[list], p)
}

// addRunnable is add for a script, with its options.
func (c *converter) addRunnable(list, content string, p inspect.Piece, origin piece) {
	c.add(list, content, origin)
	added := &(*c.list(list))[len(*c.list(list))-1]
	added.Required = p.Required || p.Gated
	added.BootstrapContainer = p.BootstrapContainer && family.Of(c.out.Config.Family).BootstrapContainers
}

func (c *converter) liftDocuments() {
	pieces := inspect.Pieces(c.Node)
	isCommands := func(p inspect.Piece) bool {
		return p.Type == cloudinit.Config && p.Stage == userdata.BeforeBootstrap && p.Obstacle == ""
	}
	var cloudConfig string // waits for runcmd's turn, since its place among the files is runcmd's
	for _, rest := range c.Node.Rest {
		switch {
		case rest.ContentType == cloudinit.Config && slices.ContainsFunc(pieces, isCommands):
			cloudConfig = typed(rest.ContentType, rest.Content)
		case rest.ContentType == cloudinit.Config:
			if content := withoutCommands(rest.Content); content != "" {
				c.add(listBefore, typed(rest.ContentType, content), piece{what: "the cloud-config"})
			}
		default:
			c.add(listBefore, typed(rest.ContentType, rest.Content), piece{what: "the " + rest.ContentType + " settings"})
		}
	}
	for _, p := range pieces {
		if isCommands(p) {
			c.add(listBefore, cloudConfig, piece{what: "the cloud-config", line: p.Line})
		} else {
			c.addScript(p)
		}
	}
}

func (c *converter) addScript(p inspect.Piece) {
	list, what := listBefore, "the script "+p.Name
	if p.Stage == userdata.AfterBootstrap {
		list = listAfter
	}
	if p.Split {
		what = fmt.Sprintf("what runs %s the bootstrap call in %s", p.Stage, p.Name)
	}
	to, language := family.Of(c.out.Config.Family), family.Shell
	if p.Type == powershell.TagPowerShell || p.Type == "batch" {
		language = family.PowerShell
	}
	switch {
	case p.Obstacle != "":
		c.notPortable(p.Line, what, p.Obstacle, p.Content)
	case p.BootstrapContainer && to.BootstrapContainers:
		c.addRunnable(list, p.Content, p, piece{what, p.Line, false})
	case p.BootstrapContainer && (strings.Contains(p.Content, "apiclient") || strings.Contains(p.Content, "/.bottlerocket")):
		c.notPortable(p.Line, what, "it uses what only Bottlerocket has", p.Content)
	case language == family.Shell && to.BootstrapContainers:
		c.notPortable(p.Line, what, to.Name+" cannot run it on the host; if it works in a container, give it bootstrapContainer: true",
			p.Content)
	case language != to.Language:
		c.notPortable(p.Line, what, to.Name+" cannot run it", p.Content)
	case p.Type == "batch":
		c.add(listBefore, powershell.Tag{Name: powershell.TagBatch, Body: "\n" + p.Content + "\n"}.String(), piece{what, p.Line, false})
	case p.Type == cloudinit.Config: // runcmd, after the bootstrap
		c.add(list, p.Content, piece{what, p.Line, true})
	default:
		c.addRunnable(list, typed(p.Type, p.Content), p, piece{what, p.Line, p.Split || (list == listAfter && c.Group == nil)})
		for _, lost := range p.Lost {
			c.notPortable(p.Line, "an effect of "+what, lost, "")
		}
		if p.Gated {
			c.Notef(c.at(p.Line), diag.ConvertMoved, "moved: %s is now required, as its failure kept the node from joining", what)
		}
	}
}

// typed wraps content in a MIME archive if its first line does not tell its type.
func typed(mediaType, content string) string {
	if cloudinit.Sniff(content) == mediaType || (!slices.Contains(cloudinit.Known(), mediaType) && !cloudinit.IsPeriodic(mediaType)) {
		return content
	}
	return mime.Write([]*mime.Part{{Headers: []mime.Header{{Name: "Content-Type", Value: mediaType}}, Body: content}})
}

// withoutCommands is for a runcmd that has become a script. It is "" if nothing is left.
func withoutCommands(cloudConfig string) string {
	root := cloudinit.ReadConfig(new(diag.Report), diag.Place{}, cloudConfig)
	if len(root.Get(cloudinit.RunCommands).Items()) == 0 {
		return cloudConfig
	}
	root.Delete(cloudinit.RunCommands)
	if len(root.Children) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("#cloud-config\n")
	root.YAML(&b)
	return b.String()
}

// dropWhatFails lets Render check the result: what it refuses is not portable.
func (c *converter) dropWhatFails() {
	for {
		trial := c.out.Config
		trial.AllowPlaceholders = true
		all := userdata.Validate(trial)
		if !slices.ContainsFunc(all, func(f userdata.Finding) bool { return f.Severity == userdata.Error && c.drop(f) }) {
			c.passOn(all)
			return
		}
	}
}

// drop takes the setting that a finding is about out of the result, if it can.
func (c *converter) drop(f userdata.Finding) bool {
	if len(f.Path) == 0 || f.Code == diag.MaxPodsAuto {
		return false
	}
	config, field, key := &c.out.Config, f.Path[0], ""
	if len(f.Path) > 1 {
		key = f.Path[1]
	}
	index, err := strconv.Atoi(key)
	var what, content string
	line := 0
	switch _, isKubeletField := config.Kubelet[key]; {
	case field == "instanceStore" && config.InstanceStore != "":
		what, content, config.InstanceStore = "the instance store", string(config.InstanceStore), ""
	case slices.Contains([]string{"proxy", "trustedCAs", "registryMirrors", "metadataLabels"}, field):
		what, content = "the setting "+field, c.dropSetup(field, key)
	case field == "labels" && key != "":
		what, content = "a label", key+"="+config.Labels[key]
		delete(config.Labels, key)
	case field == "kubelet" && isKubeletField:
		what, content = "a kubelet field", c.dropKubeletField(f.Path[1:])
	case err != nil:
		return false
	case field == listBefore || field == listAfter:
		pieces := c.pieces[field]
		p := take(&pieces, index)
		what, line, content, c.pieces[field] = p.what, p.line, take(c.list(field), index).Content, pieces
	case field == "taints":
		what, content = "a taint", take(&config.Taints, index).String()
	case field == "kubeletFlags":
		what, content = "a kubelet flag", take(&config.KubeletFlags, index)
	case field == "bootstrapArgs":
		what, content = "an argument of the bootstrap", take(&config.BootstrapArgs, index)
	default:
		return false
	}
	c.notPortable(line, what, f.Message, content)
	return true
}

func (c *converter) dropSetup(field, key string) (shown string) {
	switch config := &c.out.Config; {
	case field == "proxy":
		shown, config.Proxy = asYAML(config.Proxy), userdata.Proxy{}
	case field == "trustedCAs":
		shown, config.TrustedCAs = strings.Join(c.Node.TrustedCAs, ""), nil
	case field == "metadataLabels":
		shown, config.MetadataLabels = asYAML(config.MetadataLabels), nil
	case key == "":
		shown, config.RegistryMirrors = asYAML(config.RegistryMirrors), nil
	default:
		shown = asYAML(lo.PickByKeys(config.RegistryMirrors, []string{key}))
		delete(config.RegistryMirrors, key)
	}
	return shown
}

// dropKubeletField removes only the value at fault, and leaves the others of its map.
func (c *converter) dropKubeletField(path []string) (shown string) {
	fields, _ := tree.FromValue(map[string]any(c.out.Config.Kubelet)) // they were read from text
	for fields.Get(path...) == nil {
		path = path[:len(path)-1]
	}
	shown = strings.Join(path, ".") + ": " + fields.Get(path...).Inline()
	fields.Delete(path...)
	c.out.Config.Kubelet, _ = fields.Value().(map[string]any)
	return shown
}

// take removes an item from a list, and returns it.
func take[T any](list *[]T, index int) T {
	item := (*list)[index]
	*list = slices.Delete(*list, index, index+1)
	return item
}

// passOn reports what is left to say of the result.
func (c *converter) passOn(all userdata.Findings) {
	for _, f := range all {
		line := 0
		if len(f.Path) == 2 && (f.Path[0] == listBefore || f.Path[0] == listAfter) {
			index, _ := strconv.Atoi(f.Path[1])
			if p := c.pieces[f.Path[0]][index]; p.line > 0 {
				line = c.lineOf(f.Excerpt, p.line)
			}
		}
		switch {
		case f.Code == diag.AL2Path || (f.Code == diag.KubeletDropIn && c.out.Config.Family != c.Node.Family):
			c.notPortable(line, "a line that is still in "+diag.PathString(f.Path), f.Message+"; "+f.Hint, f.Excerpt)
		case f.Code == diag.ClusterPlaceholder || f.Code == diag.MaxPodsAuto || f.Severity == userdata.Note:
		case f.Severity == userdata.Error && f.Code != diag.ClusterIncomplete:
			c.notPortable(line, diag.PathString(f.Path), f.Message, "")
		case !slices.ContainsFunc(c.Findings, func(p *diag.Finding) bool { return strings.HasSuffix(p.Message, f.Message) }):
			c.Warnf(c.at(line), f.Code, "in the result: %s", f.Message).Remedy = f.Hint
		}
	}
}

// lineOf finds a line of a piece in the source, or else gives the piece's first.
func (c *converter) lineOf(excerpt string, from int) int {
	lines := strings.Split(c.Node.Text, "\n")
	for i := from - 1; i < len(lines) && excerpt != ""; i++ {
		if strings.TrimSuffix(lines[i], "\r") == excerpt {
			return i + 1
		}
	}
	return from
}

// account says where each piece has gone.
func (c *converter) account() {
	config := c.out.Config
	var lifted []string
	for _, setting := range []struct {
		name string
		set  bool
	}{
		{"cluster", config.Cluster.Name != ""}, {"target", config.Target != ""}, {"labels", len(config.Labels) > 0},
		{"taints", len(config.Taints) > 0},
		{"kubelet", len(config.Kubelet) > 0}, {"kubeletFlags", len(config.KubeletFlags) > 0},
		{"bootstrapArgs", len(config.BootstrapArgs) > 0}, {"instanceStore", config.InstanceStore != ""},
		{"proxy", config.Proxy.HTTPS != ""}, {"trustedCAs", len(config.TrustedCAs) > 0},
		{"registryMirrors", len(config.RegistryMirrors) > 0}, {"metadataLabels", len(config.MetadataLabels) > 0},
	} {
		if setting.set {
			lifted = append(lifted, setting.name)
		}
	}
	if len(lifted) > 0 && c.Group == nil {
		c.Notef(c.at(0), diag.ConvertMoved, "moved: the bootstrap's settings, to %s", strings.Join(lifted, ", "))
	} else if len(lifted) > 0 {
		c.Notef(c.at(0), diag.ConvertKept, "kept: %s", strings.Join(lifted, ", "))
	}
	for _, list := range []string{listBefore, listAfter} {
		for i, p := range c.pieces[list] {
			if p.moved && list == listAfter {
				c.Notef(c.at(p.line), diag.ConvertMoved, "moved: %s, to %s", p.what, diag.Item(list, i))
			} else {
				c.Notef(c.at(p.line), diag.ConvertKept, "kept: %s, as %s", p.what, diag.Item(list, i))
			}
		}
	}
}
