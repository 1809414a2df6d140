// Package brsettings knows Bottlerocket's settings: their types, the releases
// that added them, and which kubelet field each stands for. Its sources are the
// settings reference to 1.57, the release notes to 1.66 and bottlerocket-settings-models 0.31.
// It also knows the bootstrap commands to 1.56, from bottlerocket-core-kit.
package brsettings

import (
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// settingsShape has every table of the variants for EKS.
var settingsShape = sync.OnceValue(func() *tree.Shape {
	return tree.Object(tree.Fields{
		"autoscaling":               tree.Object(tree.Fields{"should-wait": boolean}),
		"aws":                       tree.Object(tree.Fields{"region": line, "config": base64, "credentials": base64, "profile": line}),
		"boot":                      bootShape(),
		keyCommands:                 byName(bootstrapCommandsShape()),
		"bootstrap-containers":      byName(bootstrapContainerShape()),
		"cloudformation":            tree.Object(tree.Fields{"should-signal": boolean, "stack-name": line, "logical-resource-id": line}),
		"container-registry":        registryShape(),
		"container-runtime":         runtimeShape(),
		"container-runtime-plugins": tree.Object(tree.Fields{"soci-snapshotter": sociShape()}),
		"dns":                       tree.Object(tree.Fields{"name-servers": tree.ListOf(address), "search-list": tree.ListOf(hostname)}),
		"host-containers":           byName(hostContainerShape()),
		"image-verifier-plugins":    verifierShape(),
		"kernel":                    kernelShape(),
		"kubelet-device-plugins":    tree.Object(tree.Fields{"nvidia": nvidiaShape()}),
		"kubelet-dra-drivers":       driversShape(),
		"kubelet-dra-drivers-net":   unconfirmed,
		"kubernetes":                kubernetesShape(),
		"measurement":               unconfirmed,
		"metrics":                   tree.Object(tree.Fields{"metrics-url": url, "send-metrics": boolean, "service-checks": strs}),
		"motd":                      str,
		"network":                   networkShape(),
		"ntp":                       ntpShape(),
		"nvidia-container-runtime":  nvidiaRuntimeShape(),
		"oci-defaults":              ociShape(),
		"oci-hooks":                 tree.Object(tree.Fields{"log4j-hotpatch-enabled": boolean}),
		"pki":                       byName(tree.Object(tree.Fields{"data": certificates, "trusted": boolean})),
		"updates":                   updatesShape(),
	})
})

func kubernetesShape() *tree.Shape {
	staticPod := tree.Object(tree.Fields{"enabled": boolean, "manifest": base64})
	credentialProvider := tolerant(tree.Fields{
		"enabled":        boolean,
		"image-patterns": tree.ListOf(line),
		"cache-duration": duration,
		"environment":    tree.MapOf(line),
	})

	fields := tree.Fields{
		KeyName:        str,
		KeyEndpoint:    str,
		KeyCertificate: str,
		keyLabels:      tree.MapOf(str),
		keyTaints:      tree.MapOf(taintShape()),

		"node-ip":                                address,
		"hostname-override":                      hostname,
		"hostname-override-source":               tree.Enum("private-dns-name", "instance-id"),
		"cloud-provider":                         tree.Enum("aws", "external", ""),
		"authentication-mode":                    tree.Enum("aws", "tls"),
		"bootstrap-token":                        line,
		"standalone-mode":                        boolean,
		"server-certificate":                     base64,
		"server-key":                             base64,
		"static-pods":                            byName(staticPod),
		"static-pods-enabled":                    boolean,
		"credential-providers":                   byName(credentialProvider),
		"device-ownership-from-security-context": boolean,
		"pod-infra-container-image":              line,

		"merge-default-eviction-settings": unconfirmed,
		"kube-reserved-memory-min":        unconfirmed,
		"fail-cgroup-v1":                  unconfirmed,
	}
	for _, setting := range mappings {
		fields[setting.key] = setting.shape
	}
	return tree.Object(fields)
}

func bootstrapContainerShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"source":    imageName,
		"mode":      mode,
		"user-data": base64,
		"essential": boolean,
		"command":   strs,
	})
}

func hostContainerShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"source":       imageName,
		"enabled":      boolean,
		"superpowered": boolean,
		"user-data":    base64,
		"command":      strs,
	})
}

func runtimeShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"max-container-log-line-size":    integer,
		"max-concurrent-downloads":       integer,
		"max-concurrent-unpacks":         integer,
		"concurrent-download-chunk-size": byteSize,
		"concurrent-layer-fetch-buffer":  byteSize,
		"cgroup-writable":                unconfirmed,
		"enable-unprivileged-ports":      boolean,
		"enable-unprivileged-icmp":       boolean,
		"snapshotter":                    tree.Enum("overlayfs", "soci"),
	})
}

func verifierShape() *tree.Shape {
	policy := tree.Fields{"trustpolicy": base64JSON}
	plugins := tree.Object(tree.Fields{"enabled": boolean, "notation": tree.Object(policy)})

	// A plugin may have any name, and what else such a one takes is not known.
	plugins.Each = tree.Object(policy)
	plugins.Each.Each = tree.Of(tree.String, tree.Int, tree.Float, tree.Bool, tree.List, tree.Map)
	return plugins
}

func ntpShape() *tree.Shape {
	server := *url
	server.OrTable = anyTable

	return tree.Object(tree.Fields{"time-servers": listOrTable(&server, anyTable), "options": strs, "logging": unconfirmed})
}

func driversShape() *tree.Shape {
	return tree.Object(tree.Fields{"nvidia": tree.Object(tree.Fields{"enabled": boolean}), "net": unconfirmed})
}

func nvidiaRuntimeShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"visible-devices-as-volume-mounts":         boolean,
		"visible-devices-envvar-when-unprivileged": boolean,
	})
}

func updatesShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"metadata-base-url": url,
		"targets-base-url":  url,
		"seed":              unsigned,
		"version-lock":      version,
		"ignore-waves":      boolean,
	})
}

func bootstrapCommandsShape() *tree.Shape {
	command := listThat(str, "a command that starts with apiclient", func(words []*tree.Node) bool {
		return len(words) > 0 && words[0].Text == "apiclient"
	})
	command.Needs = func(list *tree.Node) []*tree.Node { return list.Children[:min(len(list.Children), 1)] }

	return tree.Object(tree.Fields{"commands": tree.ListOf(command), "mode": mode, "essential": boolean})
}

// taintShape is one "value:Effect", or a list of them.
func taintShape() *tree.Shape {
	isFilled := func(n *tree.Node) bool { return !n.Is(tree.List) || len(n.Children) > 0 }
	return &tree.Shape{
		Kinds: []tree.Kind{tree.List, tree.String},
		Each:  str,
		Valid: tree.Must(`a list with at least one "value:Effect"`, isFilled),
	}
}

func bootShape() *tree.Shape {
	value := tree.StringThat("printable ASCII with one kind of quote at most", isBootValue)
	parameters := tableOf(tree.ListOf(value), "words of letters, digits, '-' and '_', joined by dots", isBootKey)

	return tree.Object(tree.Fields{
		"reboot-to-reconcile": boolean,
		"kernel-parameters":   parameters,
		"init-parameters":     parameters,
		"kernel":              parameters,
		"init":                parameters,
	})
}

func isBootKey(key string) bool {
	return lo.EveryBy(strings.Split(key, "."), func(word string) bool { return text.IsMadeOf(word, "-_") })
}

func isBootValue(s string) bool {
	isPrintable := text.IsASCII(s) && !text.HasControl(s)
	hasBothQuotes := strings.Contains(s, `"`) && strings.Contains(s, "'")
	return isPrintable && !hasBothQuotes
}

func kernelShape() *tree.Shape {
	module := tree.Object(tree.Fields{"allowed": boolean, "autoload": boolean})

	return tree.Object(tree.Fields{
		"lockdown":  tree.Enum("none", "integrity", "confidentiality"),
		"hugepages": hugepagesShape(),
		"drivers":   tolerant(tree.Fields{"nvidia": tree.Object(tree.Fields{"branch": tree.Enum("lts", "pb")})}),
		"zram":      unconfirmed,
		"modules":   tableOf(module, "up to 56 letters, digits, '-' and '_'", isModuleName),
		"sysctl":    tableOf(str, "the name of a sysctl", isSysctlName),
	})
}

func hugepagesShape() *tree.Shape {
	count := tree.StringThat(`a number such as "512", or one for each NUMA node such as "0:128,1:256"`, isPageCount)

	static := tableOf(tree.Object(tree.Fields{"count": count}), "essential, or a power of two in Ki, Mi, Gi or Ti", func(key string) bool {
		return key == "essential" || isPageSize(key)
	})
	static.Fields = tree.Fields{"essential": boolean}

	transparent := tolerant(tree.Fields{
		"enabled": tree.Enum("always", "madvise", "never"),
		"defrag":  tree.Enum("always", "madvise", "never", "defer", "defer+madvise"),
	})
	return tolerant(tree.Fields{"static": static, "transparent": transparent})
}

var pageCountPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+|\d+:\d+(,\d+:\d+)*)$`) })

func isPageCount(s string) bool {
	return pageCountPattern().MatchString(strings.ReplaceAll(s, " ", ""))
}

func isPageSize(s string) bool {
	unit := strings.TrimLeft(s, "0123456789")
	size, err := strconv.ParseUint(strings.TrimSuffix(s, unit), 10, 64)
	return err == nil && bits.OnesCount64(size) == 1 && slices.Contains([]string{"Ki", "Mi", "Gi", "Ti"}, unit)
}

func isModuleName(name string) bool { return len(name) <= 56 && text.IsMadeOf(name, "-_") }

func isSysctlName(name string) bool {
	if len(name) > 128 || !text.IsMadeOf(name, "./_-") {
		return false
	}

	// The name becomes a path below /proc/sys.
	leavesDirectory := name[0] == '.' || name[0] == '/' || strings.Contains(name, "..")
	return !leavesDirectory
}

func networkShape() *tree.Shape {
	host := listThat(nil, `an address and its names, as in ["10.0.0.1", ["db.internal"]]`, isHostEntry)
	host.Needs = func(pair *tree.Node) []*tree.Node {
		needed := pair.Children
		for _, member := range pair.Children {
			needed = slices.Concat(needed, member.Items())
		}
		return needed
	}

	return tree.Object(tree.Fields{
		"hostname":    hostname,
		"hosts":       tree.ListOf(host),
		"https-proxy": url,
		"no-proxy":    tree.ListOf(line),
	})
}

func isHostEntry(pair []*tree.Node) bool {
	if len(pair) != 2 || !isAddress(pair[0].Text) {
		return false
	}

	names := pair[1]
	return names.Is(tree.List) && lo.EveryBy(names.Strings(), isHostname)
}

func registryShape() *tree.Shape {
	mirror := tree.Object(tree.Fields{
		"registry":     line,
		"endpoint":     tree.ListOf(url),
		"capabilities": tree.ListOf(tree.Enum("pull", "resolve", "push")),
	})
	mirror.Mistaken = map[string]string{"endpoints": "endpoint"} // as the reference's prose calls it

	credentials := tree.ListOf(tree.Object(tree.Fields{
		"registry":      line,
		"username":      line,
		"password":      line,
		"auth":          base64,
		"identitytoken": line,
	}))

	return tree.Object(tree.Fields{
		"mirrors":     listOrTable(mirror, tree.MapOf(tree.ListOf(url))),
		"credentials": credentials,
		"creds":       credentials,
	})
}

func sociShape() *tree.Shape {
	parallelPull := tree.Object(tree.Fields{
		"max-concurrent-downloads":           integer,
		"max-concurrent-downloads-per-image": integer,
		"concurrent-download-chunk-size":     byteSize,
		"max-concurrent-unpacks":             integer,
		"max-concurrent-unpacks-per-image":   integer,
		"discard-unpacked-layers":            boolean,
	})
	return tree.Object(tree.Fields{"pull-mode": tree.Enum("parallel-pull-unpack"), "parallel-pull-unpack": parallelPull})
}

func nvidiaShape() *tree.Shape {
	timeSlicing := tree.Object(tree.Fields{
		"replicas":                       between(1, math.MaxInt32),
		"rename-by-default":              boolean,
		"fail-requests-greater-than-one": boolean,
	})

	return tree.Object(tree.Fields{
		"enabled":                      boolean,
		"pass-device-specs":            boolean,
		"device-id-strategy":           tree.Enum("uuid", "index"),
		"device-list-strategy":         oneOrList(tree.Enum("envvar", "volume-mounts", "cdi-cri")),
		"device-sharing-strategy":      tree.Enum("none", "time-slicing", "mps"),
		"device-partitioning-strategy": tree.Enum("none", "mig"),
		"time-slicing":                 timeSlicing,
		"mps":                          tree.Object(tree.Fields{"replicas": between(2, 48), "rename-by-default": boolean}),
		"mig":                          tree.Object(tree.Fields{"profile": tree.MapOf(str)}),
	})
}

func ociShape() *tree.Shape {
	limit := tree.Of(tree.Int, tree.String)
	limit.Valid = tree.Must(`a number from -1, or "unlimited"`, func(n *tree.Node) bool {
		number, isNumber := n.Integer()
		return (isNumber && number >= -1) || n.Text == "unlimited"
	})

	return tree.Object(tree.Fields{
		"capabilities":    among(boolean, strings.Fields(capabilities)...),
		"resource-limits": among(tolerant(tree.Fields{"soft-limit": limit, "hard-limit": limit}), strings.Fields(resources)...),
	})
}

const capabilities = `audit-control audit-read audit-write block-suspend bpf checkpoint-restore chown
	dac-override dac-read-search fowner fsetid ipc-lock ipc-owner kill lease linux-immutable mac-admin mac-override mknod net-admin
	net-bind-service net-broadcast net-raw perfmon setfcap setgid setpcap setuid sys-admin sys-boot sys-chroot sys-module sys-nice
	sys-pacct sys-ptrace sys-rawio sys-resource sys-time sys-tty-config syslog wake-alarm`

const resources = `max-address-space max-core-file-size max-cpu-time max-data-size max-file-locks max-file-size max-locked-memory
	max-msgqueue-size max-nice-priority max-open-files max-pending-signals max-processes max-realtime-priority max-realtime-timeout
	max-resident-set max-stack-size`
