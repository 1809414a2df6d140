package nodegroup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// scriptKeys hold the user's own data, in which a ${NAME} may well be the shell's.
var scriptKeys = []string{"userData", "postBootstrap", "preBootstrapCommands", "overrideBootstrapCommand", "annotations"}

// noteVariables names the values of a document that are not checked.
func (l *loader) noteVariables(r *diag.Report, o *object) {
	var walk func(n *tree.Node)
	walk = func(n *tree.Node) {
		if slices.Contains(scriptKeys, n.Key) || strings.HasPrefix(n.Key, "x-") {
			return
		}
		manifest.ReplaceVariables(n.Key+" "+n.Text, func(whole, name string) string {
			if name != afterApplyName { // the plan's reader has warned of it
				r.Notef(o.file.At(n), diag.ValueUnchecked, "what holds ${%s} is not checked", name).Hint("pass --var %s=VALUE", name)
			}
			return whole
		})
		for _, child := range n.Children {
			walk(child)
		}
	}
	if l.AllowVariables && o.file.HasVariables {
		walk(o.root)
	}
}

// Unfilled names the variables that [Options.AllowVariables] has set aside. In the group's
// labels and taints, [StandIn] takes the place of each.
func (g *Group) Unfilled() []string { return lo.Uniq(g.unfilled) }

// StandIn is a text for a variable that is good in any label or taint.
func StandIn(name string) string {
	return "var-" + strings.Trim(strings.ToLower(strings.ReplaceAll(name[:min(len(name), 16)], "_", "-")), "-") + "0"
}

func (g *Group) standIn(s string) string {
	return manifest.ReplaceVariables(s, func(_, name string) string {
		g.unfilled = append(g.unfilled, name)
		return StandIn(name)
	})
}

// isUnfilled reports whether any of the texts holds a variable, and remembers it.
func (g *Group) isUnfilled(texts ...string) bool {
	joined := strings.Join(texts, " ")
	return g.standIn(joined) != joined
}

func isDueToVariable(f userdata.Finding) bool {
	return f.Code == diag.TemplateUnexpanded && strings.Contains(f.Message, "${")
}

// setAsideSettings takes out the settings that hold a variable, or gives them stand-ins.
func (g *Group) setAsideSettings() {
	c := &g.Config
	g.read = slices.DeleteFunc(g.read, func(f userdata.Finding) bool { return isDueToVariable(f) && g.isUnfilled(f.Message) })
	if g.isUnfilled(slices.Concat(lo.Keys(c.Labels), lo.Values(c.Labels))...) {
		c.Labels = lo.MapEntries(c.Labels, func(key, value string) (string, string) { return g.standIn(key), g.standIn(value) })
	}
	for _, list := range [][]userdata.Taint{c.Taints, c.StartupTaints} {
		for i, taint := range list {
			if g.isUnfilled(cmp.Or(string(taint.Effect), taint.Key+taint.Value)) {
				taint.Effect = userdata.NoSchedule
			}
			list[i] = userdata.Taint{Key: g.standIn(taint.Key), Value: g.standIn(taint.Value), Effect: taint.Effect}
		}
	}
	c.Cluster.Name = g.standIn(c.Cluster.Name)
	if g.isUnfilled(append(c.Cluster.DNS, c.Cluster.Endpoint, c.Cluster.CertificateAuthority, c.Cluster.ServiceCIDR)...) {
		c.Cluster = userdata.Cluster{Name: c.Cluster.Name, KubernetesVersion: c.Cluster.KubernetesVersion}
	}
	clearIfUnfilled(g, &c.Cluster.KubernetesVersion)
	clearIfUnfilled(g, &c.Target)
	clearIfUnfilled(g, &c.InstanceStore)
	for i := range c.KubeletFlags {
		clearIfUnfilled(g, &c.KubeletFlags[i])
	}
	if g.isUnfilled(c.BootstrapArgs...) {
		c.BootstrapArgs = nil
	}
	g.setAsideSetup()
	g.setAsideKubelet()
	g.setAsideFamily()
}

func (g *Group) setAsideSetup() {
	c := &g.Config
	if g.isUnfilled(c.Proxy.HTTPS, c.Proxy.HTTP) {
		c.Proxy = userdata.Proxy{}
	}
	c.Proxy.NoProxy = slices.DeleteFunc(c.Proxy.NoProxy, func(host string) bool { return g.isUnfilled(host) })
	c.TrustedCAs = slices.DeleteFunc(c.TrustedCAs, func(d userdata.Document) bool { return g.isUnfilled(d.Content) })
	maps.DeleteFunc(c.RegistryMirrors, func(registry string, urls []string) bool { return g.isUnfilled(registry) || g.isUnfilled(urls...) })
	maps.DeleteFunc(c.MetadataLabels, func(key, path string) bool { return g.isUnfilled(key, path) })
}

func clearIfUnfilled[T ~string](g *Group, value *T) {
	if g.isUnfilled(string(*value)) {
		*value = ""
	}
}

// setAsideKubelet also takes out the fields whose rules would miss the one that is set aside.
func (g *Group) setAsideKubelet() {
	for field, value := range maps.Clone(g.Config.Kubelet) {
		if !g.isUnfilled(field, fmt.Sprint(value)) {
			continue
		}
		kin := lo.FindOrElse([]string{"evictionSoft", "imageGC", "shutdownGracePeriod", "cpuManager"}, field, func(prefix string) bool {
			return strings.HasPrefix(field, prefix)
		})
		maps.DeleteFunc(g.Config.Kubelet, func(other string, _ any) bool { return strings.HasPrefix(other, kin) })
	}
}

// setAsideFamily leaves only the labels and taints to be checked if a variable decides the family.
func (g *Group) setAsideFamily() {
	c := &g.Config
	isOpen := g.isUnfilled(string(c.Family))
	clearIfUnfilled(g, &c.Family)
	for i, selector := range g.Launch.AMI {
		name, _, _ := strings.Cut(selector.Alias, "@")
		if g.isUnfilled(name, selector.Name) {
			isOpen, g.Launch.AMI = true, nil
			break
		}
		if g.isUnfilled(selector.Alias) {
			g.Launch.AMI[i].Alias = name + "@" + launchspec.Latest
		}
	}
	if isOpen && c.Family == "" && launchspec.FamilyOf(g.Launch.AMI) == "" {
		g.fail([]string{"family"}, diag.Note, diag.ValueUnchecked, "pass the variable with --var",
			"a variable decides the family, so the user data and kubelet's settings are not checked")
		*c = userdata.Config{
			Family: family.Default, Target: c.Target, Cluster: c.Cluster, Labels: c.Labels, Taints: c.Taints,
			StartupTaints: c.StartupTaints,
			SyncTaints:    c.SyncTaints, AllowPlaceholders: c.AllowPlaceholders,
		}
	}
}

// setAsideUserData turns into a comment each line of the user's data in which a variable causes an error.
func (g *Group) setAsideUserData() {
	const mostRounds = 20 // a parser reports one line at a time
	hasVariable := slices.ContainsFunc(g.Config.UserData, func(d userdata.Document) bool { return manifest.HasVariable(d.Content) })
	for round := 0; hasVariable && round < mostRounds; round++ {
		hasVariable = false
		for _, f := range userdata.Validate(g.Config) {
			if f.Severity == userdata.Error && f.Code == diag.TemplateUnexpanded && lo.FirstOrEmpty(f.Path) == "userData" &&
				g.commentOut(f) {
				hasVariable = true
			}
		}
	}
}

func (g *Group) commentOut(f userdata.Finding) bool {
	index, _ := strconv.Atoi(lo.NthOrEmpty(f.Path, 1))
	document := &g.Config.UserData[index]
	lines, n := strings.SplitAfter(document.Content, "\n"), f.Line-max(document.FirstLine, 1)
	if n < 0 || n >= len(lines) || strings.HasPrefix(lines[n], "# ") || !g.isUnfilled(lines[n]) {
		return false
	}
	lines[n] = "# " + lines[n]
	name := lo.LastOrEmpty(g.unfilled)
	document.Content = strings.Join(lines, "")
	f.Severity, f.Code = userdata.Note, diag.ValueUnchecked
	f.Message, f.Hint = "what holds ${"+name+"} is not checked", "pass --var "+name+"=VALUE"
	g.read = append(g.read, g.Locate(userdata.Findings{f})...)
	return true
}
