// Package al2 reads and writes the user data of Amazon Linux 2: a MIME archive
// that ends in a call of bootstrap.sh.
package al2

import "github.com/udgen/udgen/internal/family"

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return new(encoder) }

var options = family.Options{Dashes: "--", Settings: map[string]string{
	"--apiserver-endpoint": "cluster.endpoint", "--b64-cluster-ca": "cluster.certificateAuthority",
	"--kubelet-extra-args": "kubeletFlags", "--dns-cluster-ip": "cluster.dns", "--local-disks": "instanceStore",
	"--ip-family": "cluster.serviceCIDR", "--service-ipv4-cidr": "cluster.serviceCIDR", "--service-ipv6-cidr": "cluster.serviceCIDR",
	"--use-max-pods": "", "--container-runtime": "", "--containerd-config-file": "", "--enable-local-outpost": "",
	"--cluster-id": "", "--aws-api-retry-attempts": "", "--mount-bpf-fs": "", "--pause-container-account": "",
	"--pause-container-version": "", "--docker-config-json": "", "--enable-docker-bridge": "",
}}
