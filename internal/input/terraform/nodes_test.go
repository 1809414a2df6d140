package terraform_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// cluster is the sample cluster.
func cluster() resource {
	c := sample.Cluster()
	return resource{kind: "aws_eks_cluster", after: fmt.Sprintf(`"name": %q, "version": "1.32", "endpoint": %q, `+
		`"certificate_authority": [{"data": %q}], "kubernetes_network_config": [{"service_ipv4_cidr": %q}]`,
		c.Name, c.Endpoint, c.CertificateAuthority, c.ServiceCIDR)}
}

func launchConfiguration(attribute, value string) resource {
	return resource{kind: "aws_launch_configuration", after: withImage + ", " + strconv.Quote(attribute) + ": " + value}
}

// constant is the source of one resource with one argument.
func constant(address, argument, value string) string {
	return fmt.Sprintf(`"resources": [{"address": %q, "expressions": {%q: {"constant_value": %q}}}]`, address, argument, value)
}

// kubeletFlag is user data that gives kubelet a flag, and leaves the bootstrap to EKS.
func kubeletFlag(flag string) string {
	return sample.Archive("Content-Type: application/node.eks.aws\n\n" + sample.NodeConfig + "spec: {kubelet: {flags: ['" + flag + "']}}")
}

func TestUserData(t *testing.T) {
	right := template(bootstrap, withImage)
	unencoded := resource{kind: "aws_launch_template", after: withImage + `, "user_data": ` + strconv.Quote(bootstrap)}
	hashed := launchConfiguration("user_data", strconv.Quote(strings.Repeat("a1", 20)))
	withEndpoint := func(endpoint string) resource {
		return template(bootstrap+" --apiserver-endpoint "+endpoint+" --b64-cluster-ca "+sample.Cluster().CertificateAuthority, withImage)
	}

	expect.Rules(t, expect.Validate, []rule{
		{Name: "not in base64", Wrong: plan(unencoded), Want: "error encoding", Says: "base64encode()", Right: plan(right)},
		{
			Name:  "not known",
			Wrong: plan(right, resource{kind: "aws_launch_template", name: "other", unknown: `"user_data": true`}),
			Want:  "warning value-unchecked", Says: "aws_launch_template.other: its user data is known only after apply",
			Right: plan(right, resource{kind: "aws_launch_template", name: "other", unknown: `"id": true`}),
		},
		{
			Name:  "not known in a launch configuration",
			Wrong: plan(right, resource{kind: "aws_launch_configuration", unknown: `"user_data_base64": true`}),
			Want:  "warning value-unchecked", Says: "known only after apply",
			Right: plan(launchConfiguration("user_data_base64", inBase64(bootstrap))),
		},
		{
			Name:  "only a hash",
			Wrong: plan(right, hashed), Want: "warning value-unchecked", Says: "use user_data_base64",
			Right: planOfSource(constant("aws_launch_configuration.web", "user_data", bootstrap), hashed),
		},
		{
			Name:  "plain in a launch configuration",
			Wrong: plan(launchConfiguration("user_data", strconv.Quote(bootstrap+" --nosuch"))),
			Want:  "warning bootstrap-arg", Says: "line 2",
			Right: plan(launchConfiguration("user_data", strconv.Quote(bootstrap))),
		},
		{
			Name:  "for another endpoint",
			Wrong: plan(cluster(), withEndpoint("https://old.example.com")), Want: "error cluster-stale", Says: "old.example.com",
			Right: plan(cluster(), withEndpoint(sample.Cluster().Endpoint)),
		},
		{
			Name:  "with no bootstrap for an image of one's own",
			Wrong: plan(managedGroup(usingTemplate), template(sample.Archive(sample.ScriptPart("", plainScript)), withImage)),
			Want:  "error bootstrap-missing", Says: "aws_launch_template.web",
			Right: plan(managedGroup(usingTemplate), template(sample.Archive(sample.ScriptPart("", plainScript)))),
		},
		{
			Name:  "with no bootstrap for an image that is not known yet",
			Wrong: plan(managedGroup(usingTemplate), template(plainScript).withUnknown(`"image_id": true`)),
			Want:  "error bootstrap-missing", Says: "joins the node",
			Right: plan(managedGroup(usingTemplate), template(bootstrap).withUnknown(`"image_id": true`)),
		},
	})
}

func TestSensitiveUserDataIsNotShown(t *testing.T) {
	wrong := template(bootstrap+" hunter2", withImage)

	for mask, isShown := range map[string]bool{"": true, `"user_data": true`: false} {
		findings := expect.Validate(plan(wrong.withSensitive(mask)))

		expect.Findings(t, findings, []string{"warning bootstrap-arg"})
		expect.Equal(t, "shown with the mask "+mask, isShown, strings.Contains(fmt.Sprintf("%#v", findings), "hunter2"))
	}
}

func TestWhichTemplatesAreNodes(t *testing.T) {
	const ofTemplate, tag = "aws_launch_template.web", `"kubernetes.io/cluster/prod"`
	plain := template(plainScript, withImage)
	tagged := template(plainScript, withImage, `"tag_specifications": [{"tags": {`+tag+`: "owned"}}]`)
	scaling := func(key string) resource {
		return resource{kind: "aws_autoscaling_group", after: usingTemplate + `, "tag": [{"key": ` + key + `}]`}
	}

	for content, want := range map[string]string{
		plan(cluster(), plain):                                   "",
		plan(template(bootstrap)):                                ofTemplate,
		plan(template(kubeletFlag("--v=2"))):                     ofTemplate,
		plan(template("[settings.kubernetes]\nmax-pods = 58\n")): ofTemplate,
		plan(cluster(), tagged):                                  ofTemplate,
		plan(tagged):                                             "",
		plan(cluster(), plain, scaling(tag)):                     ofTemplate,
		plan(cluster(), plain, scaling(`"Name"`)):                "",
		plan(managedGroup(usingTemplate), template(bootstrap)):   "aws_eks_node_group.web",
	} {
		expect.Equal(t, content, want, groupsOf(expect.Input(content)))
	}
}

func TestTheImageDecidesTheTarget(t *testing.T) {
	for content, want := range map[string]userdata.Target{
		plan(template(bootstrap, withImage)):                              userdata.SelfManaged,
		plan(template(kubeletFlag("--v=2"))):                              userdata.EKSFragment,
		plan(managedGroup()):                                              userdata.EKSFragment,
		plan(managedGroup(usingTemplate), template(bootstrap, withImage)): userdata.EKSManaged,
	} {
		expect.Equal(t, content, want, expect.Group(t, content).Config.Target)
	}
}

func TestTheAMITypeDecidesTheFamily(t *testing.T) {
	for amiType, want := range map[string]userdata.Family{
		"AL2_x86_64":               userdata.AL2,
		"AL2023_ARM_64_STANDARD":   userdata.AL2023,
		"BOTTLEROCKET_x86_64":      userdata.Bottlerocket,
		"WINDOWS_CORE_2019_x86_64": userdata.Windows2019,
		"WINDOWS_FULL_2022_x86_64": userdata.Windows2022,
		"CUSTOM":                   "",
	} {
		expect.Equal(t, amiType, want, expect.Group(t, plan(managedGroup(`"ami_type": "`+amiType+`"`))).Config.Family)
	}
}

func TestAManagedGroup(t *testing.T) {
	const al2 = `"ami_type": "AL2_x86_64"`
	typeInSource := constant("aws_eks_node_group.web", "ami_type", "AL2_x86_64")
	ownImage := template(bootstrap, withImage)

	expect.Rules(t, expect.Validate, []rule{
		{
			Name:  "whose template is not in the plan",
			Wrong: plan(managedGroup(usingTemplate)), Want: "warning value-unchecked", Says: "which launch template",
			Right: plan(managedGroup(`"launch_template": []`)),
		},
		{
			Name:  "with a type that only EKS has filled in",
			Wrong: planOfSource(typeInSource, managedGroup(usingTemplate, al2), ownImage),
			Want:  "error target-unsupported", Says: "ami_type",
			Right: plan(managedGroup(usingTemplate, al2), ownImage),
		},
		{
			Name:  "with a type and no image",
			Wrong: planOfSource(typeInSource, managedGroup(usingTemplate, al2), ownImage),
			Want:  "error target-unsupported", Says: "image_id",
			Right: planOfSource(typeInSource, managedGroup(usingTemplate, al2), template("")),
		},
		{
			Name:  "with the type CUSTOM",
			Wrong: planOfSource(typeInSource, managedGroup(usingTemplate, al2), ownImage), Want: "error target-unsupported", Says: "CUSTOM",
			Right: planOfSource(typeInSource, managedGroup(usingTemplate, `"ami_type": "CUSTOM"`), ownImage),
		},
	})
}

func TestLabelsAndTaints(t *testing.T) {
	const gpu, spot = `{"key": "gpu", "effect": "NO_SCHEDULE"}`, `{"key": "spot", "effect": "NO_EXECUTE"}`
	tainted := func(taints ...string) resource {
		return managedGroup(usingTemplate, `"taint": [`+strings.Join(taints, ", ")+`]`)
	}
	labelled := func(label string) resource { return managedGroup(usingTemplate, `"labels": {`+label+`}`) }

	empty := template("")
	withLabel, withTaint := template(kubeletFlag("--node-labels=team=ml")), template(kubeletFlag("--register-with-taints=gpu:NoSchedule"))

	expect.Rules(t, expect.Validate, []rule{
		{
			Name:  "a restricted label",
			Wrong: plan(labelled(`"kubernetes.io/role": "a"`), empty), Want: "error label-restricted", Says: "aws_eks_node_group.web",
			Right: plan(labelled(`"example.com/role": "a"`), empty),
		},
		{
			Name:  "a label with two values",
			Wrong: plan(labelled(`"team": "web"`), withLabel), Want: "warning label-conflict", Says: "the label team",
			Right: plan(labelled(`"team": "ml", "tier": "front"`), withLabel),
		},
		{
			Name:  "a label that is not known",
			Wrong: plan(labelled("").withUnknown(`"labels": {"team": true}`), withLabel), Want: "warning value-unchecked", Says: "a label",
			Right: plan(labelled(`"team": "ml"`).withUnknown(`"labels": {"team": false}`), withLabel),
		},
		{
			Name:  "a taint twice",
			Wrong: plan(tainted(gpu, gpu), empty), Want: "error taint-conflict", Says: "gpu:NoSchedule twice",
			Right: plan(tainted(gpu, `{"key": "gpu", "effect": "PREFER_NO_SCHEDULE"}`), empty),
		},
		{
			Name:  "two lists of taints",
			Wrong: plan(tainted(gpu, spot), withTaint), Want: "warning setting-hidden", Says: "one list of taints",
			Right: plan(tainted(gpu), withTaint),
		},
		{
			Name:  "two lists, unless the template has its own image",
			Wrong: plan(tainted(spot), withTaint), Want: "warning setting-hidden", Says: "in both places",
			Right: plan(tainted(spot), template(bootstrap+" --kubelet-extra-args --register-with-taints=gpu:NoSchedule", withImage)),
		},
		{
			Name:  "taints that are not known",
			Wrong: plan(tainted(gpu, gpu).withUnknown(`"taint": [{"key": true}, {"key": true}]`), withTaint),
			Want:  "warning value-unchecked", Says: "known only after apply",
			Right: plan(tainted(), withTaint),
		},
	})

	t.Run("of both places", func(t *testing.T) {
		labels := expect.Group(t, plan(labelled(`"a": "b"`), withLabel)).Config.Labels
		expect.Equal(t, "labels", map[string]string{"team": "ml", "a": "b"}, labels)

		taints := expect.Group(t, plan(tainted(spot), withTaint)).Config.Taints
		expect.Equal(t, "taints", sample.Taints("gpu:NoSchedule", "spot:NoExecute"), taints)
	})

	t.Run("an unknown value hides no other fault", func(t *testing.T) {
		findings := expect.Validate(plan(labelled(`"a b": "c"`).withUnknown(`"labels": {"team": true}`), empty))
		expect.Findings(t, findings, []string{"warning value-unchecked", "error label-invalid"})
	})
}

func TestAllThatANewGroupHasIsTheUsers(t *testing.T) {
	existing := managedGroup(usingTemplate, `"disk_size": 50`)
	created := existing
	created.actions = `"create"`

	expect.Rules(t, expect.Validate, []rule{
		{Name: "a disk", Wrong: plan(created, template("")), Want: "error launch-invalid", Right: plan(existing, template(""))},
	})
}

func TestAnAutoScalingGroupFindsItsTemplateByName(t *testing.T) {
	scaling := resource{kind: "aws_autoscaling_group", after: `"launch_template": [{"id": "unknown", "name": "web"}]`}
	g := expect.Group(t, plan(scaling, template(bootstrap, `"name": "web"`)))

	expect.Equal(t, "target", userdata.SelfManaged, g.Config.Target)
}

func TestTheReleaseInAPlan(t *testing.T) {
	const of133, of134 = "1.33.5-20251023", "1.34.1-20251023"
	on134 := func(actions, before, after string) resource {
		r := managedGroup(`"version": "1.34"`, `"release_version": `+strconv.Quote(after))
		r.actions, r.before = strconv.Quote(actions), `"release_version": `+strconv.Quote(before)
		return r
	}
	inSource := constant("aws_eks_node_group.web", "release_version", of133)

	expect.Rules(t, expect.Validate, []rule{
		{
			Name: "of a new group", Want: "error image-mismatch",
			Wrong: plan(on134("create", "", of133)), Right: plan(on134("create", "", of134)),
		},
		{
			Name: "that the apply changes", Want: "error image-mismatch",
			Wrong: plan(on134("update", "1.33.4-20250920", of133)), Right: plan(on134("update", of133, of134)),
		},
		{
			Name: "that stays, and so may be what EKS filled in", Want: "error image-mismatch",
			Wrong: planOfSource(inSource, on134("update", of133, of133)), Right: plan(on134("update", of133, of133)),
		},
	})
}
