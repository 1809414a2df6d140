// Package diff says what changes on a node between two inputs, and whether the
// change would replace the nodes.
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

	"github.com/aymanbagabas/go-udiff"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Change is one value that differs. Old or New is nil where it is not set.
type Change struct {
	Kind string  `json:"kind"`
	Name string  `json:"name"`
	Old  *string `json:"old"`
	New  *string `json:"new"`
}

// Text is a script or document that differs.
type Text struct {
	Name string `json:"name"`
	Diff string `json:"diff"`
	// before and after are kept for masking, as a hunk alone does not show what in it is a secret.
	before, after string
}

func textOf(name, before, after string) Text {
	return Text{Name: name, Diff: Unified(name, before, after), before: before, after: after}
}

// Comparison is the outcome for one group.
type Comparison struct {
	Name        string   `json:"name"`
	Different   bool     `json:"different"`
	BytesDiffer bool     `json:"bytesDiffer"`
	Changes     []Change `json:"changes"`
	Scripts     []Text   `json:"scripts"`
	Replacement Verdict  `json:"replacement"`
	Explanation string   `json:"explanation"`
	// Budgets are a NodePool's disruption budgets, if its nodes may be replaced.
	Budgets string `json:"budgets,omitempty"`
}

// Compare works out the difference. A nil side is a group that is added or removed.
func Compare(name string, a, b *Side) Comparison {
	c := Comparison{Name: name, Changes: []Change{}, Scripts: []Text{}, Different: true, Replacement: No}
	switch {
	case a == nil:
		c.Changes, c.Explanation = []Change{{Kind: "group", Name: name, New: new("added")}}, "the group is new"
		return c
	case b == nil:
		c.Changes, c.Replacement, c.Explanation = []Change{{Kind: "group", Name: name, Old: new("removed")}}, Yes,
			"the group is gone, and its nodes with it"
		return c
	}
	isUnrendered := a.isUnrendered() || b.isUnrendered()
	if isUnrendered {
		a, b = a.asWritten(), b.asWritten()
	}
	c.BytesDiffer = !isUnrendered && a.Node.Text != b.Node.Text
	isPlanned := a.isPlanned() && b.isPlanned()
	if !isPlanned || showsUserData(a.Group) && showsUserData(b.Group) {
		c.compareNodes(a, b)
	}
	faults := changes("finding", a.faultsByCode(), b.faultsByCode())
	isKarpenter := a.isKarpenters() && b.isKarpenters()
	switch {
	case isKarpenter:
		c.decideByDrift(a.Group, b.Group)
	case isPlanned:
		c.decideByPlan(a.Group, b.Group)
	default:
		// Text is unwrapped, so the same text with other faults was packed differently.
		c.BytesDiffer = c.BytesDiffer || (!isUnrendered && len(faults) > 0)
		c.decideByTemplate(a, b)
	}
	c.Changes = append(c.Changes, faults...)
	c.Different = c.BytesDiffer || len(c.Changes)+len(c.Scripts) > 0
	if isUnrendered && !isKarpenter {
		c.doubt("a side has errors and cannot be rendered")
	}
	if a.hasUnknownValue() || b.hasUnknownValue() {
		c.doubt("some values are not known")
	}
	return c
}

func (c *Comparison) compareNodes(a, b *Side) {
	before, after := valuesOf(a, b), valuesOf(b, a)
	for i := range before {
		c.Changes = append(c.Changes, changes(before[i].kind, before[i].values, after[i].values)...)
	}
	old, now := inspect.Pieces(a.Node), inspect.Pieces(b.Node)
	c.Changes = append(c.Changes, changes("script", optionsOf(old), optionsOf(now))...)
	c.compareTexts(textsOf(a.Node, old), textsOf(b.Node, now))
}

type section struct {
	kind   string
	values map[string]string
}

const (
	kindSetting   = "setting"
	kindCluster   = "cluster"
	kindLaunch    = "launch"
	kindKarpenter = "karpenter"
)

// valuesOf flattens a side, less what cannot be compared with the other.
func valuesOf(side, other *Side) []section {
	node, bothGroups := side.Node, side.Group != nil && other.Group != nil
	name := node.Family
	if bothGroups {
		name = side.Group.Config.Family
	}
	cluster := map[string]string{"name": node.Cluster.Name, "endpoint": node.Cluster.Endpoint, "dns": strings.Join(node.Cluster.DNS, ", ")}
	cluster["certificateAuthority"] = inspect.ShortCA(node.Cluster.CertificateAuthority)
	if !family.Of(node.Family).LacksCIDR && !family.Of(other.Node.Family).LacksCIDR {
		cluster["serviceCIDR"] = node.Cluster.ServiceCIDR
	}
	settings := map[string]string{
		"family": string(name), "instanceStore": string(node.InstanceStore), "bootstrapArgs": strings.Join(node.BootstrapArgs, " "),
	}
	launch := map[string]string{}
	maps.Copy(settings, inspect.Setup(node))
	if bothGroups {
		cluster["kubernetesVersion"], settings["name"] = side.Group.Config.Cluster.KubernetesVersion, side.Group.Name
		if own := side.Group.Config; node.Text == other.Node.Text { // what no user data shows still bears on the template
			settings["target"], cluster["name"] = string(cmp.Or(own.Target, userdata.SelfManaged)), own.Cluster.Name
			cluster["serviceCIDR"] = own.Cluster.ServiceCIDR
		}
		if node.Text == other.Node.Text && node.Size != other.Node.Size {
			settings["compress"] = strconv.FormatBool(node.Size != len(node.Text))
		}
	}
	if bothGroups && !reflect.DeepEqual(side.Group.Launch, other.Group.Launch) {
		launch = flatten(side.Group.Launch)
		for key, value := range karpenter.MetadataDefaults() { // which udgen's templates share
			launch["metadataOptions."+key] = cmp.Or(launch["metadataOptions."+key], value)
		}
	}
	for _, values := range []map[string]string{cluster, settings} {
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	}
	taints, flags := map[string]string{}, map[string]string{}
	for _, taint := range node.Taints {
		taints[taint.Key+":"+string(taint.Effect)] = taint.Value
	}
	for _, flag := range node.KubeletFlags {
		end := strings.IndexAny(flag+"=", "= ")
		flags[flag[:end]] = strings.Trim(flag[min(end+1, len(flag)):], `"'`)
	}
	return []section{
		{kindSetting, settings}, {kindCluster, cluster}, {"label", node.Labels}, {"taint", taints},
		{"kubelet", inspect.KubeletSettings(node)}, {"kubelet flag", flags}, {kindLaunch, launch},
	}
}

func flatten[T any](value T) map[string]string {
	encoded, _ := json.Marshal(value) // it was read from text, so it encodes
	flat := map[string]string{}
	documents, _ := tree.ParseYAML(new(diag.Report), diag.Place{}, string(encoded), tree.Dialect{})
	for _, document := range documents {
		document.Flatten("", flat)
	}
	return flat
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Sorted(slices.Values(lo.UniqKeys(a, b)))
}

func changes(kind string, before, after map[string]string) []Change {
	var all []Change
	for _, name := range keysOf(before, after) {
		change := Change{Kind: kind, Name: name}
		if value, set := before[name]; set {
			change.Old = &value
		}
		if value, set := after[name]; set {
			change.New = &value
		}
		if change.Old == nil || change.New == nil || *change.Old != *change.New {
			all = append(all, change)
		}
	}
	return all
}

// textsOf lists a node's code and documents under the headings by which they are compared.
func textsOf(node userdata.Node, pieces []inspect.Piece) map[string][]string {
	texts := map[string][]string{}
	for _, rest := range node.Rest {
		texts[rest.ContentType] = append(texts[rest.ContentType], text.EndLine(rest.Content))
	}
	for _, piece := range pieces {
		heading, content := "script "+string(piece.Stage)+" the bootstrap", text.EndLine(piece.Content)
		if piece.Type == cloudinit.Config {
			content = "(runcmd)\n" // its lines are compared in the cloud-config; only its turn counts here
		} else if piece.Type != cloudinit.Script && strings.HasPrefix(piece.Type, "text/") {
			heading = piece.Type
		}
		texts[heading] = append(texts[heading], content)
	}
	return texts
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

func (c *Comparison) compareTexts(before, after map[string][]string) {
	for _, heading := range keysOf(before, after) {
		old, now, skipped := before[heading], after[heading], 0
		// Equal ends are cut off, so that one new script does not shift all the others.
		for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
			old, now, skipped = old[1:], now[1:], skipped+1
		}
		for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
			old, now = old[:len(old)-1], now[:len(now)-1]
		}
		for i := range max(len(old), len(now)) {
			name := heading
			if max(len(before[heading]), len(after[heading])) > 1 {
				name = fmt.Sprintf("%s (%d)", heading, skipped+i+1)
			}
			if changed := textOf(name, item(old, i), item(now, i)); changed.Diff != "" {
				c.Scripts = append(c.Scripts, changed)
			}
		}
	}
}

func item(list []string, i int) string {
	if i < len(list) {
		return list[i]
	}
	return ""
}

// Unified is a unified diff, or "" for equal texts.
func Unified(name, before, after string) string {
	return udiff.Unified("a/"+name, "b/"+name, before, after)
}
