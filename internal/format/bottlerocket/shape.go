// Package bottlerocket knows Bottlerocket's settings: their types, and which
// kubelet field each stands for.
package bottlerocket

import (
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

var (
	str      = tree.Of(tree.String)
	boolean  = tree.Of(tree.Bool)
	strs     = tree.ListOf(str)
	anyTable = tree.Of(tree.Map)
	integer  = between(math.MinInt32, math.MaxInt32)
	unsigned = between(0, math.MaxUint32)
	duration = tree.StringThat("a duration in h, m, s and ms, such as 1m30s", isDuration)
	mode     = tree.Enum("always", "once", "off")
	base64   = tree.StringThat("base64", func(s string) bool {
		_, ok := packing.FromBase64(s)
		return s == "" || (ok && !strings.ContainsAny(s, " \n"))
	})
	quantity = tree.StringThat("a quantity", func(s string) bool {
		_, ok := kubelet.QuantitySign(s)
		return ok
	})
	address = tree.StringThat("an IP address", func(s string) bool {
		_, err := netip.ParseAddr(s)
		return err == nil
	})
	threshold = tree.StringThat("a quantity, or a percentage below 100%", func(s string) bool {
		percent, isPercent := kubelet.Percent(s)
		return !isPercent || percent < 100
	})
	percentage = &tree.Shape{Kinds: []tree.Kind{tree.String, tree.Int}, Valid: between(0, 100).Valid}
)

var durationPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((\d+\.)?\d+h)?((\d+\.)?\d+m)?((\d+\.)?\d+s)?((\d+\.)?\d+ms)?$`)
})

func isDuration(s string) bool { return s != "" && durationPattern().MatchString(s) }

func between(low, high int64) *tree.Shape {
	return &tree.Shape{Kinds: []tree.Kind{tree.Int}, Valid: func(n *tree.Node) string {
		if value, ok := n.Integer(); ok && value >= low && value <= high {
			return ""
		}
		return fmt.Sprintf("from %d to %d", low, high)
	}}
}

// tableOf accepts a table whose keys pass a test.
func tableOf(each *tree.Shape, want string, valid func(key string) bool) *tree.Shape {
	shape := tree.MapOf(each)
	shape.Valid = func(n *tree.Node) string {
		if slices.ContainsFunc(n.Children, func(entry *tree.Node) bool { return !valid(entry.Key) }) {
			return "a table whose keys are " + want
		}
		return ""
	}
	return shape
}

func bySignal(each *tree.Shape) *tree.Shape {
	return tableOf(each, "quoted and among "+strings.Join(kubelet.Signals, ", "), func(key string) bool {
		return slices.Contains(kubelet.Signals, key)
	})
}

func byName(fields tree.Fields) *tree.Shape {
	return tableOf(tree.Object(fields), "1 to 76 letters, digits and '-'", func(key string) bool {
		return len(key) <= 76 && text.IsMadeOf(key, "-")
	})
}

func kubernetesShape() *tree.Shape {
	fields := tree.Fields{
		KeyName: str, KeyEndpoint: str, KeyCertificate: str,
		keyLabels: tree.MapOf(str),
		keyTaints: tree.MapOf(&tree.Shape{Kinds: []tree.Kind{tree.List, tree.String}, Each: str, Valid: func(n *tree.Node) string {
			if n.Kind == tree.List && len(n.Children) == 0 {
				return `a list with at least one "value:Effect"`
			}
			return ""
		}}),
		"node-ip": address, "hostname-override": str, "hostname-override-source": tree.Enum("private-dns-name", "instance-id"),
		"cloud-provider": tree.Enum("aws", "external", ""), "authentication-mode": tree.Enum("aws", "tls"),
		"bootstrap-token": str, "standalone-mode": boolean, "server-certificate": base64, "server-key": base64,
		"static-pods": tree.MapOf(tree.Object(tree.Fields{"enabled": boolean, "manifest": base64})), "static-pods-enabled": boolean,
		"credential-providers": tree.MapOf(tree.Object(tree.Fields{
			"enabled": boolean, "image-patterns": strs, "cache-duration": duration, "environment": tree.MapOf(str),
		})),
		"device-ownership-from-security-context": boolean, "pod-infra-container-image": str,
		"topology-manager-policy-options": anyTable,
	}
	for _, setting := range mappings {
		fields[setting.key] = setting.shape
	}
	return tree.Object(fields)
}

var settingsShape = sync.OnceValue(func() *tree.Shape {
	command := tree.ListOf(str)
	command.Valid = func(n *tree.Node) string {
		if len(n.Children) == 0 || n.Children[0].Text != "apiclient" {
			return "a command that starts with apiclient"
		}
		return ""
	}
	fields := tree.Fields{
		"kubernetes":           kubernetesShape(),
		"motd":                 str,
		keyCommands:            byName(tree.Fields{"commands": tree.ListOf(command), "mode": mode, "essential": boolean}),
		"bootstrap-containers": byName(tree.Fields{"source": str, "mode": mode, "user-data": base64, "essential": boolean}),
		"host-containers": byName(tree.Fields{
			"source": str, "enabled": boolean, "superpowered": boolean, "user-data": base64, "command": strs,
		}),
		"kernel": tree.Object(tree.Fields{
			"lockdown": tree.Enum("none", "integrity", "confidentiality"), "sysctl": tree.MapOf(str), "modules": anyTable,
		}),
		"network": tree.Object(tree.Fields{"hostname": str, "hosts": tree.Of(tree.List), "https-proxy": str, "no-proxy": strs}),
		"ntp":     tree.Object(tree.Fields{"time-servers": tree.Of(tree.List, tree.Map), "options": strs}),
		"dns":     tree.Object(tree.Fields{"name-servers": tree.ListOf(address), "search-list": strs}),
		"pki":     tree.MapOf(tree.Object(tree.Fields{"data": base64, "trusted": boolean})),
		"boot": tree.Object(tree.Fields{
			"reboot-to-reconcile": boolean, "kernel-parameters": tree.MapOf(strs), "init-parameters": tree.MapOf(strs),
			"kernel": tree.MapOf(strs), "init": tree.MapOf(strs),
		}),
	}
	for name := range strings.FieldsSeq(`autoscaling aws cloudformation container-registry container-runtime container-runtime-plugins
		image-verifier-plugins kubelet-device-plugins metrics nvidia-container-runtime oci-defaults oci-hooks updates`) {
		fields[name] = anyTable
	}
	return tree.Object(fields)
})
