package unread

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
)

// lastSteps is the end of a folder's path, with slashes.
func (r reporter) lastSteps(folder string, count int) string {
	steps := strings.Split(filepath.ToSlash(r.run.Key(folder)), "/")
	return strings.Join(steps[max(len(steps)-count, 0):], "/")
}

// skipMistypedPaths warns of each that is nearly that of a chart or an overlay with nodes. Any other is taken for another repository's.
func (r reporter) skipMistypedPaths() {
	const mostEdits, shortest = 2, 6

	for _, written := range r.run.Leftovers.Paths {
		typed := strings.TrimLeft(path.Clean(written.Text), "/")
		meant, found := lo.Find(r.run.Leftovers.BuiltFolders, func(folder string) bool {
			return levenshtein.ComputeDistance(typed, r.lastSteps(folder, strings.Count(typed, "/")+1)) <= mostEdits
		})

		if found && len(typed) >= shortest {
			r.run.SkipAt(written.At, "the repository has no "+written.Text, "did you mean "+filepath.ToSlash(meant)+"?")
		}
	}
}

// reportBrokenInstallers finds the Applications and Flux's objects that name such a folder, and do not parse.
func (r reporter) reportBrokenInstallers() {
	folders := lo.Map(r.run.Leftovers.BuiltFolders, func(folder string, _ int) string { return regexp.QuoteMeta(r.lastSteps(folder, 1)) })
	if len(folders) == 0 {
		return
	}
	namesFolder := regexp.MustCompile(`\b(path|chart)"?: *["']?(\S*/)?(` + strings.Join(lo.Uniq(folders), "|") + `)/?([^\w./-]|$)`)

	for _, name := range r.run.Unparsed() {
		content, _ := r.run.ReadText(name)
		isInstaller := slices.ContainsFunc([]string{"argoproj.io/", "fluxcd.io/"}, func(api string) bool {
			return strings.Contains(content.String(), api)
		})

		match := namesFolder.FindStringIndex(content.String())
		switch {
		case !isInstaller || match == nil || r.run.IsSettled(name):
		case strings.Contains(content.String(), "{{") || filepath.Ext(name) != ".yaml":
			r.run.SkipAt(finding.AtOffset(content, match[0]), "this template installs a chart or an overlay that has nodes",
				"list its environments under inputs in .udgen.yaml, and this file under exclude")
		default:
			r.run.AddFindings(manifest.Parse(name, content.String()).Findings)
		}
	}
}
