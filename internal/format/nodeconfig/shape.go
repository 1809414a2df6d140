package nodeconfig

import (
	"encoding/base64"
	"sync"

	"github.com/udgen/udgen/internal/format/tree"
)

var (
	// shape has every field of a NodeConfig.
	shape = sync.OnceValue(func() *tree.Shape { return shapeWith(tree.StringThat("RAID0, RAID10 or Mount", isStrategy)) })
	// laterShape is for a release after NewestRelease, which may have more strategies.
	laterShape = sync.OnceValue(func() *tree.Shape { return shapeWith(tree.Of(tree.String)) })
)

func shapeWith(strategy *tree.Shape) *tree.Shape {
	str := tree.Of(tree.String)
	boolean := tree.Of(tree.Bool)
	anyMap := tree.Of(tree.Map)
	strs := tree.ListOf(str)

	cluster := tree.Object(tree.Fields{
		"name":                 str,
		"apiServerEndpoint":    str,
		"certificateAuthority": tree.StringThat("base64", isBase64),
		"cidr":                 str,
		"enableOutpost":        boolean,
		"id":                   str,
	})
	instance := tree.Object(tree.Fields{
		"localStorage": tree.Object(tree.Fields{
			"strategy":       strategy,
			"mountPath":      str,
			"disabledMounts": strs,
		}),
		"environment": tree.MapOf(tree.MapOf(str)),
		"network":     tree.Object(tree.Fields{"nameservers": strs, "domains": strs}),
	})

	return tree.Object(tree.Fields{
		"apiVersion": nil,
		"kind":       nil,
		"metadata":   anyMap,
		"spec": tree.Object(tree.Fields{
			"cluster":      cluster,
			"kubelet":      tree.Object(tree.Fields{"config": anyMap, "flags": strs, "maxPodsExpression": str}),
			"containerd":   tree.Object(tree.Fields{"config": str, "baseRuntimeSpec": anyMap}),
			"instance":     instance,
			"featureGates": tree.MapOf(boolean),
		}),
	})
}

func isBase64(s string) bool {
	_, err := base64.StdEncoding.DecodeString(s)
	return err == nil
}
