package fakeaws

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

type template struct {
	id, name       string
	tags           map[string]string
	versions       []Call
	defaultVersion int
}

// Tags reads the tags that a list of tag specifications gives to a type of resource.
func (c Call) Tags(list, resource string) map[string]string {
	tags := map[string]string{}
	for _, specification := range c.items(list, "ResourceType") {
		if c.Get(specification+".ResourceType") != resource {
			continue
		}

		for _, tag := range c.items(specification+".Tag", "Key") {
			tags[c.Get(tag+".Key")] = c.Get(tag + ".Value")
		}
	}
	return tags
}

// tagFields are those by which a filter finds udgen's tags.
func tagFields(tags map[string]string) map[string]string {
	fields := lo.MapKeys(tags, func(_, key string) string { return "tag:" + key })
	if lo.HasKey(tags, "udgen/cluster") {
		fields["tag-key"] = "udgen/cluster"
	}
	return fields
}

func tagSet(tags map[string]string) string {
	var items []string
	for key, value := range tags {
		items = append(items, wrap("item", element("key", key), element("value", value)))
	}
	return wrap("tagSet", items...)
}

// echo turns the request's fields below prefix into the XML of a reply.
func echo(values url.Values, prefix string) string {
	steps := map[string]bool{}
	for key := range values {
		if rest, below := strings.CutPrefix(key, prefix+"."); below {
			step, _, _ := strings.Cut(rest, ".")
			steps[step] = true
		}
	}

	xml := html.EscapeString(values.Get(prefix))
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		name := step
		if _, err := strconv.Atoi(step); err == nil {
			name = "item"
		} else if echo(values, prefix+"."+step+".1") != "" {
			name += "Set"
		}
		xml += wrap(name, echo(values, prefix+"."+step))
	}
	return xml
}

// AddForeignTemplate adds a template that has no tags.
func (s *Server) AddForeignTemplate(name string) {
	s.once(Call{Action: "CreateLaunchTemplate", Values: url.Values{"LaunchTemplateName": {name}}})
}

// Versions counts the versions of each template.
func (s *Server) Versions() map[string]int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	counts := map[string]int{}
	for _, t := range s.templates {
		counts[t.name] = len(t.versions)
	}
	return counts
}

func (t *template) xml() string {
	return element("launchTemplateId", t.id) + element("launchTemplateName", t.name) + element("defaultVersionNumber", t.defaultVersion) +
		element("latestVersionNumber", len(t.versions)) + tagSet(t.tags)
}

func (t *template) versionXML(number int) string {
	version := t.versions[number-1]
	return element("versionNumber", number) + element("versionDescription", version.Get("VersionDescription")) +
		wrap("launchTemplateData", echo(version.Values, "LaunchTemplateData"))
}

func (s *Server) createTemplate(call Call) Reply {
	name := call.Get("LaunchTemplateName")
	if slices.ContainsFunc(s.templates, func(t *template) bool { return t.name == name }) {
		return Failure(http.StatusBadRequest, "InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
	}

	t := &template{
		id:             fmt.Sprintf("lt-%017x", len(s.tokens)+len(s.templates)+1),
		name:           name,
		tags:           call.Tags("TagSpecification", "launch-template"),
		versions:       []Call{call},
		defaultVersion: 1,
	}
	s.templates = append(s.templates, t)
	return success(wrap("launchTemplate", t.xml()))
}

func (s *Server) describeTemplates(call Call) Reply {
	if !call.Has("Filter.1.Name") {
		return s.onTemplate(call)
	}

	items := lo.FilterMap(s.templates, func(t *template, _ int) (string, bool) { return t.xml(), matches(call, tagFields(t.tags)) })
	return s.page(call, "launchTemplates", items)
}

// templateNamedIn knows the fields in which each action names a template and a version.
func templateNamedIn(call Call) (nameOrID, version string) {
	const inFleet = "LaunchTemplateConfigs.1.LaunchTemplateSpecification."
	id := cmp.Or(call.Get("LaunchTemplateId"), call.Get("LaunchTemplateId.1"), call.Get(inFleet+"LaunchTemplateId"))
	name := cmp.Or(call.Get("LaunchTemplateName"), call.Get("LaunchTemplateName.1"))
	version = cmp.Or(call.Get("LaunchTemplateVersion.1"), call.Get("SetDefaultVersion"), call.Get(inFleet+"Version"), "$Latest")
	return cmp.Or(id, name), version
}

func (t *template) numberOf(version string) (number int, exists bool) {
	switch version {
	case "$Latest":
		return len(t.versions), true
	case "$Default":
		return t.defaultVersion, true
	}

	number, _ = strconv.Atoi(version)
	return number, number >= 1 && number <= len(t.versions)
}

// onTemplate carries out the actions that need a template to exist.
func (s *Server) onTemplate(call Call) Reply {
	wanted, version := templateNamedIn(call)
	t, i, exists := lo.FindIndexOf(s.templates, func(t *template) bool { return t.id == wanted || t.name == wanted })
	if !exists {
		return Failure(http.StatusBadRequest, "InvalidLaunchTemplateName.NotFoundException", "There is no launch template "+wanted)
	}

	number, exists := t.numberOf(version)
	if !exists {
		return Failure(http.StatusBadRequest, "InvalidLaunchTemplateId.VersionNotFound", "There is no version "+version)
	}

	switch call.Action {
	case "DescribeLaunchTemplates":
		return s.page(call, "launchTemplates", []string{t.xml()})
	case "DescribeLaunchTemplateVersions":
		return s.page(call, "launchTemplateVersionSet", []string{t.versionXML(number)})
	case "CreateLaunchTemplateVersion":
		t.versions = append(t.versions, call)
		return success(wrap("launchTemplateVersion", t.versionXML(len(t.versions))))
	case "CreateFleet":
		return s.createFleet(call, t, number)
	case "ModifyLaunchTemplate":
		t.defaultVersion = number
	case "DeleteLaunchTemplate":
		s.templates = slices.Delete(s.templates, i, i+1)
	}
	return success(wrap("launchTemplate", t.xml()))
}
