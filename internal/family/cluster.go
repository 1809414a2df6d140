package family

import (
	"encoding/base64"
	"net/netip"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Cluster is the details that reach the node, each with where it was set.
type Cluster struct {
	Name, Endpoint, CA, CIDR diag.Value
	// Network is CIDR, once it is known to be valid.
	Network netip.Prefix
}

// Take replaces a detail with a scalar of a document, unless that is empty.
func Take(detail *diag.Value, node *tree.Node, document diag.Place) {
	if node.String() != "" {
		*detail = diag.Value{Text: node.Text, At: node.In(document)}
	}
}

// NormalCA turns PEM, or base64 wrapped over lines, into one line of base64.
func NormalCA(ca string) string {
	ca = text.Decode(ca)
	if strings.Contains(ca, "-----") {
		var pem strings.Builder
		for line := range strings.Lines(ca) {
			pem.WriteString(text.EndLine(strings.TrimSpace(line)))
		}
		return base64.StdEncoding.EncodeToString([]byte(pem.String()))
	}

	isWrapped := strings.Contains(ca, "\n") || strings.Contains(ca, " ") || strings.Contains(ca, "\t") // faster than ContainsAny
	if isWrapped && diag.TemplateTool(ca) == "" {
		return strings.Join(strings.Fields(ca), "")
	}
	return strings.TrimSpace(ca)
}
