package brsettings

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// readKubelet gives kubelet's view of a settings.kubernetes table, on a minor version of Kubernetes that may be 0.
func readKubelet(at finding.Place, table *tree.Node, minor int) kubelet.Set {
	config := tree.NewMap()
	for _, entry := range table.Entries() {
		m := findMapping(func(m mapping) bool { return m.key == entry.Key })
		if m != nil && m.canRead(entry) && !m.isRefused(entry) && isPassedOn(entry, minor) {
			config.Set(m.field, m.toKubelet(entry))
		}
	}

	// The shape has already reported what is wrong, in Bottlerocket's terms.
	set := kubelet.Decoder{Report: new(finding.Report), At: at}.Decode(config)

	// A max-pods that kubelet cannot read is still one that the user has set.
	if pods := table.Get("max-pods"); pods != nil && set.Get(kubelet.MaxPods) == nil {
		set = set.With(kubelet.NewSetting(kubelet.MaxPods, pods, pods.In(at)))
	}
	return set
}

// canRead is false if holes hide which of kubelet's entries a value sets. It then stays in the document as it is.
func (m *mapping) canRead(value *tree.Node) bool {
	if m.field == fieldReservedMemory {
		return !text.HasHole(value.Inline())
	}

	hasEntries := m.shape.Takes(tree.Map) || m.field == fieldCPUOptions
	return !hasEntries || !value.HasHole()
}

// isRefused is true for some of the values that the shape has reported, so that kubelet's rules do not report them again.
func (m *mapping) isRefused(value *tree.Node) bool {
	switch {
	case value.HasHole():
		return false
	case m.field == fieldTopologyOptions:
		return !areTopologyOptions(value)
	case m.field == fieldReservationPolicy, m.field == fieldThrottlingFactor, m.field == fieldRuntimeEndpoint:
		return !m.shape.Takes(value.Kind) || m.shape.Valid(value) != ""
	default:
		return false
	}
}

// toKubelet returns a copy of a value, as kubelet's field has it.
func (m *mapping) toKubelet(entry *tree.Node) *tree.Node {
	value, _ := entry.Split((*tree.Node).IsGap)

	switch m.field {
	case fieldCPUOptions:
		value = &tree.Node{Kind: tree.Map, Line: entry.Line, Column: entry.Column}
		for _, option := range entry.Items() {
			value.Set(option.Text, &tree.Node{Kind: tree.String, Text: "true", Line: entry.Line})
		}
	case fieldTopologyOptions:
		for _, option := range value.Entries() {
			if number, isNumber := option.Integer(); isNumber { // which TOML may spell as 0x10
				option.Text = strconv.FormatInt(number, 10)
			}
			option.Kind = tree.String
		}
	case fieldMemoryPolicy, fieldReservationPolicy:
		value.Text = cmp.Or(inKubeletsSpelling[value.Text], value.Text)
	case fieldReservedMemory:
		value = &tree.Node{Kind: tree.List, Children: readReservations(entry), Line: entry.Line, Column: entry.Column}
	}
	return value
}

func readReservations(table *tree.Node) []*tree.Node {
	var reservations []*tree.Node
	for _, numaNode := range table.Entries() {
		number, err := strconv.ParseInt(numaNode.Key, 10, 32)
		if err != nil || numaNode.Get("enabled").String() != "true" {
			continue
		}

		limits := numaNode.Clone()
		limits.Delete("enabled")

		reservation := tree.NewMap()
		reservation.Set("numaNode", tree.NewInt(number))
		reservation.Set("limits", limits)
		reservations = append(reservations, reservation)
	}
	return reservations
}

// SetKubelet writes a kubelet setting that Bottlerocket supports into a
// settings.kubernetes table, and reports a value that only kubelet would take.
func SetKubelet(r *finding.Report, table *tree.Node, setting *kubelet.Setting, release Release) {
	m := mappingFor(setting.Field)
	place := func(*tree.Node) finding.Place { return setting.At }
	if release.isPinned() {
		alone := tree.NewMap()
		alone.Table("settings", "kubernetes", m.key, setting.Entry)
		release.CheckKeys(r, alone, place)
	}

	switch {
	case m.field == fieldCPUOptions:
		setCPUOption(r, table, m.key, setting, release)
		return
	case m.field == fieldTopologyOptions && setting.Entry != "":
		setTopologyOption(r, table.Table(m.key), setting)
		return
	}

	value := m.fromKubelet(setting)
	if setting.Entry == "" {
		table.Set(m.key, value)
		release.checker(r, place).checkValues(m.key, value, m.shape)
		return
	}

	table.Table(m.key).Set(setting.Entry, value)
	needsNoCheck := m.shape.Key == nil && value.Is(tree.String) // any key may hold any string
	if !needsNoCheck {
		alone := &tree.Node{Kind: tree.Map, Children: []*tree.Node{value}}
		release.checker(r, place).checkValues(m.key, alone, m.shape)
	}
}

// fromKubelet returns a copy of a setting's value, as Bottlerocket has it.
func (m *mapping) fromKubelet(setting *kubelet.Setting) *tree.Node {
	value := setting.Value.Clone()

	switch {
	case value.HasHole():
		if setting.Entry == "" && !m.shape.Takes(tree.String) {
			value.Style = tree.Bare // it stands for a number, a boolean or a collection
		}
	case m.field == fieldReservedMemory:
		return writeReservations(value.Items())
	case m.field == kubelet.ClusterDNS && len(value.Children) == 1:
		return value.Children[0] // releases before 1.8 take no list
	case m.shape == percentage:
		value.Kind = tree.String // releases before 1.14 take no integer
	case m.shape == duration && !isDuration(value.Text):
		parsed, _ := time.ParseDuration(value.Text)
		value.Text = parsed.String()
	}
	return value
}

func writeReservations(reservations []*tree.Node) *tree.Node {
	table := tree.NewMap()
	for _, reservation := range reservations {
		number, _ := reservation.Get("numaNode").Integer()
		name := strconv.FormatInt(number, 10)
		if reservation.Get("numaNode").HasHole() {
			name = reservation.Get("numaNode").Text
		}

		numaNode := table.Table(name)
		numaNode.Set("enabled", tree.NewBool(true))
		for _, limit := range reservation.Get("limits").Entries() {
			numaNode.Set(limit.Key, tree.NewString(limit.Text))
		}
	}
	return table
}

// setCPUOption adds an option to Bottlerocket's list of those that are on, or takes it out.
func setCPUOption(r *finding.Report, table *tree.Node, key string, setting *kubelet.Setting, release Release) {
	isOn, err := strconv.ParseBool(setting.Value.Text)
	if r.Unchecked(setting.At, setting.Value.Text) {
		isOn = true // so that the option is not lost
	} else if err != nil {
		r.Errorf(setting.At, finding.FamilyUnsupported, "Bottlerocket can only turn %s on or off", setting.Key).Hint("write true or false")
	}

	options := slices.DeleteFunc(table.Get(key).Strings(), func(option string) bool { return option == setting.Entry })
	if isOn {
		options = append(options, setting.Entry)

		alone := tree.NewMap()
		alone.Table("settings", "kubernetes").Set(key, tree.NewStrings(setting.Entry))
		release.CheckKeys(r, alone, func(*tree.Node) finding.Place { return setting.At })
	}

	table.Delete(key)
	if len(options) > 0 {
		table.Set(key, tree.NewStrings(options...))
	}
}
