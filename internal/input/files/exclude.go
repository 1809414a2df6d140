package files

import (
	"path"
	"path/filepath"
	"slices"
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

// PatternIn turns a pattern that is relative to a folder into one that holds wherever udgen runs. One with no slash fits at any depth.
func PatternIn(folder, pattern string) string {
	absolute, _ := filepath.Abs(folder)
	start := wildcardEscaper.Replace(filepath.ToSlash(absolute))

	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		return path.Join(start, "**", pattern)
	}
	return path.Join(start, pattern)
}

var wildcardEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// isExcluded tries each glob on the path as it was given, on the path below root, on the last name alone, and on the absolute path.
func isExcluded(globs []string, root, name string) bool {
	if len(globs) == 0 {
		return false
	}

	below, _ := filepath.Rel(root, name)
	spellings := []string{name, below, filepath.Base(name)}
	if slices.ContainsFunc(globs, filepath.IsAbs) {
		absolute, _ := filepath.Abs(name)
		spellings = append(spellings, absolute)
	}

	for _, spelling := range spellings {
		for _, glob := range globs {
			if doublestar.MatchUnvalidated(glob, filepath.ToSlash(spelling)) {
				return true
			}
		}
	}
	return false
}
