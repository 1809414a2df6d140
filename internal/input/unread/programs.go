package unread

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/nested"
	"github.com/udgen/udgen/internal/parallel"
)

// language is one kind of file that may make nodes when it is run.
type language struct {
	// word is in each file that does, and find gives the offset at which one does, or -1.
	word string
	find func(code string) int

	why, remedy string
}

func program(remedy string) *language {
	return &language{word: "karpenter.", find: nested.InText, why: "this program makes a NodePool or an EC2NodeClass", remedy: remedy}
}

var (
	anyProgram = program("pipe the manifests that it makes into udgen, as in: cdk8s synth --stdout" + load.IntoUdgen +
		"; once they are applied: kubectl get nodepools,ec2nodeclasses -o yaml" + load.IntoUdgen)
	script = program("keep the manifest in a file of its own, where udgen reads it with its variables")

	terragrunt = &language{
		word:   "node",
		find:   nodesInTerragrunt,
		why:    "Terragrunt gives these inputs for node groups to a module",
		remedy: "in each unit's folder: terragrunt plan -out=plan && terragrunt show -json plan" + load.IntoUdgen,
	}
)

var languages = map[string]*language{
	".ts": anyProgram, ".js": anyProgram, ".mjs": anyProgram, ".cjs": anyProgram, ".py": anyProgram, ".go": anyProgram,
	".java": anyProgram, ".kt": anyProgram, ".cs": anyProgram, ".rb": anyProgram, ".k": anyProgram, ".pkl": anyProgram, ".nix": anyProgram,
	".cue": program("cue export --out yaml" + load.IntoUdgen), ".sh": script, ".bash": script, ".hcl": terragrunt,
}

func languageOf(name string) *language { return languages[filepath.Ext(name)] }

func (r reporter) skipPrograms() {
	entries := lo.Filter(r.run.Listed(), func(e manifest.Entry, _ int) bool { return !e.IsNamed() && languageOf(e.Path) != nil })

	for i, at := range parallel.Map(entries, r.placeOfNodes) {
		if l := languageOf(entries[i].Path); at.Source != nil && !r.run.IsCounted(entries[i].Path) {
			r.run.SkipForGood(at, l.why, l.remedy)
		}
	}
}

// placeOfNodes has no source for a file that makes none.
func (r reporter) placeOfNodes(e manifest.Entry) finding.Place {
	l := languageOf(e.Path)

	hasWord := false
	_ = r.run.System.Scan(e.Path, func(piece []byte) (isDone bool) { // a program that cannot be read is nobody's business
		hasWord = bytes.Contains(piece, []byte(l.word))
		return hasWord
	})
	if !hasWord || isTestOrVendored(e.Path) {
		return finding.Place{}
	}

	content, _ := r.run.ReadText(e.Path)
	if offset := l.find(withoutComments(content.String())); offset >= 0 {
		return finding.AtOffset(content, offset)
	}
	return finding.Place{}
}

var (
	// inputOfNodes leaves out an empty map or list.
	inputOfNodes = sync.OnceValue(func() *regexp.Regexp {
		const input = `\b((eks_|self_)?(managed_)?node_?groups|worker_groups\w*|karpenter_node_?pools)"?\s*=\s*([^\s{\[]|[{\[]\s*[^\s}\]])`
		return regexp.MustCompile(input + `|\bsource\s*=.*(eks|self)-(managed-)?node-group`)
	})
	otherCloud = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)azurerm|\baks\b|\bgke\b|yandex`) })
)

// withoutComments blanks the lines that are comments, and so keeps each offset.
func withoutComments(code string) string {
	var kept strings.Builder
	for line := range strings.Lines(code) {
		start := strings.TrimSpace(line)
		if strings.HasPrefix(start, "#") || strings.HasPrefix(start, "//") || strings.HasPrefix(start, "* ") {
			line = strings.Repeat(" ", len(line))
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func nodesInTerragrunt(code string) int {
	if match := inputOfNodes().FindStringIndex(code); match != nil && !otherCloud().MatchString(code) {
		return match[0]
	}
	return nested.InText(code)
}

var testOrVendored = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(vendor/|__tests__/|test_[^/]*$)|(_test|\.test|\.spec)\.\w+$`)
})

func isTestOrVendored(name string) bool { return testOrVendored().MatchString(filepath.ToSlash(name)) }
