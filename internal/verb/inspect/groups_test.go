package inspect_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func load(t *testing.T, content string) nodegroup.Input {
	t.Helper()
	input, err := nodegroup.Load([]string{"a.yaml"}, nodegroup.Options{
		FS:             fstest.MapFS{"a.yaml": {Data: []byte(content)}},
		AllowVariables: true,
		Override:       func(g *nodegroup.Group) { g.Config.Cluster = g.Config.Cluster.Fill(sample.Cluster()) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return input
}

func nodeGroup(family userdata.Family, lines ...string) string {
	return header + "family: " + string(family) + "\n" + strings.Join(lines, "\n") + "\n"
}

func summaryOf(t *testing.T, content string) (inspect.Summary, userdata.Findings) {
	t.Helper()
	summaries, findings := inspect.Summaries(load(t, content))
	return summaries[0], findings
}

func asJSON(s inspect.Summary) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}

func wantText(t *testing.T, got string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(got, piece) {
			t.Errorf("no %q in:\n%s", piece, got)
		}
	}
}

var settingsInUserData = "userData: [{content: " + strconv.Quote(`[settings.kubernetes]
max-pods = 58
node-labels = {zone = "a"}
`) + "}]"

func TestASummaryHasWhatTheUserDataSets(t *testing.T) {
	s, findings := summaryOf(t, nodeGroup(userdata.Bottlerocket,
		"labels: {team: ml}", "taints: ['a:NoSchedule']", "startupTaints: ['b:NoExecute']", settingsInUserData))

	expect.Findings(t, findings, nil)
	expect.Equal(t, "effective", true, s.Effective)
	expect.Equal(t, "labels", map[string]string{"team": "ml", "zone": "a", wellknown.DoNotSyncLabel: "true"}, s.Labels)
	expect.Equal(t, "taints", sample.Taints("a:NoSchedule"), s.Taints)
	expect.Equal(t, "startup taints", sample.Taints("b:NoExecute"), s.StartupTaints)
	expect.Equal(t, "kubelet", `{"maxPods":58}`, expect.JSON(s.Kubelet))

	_, row, _ := strings.Cut(inspect.Table([]inspect.Summary{s}), "\n")
	expect.Equal(t, "the row", []string{"web", "Bottlerocket", "self-managed", "a:NoSchedule,b:NoExecute", "a.yaml:1"}, strings.Fields(row))
}

func TestAfterAnErrorASummaryHasOnlyTheGroupsOwnSettings(t *testing.T) {
	s, findings := summaryOf(t, nodeGroup(userdata.Bottlerocket, "labels: {'a b': c}", "taints: ['a:NoSchedule']", settingsInUserData))

	expect.Findings(t, findings, []string{"error label-invalid:5"})
	expect.Equal(t, "effective", false, s.Effective)
	expect.Equal(t, "labels", map[string]string{"a b": "c"}, s.Labels)
	expect.Equal(t, "taints", sample.Taints("a:NoSchedule"), s.Taints)
}

func TestASummaryHasNoNullAndNoPassword(t *testing.T) {
	s, _ := summaryOf(t, nodeGroup(userdata.AL2023, "proxy: {https: 'http://me:hunter2@proxy.example:3128'}"))

	got := asJSON(s)
	wantText(t, got, "proxy.example:3128")
	if strings.Contains(got, "null") || strings.Contains(got, "hunter2") {
		t.Error(got)
	}
}

func TestAutomaticMaxPodsNeedsNoAccount(t *testing.T) {
	s, findings := summaryOf(t, nodeGroup(userdata.AL2023, "kubelet: {maxPods: auto}"))

	expect.Findings(t, findings, nil)
	expect.Equal(t, "kubelet", `{"maxPods":"auto"}`, expect.JSON(s.Kubelet))
}

const karpenterWithVariables = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: "${NAME}"}
spec:
  template:
    metadata: {labels: {"${X}": a}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: ["${TYPE}"]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: ${ROLE}
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
`

func TestASummaryShowsEachVariableAsItWasWritten(t *testing.T) {
	contents := []string{
		karpenterWithVariables,
		"apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: '${X}'}\nnodeGroups: [{name: '${NAME}'}]\n",
		nodeGroup("${X}"),
		nodeGroup(userdata.AL2023, "instanceStore: ${X}"),
		nodeGroup(userdata.AL2023, "kubeletFlags: ['--v=${X}']"),
		nodeGroup(userdata.Windows2022, "proxy: {https: '${X}'}"),
		nodeGroup(userdata.Windows2022, "proxy: {http: '${X}'}"),
		nodeGroup(userdata.Bottlerocket, strings.Replace(settingsInUserData, "58", "${X}", 1)),
	}
	for _, family := range sample.Families {
		for _, line := range []string{"labels: {a: '${X}'}", "taints: ['a=${X}:NoSchedule']", "kubelet: {maxPods: '${X}'}"} {
			contents = append(contents, nodeGroup(family, line))
		}
	}

	for _, content := range contents {
		s, findings := summaryOf(t, content)
		expect.Findings(t, findings, nil)

		got := asJSON(s) + inspect.Table([]inspect.Summary{s})
		wantText(t, got, "${X}", `"X"`)
		if strings.Contains(strings.ToLower(got), text.HolePrefix) {
			t.Errorf("a hole's word is shown:\n%s", got)
		}
	}
}
