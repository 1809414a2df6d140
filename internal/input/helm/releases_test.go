package helm_test

import (
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

// application has its options for helm on line 7.
func application(name, options string) string {
	return `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ` + name + `}
spec:
  source:
    path: c
    helm: ` + options + "\n"
}

// inFolder moves a chart out of c.
func inFolder(folder string, files expect.Files) expect.Files {
	return lo.MapKeys(files, func(_, name string) string { return folder + strings.TrimPrefix(name, "c") })
}

func TestADeploymentHidesNoOtherRelease(t *testing.T) {
	files := chart.With(expect.Files{"r.yaml": helmRelease("", "valuesFrom: [{kind: Secret, name: a}]")})
	input := files.LoadWith(nodegroup.Options{GitOps: true, Deployments: []nodegroup.Deployment{{Name: "dev", Helm: "c"}}}, ".")

	expect.Equal(
		t,
		"groups",
		[]string{"dev:web", "nodes:web"},
		lo.Map(input.Groups, func(g *nodegroup.Group, _ int) string { return g.ID() }),
	)
}

func TestArgoCD(t *testing.T) {
	withOptions := func(options string) expect.Files {
		return chart.With(expect.Files{"app.yaml": application("prod", options), "low.yaml": "gcHigh: 70\n", "high.yaml": "gcHigh: 95\n"})
	}
	twice := func(east, west string) expect.Files {
		return chart.With(expect.Files{"east.yaml": application("east", east), "west.yaml": application("west", west)})
	}

	expect.Repositories(t, []expect.Repository{
		{
			Name:  "the later file wins",
			Files: withOptions("{valueFiles: [../high.yaml, /low.yaml]}"),
			Want:  tooLow + "low.yaml:1 in prod (high.yaml + low.yaml)\ngroups: web",
		},
		{Name: "values win over files", Files: withOptions("{valueFiles: [../low.yaml], values: 'gcHigh: 95'}"), Want: "groups: web"},
		{
			Name:  "values in a block",
			Files: withOptions("\n      values: |\n        role: a\n        gcHigh: 70"),
			Want:  tooLow + "app.yaml:10 in prod\ngroups: web",
		},
		{Name: "valuesObject replaces values", Files: withOptions("{values: 'gcHigh: 70', valuesObject: {role: a}}"), Want: "groups: web"},
		{
			Name: "parameters win over all",
			Files: withOptions(
				"\n      valuesObject: {gcHigh: 95}\n      parameters: [{name: gcHigh, value: '70'}, {name: role, value: 'a,b'}]",
			),
			Want: tooLow + "app.yaml:9 in prod\ngroups: web",
		},
		{
			Name:  "a file of another source",
			Files: withOptions("{valueFiles: [$values/low.yaml]}").Replacing("source:\n    path", "sources:\n  - path"),
			Want:  tooLow + "low.yaml:1 in prod (low.yaml)\ngroups: web",
		},
		{
			Name:  "a file that is elsewhere makes blanks unknown",
			Files: withOptions("{valueFiles: [$values/other.yaml]}").Replacing("role: nodes", `role: ""`),
			Want:  "groups: web",
			Says:  "cannot read the values from $values/other.yaml",
		},
		{
			Name:  "a file that may be missing does not",
			Files: withOptions("{valueFiles: [other.yaml], ignoreMissingValueFiles: true}").Replacing("role: nodes", `role: ""`),
			Want:  "error manifest-refused c/templates/class.yaml:6 see c/values.yaml:1 in prod\ngroups: web",
		},
		{
			Name:  "a file of the chart that is missing",
			Files: withOptions("{valueFiles: [prd.yaml]}"),
			Want:  "warning file-skipped app.yaml:7\ngroups: web",
		},
		{
			Name:  "a file that no release uses",
			Files: withOptions("{}").With(expect.Files{"c/values-eu.yaml": "gcHigh: 70\n"}),
			Want:  "groups: web",
			Says:  "no release here uses c/values-eu.yaml",
		},
		{
			Name:  "an Application that does not parse",
			Files: twice("{}", "a: b: c"),
			Want:  "error syntax west.yaml:7\ngroups: web",
		},
		{
			Name: "a mistyped path",
			Files: inFolder(
				"charts/pools",
				chart,
			).With(expect.Files{"a.yaml": application("a", "{}")}.Replacing("path: c", "path: chart/pools")),
			Want: "warning file-skipped a.yaml:6\ngroups: web",
			Says: "did you mean charts/pools?",
		},
		{
			Name: "a path of another repository",
			Files: inFolder(
				"charts/pools",
				chart,
			).With(expect.Files{"a.yaml": application("a", "{}")}.Replacing("path: c", "path: charts/shop")),
			Want: "groups: web",
		},
		{
			Name:  "a chart in a hidden folder",
			Files: inFolder(".helm", chart).With(expect.Files{"a.yaml": application("a", "{}")}.Replacing("path: c", "path: .helm")),
			Want:  "groups: web",
		},
		{
			Name: "an app of apps, which also installs itself",
			Files: chart.With(expect.Files{
				"apps/Chart.yaml":          metadata,
				"apps/values.yaml":         "env: low\n",
				"apps/templates/a.yaml":    application("prod", "\n      valueFiles:\n        - ../{{ .Values.env }}.yaml"),
				"apps/templates/self.yaml": strings.Replace(application("root", "{}"), "path: c", "path: apps", 1),
				"low.yaml":                 "gcHigh: 70\n",
			}),
			Want: tooLow + "low.yaml:1 in prod (low.yaml)\ngroups: web",
		},
		{
			Name:  "a file that does not parse",
			Files: withOptions("{valueFiles: [../low.yaml]}").With(expect.Files{"low.yaml": "a: 1\nb: c: d\n"}),
			Want:  "error syntax low.yaml:2\ngroups: ",
		},
		{
			Name:  "a required value that is not given",
			Files: withOptions("{}").Replacing(".Values.role | quote", `required "give a cluster" .Values.cluster`),
			Want:  "error build-failed c/templates/class.yaml:6 in prod\ngroups: ",
		},
		{
			Name:  "a failure that the cluster would prevent",
			Files: withOptions("{}").Replacing(".Values.role | quote", `(lookup "v1" "ConfigMap" "a" "b").data.role`),
			Want:  "warning file-skipped c/templates/class.yaml:6\nerror no-group :0\ngroups: ",
		},
		{
			Name:  "a failure that a variable's value would prevent",
			Files: withOptions("{valuesObject: {pools: '${pools}'}}").With(expect.Files{"c/values.yaml": "{}"}),
			Want:  "warning file-skipped c/templates/pools.yaml:1\nerror no-group :0\ngroups: ",
		},
		{
			Name:  "a value that repeats the default",
			Files: withOptions("{valueFiles: [../low.yaml]}").Replacing("90", "70"),
			Want:  tooLow + "low.yaml:1 in prod (low.yaml)\ngroups: web",
		},
		{
			Name:  "names that start with a dash",
			Files: withOptions("{releaseName: --help, parameters: [{name: --post-renderer, value: x}]}"),
			Want:  "groups: web",
		},
		{
			Name:  "a fault that two share is one finding",
			Files: twice("{}", "{}").Replacing("90", "70"),
			Want:  tooLow + "c/values.yaml:3 in east, west\ngroups: east:web, west:web",
		},
		{
			Name: "one with its pools switched off",
			Files: twice(
				"{}",
				"{valuesObject: {isOff: true}}",
			).Replacing(".Values.pools", "ternary dict .Values.pools (not (not .Values.isOff))"),
			Want: "groups: east:web, west:web",
		},
		{
			Name: "all with them switched off",
			Files: expect.Files{
				"c/Chart.yaml": metadata, "c/templates/pools.yaml": pools, "app.yaml": application("prod", "{}"),
			},
			Want: "warning file-skipped c/Chart.yaml:0\nerror no-group :0\ngroups: ",
		},
		{
			Name: "an ApplicationSet",
			Files: withOptions("{valuesObject: {gcHigh: '{{gc}}'}, valueFiles: ['{{env}}.yaml']}").
				Replacing("kind: Application\n", "kind: ApplicationSet\n").
				Replacing("spec:\n  source:\n    path: c\n    helm: ", "spec:\n template:\n  spec:\n   source:\n    path: c\n    helm: "),
			Want: "warning file-skipped app.yaml:1\ngroups: web",
		},
		{
			Name: "a chart that prints whatever its values hold",
			Files: expect.Files{
				"c/Chart.yaml":         metadata,
				"c/templates/any.yaml": "{{ toYaml .Values.object }}\n",
				"app.yaml":             application("prod", "{valueFiles: [../pool.yaml]}"),
				"pool.yaml": "object:\n  apiVersion: karpenter.k8s.aws/v1\n  kind: EC2NodeClass\n" +
					"  metadata: {name: Web}\n  spec: " + leastSpec,
			},
			Want: "error manifest-refused c/templates/any.yaml:1 see pool.yaml:4 in prod (pool.yaml)\ngroups: Web",
		},
	})
}

const leastSpec = "{role: a, amiSelectorTerms: [{alias: al2023@latest}], subnetSelectorTerms: [{id: subnet-1}], " +
	"securityGroupSelectorTerms: [{id: sg-1}]}\n"

// helmRelease goes on in line 9 of the chart's spec, and in the next with the release's own.
func helmRelease(ofChart, ofRelease string) string {
	return `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: nodes}
spec:
  chart:
    spec:
      chart: ./c
      sourceRef: {kind: GitRepository, name: flux-system}
      ` + ofChart + "\n  " + ofRelease + "\n"
}

func TestFlux(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: nodes}\ndata:\n  gc: '70'\n  values.yaml: |\n    gcHigh: 70\n"
	with := func(ofChart, ofRelease string) expect.Files {
		return chart.With(expect.Files{"flux/release.yaml": helmRelease(ofChart, ofRelease), "flux/map.yaml": configMap})
	}

	expect.Repositories(t, []expect.Repository{
		{Name: "values", Files: with("", "values: {gcHigh: 70}"), Want: tooLow + "flux/release.yaml:10 in nodes\ngroups: web"},
		{
			Name:  "valuesFiles replace the defaults",
			Files: with("valuesFiles: [prod.yaml]", "").With(expect.Files{"prod.yaml": "{role: a, release: latest, gcHigh: 90}"}),
			Want:  "groups: web",
		},
		{
			Name:  "a ConfigMap",
			Files: with("", "valuesFrom: [{kind: ConfigMap, name: nodes}]"),
			Want:  tooLow + "flux/map.yaml:7 in nodes\ngroups: web",
		},
		{
			Name:  "one key of a ConfigMap",
			Files: with("", "valuesFrom: [{kind: ConfigMap, name: nodes, valuesKey: gc, targetPath: gcHigh}]"),
			Want:  tooLow + "flux/map.yaml:5 in nodes\ngroups: web",
		},
		{
			Name:  "values win over it",
			Files: with("", "valuesFrom: [{kind: ConfigMap, name: nodes}]\n  values: {gcHigh: 95}"),
			Want:  "groups: web",
		},
		{Name: "a Secret", Files: with("", "valuesFrom: [{kind: Secret, name: nodes}]"), Want: "groups: web", Says: "from Secret nodes"},
		{Name: "a variable", Files: with("", "values:\n    gcHigh: ${gc}"), Want: "groups: web", Says: "${gc} has no value"},
		{
			Name:  "a post-renderer",
			Files: with("", "postRenderers: [{kustomize: {patches: [{target: {name: web}}]}}]"),
			Want:  "warning file-skipped flux/release.yaml:10\ngroups: web",
		},
		{
			Name:  "one for other kinds",
			Files: with("", "postRenderers: [{kustomize: {patches: [{target: {kind: Job}}]}}]"),
			Want:  "groups: web",
		},
		{
			Name: "an overlay completes the release",
			Files: with("", `values: {role: ""}`).With(expect.Files{
				"flux/kustomization.yaml": "resources: [release.yaml]\n",
				"prod/kustomization.yaml": "resources: [../flux]\npatches: [{path: values.yaml}]\n",
				"prod/values.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: nodes}\n" +
					"spec:\n  values:\n    role: prod\n    gcHigh: 70\n",
			}),
			Want: tooLow + "prod/values.yaml:7 in nodes\ngroups: web",
		},
		{
			Name: "a chart in a registry",
			Files: expect.Files{"r.yaml": helmRelease("", "values:\n    nodePools:\n      web: {nodeClassRef: {name: web}}")}.
				Replacing("GitRepository", "HelmRepository"),
			Want: "warning file-skipped r.yaml:11\nerror no-group :0\ngroups: ",
		},
	})
}

func TestTerraform(t *testing.T) {
	with := func(arguments string) expect.Files {
		return chart.With(expect.Files{
			"infra/main.tf": "resource \"helm_release\" \"nodes\" {\n  name = \"nodes\"\n" +
				"  chart = \"${path.module}/../c\"\n  " + arguments + "\n}\n",
			"infra/low.yaml": "role: ${role}\ngcHigh: 70\n",
		})
	}
	const inRelease = " in helm_release.nodes\ngroups: web"

	expect.Repositories(t, []expect.Repository{
		{
			Name:  "a template with an unknown value",
			Files: with(`values = [templatefile("low.yaml", { role = aws_iam_role.nodes.name })]`),
			Want:  tooLow + "infra/low.yaml:2" + inRelease,
		},
		{
			Name: "taints that are not known",
			Files: with("values = [yamlencode({ taints = data.external.all.result })]").
				Replacing("      requirements:\n        {{", "      taints: {{ $.Values.taints }}\n      requirements:\n        {{"),
			Want: "groups: web",
		},
		{Name: "a block", Files: with("set {\n name = \"gcHigh\"\n value = 70\n}"), Want: tooLow + "infra/main.tf:6" + inRelease},
		{Name: "a list", Files: with(`set = [{ name = "gcHigh", value = "70" }]`), Want: tooLow + "infra/main.tf:4" + inRelease},
		{
			Name:  "a sensitive value",
			Files: with(`set_sensitive = [{ name = "gcHigh", value = "70" }]`),
			Want:  "groups: web",
			Says:  "a sensitive value",
		},
		{
			Name:  "values that are not known",
			Files: with("values = data.external.all.result").Replacing("role: nodes", `role: ""`),
			Want:  "groups: web",
			Says:  "from data.external.all",
		},
	})
}
