package brsettings

import (
	"slices"

	"github.com/udgen/udgen/internal/format/tree"
)

var (
	storagePath = []string{"settings", keyCommands, "000-mount-instance-storage"}
	// storageDirectories are named because releases before 1.46 require it.
	storageDirectories = []string{"--dirs", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"}
)

// InstanceStore is the document that puts pod storage on a RAID 0 of the instance's disks.
func InstanceStore() *tree.Node { return storageDocument(storageDirectories) }

func storageDocument(bindArguments []string) *tree.Node {
	initialize := []string{"apiclient", "ephemeral-storage", "init"}
	bind := slices.Concat([]string{"apiclient", "ephemeral-storage", "bind"}, bindArguments)

	root := tree.NewMap()
	entry := root.Table(storagePath...)
	entry.Set("commands", tree.NewList(tree.NewStrings(initialize...), tree.NewStrings(bind...)))
	entry.Set("mode", tree.NewString("always"))
	entry.Set("essential", tree.NewBool(true))
	return root
}

// liftInstanceStore removes the commands of InstanceStore, with or without the directories, and reports whether they were there.
func (d *Document) liftInstanceStore() bool {
	found := d.Root.Get(storagePath...).Inline()
	for _, bindArguments := range [][]string{storageDirectories, nil} {
		if found == storageDocument(bindArguments).Get(storagePath...).Inline() {
			d.Root.Delete(storagePath...)
			return true
		}
	}
	return false
}
