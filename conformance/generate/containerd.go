//go:build linux

package generate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/tree"
)

// Containerd lists the keys of both containerds' default configurations, with their types.
func Containerd(pool *boot.Pool) (Table, error) {
	kinds := map[string]tree.Kind{}
	for _, major := range []int{1, 2} {
		result, err := pool.Boot(boot.Request{
			Image:  boot.Image{Minor: boot.Minors[0], Containerd: major},
			Probes: []boot.Probe{{Program: "containerd", Args: []string{"config", "default"}}},
		})
		if err != nil {
			return Table{}, err
		}

		root := tree.ParseTOML(new(finding.Report), finding.Place{}, result.Probes[0])
		if root.Get("plugins") == nil {
			return Table{}, fmt.Errorf("containerd %d prints no configuration: %s", major, result.Probes[0])
		}
		for key, node := range containerd.Keys(root) {
			kinds[key] = node.Kind
		}
	}

	content := "# Written by make generate from containerd config default, of containerd 1.6 and 2.1. Do not edit.\n" +
		"# cri stands for any of the CRI plugins, and * for the name of a runtime.\n"
	for _, key := range slices.Sorted(maps.Keys(kinds)) {
		content += key + " " + kinds[key].String() + "\n"
	}
	return Table{Path: "internal/format/containerd/data/keys.txt", Content: content}, nil
}

// All writes every table. Of the kubelets, it asks only these versions.
func All(pool *boot.Pool, minors []int) ([]Table, error) {
	tables, kubeletErr := Kubelet(pool, minors)
	keys, containerdErr := Containerd(pool)
	schema, schemaErr := CloudConfig()
	crds, crdsErr := Karpenter()
	return append(tables, keys, schema, crds), errors.Join(kubeletErr, containerdErr, schemaErr, crdsErr)
}
