package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const groupInSource = "resource \"aws_eks_node_group\" \"web\" {}\n"

func moduleCall(source string, inputs ...string) string {
	return fmt.Sprintf("module \"a\" {\nsource = %q\n%s\n}\n", source, strings.Join(inputs, "\n"))
}

func validateSource(files expect.Files) userdata.Findings { return files.LoadTerraform().Validate() }

// besideGroup is a root module with one more file.
func besideGroup(name, content string) expect.Files {
	return expect.Files{"main.tf": groupInSource, name: content}
}

func TestSourceThatCannotBeRead(t *testing.T) {
	const broken, skipped = "locals {\n  a =\n}\n", "warning file-skipped"
	withTemplate := func(template string) expect.Files {
		return expect.Files{"a.tpl": template, "main.tf": groupInSource + `resource "aws_launch_template" "a" {
  user_data = base64encode(templatefile("a.tpl", {}))
}`}
	}
	withGroups := func(groups string) expect.Files {
		return besideGroup("a.tf", moduleCall("terraform-aws-modules/eks/aws", `version = "21.0.0"`, "eks_managed_node_groups = "+groups))
	}
	inValues := func(count string) expect.Files {
		return besideGroup("a.tf", "resource \"helm_release\" \"a\" {\ncount = "+count+"\nvalues = [<<E\n"+poolInYAML+"E\n]\n}")
	}
	switched := func(variable string) expect.Files {
		return besideGroup("other/a.tf", "resource \"aws_eks_node_group\" \"a\" {\nfor_each = var.a\n}\nvariable \"a\" { "+variable+" }")
	}

	expect.Rules(t, validateSource, []expect.Rule[expect.Files]{
		{Name: "syntax", Wrong: besideGroup("a.tf", broken), Want: "error terraform-syntax:2", Right: besideGroup("other/a.tf", broken)},
		{Name: "syntax in the only file with groups", Wrong: besideGroup("other/a.tf",
			broken+groupInSource), Want: "error terraform-syntax:2",
			Right: besideGroup("other/a.tf", broken+`resource "aws_launch_template" "a" {}`)},
		{Name: "a template", Wrong: withTemplate("\necho ${A:-b}"), Want: "error terraform-syntax:2", Says: "$${NAME}",
			Right: withTemplate("\necho $${A:-b}")},
		{Name: "encrypted values", Wrong: besideGroup("terraform.tfvars", "\x00GITCRYPT"), Want: skipped, Says: "encrypted",
			Right: besideGroup("other.tfvars", "\x00GITCRYPT")},
		{Name: "a cycle", Wrong: besideGroup("other/a.tf",
			"locals { a = local.a }\nresource \"aws_eks_node_group\" \"a\" { labels = local.a }"),
			Want: "error value-invalid:1", Says: "local.a -> local.a", Right: besideGroup("a.tf", "locals { a = local.a }")},

		{Name: "a missing module", Wrong: besideGroup("other/a.tf", moduleCall("../nodes")), Want: skipped + ":2", Says: "missing",
			Right: besideGroup("a.tf", moduleCall("./network"))},
		{Name: "a remote module", Wrong: besideGroup("other/a.tf", moduleCall("acme/eks-node-group/aws")), Want: skipped + ":2",
			Says: "terraform show -json", Right: besideGroup("a.tf", moduleCall("terraform-aws-modules/eks/aws//modules/karpenter"))},
		{Name: "one that takes groups", Wrong: besideGroup("a.tf", moduleCall("acme/cluster/aws",
			"node_groups = {}")), Want: skipped + ":2",
			Right: besideGroup("a.tf", moduleCall("Azure/aks/azurerm", "node_pools = {}"))},
		{Name: "groups that are not known", Wrong: withGroups("var.a"), Want: skipped + ":4", Says: "var.a", Right: withGroups("{}")},
		{Name: "some that are not", Wrong: withGroups("merge({ a = {} }, var.a)"), Want: skipped + ":4",
			Right: withGroups("{ a = var.a }")},
		{Name: "a pool in a chart's values", Wrong: inValues("1"), Want: skipped + ":1", Says: "render the chart", Right: inValues("0")},
		{Name: "no groups by default", Wrong: switched("default = {}"), Want: skipped + ":2", Says: "--var-file", Right: switched("")},
	})
}

const classInYAML = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: ${role}
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  kubelet: {maxPods: ${pods}}
`

const poolInYAML = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: []
`

// waysToApply are the arguments of a resource that applies class.yaml with the value PODS.
var waysToApply = map[string]string{
	"templatefile": `"kubectl_manifest" "a" { yaml_body = templatefile("class.yaml", { role = aws_iam_role.a.name, pods = PODS }) }`,
	"yamldecode": `"kubernetes_manifest" "a" {
  manifest = yamldecode(templatefile("class.yaml", { role = aws_iam_role.a.name, pods = PODS }))
}`,
	"documents": `"kubectl_manifest" "a" {
  for_each  = toset(data.kubectl_path_documents.a.documents)
  yaml_body = each.value
}
data "kubectl_path_documents" "a" {
  pattern = "${path.module}/c*.yaml"
  vars    = { role = aws_iam_role.a.name, pods = PODS }
}`,
}

func TestAManifestThatTerraformAppliesIsCheckedOnceAtItsOwnLines(t *testing.T) {
	for name, resource := range waysToApply {
		t.Run(name, func(t *testing.T) {
			withPods := func(pods string) nodegroup.Input {
				source := "resource " + strings.Replace(resource, "PODS", pods, 1)
				return expect.Files{"main.tf": source, "class.yaml": classInYAML, "pools/pool.yaml": poolInYAML}.LoadTerraform()
			}

			expect.Findings(t, withPods("-1").Validate(), []string{"error manifest-refused:9"}, "class.yaml:9")
			expect.Findings(t, withPods("var.pods").Validate(), nil)

			input := withPods("58")
			expect.Findings(t, input.Validate(), nil)
			expect.Equal(t, "groups", "web", groupsOf(input))
			expect.Equal(t, "files", 2, input.Files)
		})
	}
}

func TestRulesForManifests(t *testing.T) {
	applying := func(name, body string) expect.Files {
		class := strings.NewReplacer("${role}", "a", "${pods}", "58").Replace(classInYAML)
		files := besideGroup("a.tf", fmt.Sprintf("resource \"kubectl_manifest\" %q {\nyaml_body = %s\n}", name, body))
		files["two.txt"], files["class.txt"], files["broken.txt"] = class+"---\n"+poolInYAML, class, class+"  - a\n"
		return files
	}

	expect.Rules(t, validateSource, []expect.Rule[expect.Files]{
		{Name: "two documents", Wrong: applying("a", `file("two.txt")`), Want: "warning input-dropped:11",
			Right: applying("a", `file("class.txt")`)},
		{Name: "an old API", Wrong: applying("a", `replace(file("class.txt"), "/v1", "/v1beta1")`), Want: "warning file-skipped:1",
			Says: "migration guide", Right: applying("a", `file("class.txt")`)},
		{Name: "no YAML", Wrong: applying("a", `file("broken.txt")`), Want: "error syntax:10", Right: applying("a", `"kind: ["`)},
		{Name: "not known", Wrong: applying("node_pool", "data.http.a.body"), Want: "warning file-skipped:2",
			Right: applying("a", "data.http.a.body")},
	})
}

func TestEachRootModuleHasItsOwnGroups(t *testing.T) {
	files := expect.Files{
		"dev/main.tf":     moduleCall("../nodes", "pods = 10"),
		"prod/main.tf":    moduleCall("../nodes", "pods = 20"),
		"nodes/class.tpl": classInYAML,
		"nodes/pool.tpl":  poolInYAML,
		"nodes/main.tf": groupInSource + `variable "pods" {}
resource "kubectl_manifest" "all" {
  for_each  = fileset(path.module, "*.tpl")
  yaml_body = templatefile("${path.module}/${each.key}", { role = "a", pods = var.pods })
}`,
	}

	input := files.LoadTerraform()
	expect.Findings(t, input.Validate(), nil)

	var groups []string
	for _, g := range input.Groups {
		groups = append(groups, fmt.Sprint(g.ID(), " ", g.Config.Kubelet["maxPods"]))
	}
	expect.Equal(t, "groups", []string{
		"dev:module.a.aws_eks_node_group.web <nil>", "dev:web 10", "prod:module.a.aws_eks_node_group.web <nil>", "prod:web 20",
	}, groups)
	expect.Equal(t, "picked", 1, len(input.Pick("prod:web").Groups))
}

func TestWhichTemplatesInSourceAreNodes(t *testing.T) {
	const (
		cluster = `resource "aws_eks_cluster" "a" { name = "prod" }` + "\n"
		joins   = `"#!/bin/bash\n/etc/eks/bootstrap.sh ${var.name}"`
	)
	resource := func(kind, name, line string) string {
		return fmt.Sprintf("resource %q %q {\n%s\n}\n", kind, name, line)
	}

	for source, want := range map[string]string{
		resource("aws_launch_template", "a", "user_data = base64encode("+joins+")"):                 "aws_launch_template.a",
		resource("aws_launch_configuration", "a", "user_data = "+joins):                             "aws_launch_configuration.a",
		resource("aws_launch_configuration", "a", "user_data_base64 = base64encode("+joins+")"):     "aws_launch_configuration.a",
		cluster + resource("aws_launch_template", "nodes", `user_data = base64encode("#!/bin/sh")`): "",
		cluster + resource("aws_launch_template", "nodes", "user_data = var.a"):                     "aws_launch_template.nodes",
		cluster + resource("aws_launch_template", "bastion", "user_data = var.a"):                   "",
		resource("aws_launch_template", "a", "name = \"n\"\nuser_data = base64encode("+joins+")") +
			resource("aws_eks_node_group", "b", `launch_template { name = "n" }`): "aws_eks_node_group.b",
	} {
		expect.Equal(t, source, want, groupsOf(expect.Files{"main.tf": source}.LoadTerraform()))
	}
}

func TestATemplateThatIsNotInTheSourceIsNamed(t *testing.T) {
	using := func(id string) string {
		return "resource \"aws_eks_node_group\" \"a\" {\nfor_each = var.a\nlaunch_template { id = " + id + " }\n}\n" +
			`resource "aws_launch_template" "a" { for_each = var.a }`
	}

	expect.Rules(t, expect.ValidateTerraform, []rule{{
		Name: "by its ID", Wrong: using(`"lt-1"`), Want: "note value-unchecked:3", Says: "which launch template",
		Right: using("aws_launch_template.a[each.key].id"),
	}})
}

func TestSourceIsReadOnlyOnRequestAndWhereItIsNotExcluded(t *testing.T) {
	files := expect.Files{"main.tf": groupInSource + moduleCall("./old"), "old/main.tf": groupInSource}
	excluding := nodegroup.Options{Terraform: &nodegroup.TerraformOptions{}, Exclude: []string{"old"}}

	expect.Equal(t, "by default", "", groupsOf(files.Load()))
	expect.Equal(t, "on request", "aws_eks_node_group.web module.a.aws_eks_node_group.web", groupsOf(files.LoadTerraform()))
	expect.Equal(t, "excluded", "aws_eks_node_group.web", groupsOf(files.LoadWith(excluding, ".")))
}

func TestNoExcerptShowsASensitiveValue(t *testing.T) {
	const labelled = "resource \"aws_eks_node_group\" \"a\" { labels = var.labels }\n"
	const secret = "variable \"secret\" { sensitive = true }\n"

	for name, files := range map[string]expect.Files{
		"a default": {"main.tf": labelled + "variable \"labels\" {\nsensitive = true\ndefault = { a = \"hunter2\" }\n}"},
		"values in JSON": {
			"main.tf":               labelled + `variable "labels" {}`,
			"terraform.tfvars.json": `{"labels": {"a": "b c"}, "other": "hunter2"}`,
		},
		"a module's input": {
			"main.tf": moduleCall("./a", "secret = local.a.secret", "labels = local.a.labels") +
				`locals { a = { secret = "hunter2", labels = { a = "b c" } } }`,
			"a/main.tf": secret + "variable \"labels\" {}\n" +
				strings.Replace(labelled, "var.labels", "merge(var.labels, { s = var.secret })", 1),
		},
	} {
		findings := validateSource(files)
		if shown := fmt.Sprintf("%#v", findings); len(findings) == 0 || strings.Contains(shown, "hunter2") {
			t.Errorf("%s gives %s", name, shown)
		}
	}
}
