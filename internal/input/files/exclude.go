package files

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CheckPattern returns an error if a pattern for [System.Walk] is malformed.
func CheckPattern(pattern string) error {
	if !doublestar.ValidatePattern(globOf(pattern)) {
		return doublestar.ErrBadPattern
	}
	return nil
}

// plainCharacters escapes what doublestar adds to path.Match, other than **. A folder may well be called {{name}}.
// What the user has escaped stays as it is.
var plainCharacters = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`, "[!", `[\!`)

func globOf(pattern string) string {
	return plainCharacters.Replace(path.Clean(filepath.ToSlash(pattern)))
}

// globsOf gives the globs for some patterns. old*/** also stands for the folders themselves, and so is old* too.
func globsOf(patterns []string) []string {
	var globs []string
	for _, pattern := range patterns {
		for glob, hasMore := globOf(pattern), true; hasMore; glob, hasMore = strings.CutSuffix(glob, "/**") {
			globs = append(globs, glob)
		}
	}
	return globs
}

// IsExcluded reports whether [System.Walk] would leave out a file, or a folder that it is in.
func IsExcluded(patterns []string, root, name string) bool {
	for globs := globsOf(patterns); len(globs) > 0 && name != filepath.Dir(name); name = filepath.Dir(name) {
		if name == filepath.Clean(root) {
			return false
		}
		if isExcluded(globs, root, name) {
			return true
		}
	}
	return false
}

// isExcluded tries each glob on the path as it was given, on the path below root, and on the last name alone.
func isExcluded(globs []string, root, name string) bool {
	if len(globs) == 0 {
		return false
	}

	below, _ := filepath.Rel(root, name)
	for _, spelling := range []string{name, below, filepath.Base(name)} {
		for _, glob := range globs {
			if doublestar.MatchUnvalidated(glob, filepath.ToSlash(spelling)) {
				return true
			}
		}
	}
	return false
}
