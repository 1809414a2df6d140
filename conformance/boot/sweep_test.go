//go:build linux

package boot_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/userdata"
)

var wholeSweep = flag.Bool("whole-sweep", false, "run every case of the sweep, and not only a sample")

// sweepSample is the share of the sweep that runs by default: one case in so many.
const sweepSample = 8

// sweepCase is kubelet settings, or flags, to try on the real kubelet.
type sweepCase struct {
	fields string // as flow-style YAML, without the braces
	flags  string
}

func (c sweepCase) String() string { return strings.TrimSpace(c.fields + " " + c.flags) }

// byType are the values that every field of a type is tried with.
var byType = map[kubelet.Type][]string{
	kubelet.Bool: {"true", "false"}, kubelet.Int32: {"-1", "0", "1", "70000"}, kubelet.Int64: {"-2", "0", "65536"},
	kubelet.Float: {"0", "0.5", "1.1"}, kubelet.Duration: {"-1s", "0s", "500ms", "1h"}, kubelet.String: {`""`, "misspelt"},
	kubelet.Strings: {"[]", "[misspelt]"}, kubelet.Objects: {"[]"},
	kubelet.StringMap: {"{misspelt: '1'}"}, kubelet.BoolMap: {"{Misspelt: true}"}, kubelet.StringsMap: {"{a: [b]}"},
}

// nested turns a.b and 1 into a: {b: 1}.
func nested(field, value string) string {
	return strings.ReplaceAll(field, ".", ": {") + ": " + value + strings.Repeat("}", strings.Count(field, "."))
}

func listedCases(t *testing.T, file string) (cases []sweepCase) {
	for line := range strings.Lines(readData(t, "conformance/boot/testdata/"+file)) {
		fields, flags, _ := strings.Cut(" "+strings.TrimSpace(line), " --")
		if flags != "" {
			flags = "--" + flags
		}
		cases = append(cases, sweepCase{strings.TrimSpace(fields), flags})
	}
	return cases
}

// sweepCases are all the cases for the oldest and the newest kubelet, and for those between, the ones on which the two differ.
func sweepCases(t *testing.T, minor int) []sweepCase {
	cases := listedCases(t, "sweep-versions.txt")
	if minor != slices.Min(boot.Minors) && minor != newest {
		return cases
	}
	for _, field := range kubelet.Fields() {
		for _, value := range byType[field.Type] {
			cases = append(cases, sweepCase{fields: nested(field.Name, value)})
		}
	}
	cases = append(cases, listedCases(t, "sweep.txt")...)
	// Each gate of any version is set against its default, and each flag that sets no field is given a value.
	for line := range strings.Lines(readData(t, "internal/format/kubelet/data/gates.txt")) {
		gate, isOn := strings.Fields(line)[0], false
		for _, change := range strings.Fields(line)[1:] {
			if change[:2] <= strconv.Itoa(minor) {
				isOn = strings.HasSuffix(change, "on")
			}
		}
		cases = append(cases, sweepCase{fields: fmt.Sprintf("featureGates: {%s: %t}", gate, !isOn)})
	}
	for line := range strings.Lines(readData(t, "internal/format/kubelet/data/flags.txt")) {
		name := strings.Fields(line)[0]
		if _, isField := kubelet.ForFlag(name); !isField {
			cases = append(cases, sweepCase{flags: "--" + name + "=misspelt"}, sweepCase{flags: "--" + name + "=1"})
		}
	}
	return lo.Uniq(cases)
}

// readData returns a file of the checkout without its comments and empty lines.
func readData(t *testing.T, path string) string {
	return regexp.MustCompile(`(?m)^(#.*)?\n`).ReplaceAllString(manual.Read(t, path), "")
}

func TestSweep(t *testing.T) {
	exceptions, total := sweepExceptions(t), 0
	for _, minor := range boot.Minors {
		for _, c := range sweepCases(t, minor) {
			config := on(minor, userdata.Config{KubeletFlags: strings.Fields(c.flags)})
			if err := yaml.Unmarshal([]byte("{"+c.fields+"}"), &config.Kubelet); err != nil {
				t.Fatalf("%s: %v", c, err)
			}
			forms := map[string]func(userdata.Config) ([]byte, userdata.Findings){"config": boot.UserData}
			if _, hasFlags := plainFlags("", config.Kubelet); hasFlags && c.fields != "" && (minor == boot.Minors[0] || minor == newest) {
				forms["flags"] = asAL2Flags
			}
			for form, userData := range forms {
				total++
				name := fmt.Sprintf("1.%d/%s/%s", minor, form, c)
				if !*wholeSweep && sha256.Sum256([]byte(name))[0]%sweepSample != 0 {
					continue
				}
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					data, findings := userData(config)
					node := run(t, boot.Request{Image: boot.Image{Minor: minor, Containerd: 2}, UserData: data, SkipCloudInit: true})
					agree(t, findings, node, exceptions[c.String()])
				})
			}
		}
	}
	if total < 1000 {
		t.Errorf("the sweep has only %d cases", total)
	}
}

// sweepExceptions reads the cases whose outcome depends on the image or the instance.
func sweepExceptions(t *testing.T) map[string]exception {
	var groups []struct {
		exception `yaml:",inline"`
		Cases     []string
	}
	if err := yaml.Unmarshal([]byte(manual.Read(t, "conformance/boot/testdata/exceptions.yaml")), &groups); err != nil {
		t.Fatal(err)
	}
	exceptions := map[string]exception{}
	for _, group := range groups {
		for _, name := range group.Cases {
			exceptions[name] = group.exception
		}
	}
	return exceptions
}

var extraArgs = regexp.MustCompile(`--kubelet-extra-args '(.*)'`)

// asAL2Flags gives the AL2023 image, which configures kubelet much as AL2 does, the flags that udgen writes for AL2.
func asAL2Flags(config userdata.Config) ([]byte, userdata.Findings) {
	config.Family = userdata.AL2
	result, err := userdata.Render(config)
	flags, _ := plainFlags("", config.Kubelet)
	flags = append(config.KubeletFlags, flags...)
	if err == nil {
		flags = []string{strings.ReplaceAll(extraArgs.FindStringSubmatch(result.Parts[0].Content)[1], "%%", "%")}
	}
	// AL2 sets no shutdown period, and no reserved cgroups beside --reserved-cpus.
	image := userdata.Kubelet{"shutdownGracePeriod": "0s", "shutdownGracePeriodCriticalPods": "0s"}
	if strings.Contains(strings.Join(flags, " "), "--reserved-cpus") {
		image["kubeReservedCgroup"], image["systemReservedCgroup"] = "", ""
	}
	return boot.Unchecked(userdata.Config{Cluster: config.Cluster, Kubelet: image, KubeletFlags: flags}), result.Findings
}

// plainFlags writes fields as flags with no check of their values. It is false if one has no flag.
func plainFlags(prefix string, fields userdata.Kubelet) (flags []string, possible bool) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, known := kubelet.Lookup(prefix + name)
		entries, isMap := fields[name].(userdata.Kubelet)
		items, isList := fields[name].([]any)
		switch {
		case isMap && !known:
			below, possible := plainFlags(prefix+name+".", entries)
			if !possible {
				return nil, false
			}
			flags = append(flags, below...)
		case field.Flag == "" || field.Type == kubelet.Objects || field.Type == kubelet.StringsMap:
			return nil, false
		case isMap:
			separator := lo.Ternary(name == "evictionHard" || name == "evictionSoft", "<", "=")
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				flags = append(flags, fmt.Sprint("--", field.Flag, "=", key, separator, entries[key]))
			}
		case isList:
			flags = append(flags,
				"--"+field.Flag+"="+strings.Join(lo.Map(items, func(item any, _ int) string { return fmt.Sprint(item) }), ","))
		default:
			flags = append(flags, fmt.Sprintf(`--%s="%v"`, field.Flag, fields[name]))
		}
	}
	return flags, true
}
