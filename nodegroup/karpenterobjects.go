package nodegroup

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
)

// karpenterObjects pairs NodePools with their classes.
type karpenterObjects struct {
	pools []*object
	// classes are indexed by their name and each scope: file, folder and "".
	classes map[[2]string][]*object

	pairing sync.Once
	used    map[*object]bool
}

var karpenterMarks = []manifest.Mark{{Text: "karpenter.", After: "apiVersion"}}

func isKarpenterObject(o *object) bool { return strings.HasPrefix(o.apiVersion(), "karpenter.") }

func (l *loader) readKarpenterObject(r *diag.Report, o *object) {
	group, release, _ := strings.Cut(o.apiVersion(), "/")
	isPool, isClass := group == "karpenter.sh" && o.kind() == "NodePool", group == "karpenter.k8s.aws" && o.kind() == "EC2NodeClass"
	switch at := o.at("apiVersion"); {
	case ((isPool || isClass) && release != "v1") || o.kind() == "Provisioner" || o.kind() == "AWSNodeTemplate":
		r.Errorf(at, diag.KindUnsupported, "udgen reads Karpenter's v1 API, and this %s is %s", o.kind(), release).
			Hint("follow Karpenter's migration guide to v1")
	case (isPool || isClass) && o.name() == "":
		r.Errorf(at, diag.FieldMissing, "this %s has no metadata.name", o.kind()).Hint("name it")
	case isClass:
		l.addClass(o)
	case isPool:
		l.addPool(r, o)
	case o.kind() == "":
		r.Warnf(at, diag.KindSkipped, "this document of %s has no kind, so udgen skips it", group).
			Hint("add kind: NodePool or kind: EC2NodeClass")
	case o.kind() != "NodeClaim" && o.kind() != "NodeOverlay":
		r.Warnf(at, diag.KindSkipped, "udgen does not know the kind %q of %s, and skips it", diag.Short(o.kind()), group).
			Hint("it reads the NodePool of karpenter.sh and the EC2NodeClass of karpenter.k8s.aws")
	}
}

// addClass makes a group of a class only if no pool uses it.
func (l *loader) addClass(class *object) {
	if l.karpenter.classes == nil {
		l.karpenter.classes = map[[2]string][]*object{}
	}
	for _, scope := range scopesOf(class.file) {
		key := [2]string{class.name(), scope}
		l.karpenter.classes[key] = append(l.karpenter.classes[key], class)
	}
	l.makers = append(l.makers, func() *Group {
		if l.karpenter.isUsed(class) {
			return nil
		}
		return karpenterGroup(nil, class)
	})
}

func (l *loader) addPool(r *diag.Report, pool *object) {
	reference := classReference(pool)
	if classKind := cmp.Or(reference.Get("kind").String(), "EC2NodeClass"); classKind != "EC2NodeClass" {
		r.Notef(pool.file.At(reference), diag.KindSkipped, "the NodePool %s is skipped: its class is a %s, not an EC2NodeClass",
			pool.name(), classKind).
			Hint("its nodes have no user data of yours")
		return
	}
	l.karpenter.pools = append(l.karpenter.pools, pool)
	l.makers = append(l.makers, func() *Group { return l.karpenter.poolGroup(pool, l.skipped) })
}

func (k *karpenterObjects) isUsed(class *object) bool {
	k.pairing.Do(func() {
		k.used = map[*object]bool{}
		for _, pool := range k.pools {
			// Pools that share their first candidate share all of them.
			if candidates := k.classesOf(pool); len(candidates) > 0 && !k.used[candidates[0]] {
				for _, candidate := range candidates {
					k.used[candidate] = true
				}
			}
		}
	})
	return k.used[class]
}

func scopesOf(file *manifest.File) []string {
	return []string{file.Name, filepath.Dir(file.Name) + string(filepath.Separator), ""}
}

func classReference(pool *object) *tree.Node {
	return pool.root.Get("spec", "template", "spec", "nodeClassRef")
}

// classesOf returns the candidates in the nearest scope that has any.
func (k *karpenterObjects) classesOf(pool *object) []*object {
	for _, scope := range scopesOf(pool.file) {
		if found := k.classes[[2]string{classReference(pool).Get("name").String(), scope}]; len(found) > 0 {
			return found
		}
	}
	return nil
}

func (k *karpenterObjects) poolGroup(pool *object, skipped []*manifest.File) *Group {
	candidates, reference := k.classesOf(pool), classReference(pool)
	if len(candidates) == 1 {
		return karpenterGroup(pool, candidates[0])
	}
	var r diag.Report
	switch name, at := reference.Get("name").String(), pool.file.At(cmp.Or(reference.Get("name"), reference, pool.root)); {
	case name == "":
		r.Errorf(at, diag.FieldMissing, "the NodePool %s names no class", pool.name()).Hint("set spec.template.spec.nodeClassRef")
	case len(candidates) == 0:
		missing := r.Errorf(at, diag.ClassMissing, "the EC2NodeClass %q is not in the input", name)
		missing.Hint("add its file with -f")
		if holder := likelyHolder(skipped, name); holder != nil {
			missing.See(holder.Whole(), "it may be in this file, which was skipped").Hint("%s", expansion(holder))
		}
	default:
		r.Errorf(at, diag.Ambiguous, "there is an EC2NodeClass %q in both %s and %s", name, candidates[0].file.Name,
			candidates[1].file.Name).
			Hint("pass only one, or put it in the pool's file or folder")
	}
	g := karpenterGroup(pool, nil)
	g.read = append(g.read, pool.file.Report(&r)...)
	return g
}
