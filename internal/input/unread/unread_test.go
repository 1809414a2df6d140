package unread_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

var web = expect.Files{"web.yaml": "apiVersion: udgen/v1\nkind: NodeGroup\nname: web\nfamily: AL2023\n"}

const inTypeScript = "new ApiObject(chart, 'a', {\n  apiVersion: 'karpenter.sh/v1',\n  kind: 'NodePool',\n});\n"

func TestPoolsThatAreNotRead(t *testing.T) {
	var rows []expect.Repository
	for _, row := range []struct{ file, line, says, content string }{
		{"pools.ts", "2", "cdk8s synth", inTypeScript},
		{"pools.py", "1", "cdk8s synth", `CustomResource("a", api_version="karpenter.k8s.aws/v1", kind="EC2NodeClass")`},
		{"main.go", "2", "cdk8s synth", "Kind: \"NodePool\",\nAPIVersion: \"karpenter.sh/v1\","},
		{"pulumi.go", "1", "cdk8s synth", "ApiVersion: pulumi.String(\"karpenter.sh/v1\"),\nKind: pulumi.String(\"NodePool\"),"},
		{"Pools.java", "1", "cdk8s synth", `Map.of("apiVersion", "karpenter.sh/v1", "kind", "NodePool");`},
		{"pools.jsonnet", "0", "jsonnet pools.jsonnet |", "{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool' }"},
		{"apply.sh", "2", "a file of its own", "kubectl apply -f - <<EOF\napiVersion: karpenter.sh/v1\nkind: NodePool\nEOF\n"},
		{"ci/terragrunt.hcl", "2", "terragrunt plan", "inputs = {\n  self_managed_node_groups = local.groups\n}\n"},
		{"unit/terragrunt.hcl", "1", "terragrunt plan", `terraform { source = "tfr:///a/eks/aws//modules/eks-managed-node-group" }`},
		{"prod.yaml", "2", "-f prod.yaml |", "a: b\nnodePools:\n  web: {disruption: {consolidateAfter: 1m}}\n"},
		{"raw.yaml", "2", "-f raw.yaml |", "objects:\n  - |\n    apiVersion: karpenter.sh/v1\n    kind: NodePool\n    spec: {}\n"},
		{"xr.yaml", "3", "this Composition", "kind: Composition\nspec:\n  base: {apiVersion: karpenter.sh/v1, kind: NodePool, spec: {}}\n"},
	} {
		want := "warning file-skipped " + row.file + ":" + row.line + "\ngroups: web"
		rows = append(
			rows,
			expect.Repository{Name: row.file, Files: web.With(expect.Files{row.file: row.content}), Want: want, Says: row.says},
		)
	}
	expect.Repositories(t, rows)
}

func TestFilesThatOnlyMentionAKind(t *testing.T) {
	var rows []expect.Repository
	for file, content := range map[string]string{
		"pools.test.ts":  inTypeScript,
		"vendor/a/b.go":  inTypeScript,
		"comment.ts":     "// apiVersion: 'karpenter.sh/v1', kind: 'NodePool'\n",
		"list.py":        `api.list_cluster_custom_object("karpenter.sh", "v1", "nodepools")`,
		"terragrunt.hcl": "inputs = {\n  eks_managed_node_groups = {}\n  # node_groups = { a = {} }\n}\n",
		"gke.yaml":       "nodePools:\n  - {name: a, machineType: e2-small}\n",
		"off.yaml":       "nodePool: {enabled: false, nodeClassRef: {name: a}}\n",
		"selector.yaml":  "nodeSelector: {karpenter.sh/nodepool: web}\n",
		"reference.yaml": "kind: Pod\nmetadata:\n  ownerReferences: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: a}]\n",
		"crd.yaml":       "kind: CustomResourceDefinition\nspec:\n  nodeClassRef: {description: see karpenter.sh/docs}\n",
		"dashboard.json": `{"templating": {"nodepool": {"query": "label_values(karpenter_nodepools_usage, nodepool)"}}}`,
	} {
		rows = append(rows, expect.Repository{Name: file, Files: web.With(expect.Files{file: content}), Want: "groups: web"})
	}
	expect.Repositories(t, rows)
}

func TestOnlyTheCommandsThatCheckARepositoryLookForThem(t *testing.T) {
	input := web.With(expect.Files{"pools.ts": inTypeScript}).Load()
	expect.Equal(t, "findings", 0, len(input.Findings))
}
