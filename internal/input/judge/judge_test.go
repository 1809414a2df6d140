package judge_test

import (
	"fmt"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

type rule = expect.Rule[string]

// nodeGroup has its lines from line 2 on.
func nodeGroup(lines ...string) string {
	return "resource \"aws_eks_node_group\" \"web\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func template(lines ...string) string {
	return "resource \"aws_launch_template\" \"web\" {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// onTemplate is a template, with its lines from line 2 on, and a group of some type that uses it.
func onTemplate(amiType string, lines ...string) string {
	return template(lines...) + nodeGroup(usesTemplate, amiType)
}

func taint(key, value, effect string) string {
	return fmt.Sprintf("taint {\nkey = %q\nvalue = %q\neffect = %q\n}", key, value, effect)
}

func userData(content string) string { return fmt.Sprintf("user_data = base64encode(%q)", content) }

func archive(mediaType, body string) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: " + mediaType + "\n\n" + body + "\n--B--\n"
}

func kubeletFlag(flag string) string {
	return userData(archive("application/node.eks.aws",
		"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {flags: ['"+flag+"']}}"))
}

const (
	usesTemplate = "launch_template { id = aws_launch_template.web.id }"
	image        = `image_id = "ami-1"`
	al2          = `ami_type = "AL2_x86_64"`
	al2023       = `ami_type = "AL2023_x86_64_STANDARD"`
	custom       = `ami_type = "CUSTOM"`
	bottlerocket = `ami_type = "BOTTLEROCKET_x86_64"`
)

var bootstrap = userData("#!/bin/bash\n/etc/eks/bootstrap.sh prod\n")

func TestLabelsAndTaints(t *testing.T) {
	taints := func(count int) string {
		return nodeGroup(fmt.Sprintf("dynamic \"taint\" {\nfor_each = range(%d)\ncontent {\nkey = \"k${taint.key}\"\n"+
			"effect = \"NO_EXECUTE\"\n}\n}", count))
	}
	keyOf := func(length int) string { return "example.com/" + strings.Repeat("k", length-len("example.com/")) }
	const effect = "NO_SCHEDULE"

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "a label's key", Wrong: nodeGroup("labels = {", `"kubernetes.io/role" = local.a`, "}") + `locals { a = "b" }`,
			Want: "error label-restricted:3", Right: nodeGroup("labels = {", `"example.com/role" = var.a`, "}")},
		{Name: "a label's value", Wrong: nodeGroup("labels = { a = local.a }") + `locals { a = "b/c" }`, Want: "error label-invalid:4",
			Right: nodeGroup("labels = { a = null }")},
		{Name: "beside labels that are not known", Wrong: nodeGroup(`labels = merge({ a = "b c" }, var.a)`), Want: "error label-invalid:2",
			Right: nodeGroup(`labels = merge({ a = "b" }, var.a)`)},
		{Name: "labels that are not known", Wrong: nodeGroup("labels = var.a"), Want: "note value-unchecked:2", Says: "--var a=",
			Right: nodeGroup("subnet_ids = var.a")},
		{Name: "a label with two values",
			Wrong: nodeGroup(`labels = { a = "b" }`, usesTemplate) + template(kubeletFlag("--node-labels=a=c")),
			Want:  "warning label-conflict:2",
			Right: nodeGroup(`labels = { a = var.a }`, usesTemplate) + template(kubeletFlag("--node-labels=a=c"))},

		{Name: "a taint's value", Wrong: nodeGroup(taint("a", "b c", effect)), Want: "error taint-invalid:4",
			Right: nodeGroup(taint("a", "", effect))},
		{Name: "Kubernetes' spelling", Wrong: nodeGroup(taint("a", "", "NoSchedule")), Want: "error taint-invalid:5", Says: effect,
			Right: nodeGroup(taint("a", "", "${var.effect}"))},
		{Name: "a long key", Wrong: nodeGroup(taint(keyOf(64), "", effect)), Want: "error taint-invalid:3", Says: "63",
			Right: nodeGroup(taint(keyOf(63), "", effect))},
		{Name: "too many", Wrong: taints(51), Want: "error taint-invalid:2", Says: "at most 50", Right: taints(50)},
		{Name: "twice", Wrong: nodeGroup(taint("a", "b", effect), taint("a", "c", effect)), Want: "error taint-conflict:8",
			Right: nodeGroup(taint("a", "b", effect), taint("a", "b", "NO_EXECUTE"))},
		{Name: "Karpenter's", Wrong: nodeGroup(taint("karpenter.sh/unregistered", "", "NO_EXECUTE")), Want: "error taint-reserved:3",
			Right: nodeGroup(taint("karpenter.sh/controller", "", "NO_EXECUTE"))},
		{Name: "nearly an agent's", Wrong: nodeGroup(taint("node.cilium.io/agent-notready", "", effect)), Want: "warning startup-taint:3",
			Right: nodeGroup(taint("node.cilium.io/agent-not-ready", "", effect))},
		{Name: "taints that are not known", Wrong: nodeGroup("dynamic \"taint\" {\nfor_each = var.a\ncontent {}\n}"),
			Want: "note value-unchecked:3", Right: nodeGroup("dynamic \"taint\" {\nfor_each = []\ncontent {}\n}")},
	})
}

func TestUserData(t *testing.T) {
	noShebang := userData(archive("text/x-shellscript", "date"))
	gzipped := strings.Replace(kubeletFlag("--v=2"), "base64encode", "base64gzip", 1)
	withDetails := func(flag string) string {
		return userData("#!/bin/bash\n/etc/eks/bootstrap.sh ${var.name} --apiserver-endpoint ${var.url} --b64-cluster-ca ${var.ca} " +
			"--service-ipv4-cidr ${var.cidr} --kubelet-extra-args " + flag + "\n")
	}

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "no base64", Wrong: template(image, strings.Replace(bootstrap, "base64encode", "tostring", 1)), Want: "error encoding:3",
			Right: template(image, bootstrap)},
		{Name: "gzip", Wrong: onTemplate(al2023, gzipped), Want: "warning target-unsupported:2", Says: "gzip = false",
			Right: template(image, strings.Replace(bootstrap, "base64encode", "base64gzip", 1))},
		{Name: "no #! on AL2023", Wrong: onTemplate(al2023, noShebang), Want: "error shebang-missing:2",
			Right: onTemplate(al2023, userData(archive("text/x-shellscript", "#!/bin/bash")))},
		{Name: "no #! on AL2", Wrong: onTemplate(al2, noShebang), Want: "warning shebang-missing:2",
			Right: onTemplate(al2, `user_data = ""`)},
		{Name: "details are never known", Wrong: template(image, withDetails("--max-pods=${var.pods}")), Want: "note value-unchecked:3",
			Says: "var.pods", Right: template(image, withDetails("--max-pods=58"))},
		{Name: "another cluster", Wrong: template(image, bootstrap) + nodeGroup(usesTemplate, `cluster_name = "dev"`) +
			`resource "aws_eks_cluster" "a" { name = "dev" }`, Want: "error cluster-stale:3", Says: `"dev"`,
			Right: template(image, bootstrap) + `resource "aws_eks_cluster" "a" { name = "dev" }`},
	})
}

func TestTheImageAndTheVersion(t *testing.T) {
	cluster := func(version string) string {
		return "resource \"aws_eks_cluster\" \"a\" {\nname = \"prod\"\nversion = " + version + "\n}\n"
	}
	const inCluster = "cluster_name = aws_eks_cluster.a.name"

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "no such type", Wrong: nodeGroup(`ami_type = "AL2023_x86_64"`), Want: "warning launch-invalid:2", Says: "AL2023_x86_64_",
			Right: nodeGroup(al2023)},
		{Name: "lower case", Wrong: nodeGroup(`capacity_type = "spot"`), Want: "error launch-invalid:2", Says: `"SPOT"`,
			Right: nodeGroup(`capacity_type = "SPOT"`)},
		{Name: "a type that is not known", Wrong: nodeGroup("ami_type = var.a"), Want: "note value-unchecked:2", Says: "--var a=",
			Right: nodeGroup(al2023)},
		{Name: "CUSTOM with no template", Wrong: nodeGroup(custom), Want: "error launch-invalid:2", Says: "image_id",
			Right: nodeGroup(custom, `launch_template { id = "lt-1" }`)},
		{Name: "CUSTOM with no image", Wrong: nodeGroup(custom, usesTemplate) + template(), Want: "warning launch-invalid:2",
			Right: onTemplate(custom, image, bootstrap)},
		{Name: "a version as a number", Wrong: nodeGroup("version = 1.30"), Want: "error launch-invalid:2", Says: "1.30",
			Right: nodeGroup(`version = "1.30"`)},
		{Name: "the cluster's, before EKS", Wrong: cluster(`"1.9"`) + nodeGroup(inCluster), Want: "error launch-invalid:3",
			Right: cluster(`"1.10"`) + nodeGroup(inCluster)},
		{Name: "AL2 too late", Wrong: nodeGroup(al2, `version = "1.33"`), Want: "error family-unsupported:2",
			Right: nodeGroup(al2, `version = "1.32"`)},
		{Name: "in the cluster's version", Wrong: nodeGroup(al2, inCluster) + cluster(`"1.33"`), Want: "error family-unsupported:2",
			Right: nodeGroup(al2, inCluster, `version = "1.32"`) + cluster(`"1.33"`)},
		{Name: "a version that is not known", Wrong: cluster("var.a") + nodeGroup(al2, inCluster), Want: "note value-unchecked:3",
			Right: cluster(`"1.32"`) + nodeGroup(al2, inCluster)},
	})

	for source, want := range map[string]userdata.Family{
		nodeGroup(`version = "1.29"`): userdata.AL2,
		nodeGroup(`version = "1.30"`): userdata.AL2023,
		nodeGroup():                   userdata.AL2023,
	} {
		expect.Equal(t, source, want, expect.Files{"main.tf": source}.LoadTerraform().Groups[0].Config.Family)
	}
}

func TestLaunchFields(t *testing.T) {
	disk := func(device string, ebs ...string) string {
		return fmt.Sprintf("block_device_mappings {\ndevice_name = %q\nebs {\n%s\n}\n}", device, strings.Join(ebs, "\n"))
	}
	const root, io1 = "/dev/xvda", `volume_type = "io1"`

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "the wrong disk", Wrong: onTemplate(bottlerocket, disk(root, "volume_size = 200")), Want: "warning disk-unused:3",
			Says: "volume_size on /dev/xvdb", Right: onTemplate(bottlerocket, disk("/dev/xvdb", "volume_size = 200"))},
		{Name: "a key", Wrong: onTemplate(al2023, disk(root, `kms_key_id = "a"`)), Want: "error launch-invalid:5", Says: "encrypted = true",
			Right: onTemplate(al2023, disk(root, `kms_key_id = "a"`, "encrypted = var.a"))},
		{Name: "a key that may be unset", Wrong: onTemplate(al2023, disk(root, `kms_key_id = "a"`, "encrypted = false")),
			Want: "error launch-invalid:5", Right: onTemplate(al2023, disk(root, "kms_key_id = var.a"))},
		{Name: "IOPS", Wrong: onTemplate(al2023, disk(root, io1)), Want: "error launch-invalid:4", Says: "needs iops",
			Right: onTemplate(al2023, disk(root, io1, "iops = var.a"))},
		{Name: "hops", Wrong: onTemplate(al2023, "metadata_options { http_put_response_hop_limit = 65 }"), Want: "error launch-invalid:2",
			Says:  "metadata_options.http_put_response_hop_limit",
			Right: onTemplate(al2023, "metadata_options { http_put_response_hop_limit = 64 }")},
	})
}

func TestWhatEKSRefusesBesideATemplate(t *testing.T) {
	beside := func(line string, ofTemplate ...string) string {
		return nodeGroup(line, usesTemplate) + template(ofTemplate...)
	}
	const refused, types = "error launch-invalid:2", `instance_types = ["m6i.large"]`

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "a type", Wrong: beside(al2, image, bootstrap), Want: "error target-unsupported:2", Says: "CUSTOM",
			Right: beside(al2, "image_id = var.a")},
		{Name: "a disk", Wrong: beside("disk_size = 50"), Want: refused, Says: "disk_size", Right: beside("disk_size = var.a")},
		{Name: "SSH", Wrong: beside(`remote_access { ec2_ssh_key = "a" }`), Want: refused,
			Right: nodeGroup(`remote_access { ec2_ssh_key = "a" }`)},
		{Name: "a version", Wrong: beside(`version = "1.32"`, image, bootstrap), Want: refused, Says: "image_id",
			Right: beside(`version = "1.32"`)},
		{Name: "two types", Wrong: beside(types, `instance_type = "m5.large"`), Want: refused,
			Right: beside(types, "instance_type = var.a")},
		{Name: "a profile", Wrong: onTemplate(al2023, `iam_instance_profile { name = "a" }`), Want: refused, Says: "node_role_arn",
			Right: template(`iam_instance_profile { name = "a" }`, image, bootstrap)},
	})
}

func TestTheChoicesAreThoseOfTheSDK(t *testing.T) {
	expect.Equal(t, "AMI types", fmt.Sprint(ekstypes.AMITypes("").Values()), fmt.Sprint(judge.AMITypes))
	expect.Equal(t, "capacity types", fmt.Sprint(ekstypes.CapacityTypes("").Values()), fmt.Sprint(judge.CapacityTypes))
}
