package eksmodule_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

type rule = expect.Rule[string]

// call has its lines of a group from line 5 on.
func call(version, input string, lines ...string) string {
	return fmt.Sprintf("module \"eks\" {\nsource = \"terraform-aws-modules/eks/aws\"\nversion = %q\n%s = { web = {\n%s\n}}\n}\n",
		version, input, strings.Join(lines, "\n"))
}

func managed(version string, lines ...string) string {
	return call(version, "eks_managed_node_groups", lines...)
}

func selfManaged(version string, lines ...string) string {
	return call(version, "self_managed_node_groups", lines...)
}

// with adds an input to a call, on the line after its version.
func with(source, input string) string {
	lines := strings.SplitAfterN(source, "\n", 4)
	return strings.Join(lines[:3], "") + input + "\n" + lines[3]
}

const (
	v18, v19, v20, v21 = "18.31.2", "19.21.0", "~> 20.0", "~> 21.0"

	al2          = `ami_type = "AL2_x86_64"`
	al2023       = `ami_type = "AL2023_x86_64_STANDARD"`
	bottlerocket = `ami_type = "BOTTLEROCKET_x86_64"`
	windows      = `ami_type = "WINDOWS_CORE_2022_x86_64"`
	image        = `ami_id = "ami-1"`
	bootstrap    = `enable_bootstrap_user_data = true`

	pre       = `pre_bootstrap_user_data = "#!/bin/bash\ndate\n"`
	post      = `post_bootstrap_user_data = "date\n"`
	args      = `bootstrap_extra_args = "--use-max-pods false"`
	toml      = `bootstrap_extra_args = "[settings.kernel]\nlockdown = 'integrity'\n"`
	part      = `[{ content_type = "text/x-shellscript", content = "#!/bin/bash\ndate\n" }]`
	preParts  = "cloudinit_pre_nodeadm = " + part
	postParts = "cloudinit_post_nodeadm = " + part

	dropped = "warning input-dropped:5"
)

func TestUserDataThatIsDropped(t *testing.T) {
	const powershell = `pre_bootstrap_user_data = "<powershell>\ndir\n</powershell>\n"`

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "pre by default", Wrong: managed(v21, pre), Want: dropped, Says: "cloudinit_pre_nodeadm", Right: managed(v20, pre)},
		{Name: "pre on AL2023", Wrong: managed(v20, pre, al2023), Want: dropped, Says: "for AL2023", Right: managed(v20, pre, al2)},
		{Name: "ami_type from 20.9 on", Wrong: managed("20.9.0", pre, al2023), Want: dropped, Right: managed("20.8.5", pre, al2023)},
		{Name: "pre on Bottlerocket", Wrong: managed(v21, pre, bottlerocket), Want: dropped, Says: "TOML",
			Right: managed(v21, toml, bottlerocket)},
		{Name: "pre on Windows", Wrong: managed(v19, powershell, `platform = "windows"`), Want: dropped,
			Right: managed(v20, powershell, windows)},
		{Name: "post", Wrong: managed(v20, post, al2), Want: dropped, Says: "ami_id", Right: managed(v20, post, al2, image, bootstrap)},
		{Name: "arguments", Wrong: managed(v18, args), Want: dropped, Says: "EKS writes the call", Right: selfManaged(v18, args)},
		{Name: "parts on AL2", Wrong: managed(v21, preParts, al2), Want: dropped, Says: "pre_bootstrap", Right: managed(v21, preParts)},
		{Name: "parts on Bottlerocket", Wrong: managed(v21, preParts, bottlerocket), Want: dropped, Says: "use bootstrap_extra_args",
			Right: managed(v21, "cloudinit_pre_nodeadm = []", bottlerocket)},
		{Name: "parts with no type", Wrong: managed(v20, preParts), Want: dropped, Says: "no ami_type",
			Right: managed(v20, preParts, al2023)},
		{Name: "parts before 20.9", Wrong: managed("20.8.5", preParts, al2023), Want: dropped, Says: `platform = "al2023"`,
			Right: managed("20.5.0", preParts, `platform = "al2023"`)},
		{Name: "parts before 20.5", Wrong: managed("20.4.0", preParts), Want: dropped, Says: "version 20.4 has no such key",
			Right: managed("20.5.0", preParts, `platform = "al2023"`)},
		{Name: "later parts", Wrong: managed(v21, postParts), Want: dropped, Says: "enable_bootstrap", Right: selfManaged(v21, postParts)},
		{Name: "a variable that may be empty", Wrong: managed(v21, "pre_bootstrap_user_data = data.a.b.c"), Want: dropped,
			Right: managed(v21, "pre_bootstrap_user_data = var.a")},
		{Name: "a type that is not known", Wrong: managed(v21, pre, al2023), Want: dropped, Right: managed(v21, pre, "ami_type = var.a")},
		{Name: "a switch that is not known", Wrong: managed(v21, postParts, "enable_bootstrap_user_data = false"), Want: dropped,
			Right: managed(v21, postParts, "enable_bootstrap_user_data = var.a")},
	})
}

func TestAnOwnTemplate(t *testing.T) {
	check := func(source string) userdata.Findings {
		return expect.Files{
			"main.tf":   source,
			"with.tpl":  "#!/bin/bash\n%{ if enable_bootstrap_user_data }/etc/eks/bootstrap.sh a%{ endif }\n${post_bootstrap_user_data}",
			"plain.tpl": "#!/bin/bash\n/etc/eks/bootstrap.sh ${cluster_name} ${bootstrap_extra_args}\n",
			"node.tpl":  "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\n#!/bin/bash\n--B--\n",
		}.LoadTerraform().Validate()
	}
	path := func(name string) string { return `user_data_template_path = "${path.module}/` + name + `.tpl"` }
	const custom = `ami_type = "CUSTOM"`

	expect.Rules(t, check, []rule{
		{Name: "that lacks an input", Wrong: selfManaged(v20, post, path("plain")), Want: dropped, Says: "does not use it",
			Right: selfManaged(v20, post, path("with"))},
		{Name: "that is not there", Wrong: selfManaged(v20, post, path("plain")), Want: dropped,
			Right: selfManaged(v20, post, path("absent"))},
		{Name: "at its own line",
			Wrong: selfManaged(v20, `bootstrap_extra_args = "--nosuch"`, path("plain")), Want: "warning bootstrap-arg:2",
			Says: "plain.tpl", Right: selfManaged(v20, args, path("plain"))},
		{Name: "beside parts", Wrong: managed(v21, path("node"), preParts), Want: dropped, Says: "takes its place",
			Right: managed(v21, path("node"))},
		{Name: "for CUSTOM", Wrong: managed(v21, custom, bootstrap, "ami_id = var.a"),
			Want: "error field-missing:5", Says: "user_data_template_path",
			Right: managed(v21, custom, bootstrap, image, path("plain"))},
	})
}

func TestTextThatIsPastedIn(t *testing.T) {
	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "a line end after the arguments", Wrong: selfManaged(v20, `bootstrap_extra_args = "--use-max-pods false\n"`),
			Want: "warning bootstrap-arg:5", Says: "chomp()",
			Right: selfManaged(v20, `bootstrap_extra_args = "--use-max-pods false \\\n"`)},
		{Name: "none after the script", Wrong: selfManaged(v20, `pre_bootstrap_user_data = "date"`), Want: "warning bootstrap-arg:5",
			Says: "no final line end", Right: selfManaged(v20, `pre_bootstrap_user_data = var.script`)},
		{Name: "a flag",
			Wrong: selfManaged(v20, `bootstrap_extra_args = "--kubelet-extra-args --max-pod=5"`), Want: "warning kubelet-unknown:5",
			Right: selfManaged(v20, `bootstrap_extra_args = "--kubelet-extra-args --max-pods=5"`)},
		{Name: "a table again", Wrong: selfManaged(v21, `bootstrap_extra_args = "[settings.kubernetes]\nmax-pods = 5"`, bottlerocket),
			Want: "error syntax:5", Says: "already exists", Right: selfManaged(v21, `bootstrap_extra_args = "max-pods = 5"`, bottlerocket)},
		{Name: "an image with no bootstrap", Wrong: managed(v21, image), Want: "error bootstrap-missing:5", Says: bootstrap,
			Right: managed(v21, image, bootstrap)},
		{Name: "an image that may be unset", Wrong: managed(v21, "ami_id = data.aws_ami.a.id"), Want: "error bootstrap-missing:5",
			Right: managed(v21, "ami_id = var.image")},
		{Name: "a bootstrap with no image", Wrong: managed(v21, bootstrap, bottlerocket), Want: "warning bootstrap-called:5",
			Says: "set ami_id too", Right: managed(v21, bootstrap, bottlerocket, image)},
	})
}

func TestTheImageThatTheModuleLooksUp(t *testing.T) {
	const on132, on133 = `kubernetes_version = "1.32"`, `kubernetes_version = "1.33"`
	const pin, usesLatest = `ami_release_version = "1.32.3-20250620"`, "use_latest_ami_release_version = "

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "a pin", Wrong: managed(v21, pin, on133, usesLatest+"false"), Want: "error image-mismatch:5", Says: "for Kubernetes 1.32",
			Right: managed(v21, pin, on132, usesLatest+"false")},
		{Name: "a pin that is dropped", Wrong: managed(v21, pin, on133), Want: dropped, Right: managed(v21, on133)},
		{Name: "a pin that may be dropped", Wrong: managed(v21, usesLatest+"var.a", pin, on133), Want: "note value-unchecked:5",
			Right: managed(v21, usesLatest+"var.a", on133)},
		{Name: "AL2", Wrong: managed(v21, al2, on133), Want: "error family-unsupported:5", Right: managed(v21, al2, on132)},
		{Name: "self-managed AL2", Wrong: selfManaged(v21, al2, on133), Want: "error family-unsupported:5",
			Right: selfManaged(v21, al2, on133, image)},
		{Name: "AL2 by default", Wrong: selfManaged(v20, `cluster_version = "1.33"`), Want: "error family-unsupported:4",
			Right: selfManaged(v20, `cluster_version = "1.32"`)},
	})
}

func TestOtherInputsThatAreDropped(t *testing.T) {
	const (
		disk, pin  = "disk_size = 100", `ami_release_version = "1.34.1-20261001"`
		policy     = "mixed_instances_policy = { override = [] }"
		noTemplate = "use_custom_launch_template = false"
	)

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "the disk", Wrong: managed(v19, disk), Want: dropped, Says: "block_device_mappings", Right: managed(v19, disk, noTemplate)},
		{Name: "the disk in 18", Wrong: managed(v18, disk, "create_launch_template = false"), Want: dropped,
			Right: managed(v18, disk, "create_launch_template = false", `launch_template_name = ""`)},
		{Name: "a null over the defaults", Wrong: with(managed(v20), "eks_managed_node_group_defaults = { "+disk+" }"),
			Want:  "warning input-dropped:4",
			Right: with(managed(v20, "disk_size = null"), "eks_managed_node_group_defaults = { "+disk+" }")},
		{Name: "with no template", Wrong: managed(v21, image, noTemplate), Want: dropped, Says: noTemplate,
			Right: managed(v21, noTemplate)},
		{Name: "the release", Wrong: managed(v21, pin), Want: dropped, Says: "use_latest", Right: managed(v20, pin)},
		{Name: "the release of an image", Wrong: managed(v21, pin, image, bootstrap), Want: dropped, Says: "has an ami_id",
			Right: managed(v21, pin, "use_latest_ami_release_version = false")},
		{Name: "labels", Wrong: selfManaged(v21, "labels = { a = 1 }"), Want: dropped, Says: "--node-labels",
			Right: selfManaged(v21, "labels = {}")},
		{Name: "a policy", Wrong: selfManaged(v20, policy), Want: dropped,
			Right: selfManaged(v20, policy, "use_mixed_instances_policy = true")},
		{Name: "a slip", Wrong: managed(v21, "label = { a = 1 }"), Want: dropped, Says: `"labels"`,
			Right: managed(v21, "labels = { a = 1 }")},
		{Name: "a key of 20", Wrong: managed(v21, `platform = "linux"`), Want: dropped, Says: "ami_type",
			Right: managed(v20, `platform = "linux"`)},
		{Name: "a nested key", Wrong: managed(v19, "block_device_mappings = { a = { device_name = \"/dev/xvda\", ebs = { size = 50 } } }"),
			Want: dropped, Says: "volume_size",
			Right: managed(v19, "block_device_mappings = { a = { device_name = \"/dev/xvda\", ebs = {} } }")},
		{Name: "in a group that is off", Wrong: managed(v21, disk, "create = var.a"), Want: dropped,
			Right: strings.Replace(managed(v21, disk, "create = false"), "web =", "other = {}, web =", 1)},
	})
}

func submodule(name, version string, lines ...string) string {
	return fmt.Sprintf("module \"nodes\" {\nsource = \"terraform-aws-modules/eks/aws//modules/%s\"\nversion = %q\n\n%s\n}\n",
		name, version, strings.Join(lines, "\n"))
}

func TestInputsThatAreRefused(t *testing.T) {
	const (
		group, cidr = "eks-managed-node-group", "cluster_service_cidr = module.eks.cluster_service_cidr"
		list        = `taints = [{ key = "a", effect = "NO_SCHEDULE" }]`
		platform    = `platform = "bottlerocket"`
	)

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "an old name", Wrong: with(managed(v21), `cluster_name = "a"`), Want: "error field-unknown:4", Says: "rename it to name",
			Right: with(managed(v20), `cluster_name = "a"`)},
		{Name: "a list of taints", Wrong: managed(v21, list), Want: "error value-invalid:5", Says: "as a map", Right: managed(v20, list)},
		{Name: "platform", Wrong: selfManaged("20.14.0", platform), Want: "error value-invalid:5", Right: selfManaged("20.13.1", platform)},
		{Name: "no CIDR", Wrong: submodule(group, "20.9.0"), Want: "error field-missing:1", Says: "cidr",
			Right: submodule(group, "20.8.2")},
		{Name: "no endpoint", Wrong: submodule("self-managed-node-group", v21, cidr, `cluster_auth_base64 = var.a`),
			Want: "error cluster-incomplete:1", Right: submodule("self-managed-node-group", v21, cidr, "cluster_auth_base64 = var.a",
				"cluster_endpoint = var.b")},
		{Name: "self-managed with no bootstrap", Wrong: submodule("_user_data",
			v19, pre, "is_eks_managed_node_group = false") + managed(v21),
			Want: dropped, Right: submodule("_user_data", v19, pre) + managed(v21)},
		{Name: "in a submodule", Wrong: submodule(group, v21, pre, cidr), Want: dropped, Right: submodule(group, v21, preParts, cidr)},
		{Name: "in the submodule for user data", Wrong: submodule("_user_data", v21, pre) + managed(v21), Want: dropped,
			Right: submodule("_user_data", v21, pre, al2) + managed(v21)},
	})
}

func TestAVersionThatTheModelLacks(t *testing.T) {
	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "no limit", Wrong: managed(">= 19"), Want: "note module-version:3", Says: "for 21", Right: managed(">= 19, < 22")},
		{Name: "old inputs", Wrong: with(managed(""), `cluster_name = "a"`), Want: "note module-version:3", Says: "for 20",
			Right: managed(v20)},
		{Name: "a later major", Wrong: managed("22.0.0"), Want: "warning module-version:3", Says: "up to 21.19", Right: managed("21.19.9")},
		{Name: "a later minor", Wrong: managed("21.20.0"), Want: "note module-version:3", Says: "more keys", Right: managed("~> 21.20")},
		{Name: "too old", Wrong: managed("17.24.0") + submodule("eks-managed-node-group", v19), Want: "warning file-skipped:3",
			Says: "before 18", Right: managed("18.0.0")},
	})
}

func TestTheLastAllowedVersionDecides(t *testing.T) {
	for source, isFrom21 := range map[string]bool{
		`source = "terraform-aws-modules/eks/aws"` + "\n" + `version = ">= 20.0, < 21.0.0"`:                false,
		`source = "terraform-aws-modules/eks/aws"` + "\n" + `version = "<= 21.0.0, != 20.1"`:               true,
		`source = "terraform-aws-modules/eks/aws"` + "\n" + `version = "< 21.1"`:                           true,
		`source = "registry.opentofu.org/terraform-aws-modules/eks/aws"` + "\n" + `version = "~> 20.31.1"`: false,
		`source = "git::https://github.com/terraform-aws-modules/terraform-aws-eks.git?ref=v20.37.2"`:      false,
		`source = "github.com/terraform-aws-modules/terraform-aws-eks?depth=1&ref=v21.1.0"`:                true,
	} {
		whole := "module \"a\" {\n" + source + "\neks_managed_node_groups = { a = { " + pre + " } }\n}"
		findings, _ := expect.Brief(expect.ValidateTerraform(whole))
		expect.Equal(t, source, isFrom21, len(findings) == 1 && strings.Contains(findings[0], "input-dropped"))
	}
}

func TestEachFormatOfTheModulesJoinsTheNode(t *testing.T) {
	for amiType, want := range map[string]userdata.Family{
		al2: userdata.AL2, al2023: userdata.AL2023, bottlerocket: userdata.Bottlerocket, windows: userdata.Windows2022,
	} {
		input := expect.Files{"main.tf": with(selfManaged(v21, amiType), `name = "prod"`)}.LoadTerraform()
		g := input.Groups[0]

		expect.Findings(t, input.Validate(), nil)
		expect.Equal(t, "name", `module.eks.self_managed_node_groups["web"]`, g.Name)
		expect.Equal(t, "family", want, g.Config.Family)

		result, _ := g.Render()
		expect.Equal(t, "cluster", "prod", expect.Inspected(t, result.Base64).Cluster.Name)
	}
}

func TestTheEleventhPartComesThird(t *testing.T) {
	const parts = `cloudinit_pre_nodeadm = [for i in range(11) : { content = "#!/bin/bash\necho ${i}\n" }]`
	result, _ := expect.Files{"main.tf": managed(v21, parts)}.LoadTerraform().Groups[0].Render()

	echoed := regexp.MustCompile(`echo \d+`).FindAllString(result.Text, 4)
	expect.Equal(t, "order", []string{"echo 0", "echo 1", "echo 10", "echo 2"}, echoed)
}
