package kubelet_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
)

// The tests write a node as one text:
//   - a line that starts with a dash holds flags;
//   - a line that starts with # changes the node, which is otherwise AL2023 on 1.33, to a family, a version or "any-version";
//   - the other lines are kubelet's config file.
type rule = expect.Rule[string]

// The usual findings. A row that wants nothing wants refused.
const (
	refused       = "error kubelet-invalid:1"
	refusedInSome = "warning kubelet-invalid:1"
	flagRefused   = "error kubelet-flag-invalid:1"
	mayNotJoin    = "warning depends-on-node:1"
	ignored       = "warning kubelet-ignored:1"
)

var variable = regexp.MustCompile(`\$\{\w+\}`)

func withHoles(s string) string { return variable.ReplaceAllStringFunc(s, text.Hole) }

func nodeOf(input string) family.Node {
	node := family.Node{Family: family.Of("AL2023"), Minor: 33, UserData: []string{input}}

	_, comment, _ := strings.Cut(input, "#")
	for word := range strings.FieldsSeq(comment) {
		minor, isVersion := kubelet.Minor(word)
		switch {
		case isVersion || word == "any-version":
			node.Minor = minor
		case family.Of(word).Name != "":
			node.Family = family.Of(word)
		}
	}
	return node
}

// checkNode reads a node and applies all rules. Its config is strict as a NodeConfig is, or lenient as a group's settings are.
func checkNode(r *finding.Report, at finding.Place, input string, isStrict bool) {
	node := nodeOf(input)
	rules := node.Kubelet()

	var words []kubelet.Word
	lines := strings.Split(withHoles(input), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "-") {
			words = append(words, node.Family.Quoting.Split(r, at.At(i+1, 0), line)...)
			lines[i] = ""
		}
	}
	flags := kubelet.ParseFlags(r, words)
	commandLine := kubelet.ReadFlags(r, flags)

	var config kubelet.Set
	decoder := kubelet.Decoder{Report: r, At: at, Strict: isStrict}
	if documents, _ := tree.ParseYAML(r, at, strings.Join(lines, "\n"), tree.Dialect{}); len(documents) > 0 {
		config = decoder.Decode(documents[0])
		rules.HasUnknownFields = !isStrict && documents[0].MayHaveMore()
	}
	taints, _ := decoder.TakeTaints(&config)

	for _, label := range commandLine.Labels {
		rules.CheckLabel(r, label)
	}
	for _, taint := range append(taints, slices.Concat(commandLine.Taints...)...) {
		taint.Check(r)
	}
	rules.CheckFlags(r, flags)
	rules.Check(r, kubelet.Effective(config, commandLine.Settings), commandLine.Settings)
}

var (
	checkStrict  = expect.InText(func(r *finding.Report, at finding.Place, input string) { checkNode(r, at, input, true) })
	checkLenient = expect.InText(func(r *finding.Report, at finding.Place, input string) { checkNode(r, at, input, false) })
)

// withDefaults names each row after its wrong input, and fills in what it wants.
func withDefaults(rules []rule) []rule {
	for i := range rules {
		rules[i].Name = rules[i].Wrong
		if rules[i].Want == "" {
			rules[i].Want = refused
		}
	}
	return rules
}

// checkRules runs a table, and then tries holes in each of its valid inputs.
func checkRules(t *testing.T, rules []rule) {
	t.Helper()
	expect.Rules(t, checkStrict, withDefaults(rules))

	for _, row := range rules {
		checkValid(t, row.Right)
	}
}

// checkValid wants no error or warning for some inputs, nor for any that a hole makes of them.
func checkValid(t *testing.T, inputs ...string) {
	t.Helper()
	for _, input := range inputs {
		for _, variant := range append(withEachHole(input), input) {
			if brief, said := expect.Brief(append(checkStrict(variant), checkLenient(variant)...)); len(brief) > 0 {
				t.Errorf("%q gives:\n%s", variant, said)
			}
		}
	}
}

func TestAFieldThatTheVersionLacks(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "containerLogMaxWorkers: 0 # 1.29",
			Want:  ignored,
			Says:  "kubelet 1.29 ignores containerLogMaxWorkers, which came in 1.30",
			Right: "containerLogMaxWorkers: 1 # 1.30",
		},
		{Wrong: "containerLogMaxWorkers: 0 # any-version", Says: "at least 1", Right: "containerLogMaxWorkers: 1 # any-version"},
		{
			Wrong: "--fail-cgroupv1=false\n# 1.30",
			Want:  "error kubelet-unknown:1",
			Says:  "before Kubernetes 1.31",
			Right: "--fail-cgroupv1=false\n# 1.31",
		},
	})
}

func TestAFlagReplacesTheConfigsValue(t *testing.T) {
	expect.Rules(t, checkStrict, []rule{
		{
			Name:  "a single value",
			Wrong: "--pods-per-core=-1\npodsPerCore: 1",
			Want:  refused,
			Says:  "podsPerCore",
			Right: "--pods-per-core=1\npodsPerCore: -1",
		},
		{
			Name:  "the whole of a map",
			Wrong: "kubeReserved: {cpu: a}\n--system-reserved=memory=1Gi",
			Want:  refused,
			Says:  "kubeReserved.cpu",
			Right: "kubeReserved: {cpu: a}\n--kube-reserved=memory=1Gi",
		},
	})
}

func TestFeatureGatesOfFlagsAndConfigMerge(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "enableSystemLogQuery: true\n--feature-gates=MemoryQoS=true",
			Says:  "NodeLogQuery",
			Right: "enableSystemLogQuery: true\nfeatureGates: {NodeLogQuery: true}\n--feature-gates=MemoryQoS=true",
		},
	})
}

func TestAValueKnownAtBootIsNotJudged(t *testing.T) {
	checkValid(t,
		"--max-pods=(unknown)",
		"--kube-reserved=(unknown)",
		"--cluster-dns=(unknown) --cluster-dns=10.0.0.10",
		"--root-dir=(unknown)",
		"--node-labels=(unknown),a=(unknown)",
		"--register-with-taints=(unknown)",
		"--memory-manager-policy=Static --reserved-memory=(unknown)",
		"--(unknown)",
	)
}
