package convert

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Reload reads the input again, with other contents for some of its files.
type Reload func(contents map[string]string) (nodegroup.Input, error)

// location is a line of a file, or with line 0 all of it.
type location struct {
	file string
	line int
}

func (l location) place() finding.Place {
	return finding.Place{Source: &finding.Source{Name: l.file}, Line: l.line}
}

// owner is a manifest that decides a family: an EC2NodeClass or a NodeGroup.
type owner struct {
	location
	// groups are the positions in the input of those that it serves.
	groups []int
	// movesSettings is set once it is clear that changing the family is not enough.
	movesSettings bool
	// findings are those of the last attempt.
	findings userdata.Findings
}

func (o *owner) hasFailed() bool { return o.findings.Err() != nil }

type rewriter struct {
	input  nodegroup.Input
	to     *family.Family
	reload Reload
	owners []*owner
	// originals are the owners' files.
	originals map[string]string
}

// Rewrite works out the least edits that change the family of the groups that answer to name, and of
// all that share a class with them. It checks the result against the input. After an error there are no edits.
func Rewrite(input nodegroup.Input, name string, to userdata.Family, reload Reload) ([]Edit, userdata.Findings, error) {
	rw := &rewriter{input: input, to: family.Of(to), reload: reload, originals: map[string]string{}}
	all := slices.Concat(input.Pick(name).Findings, rw.findOwners(name))
	if all.Err() != nil {
		return nil, all, nil
	}

	contents, err := rw.editOwners()
	for _, o := range rw.owners {
		all = append(all, o.findings...)
	}
	if err != nil || all.Err() != nil {
		return nil, all, err
	}

	var edits []Edit
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		edits = append(edits, Edit{Path: path, Before: rw.originals[path], After: contents[path]})
	}
	return edits, all, nil
}

func locationOfOwner(g *nodegroup.Group) location {
	if g.IsKarpenters() {
		file, line := g.ClassPlace()
		return location{file: file, line: line}
	}
	return location{file: g.File, line: g.Line()}
}

// findOwners lists the manifests to edit, and reads their files.
func (rw *rewriter) findOwners(name string) userdata.Findings {
	// An entry goes once its owner is listed.
	groupsByOwner := map[location][]int{}
	for i, g := range rw.input.Groups {
		at := locationOfOwner(g)
		groupsByOwner[at] = append(groupsByOwner[at], i)
	}

	var r finding.Report
	var renderErrors userdata.Findings
	for _, g := range rw.input.Groups {
		at := locationOfOwner(g)
		isWanted := g.AnswersTo(name) && family.Of(g.Config.Family) != rw.to
		if !isWanted || groupsByOwner[at] == nil {
			continue
		}
		if !rw.checkEditable(&r, g, name != "") {
			continue
		}
		if rendered := inspect.Render(inspect.WithoutAutoMaxPods(g)); rendered.Findings.Err() != nil {
			renderErrors = append(renderErrors, rendered.Findings...)
			continue
		}

		rw.owners = append(rw.owners, &owner{location: at, groups: groupsByOwner[at]})
		delete(groupsByOwner, at)
		rw.read(&r, at.file)
	}
	return append(renderErrors, present.Findings(&r)...)
}

// checkEditable reports a group that is left as it is. isNamed says that the user has asked for this very one.
func (rw *rewriter) checkEditable(r *finding.Report, g *nodegroup.Group, isNamed bool) bool {
	at := location{file: g.File}.place()

	if g.File == "" || belongsToAnotherTool(g) {
		severity := finding.Warning
		if isNamed {
			severity = finding.Error
		}
		r.Add(severity, at, finding.KindUnsupported, "%s is left as it is: udgen edits only EC2NodeClass and NodeGroup files", g.Name).
			Hint("edit it by hand")
		return false
	}

	system := family.Of(g.Config.Family).OS
	runsOtherSystem := system != "" && system != rw.to.OS
	if runsOtherSystem && !isNamed {
		r.Notef(at, finding.ConvertKept, "kept: %s, which runs %s", g.Name, system).Hint("to convert it too, pick it with --name")
		return false
	}
	return true
}

// belongsToAnotherTool is true for a group of eksctl's or Terraform's, which udgen will not launch either.
func belongsToAnotherTool(g *nodegroup.Group) bool {
	_, found := g.Request()
	return slices.ContainsFunc(found, func(f userdata.Finding) bool { return f.Code == finding.KindUnsupported })
}

func (rw *rewriter) read(r *finding.Report, path string) {
	if lo.HasKey(rw.originals, path) {
		return
	}

	content, err := files.Read(path, nil, tree.MaxFile)
	rw.originals[path] = content

	at := location{file: path}.place()
	endsLinesInCR := strings.Count(text.Decode(content), "\n") != strings.Count(content, "\n")
	switch {
	case err != nil:
		r.Errorf(at, finding.FileUnreadable, "cannot read this again to edit it: %v", err).Hint("name a file, not a pipe")
	case !utf8.ValidString(content) || endsLinesInCR:
		r.Errorf(at, finding.Encoding, "udgen edits only UTF-8 whose lines end in LF or CRLF").
			Hint("save it as UTF-8 with LF, and run again")
	}
}

// editOwners changes only the family and the image at first. Where that fails, it tries again and moves the settings too.
func (rw *rewriter) editOwners() (contents map[string]string, err error) {
	contents, err = rw.attempt()
	if err != nil || !slices.ContainsFunc(rw.owners, (*owner).hasFailed) {
		return contents, err
	}

	for _, o := range rw.owners {
		o.movesSettings = o.hasFailed()
	}
	return rw.attempt()
}

// attempt edits every owner in memory, and gives each the findings of that.
func (rw *rewriter) attempt() (contents map[string]string, err error) {
	contents = map[string]string{}
	meant := map[string]intents{}
	ownersByFile := lo.GroupBy(rw.owners, func(o *owner) string { return o.file })
	for path, owners := range ownersByFile {
		contents[path], meant[path] = rw.editFile(path, owners)
	}

	after, err := rw.reload(contents)
	if err != nil || len(rw.owners) == 0 {
		return contents, err
	}
	rw.check(after)

	for path, owners := range ownersByFile {
		if !slices.ContainsFunc(owners, (*owner).hasFailed) {
			strays := meant[path].checkFile(path, rw.originals[path], contents[path])
			owners[0].findings = append(owners[0].findings, strays...)
		}
	}
	return contents, nil
}

func (rw *rewriter) editFile(path string, owners []*owner) (content string, meant intents) {
	file := manifest.Parse(path, rw.originals[path])
	rootsByLine := lo.GroupBy(file.Documents, func(root *tree.Node) int { return int(root.Line) })

	e := newEditor(rw.originals[path])
	meant = intents{}
	for _, o := range owners {
		roots := rootsByLine[o.line]
		if len(roots) != 1 {
			o.findings = refusalAt(o.location, "udgen edits only a document that starts on a line of its own", byHand)
			continue
		}

		edit := &manifestEdit{editor: e, file: file, root: roots[0], group: rw.input.Groups[o.groups[0]], to: rw.to}
		o.findings = edit.change(o.movesSettings)
		meant[positionOf(edit.root)] = &edit.meant
	}
	return e.String(), meant
}
