package inspect

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Summary is a group as its nodes will have it, for other programs to judge.
type Summary struct {
	Name     string          `json:"name"`
	File     string          `json:"file"`
	Line     int             `json:"line"`
	Resource string          `json:"resource,omitempty"`
	Family   userdata.Family `json:"family"`
	Target   userdata.Target `json:"target"`
	Cluster  struct {
		Name              string `json:"name"`
		KubernetesVersion string `json:"kubernetesVersion"`
	} `json:"cluster"`
	Labels        map[string]string       `json:"labels"`
	Taints        []userdata.Taint        `json:"taints"`
	StartupTaints []userdata.Taint        `json:"startupTaints"`
	Kubelet       userdata.Kubelet        `json:"kubelet"`
	KubeletFlags  []string                `json:"kubeletFlags"`
	InstanceStore userdata.InstanceStore  `json:"instanceStore"`
	Requirements  []nodegroup.Requirement `json:"requirements"`
	Launch        launchspec.Spec         `json:"launch"`
	// Proxy has no credentials. Each of TrustedCAs is a certificate's name and the start of its fingerprint.
	Proxy           userdata.Proxy      `json:"proxy,omitzero"`
	TrustedCAs      []string            `json:"trustedCAs,omitempty"`
	RegistryMirrors map[string][]string `json:"registryMirrors,omitempty"`
	MetadataLabels  map[string]string   `json:"metadataLabels,omitempty"`
	// Unchecked names the variables that were not filled in. A kubelet field that holds one is left out.
	Unchecked []string `json:"unchecked"`
	// Effective is false if errors keep the user data from being merged. The settings are then those of the group alone.
	Effective bool `json:"effective"`
}

// Summaries describes every group, with the findings of the files and those that Group returns.
func Summaries(input nodegroup.Input) ([]Summary, userdata.Findings) {
	summaries, found := lo.Unzip2(parallel.Map(input.Groups, func(g *nodegroup.Group) lo.Tuple2[Summary, userdata.Findings] {
		return lo.T2(summarize(g))
	}))
	input.Groups = nil
	return summaries, slices.Concat(input.Validate(), slices.Concat(found...))
}

func summarize(g *nodegroup.Group) (Summary, userdata.Findings) {
	node, found := Group(WithoutAutoMaxPods(g))
	c := g.Config
	s := Summary{
		Name: g.Name, File: g.File, Line: g.Line(), Resource: g.Resource, Family: c.Family, Target: cmp.Or(c.Target, userdata.SelfManaged),
		Requirements: append([]nodegroup.Requirement{}, g.Requirements()...), Launch: g.Launch,
		Unchecked: append([]string{}, g.Unfilled()...), Effective: found.Err() == nil,
	}
	s.Cluster.Name, s.Cluster.KubernetesVersion = c.Cluster.Name, c.Cluster.KubernetesVersion
	if !s.Effective {
		node = userdata.Node{Taints: c.Taints, KubeletFlags: c.KubeletFlags, InstanceStore: c.InstanceStore}
	}
	s.Kubelet, s.KubeletFlags, s.InstanceStore = lo.Assign(c.Kubelet, node.Kubelet), append([]string{}, node.KubeletFlags...),
		node.InstanceStore

	withoutCredentials := func(address string) string { return secret.Hide(secret.Address(address)) }
	s.Proxy = userdata.Proxy{HTTPS: withoutCredentials(node.Proxy.HTTPS), HTTP: withoutCredentials(node.Proxy.HTTP),
		NoProxy: node.Proxy.NoProxy}
	s.TrustedCAs = namesOfCAs(node)
	s.RegistryMirrors, s.MetadataLabels = node.RegistryMirrors, node.MetadataLabels
	var pairs []string
	for _, name := range s.Unchecked {
		pairs = append(pairs, nodegroup.StandIn(name), "${"+name+"}")
	}
	asWritten := strings.NewReplacer(pairs...).Replace
	taintAsWritten := func(t userdata.Taint, _ int) userdata.Taint {
		return userdata.Taint{Key: asWritten(t.Key), Value: asWritten(t.Value), Effect: t.Effect}
	}
	s.Cluster.Name = asWritten(s.Cluster.Name)
	s.Labels = lo.MapEntries(lo.Assign(node.Labels, c.Labels), func(key, value string) (string, string) {
		return asWritten(key), asWritten(value)
	})
	s.Taints, s.StartupTaints = lo.Map(lo.Without(node.Taints, c.StartupTaints...), taintAsWritten), lo.Map(c.StartupTaints, taintAsWritten)
	return s, found
}

// Table words groups for people, one to a line.
func Table(groups []Summary) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		_, _ = io.WriteString(table, findings.Printable(strings.Join(cells, "\t"))+"\n") // a Builder does not fail
	}
	row("NAME", "FAMILY", "TARGET", "TAINTS", "FILE")
	for _, s := range groups {
		taints := lo.Map(slices.Concat(s.Taints, s.StartupTaints), func(t userdata.Taint, _ int) string { return t.String() })
		place := s.File + lo.Ternary(s.Line > 0, ":"+strconv.Itoa(s.Line), "")
		row(s.Name, cmp.Or(string(s.Family), "-"), string(s.Target), cmp.Or(strings.Join(taints, ","), "-"), cmp.Or(place, "-"))
	}
	_ = table.Flush()
	return b.String()
}
