package golden

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/kubelet"
)

// fileNames names each group's file after the group. A name that is unsafe, or not the only one, gets a digest.
func fileNames(groups []Group) []string {
	paths := distinguishingPaths(groups)

	names := make([]string, len(groups))
	uses := map[string]int{} // in lower case, as some file systems ignore case
	for i, g := range groups {
		names[i] = g.Name
		if path, isShared := paths[i]; isShared {
			names[i] += "." + strings.ReplaceAll(strings.TrimSuffix(path, filepath.Ext(path)), "/", "_")
		}
		uses[strings.ToLower(names[i])]++
	}

	for i, name := range names {
		identity := groups[i].Name
		if path, isShared := paths[i]; isShared {
			identity = path + ":" + identity
		}

		if safe := safeName(name); safe != name || uses[strings.ToLower(name)] > 1 {
			name = fmt.Sprintf("%s-%.4x", safe, sha256.Sum256([]byte(identity)))
		}
		names[i] = name + extension
	}
	return names
}

// distinguishingPaths has, by index, the path of each group that shares its name. It starts below the folder
// that those groups share, so that it does not depend on the working directory.
func distinguishingPaths(groups []Group) map[int]string {
	paths := map[int]string{}
	for _, indexes := range lo.GroupBy(lo.Range(len(groups)), func(i int) string { return groups[i].Name }) {
		if len(indexes) == 1 {
			continue
		}

		absolute := lo.Map(indexes, func(i, _ int) string {
			path, _ := filepath.Abs(groups[i].File)
			return filepath.ToSlash(path)
		})
		shared := sharedFolder(absolute)
		for n, i := range indexes {
			paths[i] = strings.TrimPrefix(absolute[n], shared)
		}
	}
	return paths
}

// sharedFolder ends in a slash, unless it is empty.
func sharedFolder(paths []string) string {
	shared := folderOf(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, shared) {
			shared = folderOf(strings.TrimSuffix(shared, "/"))
		}
	}
	return shared
}

func folderOf(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }

// safeName has only the characters of a label's name, and is not hidden.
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
