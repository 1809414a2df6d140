package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// The lists of a NodeGroup that hold documents.
const (
	listBefore = "userData"
	listAfter  = "postBootstrap"
)

// batchType is the type of a script for Windows' cmd.exe.
const batchType = "batch"

// origin says what a document of the result was in the source.
type origin struct {
	what string
	line int
	// isMoved is false for a document that runs in the same way as before.
	isMoved bool
}

func isDocumentList(name string) bool { return name == listBefore || name == listAfter }

func (c *converter) list(name string) *[]userdata.Document {
	if name == listAfter {
		return &c.out.Config.PostBootstrap
	}
	return &c.out.Config.UserData
}

func (c *converter) add(list string, document userdata.Document, from origin) {
	documents := c.list(list)
	*documents = append(*documents, document)
	c.origins[list] = append(c.origins[list], from)
}

// liftDocuments puts the user's own documents and scripts into the result, in running order.
func (c *converter) liftDocuments() {
	pieces := inspect.Pieces(c.Node)

	var cloudConfig userdata.Document // waits for runcmd's turn, since its place among the files is runcmd's
	for _, rest := range c.Node.Rest {
		switch {
		case rest.ContentType != cloudinit.Config:
			c.add(listBefore, typed(rest.ContentType, rest.Content), origin{what: "the " + rest.ContentType + " settings"})
		case slices.ContainsFunc(pieces, staysInCloudConfig):
			cloudConfig = typed(rest.ContentType, rest.Content)
		default:
			if content := withoutCommands(rest.Content); content != "" {
				c.add(listBefore, typed(rest.ContentType, content), origin{what: "the cloud-config"})
			}
		}
	}

	for _, p := range pieces {
		if staysInCloudConfig(p) {
			c.add(listBefore, cloudConfig, origin{what: "the cloud-config", line: p.Line})
		} else {
			c.liftScript(p)
		}
	}
}

// staysInCloudConfig is true for a runcmd that need not become a script.
func staysInCloudConfig(p inspect.Piece) bool {
	return p.Type == cloudinit.Config && p.Stage == userdata.BeforeBootstrap && p.Obstacle == ""
}

func (c *converter) liftScript(p inspect.Piece) {
	from := origin{what: "the script " + p.Name, line: p.Line}
	if p.Split {
		from.what = fmt.Sprintf("what runs %s the bootstrap call in %s", p.Stage, p.Name)
	}

	to := c.toFamily()
	if why := whyNotPortable(p, to); why != "" {
		c.notPortable(p.Line, from.what, why, p.Content)
		return
	}

	list := listBefore
	if p.Stage == userdata.AfterBootstrap {
		list = listAfter
	}
	isRequired := p.Required || p.Gated

	switch {
	case p.BootstrapContainer && to.BootstrapContainers:
		c.add(list, userdata.Document{Content: p.Content, Required: isRequired, BootstrapContainer: true}, from)
	case p.Type == batchType:
		tag := powershell.Tag{Name: powershell.TagBatch, Body: "\n" + p.Content + "\n"}
		c.add(listBefore, userdata.Document{Content: tag.String()}, from)
	case p.Type == cloudinit.Config: // runcmd, after the bootstrap
		from.isMoved = true
		c.add(list, userdata.Document{Content: p.Content}, from)
	default:
		script := typed(p.Type, p.Content)
		script.Required = isRequired
		from.isMoved = p.Split || (list == listAfter && c.Group == nil)
		c.add(list, script, from)
		c.reportEffectsOfSplit(p, from.what)
	}
}

// whyNotPortable is "" for a script that a family can run.
func whyNotPortable(p inspect.Piece, to *family.Family) string {
	language := family.Shell
	if p.Type == powershell.TagPowerShell || p.Type == batchType {
		language = family.PowerShell
	}
	needsBottlerocket := strings.Contains(p.Content, "apiclient") || strings.Contains(p.Content, "/.bottlerocket")

	switch {
	case p.Obstacle != "":
		return p.Obstacle
	case p.BootstrapContainer && to.BootstrapContainers:
		return ""
	case p.BootstrapContainer && needsBottlerocket:
		return "it uses apiclient or /.bottlerocket, which only Bottlerocket has"
	case language == family.Shell && to.BootstrapContainers:
		return to.Name + " cannot run it on the host; if it works in a container, give it bootstrapContainer: true"
	case language != to.Language:
		return to.Name + " cannot run it"
	default:
		return ""
	}
}

// reportEffectsOfSplit says what changes for a piece once it is apart from the call of the bootstrap.
func (c *converter) reportEffectsOfSplit(p inspect.Piece, what string) {
	for _, lost := range p.Lost {
		c.notPortable(p.Line, "an effect of "+what, lost, "")
	}
	if p.Gated {
		c.Notef(c.at(p.Line), finding.ConvertMoved, "moved: %s is now required, as its failure kept the node from joining", what)
	}
}

// typed wraps content in a MIME archive if its first line does not tell its type.
func typed(mediaType, content string) userdata.Document {
	isCloudInitType := slices.Contains(cloudinit.Known(), mediaType) || cloudinit.IsPeriodic(mediaType)
	if !isCloudInitType || cloudinit.Sniff(content) == mediaType {
		return userdata.Document{Content: content}
	}

	part := &mime.Part{Headers: []mime.Header{{Name: "Content-Type", Value: mediaType}}, Body: content}
	return userdata.Document{Content: mime.Write([]*mime.Part{part})}
}

// withoutCommands is for a runcmd that has become a script. It is "" if nothing is left.
func withoutCommands(cloudConfig string) string {
	root := cloudinit.ReadConfig(new(finding.Report), finding.Place{}, cloudConfig)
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
