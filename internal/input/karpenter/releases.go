package karpenter

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/format/schema"
)

//go:embed data/crds.json
var crdsJSON []byte

var crds = sync.OnceValue(func() map[string]*schema.Schema { return schema.MustParse(crdsJSON).Properties })

// release is what one version of Karpenter allows.
type release struct {
	version karpenterversion.Version
	// specs has the schema of each kind's spec.
	specs map[string]*schema.Schema
	// labels are the keys in Karpenter's own domain.
	labels []string
	// kubelet is what the controller checks an open spec.kubelet against. It is nil if the CRD lists the fields.
	kubelet *schema.Schema
}

// futureVersion stands for any that is newer than udgen.
const futureVersion karpenterversion.Version = math.MaxInt32

// coveredReleases start with the oldest.
var coveredReleases = sync.OnceValue(func() []*release {
	v15 := releaseOfCRDs(karpenterversion.V1_15)
	return []*release{releaseOfCRDs(karpenterversion.V1_14), v15, release16(v15)}
})

func releaseOfCRDs(version karpenterversion.Version) *release {
	generated := func(name string) *schema.Schema { return crds()[version.String()+" "+name] }

	one := &release{
		version: version,
		specs:   map[string]*schema.Schema{PoolKind: generated(PoolKind), ClassKind: generated(ClassKind)},
		labels:  generated("labels").Enum,
	}
	if fields := generated("kubelet"); fields != nil {
		one.kubelet = kubeletSchema(fields.Enum)
	}
	return one
}

// release16 is modelled from the release notes and the manual of 1.16, not from its CRDs. So it may lack some fields.
func release16(v15 *release) *release {
	return v15.successor(karpenterversion.V1_16, func(path string, s *schema.Schema) {
		switch path {
		case ClassKind:
			s.Properties["amiDriftAction"] = &schema.Schema{Types: []string{"string"}}
		case ClassKind + ".blockDeviceMappings.ebs.volumeType":
			s.Enum = append(slices.Clone(s.Enum), "io2a")
		}
	})
}

// futureRelease is the newest one, except that any of Karpenter's own lists of values may have grown.
var futureRelease = sync.OnceValue(func() *release {
	ofKubernetes := []string{PoolKind + ".template.spec.taints.effect", PoolKind + ".template.spec.startupTaints.effect"}

	return lo.LastOrEmpty(coveredReleases()).successor(futureVersion, func(path string, s *schema.Schema) {
		if !slices.Contains(ofKubernetes, path) {
			s.Enum = nil
		}
	})
})

// isFuture reports whether the release may have names that udgen does not know.
func (r *release) isFuture() bool { return r.version == futureVersion }

// successor is a copy of the release in which edit has seen each schema, with a path such as NodePool.disruption.budgets.nodes.
func (r *release) successor(version karpenterversion.Version, edit func(path string, s *schema.Schema)) *release {
	next := *r
	next.version = version
	next.specs = lo.MapValues(r.specs, func(spec *schema.Schema, kind string) *schema.Schema { return edited(kind, spec, edit) })
	return &next
}

func edited(path string, original *schema.Schema, edit func(path string, s *schema.Schema)) *schema.Schema {
	if original == nil {
		return nil
	}

	s := *original
	s.Items = edited(path, s.Items, edit)
	s.Properties = lo.MapValues(s.Properties, func(field *schema.Schema, name string) *schema.Schema {
		return edited(path+"."+name, field, edit)
	})

	edit(path, &s)
	return &s
}

// releasesFor are those that the version may be like. A fault is sure only if all of them have it.
func releasesFor(version karpenterversion.Version) []*release {
	covered := coveredReleases()

	switch {
	case version == karpenterversion.None:
		return covered
	case version > karpenterversion.Newest:
		return []*release{lo.LastOrEmpty(covered), futureRelease()}
	default: // for a version that is older than all, that is the oldest
		i := slices.IndexFunc(covered, func(r *release) bool { return r.version >= version })
		return covered[i : i+1]
	}
}
