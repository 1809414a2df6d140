package karpenter

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/schema"
	"github.com/udgen/udgen/internal/format/tree"
)

// The kinds that udgen reads.
const (
	PoolKind  = "NodePool"
	ClassKind = "EC2NodeClass"
)

//go:embed data/crds.json
var crdsJSON []byte

var crds = sync.OnceValue(func() map[string]*schema.Schema { return schema.MustParse(crdsJSON).Properties })

// CheckManifest reports what the API server would refuse of a NodePool or an
// EC2NodeClass, and warns of the fields that it would drop.
func CheckManifest(r *diag.Report, at diag.Place, manifest *tree.Node) {
	c, kind := crdChecker{r, at}, manifest.Get("kind").String()
	metadata, spec := asSubmitted(manifest.Get("metadata")), asSubmitted(manifest.Get("spec"))
	name := metadata.Get("name")
	c.require(name.Is(tree.String) && kubelet.IsSubdomain(name.Text), name, "the name must be a DNS name in lower case", "rename it")
	for _, entry := range slices.Concat(metadata.Get("labels").Entries(), metadata.Get("annotations").Entries()) {
		c.require(entry.Is(tree.String), entry, "the value of "+entry.Key+" must be a string", "quote it")
	}
	if spec.IsEmpty() {
		c.require(kind != PoolKind, manifest, "a NodePool needs a spec", "add one")
		return
	}
	for _, v := range crds()[kind].Check("spec", spec) {
		if v.IsUnknown {
			r.Warnf(v.Node.In(at), diag.FieldUnknown, "%s", v.Message).Hint("%s", v.Hint)
		} else {
			c.require(false, v.Node, v.Message, v.Hint)
		}
	}
	if kind == PoolKind {
		c.pool(spec)
	} else {
		c.class(spec)
	}
}

// asSubmitted is a value as the API server sees it: kubectl reads YAML 1.1, and a null in a map is left out.
func asSubmitted(n *tree.Node) *tree.Node {
	if n == nil {
		return nil
	}
	submitted := &tree.Node{Kind: n.Kind, Key: n.Key, Text: n.Text, Line: n.Line, Column: n.Column}
	if _, isBool := tree.ParseBool(n.Text); isBool && n.Style == tree.Plain {
		submitted.Kind = tree.Bool
	}
	if whole, isWhole := strings.CutSuffix(n.Text, ".0"); isWhole && n.Kind == tree.Float {
		submitted.Kind, submitted.Text = tree.Int, whole
	}
	for _, child := range n.Children {
		if n.Kind == tree.List || !child.IsEmpty() {
			submitted.Children = append(submitted.Children, asSubmitted(child))
		}
	}
	return submitted
}

type crdChecker struct {
	report *diag.Report
	at     diag.Place
}

// require reports a rule that does not hold, unless a variable has yet to be filled in at the place.
func (c crdChecker) require(holds bool, n *tree.Node, message, hint string) {
	if !holds && n != nil && diag.TemplateTool(n.Key+n.Text) == "" {
		c.report.Errorf(n.In(c.at), diag.ManifestRefused, "the API server would refuse this: %s", message).Hint("%s", hint)
	}
}

// has counts the keys that a map has.
func has(n *tree.Node, keys ...string) int {
	return lo.CountBy(keys, func(key string) bool { return n.Get(key) != nil })
}

func (c crdChecker) notEmpty(parent *tree.Node, keys ...string) {
	for _, key := range keys {
		c.require(!parent.Get(key).Is(tree.String) || parent.Get(key).Text != "", parent.Get(key), key+" may not be empty", "give a value")
	}
}
