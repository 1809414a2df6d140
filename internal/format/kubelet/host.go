package kubelet

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
)

// imagePaths are the files that every Linux image has, or that its bootstrap writes.
var imagePaths = strings.Fields(`/ /etc/kubernetes/pki/ca.crt /var/lib/kubelet/kubeconfig /etc/kubernetes/kubelet/config.json
	/etc/kubernetes/kubelet/config.json.d /etc/kubernetes/kubelet/kubelet-config.json /etc/eks/image-credential-provider
	/etc/eks/image-credential-provider/config.json /run/containerd/containerd.sock /var/run/containerd/containerd.sock`)

// mayLack reports whether neither the image nor the user's data is known to have a path, which was given at a place.
func (n Node) mayLack(path string, at diag.Place) bool {
	path = strings.TrimPrefix(path, "unix://")
	ownMentions := lo.Ternary(at.Source == nil, 0, 1)
	return n.OS != windows && path != "" && !slices.Contains(imagePaths, path) && n.Mentions(path) <= ownMentions
}

// A reservation beyond these is more than many instances have.
const (
	manyCPUs   = 8
	muchMemory = 32 << 30
)

// dependsOnNode warns of the settings whose fate the image, the instance or the cluster decides.
func (c checker) dependsOnNode(setting *Setting) {
	switch value := setting.Value.Text; setting.Field {
	case "authentication.x509.clientCAFile", "tlsCertFile", "tlsPrivateKeyFile", "containerRuntimeEndpoint", "imageServiceEndpoint",
		"cgroupRoot":
		if c.mayLack(value, setting.At) {
			c.mayFail(setting, "kubelet does not start unless the node has %s", diag.Short(value)).
				Hint("create it in your user data, if the image lacks it")
		}
	case "address":
		if address, err := netip.ParseAddr(value); err == nil && !address.IsUnspecified() && !address.IsLoopback() {
			c.mayFail(setting, "kubelet does not start unless the instance has the address %s", value).Hint("remove it, or give 0.0.0.0")
		}
	case "rotateCertificates":
		if value == "true" {
			c.mayFail(setting, "with rotateCertificates, kubelet gives up its IAM identity and waits for a client certificate").
				Hint("remove it, unless the cluster signs such certificates; serverTLSBootstrap rotates the serving certificate")
		}
	case "kubeReserved", "systemReserved", "evictionHard":
		amount, _ := quantityValue(value)
		if (setting.Entry == "cpu" && amount > manyCPUs) || (strings.HasPrefix(setting.Entry, "memory") && amount > muchMemory) {
			c.mayFail(setting, "kubelet does not start unless the instance has more than %s", value).
				Hint("check the unit of %s", setting.Key)
		}
	case "reservedSystemCPUs":
		if highest, _ := highestCPU(value); highest >= manyCPUs {
			c.mayFail(setting, "kubelet does not start unless the instance has %d CPUs", highest+1).
				Hint("check it against the smallest instance type")
		}
	case "cgroupDriver":
		if value != "" && value != "systemd" && c.OS != windows {
			c.ignored(setting, "containerd uses the cgroup driver systemd: kubelet either ignores %q, or cannot start pods",
				diag.Short(value)).Hint("remove it")
		}
	case "failCgroupV1":
		c.needsCgroupV2(setting, value == "true")
	case "memorySwap.swapBehavior":
		c.needsCgroupV2(setting, value == "LimitedSwap")
	case "singleProcessOOMKill", "userNamespaces.idsPerPod":
		c.want(setting, c.OS != windows, "left out on Windows")
		c.needsCgroupV2(setting, value == "false")
	}
}

func (c checker) needsCgroupV2(setting *Setting, needs bool) {
	switch {
	case needs && c.CgroupV1:
		c.fail(setting, "%s: %s needs cgroup v2, and the image has v1", setting.Field, setting.Value.Text).Hint("remove it, or use AL2023")
	case needs && c.Nodeadm:
		c.report.Notef(setting.At, diag.DependsOnNode, "%s: %s needs cgroup v2", setting.Field, setting.Value.Text).
			Hint("nothing to do, unless your image is set to boot with v1")
	}
}
