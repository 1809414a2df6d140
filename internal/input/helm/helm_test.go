package helm_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/replay"
	"github.com/udgen/udgen/nodegroup"
)

func TestMain(m *testing.M) { replay.Main(m) }

const (
	metadata = "apiVersion: v2\nname: nodes\nversion: 0.1.0\n"

	class = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  role: {{ .Values.role | quote }}
  amiSelectorTerms:
    - alias: al2023@{{ .Values.release }}
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {tier: private}}]
  kubelet:
    imageGCHighThresholdPercent: {{ .Values.gcHigh }}
`
	pools = `{{- range $name, $pool := .Values.pools }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ $name }}
spec:
  weight: {{ $pool.weight }}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements:
        {{- toYaml $pool.requirements | nindent 8 }}
{{- end }}
`
	defaults = `role: nodes
release: v20261001
gcHigh: 90
pools:
  web:
    weight: 10
    requirements:
      - key: kubernetes.io/arch
        operator: In
        values: [amd64]
`
)

var chart = expect.Files{
	"c/Chart.yaml":           metadata,
	"c/values.yaml":          defaults,
	"c/templates/class.yaml": class,
	"c/templates/pools.yaml": pools,
}

// tooLow is the finding for a gcHigh of 70, up to the place of that value.
const tooLow = "error kubelet-invalid c/templates/class.yaml:12 see "

func TestAChartThatNothingInstalls(t *testing.T) {
	const ofDefaults = " in c (default values)"

	expect.Repositories(t, []expect.Repository{
		{Name: "valid", Files: chart, Want: "groups: web", Says: "inputs: [{name: nodes, helm: c, values: [VALUES.yaml]}]"},
		{Name: "a wrong default", Files: chart.Replacing("90", "70"), Want: tooLow + "c/values.yaml:3" + ofDefaults + "\ngroups: web"},
		{
			Name:  "a wrong value that toYaml prints",
			Files: chart.Replacing("operator: In", "operator: Is"),
			Want:  "error manifest-refused c/templates/pools.yaml:13 see c/values.yaml:9" + ofDefaults + "\ngroups: web",
		},
		{
			Name:  "one of two pools with a value in common",
			Files: chart.Replacing("pools:\n", "pools:\n  a: {weight: 500, requirements: []}\n").Replacing("weight: 10", "weight: 500"),
			Want: "error manifest-refused c/templates/pools.yaml:8 see c/values.yaml:5" + ofDefaults +
				"\nerror manifest-refused c/templates/pools.yaml:8 see c/values.yaml:7" + ofDefaults + "\ngroups: a, web",
		},
		{
			Name:  "a fault of the template's own",
			Files: chart.Replacing("  kubelet:\n", "  kubelet:\n    maxPods: many\n"),
			Want:  "error manifest-refused c/templates/class.yaml:12" + ofDefaults + "\ngroups: web",
		},
		{
			Name: "user data in the values",
			Files: chart.Replacing("  kubelet:\n", "  userData: |\n    {{- .Values.script | nindent 4 }}\n  kubelet:\n").
				Replacing("gcHigh: 90\n", "gcHigh: 90\nscript: |\n  #!/bin/bash\n  true\n  /etc/eks/bootstrap.sh prod\n"),
			Want: "error bootstrap-called c/templates/class.yaml:12 see c/values.yaml:7" + ofDefaults + "\ngroups: web",
		},
		{
			Name:  "files as Windows saves them",
			Files: chart.Replacing("90", "70").Replacing("\n", "\r\n").Replacing("role: nodes", "\ufeffrole: nodes"),
			Want:  tooLow + "c/values.yaml:3" + ofDefaults + "\ngroups: web",
		},
		{
			Name:  "pools that are switched off",
			Files: chart.With(expect.Files{"c/values.yaml": "role: nodes\nrelease: latest\ngcHigh: 90\npools: {}\n"}),
			Want:  "warning file-skipped c/templates/pools.yaml:0\ngroups: web",
			Says:  "inputs: [{name: nodes, helm: c,",
		},
		{
			Name:  "a required value",
			Files: chart.Replacing(".Values.role | quote", `required "give a cluster" .Values.cluster`),
			Want:  "warning file-skipped c/templates/class.yaml:6\nerror no-group :0\ngroups: ",
			Says:  "give a cluster",
		},
		{
			Name: "no taints",
			Files: chart.Replacing("      requirements:\n        {{",
				"      taints:\n        {{- toYaml list | nindent 8 }}\n      requirements:\n        {{"),
			Want: "groups: web",
		},
		{
			Name: "a required field that the template lacks",
			Files: chart.Replacing("  role: {{ .Values.role | quote }}\n", "").
				Replacing("name: web\nspec", "name: {{ tpl \"web\" . }}\nspec"),
			Want: "error manifest-refused c/templates/class.yaml:5" + ofDefaults + "\ngroups: web",
		},
		{
			Name: "apiVersion and kind from helpers",
			Files: expect.Files{
				"c/Chart.yaml": metadata, "c/values.yaml": "{role: a, release: latest, gcHigh: 90}",
				"c/templates/_a.tpl": `{{ define "api" }}karpenter.k8s.aws/v1{{ end }}{{ define "what" }}EC2NodeClass{{ end }}`,
				"c/templates/a.tpl": "apiVersion: {{ include \"api\" . }}\nkind: {{ include \"what\" . }}\n" +
					class[strings.Index(class, "metadata:"):],
			},
			Want: "groups: web",
		},
		{
			Name:  "a schema, which helm does not get",
			Files: chart.With(expect.Files{"c/values.schema.json": `{"required": ["cluster"]}`, "c/templates/_a.tpl": "{{/* .Files */}}"}),
			Want:  "groups: web",
		},
		{
			Name: "a printed line that the template has elsewhere",
			Files: chart.Replacing("operator: In", "operator: Is").Replacing("nindent 8 }}\n", "nindent 8 }}\n"+
				"      {{- if $pool.none }}\n      taints:\n        - effect: NoSchedule\n          operator: Is\n      {{- end }}\n"),
			Want: "error manifest-refused c/templates/pools.yaml:13 see c/values.yaml:9" + ofDefaults + "\ngroups: web",
		},
		{
			Name:  "a template that does not parse",
			Files: chart.Replacing("{{- end }}\n", ""),
			Want:  "error build-failed c/templates/pools.yaml:14" + ofDefaults + "\ngroups: ",
			Says:  "unexpected EOF",
		},
		{
			Name:  "values of an environment beside it",
			Files: chart.With(expect.Files{"c/values-prod.yaml": "gcHigh: 70\n", "c/ci/lint-values.yaml": "gcHigh: 70\n"}),
			Want:  "warning file-skipped c/values-prod.yaml:0\ngroups: web",
			Says:  "values: [c/values-prod.yaml]",
		},
		{
			Name:  "Helmfile",
			Files: chart.With(expect.Files{"helmfile.yaml": "releases:\n  - name: nodes\n    chart: ./c\n"}),
			Want:  "warning file-skipped helmfile.yaml:3\ngroups: web",
			Says:  "helmfile --file helmfile.yaml template",
		},
		{
			Name:  "from before Karpenter's v1",
			Files: chart.Replacing("karpenter.sh/v1", "karpenter.sh/v1beta1"),
			Want:  "warning file-skipped c/templates/pools.yaml:3\ngroups: web",
		},
	})
}

// Each blank is an error once something installs the chart, and so gives it all its values.
func TestBlankDefaults(t *testing.T) {
	installed := expect.Files{"app.yaml": application("nodes", "{}")}
	labelled := func(value string) expect.Files {
		value = strings.ReplaceAll(value, " .Values", " $.Values")
		return chart.Replacing("  template:\n", "  template:\n    metadata:\n      labels:\n        pool: "+value+"\n").
			Replacing("gcHigh: 90\n", "gcHigh: 90\nblank: ''\nzero: 0\nnothing:\n")
	}
	withScript := func(script string) expect.Files {
		return chart.Replacing("  kubelet:\n", "  userData: |\n    "+script+"\n  kubelet:\n")
	}

	for name, files := range map[string]expect.Files{
		"a string":         chart.Replacing("role: nodes", `role: ""`),
		"part of a string": chart.Replacing("release: v20261001", "release:"),
		"zero":             chart.Replacing("weight: 10", "weight: 0"),
		"zero with a unit": chart.Replacing("  kubelet:\n",
			"  blockDeviceMappings:\n    - deviceName: /dev/xvda\n      ebs:\n        volumeSize: {{ int .Values.size }}Gi\n  kubelet:\n"),
		"through printf": labelled(`{{ printf "%s-web" .Values.blank }}`),
		"through a helper": labelled(`{{ include "pool" $ }}`).
			With(expect.Files{"c/templates/_a.tpl": `{{ define "pool" }}{{ .Values.nothing }}-web{{ end }}`}),
		"the start of a value":        labelled(`{{ .Values.none }}-web`),
		"not in values.yaml":          labelled(`{{ tpl "{{.Values.none}}-web" $ }}`),
		"two that exclude each other": chart.Replacing("{{ .Values.role | quote }}", "{{ .Values.a }}\n  instanceProfile: {{ .Values.b }}"),
		"through arithmetic":          labelled(`"{{ sub .Values.zero 10 }}"`),
		"through tpl": withScript("{{- tpl .Values.script . | nindent 4 }}").
			Replacing("gcHigh: 90\n", "gcHigh: 90\nblank: ''\nscript: |\n  #!/bin/bash\n  echo a > {{ .Values.blank }}\n"),
		"a script's body": withScript("#!/bin/bash\n    if true; then\n    {{- .Values.none | default \"\" | nindent 6 }}\n    fi"),
		"no such value":   chart.Replacing(".Values.role | quote", ".Values.none"),
		"a list":          chart.Replacing("$pool.requirements", "$pool.none"),
		"in toYaml":       chart.Replacing("operator: In", `operator: ""`),
		"inside a helper": chart.Replacing("al2023@{{ .Values.release }}", `{{ printf "al2023@%s" "" }}`),
		"a field left out": chart.Replacing("  role: {{ .Values.role | quote }}",
			"  {{- with .Values.none }}\n  role: {{ . }}\n  {{- end }}"),
		"a loop of nothing": chart.Replacing("subnetSelectorTerms: [{tags: {tier: private}}]",
			"subnetSelectorTerms:\n  {{- range .Values.none }}\n  {{- end }}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if report, said := files.Report(); report != "groups: web" {
				t.Errorf("as a default it gives:\n%s", said)
			}
			if report, _ := files.With(installed).Report(); !strings.HasPrefix(report, "error") {
				t.Errorf("installed, it gives:\n%s", report)
			}

			report, _ := files.Replacing("gcHigh: 90", "gcHigh: 70").Report()
			if !strings.HasPrefix(report, "error kubelet-invalid") {
				t.Errorf("it hides another fault:\n%s", report)
			}
		})
	}
}

func archiveOf(t *testing.T, files expect.Files) string {
	var archive strings.Builder
	zipped := gzip.NewWriter(&archive)
	members := tar.NewWriter(zipped)

	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := members.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name])), Mode: 0o644}); err != nil {
			t.Fatal(err)
		}
		if _, err := members.Write([]byte(files[name])); err != nil {
			t.Fatal(err)
		}
	}

	if err := errors.Join(members.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestDependencies(t *testing.T) {
	parent := func(repository string) expect.Files {
		return expect.Files{
			"p/Chart.yaml": "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n" +
				"  - {name: nodes, version: 0.1.0, repository: " + repository + "}\n",
			"p/values.yaml": "nodes: {gcHigh: 70}\n",
		}
	}
	withRemote := chart.Replacing(
		"version: 0.1.0\n",
		"version: 0.1.0\ndependencies:\n  - {name: agent, repository: 'oci://registry.example'}\n",
	)
	const ofParent = " see p/values.yaml:1 in p (default values)\ngroups: web"

	expect.Repositories(t, []expect.Repository{
		{
			Name:  "in the repository",
			Files: chart.With(parent("'file://../c'")),
			Want:  "error kubelet-invalid c/templates/class.yaml:12" + ofParent,
		},
		{
			Name:  "in an archive",
			Files: parent("'https://charts.example'").With(expect.Files{"p/charts/nodes-0.1.0.tgz": archiveOf(t, chart)}),
			Want:  "error kubelet-invalid p/charts/nodes-0.1.0.tgz/c/templates/class.yaml:12" + ofParent,
		},
		{
			Name: "in an archive with a member that leads out of it",
			Files: parent("'https://charts.example'").
				With(expect.Files{"p/charts/nodes-0.1.0.tgz": archiveOf(t, chart.With(expect.Files{"../../a.yaml": ""}))}),
			Want: "error kubelet-invalid p/charts/nodes-0.1.0.tgz/c/templates/class.yaml:12" + ofParent,
		},
		{
			Name:  "remote",
			Files: withRemote,
			Want:  "warning file-skipped c/Chart.yaml:5\nerror no-group :0\ngroups: ",
			Says:  "helm dependency build c",
		},
		{
			Name:  "remote, of a chart that is installed",
			Files: withRemote.With(expect.Files{"app.yaml": application("prod", "{valuesObject: {gcHigh: 70}}")}),
			Want:  "warning file-skipped c/Chart.yaml:5\n" + tooLow + "app.yaml:7 in prod\ngroups: web",
		},
		{
			Name:  "on itself",
			Files: chart.Replacing("version: 0.1.0\n", "version: 0.1.0\ndependencies:\n  - {name: nodes, repository: 'file://.'}\n"),
			Want:  "warning file-skipped c/Chart.yaml:0\nerror no-group :0\ngroups: ",
			Says:  "depend on each other",
		},
		{
			Name:  "in an archive that is none",
			Files: chart.With(expect.Files{"c/charts/a.tgz": "version https://git-lfs"}),
			Want:  "warning file-skipped c/Chart.yaml:0\nerror no-group :0\ngroups: ",
			Says:  "cannot be unpacked",
		},
	})
}

// With no helm on PATH, a run that wanted it would say so.
func TestChartsThatNeedNoHelm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	plain := strings.NewReplacer("{{ .Values.role | quote }}", "a", "{{ .Values.release }}", "latest", "{{ .Values.gcHigh }}", "90").
		Replace(class)

	for name, template := range map[string]string{
		"a workload": "kind: Deployment\nspec: {nodeSelector: {karpenter.sh/nodepool: {{ .Values.pool }}}}\n",
		"a CRD": "kind: CustomResourceDefinition\nspec:\n  group: karpenter.sh\n" +
			"  names:\n    kind: NodePool\n{{ .Values.more }}\n",
		"another product": "apiVersion: container.gcp.example/v1\nkind: NodePool\nmetadata: {name: {{ .Values.name }}}\n",
	} {
		files := expect.Files{
			"c/Chart.yaml":       metadata,
			"c/templates/a.yaml": template,
			"app.yaml":           application("a", "{}"),
			"web.yaml":           plain,
		}
		report, _ := files.Report()
		expect.Equal(t, name, "groups: web", report)
	}

	report, _ := expect.Files{"c/Chart.yaml": metadata, "c/templates/a.yaml": plain}.Report()
	expect.Equal(t, "a manifest with no action", "groups: web", report)

	report, said := chart.Report()
	expect.Equal(t, "a chart with nodes", "warning file-skipped c/Chart.yaml:0\nerror no-group :0\ngroups: ", report)
	expect.Equal(t, "it names helm", true, strings.Contains(said, "helm is not on PATH"))
}

func TestANamedFileStandsForItsChart(t *testing.T) {
	for _, name := range []string{"c/values.yaml", "c/templates/pools.yaml"} {
		input := chart.Replacing("90", "70").LoadWith(nodegroup.Options{GitOps: true}, name)
		expect.Findings(t, input.Validate(), []string{"error kubelet-invalid:12"})
	}
}
