package diff_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/userdata"
)

const nodeConfig = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n"

// withVariable has files that use ${OLD} somewhere.
func withVariable() map[string]string {
	const (
		labels    = `labels: {team: "${OLD}"}`
		taints    = `taints: [{key: a, value: "${OLD}", effect: NoSchedule}]`
		kubelet   = `kubelet: {clusterDNS: ["${OLD}"]}`
		container = `userData: [{content: "#!/bin/sh\n${OLD}\n", bootstrapContainer: true}]`
	)
	documents := map[userdata.Family]string{
		userdata.AL2:          "#!/bin/bash\necho ${OLD}\n",
		userdata.AL2023:       nodeConfig + "  kubelet:\n    config:\n      maxPods: ${OLD}\n",
		userdata.Bottlerocket: "[settings.kubernetes]\nmax-pods = ${OLD}\n",
		userdata.Windows2022:  "Write-Host ${OLD}\n",
	}

	all := map[string]string{
		"a family":              nodeGroup("${OLD}"),
		"a CA":                  al2023(`cluster: {certificateAuthority: "${OLD}"}`),
		"a trusted CA":          al2023(`trustedCAs: [{content: "${OLD}"}]`),
		"a whole document":      al2023(`userData: [{content: "${OLD}"}]`),
		"the instance store":    al2023(`instanceStore: ${OLD}`),
		"a proxy on Windows":    nodeGroup(userdata.Windows2022, `proxy: {https: "${OLD}"}`),
		"a bootstrap container": nodeGroup(userdata.Bottlerocket, labels, container),
		"an alias":              karpenter{alias: "${OLD}"}.String(),
		"a pool's own field":    karpenter{poolSpec: "expireAfter: ${OLD}"}.String(),
		"eksctl's labels":       eksctl("AmazonLinux2023", labels),
		"eksctl's taints":       eksctl("Bottlerocket", taints),
	}
	for _, family := range sample.Families {
		name := string(family)
		alias := strings.ToLower(name) + "@latest"
		document := strconv.Quote(documents[family])

		all[name+" labels"] = nodeGroup(family, labels)
		all[name+" taints"] = nodeGroup(family, taints)
		all[name+" kubelet"] = nodeGroup(family, kubelet)
		all[name+" endpoint"] = nodeGroup(family, `cluster: {endpoint: "${OLD}"}`)
		all[name+" user data"] = nodeGroup(family, "userData: [{content: "+document+"}]")

		all[name+" pool's labels"] = karpenter{alias: alias, template: `metadata: {labels: {"${OLD}": a}}`}.String()
		all[name+" pool's taints"] = karpenter{alias: alias, poolSpec: taints}.String()
		all[name+" class's kubelet"] = karpenter{alias: alias, classSpec: kubelet}.String()
		all[name+" class's user data"] = karpenter{alias: alias, classSpec: "userData: " + document}.String()
	}
	return all
}

func TestAVariableIsShownAsItWasWritten(t *testing.T) {
	for name, before := range withVariable() {
		t.Run(name, func(t *testing.T) {
			comparisons := compare(t, file(before), file(strings.ReplaceAll(before, "${OLD}", "${NEW}")))
			keepsNodes := strings.HasPrefix(name, "eksctl") // whatever changes, as long as the name stays
			if c := comparisons[0]; !c.Different || (c.Replacement == change.No) != keepsNodes {
				t.Errorf("another variable is taken for the same value: %+v", c)
			}

			encoded, _ := json.Marshal(comparisons)
			masked := diff.Masked(comparisons, new(secret.Masker))
			for _, output := range []string{string(encoded), diff.Plain(masked), diff.Markdown(masked, nil)} {
				wantText(t, output, "${OLD}", "${NEW}")
				if strings.Contains(strings.ToLower(output), text.HolePrefix) {
					t.Errorf("a hole's word is shown:\n%s", output)
				}
			}
		})
	}
}

func TestAnUnknownValueKeepsTheVerdictFromBeingNo(t *testing.T) {
	for _, content := range []string{
		al2023(`labels: {team: "${TEAM}"}`),
		al2023(`kubelet: "${KUBELET}"`),
		karpenter{template: `metadata: {labels: {team: "${TEAM}"}}`}.String(),
		eksctl("AmazonLinux2023", `maxPodsPerNode: "${PODS}"`),
	} {
		got := diff.Plain(compare(t, file(content), file(content)))
		if got != "Nodes may be replaced: udgen cannot tell, as some values are not known.\n" {
			t.Errorf("%s\ngives %s", content, got)
		}
	}
}

func TestAScriptsOwnVariableIsNoUnknownValue(t *testing.T) {
	script := `userData: [{content: "#!/bin/bash\necho ${HOME}\n"}]`
	if got := diff.Plain(compare(t, file(al2023(script)), file(al2023(script)))); got != noDifference {
		t.Error(got)
	}

	withHole := al2023(script, `labels: {team: "${TEAM}"}`)
	if c := compare(t, file(al2023(script)), file(withHole))[0]; len(c.Scripts) > 0 {
		t.Errorf("a variable elsewhere makes the script differ: %+v", c.Scripts)
	}
}

func TestAValueThatBecomesAVariableMayBeTheSame(t *testing.T) {
	before := file(al2023("labels: {team: ml, tier: web}"))
	for labels, want := range map[string]change.Verdict{
		`{team: "${TEAM}", tier: web}`:       change.Maybe,
		`{team: "${TEAM}", tier: edge}`:      change.Yes,
		`{team: ml, tier: web, new: "${A}"}`: change.Yes,
	} {
		if got := compare(t, before, file(al2023("labels: "+labels)))[0].Replacement; got != want {
			t.Errorf("%s gives %s", labels, got)
		}
	}
}
