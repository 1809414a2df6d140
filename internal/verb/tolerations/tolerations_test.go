package tolerations_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/tolerations"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const cilium = "node.cilium.io/agent-not-ready:NoSchedule"

var variable = regexp.MustCompile(`\$\{\w+\}`)

// group makes the group gpu of KEY=VALUE labels and KEY=VALUE:EFFECT taints. Each ${NAME} is a hole, and ^ marks a startup taint.
func group(settings string) []*nodegroup.Group {
	config := userdata.Config{Family: userdata.AL2023, Labels: map[string]string{}}
	for _, setting := range strings.Fields(variable.ReplaceAllStringFunc(settings, text.Hole)) {
		setting, isStartup := strings.CutPrefix(setting, "^")
		pair, effect, isTaint := strings.Cut(setting, ":")
		key, value, _ := strings.Cut(pair, "=")

		taint := userdata.Taint{Key: key, Value: value, Effect: userdata.Effect(effect)}
		switch {
		case isStartup:
			config.StartupTaints = append(config.StartupTaints, taint)
		case isTaint:
			config.Taints = append(config.Taints, taint)
		default:
			config.Labels[key] = value
		}
	}
	return []*nodegroup.Group{{Name: "gpu", Config: config}}
}

func workload(kind, name, pod string) string {
	return fmt.Sprintf("kind: %s\nmetadata: {name: %s}\nspec: {template: {spec: {containers: [], %s}}}\n", kind, name, pod)
}

func daemonSet(pod string) string  { return workload("DaemonSet", "logs", pod) }
func deployment(pod string) string { return workload("Deployment", "web", pod) }

func tolerating(toleration string) string { return daemonSet("tolerations: [{" + toleration + "}]") }

func affinity(expression string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{" +
		expression + "}]}]}}}"
}

type scene struct {
	group, workload, baseline string
	withStartup               bool
}

func on(group, workload string) scene { return scene{group: group, workload: workload} }

func check(s scene) userdata.Findings {
	var baseline []*nodegroup.Group
	if s.baseline != "" {
		baseline = group(s.baseline)
	}

	workloads, found := tolerations.Read([]string{"-"}, strings.NewReader(s.workload))
	return slices.Concat(found, tolerations.Check(group(s.group), baseline, workloads, s.withStartup))
}

const (
	missing   = "error toleration-missing:2"
	unchecked = "note value-unchecked:2"
)

func TestRulesOfTaints(t *testing.T) {
	expect.Rules(t, check, []expect.Rule[scene]{
		{
			Name: "no toleration", Want: missing, Says: `add the toleration {key: a, operator: Equal, value: "b", effect: NoSchedule}`,
			Wrong: on("a=b:NoSchedule", daemonSet("")),
			Right: on("a=b:PreferNoSchedule", daemonSet("")),
		},
		{
			Name: "another value", Want: missing, Says: "DaemonSet logs would be kept off the nodes of gpu by the taint a=b:NoSchedule",
			Wrong: on("a=b:NoSchedule", tolerating("key: a, value: c")),
			Right: on("a=b:NoSchedule", tolerating("key: a, value: b")),
		},
		{
			Name: "another key", Want: missing, Says: "{key: a, operator: Exists, effect: NoSchedule}",
			Wrong: on("a:NoSchedule", tolerating("key: b, operator: Exists")),
			Right: on("a:NoSchedule", tolerating("operator: Exists")),
		},
		{
			Name: "another effect", Want: missing, Says: "kept off and evicted",
			Wrong: on("a:NoExecute", tolerating("key: a, effect: NoSchedule")),
			Right: on("a:NoExecute", tolerating("key: a, effect: NoExecute")),
		},
		{
			Name: "a time limit", Want: missing, Says: "evicted after 60 seconds",
			Wrong: on("a:NoExecute", tolerating("key: a, tolerationSeconds: 60")),
			Right: on("a:NoSchedule", tolerating("key: a, tolerationSeconds: 60")),
		},
		{
			Name: "what the DaemonSet controller adds", Want: missing,
			Wrong: on("node.kubernetes.io/network-unavailable:NoSchedule", daemonSet("")),
			Right: on("node.kubernetes.io/network-unavailable:NoSchedule", daemonSet("hostNetwork: true")),
		},
		{
			Name: "a startup taint", Want: missing,
			Wrong: scene{group: "^a:NoSchedule", workload: daemonSet(""), withStartup: true},
			Right: on("^a:NoSchedule", daemonSet("")),
		},
		{
			Name: "a deadlock", Want: "error toleration-deadlock:2", Says: "until Cilium runs",
			Wrong: on("^"+cilium, workload("DaemonSet", "cni-cilium", "")),
			Right: on("^"+cilium, workload("DaemonSet", "cni-cilium", "tolerations: [{operator: Exists}]")),
		},
		{
			Name: "no agent", Want: "warning startup-taint", Says: "add its DaemonSet, cilium,",
			Wrong: on("^"+cilium, workload("Deployment", "cilium", "")),
			Right: on("^"+cilium, workload("DaemonSet", "cilium-agent", "tolerations: [{operator: Exists}]")),
		},
		{
			Name: "as before", Want: "note toleration-missing:2", Says: "as in the baseline",
			Wrong: scene{group: "a:NoSchedule", baseline: "b:NoSchedule", workload: daemonSet("")},
			Right: scene{baseline: "b:NoSchedule", workload: daemonSet("")},
		},
		{
			Name: "a deadlock is worse than before", Want: "error toleration-deadlock:2",
			Wrong: scene{group: "^" + cilium, baseline: "b:NoSchedule", workload: workload("DaemonSet", "cilium", "")},
			Right: on("^"+cilium, workload("DaemonSet", "cilium", "tolerations: [{operator: Exists}]")),
		},
		{
			Name: "many taints", Want: missing, Says: "j:NoSchedule and 1 more",
			Wrong: on(strings.Join(strings.Split("abcdefghijk ", ""), ":NoSchedule "), daemonSet("")),
			Right: on("", daemonSet("")),
		},
	})
}

func TestRulesOfSelectors(t *testing.T) {
	const tainted = "team=ml a:NoSchedule"
	expect.Rules(t, check, []expect.Rule[scene]{
		{
			Name: "a Deployment must ask for the nodes", Want: missing,
			Wrong: on(tainted, deployment("nodeSelector: {team: ml}")),
			Right: on(tainted, deployment("nodeSelector: {kubernetes.io/os: linux}")),
		},
		{
			Name: "a DaemonSet need only allow them", Want: missing,
			Wrong: on(tainted, daemonSet("nodeSelector: {beta.kubernetes.io/os: linux}")),
			Right: on(tainted, daemonSet("nodeSelector: {beta.kubernetes.io/os: windows}")),
		},
		{
			Name: "a controller may set a label with a prefix", Want: missing,
			Wrong: on(tainted, daemonSet("nodeSelector: {example.com/disk: ssd}")),
			Right: on(tainted, daemonSet("nodeSelector: {disk: ssd}")),
		},
		{
			Name: "only Karpenter sets its own", Want: missing,
			Wrong: on(tainted, daemonSet(affinity("key: karpenter.sh/nodepool, operator: DoesNotExist"))),
			Right: on(tainted, daemonSet(affinity("key: karpenter.sh/nodepool, operator: Exists"))),
		},
		{
			Name: "NotIn", Want: missing,
			Wrong: on(tainted, daemonSet(affinity("key: team, operator: NotIn, values: [web]"))),
			Right: on(tainted, daemonSet(affinity("key: team, operator: NotIn, values: [ml]"))),
		},
		{
			Name: "an unknown kind", Want: "warning kind-skipped:1", Says: `the kind "Rollout"`,
			Wrong: on("", workload("Rollout", "web", "")),
			Right: on("", workload("Job", "web", "")),
		},
	})
}

func TestAHoleNeitherBlocksNorHidesABlock(t *testing.T) {
	avoids := affinity("key: team, operator: NotIn, values: [ml]")
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"a value that may be tolerated":    {on("a=${X}:NoSchedule", tolerating("key: a, value: b")), unchecked},
		"the same variable":                {on("a=${X}:NoSchedule", tolerating(`key: a, value: "${X}"`)), unchecked},
		"a value that does not count":      {on("a=${X}:NoSchedule", tolerating("key: a, operator: Exists")), ""},
		"a value under another key":        {on("a=${X}:NoSchedule", tolerating("key: b, operator: Exists")), missing},
		"a key that may be tolerated":      {on("team-${X}-a:NoSchedule", tolerating("key: team-ml-a")), unchecked},
		"a key that starts otherwise":      {on("team-${X}:NoSchedule", tolerating("key: gpu")), missing},
		"a key that ends otherwise":        {on("${X}-a:NoSchedule", tolerating("key: gpu")), missing},
		"an effect":                        {on("a:${X}", daemonSet("")), unchecked},
		"a selected label":                 {on("team=${X} a:NoSchedule", deployment("nodeSelector: {team: ml}")), unchecked},
		"a label that is avoided":          {on("team=${X} a:NoSchedule", daemonSet(avoids)), unchecked},
		"a label's key":                    {on("${X}=ml a:NoSchedule", daemonSet(avoids)), unchecked},
		"a label that need only be there":  {on("team=${X} a:NoSchedule", deployment(affinity("key: team, operator: Exists"))), missing},
		"a label that must not be there":   {on("team=${X} a:NoSchedule", daemonSet(affinity("key: team, operator: DoesNotExist"))), ""},
		"a selected label, with no taint":  {on("team=${X}", deployment("nodeSelector: {team: ml}")), ""},
		"a label that nothing is asked of": {on("team=${X} a:NoSchedule", daemonSet("")), missing},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range check(c.scene) {
				if f.Line > 0 { // the others are about the group
					got = append(got, fmt.Sprintf("%s %s:%d", f.Severity, f.Code, f.Line))
				}
				if text.HasHole(f.Message + f.Hint) {
					t.Errorf("it shows a hole's word: %v", f)
				}
			}
			expect.Equal(t, "findings", c.want, strings.Join(got, " "))
		})
	}
}

func TestYAMLShowsHoles(t *testing.T) {
	registered, _ := tolerations.RegistrationOf(group("a=${X}:NoSchedule")[0])
	if got := tolerations.YAML(registered.Taints); !strings.Contains(got, "${X}") {
		t.Error(got)
	}
}

func TestATemplateIsNamedAndSkipped(t *testing.T) {
	read := func(name string) userdata.Findings {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "logs.yaml"), []byte(workload("DaemonSet", name, "")), 0o600); err != nil {
			t.Fatal(err)
		}

		_, found := tolerations.Read([]string{dir}, nil)
		return found
	}

	expect.Rules(t, read, []expect.Rule[string]{
		{Name: "Helm", Wrong: "{{ .Values.name }}", Want: "warning file-skipped", Says: "is a template", Right: "logs"},
	})
}
