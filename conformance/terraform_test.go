package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// No module can be had offline, so the test plays the external data source:
// it runs the example's program, and wants flat strings for every key in use.
func TestTerraformModuleExample(t *testing.T) {
	command(t, "tofu", "fmt", "-check", "-diff", "-recursive", "examples/terraform").exits(t, 0)
	cluster := sample.Cluster()
	const example = "eks-module"
	folder := filepath.Join(sample.Root(), "examples", "terraform", example)
	source := string(must(os.ReadFile(folder + "/main.tf"))(t))
	program := regexp.MustCompile(`(?s)program = (\[.*?),\n  \]`).FindStringSubmatch(source)[1] + "]"
	for reference, value := range map[string]string{
		"name": cluster.Name, "endpoint": cluster.Endpoint, "version": "1.33",
		"certificate_authority[0].data":                  cluster.CertificateAuthority,
		"kubernetes_network_config[0].service_ipv4_cidr": cluster.ServiceCIDR,
	} {
		program = strings.ReplaceAll(program, "data.aws_eks_cluster.this."+reference, `"`+value+`"`)
	}
	var args []string
	var result map[string]string
	check(t, json.Unmarshal([]byte(strings.ReplaceAll(program, "${path.module}", folder)), &args))
	check(t, json.Unmarshal([]byte(command(t, args...).exits(t, 0)), &result))
	for _, use := range regexp.MustCompile(`user_data\.result\.(\w+)`).FindAllStringSubmatch(source, -1) {
		if result[use[1]] == "" {
			t.Errorf("%s uses %s, which the result lacks", example, use[1])
		}
	}
	var parts []map[string]string
	check(t, json.Unmarshal([]byte(result["parts"]), &parts))
	equal(t, "types", []string{scriptType, nodeConfigType}, []string{parts[0]["content_type"], parts[1]["content_type"]})
	says(t, parts[1]["content"], "maxPods: 58")
}

// useProviders has OpenTofu take its providers from those that tools.sh has installed.
func useProviders(t *testing.T) {
	t.Setenv("TF_CLI_CONFIG_FILE", filepath.Join(os.Getenv("UDGEN_TOOLS"), "gitops", "tofurc"))
}

// startTofu gives OpenTofu the real providers, a moto, and the variables of the examples.
func startTofu(t *testing.T) {
	seeded := startMoto(t).seeded
	useProviders(t)

	for name, value := range map[string]string{
		"cluster_name": "prod", "subnet_ids": `["` + seeded["subnet"] + `"]`, "image_id": seeded["image"], "instance_profile": "nodes",
		"node_role_arn": "arn:aws:iam::123456789012:role/eks-nodes", "cluster_role_arn": "arn:aws:iam::123456789012:role/eks-nodes",
		"certificate_authority": sample.Cluster().CertificateAuthority,
	} {
		t.Setenv("TF_VAR_"+name, value)
	}
}

// planOf plans a copy of a folder of the repository, and returns the file with the plan as JSON.
func planOf(t *testing.T, source string) string {
	return planOfFolder(t, filepath.Join(sample.Root(), source))
}

func planOfFolder(t *testing.T, source string) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS(source)))

	command(t, "tofu", "init").in(folder).exits(t, 0)
	command(t, "tofu", "plan", "-input=false", "-out=plan").in(folder).exits(t, 0)
	return write(t, folder+"/plan.json", command(t, "tofu", "show", "-json", "plan").in(folder).exits(t, 0))
}

// verdicts are validate's errors and warnings, as "resource severity code".
func verdicts(t *testing.T, plan string, code int) (all []string) {
	var result struct{ Findings userdata.Findings }
	check(t, json.Unmarshal([]byte(command(t, "udgen", "validate", plan, "-o", "json").exits(t, code)), &result))
	for _, f := range result.Findings {
		if f.Severity != userdata.Note {
			all = append(all, fmt.Sprint(f.Resource, " ", f.Severity, " ", f.Code))
		}
	}
	return slices.Sorted(slices.Values(all))
}

func TestTerraform(t *testing.T) {
	startTofu(t)
	for name, test := range map[string]func(*testing.T){
		"findings": testPlanFindings, "new cluster": testNewCluster,
		"asg":     func(t *testing.T) { testPlannedUserData(t, "asg") },
		"managed": func(t *testing.T) { testPlannedUserData(t, "managed") },
		"recipes": func(t *testing.T) { manual.Run(t, "docs/recipes.md") },
	} {
		t.Run(name, test)
	}
}

func testPlanFindings(t *testing.T) {
	plan := planOf(t, "conformance/testdata/plan")
	equal(t, "findings", []string{
		"aws_eks_node_group.own_settings error label-restricted",
		"aws_eks_node_group.own_settings error taint-invalid",
		"aws_eks_node_group.two_bootstraps warning value-unchecked",
		"aws_launch_configuration.hashed warning value-unchecked",
		"aws_launch_configuration.literal error taint-invalid",
		"aws_launch_template.broken error label-restricted",
		"aws_launch_template.fragment error bootstrap-called",
		"aws_launch_template.unknown warning value-unchecked",
		`module.nodes["script"].aws_launch_template.this[0] error bootstrap-called`,
		`module.nodes["script"].aws_launch_template.this[0] error format-wrong`,
		"module.template.aws_launch_template.bare error bootstrap-missing",
	}, verdicts(t, plan, 1))
	for _, form := range []string{"text", "json", "github"} {
		if said := command(t, "udgen", "validate", plan, "-o", form).exits(t, 1); strings.Contains(said, "hunter2") ||
			strings.Contains(said, "bastion") {
			t.Errorf("a secret, or the bastion:\n%s", said)
		}
	}
	says(t, command(t, "udgen", "convert", plan, "--name", "aws_launch_template.good").exits(t, 0), "family: AL2", "team: ml")
}

func testPlannedUserData(t *testing.T, example string) {
	plan := planOf(t, "examples/terraform/"+example)
	equal(t, "findings", nil, verdicts(t, plan, 0))
	planned := command(t, "udgen", "render", plan, "-o", "base64").exits(t, 0)
	rendered := command(t, "udgen", "render", "examples/terraform/"+example+"/nodes.yaml", "-o", "base64", "--cluster-name", "prod",
		"--discover", "--cluster-ca", sample.Cluster().CertificateAuthority).exits(t, 0)
	equal(t, "user data", rendered, planned)
	says(t, string(must(os.ReadFile(plan))(t)), `"user_data":"`+strings.TrimSpace(rendered)+`"`)
}

func testNewCluster(t *testing.T) {
	plan := planOf(t, "examples/terraform/new-cluster")
	equal(t, "findings", []string{"aws_launch_template.nodes warning value-unchecked"}, verdicts(t, plan, 0))
	command(t, "tofu", "apply", "plan").in(filepath.Dir(plan)).exits(t, 0)
	state := string(must(os.ReadFile(filepath.Dir(plan) + "/terraform.tfstate"))(t))
	applied := regexp.MustCompile(`"user_data": *"([^"]+)"`).FindStringSubmatch(state)[1]
	equal(t, "cluster", "new", must(userdata.Inspect(applied))(t).Cluster.Name)

	folder := filepath.Dir(plan)
	group := string(must(os.ReadFile(folder + "/nodes.yaml"))(t))
	write(t, folder+"/nodes.yaml", group+"kubeletFlags: [--node-labels=added=1]\n")
	command(t, "tofu", "plan", "-input=false", "-out=plan").in(folder).exits(t, 0)
	write(t, plan, command(t, "tofu", "show", "-json", "plan").in(folder).exits(t, 0))
	says(t, command(t, "udgen", "diff", plan).exits(t, 1), "+ label added=1\n", "Nodes would be replaced")
}
