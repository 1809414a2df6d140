//go:build linux

// Package generate writes udgen's tables of facts about other programs, by asking those programs.
package generate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// survey is what one version of kubelet has.
type survey struct {
	pool                               *boot.Pool
	image                              boot.Image
	gates, dependencies, flags, fields states
}

var kubeletTables = []struct {
	file, legend string
	statesIn     func(*survey) states
}{
	{
		file:     "gates.txt",
		legend:   "From each minor version on, a feature gate is off or on by default, locked-off, locked-on, or absent.",
		statesIn: func(s *survey) states { return s.gates },
	},
	{
		file:     "dependencies.txt",
		legend:   "While A:B is present, kubelet refuses to start with the feature gate A on and B off.",
		statesIn: func(s *survey) states { return s.dependencies },
	},
	{
		file:     "flags.txt",
		legend:   "From each minor version on, a flag takes a value of this type, or is absent.",
		statesIn: func(s *survey) states { return s.flags },
	},
	{
		file:     "fields.txt",
		legend:   "From each minor version on, a field is present, needs the feature gate that is named, or is absent.",
		statesIn: func(s *survey) states { return s.fields },
	},
}

// Kubelet writes the tables of gates, flags and fields. It asks these versions, and keeps what the tables say of any other.
func Kubelet(pool *boot.Pool, minors []int) ([]Table, error) {
	var surveys []*survey
	var running errgroup.Group
	for _, minor := range minors {
		s := &survey{pool: pool, image: boot.Image{Minor: minor, Containerd: 2}}
		surveys = append(surveys, s)
		running.Go(s.run)
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}

	var tables []Table
	for _, table := range kubeletTables {
		path := "internal/format/kubelet/data/" + table.file
		all, err := readHistory(path)
		if err != nil {
			return nil, err
		}

		for _, s := range surveys {
			all[s.image.Minor] = table.statesIn(s)
		}
		tables = append(tables, Table{Path: path, Content: all.format(table.legend)})
	}
	return tables, nil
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
	s.flags = states{}
	for _, flag := range flagInHelp.FindAllStringSubmatch(help[0], -1) {
		s.flags[flag[1]] = flagType(flag[2])
	}
	if err := s.surveyGates(help[0]); err != nil {
		return err
	}
	if err := s.surveyDependencies(); err != nil {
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
		// The image turns some gates on. Others are on in the help, but not while kubelet is compatible with the version before.
		isRunning, isInMetrics := isOn[gate[1]]
		isOn[gate[1]] = gate[2] == "true" && (isRunning || !isInMetrics)
		inHelp = append(inHelp, gate[1])
	}

	s.gates = states{}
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

func (s *survey) unlockedGates() []string {
	return lo.Keys(lo.OmitBy(s.gates, func(_, state string) bool { return strings.HasPrefix(state, "locked-") }))
}

// gatesFlag sets every gate that is not locked.
func (s *survey) gatesFlag(isOn func(gate string) bool) string {
	settings := lo.Map(s.unlockedGates(), func(gate string, _ int) string { return fmt.Sprintf("%s=%t", gate, isOn(gate)) })
	return "--feature-gates=" + strings.Join(settings, ",")
}

// dependenciesFrom is the first version whose gates depend on each other.
const dependenciesFrom = 35

var unmetDependency = regexp.MustCompile(`(\w+) is enabled, but depends on features that are disabled: \[(\w+)\]`)

// surveyDependencies turns each gate off alone, with all others on. Kubelet then names those that need it.
func (s *survey) surveyDependencies() error {
	if s.image.Minor < dependenciesFrom {
		return nil
	}

	outputs, err := s.probe(lo.Map(s.unlockedGates(), func(off string, _ int) boot.Probe {
		return boot.Probe{Args: []string{stopAtValidation, s.gatesFlag(func(gate string) bool { return gate != off })}}
	})...)

	s.dependencies = states{}
	for _, match := range unmetDependency.FindAllStringSubmatch(strings.Join(outputs, "\n"), -1) {
		s.dependencies[match[1]+":"+match[2]] = "present"
	}
	return err
}

// samples are values that no field has by default.
var samples = map[kubelet.Type]any{
	kubelet.String: "x", kubelet.Bool: true, kubelet.Int32: 7, kubelet.Int64: 65536, kubelet.Float: 0.5, kubelet.Duration: "7s",
	kubelet.Strings: []string{"x"}, kubelet.Integers: []int{29}, kubelet.Objects: []map[string]int{{}},
	kubelet.StringMap: map[string]string{"x": "1"}, kubelet.BoolMap: map[string]bool{}, kubelet.StringsMap: map[string][]string{"x": {"1"}},
}

// surveyFields sets each field alone with all gates off, and reads which gate kubelet then asks for.
func (s *survey) surveyFields() error {
	fields := kubelet.Fields()
	args := []string{stopAtValidation, s.gatesFlag(func(string) bool { return false })}
	outputs, err := s.probe(lo.Map(fields, func(field kubelet.Field, _ int) boot.Probe {
		return boot.Probe{Config: configWithOnly(field), Args: args}
	})...)

	s.fields = states{}
	for i, output := range outputs {
		if !unknownField.MatchString(output) {
			s.fields[fields[i].Name] = cmp.Or(s.gateNamedIn(output), "present")
		}
	}
	return err
}

func configWithOnly(field kubelet.Field) string {
	value := samples[field.Type]
	if field.Name == "memoryReservationPolicy" { // which needs a gate for just one of its values
		value = "TieredReservation"
	}

	path := strings.Split(field.Name, ".")
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}

	config, _ := json.Marshal(map[string]any{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", path[0]: value})
	return string(config)
}

func (s *survey) gateNamedIn(output string) string {
	_, complaints, _ := strings.Cut(output, "failed to validate kubelet configuration")
	complaints, _, _ = strings.Cut(complaints, "path: &TypeMeta") // the whole configuration follows
	words := strings.FieldsFunc(complaints, func(c rune) bool { return !text.IsAlphanumeric(c) })
	gate, _ := lo.Find(words, func(word string) bool { return s.gates[word] != "" })
	return gate
}
