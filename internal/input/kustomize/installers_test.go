package kustomize_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

// flux has more of its spec from line 7 on.
func flux(path, more string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: nodes}\nspec:\n" +
		"  sourceRef: {kind: GitRepository, name: flux-system}\n  path: " + path + "\n  " + more + "\n"
}

func TestFlux(t *testing.T) {
	const (
		refused   = "error manifest-refused base/pool.yaml:6 in nodes (base)\ngroups: web"
		configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: vars}\ndata: {weight: '500'}\n"
		fromMap   = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"
	)
	with := func(more string) expect.Files {
		return base.Replacing("weight: 10", `weight: "${weight}"`).With(expect.Files{"clusters/prod/nodes.yaml": flux("./base", more)})
	}
	withDefault := func(more string) expect.Files { return with(more).Replacing("${weight}", "${weight:=500}") }

	expect.Repositories(t, []expect.Repository{
		{Name: "a variable", Files: with("postBuild: {substitute: {weight: '500'}}"), Want: refused},
		{Name: "a valid one", Files: with("postBuild: {substitute: {weight: '50'}}"), Want: "groups: web"},
		{Name: "a default", Files: withDefault("postBuild: {substitute: {a: b}}"), Want: refused},
		{
			Name:  "a default that a Secret may replace",
			Files: withDefault("postBuild: {substituteFrom: [{kind: Secret, name: a}]}"),
			Want:  "groups: web",
		},
		{
			Name: "the nearest ConfigMap",
			Files: with(fromMap).
				With(expect.Files{"clusters/prod/vars.yaml": configMap, "clusters/dev/vars.yaml": configMap[:len(configMap)-4] + "'}\n"}),
			Want: refused,
		},
		{
			Name:  "not another cluster's",
			Files: with(fromMap).With(expect.Files{"clusters/dev/vars.yaml": configMap}),
			Want:  "groups: web",
			Says:  "${weight} has no value",
		},
		{
			Name:  "not one of two that are as near",
			Files: with(fromMap).With(expect.Files{"a.yaml": configMap, "b.yaml": configMap}),
			Want:  "groups: web",
		},
		{
			Name: "not that of another namespace",
			Files: with(fromMap).With(expect.Files{"a.yaml": configMap}).
				Replacing("{name: vars}", "{name: vars, namespace: a}").Replacing("{name: nodes}", "{name: nodes, namespace: b}"),
			Want: "groups: web",
		},
		{
			Name: "a class for which substitution is switched off",
			Files: with("postBuild: {substitute: {weight: '50'}}").Replacing("echo hello", "A=1; echo ${A}").
				Replacing("Class\nmetadata:\n", "Class\nmetadata:\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n"),
			Want: "groups: web",
		},
		{
			Name: "a ConfigMap that the cluster's overlay patches",
			Files: with(fromMap).With(expect.Files{
				"common/vars.yaml":                 strings.Replace(configMap, "500", "50", 1),
				"common/kustomization.yaml":        "resources: [vars.yaml]\n",
				"clusters/prod/patch.yaml":         configMap,
				"clusters/prod/kustomization.yaml": "resources: [nodes.yaml, ../../common]\npatches: [{path: patch.yaml}]\n",
			}),
			Want: refused,
		},
		{
			Name: "a mistyped path",
			Files: overlay("").
				With(expect.Files{"teams/shop/kustomization.yaml": "resources: [../../prod]", "a.yaml": flux("./team/shop", "")}),
			Want: "warning file-skipped a.yaml:6\ngroups: web",
		},
		{
			Name: "substitute wins over it",
			Files: with(fromMap).
				Replacing("postBuild: {", "postBuild: {substitute: {weight: '50'}, ").
				With(expect.Files{"vars.yaml": configMap}),
			Want: "groups: web",
		},
		{
			Name:  "a script's own variable",
			Files: with("postBuild: {substitute: {weight: '50'}}").Replacing("echo hello", "A=1; echo ${A}"),
			Want:  "warning template-unexpanded base/class.yaml:12 in nodes (base)\ngroups: web",
		},
		{
			Name:  "one that is escaped, and one without braces",
			Files: with("postBuild: {substitute: {weight: '50', A: '\"'}}").Replacing("echo hello", "A=1; echo $${A} $A"),
			Want:  "groups: web",
		},
		{
			Name: "its own patch",
			Files: with(
				"patches: [{target: {kind: NodePool}, patch: '[{\"op\": \"replace\", \"path\": \"/spec/weight\", \"value\": 500}]'}]",
			),
			Want: "error manifest-refused clusters/prod/nodes.yaml:7 in nodes (base)\ngroups: web",
		},
		{
			Name: "a folder with no kustomization",
			Files: expect.Files{
				"nodes.yaml":   flux("./base", "postBuild: {substitute: {weight: '500'}}"),
				"base/a/b.yml": webClass, "base/values.yaml": "a: b\n",
			}.With(expect.Files{"base/pool.yaml": webPool}.Replacing("weight: 10", "weight: ${weight}")),
			Want: refused,
		},
		{
			Name: "a cluster's overlay gives the variables",
			Files: with("postBuild: {substitute: {weight: '50'}}").With(expect.Files{
				"clusters/prod/kustomization.yaml": "resources: [nodes.yaml]\npatches:\n  - target: {kind: Kustomization}\n    patch: |\n" +
					"      - {op: replace, path: /spec/postBuild/substitute/weight, value: '500'}\n",
			}),
			Want: refused,
		},
		{
			Name:  "two clusters with one name for it",
			Files: with("").With(expect.Files{"clusters/dev/nodes.yaml": flux("./base", "")}),
			Want:  "groups: clusters/dev/nodes.yaml#nodes:web, clusters/prod/nodes.yaml#nodes:web",
		},
		{
			Name:  "the root of another repository",
			Files: base.With(expect.Files{"other.yaml": flux("./", "namePrefix: a-")}).Replacing("flux-system", "other"),
			Want:  "groups: web",
		},
		{
			Name:  "a patch for pools that are elsewhere",
			Files: base.With(expect.Files{"other.yaml": flux("./pools", "patches: [{target: {kind: NodePool}, patch: '[]'}]")}),
			Want:  "warning file-skipped other.yaml:1\ngroups: web",
			Says:  "flux build kustomization nodes",
		},
	})
}

func TestArgoCDsOwnPatch(t *testing.T) {
	files := base.With(expect.Files{"app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: nodes}
spec:
  source:
    path: base
    kustomize:
      patches:
        - target: {kind: NodePool}
          patch: |
            - op: replace
              path: /spec/weight
              value: 500
`})

	report, _ := files.Report()
	expect.Equal(t, "report", "error manifest-refused app.yaml:13 in nodes (base)\ngroups: web", report)

	report, _ = files.Replacing("Application", "ApplicationSet").Replacing("base\n", "'{{path}}'\n").Report()
	expect.Equal(t, "a set, whose path is not known", "warning file-skipped app.yaml:1\ngroups: web", report)
}

func TestADeploymentKeepsWhatFluxAdds(t *testing.T) {
	files := base.Replacing("weight: 10", "weight: ${weight}").With(expect.Files{"a.yaml": flux("./base", "nameSuffix: -a")})
	deployment := nodegroup.Deployment{Name: "prod", Kustomize: "base", Variables: map[string]string{"weight": "500"}}
	input := files.LoadWith(nodegroup.Options{GitOps: true, Deployments: []nodegroup.Deployment{deployment}}, ".")

	expect.Findings(t, input.Validate(), []string{"warning class-missing:9", "error manifest-refused:6"})
}

func TestANamedPatchStandsForItsOverlay(t *testing.T) {
	files := overlay("patches: [{path: patches/low.yaml}]").With(expect.Files{"prod/patches/low.yaml": lowThreshold})
	input := files.LoadWith(nodegroup.Options{GitOps: true}, "prod/patches/low.yaml")

	expect.Findings(t, input.Validate(), []string{"error kubelet-invalid:7"})
}
