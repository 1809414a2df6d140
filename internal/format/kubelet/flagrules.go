package kubelet

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/unknown"
)

// flagType is "bool" for a flag that takes no value, and absent for one that no version has.
func flagType(name string) string {
	for change := range strings.FieldsSeq(string(flagHistories.of(name))) {
		_, kind, _ := strings.Cut(change, "=")
		return kind
	}
	return absent
}

// isCadvisors reports whether a flag comes from cAdvisor, which only the kubelet for Linux holds.
func isCadvisors(name string) bool {
	return strings.HasPrefix(name, "storage-driver-") || strings.HasPrefix(name, "event-storage-") || slices.Contains(strings.Fields(
		`application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace enable-load-reader
		global-housekeeping-interval housekeeping-interval log-cadvisor-usage machine-id-file`), name)
}

// CheckFlags applies the rules for the flags that set no field. Check does the others.
func (n Node) CheckFlags(r *diag.Report, flags []Flag) {
	for _, flag := range flags {
		_, isField := ForFlag(flag.Name)
		if isField || flag.Name == "" || flag.Name == LabelsFlag ||
			!n.checkName(r, named{"the flag --", flag.Name, flagHistories, flag.At}) || unknown.In(flag.Value) {
			continue
		}
		if wanted := n.wanted(flag, flags); wanted != "" {
			r.Errorf(flag.At, diag.KubeletFlagInvalid, "kubelet would not start: --%s must be %s, not %q", flag.Name, wanted,
				diag.Short(flag.Value)).
				Hint("correct the flag, or remove it")
		}
		switch flag.Name {
		case "config", "config-dir", "kubeconfig", "bootstrap-kubeconfig", "image-credential-provider-bin-dir",
			"image-credential-provider-config":
			if n.mayLack(flag.Value, flag.At) {
				r.Warnf(flag.At, diag.DependsOnNode, "the node may not join: kubelet does not start unless the node has %s",
					diag.Short(flag.Value)).
					Hint("create it in your user data, if the image lacks it")
			}
		case "hostname-override":
			r.Warnf(flag.At, diag.DependsOnNode,
				"the node may not join: the cluster lets it register only under the name that its IAM identity maps to").
				Hint("remove the flag")
		}
	}
}

// wanted says what a flag's value must be, or is "" if it is good.
func (n Node) wanted(flag Flag, all []Flag) string {
	value := flag.Value
	isTrue, boolErr := strconv.ParseBool(value)
	_, intErr := strconv.ParseInt(value, 0, 64)
	duration, durationErr := time.ParseDuration(value)
	switch kind := flagType(flag.Name); {
	case kind == "bool" && boolErr != nil:
		return "true or false"
	case kind == "int" && intErr != nil:
		return "an integer"
	case kind == "duration" && durationErr != nil:
		return "a duration such as 90s"
	}
	if n.OS == windows && isCadvisors(flag.Name) {
		return "left out on Windows"
	}
	wanted, ok := "", true
	switch flag.Name {
	case "help", "version":
		wanted, ok = "left out, as it only prints", flag.Name == "version" && value == "false"
	case "windows-service", "windows-priorityclass":
		wanted, ok = "left out on Linux", n.OS != "linux"
	case "cloud-provider":
		wanted, ok = "external", value == "" || value == "external" || (value == "aws" && n.Minor != 0 && n.Minor < 27)
	case "global-housekeeping-interval":
		wanted, ok = "above 0s", duration > 0
	case "minimum-container-ttl-duration":
		wanted, ok = "at least 0s", duration >= 0
	case "root-dir":
		wanted, ok = "an absolute path", n.OS == windows || path.IsAbs(value)
	case "image-credential-provider-config":
		wanted, ok = "a file, as the image names a directory of providers", value != ""
	case "exit-on-lock-contention":
		wanted, ok = "given with --lock-file", !isTrue || slices.ContainsFunc(all, func(other Flag) bool {
			return other.Name == "lock-file" || other.Name == ""
		})
	case "vmodule":
		wanted, ok = "a list of pattern=N", lo.EveryBy(splitList(value), func(item string) bool {
			pattern, level, _ := strings.Cut(item, "=")
			return pattern != "" && level != "" && trimDigits(level) == ""
		})
	case "node-ip":
		addresses := lo.Filter(splitList(value), func(address string, _ int) bool { return isAddress(address) })
		wanted, ok = "one address, or one of each IP family",
			len(lo.UniqBy(addresses, func(a string) bool { return strings.Contains(a, ":") })) == len(addresses)
	}
	return lo.Ternary(ok, "", wanted)
}
