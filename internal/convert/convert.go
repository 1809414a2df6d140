// Package convert turns user data into a NodeGroup, for the same family or
// another, and accounts for every piece of it.
package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Source is what to convert.
type Source struct {
	Node userdata.Node
	// Name is the file that Node was read from, for findings.
	Name string
	// Group is set if Node is a group's rendered user data. It supplies what
	// user data does not hold.
	Group *nodegroup.Group
	// Cluster supplies the details that Node lacks.
	Cluster userdata.Cluster
}

// FromGroup makes a Source of an input's one group, and returns the input's findings.
func FromGroup(input nodegroup.Input) (Source, userdata.Findings, error) {
	group, err := input.Only()
	if err != nil {
		return Source{}, nil, err
	}
	node, found := inspect.Group(inspect.WithoutAutoMaxPods(group)) // maxPods: auto is carried over as it is
	if all := slices.Concat(input.Findings, found); all.Err() != nil {
		return Source{}, nil, all
	}
	return Source{Node: node, Name: group.File, Group: group, Cluster: group.Config.Cluster},
		slices.Concat(input.Findings, group.LeftBehind()), nil
}

// Result is a NodeGroup document. What is not portable is a comment in it, and
// an error among the findings.
type Result struct {
	Document []byte
	Findings userdata.Findings
}

type converter struct {
	Source
	diag.Report
	from     diag.Place
	out      nodegroup.Group
	comments []string
	// pieces says, for each document of a list, what it was.
	pieces map[string][]piece
}

// Convert writes the group. An empty family keeps the source's.
func Convert(source Source, name string, to userdata.Family) (Result, error) {
	c := newConverter(source)
	if err := c.convert(name, to); err != nil {
		return Result{}, err
	}
	document, err := c.out.Encode()
	return Result{append(document, strings.Join(c.comments, "")...), findings.Of(&c.Report)}, err
}

func newConverter(source Source) *converter {
	return &converter{Source: source, from: diag.Start(&diag.Source{Name: source.Name}), pieces: map[string][]piece{}}
}

func (c *converter) convert(name string, to userdata.Family) error {
	source, own := c.Source, c.Node.Family
	if source.Group != nil {
		own, name = source.Group.Config.Family, source.Group.Name
	}
	c.out.Name, c.out.Config.Family = name, cmp.Or(to, own)
	switch {
	case !family.Of(c.out.Config.Family).PassesThrough():
		c.keepSourceFindings()
		c.liftSettings()
		c.liftDocuments()
		c.restoreGroup(own)
		c.dropWhatFails()
		c.account()
	case to == "" && source.Group == nil:
		return findings.Refuse(c.at(0), diag.FamilyInvalid, "name one with --to", "nothing in this user data shows its family")
	case family.Of(own).PassesThrough() && source.Group != nil:
		c.out.Config, c.out.Launch = source.Group.Config, source.Group.Launch
	default:
		c.out.Config.UserData = []userdata.Document{{Content: source.Node.Text}}
	}
	return nil
}

// at is a line of the source. A group's rendered text is no file, so it has none.
func (c *converter) at(line int) diag.Place {
	if c.Group != nil {
		line = 0
	}
	return diag.Place{Source: c.from.Source, Line: line}
}

// notPortable reports a piece, and keeps it in sight as a comment.
func (c *converter) notPortable(line int, what, why, content string) {
	c.Errorf(c.at(line), diag.ConvertNotPortable, "not portable: %s: %s", what, why).
		Hint("it is a comment at the end of the output: carry it over by hand, or drop it")
	c.comments = append(c.comments, "\n# Not portable: "+inComment(what+": "+why)+"\n")
	for line := range strings.Lines(content) {
		c.comments = append(c.comments, strings.TrimRight("#   "+inComment(strings.TrimRight(line, "\r\n")), " ")+"\n")
	}
}

// yamlBreaks are the characters that end a line, or a document, in YAML only.
var yamlBreaks = strings.NewReplacer("\u2028", " ", "\u2029", " ", text.BOM, "")

func inComment(s string) string { return yamlBreaks.Replace(findings.Printable(s)) }

// keepSourceFindings carries over what the source's node would have ignored or lost.
func (c *converter) keepSourceFindings() {
	lost := []string{diag.BootstrapArg, diag.NodeConfigLost, diag.PartIgnored, diag.SettingHidden, diag.MIMEInvalid, diag.Syntax,
		diag.KubeletFlagInvalid, diag.PowerShellInvalid, diag.FormatWrong, diag.Encoding, diag.CloudConfigInvalid, diag.NodeConfigInvalid,
		diag.TaintInvalid, diag.KubeletInvalid}
	for _, f := range c.Node.Findings {
		switch {
		case c.Group != nil || f.Severity == userdata.Note || f.Code == diag.BootstrapMissing:
		case slices.Contains(lost, f.Code) && (f.Severity == userdata.Error || f.Code == diag.NodeConfigLost || f.Code == diag.PartIgnored):
			c.notPortable(f.Line, "an error in the source", f.Message, f.Excerpt)
		default:
			c.Warnf(c.at(f.Line), f.Code, "in the source: %s", f.Message).Remedy = f.Hint
		}
	}
}
