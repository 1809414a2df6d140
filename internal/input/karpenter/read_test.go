package karpenter_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// classFile is a valid EC2NodeClass web, with some lines of its spec from line 5 on.
func classFile(spec ...string) string { return "apiVersion: karpenter.k8s.aws/v1\n" + class(spec...) }

// poolFile is a valid NodePool general of the class web, with some lines of its template's spec from line 7 on.
func poolFile(templateSpec ...string) string {
	const indent = "\n      "
	lines := indent + strings.Join(templateSpec, indent)
	for _, line := range []string{classRef, "requirements: []"} {
		if key, _, _ := strings.Cut(line, ":"); !strings.Contains(lines, indent+key+":") {
			lines += indent + line
		}
	}
	return "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: general}\nspec:\n  template:\n    spec:" + lines + "\n"
}

// withLabels puts the labels of a pool's template on the line after its last.
func withLabels(pool, labels string) string {
	return pool + "    metadata: {labels: {" + labels + "}}\n"
}

// withClass adds a class after a pool, whose lines so keep their numbers.
func withClass(pool string, classSpec ...string) string {
	return pool + "---\n" + classFile(classSpec...)
}

func replaced(manifest, old, replacement string) string {
	return strings.Replace(manifest, old, replacement, 1)
}

func render(content string) (all userdata.Findings) {
	for _, g := range expect.Input(content).Groups {
		result, _ := g.Render()
		all = append(all, result.Findings...)
	}
	return all
}

func TestWhichDocumentsAreRead(t *testing.T) {
	right := withClass(poolFile())
	before := func(document string) string { return document + "\n---\n" + right }

	expect.Rules(t, expect.Validate, []manifestRule{
		{
			Name:  "a class before v1",
			Wrong: replaced(classFile(), "/v1", "/v1beta1"), Want: "error kind-unsupported:1", Says: "this EC2NodeClass is v1beta1",
			Right: classFile(),
		},
		{
			Name:  "a pool before v1",
			Wrong: replaced(right, "/v1", "/v1beta1"), Want: "error kind-unsupported:1", Says: "this NodePool is v1beta1",
			Right: right,
		},
		{
			Name:  "a Provisioner",
			Wrong: before("apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner"), Want: "error kind-unsupported:1", Says: "migration",
			Right: before("apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay"),
		},
		{
			Name:  "an AWSNodeTemplate",
			Wrong: before("apiVersion: karpenter.k8s.aws/v1alpha1\nkind: AWSNodeTemplate"),
			Want:  "error kind-unsupported:1", Says: "v1alpha1",
			Right: right,
		},
		{
			Name:  "a pool with no name",
			Wrong: replaced(right, "name: general", ""), Want: "error field-missing:1", Says: "this NodePool has no metadata.name",
			Right: right,
		},
		{
			Name:  "a class with no name",
			Wrong: replaced(classFile(), "name: web", ""), Want: "error field-missing:1", Says: "this EC2NodeClass has no",
			Right: classFile(),
		},
		{
			Name:  "no kind",
			Wrong: before("apiVersion: karpenter.sh/v1"), Want: "warning kind-skipped:1", Says: "has no kind",
			Right: before("apiVersion: karpenter.sh/v1\nkind: NodeClaim"),
		},
		{
			Name:  "a kind of the other API group",
			Wrong: before("apiVersion: karpenter.sh/v1\nkind: EC2NodeClass"),
			Want:  "warning kind-skipped:1", Says: "does not know the kind",
			Right: right,
		},
		{
			Name:  "a pool of another provider",
			Wrong: replaced(right, "kind: EC2NodeClass,", "kind: NodeClass,"),
			Want:  "note kind-skipped:8", Says: "its class is a NodeClass",
			Right: right,
		},
		{
			Name:  "a pool whose provider is not known",
			Wrong: replaced(right, "kind: EC2NodeClass,", `kind: "${KIND}",`), Want: "note value-unchecked:8", Says: "${KIND}",
			Right: right,
		},
	})
}

func TestAPoolNeedsItsClass(t *testing.T) {
	const template = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata:\n  name: web\nspec:\n  {{ toYaml .Values.spec }}\n"
	ofClass := func(name string) string { return replaced(poolFile(), "name: web", "name: "+name) }
	called := func(name string) string { return replaced(classFile(), "name: web", "name: "+name) }
	right := expect.Files{"pool.yaml": poolFile(), "class.yaml": classFile()}

	expect.Rules(t, expect.Files.Validate, []expect.Rule[expect.Files]{
		{
			Name:  "that is not there",
			Wrong: expect.Files{"pool.yaml": poolFile(), "class.yaml": called("gpu")},
			Want:  "warning class-missing:8", Says: "add its file",
			Right: right,
		},
		{
			Name:  "that is there twice",
			Wrong: expect.Files{"pool.yaml": poolFile(), "a/class.yaml": classFile(), "b/class.yaml": classFile()},
			Want:  "error ambiguous:8", Says: "both a/class.yaml and b/class.yaml",
			Right: expect.Files{"a/pool.yaml": poolFile(), "a/class.yaml": classFile(), "b/class.yaml": classFile()},
		},
		{
			Name:  "that is twice in its folder",
			Wrong: expect.Files{"pool.yaml": poolFile(), "a.yaml": classFile(), "b.yaml": classFile()},
			Want:  "error ambiguous:8", Says: "a.yaml",
			Right: expect.Files{"a.yaml": withClass(poolFile()), "b.yaml": classFile()},
		},
		{
			Name:  "that it names by a variable",
			Wrong: expect.Files{"pool.yaml": ofClass(`"${CLASS}"`), "class.yaml": classFile()},
			Want:  "note value-unchecked:8", Says: "${CLASS}",
			Right: right,
		},
		{
			Name:  "whose own name is a variable",
			Wrong: expect.Files{"pool.yaml": poolFile()}, Want: "warning class-missing:8", Says: `"web" is not in the input`,
			Right: expect.Files{"pool.yaml": poolFile(), "class.yaml": called(`"${CLASS}"`)},
		},
	})

	t.Run("that may be in a template", func(t *testing.T) {
		files := expect.Files{
			"pool.yaml":              poolFile(),
			"a/templates/class.yaml": replaced(template, "web", "gpu"),
			"b/templates/class.yaml": template,
		}
		findings := files.Load().Groups[0].Validate()

		expect.Findings(t, findings, []string{"warning class-missing:8"}, "helm template b |")
		expect.Equal(t, "related file", "b/templates/class.yaml", findings[0].Related[0].File)
	})
}

func TestAVariableForTheClassIsAnErrorUnlessItIsAllowed(t *testing.T) {
	options := nodegroup.Options{Stdin: strings.NewReader(poolFile("nodeClassRef: ${CLASS}"))}
	input, _ := nodegroup.Load([]string{"-"}, options)

	if _, said := expect.Brief(input.Validate()); !strings.Contains(said, ":7:7: error") {
		t.Errorf("want an error on line 7, got:\n%s", said)
	}
}

func TestUserDataNeedsTheClass(t *testing.T) {
	right := withClass(poolFile())

	expect.Rules(t, render, []manifestRule{
		{Name: "none in the input", Wrong: poolFile(), Want: "error class-missing:8", Says: "add its file", Right: right},
		{Name: "none named", Wrong: poolFile("nodeClassRef: {}"), Want: "error field-missing:7", Says: "names no class", Right: right},
		{
			Name:  "none known",
			Wrong: poolFile("nodeClassRef:", "  name: ${NAME}"), Want: "error template-unexpanded:8", Says: "NAME",
			Right: right,
		},
	})
}

func TestOnlyAClassThatNoPoolUsesIsAGroup(t *testing.T) {
	var names []string
	for _, g := range expect.Input(withClass(poolFile()) + "---\n" + replaced(classFile(), "web", "spare")).Groups {
		names = append(names, g.Name)
	}
	expect.Equal(t, "groups", []string{"general", "spare"}, names)
}

func TestAGroupHasTheSettingsOfBoth(t *testing.T) {
	general := poolFile(
		"taints: [{key: gpu, value: 'yes', effect: NoSchedule}]",
		"startupTaints: [{key: agent, effect: NoExecute}]",
		"requirements: [{key: tier, operator: In, values: [front]}, {key: disk, operator: In, values: [ssd, hdd]}]",
	)
	g := expect.Group(t, withClass(withLabels(general, "team: ml"), "kubelet: {maxPods: 58}", "instanceStorePolicy: RAID0", "userData: ls"))

	expect.Equal(t, "labels", map[string]string{
		"team": "ml", "tier": "front", "karpenter.sh/nodepool": "general", "karpenter.k8s.aws/ec2nodeclass": "web",
	}, g.Config.Labels)
	expect.Equal(t, "taints", sample.Taints("gpu=yes:NoSchedule"), g.Config.Taints)
	expect.Equal(t, "startup taints", sample.Taints("agent:NoExecute"), g.Config.StartupTaints)
	expect.Equal(t, "family", userdata.AL2023, g.Config.Family)
	expect.Equal(t, "target", userdata.Karpenter, g.Config.Target)
	expect.Equal(t, "kubelet", `{"maxPods":58}`, expect.JSON(g.Config.Kubelet))
	expect.Equal(t, "instance store", "RAID0", g.Config.InstanceStore)
	expect.Equal(t, "user data", sample.Documents("ls"), g.Config.UserData)
	expect.Equal(t, "role", "nodes", g.Launch.Role)
}

func TestFaultsAreOnTheirLines(t *testing.T) {
	const onlyFront = "requirements: [{key: tier, operator: In, values: [front]}]"
	const windows = "amiSelectorTerms: [{alias: windows2022@latest}]"
	labelled := func(labels string) string { return withClass(withLabels(poolFile(onlyFront), labels)) }

	expect.Rules(t, expect.Validate, []manifestRule{
		{
			Name:  "a label against a requirement",
			Wrong: labelled("tier: back"), Want: "error label-conflict:9", Says: "the value front, not back",
			Right: labelled("tier: front"),
		},
		{
			Name:  "a label that may meet it",
			Wrong: labelled("tier: back"), Want: "error label-conflict:9", Says: "remove the label",
			Right: labelled(`tier: "${TIER}"`),
		},
		{
			Name:  "a policy that Windows ignores",
			Wrong: classFile("instanceStorePolicy: RAID0", windows), Want: "warning family-unsupported:5", Says: "no effect on Windows2022",
			Right: classFile("instanceStorePolicy: RAID0"),
		},
		{
			Name:  "a misspelt field",
			Wrong: classFile("tag: {}"), Want: "warning field-unknown:5", Says: `did you mean "tags"`,
			Right: classFile("tags: {}"),
		},
		{
			Name:  "an agent's taint that stays",
			Wrong: withClass(poolFile("taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]")),
			Want:  "warning startup-taint:7", Says: "move it to startupTaints",
			Right: withClass(poolFile("startupTaints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]")),
		},
		{
			Name:  "user data, with a hint for a class",
			Wrong: classFile("userData: |", "  #!/bin/bash", "  nodeadm init"),
			Want:  "warning bootstrap-called:7", Says: "Karpenter adds its own",
			Right: classFile("userData: |", "  #!/bin/bash", "  ls"),
		},
		{
			Name:  "a taint that both refuse",
			Wrong: withClass(poolFile("taints:", "- key: a", "  effect: Never")), Want: "error manifest-refused:9", Says: "Never",
			Right: withClass(poolFile("taints:", "- key: a", "  effect: NoExecute")),
		},
		{
			Name:  "a value that both the API server and the node refuse",
			Wrong: classFile("kubelet: {maxPods: -1}"), Want: "error manifest-refused:5", Says: "Karpenter would refuse",
			Right: classFile("kubelet: {maxPods: 58}"),
		},
	})
}

func TestARefusalMattersOnlyIfTheManifestIsApplied(t *testing.T) {
	refused := replaced(classFile(), "name: web", "name: Web")
	expect.Findings(t, expect.Validate(refused), []string{"error manifest-refused:3"})
	expect.Findings(t, render(refused), []string{"warning manifest-refused:3"})

	retarget := nodegroup.Options{Override: func(g *nodegroup.Group) { g.SetTarget(userdata.SelfManaged) }}
	expect.Findings(t, expect.Files{"class.yaml": refused}.LoadWith(retarget, ".").Validate(), nil)
}

func TestVariablesWithNoValue(t *testing.T) {
	t.Run("in each field", func(t *testing.T) {
		expect.UnknownValues(t, `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  weight: 10
  limits:
    cpu: 100
  disruption:
    consolidateAfter: 1m
    budgets:
    - nodes: "1"
  template:
    metadata:
      labels:
        team: ml
    spec:
      expireAfter: 24h
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: web
      taints:
      - key: gpu
        value: present
        effect: NoSchedule
      - {key: b, effect: Never} # wrong
      requirements:
      - key: karpenter.sh/capacity-type
        operator: In
        values:
        - spot
      - key: team
        operator: In
        values: [ml]
      - key: karpenter.k8s.aws/instance-cpu
        operator: Gt
        values:
        - "4"
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  role: nodes
  amiFamily: AL2023
  amiSelectorTerms:
  - alias: al2023@latest
  subnetSelectorTerms:
  - tags:
      cluster: prod
  securityGroupSelectorTerms:
  - id: sg-1
  instanceStorePolicy: RAID0
  detailedMonitoring: true
  userData: "#!/bin/bash\nls"
  kubelet:
    maxPods: 58
    clusterDNS:
    - 10.100.0.10
    evictionHard:
      memory.available: 5%
  metadataOptions:
    httpPutResponseHopLimit: 2
  blockDeviceMappings:
  - deviceName: /dev/xvda
    rootVolume: true
    ebs:
      volumeSize: 50Gi
      volumeType: gp3
      iops: 3000
`)
	})

	t.Run("for whole lists, items and sections", func(t *testing.T) {
		general := poolFile(
			"taints: [{key: a, effect: NoSchedule}]",
			"startupTaints:",
			"- {key: b, effect: NoSchedule}",
			"- {key: c, effect: Never} # wrong",
			"requirements:",
			"- {key: tier, operator: In, values: [front]}",
		)

		expect.UnknownValues(t, withClass(general,
			"kubelet: {maxPods: 58}",
			"tags: {team: ml}",
			"metadataOptions: {httpTokens: required}",
			"networkInterfaces: [{networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}]",
			"blockDeviceMappings:",
			"- {deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}",
		), "metadata:")
	})
}

func TestAnUnusedClassMayHaveTheNameOfAPool(t *testing.T) {
	const manifests = `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: web},
  spec: {template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: other}}}}}
---
{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: web}}`

	input := expect.Input(manifests)
	expect.Findings(t, input.Findings, nil)
	expect.Equal(t, "names", "web web-class", input.Groups[0].ID()+" "+input.Groups[1].ID())
}
