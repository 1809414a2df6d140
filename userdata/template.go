package userdata

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

// placeholderPattern matches {{ udgen.NAME }}. Its groups are the name and the closing braces, which may be missing.
var placeholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[ \t]*udgen\.([^\s{}]*)[ \t]*(\}\})?`)
})

var placeholderNames = []string{
	"cluster.name", "cluster.endpoint", "cluster.certificateAuthority", "cluster.serviceCIDR", "cluster.dns",
	"labels", "taints", "kubeletArgs",
}

// placeholder is one {{ udgen.NAME }} in a template.
type placeholder struct {
	name       string
	start, end int
	isClosed   bool
}

func placeholdersIn(template string) []placeholder {
	var found []placeholder
	for _, match := range placeholderPattern().FindAllStringSubmatchIndex(template, -1) {
		found = append(found, placeholder{name: template[match[2]:match[3]], start: match[0], end: match[1], isClosed: match[4] >= 0})
	}
	return found
}

// fillTemplate replaces the placeholders of Custom user data. No value holds a line end, so findings keep their lines.
func (m *merger) fillTemplate(source *finding.Source, content string) string {
	template := text.Decode(content)
	source.Text = template
	start := finding.Start(source)
	if !finding.CheckText(m.Report, start, template) {
		return ""
	}

	placeholders := placeholdersIn(template)
	if m.mayUsePlaceholders() && slices.ContainsFunc(placeholders, m.lacksDetailFor) {
		m.usePlaceholders(false)
	}

	var filled strings.Builder
	done := 0
	for _, p := range placeholders {
		value := m.templateValue(p.name)
		m.checkPlaceholder(start.At(text.Position(template, p.start)), p)

		filled.WriteString(template[done:p.start] + value)
		done = p.end
	}
	return filled.String() + template[done:]
}

func (m *merger) checkPlaceholder(at finding.Place, p placeholder) {
	switch {
	case text.HasHole(p.name):
		m.Unchecked(at, p.name)
	case !slices.Contains(placeholderNames, p.name):
		m.Errorf(at, finding.PlaceholderUnknown, "there is no placeholder udgen.%s", finding.Short(p.name)).
			Hint("%s", finding.Suggest(p.name, placeholderNames, "the names below udgen are "+strings.Join(placeholderNames, ", ")))
	case !p.isClosed:
		m.Errorf(at, finding.PlaceholderUnknown, "the placeholder udgen.%s is not closed", p.name).Hint("end it with two braces")
	case m.lacksDetailFor(p):
		m.Errorf(at, finding.ClusterIncomplete, "the template needs %s", p.name).Hint(howToGiveDetails)
	}
}

func (m *merger) lacksDetailFor(p placeholder) bool {
	return strings.HasPrefix(p.name, "cluster.") && m.templateValue(p.name) == ""
}

// templateValue is empty for an unknown name.
func (m *merger) templateValue(name string) string {
	c := m.plan.Cluster
	switch name {
	case "cluster.name":
		return c.Name.Text
	case "cluster.endpoint":
		return c.Endpoint.Text
	case "cluster.certificateAuthority":
		return c.CA.Text
	case "cluster.serviceCIDR":
		return c.CIDR.Text
	case "cluster.dns":
		return m.templateDNS()
	case "labels":
		return strings.Join(lo.Map(m.plan.Labels, func(label kubelet.Label, _ int) string { return label.Key + "=" + label.Value }), ",")
	case "taints":
		return strings.Join(lo.Map(m.plan.Taints, func(taint kubelet.Taint, _ int) string { return taint.String() }), ",")
	case "kubeletArgs":
		return shell.Quote(strings.Join(m.templateArguments(), " "))
	}

	if text.HasHole(name) { // the value is as little known as its name
		return name
	}
	return ""
}

func (m *merger) templateDNS() string {
	if given := m.settings.Get(kubelet.ClusterDNS); given != nil {
		return strings.Join(given.Value.Strings(), ",")
	}

	c := m.plan.Cluster
	switch {
	case c.Network.IsValid():
		return kubelet.DefaultDNS(c.Network)
	case text.HasHole(c.CIDR.Text): // the address is as little known as its network
		return c.CIDR.Text
	default:
		return ""
	}
}

// templateArguments has quotes only where a value needs them, since it is not known how the image splits the line.
func (m *merger) templateArguments() []string {
	// A field with no flag is left out here, and the search of the user data then names it.
	hasNoFlag := func(setting *kubelet.Setting) bool { return setting.Of.Flag == "" }

	plan := m.plan
	plan.Flags = slices.DeleteFunc(slices.Clone(plan.Flags), m.isSuperseded)
	plan.ConfigAsFlags = m.settings.Without(hasNoFlag)

	arguments := plan.KubeletArguments(m.Report, true)
	for i, argument := range arguments {
		if bare := strings.ReplaceAll(argument, `"`, ""); text.IsMadeOf(bare, "-_./=,:") {
			arguments[i] = bare
		}
	}
	return arguments
}

// warnOfUnfilledPlaceholder is for a document that is no template.
func (m *merger) warnOfUnfilledPlaceholder(start finding.Place, content string) {
	if !strings.Contains(content, "udgen.") { // most documents then need no regular expression
		return
	}

	if match := placeholderPattern().FindStringIndex(content); match != nil {
		m.Warnf(start.At(text.Position(content, match[0])), finding.TemplateUnexpanded, "this placeholder is not filled in").
			Hint("give the item template: true, with the family Custom")
	}
}
