// Package al2 reads and writes the user data of Amazon Linux 2: a MIME archive
// that ends in a call of bootstrap.sh.
package al2

import "github.com/udgen/udgen/internal/family"

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return new(encoder) }

// options are those of bootstrap.sh, each with the setting that udgen writes it from.
var options = family.Options{
	Dashes: "--",
	Settings: map[string]string{
		"--apiserver-endpoint": "cluster.endpoint",
		"--b64-cluster-ca":     "cluster.certificateAuthority",
		"--dns-cluster-ip":     "cluster.dns",
		"--ip-family":          "cluster.serviceCIDR",
		"--kubelet-extra-args": "kubeletFlags",
		"--local-disks":        "instanceStore",
		"--service-ipv4-cidr":  "cluster.serviceCIDR",
		"--service-ipv6-cidr":  "cluster.serviceCIDR",

		"--aws-api-retry-attempts":  "",
		"--cluster-id":              "",
		"--container-runtime":       "",
		"--containerd-config-file":  "",
		"--docker-config-json":      "",
		"--enable-docker-bridge":    "",
		"--enable-local-outpost":    "",
		"--mount-bpf-fs":            "",
		"--pause-container-account": "",
		"--pause-container-version": "",
		"--use-max-pods":            "",
	},
}
