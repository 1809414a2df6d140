//go:build linux

// Package generate writes udgen's tables of facts about other programs, by asking those programs.
package generate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Table is the content of a data file, with its path in the checkout.
type Table struct{ Path, Content string }

// history is the state of each name in each version of kubelet.
type history map[string]map[int]string

// add records the states in one version.
func (h history) add(minor int, states map[string]string) {
	for name, state := range states {
		if h[name] == nil {
			h[name] = map[int]string{}
		}
		h[name][minor] = state
	}
}

// table lists for each name the versions in which its state changes.
func (h history) table(file, legend string) Table {
	var b strings.Builder
	fmt.Fprintf(&b, "# Written by make generate from the kubelets 1.%d to 1.%d for Linux. Do not edit.\n# %s\n",
		boot.Minors[0], slices.Max(boot.Minors), legend)
	for _, name := range slices.Sorted(maps.Keys(h)) {
		b.WriteString(name)
		before := "absent"
		for _, minor := range boot.Minors {
			if state := cmp.Or(h[name][minor], "absent"); state != before {
				fmt.Fprintf(&b, " %d=%s", minor, state)
				before = state
			}
		}
		b.WriteString("\n")
	}
	return Table{"internal/format/kubelet/data/" + file, b.String()}
}

// survey is what one version of kubelet has.
type survey struct {
	pool                 *boot.Pool
	image                boot.Image
	gates, flags, fields map[string]string
}

// Kubelet writes the tables of gates, flags and fields.
func Kubelet(pool *boot.Pool) ([]Table, error) {
	var surveys []*survey
	var running errgroup.Group
	for _, minor := range boot.Minors {
		s := &survey{pool: pool, image: boot.Image{Minor: minor, Containerd: 2}}
		surveys = append(surveys, s)
		running.Go(s.run)
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}

	gates, flags, fields := history{}, history{}, history{}
	for _, s := range surveys {
		gates.add(s.image.Minor, s.gates)
		flags.add(s.image.Minor, s.flags)
		fields.add(s.image.Minor, s.fields)
	}

	return []Table{
		gates.table("gates.txt", "From each minor version on, a feature gate is off or on by default, locked-off, locked-on, or absent."),
		flags.table("flags.txt", "From each minor version on, a flag takes a value of this type, or is absent."),
		fields.table("fields.txt", "From each minor version on, a field is present, needs the feature gate that is named, or is absent."),
	}, nil
}

// stopAtValidation is out of range, so kubelet exits once it has listed all else that is wrong.
const stopAtValidation = "--oom-score-adj=5000"

func (s *survey) probe(probes ...boot.Probe) ([]string, error) {
	result, err := s.pool.Boot(boot.Request{Image: s.image, Probes: probes})
	return result.Probes, err
}

var (
	flagInHelp    = regexp.MustCompile(`(?m)^ +(?:-\w, )?--([a-z0-9-]+)(?: ([^ \n]+(?: [^ \n]+)?))?  `)
	gateInHelp    = regexp.MustCompile(`(\w+)=true\|false \(\w+ - default=(\w+)\)`)
	gateInMetrics = regexp.MustCompile(`kubernetes_feature_enabled\{name="(\w+)",stage="\w*"\} ([01])`)
	unknownField  = regexp.MustCompile(`unknown field \\*"([\w.]+)`)
)

func (s *survey) run() error {
	help, err := s.probe(boot.Probe{Args: []string{"--help"}})
	if err != nil {
		return err
	}
	s.flags = map[string]string{}
	for _, flag := range flagInHelp.FindAllStringSubmatch(help[0], -1) {
		s.flags[flag[1]] = flagType(flag[2])
	}
	if err := s.surveyGates(help[0]); err != nil {
		return err
	}
	if err := s.surveyFields(); err != nil {
		return err
	}
	if len(s.flags) < 100 || len(s.gates) < 100 || len(s.fields) < 100 {
		return fmt.Errorf("kubelet 1.%d shows only %d flags, %d gates and %d fields", s.image.Minor, len(s.flags), len(s.gates),
			len(s.fields))
	}
	return nil
}

// flagType keeps the types whose values udgen checks by themselves.
func flagType(shown string) string {
	switch shown {
	case "":
		return "bool"
	case "duration", "int", "int32":
		return strings.TrimSuffix(shown, "32")
	}
	return "string"
}

// surveyGates takes the names from a running kubelet, as --help leaves out those that are GA or deprecated.
func (s *survey) surveyGates(help string) error {
	plain := boot.Unchecked(userdata.Config{Cluster: s.pool.Join(userdata.Cluster{})})
	node, err := s.pool.Boot(boot.Request{Image: s.image, UserData: plain, SkipCloudInit: true, WithMetrics: true})
	if err != nil || !node.Joined {
		return errors.Join(err, fmt.Errorf("a plain node with kubelet 1.%d does not join: %s", s.image.Minor, node.Log))
	}

	isOn := map[string]bool{}
	for _, gate := range gateInMetrics.FindAllStringSubmatch(node.Metrics, -1) {
		isOn[gate[1]] = gate[2] == "1"
	}
	var inHelp []string
	for _, gate := range gateInHelp.FindAllStringSubmatch(help, -1) {
		isOn[gate[1]] = gate[2] == "true" // the default, since the image turns some on
		inHelp = append(inHelp, gate[1])
	}

	s.gates = map[string]string{}
	for gate, on := range isOn {
		s.gates[gate] = "off"
		if on {
			s.gates[gate] = "on"
		}
	}
	return s.markLockedGates(lo.OmitByKeys(isOn, inHelp))
}

// markLockedGates tries to turn each of some gates the other way.
func (s *survey) markLockedGates(isOn map[string]bool) error {
	gates := lo.Keys(isOn)
	outputs, err := s.probe(lo.Map(gates, func(gate string, _ int) boot.Probe {
		return boot.Probe{Args: []string{stopAtValidation, fmt.Sprintf("--feature-gates=%s=%t", gate, !isOn[gate])}}
	})...)

	for i, output := range outputs {
		if strings.Contains(output, "feature is locked to") {
			s.gates[gates[i]] = "locked-" + s.gates[gates[i]]
		}
	}
	return err
}

// samples are values that no field has by default.
var samples = map[kubelet.Type]any{
	kubelet.String: "x", kubelet.Bool: true, kubelet.Int32: 7, kubelet.Int64: 65536, kubelet.Float: 0.5, kubelet.Duration: "7s",
	kubelet.Strings: []string{"x"}, kubelet.Objects: []map[string]int{{}},
	kubelet.StringMap: map[string]string{"x": "1"}, kubelet.BoolMap: map[string]bool{}, kubelet.StringsMap: map[string][]string{"x": {"1"}},
}

// surveyFields sets each field alone with all gates off, and reads which gate kubelet then asks for.
func (s *survey) surveyFields() error {
	fields := kubelet.Fields()
	outputs, err := s.probe(lo.Map(fields, func(field kubelet.Field, _ int) boot.Probe { return probeOf(field) })...)

	s.fields = map[string]string{}
	for i, output := range outputs {
		if !unknownField.MatchString(output) {
			s.fields[fields[i].Name] = cmp.Or(s.gateNamedIn(output), "present")
		}
	}
	return err
}

func probeOf(field kubelet.Field) boot.Probe {
	value := samples[field.Type]
	path := strings.Split(field.Name, ".")
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}

	config, _ := json.Marshal(map[string]any{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", path[0]: value})
	return boot.Probe{Config: string(config), Args: []string{stopAtValidation, "--feature-gates=AllAlpha=false,AllBeta=false"}}
}

func (s *survey) gateNamedIn(output string) string {
	_, complaints, _ := strings.Cut(output, "failed to validate kubelet configuration")
	complaints, _, _ = strings.Cut(complaints, "path: &TypeMeta") // the whole configuration follows
	words := strings.FieldsFunc(complaints, func(c rune) bool { return !text.IsAlphanumeric(c) })
	gate, _ := lo.Find(words, func(word string) bool { return s.gates[word] != "" })
	return gate
}
