package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

const kindTaint = "taint"

// sections are the kinds of value that are compared, in the order in which they are shown.
// Each flattens one side, less what cannot be compared with the other.
var sections = []struct {
	kind   string
	values func(side, other *Side) map[string]string
}{
	{kind: "setting", values: settingsOf},
	{kind: "cluster", values: clusterOf},
	{kind: change.Label, values: func(side, _ *Side) map[string]string { return side.Node.Labels }},
	{kind: kindTaint, values: taintsOf},
	{kind: change.Kubelet, values: func(side, _ *Side) map[string]string { return inspect.KubeletSettings(side.Node) }},
	{kind: "kubelet flag", values: flagsOf},
	{kind: change.Launch, values: launchOf},
}

// onNode is what differs between the nodes of two sides.
func onNode(a, b *Side) change.Set {
	var differences change.Set
	for _, section := range sections {
		differences.Changes = append(differences.Changes, change.Between(section.kind, section.values(a, b), section.values(b, a))...)
	}

	old, now := inspect.Pieces(a.Node), inspect.Pieces(b.Node)
	differences.Changes = append(differences.Changes, change.Between("script", optionsOf(old), optionsOf(now))...)
	differences.Texts = changedTexts(textsOf(a.Node, old), textsOf(b.Node, now))

	if len(differences.Texts) == 0 {
		differences.Texts = changedSourcesOfUnknown(a, b)
	}
	return differences
}

// changedSourcesOfUnknown compares the scripts that call the bootstrap as text, if a value that they work out at boot would look the
// same on both sides.
func changedSourcesOfUnknown(a, b *Side) []change.Text {
	shared := lo.Intersect(a.Node.Unknown, b.Node.Unknown)
	isHandWritten := func(s *Side) bool { return s.Group == nil || s.Group.Source().HasOwnUserData() }
	if len(shared) == 0 || !isHandWritten(a) || !isHandWritten(b) {
		return nil
	}

	slices.Sort(shared)
	scriptsOf := func(node userdata.Node) map[string][]string {
		scripts := lo.FilterMap(node.Scripts, func(s userdata.Script, _ int) (string, bool) {
			return text.EndLine(s.Content), s.Stage == userdata.Bootstrap
		})
		return map[string][]string{"script that sets " + strings.Join(shared, ", "): scripts}
	}
	return changedTexts(scriptsOf(a.Node), scriptsOf(b.Node))
}

func areGroups(a, b *Side) bool { return a.Group != nil && b.Group != nil }

// differBesideUserData is true if only what no user data shows can differ. That still bears on the launch template.
func differBesideUserData(a, b *Side) bool { return areGroups(a, b) && a.Node.Text == b.Node.Text }

func settingsOf(side, other *Side) map[string]string {
	node := side.Node
	settings := inspect.Setup(node)
	settings["family"] = string(node.Family)
	settings["instanceStore"] = string(node.InstanceStore)
	settings["bootstrapArgs"] = strings.Join(node.BootstrapArgs, " ")

	if areGroups(side, other) {
		settings["family"] = text.ShowHoles(string(side.Group.Config.Family))
		settings["name"] = side.Group.Name
	}
	if differBesideUserData(side, other) {
		settings["target"] = text.ShowHoles(string(cmp.Or(side.Group.Config.Target, userdata.SelfManaged)))
		if node.Size != other.Node.Size {
			settings["compress"] = strconv.FormatBool(node.Size != len(node.Text))
		}
	}
	return withoutEmpty(settings)
}

func clusterOf(side, other *Side) map[string]string {
	onNode := side.Node.Cluster
	cluster := map[string]string{
		"name":                 onNode.Name,
		"endpoint":             onNode.Endpoint,
		"dns":                  strings.Join(onNode.DNS, ", "),
		"certificateAuthority": inspect.ShortCA(onNode.CertificateAuthority),
	}
	if !family.Of(side.Node.Family).LacksCIDR && !family.Of(other.Node.Family).LacksCIDR {
		cluster["serviceCIDR"] = onNode.ServiceCIDR
	}

	if areGroups(side, other) {
		cluster["kubernetesVersion"] = text.ShowHoles(side.Group.Config.Cluster.KubernetesVersion)
	}
	if differBesideUserData(side, other) {
		cluster["name"] = text.ShowHoles(side.Group.Config.Cluster.Name)
		cluster["serviceCIDR"] = text.ShowHoles(side.Group.Config.Cluster.ServiceCIDR)
	}
	return withoutEmpty(cluster)
}

func withoutEmpty(values map[string]string) map[string]string {
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

func taintsOf(side, _ *Side) map[string]string {
	taints := map[string]string{}
	for _, taint := range side.Node.Taints {
		taints[taint.Key+":"+string(taint.Effect)] = taint.Value
	}
	return taints
}

func flagsOf(side, _ *Side) map[string]string {
	flags := map[string]string{}
	for _, flag := range side.Node.KubeletFlags {
		name, value := flag, ""
		if end := strings.IndexAny(flag, "= "); end >= 0 {
			name, value = flag[:end], flag[end+1:]
		}
		flags[name] = strings.Trim(value, `"'`)
	}
	return flags
}

func launchOf(side, other *Side) map[string]string {
	if !areGroups(side, other) || reflect.DeepEqual(side.Group.Launch, other.Group.Launch) {
		return nil
	}

	encoded, _ := json.Marshal(side.Group.Launch) // it was read from text, so it encodes
	documents, _ := tree.ParseYAML(new(finding.Report), finding.Place{}, string(encoded), tree.Dialect{})
	launch := map[string]string{}
	for _, document := range documents {
		document.Flatten("", launch)
	}

	for key, value := range karpenter.MetadataDefaults() { // which udgen's templates share
		launch["metadataOptions."+key] = cmp.Or(launch["metadataOptions."+key], value)
	}
	return launch
}

// optionsOf says, by their positions in the running order, which scripts have an option.
func optionsOf(pieces []inspect.Piece) map[string]string {
	options := map[string]string{}
	for i, piece := range pieces {
		if piece.Required || piece.Gated {
			options[fmt.Sprint(i+1, " required")] = "true"
		}
		if piece.BootstrapContainer {
			options[fmt.Sprint(i+1, " bootstrapContainer")] = "true"
		}
	}
	return options
}

// textsOf lists a node's code and documents under the headings by which they are compared.
func textsOf(node userdata.Node, pieces []inspect.Piece) map[string][]string {
	texts := map[string][]string{}
	for _, rest := range node.Rest {
		texts[rest.ContentType] = append(texts[rest.ContentType], text.EndLine(rest.Content))
	}

	for _, piece := range pieces {
		heading := "script " + string(piece.Stage) + " the bootstrap"
		content := text.EndLine(piece.Content)
		if piece.Type == cloudinit.Config {
			content = "(runcmd)\n" // its lines are compared in the cloud-config; only its turn counts here
		} else if piece.Type != cloudinit.Script && strings.HasPrefix(piece.Type, "text/") {
			heading = piece.Type
		}
		texts[heading] = append(texts[heading], content)
	}
	return texts
}

func changedTexts(before, after map[string][]string) []change.Text {
	var changed []change.Text
	for _, heading := range slices.Sorted(slices.Values(lo.UniqKeys(before, after))) {
		isNumbered := max(len(before[heading]), len(after[heading])) > 1
		old, now, skipped := withoutEqualEnds(before[heading], after[heading])

		for i := range max(len(old), len(now)) {
			t := change.Text{Name: heading, Before: lo.NthOrEmpty(old, i), After: lo.NthOrEmpty(now, i)}
			if isNumbered {
				t.Name = fmt.Sprintf("%s (%d)", heading, skipped+i+1)
			}
			if t.Before != t.After {
				changed = append(changed, t)
			}
		}
	}
	return changed
}

// withoutEqualEnds keeps one new script from shifting all the others. skipped counts those that it took from the start.
func withoutEqualEnds(before, after []string) (old, now []string, skipped int) {
	for skipped < min(len(before), len(after)) && before[skipped] == after[skipped] {
		skipped++
	}

	old, now = before[skipped:], after[skipped:]
	for min(len(old), len(now)) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return old, now, skipped
}
