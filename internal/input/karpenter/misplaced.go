package karpenter

import (
	"slices"
	"sync"

	"github.com/udgen/udgen/internal/format/schema"
	"github.com/udgen/udgen/internal/format/tree"
)

// homes has, for each kind, the paths of the maps that have a field of each name.
var homes = sync.OnceValue(func() map[string]map[string][]string {
	all := map[string]map[string][]string{PoolKind: {}, ClassKind: {}}
	for kind, ofKind := range all {
		addHomes(ofKind, "spec", coveredReleases()[0].specs[kind]) // the oldest, which lists the fields of kubelet
	}
	return all
})

func addHomes(homes map[string][]string, path string, s *schema.Schema) {
	if s.Items != nil {
		addHomes(homes, path+"[]", s.Items)
	}

	for name, field := range s.Properties {
		homes[name] = append(homes[name], path)
		addHomes(homes, path+"."+name, field)
	}
}

// homeOf is where a field belongs that the CRD does not have in its place. It is "" unless there is just one such place,
// since a name as common as tags may well be a new field here.
func homeOf(kind, field string) string {
	if field == "name" || field == "kind" { // which any reference or term may come to have
		return ""
	}
	if own := homes()[kind][field]; len(own) == 1 {
		return own[0]
	}

	for other, ofOther := range homes() {
		isAtTop := slices.Equal(ofOther[field], []string{"spec"})
		if other != kind && isAtTop && homes()[kind][field] == nil {
			return "the spec of the " + other
		}
	}
	return ""
}

// unknownField records a field that the CRD does not have. One that it has elsewhere is no new field, but a mistake.
func (c crdChecker) unknownField(kind string, field *tree.Node, message, hint string) {
	if home := homeOf(kind, field.Key); home != "" {
		c.misplacedField(field, home)
	} else {
		c.record(dropped, field, message, hint)
	}
}

func (c crdChecker) misplacedField(field *tree.Node, home string) {
	if c.release.isFuture() {
		c.record(dropped, field, field.Key+" is not a field here, unless it is a new one", "move it to "+home)
		return
	}
	c.record(misplaced, field, field.Key+" is not a field here, so the API server refuses it or drops it", "move it to "+home)
}

// besideSpec finds the fields that have lost their indentation.
func (c crdChecker) besideSpec(kind string, root *tree.Node) {
	for _, field := range root.Entries() {
		isOwn := slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, field.Key)
		if isOwn || field.IsEmpty() {
			continue
		}

		if home := homeOf(kind, field.Key); home != "" {
			c.misplacedField(field, home)
		}
	}
}
