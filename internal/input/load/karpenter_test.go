package load_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func classNamed(name string) string {
	return `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: ` + name + `}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20250101}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
`
}

const ownRepository = "oci://public.ecr.aws/karpenter"

func application(source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: karpenter}\nspec:\n  source: {" + source + "}\n"
}

func applicationOf(version string) string {
	return application("repoURL: public.ecr.aws/karpenter, chart: karpenter, targetRevision: " + version)
}

func ofFlux(group, kind, spec string) string {
	return "apiVersion: " + group + ".toolkit.fluxcd.io/v1\nkind: " + kind + "\nmetadata: {name: karpenter}\nspec: {" + spec + "}\n"
}

func helmRelease(version string) string {
	return fmt.Sprintf(`resource "helm_release" "karpenter" {
  repository = %q
  chart      = "karpenter"
  version    = %s
}
`, ownRepository, version)
}

func manifestResource(name string) string {
	return "resource \"kubectl_manifest\" \"class\" {\n  yaml_body = <<EOT\n" + classNamed(name) + "EOT\n}\n"
}

// versionsOf has NAME=VERSION for each group.
func versionsOf(input nodegroup.Input) string {
	var versions []string
	for _, g := range input.Groups {
		versions = append(versions, g.Name+"="+g.Config.KarpenterVersion)
	}
	return strings.Join(versions, " ")
}

func TestTheVersionThatARepositoryShows(t *testing.T) {
	fluxRelease := ofFlux("helm", "HelmRelease",
		"chart: {spec: {chart: karpenter, version: 1.15.2, sourceRef: {kind: HelmRepository, name: karpenter}}}")
	flux := expect.Files{"release.yaml": fluxRelease, "source.yaml": ofFlux("source", "HelmRepository", "url: "+ownRepository)}
	ociRepository := func(ref string) string {
		return ofFlux("source", "OCIRepository", "url: "+ownRepository+"/karpenter, ref: {"+ref+"}")
	}
	patched := func(path string) expect.Files {
		patch := `patches: [{target: {kind: HelmRelease, name: karpenter}, patch: "[{op: add, path: ` + path + `, value: 1.16.0}]"}]`
		return flux.With(expect.Files{"eu/kustomization.yaml": patch})
	}
	dependency := "name: platform\nversion: 1.0.0\ndependencies: [{name: karpenter, version: 1.15.2, repository: " + ownRepository + "}]"

	for name, row := range map[string]struct {
		files expect.Files
		want  string
	}{
		"nothing":              {expect.Files{}, ""},
		"Terraform":            {expect.Files{"main.tf": helmRelease(`"1.15.2"`)}, "1.15"},
		"Terraform's variable": {expect.Files{"main.tf": helmRelease("var.v") + `variable "v" { default = "1.14.1" }`}, "1.14"},
		"an unknown variable":  {expect.Files{"main.tf": helmRelease("var.v") + `variable "v" {}`}, ""},
		"Argo CD":              {expect.Files{"app.yaml": applicationOf("1.15.2")}, "1.15"},
		"Argo CD with OCI": {
			expect.Files{"app.yaml": application("repoURL: " + ownRepository + "/karpenter, targetRevision: 1.15.2")}, "1.15",
		},
		"a range":       {expect.Files{"app.yaml": applicationOf("1.*")}, ""},
		"another chart": {expect.Files{"app.yaml": applicationOf("1.15.2")}.Replacing("chart: karpenter", "chart: kwok"), ""},
		"a chart of the same name": {
			expect.Files{"app.yaml": applicationOf("1.0.0")}.Replacing("public.ecr.aws/karpenter", "a.example/charts"), "",
		},
		"Flux":                   {flux, "1.15"},
		"Flux with no source":    {expect.Files{"release.yaml": fluxRelease}, ""},
		"an OCIRepository":       {expect.Files{"source.yaml": ociRepository("tag: 1.15.2")}, "1.15"},
		"a semver over its tag":  {expect.Files{"source.yaml": ociRepository(`tag: 1.15.2, semver: ">=1.0.0"`)}, ""},
		"a patch of its values":  {patched("/spec/values/replicas"), "1.15"},
		"a patch of its version": {patched("/spec/chart/spec/version"), ""},
		"a patch of any kind":    {patched("/spec/chart/spec/version").Replacing("kind: HelmRelease, name", "name"), ""},
		"a module that installs another": {
			flux.With(expect.Files{"addons.tf": "module \"addons\" {\n  source = \"a/b/aws\"\n  enable_karpenter = true\n}\n"}), "",
		},
		"a module that does not": {
			flux.With(expect.Files{"addons.tf": "module \"addons\" {\n  source = \"a/b/aws\"\n  enable_karpenter = false\n}\n"}), "1.15",
		},
		"a patch in a file": {
			flux.With(expect.Files{"p.yaml": ofFlux("helm", "HelmRelease", "chart: {spec: {version: 1.16.0}}")}), "",
		},
		"a dependency": {expect.Files{"chart/Chart.yaml": dependency}, "1.15"},
		"helmCharts": {
			expect.Files{"k/kustomization.yaml": "helmCharts: [{name: karpenter, version: 1.15.2, repo: " + ownRepository + "}]"}, "1.15",
		},
		"two that agree":      {expect.Files{"eu.yaml": applicationOf("1.15.2"), "us.yaml": applicationOf("1.15.3")}, "1.15"},
		"two that differ":     {expect.Files{"eu.yaml": applicationOf("1.14.1"), "us.yaml": applicationOf("1.15.3")}, ""},
		"one that is a range": {expect.Files{"eu.yaml": applicationOf("1.14.1"), "us.yaml": applicationOf("1.x")}, ""},
		"one that is a template": {
			expect.Files{"eu.yaml": applicationOf("1.14.1"), "us.yaml": "{{ if .on }}\n" + applicationOf("1.15.3")}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := row.files.With(expect.Files{"nodes/class.yaml": classNamed("web")}).LoadRepository()
			expect.Equal(t, "versions", "web="+row.want, versionsOf(input))
		})
	}
}

func TestEachClusterHasItsOwnVersion(t *testing.T) {
	byFolder := expect.Files{
		"clusters/a/app.yaml": applicationOf("1.14.1"), "clusters/a/class.yaml": classNamed("a"),
		"clusters/b/app.yaml": applicationOf("1.15.3"), "clusters/b/class.yaml": classNamed("b"),
		"clusters/c/class.yaml": classNamed("c"), "shared/class.yaml": classNamed("d"),
	}
	expect.Equal(t, "by folder", "a=1.14 b=1.15 c= d=", versionsOf(byFolder.LoadRepository()))

	byRoot := expect.Files{
		"eu/main.tf": helmRelease(`"1.14.1"`) + manifestResource("a"),
		"us/main.tf": helmRelease(`"1.15.3"`) + manifestResource("b"),
	}
	expect.Equal(t, "by root module", "a=1.14 b=1.15", versionsOf(byRoot.LoadRepository()))

	options := nodegroup.Options{
		Terraform: &nodegroup.TerraformOptions{}, GitOps: true, KarpenterVersion: "1.16",
		Deployments: []nodegroup.Deployment{{Name: "eu", Terraform: "eu", KarpenterVersion: "1.13"}},
	}
	expect.Equal(t, "by the options", "a=1.13 b=1.16", versionsOf(byRoot.LoadWith(options, ".")))
}

func TestAVersionThatIsNotCoveredIsReportedOnce(t *testing.T) {
	files := expect.Files{"a.yaml": classNamed("a"), "b.yaml": classNamed("b")}
	installed := func(version string) userdata.Findings {
		return files.With(expect.Files{"app.yaml": applicationOf(version)}).LoadRepository().Validate()
	}
	given := func(version string) userdata.Findings {
		return files.LoadWith(nodegroup.Options{KarpenterVersion: version}, ".").Validate()
	}

	expect.Rules(t, installed, []expect.Rule[string]{
		{Name: "newer", Wrong: "1.17.0", Want: "warning version-unknown:5", Says: "up to 1.16", Right: "1.16.9"},
		{Name: "older", Wrong: "1.13.1", Want: "note version-unknown:5", Says: "from 1.14 on", Right: "1.14.0"},
	})
	expect.Rules(t, given, []expect.Rule[string]{
		{Name: "given", Wrong: "2.0", Want: "warning version-unknown", Right: "1.16"},
		{Name: "no version", Wrong: "latest", Want: "error value-invalid", Right: "v1.15.3"},
	})
}
