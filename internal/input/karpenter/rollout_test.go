package karpenter_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/testing/expect"
)

// drift is a change, with what it does to running nodes and a piece of the explanation.
type drift struct {
	before, after string
	want          change.Verdict
	says          string
}

func checkDrift(t *testing.T, rows map[string]drift) {
	t.Helper()
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			outcome := expect.Rollout(t, row.before, row.after, change.Set{})
			if outcome.Verdict != row.want || !strings.Contains(outcome.Explanation, row.says) {
				t.Errorf("want %s, saying %q, got %s: %s", row.want, row.says, outcome.Verdict, outcome.Explanation)
			}
		})
	}
}

func image(term string) string { return classFile("amiSelectorTerms: [{" + term + "}]") }

func TestWhichFieldsDriftNodes(t *testing.T) {
	general := withClass(poolFile())

	checkDrift(t, map[string]drift{
		"a label":         {before: general, after: withClass(withLabels(poolFile(), "a: b")), want: change.Yes, says: "labels.a"},
		"the pool's name": {before: general, after: replaced(general, "general", "other"), want: change.Yes, says: "deleting the pool"},
		"its weight":      {before: general, after: withClass(poolFile() + "  weight: 5\n"), want: change.No, says: "nothing changes"},

		"user data":  {before: classFile(), after: classFile("userData: ls"), want: change.Yes, says: "userData"},
		"a false":    {before: classFile(), after: classFile("detailedMonitoring: false"), want: change.Yes},
		"a subnet":   {before: classFile(), after: classFile("subnetSelectorTerms: [{id: subnet-2}]"), want: change.Maybe},
		"prefixes":   {before: classFile(), after: classFile("ipPrefixCount: 1"), want: change.No},
		"a variable": {before: classFile("role: ${ROLE}"), after: classFile("role: ${ROLE}"), want: change.No},

		"another release":     {before: image("alias: al2023@v20250101"), after: image("alias: al2023@v20250201"), want: change.Yes},
		"the latest release":  {before: image("alias: al2023@v20250101"), after: image("alias: al2023@latest"), want: change.Maybe},
		"a release not known": {before: image("alias: al2023@v20250101"), after: image(`alias: "al2023@${V}"`), want: change.Maybe},
		"another family":      {before: classFile(), after: image("alias: bottlerocket@latest"), want: change.Yes, says: "amiFamily"},
	})
}

func TestAnotherSpellingIsNoChange(t *testing.T) {
	disk := func(fields string) string {
		return classFile("blockDeviceMappings: [{deviceName: /dev/xvda, " + fields + "}]")
	}
	const a, b = "{key: a, effect: NoSchedule}", "{key: b, effect: NoSchedule}"

	for before, after := range map[string]string{
		classFile():                                           classFile("metadataOptions: {httpTokens: required}", "amiFamily: AL2023"),
		classFile("metadataOptions: {}"):                      classFile("tags:"),
		classFile("detailedMonitoring: yes"):                  classFile("detailedMonitoring: true"),
		disk("ebs: {volumeSize: 2048Gi}"):                     disk("ebs: {volumeSize: 2Ti}, rootVolume: false"),
		disk("ebs: {volumeSize: 1000G}"):                      disk("ebs: {volumeSize: 1T}"),
		withClass(poolFile()):                                 withClass(poolFile("expireAfter: 43200m")),
		withClass(poolFile("taints: [" + a + ", " + b + "]")): withClass(poolFile("taints: [" + b + ", " + a + "]")),
	} {
		onNode := change.Set{Changes: []change.Change{{Kind: change.Launch, Name: "in another spelling"}}}
		if outcome := expect.Rollout(t, before, after, onNode); outcome.Verdict != change.No || !outcome.IsEmpty() {
			t.Errorf("%s\nto\n%s\ngives %+v", before, after, outcome)
		}
	}
}

func TestRequirementsDriftTheNodesThatFailThem(t *testing.T) {
	checkDrift(t, map[string]drift{
		"wider":           {before: requiring("k In a"), after: requiring("k In a b"), want: change.No},
		"narrower":        {before: requiring("k In a b"), after: requiring("k In a"), want: change.Maybe},
		"other values":    {before: requiring("k In a b"), after: requiring("k In c"), want: change.Yes},
		"removed":         {before: requiring("k In a"), after: requiring(), want: change.No},
		"added":           {before: requiring(), after: requiring("k NotIn a"), want: change.Maybe},
		"forbidden":       {before: requiring("k Exists"), after: requiring("k DoesNotExist"), want: change.Yes},
		"needed":          {before: requiring("k DoesNotExist"), after: requiring("k Exists"), want: change.Yes},
		"still absent":    {before: requiring("k DoesNotExist"), after: requiring("k NotIn a"), want: change.No},
		"the same bound":  {before: requiring("k Gt '4'"), after: requiring("k Gte '5'"), want: change.No},
		"a higher bound":  {before: requiring("k Gt '4'"), after: requiring("k Gt '5'"), want: change.Maybe},
		"the other side":  {before: requiring("k Gt '4'"), after: requiring("k Lte '4'"), want: change.Yes},
		"an unknown one":  {before: requiring("k In a"), after: requiring("k In '${K}'"), want: change.Maybe},
		"beside that one": {before: requiring("k In a", "v In '${V}'"), after: requiring("k In b", "v In '${V}'"), want: change.Yes},
	})
}

func TestTheClusterDriftsNodes(t *testing.T) {
	on := func(version, ca, manifest string) string {
		return manifest + "---\ncluster: {name: a, status: ACTIVE, version: '" + version + "', certificateAuthority: {data: '" + ca + "'}}"
	}
	byID := classFile("amiFamily: AL2023", "amiSelectorTerms: [{id: ami-1}]")

	checkDrift(t, map[string]drift{
		"a new CA":           {before: on("1.33", "a", byID), after: on("1.33", "b", byID), want: change.Yes, says: "CA"},
		"a CA on one side":   {before: on("1.33", "", byID), after: on("1.33", "b", byID), want: change.Maybe, says: "CA"},
		"a CA not known":     {before: on("1.33", "a", byID), after: on("1.33", "${CA}", byID), want: change.Maybe, says: "CA"},
		"a version by alias": {before: on("1.33", "", classFile()), after: on("1.34", "", classFile()), want: change.Yes, says: "version"},
		"a version by ID":    {before: on("1.33", "", byID), after: on("1.34", "", byID), want: change.No},
		"with no class":      {before: on("1.33", "", poolFile()), after: on("1.34", "", poolFile()), want: change.Maybe, says: "version"},
	})
}

func TestEachChangeIsShownOnce(t *testing.T) {
	before := withClass(poolFile())
	after := withClass(withLabels(poolFile("expireAfter: ${AGE}"), "a: b")+"  weight: 5\n",
		"kubelet: {maxPods: 58}", "subnetSelectorTerms: [{id: subnet-2}]", "userData: echo $HOME")
	onNode := []change.Change{
		{Kind: change.Label, Name: "a"}, {Kind: change.Kubelet, Name: "maxPods"}, {Kind: change.Launch, Name: "subnets"},
	}

	outcome := expect.Rollout(t, before, after, change.Set{Changes: onNode})

	expect.Equal(t, "changes of fields", []change.Change{
		{Kind: "karpenter", Name: "NodePool.spec.template.spec.expireAfter", Old: new("720h"), New: new("${AGE}")},
		{Kind: "karpenter", Name: "NodePool.spec.weight", New: new("5")},
	}, outcome.Changes[len(onNode):])
	expect.Equal(t, "texts", []change.Text{{Name: "EC2NodeClass.spec.userData", After: "echo $HOME"}}, outcome.Texts)
}

func TestBudgetsAreGivenIfNodesMayBeReplaced(t *testing.T) {
	const budgets = "  disruption: {budgets: [{nodes: '2'}]}\n"
	budgetsOf := func(after string) string {
		return expect.Rollout(t, withClass(poolFile()), withClass(after), change.Set{}).Budgets
	}

	expect.Equal(t, "by default", "[{nodes: 10%}]", budgetsOf(poolFile("expireAfter: 1h")))
	expect.Equal(t, "the pool's own", "[{nodes: 2}]", budgetsOf(poolFile("expireAfter: 1h")+budgets))
	expect.Equal(t, "with no drift", "", budgetsOf(poolFile()+budgets))
}

func TestAllows(t *testing.T) {
	// Each string says which of the values 3, 4, 5 and x the operator allows, with 4 as its one operand.
	for operator, want := range map[string]string{
		"In": "4", "NotIn": "35x", "Exists": "345x", "DoesNotExist": "", "Gt": "5", "Gte": "45", "Lt": "3", "Lte": "34", "Other": "",
	} {
		allowed := ""
		for _, value := range []string{"3", "4", "5", "x"} {
			if karpenter.Allows(operator, []string{"4"}, value) {
				allowed += value
			}
		}
		expect.Equal(t, operator, want, allowed)
	}

	expect.Equal(t, "two bounds", false, karpenter.Allows("Gt", []string{"1", "2"}, "3"))
	expect.Equal(t, "a bound that is no number", false, karpenter.Allows("Gt", []string{"x"}, "3"))
}
