package diff_test

import (
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// withSpec adds an entry to the pool's own spec, on line 5.
func withSpec(manifests, entry string) string {
	return strings.Replace(manifests, "spec:\n", "spec:\n  "+entry+"\n", 1)
}

func TestErrorsOfApplyingTheNewSide(t *testing.T) {
	plain := karpenter{}.String()
	refused := karpenter{poolSpec: "expireAfter: 30d"}.String()
	static := withSpec(plain, "replicas: 3")

	for name, row := range map[string]struct {
		before, after string
		want          []string
	}{
		"a value that is refused":     {plain, refused, []string{"error manifest-refused:10"}},
		"one that is mended":          {refused, plain, nil},
		"a pool that becomes static":  {plain, static, []string{"error manifest-refused:5"}},
		"one that stops being so":     {static, plain, []string{"error manifest-refused:4"}},
		"another number":              {static, withSpec(plain, "replicas: 5"), nil},
		"a number that is not known":  {plain, withSpec(plain, "replicas: ${N}"), nil},
		"a static pool of a new name": {plain, strings.Replace(static, "{name: web}", "{name: fixed}", 1), nil},
		"another group of class": {
			plain, strings.Replace(plain, "group: karpenter.k8s.aws", "group: example.com", 1), []string{"error manifest-refused:8"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, all, err := diff.Sources(file(row.before), file(row.after), "")
			if err != nil {
				t.Fatal(err)
			}
			expect.Findings(t, lo.Filter(all, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error }), row.want)
		})
	}
}

func TestADeletedPoolIsDrainedAtOnce(t *testing.T) {
	plain := karpenter{}.String()
	renamed := diff.Plain(compare(t, file(plain), file(strings.Replace(plain, "{name: web}", "{name: edge}", 1))))
	wantText(t, renamed, "edge is a new pool, and deleting the pool web drains all its nodes at once")

	other := named("batch", "family: AL2023")
	removed := diff.Plain(compare(t, files{"a.yaml": plain, "b.yaml": other}.load(), files{"b.yaml": other}.load()))
	wantText(t, removed, "deleting the pool web drains all its nodes at once")
}

func TestAValueOfBootTimeIsComparedByItsScript(t *testing.T) {
	script := func(factor string) inspect.Source {
		const call = "/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--max-pods=$N\"\n"
		return userData(t, "#!/bin/bash\nN=$(( $(nproc) * "+factor+" ))\n"+call)
	}

	wantText(t, diff.Plain(compare(t, script("8"), script("2"))), "+N=$(( $(nproc) * 2 ))")
	expect.Equal(t, "equal scripts", noDifference, diff.Plain(compare(t, script("8"), script("8"))))

	inline := func(factor string) inspect.Source {
		return userData(t, "#!/bin/bash\n/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--max-pods=$(( $(nproc) * "+factor+" ))\"\n")
	}
	wantText(t, diff.Plain(compare(t, inline("8"), inline("2"))), "script that sets the kubelet field maxPods", "* 2 ))")
}

func TestAutoMode(t *testing.T) {
	pool := func(entry string) string {
		onlyPool, _, _ := strings.Cut(karpenter{poolSpec: entry}.String(), "---")
		return strings.Replace(onlyPool, "group: karpenter.k8s.aws, kind: EC2NodeClass", "group: eks.amazonaws.com, kind: NodeClass", 1)
	}
	class := func(role string) string {
		return "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: web}\nspec: {role: " + role + "}\n"
	}
	load := func(pool, class string) inspect.Source {
		return inspect.Source{Name: ".", Input: expect.Files{"pool.yaml": pool, "class.yaml": class}.LoadRepository()}
	}
	before := load(pool(""), class("a"))

	expect.Equal(t, "no change", noDifference, diff.Plain(compare(t, before, load(pool(""), class("a")+"# a comment\n"))))
	wantText(t, diff.Plain(compare(t, before, load(pool("taints: [{key: a, effect: NoSchedule}]"), class("a")))), "Nodes would be replaced")
	wantText(t, diff.Plain(compare(t, before, load(pool(""), class("b")))), "Nodes may be replaced", "class.yaml")

	karpentersKey := strings.Replace(pool(""), "[]", "[{key: karpenter.k8s.aws/instance-cpu, operator: Exists}]", 1)
	expect.Findings(t, load(karpentersKey, class("a")).Input.Validate(),
		[]string{"warning requirement-key:9"}, "eks.amazonaws.com/instance-cpu")
	wantText(t, before.Input.Validate()[0].Message, "which instance types this pool can launch")
}

func TestWhatASideLacksIsNotTakenForAChange(t *testing.T) {
	plain := karpenter{}.String()
	onlyPool, _, _ := strings.Cut(plain, "---")
	wantText(t, diff.Plain(compare(t, file(plain), file(onlyPool))), "Nodes may be replaced", "only one side has")

	broken := files{"a.yaml": al2023("labels: {"), "b.yaml": named("batch", "family: AL2023")}
	mended := files{"a.yaml": al2023(), "b.yaml": broken["b.yaml"]}
	wantText(t, diff.Plain(compare(t, broken.load(), mended.load())), "is new, or was in a file that udgen could not read")
}
