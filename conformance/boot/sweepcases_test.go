//go:build linux

package boot_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/userdata"
)

// sweptWholeFrom is the first of the recent versions, each of which gets all the inputs.
const sweptWholeFrom = 34

// sweepCases are all the inputs on the oldest and the recent kubelets, and on those between, the ones on which they differ.
func sweepCases(t *testing.T) []sweep.Case {
	var cases []sweep.Case
	for _, minor := range boot.AllMinors {
		getsAll := minor == oldest || minor >= sweptWholeFrom
		inputs := readRows(t, "conformance/boot/testdata/sweep-versions.txt")
		if getsAll {
			listed := readRows(t, "conformance/boot/testdata/sweep.txt")
			inputs = slices.Concat(inputs, fieldInputs(), listed, gateInputs(t, minor), flagInputs(t))
		}

		for _, input := range lo.Uniq(inputs) {
			asConfig := sweep.Case{Minor: minor, Form: sweep.AsConfig, Input: input}
			cases = append(cases, asConfig)

			if getsAll && canBeFlags(sweepConfig(t, asConfig).Kubelet) {
				cases = append(cases, sweep.Case{Minor: minor, Form: sweep.AsFlags, Input: input})
			}
		}
	}
	return cases
}

// readRows returns the lines of a file of the checkout, without its comments and empty lines.
func readRows(t *testing.T, path string) []string {
	var rows []string
	for line := range strings.Lines(manual.Read(t, path)) {
		row := strings.TrimSpace(line)
		if row != "" && !strings.HasPrefix(row, "#") {
			rows = append(rows, row)
		}
	}
	return rows
}

// valuesByType are the values that every field of a type is tried with.
var valuesByType = map[kubelet.Type][]string{
	kubelet.Bool:       {"true", "false"},
	kubelet.Int32:      {"-1", "0", "1", "70000"},
	kubelet.Int64:      {"-2", "0", "65536"},
	kubelet.Float:      {"0", "0.5", "1.1"},
	kubelet.Duration:   {"-1s", "0s", "500ms", "1h"},
	kubelet.String:     {`""`, "misspelt"},
	kubelet.Strings:    {"[]", "[misspelt]"},
	kubelet.Integers:   {"[]", "[0]", "[1]"},
	kubelet.Objects:    {"[]"},
	kubelet.StringMap:  {"{misspelt: '1'}"},
	kubelet.BoolMap:    {"{Misspelt: true}"},
	kubelet.StringsMap: {"{a: [b]}"},
}

func fieldInputs() []string {
	var inputs []string
	for _, field := range kubelet.Fields() {
		for _, value := range valuesByType[field.Type] {
			inputs = append(inputs, nested(field.Name, value))
		}
	}
	return inputs
}

// nested turns a.b and 1 into a: {b: 1}.
func nested(field, value string) string {
	return strings.ReplaceAll(field, ".", ": {") + ": " + value + strings.Repeat("}", strings.Count(field, "."))
}

// gateInputs set each gate of any version against its default in this one.
func gateInputs(t *testing.T, minor int) []string {
	var inputs []string
	for _, row := range readRows(t, "internal/format/kubelet/data/gates.txt") {
		gate, changes, _ := strings.Cut(row, " ")

		isOn := false
		for change := range strings.FieldsSeq(changes) {
			from, state, _ := strings.Cut(change, "=")
			if from <= strconv.Itoa(minor) {
				isOn = strings.HasSuffix(state, "on")
			}
		}
		inputs = append(inputs, fmt.Sprintf("featureGates: {%s: %t}", gate, !isOn))
	}
	return inputs
}

// flagInputs give a word and a number to each flag that sets no field.
func flagInputs(t *testing.T) []string {
	var inputs []string
	for _, row := range readRows(t, "internal/format/kubelet/data/flags.txt") {
		name, _, _ := strings.Cut(row, " ")
		if _, isField := kubelet.ForFlag(name); !isField {
			inputs = append(inputs, "--"+name+"=misspelt", "--"+name+"=1")
		}
	}
	return inputs
}

func sweepConfig(t *testing.T, c sweep.Case) userdata.Config {
	config, err := c.Config(pool.Join(userdata.Cluster{}))
	if err != nil {
		t.Fatalf("%s: %v", c, err)
	}
	return config
}

// sweepUserData is what a case is booted with, and what udgen says of it.
func sweepUserData(t *testing.T, c sweep.Case) ([]byte, userdata.Findings) {
	config := sweepConfig(t, c)
	if c.Form == sweep.AsFlags {
		return withAL2Flags(config)
	}
	return boot.UserData(config)
}

var extraArgs = regexp.MustCompile(`--kubelet-extra-args '(.*)'`)

// withAL2Flags gives the AL2023 image, which configures kubelet much as AL2 does, the flags that udgen writes for an AL2 group.
func withAL2Flags(config userdata.Config) ([]byte, userdata.Findings) {
	var flags []string
	result, err := userdata.Render(config)
	if err == nil {
		written := extraArgs.FindStringSubmatch(result.Parts[0].Content)[1]
		flags = []string{strings.ReplaceAll(written, "%%", "%")}
	} else {
		unchecked, _ := plainFlags("", config.Kubelet)
		flags = slices.Concat(config.KubeletFlags, unchecked)
	}

	// AL2 sets no shutdown period, and no reserved cgroups beside --reserved-cpus.
	image := userdata.Kubelet{"shutdownGracePeriod": "0s", "shutdownGracePeriodCriticalPods": "0s"}
	if strings.Contains(strings.Join(flags, " "), "--reserved-cpus") {
		image["kubeReservedCgroup"] = ""
		image["systemReservedCgroup"] = ""
	}

	return boot.Unchecked(userdata.Config{Cluster: config.Cluster, Kubelet: image, KubeletFlags: flags}), result.Findings
}

func canBeFlags(fields userdata.Kubelet) bool {
	_, possible := plainFlags("", fields)
	return possible && len(fields) > 0
}

// plainFlags writes fields as flags with no check of their values. It is false if one has no flag.
func plainFlags(prefix string, fields userdata.Kubelet) (flags []string, possible bool) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, isField := kubelet.Lookup(prefix + name)
		entries, isMap := fields[name].(userdata.Kubelet)
		items, isList := fields[name].([]any)
		hasPlainFlag := field.Flag != "" && field.Type != kubelet.Objects && field.Type != kubelet.StringsMap

		switch {
		case isMap && !isField:
			below, possible := plainFlags(prefix+name+".", entries)
			if !possible {
				return nil, false
			}
			flags = append(flags, below...)
		case !hasPlainFlag:
			return nil, false
		case isMap:
			flags = append(flags, entryFlags(field, entries)...)
		case isList:
			texts := lo.Map(items, func(item any, _ int) string { return fmt.Sprint(item) })
			flags = append(flags, "--"+field.Flag+"="+strings.Join(texts, ","))
		default:
			flags = append(flags, fmt.Sprintf(`--%s="%v"`, field.Flag, fields[name]))
		}
	}
	return flags, true
}

// entryFlags writes a flag for each entry of a map field.
func entryFlags(field *kubelet.Field, entries userdata.Kubelet) []string {
	separator := "="
	if field.Name == "evictionHard" || field.Name == "evictionSoft" {
		separator = "<"
	}

	var flags []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		flags = append(flags, fmt.Sprint("--", field.Flag, "=", key, separator, entries[key]))
	}
	return flags
}
