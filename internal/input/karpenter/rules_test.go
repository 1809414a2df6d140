package karpenter_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

var variable = regexp.MustCompile(`\$\{\w+\}`)

// checkManifest makes a hole of each ${NAME}, as validate does.
var checkManifest = expect.InText(func(r *finding.Report, at finding.Place, manifest string) {
	documents, _ := tree.ParseYAML(r, at, variable.ReplaceAllStringFunc(manifest, text.Hole), tree.Dialect{})
	for _, document := range documents {
		var admission karpenter.Admission
		admission.Admit(at, document)
		admission.Report(r, true)
	}
})

// manifestOf starts a spec, on line 4, with some lines. It adds those of the defaults whose keys they do not have.
func manifestOf(kind string, lines []string, defaults ...string) string {
	spec := "\n  " + strings.Join(lines, "\n  ")
	for _, line := range defaults {
		key, _, _ := strings.Cut(line, ":")
		if !strings.Contains(spec, "\n  "+key+":") {
			spec += "\n  " + line
		}
	}
	return "kind: " + kind + "\nmetadata: {name: web}\nspec:" + spec + "\n"
}

func class(lines ...string) string {
	return manifestOf(karpenter.ClassKind, lines,
		"role: nodes",
		"amiSelectorTerms: [{alias: al2023@latest}]",
		"subnetSelectorTerms: [{id: subnet-1}]",
		"securityGroupSelectorTerms: [{id: sg-1}]",
	)
}

const classRef = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}"

func pool(lines ...string) string {
	return manifestOf(karpenter.PoolKind, lines, "template: {spec: {"+classRef+", requirements: []}}")
}

// manifestRule is a row whose wrong manifest is refused at line 4, unless it wants something else.
type manifestRule = expect.Rule[string]

func checkRules(t *testing.T, rules []manifestRule) {
	t.Helper()
	for i := range rules {
		if rules[i].Want == "" {
			rules[i].Want = "error manifest-refused:4"
		}
	}
	expect.Rules(t, checkManifest, rules)
}

const uncheckedAt4 = "note value-unchecked:4"

// checkNotRefused is for manifests that some values of their holes would make valid.
func checkNotRefused(t *testing.T, manifests ...string) {
	t.Helper()
	for _, manifest := range manifests {
		if findings := checkManifest(manifest); findings.Strict().Err() != nil {
			t.Errorf("%s\ngives %v", manifest, findings)
		}
	}
}
