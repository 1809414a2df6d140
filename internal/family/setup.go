package family

import (
	"strings"

	"github.com/samber/lo"
)

// Setup is what udgen sets up on the node beside kubelet. Its values are checked, and need no quoting in a shell.
type Setup struct {
	Proxy Proxy
	// CAs has the PEM of each certificate.
	CAs            []string
	Mirrors        []Mirror        // sorted by registry
	MetadataLabels []MetadataLabel // sorted by key
}

// Proxy is not used if HTTPS is empty. NoProxy is the whole list.
type Proxy struct {
	HTTPS, HTTP string
	NoProxy     []string
}

// Mirror is the mirrors of one registry, in the order in which they are asked.
type Mirror struct {
	Registry string
	URLs     []string
}

// AnyRegistry stands for every registry that has no mirrors of its own.
const AnyRegistry = "*"

// MetadataLabel is a label whose value is at a path below the metadata service's meta-data/.
type MetadataLabel struct{ Key, Path string }

// MetadataAddress is that of the metadata service.
const MetadataAddress = "169.254.169.254"

// Exemptions are the hosts that no node can reach through a proxy. serviceCIDR may be empty.
func Exemptions(serviceCIDR string) []string {
	return lo.Compact([]string{"localhost", "127.0.0.1", "::1", MetadataAddress, "fd00:ec2::254", ".internal", serviceCIDR})
}

// Variables are the names and values of the proxy's environment.
func (p Proxy) Variables() [][2]string {
	return [][2]string{{"HTTP_PROXY", p.HTTP}, {"HTTPS_PROXY", p.HTTPS}, {"NO_PROXY", strings.Join(p.NoProxy, ",")}}
}

// SplitCAs is the reverse of joining Setup.CAs.
func SplitCAs(bundle string) []string {
	return lo.Compact(strings.SplitAfter(bundle, "-----END CERTIFICATE-----\n"))
}

// RequiredFailed is what the console shows of a required script. index is its position in userData, or an expression for that.
func RequiredFailed(index string) string {
	return RequiredFailure + " userData[" + index + "] failed or did not run, so this node does not join"
}

// RequiredFailure starts that line.
const RequiredFailure = "udgen: the required script"
