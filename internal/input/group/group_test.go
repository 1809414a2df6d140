package group_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// edit changes a valid group, or what the rest of the run gives it.
type edit func(g *group.Group, c *group.Completion)

func completed(source group.Source, change edit) *group.Group {
	g := group.New("web", manifest.Parse("a.yaml", ""), source)
	g.Config = userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()}

	completion := group.Completion{AllowsVariables: true}
	change(g, &completion)
	g.Complete(completion)
	return g
}

func validate(change edit) userdata.Findings {
	return completed(group.Plain{}, change).Check(group.Validating).Findings
}

// describing has the input describe some clusters, to a group that gives only the name of its own.
func describing(own string, described ...string) edit {
	return func(g *group.Group, c *group.Completion) {
		g.Config.Cluster = userdata.Cluster{Name: own}
		g.AllowPlaceholders(group.IgnorePlaceholders)

		for _, name := range described {
			cluster := sample.Cluster()
			cluster.Name = name
			c.Clusters = append(c.Clusters, group.Description{Cluster: cluster})
		}
	}
}

func describingRange(cidr string) edit {
	return func(_ *group.Group, c *group.Completion) {
		cluster := sample.Cluster()
		cluster.ServiceCIDR = cidr
		c.Clusters = []group.Description{{Cluster: cluster}}
	}
}

func withTaints(taints, startupTaints []userdata.Taint) edit {
	return func(g *group.Group, _ *group.Completion) {
		g.Config.Taints, g.Config.StartupTaints = taints, startupTaints
	}
}

func withoutDetails(policy group.Placeholders) edit {
	return func(g *group.Group, _ *group.Completion) {
		g.Config.Cluster = userdata.Cluster{}
		g.AllowPlaceholders(policy)
	}
}

func TestRules(t *testing.T) {
	cilium, misspelt := sample.Taints("node.cilium.io/agent-not-ready:NoExecute"), sample.Taints("node.cilium.io/agent-notready:NoExecute")
	ignoring := withoutDetails(group.IgnorePlaceholders)

	expect.Rules(t, validate, []expect.Rule[edit]{
		{Name: "several clusters", Want: "error ambiguous", Says: "names none",
			Wrong: describing("", "a", "b"), Right: describing("", "a", "a")},
		{Name: "another cluster", Want: "error cluster-incomplete", Says: `describes "a"`,
			Wrong: describing("b", "a"), Right: describing("b", "a", "b")},
		{Name: "another cluster than a variable's", Want: "error cluster-incomplete",
			Wrong: describing("b", "a"), Right: describing("$B", "a")},
		{Name: "a variable for the description's name", Want: "error cluster-incomplete",
			Wrong: describing("b", "a"), Right: describing("b", "a", text.Hole("$B"))},
		{Name: "stale detail", Want: "warning cluster-stale", Says: "so that EKS's is used",
			Wrong: describingRange("10.99.0.0/16"), Right: describingRange(sample.Cluster().ServiceCIDR)},

		{Name: "agent's taint that stays", Want: "warning startup-taint", Says: "move it to startupTaints",
			Wrong: withTaints(cilium, nil), Right: withTaints(nil, cilium)},
		{Name: "misspelt startup taint", Want: "warning startup-taint", Says: "did you mean",
			Wrong: withTaints(nil, misspelt), Right: withTaints(nil, cilium)},
		{Name: "misspelt taint", Want: "warning startup-taint", Says: "did you mean",
			Wrong: withTaints(misspelt, nil), Right: withTaints(nil, nil)},

		{Name: "placeholders for a person", Want: "warning cluster-placeholder",
			Wrong: withoutDetails(group.WarnOfPlaceholders), Right: ignoring},
		{Name: "placeholders for a node", Want: "error cluster-placeholder", Says: "--allow-placeholders",
			Wrong: withoutDetails(group.RefusePlaceholders), Right: ignoring},
		{Name: "placeholders for a check", Want: "note cluster-placeholder",
			Wrong: withoutDetails(group.NotePlaceholders), Right: ignoring},
	})
}

func withScript(script string) edit {
	return func(g *group.Group, _ *group.Completion) {
		g.Config.UserData = []userdata.Document{{Content: "#!/bin/bash\n" + script + "\n"}}
	}
}

func withLabel(value string) edit {
	return func(g *group.Group, _ *group.Completion) { g.Config.Labels = map[string]string{"team": value} }
}

func TestAVariableThatNoCheckNeedsReachesTheNodeAsWritten(t *testing.T) {
	checked := completed(group.Plain{}, withScript("echo ${HOME}")).Check(group.Rendering)

	expect.Equal(t, "unknown", nil, checked.Unknown)
	if !strings.Contains(checked.Text, "echo ${HOME}") || text.HasHole(checked.Text) {
		t.Errorf("the user data is:\n%s", checked.Text)
	}
}

func TestAHoleHidesNoOtherFault(t *testing.T) {
	checked := completed(group.Plain{}, func(g *group.Group, _ *group.Completion) {
		g.Config.Labels = map[string]string{"team": "${TEAM}", "kubernetes.io/role": "${ROLE}"}
		g.Launch.AMI = []launchspec.ImageSelector{{Alias: "${AMI}"}}
		g.Config.Family = ""
	}).Check(group.Validating)

	expect.Findings(t, checked.Findings, []string{"error label-restricted"})
	expect.Equal(t, "unknown", []string{"AMI", "ROLE", "TEAM"}, slices.Sorted(slices.Values(checked.Unknown)))
}

type managed struct{ group.Plain }

func (managed) ManagedBy() string { return "Acme" }

func TestWhatKeepsAGroupFromLaunching(t *testing.T) {
	request := func(g *group.Group) userdata.Findings {
		request, _ := g.Request()
		return request.Errors
	}
	plain := completed(group.Plain{}, withScript("echo ${HOME}"))

	expect.Rules(t, request, []expect.Rule[*group.Group]{
		{Name: "another tool", Want: "error kind-unsupported", Says: "managed by Acme",
			Wrong: completed(managed{}, withLabel("a")), Right: plain},
		{Name: "hole", Want: "error template-unexpanded", Says: "--var TEAM=",
			Wrong: completed(group.Plain{}, withLabel("$TEAM")), Right: plain},
	})
}

func TestASettingIsWhereItWasLastSet(t *testing.T) {
	file := manifest.Parse("a.yaml", "name: web\nnode:\n  tags:\n    a: b\n    c: d\n")
	root := file.Documents[0]

	g := group.New("web", file, group.Plain{})
	g.From(file, root)
	g.From(file, root.Get("node", "tags"), "labels")
	g.FromFlag("--label", "labels", "a")

	expect.Equal(t, "an entry", 5, g.PlaceOf("labels", "c").Spell("").Line)
	expect.Equal(t, "a missing entry", 3, g.PlaceOf("labels", "e").Spell("").Line)
	expect.Equal(t, "a missing setting", 1, g.PlaceOf("taints").Spell("").Line)
	expect.Equal(t, "a flag's entry", "--label: wrong", g.PlaceOf("labels", "a").Spell("wrong").Message)
}

func TestAnotherTargetDropsTheOwnersLabels(t *testing.T) {
	for target, want := range map[userdata.Target]int{"KARPENTER": 2, userdata.SelfManaged: 1} {
		g := &group.Group{Config: userdata.Config{Target: userdata.Karpenter, Labels: map[string]string{"owner": "a", "team": "b"}}}
		g.AddOwnerLabel("owner")
		g.SetTarget(target)

		expect.Equal(t, string(target), want, len(g.Config.Labels))
	}
}

func TestARunStopsPast100000Findings(t *testing.T) {
	groups := []*group.Group{completed(group.Plain{}, withLabel("a"))}
	afterSome := func(count int) userdata.Findings {
		all, _ := group.Validate(groups, make(userdata.Findings, count))
		return all[count:]
	}

	expect.Rules(t, afterSome, []expect.Rule[int]{{Name: "one more",
		Wrong: 100_001, Want: "error limit", Says: "from web on", Right: 100_000}})
}
