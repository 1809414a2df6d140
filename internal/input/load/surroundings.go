package load

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
)

// mention is a word in whatever tool's file, or in a README. That is enough, since one only ever takes a warning back.
type mention struct {
	// words are in lower case, and match in any.
	words []string
	// isSetToFalse is whether the word must be followed by false, or must not be.
	isSetToFalse bool
}

var (
	morePodAddresses = mention{words: []string{
		"prefix_delegation", "prefix-delegation", "prefix delegation", "prefixdelegation", "warm_prefix_target",
		`"ipv6"`, "family: ipv6", "cilium", "calico", "tigera", "flannel", "weave-net", "antrea",
	}}
	gpuDriver = mention{words: []string{"gpu-operator", "gpu_operator", "nvidia-driver"}}
	// This is Karpenter's feature gate, and the value of its chart.
	expressionGate = mention{words: []string{"nodeclasscel"}}

	// These are values of Cilium's chart.
	ciliumTaintOff     = mention{words: []string{"setnodetaints", "removenodetaints"}, isSetToFalse: true}
	ciliumTaintRenamed = mention{words: []string{"agentnotreadytaintkey"}}
)

// falseFollows matches what comes after a name in NAME = "false", and in a name and a value on lines of their own.
var falseFollows = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\W{0,40}(value\W{0,20})?false`) })

func (m mention) isIn(content []byte) bool {
	content = bytes.ToLower(content)
	for _, word := range m.words {
		for _, after := range bytes.Split(content, []byte(word))[1:] {
			if falseFollows().Match(after) == m.isSetToFalse {
				return true
			}
		}
	}
	return false
}

var searchedExtensions = []string{
	".yaml", ".yml", ".json", ".tf", ".tofu", ".tfvars", ".hcl", ".tpl", ".tftpl", ".template", ".sh", ".ts", ".py", ".go", ".md", "",
}

// surroundings searches the files only once a check is about to warn.
func (run *Run) surroundings() group.Surroundings {
	return group.Surroundings{
		MorePodAddresses: sync.OnceValue(func() bool { return run.has(morePodAddresses) }),
		GPUDriver:        sync.OnceValue(func() bool { return run.has(gpuDriver) }),
		Cilium:           run.ciliumFinder(),
	}
}

func (run *Run) has(m mention) bool {
	if slices.ContainsFunc(run.named, func(file *manifest.File) bool { return m.isIn([]byte(file.Plan + file.Text().String())) }) {
		return true
	}

	return slices.ContainsFunc(run.listed, func(e manifest.Entry) (found bool) {
		if !slices.Contains(searchedExtensions, filepath.Ext(e.Path)) || !run.System.IsFile(e.Path) {
			return false
		}

		_ = run.System.Scan(e.Path, func(piece []byte) bool { // a file that cannot be read mentions nothing
			found = m.isIn(piece)
			return found
		})
		return found
	})
}

func (run *Run) ciliumFinder() func(paths ...string) (finding.Place, bool) {
	releases := sync.OnceValue(func() []finding.Value {
		found := lo.Filter(run.charts, func(chart finding.Value, _ int) bool { return path.Base(chart.Text) == "cilium" })
		if len(found) == 0 || run.has(ciliumTaintOff) || run.has(ciliumTaintRenamed) {
			return nil
		}
		return found
	})

	return func(paths ...string) (finding.Place, bool) {
		release, found := lo.Find(releases(), func(release finding.Value) bool {
			file := run.Key(release.At.Spell("").File)
			return lo.NoneBy(paths, func(own string) bool { return areOfOtherClusters(run.Key(own), file) })
		})
		return release.At, found
	}
}

// foldersOfClusters are the usual names of a folder that has one folder for each cluster.
var foldersOfClusters = []string{
	"clusters", "environments", "envs", "env", "overlays", "accounts", "regions", "stages", "live", "examples", "patterns", "tests",
}

var nameOfStage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(prod|production|prd|dev|development|staging|stage|stg|test|qa|uat|sandbox)\b`)
})

// areOfOtherClusters reports whether two paths part in such a folder, or into two stages as prod/pool.yaml and dev/cni.yaml do.
func areOfOtherClusters(one, other string) bool {
	first, second := strings.Split(filepath.ToSlash(one), "/"), strings.Split(filepath.ToSlash(other), "/")
	for i := range min(len(first), len(second)) {
		if first[i] == second[i] {
			continue
		}

		isShared := first[i] == "base" || second[i] == "base"
		isInFolderOfClusters := i > 0 && slices.Contains(foldersOfClusters, first[i-1])
		firstStage, secondStage := nameOfStage().FindString(first[i]), nameOfStage().FindString(second[i])
		return (isInFolderOfClusters && !isShared) || (firstStage != "" && secondStage != "" && firstStage != secondStage)
	}
	return false
}
