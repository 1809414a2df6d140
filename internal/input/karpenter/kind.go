package karpenter

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Kind is the NodePool and the EC2NodeClass.
var Kind = load.Kind{
	Marks:        []manifest.Mark{{Text: "karpenter.", After: "apiVersion"}},
	UserDataKeys: []string{"userData"},
	Claims:       func(d *manifest.Document) bool { return strings.HasPrefix(d.APIVersion(), "karpenter.") },
	NewReader: func(run *load.Run) load.Reader {
		rd := &reader{run: run, poolNames: map[scopedName]bool{}, classes: map[classKey][]*manifest.Document{}}
		rd.classFiles = map[scopedName]bool{}
		rd.usedClasses = sync.OnceValue(rd.findUsedClasses)
		return rd.read
	},
}

// reader pairs the NodePools of a run with their classes.
type reader struct {
	run       *load.Run
	pools     []*manifest.Document
	poolNames map[scopedName]bool
	classes   map[classKey][]*manifest.Document
	// classFiles has each file from which an environment has a class.
	classFiles map[scopedName]bool
	// variableName is the name of a class, if any has a variable in its name.
	variableName string
	// usedClasses may be called only once all documents are read.
	usedClasses func() map[*manifest.Document]bool
}

// scopedName is a name within a file, or within an environment.
type scopedName struct{ name, scope string }

func scopedNameOf(d *manifest.Document) scopedName {
	return scopedName{name: d.Name(), scope: d.Where()}
}

// classKey is a class's name within one of its scopes.
type classKey struct{ name, scope string }

// scopesOf are where a pool's class is looked for, the nearest first: its file, its folder, and everywhere.
// One file may serve several environments, so the pool's own comes before all of those.
func scopesOf(file *manifest.File) []string {
	scopes := []string{file.Name + "#" + file.Resource(), filepath.Dir(file.Name) + string(filepath.Separator), ""}
	if own := file.Environment.Scope; own != "" {
		return append([]string{own + "#" + file.Name, own + "#"}, scopes...)
	}
	return scopes
}

func (rd *reader) read(r *finding.Report, d *manifest.Document) {
	apiGroup, release, _ := strings.Cut(d.APIVersion(), "/")
	kind, at := d.Kind(), d.At("apiVersion")
	isPool := apiGroup == "karpenter.sh" && kind == PoolKind
	isClass := apiGroup == "karpenter.k8s.aws" && kind == ClassKind
	isBeforeV1 := ((isPool || isClass) && release != "v1") || kind == "Provisioner" || kind == "AWSNodeTemplate"

	switch {
	case isBeforeV1 && d.File.Environment.Scope != "": // which may well be a cluster that still runs that Karpenter
		rd.run.SkipAt(at, "this is for a Karpenter from before its v1 API", "follow Karpenter's migration guide to v1")
	case isBeforeV1:
		r.Errorf(at, finding.KindUnsupported, "udgen reads Karpenter's v1 API, and this %s is %s", kind, release).
			Hint("follow Karpenter's migration guide to v1")
	case (isPool || isClass) && d.Name() == "":
		r.Errorf(at, finding.FieldMissing, "this %s has no metadata.name", kind).Hint("name it")
	case isClass:
		rd.addClass(d)
	case isPool:
		rd.addPool(r, d)
	case kind == "":
		r.Warnf(at, finding.KindSkipped, "this document of %s has no kind, so udgen skips it", apiGroup).
			Hint("add kind: NodePool or kind: EC2NodeClass")
	case kind != "NodeClaim" && kind != "NodeOverlay":
		r.Warnf(at, finding.KindSkipped, "udgen does not know the kind %q of %s, and skips it", finding.Short(kind), apiGroup).
			Hint("it reads the NodePool of karpenter.sh and the EC2NodeClass of karpenter.k8s.aws")
	}
}

// addClass makes a group of a class only if no pool uses it.
func (rd *reader) addClass(class *manifest.Document) {
	if manifest.HasVariable(class.Name()) {
		rd.variableName = class.Name()
	}

	rd.classFiles[scopedName{name: class.File.Name, scope: class.Where()}] = true
	for _, scope := range scopesOf(class.File) {
		key := classKey{name: class.Name(), scope: scope}
		rd.classes[key] = append(rd.classes[key], class)
	}

	rd.run.AddGroup(func() *group.Group { return rd.groupOfUnusedClass(class) })
}

// groupOfUnusedClass is nil if a pool uses the class.
func (rd *reader) groupOfUnusedClass(class *manifest.Document) *group.Group {
	if rd.usedClasses()[class] {
		return nil
	}

	g := newGroup(&Source{class: class}, rd.run.AllowsVariables)
	if rd.poolNames[scopedNameOf(class)] { // which Kubernetes allows, as their kinds differ
		g.Name += "-class"
	}
	return g
}

func (rd *reader) addPool(r *finding.Report, pool *manifest.Document) {
	if rd.run.GitOps && isOfAutoMode(pool) { // the other commands need user data
		rd.poolNames[scopedNameOf(pool)] = true
		rd.run.AddGroup(func() *group.Group { return newGroup(&Source{pool: pool}, rd.run.AllowsVariables) })
		return
	}

	reference := classReference(pool)
	kind := cmp.Or(reference.Get("kind").String(), ClassKind)
	isKindUnknown := rd.run.AllowsVariables && manifest.HasVariable(kind)
	if kind != ClassKind && !isKindUnknown {
		r.Notef(pool.File.At(reference), finding.KindSkipped, "the NodePool %s is skipped: its class is a %s, not an EC2NodeClass",
			pool.Name(), kind).Hint("its nodes have no user data of yours")
		return
	}

	rd.pools = append(rd.pools, pool)
	rd.poolNames[scopedNameOf(pool)] = true
	rd.run.AddGroup(func() *group.Group {
		source := &Source{pool: pool}
		if candidates := rd.classesOf(pool); len(candidates) == 1 {
			source.class = candidates[0]
		} else {
			source.noClass = &noClass{pool: pool, candidates: candidates, skips: rd.run.Skips(), unknown: rd.unknownInPairing(pool)}
		}
		return newGroup(source, rd.run.AllowsVariables)
	})
}

func (rd *reader) findUsedClasses() map[*manifest.Document]bool {
	used := map[*manifest.Document]bool{}
	for _, pool := range rd.pools {
		// Pools that share their first candidate share all of them.
		candidates := rd.classesOf(pool)
		if len(candidates) == 0 || used[candidates[0]] {
			continue
		}

		for _, candidate := range candidates {
			used[candidate] = true
		}
	}
	return used
}

func classReference(pool *manifest.Document) *tree.Node {
	return pool.Root.Get("spec", "template", "spec", "nodeClassRef")
}

// classesOf returns the candidates in the nearest scope that has any.
func (rd *reader) classesOf(pool *manifest.Document) []*manifest.Document {
	name := classReference(pool).Get("name").String()
	for _, scope := range scopesOf(pool.File) {
		if found := rd.availableTo(pool, rd.classes[classKey{name: name, scope: scope}]); len(found) > 0 {
			return found
		}
	}
	return nil
}

// availableTo prefers the classes of plain files. Of those of environments it takes the nearest, as each may have its own.
// The others are then checked by themselves.
func (rd *reader) availableTo(pool *manifest.Document, classes []*manifest.Document) []*manifest.Document {
	isBuilt := func(class *manifest.Document) bool { return class.File.Environment.Scope != "" }
	if !slices.ContainsFunc(classes, isBuilt) {
		return classes
	}
	if plain := slices.DeleteFunc(slices.Clone(classes), isBuilt); len(plain) > 0 {
		return plain
	}

	// Two overlays of one base are two clusters, so neither has the other's classes.
	available := lo.Reject(classes, func(class *manifest.Document, _ int) bool {
		return class.Where() != pool.Where() && rd.classFiles[scopedName{name: class.File.Name, scope: pool.Where()}]
	})
	return lo.Slice(load.Nearest(available, pool.File), 0, 1)
}

// unknownInPairing is a value with a hole, by which a pool that seems to lack its class may have one after all. Else it is "".
func (rd *reader) unknownInPairing(pool *manifest.Document) string {
	if !rd.run.AllowsVariables {
		return ""
	}

	name := pool.Root.Closest([]string{"spec", "template", "spec", "nodeClassRef", "name"}) // a variable may stand for any of these
	deciding := []string{name.String(), classReference(pool).Get("kind").String()}
	if name.Key == "name" {
		deciding = append(deciding, rd.variableName)
	}

	written, _ := lo.Find(deciding, manifest.HasVariable)
	return manifest.WithHoles(written)
}
