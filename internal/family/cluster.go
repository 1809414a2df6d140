package family

import (
	"encoding/base64"
	"net/netip"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Cluster is the details that reach the node, each with where it was set.
type Cluster struct {
	Name, Endpoint, CA, CIDR finding.Value
	// Network is CIDR, once it is known to be valid.
	Network netip.Prefix
}

// Details lists the four details.
func (c Cluster) Details() [4]finding.Value {
	return [4]finding.Value{c.Name, c.Endpoint, c.CA, c.CIDR}
}

// ServiceCIDR is the service CIDR as it is written into user data: in its normal form, or with its hole. It is "" if none is valid.
func (c Cluster) ServiceCIDR() string {
	switch {
	case c.Network.IsValid():
		return c.Network.String()
	case text.HasHole(c.CIDR.Text):
		return c.CIDR.Text
	default:
		return ""
	}
}

// Take replaces a detail with a scalar of a document, unless that is empty.
func Take(detail *finding.Value, node *tree.Node, document finding.Place) {
	if node.String() != "" {
		*detail = finding.Value{Text: node.Text, At: node.In(document)}
	}
}

// NormalCA turns PEM, or base64 wrapped over lines, into one line of base64.
func NormalCA(ca string) string {
	ca = text.Decode(ca)
	if text.HasHole(ca) { // base64 would hide the hole
		return strings.Join(strings.Fields(ca), "")
	}

	if strings.Contains(ca, "-----") {
		var pem strings.Builder
		for line := range strings.Lines(ca) {
			pem.WriteString(text.EndLine(strings.TrimSpace(line)))
		}
		return base64.StdEncoding.EncodeToString([]byte(pem.String()))
	}

	isWrapped := strings.Contains(ca, "\n") || strings.Contains(ca, " ") || strings.Contains(ca, "\t") // faster than ContainsAny
	if isWrapped && finding.TemplateTool(ca) == "" {
		return strings.Join(strings.Fields(ca), "")
	}
	return strings.TrimSpace(ca)
}
