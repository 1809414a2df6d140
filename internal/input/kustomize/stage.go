package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
	"github.com/udgen/udgen/internal/text"
)

// stage is the copy of an overlay that kustomize gets. Each kustomization is written anew from the fields that udgen knows, and
// each path in it names a file that udgen has read. So kustomize never sees a URL, a plugin or a path of the machine.
type stage struct {
	run   *load.Run
	focus *focus

	contents map[string]string
	size     int
	// realNames has the user's name for each staged file and folder.
	realNames map[string]string
	staged    map[stagedKey]string
	// above are the kustomizations that are being staged, the outermost first.
	above []*kustomization

	// resources and patches are in the order in which kustomize applies them.
	resources []*text.Traced
	patches   []patch
	// changesResources is false if the resources count as they are written.
	changesResources bool

	omissions []omission
}

type stagedKey struct {
	*kustomization
	isPruned bool
}

// omission is something that is not in the stage.
type omission struct {
	at  finding.Place
	why string
	weight
}

// weight is what an omission means for the build.
type weight uint8

const (
	// unrelated most likely has no nodes, though a patch may need it.
	unrelated weight = iota
	// mayHaveNodes leaves the rest as it would be.
	mayHaveNodes
	// mayChangeAll makes the build worthless.
	mayChangeAll
	// isFault would stop kustomize too.
	isFault
)

func newStage(run *load.Run, f *focus) *stage {
	return &stage{run: run, focus: f, contents: map[string]string{}, realNames: map[string]string{}, staged: map[stagedKey]string{}}
}

func (s *stage) omit(at finding.Place, w weight, why string) {
	s.omissions = append(s.omissions, omission{at: at, why: why, weight: w})
}

func (s *stage) has(least weight) bool {
	return slices.ContainsFunc(s.omissions, func(o omission) bool { return o.weight >= least })
}

// folderOf stages a kustomization. While nothing above it patches anything, what has no part in the focus is left out:
// it could only slow the build down, or break it for a reason that has nothing to do with nodes.
func (s *stage) folderOf(k *kustomization, mayPrune bool) string {
	key := stagedKey{kustomization: k, isPruned: mayPrune && k.onlyLists()}
	if name, isStaged := s.staged[key]; isStaged {
		s.changesResources = true // kustomize refuses a resource that it gets twice, unless one has been renamed
		return name
	}

	c := copier{stage: s, kustomization: k, name: "udgen-folder-" + strconv.Itoa(len(s.staged))}
	s.staged[key] = c.name
	s.realNames[c.name] = k.folder
	s.changesResources = s.changesResources || !k.onlyLists()

	staged := tree.NewMap()
	s.above = append(s.above, k)
	staged.Set("resources", c.copyParts(k.resources, key.isPruned))
	staged.Set("components", c.copyParts(k.components, false))
	s.above = s.above[:len(s.above)-1]

	c.copyFields(staged)
	s.contents[c.name+"/kustomization.yaml"] = manifest.AsJSON(staged)
	return c.name
}

// copier stages one kustomization.
type copier struct {
	*stage
	*kustomization
	// name is that of its staged folder.
	name string
}

func (c copier) copyParts(parts []part, isPruned bool) *tree.Node {
	var names []string
	for _, p := range parts {
		switch written := p.at.String(); {
		case p.child == nil && !p.isFound && isRemote(written) && !c.run.System.Exists(p.path):
			c.omit(c.At(p.at), c.weightOfRemote(written), "udgen does not download this remote base")
		case isPruned && !c.focus.covers(p) && c.isThere(p):
		case p.child != nil && slices.Contains(c.above, p.child):
			c.omit(c.At(p.at), isFault, "this leads back to the kustomization that lists it")
		case p.child != nil:
			names = append(names, "../"+c.folderOf(p.child, isPruned))
		default:
			names = append(names, c.copyResource(p)...)
		}
	}
	return tree.NewStrings(names...)
}

// isThere is false for a part of which udgen cannot tell whether it has nodes.
func (c copier) isThere(p part) bool {
	return p.child != nil || p.isFound || (c.run.System.IsFile(p.path) && c.run.Repository().Holds(p.path))
}

var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://|^git::|^[\w.-]+@|^[\w-]+(\.[\w-]+)*\.(com|org|io|net|dev)[/:]|\?(ref|version)=`)
})

func isRemote(written string) bool { return remote().MatchString(written) }

func isForCRDs(url string) bool { return strings.Contains(strings.ToLower(url), "crd") }

func (c copier) weightOfRemote(url string) weight {
	if isForCRDs(url) || !c.focus.leadsTo(c.kustomization) {
		return unrelated
	}
	return mayHaveNodes
}

var startOfManifest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^apiVersion:`) })

// copyResource returns the staged name, or none.
func (c copier) copyResource(p part) []string {
	content := c.read(p.at, p.path, mayHaveNodes)
	if content == nil || (p.isFound && !startOfManifest().MatchString(content.String())) {
		return nil
	}

	c.stage.resources = append(c.stage.resources, content)
	return []string{c.write(p.path, content.String())}
}

// read returns nil for a file that cannot be read, and records the omission.
func (c copier) read(at *tree.Node, name string, w weight) *text.Traced {
	content, err := c.run.ReadText(name)
	if c.size += len(content.String()); err == nil && c.size > tool.InputLimit {
		err = errors.New("the overlay is over the limit of 64 MiB")
		w = mayChangeAll
	}

	isMissing := errors.Is(err, fs.ErrNotExist) && !manifest.HasVariable(name) && !isRemote(at.String())
	switch {
	case err == nil:
		return content
	case isMissing && w != unrelated:
		c.omit(c.At(at), isFault, name+" does not exist")
	case isRemote(at.String()):
		c.omit(c.At(at), w, "udgen does not download this")
	case c.run.System.IsDirectory(name) && !errors.Is(err, load.ErrOutside):
		c.omit(c.At(at), w, "udgen cannot use the folder "+name+" here")
	default:
		c.omit(c.At(at), w, "udgen cannot read "+at.String()+", as "+err.Error())
	}
	return nil
}

// write adds a file to the kustomization's folder, and returns its name there.
func (c copier) write(realName, content string) string {
	name := "udgen-file-" + strconv.Itoa(len(c.contents)) + ".yaml"
	c.contents[path.Join(c.name, name)] = content
	c.realNames[name] = realName
	return name
}

var stagedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.\./)?(udgen-folder-\d+/)?(udgen-file-\d+\.yaml|udgen-folder-\d+)`)
})

// withRealNames puts the user's names into a message of kustomize's.
func (s *stage) withRealNames(message string) string {
	return stagedName().ReplaceAllStringFunc(message, func(name string) string { return s.realNames[path.Base(name)] })
}
