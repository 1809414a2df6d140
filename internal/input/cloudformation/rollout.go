package cloudformation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
)

// update is how the update of a stack reaches running nodes.
type update struct{}

// changeKind marks a difference in a resource's own properties.
const changeKind = "cloudformation"

// ShowsUserData is true: what is not known of it is a hole.
func (update) ShowsUserData(*group.Group) bool { return true }

// comparison is of two versions of one group.
type comparison struct {
	before, after *Source
	differences   change.Set
	reasons       change.Reasons
	// isUserDataShown says that the differences already have those in the user data.
	isUserDataShown bool
	// isMoved says that the group is now in another nested stack.
	isMoved bool
}

func (update) Judge(before, after *group.Group, onNode change.Set) change.Outcome {
	c := comparison{differences: onNode.Without(change.Launch), reasons: change.Reasons{}}
	c.before, _ = before.Source().(*Source)
	c.after, _ = after.Source().(*Source)
	c.isUserDataShown = !c.differences.IsEmpty()
	c.isMoved = c.before.first().stack.Path != c.after.first().stack.Path

	c.compareIdentity()
	c.compare(c.before.managed, c.after.managed, effectOnManaged)
	c.compareTemplateIdentity()
	c.compare(c.before.template, c.after.template, c.effectOnTemplate)
	c.compareScaling()

	return c.reasons.Explain(c.differences)
}

// address is the logical ID, after those of the stacks that the resource is nested in.
func (r *resource) address() string { return strings.TrimPrefix(r.stack.Path+"/"+r.ID, "/") }

func (c *comparison) compareIdentity() {
	old, now := c.before.first(), c.after.first()
	if old.address() == now.address() && old.Type == now.Type {
		return
	}

	effect := change.Replaces("CloudFormation makes a new node group, and deletes the old one")
	if c.before.managed == nil && c.after.managed == nil {
		effect = c.effectOfEdit(anotherTemplate)
	}
	c.add(change.Change{Kind: changeKind, Name: "logical ID", Old: new(old.address()), New: new(now.address())}, effect)
}

// compareTemplateIdentity is for a managed group that gets its template through an output, which reads the same for any template.
func (c *comparison) compareTemplateIdentity() {
	old, now := c.before.template, c.after.template
	if old == nil || now == nil || old.address() == now.address() {
		return
	}

	if managed := c.after.managed; managed != nil && managed.stack != now.stack {
		field := change.Change{Kind: changeKind, Name: "launch template", Old: new(old.address()), New: new(now.address())}
		c.add(field, change.MayReplace("the group gets another launch template"))
	}
}

// fieldsOf has each property that is set, under its dotted path. A nil resource has none.
func fieldsOf(r *resource) map[string]string {
	fields := map[string]string{}
	if r == nil {
		return fields
	}

	for path, field := range r.Properties.Fields("") {
		fields[strings.TrimPrefix(path, ".")] = field.Comparable()
	}
	for path, field := range r.UpdatePolicy.Fields("UpdatePolicy") {
		fields[path] = field.Comparable()
	}
	if r.Exists.Hole != "" {
		fields["Condition"] = r.Exists.Hole
	}
	return fields
}

// compare adds each property that differs.
func (c *comparison) compare(before, after *resource, effectOf func(r *resource, path string) change.Effect) {
	r := cmp.Or(after, before)
	for _, field := range change.Between(changeKind, fieldsOf(before), fieldsOf(after)) {
		path := field.Name
		field.Name = strings.TrimSuffix(r.ID+"."+path, ".")

		if path == "Condition" || path == "" { // the second is for properties that are unknown as a whole
			c.add(field, change.MayReplace(field.Name+" depends on a value that udgen does not know"))
			continue
		}

		effect := effectOf(r, path).UnlessUnknown(field)
		if changed := c.changedReferents(field); effect.Verdict == change.Maybe && len(changed) > 0 {
			effect.Reason = field.Name + " refers to " + strings.Join(changed, " and ") + ", which CloudFormation may replace"
		}
		c.add(field, effect)
	}
}

// changedReferents names the resources that a field refers to in both versions, if they have changed in a way that matters.
func (c *comparison) changedReferents(field change.Change) []string {
	old, now := c.before.referents(lo.FromPtr(field.Old)), c.after.referents(lo.FromPtr(field.New))

	var changed []string
	for hole, path := range now {
		isSameReference := func(oldHole string) bool {
			return old[oldHole] == path && text.ShowHoles(oldHole) == text.ShowHoles(hole)
		}
		if old[hole] == "" && slices.ContainsFunc(lo.Keys(old), isSameReference) {
			changed = append(changed, strings.TrimPrefix(path, "/"))
		}
	}

	slices.Sort(changed)
	return slices.Compact(changed)
}

func (c *comparison) add(field change.Change, effect change.Effect) {
	c.reasons.Add(effect.Verdict, effect.Reason)

	if strings.HasSuffix(field.Name, ".UserData") {
		if c.isUserDataShown {
			return
		}
		field.Old, field.New = asBase64(field.Old), asBase64(field.New)
	}

	if looksTheSame(field) {
		if c.isMoved { // so that each reference is to a new resource, as the logical ID already shows
			return
		}
		field.New = new(*field.New + " (may differ)")
	}
	c.differences.Changes = append(c.differences.Changes, field)
}

// looksTheSame is true if only what stands behind the names of unknown values has changed.
func looksTheSame(field change.Change) bool {
	if field.Old == nil || field.New == nil {
		return false
	}
	return text.HasHole(*field.New) && text.ShowHoles(*field.Old) == text.ShowHoles(*field.New)
}

func asBase64(userData *string) *string {
	if userData == nil || text.IsOnlyHoles(*userData) {
		return userData
	}
	return new(change.Base64)
}

func effectOnManaged(_ *resource, path string) change.Effect {
	switch property, _, _ := strings.Cut(path, "."); property {
	case "AmiType", "CapacityType", "ClusterName", "DiskSize", "InstanceTypes", "NodegroupName", "NodeRole", "RemoteAccess", "Subnets":
		return change.Replaces("CloudFormation replaces the node group for a change of " + property)
	case "LaunchTemplate", "ReleaseVersion", "Version":
		return change.Replaces("EKS updates the nodes for a change of " + property)
	case "Labels", "Taints", "ScalingConfig", "Tags", "UpdateConfig", "ForceUpdateEnabled", "NodeRepairConfig", "UpdatePolicy":
		return change.InPlace
	default:
		return change.MayReplace("udgen does not know what a change of " + property + " does")
	}
}

// edit is what becomes of a launch template.
type edit int

const (
	anotherVersion edit = iota
	anotherTemplate
	// otherTags are those of the template itself, and not of its instances.
	otherTags
)

func (c *comparison) effectOnTemplate(_ *resource, path string) change.Effect {
	switch property, _, _ := strings.Cut(path, "."); property {
	case "LaunchTemplateName":
		return c.effectOfEdit(anotherTemplate)
	case "TagSpecifications":
		return c.effectOfEdit(otherTags)
	default:
		return c.effectOfEdit(anotherVersion)
	}
}

// effectOfEdit depends on what uses the template. A new version by itself replaces no node.
func (c *comparison) effectOfEdit(made edit) change.Effect {
	switch {
	case c.after.managed != nil:
		return c.after.managed.following(made)
	case len(c.after.scaling) == 0: // whatever uses it is taken to follow it
		return change.Replaces(change.NewTemplate)
	}

	return change.Strongest(lo.Map(c.after.scaling, func(scaling *resource, _ int) change.Effect {
		return scaling.byUpdatePolicy(scaling.following(made))
	}))
}

// following says whether a change of the template changes what a group is given.
func (r *resource) following(made edit) change.Effect {
	t := r.template
	if t == nil {
		return change.MayReplace("the group now uses a launch template that is not in the input")
	}

	version := r.templateBlock().Get("Version")
	isOwn := func(name string) bool { return version.String() == t.stack.GetAtt(t.Resource, name) }

	switch {
	case t.Type == launchConfiguration:
		return change.Replaces("the launch configuration changes")
	case made == anotherTemplate:
		return change.Replaces("a launch template with another name is a new one")
	case isOwn("LatestVersionNumber") && made == otherTags:
		return change.MayReplace("new tags of the launch template itself may give it a new version")
	case isOwn("LatestVersionNumber"):
		return change.Replaces(change.NewTemplate)
	case !version.HasContent() || isOwn("DefaultVersionNumber"):
		return change.Stays("the group stays on the template's default version, which CloudFormation does not move")
	case text.HasHole(version.Text):
		return change.MayReplace("the launch template changes, and " + version.Text + " decides which version the group gets")
	default:
		return change.Stays("the group stays on version " + version.Text + " of its launch template")
	}
}

// byUpdatePolicy is what becomes of a change that an Auto Scaling group gets.
func (r *resource) byUpdatePolicy(effect change.Effect) change.Effect {
	willReplace := r.UpdatePolicy.Get("AutoScalingReplacingUpdate", "WillReplace")
	rolling := cmp.Or(r.UpdatePolicy.Get("AutoScalingRollingUpdate"), r.UpdatePolicy.Get("AutoScalingInstanceRefresh"))

	switch {
	case effect.Verdict == change.No || willReplace.String() == "true" || (rolling != nil && !rolling.IsUnknown()):
		return effect
	case willReplace.IsUnknown() || rolling.IsUnknown():
		return change.MayReplace("the UpdatePolicy of " + r.ID + " depends on a value that udgen does not know")
	default:
		return change.Stays("the Auto Scaling group has no UpdatePolicy that replaces instances, so only new ones get the change")
	}
}

func (c *comparison) compareScaling() {
	before, after := lo.KeyBy(c.before.scaling, (*resource).address), lo.KeyBy(c.after.scaling, (*resource).address)

	for _, address := range slices.Sorted(slices.Values(lo.UniqKeys(before, after))) {
		switch field := (change.Change{Kind: changeKind, Name: address}); {
		case after[address] == nil:
			field.Old = new("removed")
			c.add(field, c.effectOfLosing(address))
		case before[address] == nil:
			field.New = new("added")
			c.add(field, change.InPlace)
		default:
			c.compare(before[address], after[address], effectOnScaling)
		}
	}
}

// effectOfLosing is for an Auto Scaling group that no longer uses the template.
func (c *comparison) effectOfLosing(address string) change.Effect {
	if slices.Contains(c.after.allScaling, address) {
		return change.MayReplace("the Auto Scaling group " + address + " gets another launch template")
	}
	return change.Replaces("the Auto Scaling group is deleted, and its nodes with it")
}

func effectOnScaling(r *resource, path string) change.Effect {
	property, _, _ := strings.Cut(path, ".")
	if strings.HasPrefix(path, "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification") {
		property = "LaunchTemplate"
	}

	switch property {
	case "AutoScalingGroupName", "InstanceId":
		return change.Replaces("CloudFormation replaces the Auto Scaling group for a change of " + property)
	case "LaunchTemplate", "LaunchConfigurationName", "PlacementGroup", "VPCZoneIdentifier":
		return r.byUpdatePolicy(change.Replaces("the UpdatePolicy replaces instances for a change of " + property))
	case "MixedInstancesPolicy", "AvailabilityZones":
		return r.byUpdatePolicy(change.MayReplace("the UpdatePolicy may replace instances for a change of " + property))
	default:
		return change.InPlace
	}
}
