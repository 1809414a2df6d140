package kubelet

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// inTreeProviderUntil is the last version whose kubelet has the cloud provider aws.
const inTreeProviderUntil = 26

// CheckFlags applies the rules for the flags that set no field. Check does the others.
func (n Node) CheckFlags(r *finding.Report, flags []Flag) {
	for _, flag := range flags {
		_, isField := ForFlag(flag.Name)
		isCheckedElsewhere := isField || flag.Name == LabelsFlag
		if isCheckedElsewhere || flag.Name == "" {
			continue
		}

		exists := n.checkName(r, flagNamed(flag.Name, flag.At))
		if !exists || unknown.AtBoot(flag.Value) {
			continue
		}

		if obstacle := n.flagObstacle(flag, flags); obstacle != "" {
			r.Errorf(flag.At, finding.KubeletFlagInvalid, "kubelet would not start: --%s %s", flag.Name, obstacle).Hint("remove the flag")
		} else if wanted := n.wantedValue(flag); wanted != "" {
			r.Errorf(flag.At, finding.KubeletFlagInvalid,
				"kubelet would not start: --%s must be %s, not %q", flag.Name, wanted, finding.Short(flag.Value)).
				Hint("correct the flag, or remove it")
		}
		n.checkFlagAgainstHost(r, flag)
	}
}

// checkFlagAgainstHost warns of the flags that work only with some images or clusters.
func (n Node) checkFlagAgainstHost(r *finding.Report, flag Flag) {
	switch flag.Name {
	case "config", "config-dir", "kubeconfig", "bootstrap-kubeconfig",
		"image-credential-provider-bin-dir", "image-credential-provider-config":
		if n.mayLack(flag.Value, flag.At) {
			r.Warnf(flag.At, finding.DependsOnNode,
				"the node may not join: kubelet does not start unless the node has %s", finding.Short(flag.Value)).
				Hint("create it in your user data, if the image lacks it")
		}
	case "hostname-override":
		// A hole may well become the right name.
		if !text.HasHole(flag.Value) {
			r.Warnf(flag.At, finding.DependsOnNode,
				"the node may not join: the cluster lets it register only under the name that its IAM identity maps to").
				Hint("remove the flag")
		}
	}
}

// flagObstacle says why the node cannot have a flag at all, or is "".
func (n Node) flagObstacle(flag Flag, all []Flag) string {
	isForWindows := flag.Name == "windows-service" || flag.Name == "windows-priorityclass"
	printsVersion := flag.Name == "version" && flag.Value != "false" && !text.HasHole(flag.Value)

	isOn, _ := strconv.ParseBool(flag.Value)
	needsLockFile := flag.Name == "exit-on-lock-contention" && isOn
	mayBeLockFile := func(other Flag) bool { return other.Name == "lock-file" || other.Name == "" }

	switch {
	case n.OS == windows && isCadvisorFlag(flag.Name):
		return "does not exist on Windows"
	case n.OS == "linux" && isForWindows:
		return "does not exist on Linux"
	case flag.Name == "help" || printsVersion:
		return "makes it print a text and exit"
	case needsLockFile && !slices.ContainsFunc(all, mayBeLockFile):
		return "needs --lock-file"
	default:
		return ""
	}
}

// wantedValue says what a flag's value must be, or is "" if the value is valid. So do the functions that it calls.
func (n Node) wantedValue(flag Flag) string {
	if text.HasHole(flag.Value) {
		return wantedList(flag)
	}
	return cmp.Or(wantedType(flag), wantedList(flag), n.wantedScalar(flag))
}

func wantedType(flag Flag) string {
	switch flagType(flag.Name) {
	case "bool":
		_, err := strconv.ParseBool(flag.Value)
		return unless(err == nil, "true or false")
	case "int":
		_, err := strconv.ParseInt(flag.Value, 0, 64)
		return unless(err == nil, "an integer")
	case "duration":
		_, err := time.ParseDuration(flag.Value)
		return unless(err == nil, "a duration such as 90s")
	default:
		return ""
	}
}

// wantedList is for the flags that take a list. It passes over the items that have a hole.
func wantedList(flag Flag) string {
	items := slices.DeleteFunc(splitList(flag.Value), text.HasHole)
	switch flag.Name {
	case "vmodule":
		return unless(lo.EveryBy(items, isModuleLevel), "a list of pattern=N")
	case "node-ip":
		return unless(hasOneAddressPerFamily(items), "one address, or one of each IP family")
	default:
		return ""
	}
}

func (n Node) wantedScalar(flag Flag) string {
	value := flag.Value
	duration, _ := time.ParseDuration(value)

	switch flag.Name {
	case "cloud-provider":
		hasInTreeProvider := n.Minor != 0 && n.Minor <= inTreeProviderUntil
		isExternal := value == "" || value == "external"
		return unless(isExternal || (value == "aws" && hasInTreeProvider), "external")
	case "global-housekeeping-interval":
		return unless(duration > 0, "above 0s")
	case "minimum-container-ttl-duration":
		return unless(duration >= 0, "at least 0s")
	case "root-dir":
		return unless(n.OS == windows || path.IsAbs(value), "an absolute path")
	case "image-credential-provider-config":
		return unless(value != "", "a path while the image sets --image-credential-provider-bin-dir")
	default:
		return ""
	}
}

// unless returns wanted, or "" for a value that is valid.
func unless(isValid bool, wanted string) string {
	if isValid {
		return ""
	}
	return wanted
}

var cadvisorFlags = []string{
	"application-metrics-count-limit", "boot-id-file", "container-hints", "containerd", "containerd-namespace", "enable-load-reader",
	"global-housekeeping-interval", "housekeeping-interval", "log-cadvisor-usage", "machine-id-file",
}

// isCadvisorFlag reports whether a flag comes from cAdvisor, which only the kubelet for Linux holds.
func isCadvisorFlag(name string) bool {
	isForStorage := strings.HasPrefix(name, "storage-driver-") || strings.HasPrefix(name, "event-storage-")
	return isForStorage || slices.Contains(cadvisorFlags, name)
}

// isModuleLevel reports whether an item of --vmodule is pattern=N.
func isModuleLevel(item string) bool {
	pattern, level, _ := strings.Cut(item, "=")
	return pattern != "" && isDigits(level)
}

// hasOneAddressPerFamily passes over what is no address, as kubelet does.
func hasOneAddressPerFamily(items []string) bool {
	addresses := lo.Filter(items, func(item string, _ int) bool { return isAddress(item) })
	ipv6 := lo.CountBy(addresses, func(address string) bool { return strings.Contains(address, ":") })
	ipv4 := len(addresses) - ipv6
	return ipv4 <= 1 && ipv6 <= 1
}
