package convert

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/diff"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Edit is one of the user's files, as it is and as it would be.
type Edit struct{ Path, Before, After string }

// Reload reads the input again, with other contents for some of its files.
type Reload func(contents map[string]string) (nodegroup.Input, error)

// owner is a document that decides a family: an EC2NodeClass or a NodeGroup.
type owner struct {
	file string
	line int
	// groups are the positions in the input of those that it serves.
	groups []int
	// movesSettings is set once it is clear that changing the family is not enough.
	movesSettings bool
	findings      userdata.Findings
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
	contents, err := rw.attempt()
	for _, o := range rw.owners {
		o.movesSettings = o.hasFailed()
	}
	if err == nil && slices.ContainsFunc(rw.owners, func(o *owner) bool { return o.movesSettings }) {
		contents, err = rw.attempt()
	}
	for _, o := range rw.owners {
		all = append(all, o.findings...)
	}
	if err != nil || all.Err() != nil {
		return nil, all, err
	}
	return lo.Map(slices.Sorted(maps.Keys(contents)), func(path string, _ int) Edit {
		return Edit{path, rw.originals[path], contents[path]}
	}), all, nil
}

func placeOfOwner(g *nodegroup.Group) (file string, line int) {
	if g.IsKarpenters() {
		return g.ClassPlace()
	}
	return g.File, g.Line()
}

func (rw *rewriter) findOwners(name string) (all userdata.Findings) {
	var r diag.Report
	byPlace := lo.GroupBy(lo.Range(len(rw.input.Groups)), func(i int) lo.Tuple2[string, int] {
		return lo.T2(placeOfOwner(rw.input.Groups[i]))
	})
	for _, g := range rw.input.Groups {
		file, line := placeOfOwner(g)
		at, own, groups := diag.Place{Source: &diag.Source{Name: g.File}}, family.Of(g.Config.Family), byPlace[lo.T2(file, line)]
		if !g.AnswersTo(name) || own == rw.to || groups == nil {
			continue
		}
		_, isForeign := g.Request()
		rendered := inspect.Render(inspect.WithoutAutoMaxPods(g)).Findings
		switch {
		case slices.ContainsFunc(isForeign, func(f userdata.Finding) bool { return f.Code == diag.KindUnsupported }) || g.File == "":
			r.Add(lo.Ternary(name == "", diag.Warning, diag.Error), at, diag.KindUnsupported,
				"%s is left as it is: udgen edits only Karpenter's kinds and NodeGroups", g.Name).Hint("edit it by hand")
		case name == "" && own.OS != "" && own.OS != rw.to.OS:
			r.Notef(at, diag.ConvertKept, "kept: %s, which runs %s", g.Name, own.OS).Hint("to convert it too, pick it with --name")
		case rendered.Err() != nil:
			all = append(all, rendered...)
		default:
			delete(byPlace, lo.T2(file, line))
			rw.owners = append(rw.owners, &owner{file: file, line: line, groups: groups})
			rw.read(&r, file)
		}
	}
	return append(all, findings.Of(&r)...)
}

func (rw *rewriter) read(r *diag.Report, path string) {
	if lo.HasKey(rw.originals, path) {
		return
	}
	content, err := files.Read(path, nil, tree.MaxFile)
	switch at := (diag.Place{Source: &diag.Source{Name: path}}); {
	case err != nil:
		r.Errorf(at, diag.FileUnreadable, "cannot read this again to edit it: %v", err).Hint("name a file, not a pipe")
	case !utf8.ValidString(content) || strings.Count(text.Decode(content), "\n") != strings.Count(content, "\n"):
		r.Errorf(at, diag.Encoding, "udgen edits only UTF-8 whose lines end in LF or CRLF").Hint("save it as UTF-8 with LF, and run again")
	}
	rw.originals[path] = content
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
			owners[0].findings = append(owners[0].findings, meant[path].checkFile(path, rw.originals[path], contents[path])...)
		}
	}
	return contents, nil
}

func (rw *rewriter) editFile(path string, owners []*owner) (content string, meant intents) {
	file, e := manifest.Parse(path, rw.originals[path]), newEditor(rw.originals[path])
	rootsByLine := lo.GroupBy(file.Documents, func(root *tree.Node) int { return int(root.Line) })

	meant = intents{}
	for _, o := range owners {
		roots := rootsByLine[o.line]
		if len(roots) != 1 {
			o.findings = nil
			o.refuse("udgen edits only a document that starts on a line of its own")
			continue
		}
		d := &document{editor: e, file: file, root: roots[0], group: rw.input.Groups[o.groups[0]], to: rw.to}
		o.findings = d.change(o.movesSettings)
		meant[positionOf(d.root)] = &d.meant
	}
	return e.String(), meant
}

// Patch is the edits as a diff that git apply and patch -p1 take.
func Patch(edits []Edit) string {
	return strings.Join(lo.Map(edits, func(e Edit, _ int) string {
		path := filepath.Clean(e.Path)
		if folder, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
			relative, _ := filepath.Rel(folder, path)
			path = cmp.Or(relative, path)
		}
		return diff.Unified(filepath.ToSlash(path), e.Before, e.After)
	}), "")
}

// Write saves the edits. It writes every file before it moves any into place.
func Write(edits []Edit) error {
	var all []files.Staged
	for _, e := range edits {
		info, err := os.Stat(e.Path)
		if err != nil {
			return err
		}
		staged, err := files.Stage(e.Path, []byte(e.After), info.Mode().Perm(), true)
		if err != nil {
			return err
		}
		defer staged.Discard()
		all = append(all, staged)
	}
	for _, staged := range all {
		if err := staged.Commit(); err != nil {
			return err
		}
	}
	return nil
}
