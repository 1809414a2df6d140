package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/text"
)

// apply is how Terraform's changes reach running nodes.
type apply struct{}

// ShowsUserData is false for a plan that does not know it, or hides it.
func (apply) ShowsUserData(g *group.Group) bool {
	s := SourceOf(g)
	userData := s.template.data().Get("user_data")
	isHidden := userData.IsUnknown() || (userData != nil && userData.IsSensitive)
	return !s.isPlanned || !isHidden
}

// comparison is of two versions of one group.
type comparison struct {
	before, after *Source
	differences   change.Set
	reasons       change.Reasons
	// isUserDataShown says that the differences already have those in the user data.
	isUserDataShown bool
}

func (a apply) Judge(before, after *group.Group, onNode change.Set) change.Outcome {
	c := comparison{before: SourceOf(before), after: SourceOf(after), differences: onNode.Without(change.Launch), reasons: change.Reasons{}}
	c.isUserDataShown = a.ShowsUserData(before) && a.ShowsUserData(after) && !c.differences.IsEmpty()

	if before.Name != after.Name {
		c.add(change.Change{Kind: "terraform", Name: "address", Old: &before.Name, New: &after.Name},
			change.MayReplace("Terraform makes the group again under its new address, unless a moved block names it"))
	}

	c.compare(c.before.managed, c.after.managed, c.effectOnManaged)
	c.compare(c.before.template, c.after.template, c.effectOnTemplate)
	c.compareScaling()
	c.compareOtherInputs()

	return c.reasons.Explain(c.differences)
}

var withoutRefresh = change.Stays("the Auto Scaling group has no instance_refresh, so only new instances get the change")

// compare adds each field that differs. effectOf gets its path below the resource, which is "" for the resource itself.
func (c *comparison) compare(before, after *resource, effectOf func(r *resource, path string) change.Effect) {
	r := cmp.Or(after, before)
	for _, field := range change.Between("terraform", c.before.fieldsOf(before), c.after.fieldsOf(after)) {
		path := strings.TrimPrefix(strings.TrimPrefix(field.Name, r.label()), ".")

		switch {
		case path == "" && r.isForgotten:
			c.add(field, change.Stays("Terraform forgets "+r.Address+", and leaves it as it is"))
		case isBelowAny(path, r.Unchanging):
			c.add(field, change.Stays("ignore_changes keeps Terraform from applying it"))
		default:
			c.add(field, unlessUnknown(effectOf(r, path), field))
		}
	}
}

func isBelowAny(path string, parents []string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool {
		return parent == attribute.All || path == parent || strings.HasPrefix(path, parent+".")
	})
}

// unlessUnknown takes back a yes for a field whose value may turn out to be the same.
func unlessUnknown(e change.Effect, field change.Change) change.Effect {
	if e.Verdict == change.Yes && lo.FromPtr(field.New) == AfterApply {
		return change.MayReplace(field.Name + " is known only after apply")
	}
	return e.UnlessUnknown(field)
}

func (c *comparison) add(field change.Change, e change.Effect) {
	c.reasons.Add(e.Verdict, e.Reason)
	if !isUserDataField(field.Name) || !c.isUserDataShown {
		c.differences.Changes = append(c.differences.Changes, withoutHidden(field))
	}
}

func replacement(r *resource, reason string) change.Effect {
	if len(r.replacedFor) > 0 {
		reason += " (Terraform replaces it for " + strings.Join(r.replacedFor, " and ") + ")"
	}
	return change.Replaces(reason)
}

// effectOnManaged takes any attribute that is not known to change in place for one that replaces nodes.
func (c *comparison) effectOnManaged(r *resource, path string) change.Effect {
	changesInPlace := []string{
		"labels", "taint", "scaling_config", "update_config", "tags", "force_update_version", "node_repair_config", "timeouts",
	}
	if isBelowAny(path, changesInPlace) {
		return change.InPlace
	}
	return replacement(r, "EKS replaces them for this change of the node group")
}

// effectOnTemplate depends on what uses the template. A new version by itself replaces no node.
func (c *comparison) effectOnTemplate(_ *resource, path string) change.Effect {
	if isBelowAny(path, []string{"tags", "update_default_version"}) {
		return change.InPlace
	}
	if c.after.managed != nil {
		return c.following(c.after.managed, path)
	}
	if len(c.after.scaling) == 0 { // whatever uses it is taken to follow it
		return change.Replaces(change.NewTemplate)
	}

	effects := lo.Map(c.after.scaling, func(scaling *resource, _ int) change.Effect {
		if !scaling.Get("instance_refresh").HasContent() {
			return withoutRefresh
		}
		return c.following(scaling, path)
	})

	return change.Strongest(effects)
}

// following says whether a change of the template moves the version that a group is given.
func (c *comparison) following(user *resource, path string) change.Effect {
	_, block := user.templateReference()
	version := text.ShowHoles(block.Get("version").String())
	if version == "" && user.Type == autoScalingGroup && block != nil {
		version = "$Default"
	}

	// A version that the template gives is a hole, which is named after that attribute of it.
	movesDefault := c.after.template.data().Get("update_default_version").String() == "true" || path == "default_version"
	isDefault := strings.HasSuffix(version, ".default_version}") || version == "$Default"

	switch {
	case path == "name" || path == "name_prefix":
		return change.Replaces("a launch template with another name is a new one")
	case user.Type == autoScalingGroup && (version == "$Latest" || version == "$Default"):
		return change.Stays("with the version " + version + ", the Auto Scaling group starts no instance refresh")
	case isDefault && !movesDefault:
		return change.Stays("the group stays on the template's default version, which nothing moves")
	case block.Get("version").Int() != nil:
		return change.Stays("the group stays on version " + version + " of its launch template")
	case block.Get("version").IsUnknown() && !c.after.isPlanned && !strings.HasSuffix(version, "_version}"):
		return change.MayReplace("the launch template changes, and " + version + " decides which version the group gets")
	default:
		return change.Replaces(change.NewTemplate)
	}
}

func (c *comparison) compareScaling() {
	byAddress := func(r *resource) string { return r.Address }
	before, after := lo.KeyBy(c.before.scaling, byAddress), lo.KeyBy(c.after.scaling, byAddress)

	for _, address := range slices.Sorted(slices.Values(lo.UniqKeys(before, after))) {
		switch field := (change.Change{Kind: "terraform", Name: address}); {
		case after[address] == nil:
			field.Old = new("removed")
			c.add(field, change.Replaces("the Auto Scaling group is destroyed, and its nodes with it"))
		case before[address] == nil:
			field.New = new("added")
			c.add(field, change.InPlace)
		default:
			c.compare(before[address], after[address], effectOnScaling)
		}
	}
}

func effectOnScaling(r *resource, path string) change.Effect {
	triggers := []string{"launch_template", "launch_configuration", "mixed_instances_policy"}
	for _, trigger := range r.Get("instance_refresh", "triggers").Items() {
		triggers = append(triggers, trigger.Text)
	}

	switch {
	case path == "" || path == "name" || path == "name_prefix":
		return replacement(r, "the Auto Scaling group is made again")
	case !isBelowAny(path, triggers):
		return change.InPlace
	case r.Get("instance_refresh").HasContent():
		return change.Replaces("the Auto Scaling group starts an instance refresh")
	default:
		return withoutRefresh
	}
}

func (c *comparison) compareOtherInputs() {
	inputsOf := func(s *Source) map[string]string {
		fields := map[string]string{}
		if s.module != nil {
			flatten("module", s.module.OtherInputs, fields)
		}
		return fields
	}

	for _, field := range change.Between("terraform", inputsOf(c.before), inputsOf(c.after)) {
		input, _, _ := strings.Cut(strings.TrimPrefix(field.Name, "module."), ".")
		if eksmodule.ChangesInPlace(input) {
			c.add(field, change.InPlace)
		} else {
			c.add(field, change.MayReplace("udgen does not know what the module makes of a change to "+input))
		}
	}
}

func isUserDataField(field string) bool {
	return strings.HasSuffix(field, ".user_data") || strings.HasSuffix(field, ".user_data_base64")
}

// withoutHidden leaves out user data, which is base64, and both values if either is sensitive.
func withoutHidden(field change.Change) change.Change {
	var shown string
	switch {
	case strings.Contains(lo.FromPtr(field.Old)+lo.FromPtr(field.New), Sensitive):
		shown = Sensitive
	case isUserDataField(field.Name):
		shown = change.Base64
	default:
		return field
	}

	hide := func(value *string) *string {
		if value == nil || *value == AfterApply {
			return value
		}
		return &shown
	}
	field.Old, field.New = hide(field.Old), hide(field.New)
	return field
}
