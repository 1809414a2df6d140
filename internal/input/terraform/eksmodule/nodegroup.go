package eksmodule

import (
	"cmp"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/judge"
)

// templateBlock is how the group refers to its template.
func (b *builder) templateBlock() *attribute.Value {
	block := attribute.NewMap(b.At).
		Set("id", b.TemplateID).
		Set("version", cmp.Or(b.input("launch_template_version"), b.unknown("aws_launch_template.this.default_version")))
	return attribute.NewList(b.At, block)
}

// name is that of the group in AWS, or the start of it.
func (b *builder) name() (key string, name *attribute.Value) {
	name = cmp.Or(b.input("name"), b.constant(b.inputs.Key))
	if isOff(b.input("use_name_prefix")) {
		return "name", name
	}
	return "name_prefix", name
}

func (b *builder) subnets() *attribute.Value {
	return cmp.Or(b.input("subnet_ids"), b.call.Input("subnet_ids"))
}

func (b *builder) nodeGroup() *attribute.Resource {
	attributes := attribute.NewMap(b.At)
	for _, key := range []string{"instance_types", "labels", "update_config", "node_repair_config", "force_update_version", "tags"} {
		attributes.Set(key, b.input(key))
	}

	nameKey, name := b.name()
	sizes := attribute.NewMap(b.At).Set("min_size", b.inputOrDefault("min_size")).Set("max_size", b.inputOrDefault("max_size"))
	attributes.
		Set("node_group_"+nameKey, name).
		Set("cluster_name", b.call.clusterInput("name")).
		Set("node_role_arn", b.input("iam_role_arn")).
		Set("subnet_ids", b.subnets()).
		Set("remote_access", b.input("remote_access")).
		Set("capacity_type", b.inputOrDefault("capacity_type")).
		Set("scaling_config", attribute.NewList(b.At, sizes)).
		Set("taint", b.taints())

	b.setImage(attributes)
	b.setDisk(attributes)
	return &attribute.Resource{Type: "aws_eks_node_group", Address: b.Name, At: b.At, Attributes: attributes}
}

func (b *builder) taints() *attribute.Value {
	taints := b.input("taints")
	if taints.Is(attribute.List) && taints.HasContent() && !b.isBefore(21, 0) {
		b.Findings.Errorf(taints.KeyAt, finding.ValueInvalid, "from version 21 on, the module takes taints only as a map").
			Hint("give each taint a name, as in taints = { gpu = { key = ..., effect = ... } }")
	}
	return asList(taints)
}

func (b *builder) setImage(nodeGroup *attribute.Value) {
	pin, image := b.input("ami_release_version"), b.input("ami_id")
	isPinned := pin.HasContent() && !pin.IsUnknown()

	if image.HasContent() && !judge.MayBeUnset(image) {
		if isPinned {
			b.dropped(pin, "as the group has an ami_id").Hint("remove one of the two")
		}
		return
	}

	switch usesLatest := b.inputOrDefault("use_latest_ami_release_version"); {
	case usesLatest.Text == "true":
		if isPinned {
			b.dropped(pin, "and takes each new release, which replaces the nodes").Hint("set use_latest_ami_release_version = false")
		}
		pin = b.unknown(judge.LatestRelease)
	case isPinned && b.Findings.Unchecked(usesLatest.At, usesLatest.Text):
		pin = new(*pin)
		pin.MayBeNull = true
	}
	nodeGroup.Set("ami_type", b.amiType()).Set("version", b.Version).Set("release_version", pin)
}

func (b *builder) setDisk(nodeGroup *attribute.Value) {
	size := b.input("disk_size")
	if !b.usesTemplate() {
		nodeGroup.Set("disk_size", size)
		return
	}

	nodeGroup.Set("launch_template", b.templateBlock())
	if size != nil && !b.input("use_custom_launch_template").IsUnknown() {
		b.dropped(size, "as the group has a launch template").
			Hint("give the volume_size in block_device_mappings, or set use_custom_launch_template = false")
	}
}

func (b *builder) scalingGroup() *attribute.Resource {
	if platform := b.input("platform"); platform != nil && !platform.IsUnknown() && !b.isBefore(20, 14) {
		b.Findings.Errorf(platform.KeyAt, finding.ValueInvalid,
			"from version 20.14 on, the module refuses platform for self-managed nodes").
			Hint("set ami_type")
	}

	refresh := b.input("instance_refresh")
	if refresh == nil && !b.isBefore(19, 0) {
		refresh = attribute.NewMap(b.At).Set("strategy", b.constant("Rolling"))
	}

	policy, usesPolicy := b.input("mixed_instances_policy"), b.input("use_mixed_instances_policy")
	if policy.HasContent() && !judge.MayBeUnset(policy) && (usesPolicy == nil || isOff(usesPolicy)) {
		b.dropped(policy, "as it is not switched on").Hint("set use_mixed_instances_policy = true")
		policy = nil
	}

	nameKey, name := b.name()
	attributes := attribute.NewMap(b.At).
		Set(nameKey, name).
		Set("vpc_zone_identifier", b.subnets()).
		Set("min_size", b.input("min_size")).
		Set("max_size", b.input("max_size")).
		Set("launch_template", b.templateBlock()).
		Set("mixed_instances_policy", policy).
		Set("instance_refresh", refresh)
	return &attribute.Resource{Type: "aws_autoscaling_group", Address: "aws_autoscaling_group", At: b.At, Attributes: attributes}
}
