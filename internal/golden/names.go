package golden

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/udgen/udgen/internal/format/kubelet"
)

// fileNames names each group's file after the group. Groups of one name are told
// apart by their paths below the folder that they share, so that the names do
// not depend on the working directory.
func fileNames(groups []Group) []string {
	byName := map[string][]int{}
	for i, g := range groups {
		byName[g.Name] = append(byName[g.Name], i)
	}
	keys, names := make([]string, len(groups)), make([]string, len(groups))
	for name, indexes := range byName {
		paths := make([]string, len(indexes))
		for n, i := range indexes {
			absolute, _ := filepath.Abs(groups[i].File)
			paths[n] = filepath.ToSlash(absolute)
		}
		shared := sharedFolder(paths)
		for n, i := range indexes {
			keys[i], names[i] = name, name
			if len(indexes) > 1 {
				path := paths[n][len(shared):]
				keys[i] = path + ":" + name
				names[i] = name + "." + strings.ReplaceAll(strings.TrimSuffix(path, filepath.Ext(path)), "/", "_")
			}
		}
	}
	// Some file systems ignore case.
	uses := map[string]int{}
	for _, name := range names {
		uses[strings.ToLower(name)]++
	}
	for i, name := range names {
		if safe := safeName(name); safe != name || uses[strings.ToLower(name)] > 1 {
			names[i] = fmt.Sprintf("%s-%.4x", safe, sha256.Sum256([]byte(keys[i])))
		}
		names[i] += extension
	}
	return names
}

func sharedFolder(paths []string) string {
	shared := paths[0][:strings.LastIndexByte(paths[0], '/')+1]
	for _, path := range paths {
		for !strings.HasPrefix(path, shared) {
			shared = shared[:strings.LastIndexByte(shared[:len(shared)-1], '/')+1]
		}
	}
	return shared
}

func safeName(name string) string {
	const longest = 180
	safe := strings.Map(func(c rune) rune {
		if kubelet.IsName("a" + string(c) + "a") {
			return c
		}
		return '_'
	}, name)
	return strings.TrimLeft(safe[:min(len(safe), longest)], ".")
}
