package cloudformation

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/attribute"
)

// catalog has launch templates and launch configurations by each value that names them.
type catalog map[catalogKey][]*resource

type catalogKey struct{ resourceType, name string }

func (c catalog) add(name string, t *resource) {
	key := catalogKey{resourceType: t.Type, name: name}
	if name != "" && !slices.Contains(c[key], t) {
		c[key] = append(c[key], t)
	}
}

// link gives a group the template that it names. Of several with one name, only that in the group's own stack is sure.
func (c catalog) link(user *resource) {
	for _, key := range user.templateKeys() {
		candidates := c[key]
		if len(candidates) > 1 {
			candidates = lo.Filter(candidates, func(t *resource, _ int) bool { return t.stack == user.stack })
		}

		if len(candidates) == 1 {
			user.template = candidates[0]
			user.template.isManaged = user.template.isManaged || user.Type == nodegroup
			return
		}
	}
}

// templateKeys are the values that may name the resource's template.
func (r *resource) templateKeys() []catalogKey {
	var keys []catalogKey
	for _, property := range []string{"Id", "Name", "LaunchTemplateId", "LaunchTemplateName"} {
		keys = append(keys, catalogKey{resourceType: launchTemplate, name: r.templateBlock().Get(property).String()})
	}
	return append(keys, catalogKey{resourceType: launchConfiguration, name: r.Properties.Get("LaunchConfigurationName").String()})
}

// templateReference is the property that names the resource's template, or nil.
func (r *resource) templateReference() *attribute.Value {
	if block := r.templateBlock(); block.HasContent() {
		return block
	}
	return cmp.Or(r.Properties.Get("LaunchConfigurationName"), r.Properties.Get("InstanceId"))
}

// catalog also has a template under each output that passes it on, to a parent stack or as an export.
func (rd *reader) catalog() (inStacks, exported catalog) {
	inStacks, exported = catalog{}, catalog{}
	for _, t := range rd.of(launchTemplate, launchConfiguration) {
		given := cmp.Or(t.Properties.Get("LaunchTemplateName"), t.Properties.Get("LaunchConfigurationName"))
		for _, name := range []string{t.stack.Ref(t.Resource), t.stack.GetAtt(t.Resource, "LaunchTemplateId"), given.String()} {
			inStacks.add(name, t)
		}
	}
	if len(inStacks) == 0 {
		return inStacks, exported
	}

	for _, s := range slices.Backward(rd.stacks) { // a stack may pass on the outputs of those nested in it
		for _, output := range s.Outputs() {
			for _, t := range inStacks.named(output.Value) {
				exported.add(output.Imported, t)
				if s.call != nil {
					inStacks.add(s.call.stack.GetAtt(s.call.Resource, "Outputs."+output.Name), t)
				}
			}
		}
	}
	return inStacks, exported
}

func (c catalog) named(name string) []*resource {
	templates := c[catalogKey{resourceType: launchTemplate, name: name}]
	return slices.Concat(templates, c[catalogKey{resourceType: launchConfiguration, name: name}])
}

func (rd *reader) linkTemplates() {
	inStacks, exported := rd.catalog()
	rd.exported = exported

	for _, user := range rd.of(nodegroup, autoScalingGroup) {
		inStacks.link(user)
	}
}

// linkImports gives a managed group the launch template that it imports, if just one stack of the run exports that.
func linkImports(readers []*reader) {
	readers = lo.Filter(readers, func(rd *reader, _ int) bool { return rd.Refusal == nil })

	exported := catalog{}
	for _, rd := range readers {
		for key, templates := range rd.exported {
			exported[key] = append(exported[key], templates...)
		}
	}

	for _, rd := range readers {
		for _, managed := range rd.of(nodegroup) {
			if managed.template == nil {
				exported.link(managed)
			}
		}
	}
}
