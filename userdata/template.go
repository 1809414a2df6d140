package userdata

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[ \t]*udgen\.([^\s{}]*)[ \t]*(\}\})?`) })

var placeholderNames = []string{
	"cluster.name", "cluster.endpoint", "cluster.certificateAuthority", "cluster.serviceCIDR", "cluster.dns", "labels", "taints",
	"kubeletArgs",
}

// fillTemplate replaces the placeholders of Custom user data. No value holds a line end, so findings keep their lines.
func (m *merger) fillTemplate(source *diag.Source, content string) string {
	source.Text = text.Decode(content)
	if !text.Check(&m.Report, diag.Start(source), source.Text) {
		return ""
	}
	c := &m.plan.Cluster
	if m.AllowPlaceholders && strings.Contains(source.Text, "udgen.cluster.") && c.Endpoint.Text+c.CA.Text+c.CIDR.Text == "" &&
		len(m.Cluster.DNS) == 0 && lo.SomeBy(placeholder().FindAllStringSubmatch(source.Text, -1), m.lacksDetail) {
		m.usePlaceholders(false)
	}
	var filled strings.Builder
	done := 0
	for _, match := range placeholder().FindAllStringSubmatchIndex(source.Text, -1) {
		at, name := diag.Start(source).At(text.Position(source.Text, match[0])), source.Text[match[2]:match[3]]
		value := m.valueOf(name)
		switch {
		case !slices.Contains(placeholderNames, name):
			m.Errorf(at, diag.PlaceholderUnknown, "there is no placeholder udgen.%s", diag.Short(name)).
				Hint("%s", diag.Suggest(name, placeholderNames, "the names below udgen are "+strings.Join(placeholderNames, ", ")))
		case match[4] < 0:
			m.Errorf(at, diag.PlaceholderUnknown, "the placeholder udgen.%s is not closed", name).Hint("end it with two braces")
		case value == "" && strings.HasPrefix(name, "cluster."):
			m.Errorf(at, diag.ClusterIncomplete, "the template needs %s", name).Hint(howToGive)
		}
		filled.WriteString(source.Text[done:match[0]] + value)
		done = match[1]
	}
	return filled.String() + source.Text[done:]
}

func (m *merger) lacksDetail(match []string) bool {
	return strings.HasPrefix(match[1], "cluster.") && m.valueOf(match[1]) == ""
}

func (m *merger) valueOf(name string) string {
	c := m.plan.Cluster
	switch name {
	case "cluster.dns":
		if given := m.settings.Get(kubelet.ClusterDNS); given != nil {
			return strings.Join(given.Value.Strings(), ",")
		}
		if c.Network.IsValid() {
			return kubelet.DefaultDNS(c.Network)
		}
		return ""
	case "labels":
		return strings.Join(lo.Map(m.plan.Labels, func(label kubelet.Label, _ int) string { return label.Key + "=" + label.Value }), ",")
	case "taints":
		return strings.Join(lo.Map(m.plan.Taints, func(taint kubelet.Taint, _ int) string { return taint.String() }), ",")
	case "kubeletArgs":
		return shell.Quote(strings.Join(m.templateArguments(), " "))
	}
	return map[string]string{
		"cluster.name": c.Name.Text, "cluster.endpoint": c.Endpoint.Text, "cluster.certificateAuthority": c.CA.Text,
		"cluster.serviceCIDR": c.CIDR.Text,
	}[name]
}

// templateArguments has quotes only where a value needs them, since it is not known how the image splits the line.
func (m *merger) templateArguments() []string {
	plan := m.plan
	plan.Flags = slices.DeleteFunc(slices.Clone(plan.Flags), m.isSuperseded)
	plan.ConfigAsFlags = m.settings.Without(func(setting *kubelet.Setting) bool { return setting.Of.Flag == "" }) // lookFor names these
	return lo.Map(plan.KubeletArguments(&m.Report, true), func(argument string, _ int) string {
		bare := strings.ReplaceAll(argument, `"`, "")
		return lo.Ternary(text.IsMadeOf(bare, "-_./=,:"), bare, argument)
	})
}

// warnOfPlaceholders is for a document that is no template.
func (m *merger) warnOfPlaceholders(source *diag.Source, content string) {
	if !strings.Contains(content, "udgen.") {
		return
	}
	if match := placeholder().FindStringIndex(content); match != nil {
		m.Warnf(diag.Start(source).At(text.Position(content, match[0])), diag.TemplateUnexpanded, "this placeholder is not filled in").
			Hint("give the item template: true, with the family Custom")
	}
}
