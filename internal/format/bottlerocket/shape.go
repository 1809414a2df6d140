// Package bottlerocket knows Bottlerocket's settings: their types, the releases
// that added them, and which kubelet field each stands for. Its sources are the
// settings reference and bottlerocket-settings-models 0.28.
package bottlerocket

import (
	"math"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// settingsShape has every table of the variants for EKS.
var settingsShape = sync.OnceValue(func() *tree.Shape {
	command := listThat(str, "a command that starts with apiclient", func(words []*tree.Node) bool {
		return len(words) > 0 && words[0].Text == "apiclient"
	})
	return tree.Object(tree.Fields{
		"autoscaling": tree.Object(tree.Fields{"should-wait": boolean}),
		"aws":         tree.Object(tree.Fields{"region": line, "config": base64, "credentials": base64, "profile": line}),
		"boot":        bootShape(),
		keyCommands:   byName(tree.Object(tree.Fields{"commands": tree.ListOf(command), "mode": mode, "essential": boolean})),
		"bootstrap-containers": byName(tree.Object(tree.Fields{
			"source": imageName, "mode": mode, "user-data": base64, "essential": boolean, "command": strs,
		})),
		"cloudformation":     tree.Object(tree.Fields{"should-signal": boolean, "stack-name": line, "logical-resource-id": line}),
		"container-registry": registryShape(),
		"container-runtime": tree.Object(tree.Fields{
			"max-container-log-line-size": integer, "max-concurrent-downloads": integer, "max-concurrent-unpacks": integer,
			"concurrent-download-chunk-size": byteSize, "concurrent-layer-fetch-buffer": byteSize, "cgroup-writable": boolean,
			"enable-unprivileged-ports": boolean, "enable-unprivileged-icmp": boolean, "snapshotter": tree.Enum("overlayfs", "soci"),
		}),
		"container-runtime-plugins": tree.Object(tree.Fields{"soci-snapshotter": sociShape()}),
		"dns":                       tree.Object(tree.Fields{"name-servers": tree.ListOf(address), "search-list": tree.ListOf(hostname)}),
		"host-containers": byName(tree.Object(tree.Fields{
			"source": imageName, "enabled": boolean, "superpowered": boolean, "user-data": base64, "command": strs,
		})),
		"image-verifier-plugins": {
			Kinds: []tree.Kind{tree.Map}, Each: anyTable, // a plugin may have any name
			Fields: tree.Fields{"enabled": boolean, "notation": tree.Object(tree.Fields{"trustpolicy": base64JSON})},
		},
		"kernel":                 kernelShape(),
		"kubelet-device-plugins": tree.Object(tree.Fields{"nvidia": nvidiaShape()}),
		"kubelet-dra-drivers":    tree.MapOf(anyTable),
		"kubernetes":             kubernetesShape(),
		"measurement":            anyTable,
		"metrics":                tree.Object(tree.Fields{"metrics-url": url, "send-metrics": boolean, "service-checks": strs}),
		"motd":                   str,
		"network":                networkShape(),
		"ntp": tree.Object(tree.Fields{
			"time-servers": {Kinds: []tree.Kind{tree.List}, Each: url, OrTable: anyTable}, "options": strs,
		}),
		"nvidia-container-runtime": tree.Object(tree.Fields{
			"visible-devices-as-volume-mounts": boolean, "visible-devices-envvar-when-unprivileged": boolean,
		}),
		"oci-defaults": ociShape(),
		"oci-hooks":    tree.Object(tree.Fields{"log4j-hotpatch-enabled": boolean}),
		"pki":          byName(tree.Object(tree.Fields{"data": certificates, "trusted": boolean})),
		"updates": tree.Object(tree.Fields{
			"metadata-base-url": url, "targets-base-url": url, "seed": unsigned, "version-lock": version, "ignore-waves": boolean,
		}),
	})
})

func kubernetesShape() *tree.Shape {
	fields := tree.Fields{
		KeyName: str, KeyEndpoint: str, KeyCertificate: str,
		keyLabels: tree.MapOf(str),
		keyTaints: tree.MapOf(&tree.Shape{Kinds: []tree.Kind{tree.List, tree.String}, Each: str, Valid: func(n *tree.Node) string {
			return lo.Ternary(n.Kind == tree.List && len(n.Children) == 0, `a list with at least one "value:Effect"`, "")
		}}),
		"node-ip": address, "hostname-override": hostname, "hostname-override-source": tree.Enum("private-dns-name", "instance-id"),
		"cloud-provider": tree.Enum("aws", "external", ""), "authentication-mode": tree.Enum("aws", "tls"),
		"bootstrap-token": line, "standalone-mode": boolean, "server-certificate": base64, "server-key": base64,
		"static-pods": byName(tree.Object(tree.Fields{"enabled": boolean, "manifest": base64})), "static-pods-enabled": boolean,
		"credential-providers": byName(tolerant(tree.Fields{
			"enabled": boolean, "image-patterns": tree.ListOf(line), "cache-duration": duration, "environment": tree.MapOf(line),
		})),
		"device-ownership-from-security-context": boolean, "pod-infra-container-image": line, "container-runtime-endpoint": url,
		"memory-reservation-policy": str, "memory-throttling-factor": tree.Of(tree.Float, tree.Int),
		"topology-manager-policy-options": tree.Object(tree.Fields{
			"prefer-closest-numa-nodes": boolean, "max-allowable-numa-nodes": integer,
		}),
	}
	for _, setting := range mappings {
		fields[setting.key] = setting.shape
	}
	return tree.Object(fields)
}

func bootShape() *tree.Shape {
	value := tree.StringThat("printable ASCII with one kind of quote at most", func(s string) bool {
		return text.FirstNonASCII(s) < 0 && !text.HasControl(s) && (!strings.Contains(s, `"`) || !strings.Contains(s, "'"))
	})
	parameters := tableOf(tree.ListOf(value), "words of letters, digits, '-' and '_', joined by dots", func(key string) bool {
		return lo.EveryBy(strings.Split(key, "."), func(word string) bool { return text.IsMadeOf(word, "-_") })
	})
	return tree.Object(tree.Fields{
		"reboot-to-reconcile": boolean, "kernel-parameters": parameters, "init-parameters": parameters, "kernel": parameters,
		"init": parameters,
	})
}

func kernelShape() *tree.Shape {
	module := tree.Object(tree.Fields{"allowed": boolean, "autoload": boolean})
	return tree.Object(tree.Fields{
		"lockdown": tree.Enum("none", "integrity", "confidentiality"), "hugepages": anyTable,
		"modules": tableOf(module, "up to 56 letters, digits, '-' and '_'", func(key string) bool {
			return len(key) <= 56 && text.IsMadeOf(key, "-_")
		}),
		"sysctl": tableOf(str, "the name of a sysctl", func(key string) bool {
			return len(key) <= 128 && text.IsMadeOf(key, "./_-") && key[0] != '.' && key[0] != '/' && !strings.Contains(key, "..")
		}),
	})
}

func networkShape() *tree.Shape {
	host := listThat(nil, `an address and its names, as in ["10.0.0.1", ["db.internal"]]`, func(pair []*tree.Node) bool {
		return len(pair) == 2 && address.Valid(pair[0]) == "" && pair[1].Is(tree.List) && lo.EveryBy(pair[1].Strings(), isHostname)
	})
	return tree.Object(tree.Fields{"hostname": hostname, "hosts": tree.ListOf(host), "https-proxy": url, "no-proxy": tree.ListOf(line)})
}

func registryShape() *tree.Shape {
	mirror := tree.Object(tree.Fields{
		"registry": line, "endpoint": tree.ListOf(url), "capabilities": tree.ListOf(tree.Enum("pull", "resolve", "push")),
	})
	mirror.Mistaken = map[string]string{"endpoints": "endpoint"} // as the reference's prose calls it
	credentials := tree.ListOf(tree.Object(tree.Fields{
		"registry": line, "username": line, "password": line, "auth": base64, "identitytoken": line,
	}))
	return tree.Object(tree.Fields{
		"mirrors":     {Kinds: []tree.Kind{tree.List}, Each: mirror, OrTable: tree.MapOf(tree.ListOf(url))},
		"credentials": credentials, "creds": credentials,
	})
}

func sociShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"pull-mode": tree.Enum("parallel-pull-unpack"),
		"parallel-pull-unpack": tree.Object(tree.Fields{
			"max-concurrent-downloads": integer, "max-concurrent-downloads-per-image": integer, "concurrent-download-chunk-size": byteSize,
			"max-concurrent-unpacks": integer, "max-concurrent-unpacks-per-image": integer, "discard-unpacked-layers": boolean,
		}),
	})
}

func nvidiaShape() *tree.Shape {
	return tree.Object(tree.Fields{
		"enabled": boolean, "pass-device-specs": boolean, "device-id-strategy": tree.Enum("uuid", "index"),
		"device-list-strategy":    oneOrList(tree.Enum("envvar", "volume-mounts", "cdi-cri")),
		"device-sharing-strategy": tree.Enum("none", "time-slicing", "mps"), "device-partitioning-strategy": tree.Enum("none", "mig"),
		"time-slicing": tree.Object(tree.Fields{
			"replicas": between(1, math.MaxInt32), "rename-by-default": boolean, "fail-requests-greater-than-one": boolean,
		}),
		"mps": anyTable, "mig": tree.Object(tree.Fields{"profile": tree.MapOf(str)}),
	})
}

func ociShape() *tree.Shape {
	limit := &tree.Shape{Kinds: []tree.Kind{tree.Int, tree.String}, Valid: func(n *tree.Node) string {
		number, isNumber := n.Integer()
		return lo.Ternary((isNumber && number >= -1) || n.Text == "unlimited", "", `a number from -1, or "unlimited"`)
	}}
	return tree.Object(tree.Fields{
		"capabilities": among(boolean, strings.Fields(`audit-control audit-read audit-write block-suspend bpf checkpoint-restore chown
			dac-override dac-read-search fowner fsetid ipc-lock ipc-owner kill lease linux-immutable mac-admin mac-override mknod net-admin
			net-bind-service net-broadcast net-raw perfmon setfcap setgid setpcap setuid sys-admin sys-boot sys-chroot sys-module sys-nice
			sys-pacct sys-ptrace sys-rawio sys-resource sys-time sys-tty-config syslog wake-alarm`)...),
		"resource-limits": among(tolerant(tree.Fields{"soft-limit": limit, "hard-limit": limit}), strings.Fields(`max-address-space
			max-core-file-size max-cpu-time max-data-size max-file-locks max-file-size max-locked-memory max-msgqueue-size max-nice-priority
			max-open-files max-pending-signals max-processes max-realtime-priority max-realtime-timeout max-resident-set
			max-stack-size`)...),
	})
}
