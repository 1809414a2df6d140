package kubelet

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// imagePaths are the files that every Linux image has, or that its bootstrap writes.
var imagePaths = []string{
	"/",
	"/etc/kubernetes/pki/ca.crt",
	"/var/lib/kubelet/kubeconfig",
	"/etc/kubernetes/kubelet/config.json",
	"/etc/kubernetes/kubelet/config.json.d",
	"/etc/eks/image-credential-provider",
	"/etc/eks/image-credential-provider/config.json",
	"/run/containerd/containerd.sock",
	"/var/run/containerd/containerd.sock",
}

// al2Config is kubelet's configuration where nodeadm does not write it.
const al2Config = "/etc/kubernetes/kubelet/kubelet-config.json"

// mayLack reports whether neither the image nor the user's data is known to have a path. at is where the path was given.
func (n Node) mayLack(path string, at finding.Place) bool {
	path = strings.TrimPrefix(path, "unix://")
	cannotTell := n.OS == windows || path == "" || text.HasHole(path)
	if cannotTell || slices.Contains(imagePaths, path) || (path == al2Config && !n.Nodeadm) {
		return false
	}

	mentions := n.Mentions(path)
	if at.Source != nil {
		mentions-- // the setting itself is in the user's data
	}
	return mentions <= 0
}

// A reservation beyond these is more than many instances have.
const (
	manyCPUs   = 8
	muchMemory = 32 << 30
)

// checkAgainstHost warns of the settings that work only with some images, instances or clusters.
func (c checker) checkAgainstHost(setting *Setting) {
	value := setting.Value.Text
	switch setting.Field {
	case "authentication.x509.clientCAFile", "tlsCertFile", "tlsPrivateKeyFile",
		"containerRuntimeEndpoint", "imageServiceEndpoint", "cgroupRoot":
		if c.mayLack(value, setting.At) {
			c.mayFail(setting, "kubelet does not start unless the node has %s", finding.Short(value)).
				Hint("create it in your user data, if the image lacks it")
		}

	case "address":
		if isSpecificAddress(value) {
			c.mayFail(setting, "kubelet does not start unless the instance has the address %s", value).Hint("remove it, or give 0.0.0.0")
		}

	case "rotateCertificates":
		if value == "true" {
			c.mayFail(setting, "with rotateCertificates, kubelet gives up its IAM identity and waits for a client certificate").
				Hint("remove it, unless the cluster signs such certificates; serverTLSBootstrap rotates the serving certificate")
		}

	case "kubeReserved", "systemReserved", "evictionHard":
		if isLargeReservation(setting.Entry, value) {
			c.mayFail(setting, "%s is %s, and kubelet does not start unless the instance has more than that", setting.Key, value).
				Hint("check its unit, and compare it with the smallest instance type")
		}

	case "reservedSystemCPUs":
		if highest, _ := highestCPU(value); highest >= manyCPUs {
			c.mayFail(setting, "kubelet does not start unless the instance has %d CPUs", highest+1).
				Hint("check it against the smallest instance type")
		}

	case "cgroupDriver":
		isOtherDriver := value != "" && value != "systemd"
		if isOtherDriver && c.OS != windows {
			c.ignored(setting,
				"containerd uses the cgroup driver systemd: kubelet either ignores %q, or cannot start pods", finding.Short(value)).
				Hint("remove it")
		}

	default:
		c.checkCgroupVersion(setting)
	}
}

// isSpecificAddress reports whether s is an address that only some hosts have.
func isSpecificAddress(s string) bool {
	address, err := netip.ParseAddr(s)
	if err != nil {
		return false
	}
	return !address.IsUnspecified() && !address.IsLoopback()
}

// isLargeReservation takes a resource or an eviction signal, and its quantity.
func isLargeReservation(name, quantity string) bool {
	amount, _ := QuantityValue(quantity)
	if name == "cpu" {
		return amount > manyCPUs
	}
	return strings.HasPrefix(name, "memory") && amount > muchMemory
}

// RefusesCgroupV1From is the first version in which failCgroupV1 is true unless it is set.
const RefusesCgroupV1From = 35

// cgroupV2Values maps a field to the value of it that needs cgroup v2.
var cgroupV2Values = map[string]string{
	"failCgroupV1":            "true",
	"memorySwap.swapBehavior": "LimitedSwap",
	"singleProcessOOMKill":    "false",
}

func (c checker) checkCgroupVersion(setting *Setting) {
	value, hasOne := cgroupV2Values[setting.Field]
	if !hasOne || setting.Value.Text != value {
		return
	}

	if c.CgroupV1 {
		c.fail(setting, "%s: %s needs cgroup v2, and the image has v1", setting.Field, value).Hint("remove it, or use AL2023")
	} else if c.Nodeadm {
		c.report.Notef(setting.At, finding.DependsOnNode, "%s: %s needs cgroup v2", setting.Field, value).
			Hint("nothing to do, unless your image is set to boot with v1")
	}
}

// checkLinuxOnly reports the fields that the kubelet for Windows refuses with any value.
func (c checker) checkLinuxOnly(setting *Setting) {
	isLinuxOnly := slices.Contains([]string{"singleProcessOOMKill", idsPerPodField, podSysctls}, setting.Field)
	if isLinuxOnly && c.OS == windows {
		c.fail(setting, "%s is not supported on Windows", setting.Field).Hint("remove it")
	}
}
