package bottlerocket

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

// The types of value in Bottlerocket's settings models.
var (
	str      = tree.Of(tree.String)
	boolean  = tree.Of(tree.Bool)
	strs     = tree.ListOf(str)
	anyTable = tree.Of(tree.Map)
	integer  = between(math.MinInt32, math.MaxInt32)
	unsigned = between(0, math.MaxUint32)
	byteSize = tree.Of(tree.Int, tree.String)
	mode     = tree.Enum("always", "once", "off")

	line         = tree.StringThat("one line", func(s string) bool { return !strings.ContainsAny(s, "\n\r\v\f\u0085\u2028\u2029") })
	duration     = tree.StringThat("a duration in h, m, s and ms, such as 1m30s", isDuration)
	url          = tree.StringThat("a URL", isURL)
	hostname     = tree.StringThat("a host name of lower-case letters, digits, '-' and '.'", isHostname)
	base64       = tree.StringThat("base64", isBase64)
	certificates = tree.StringThat("the base64 of one or more certificates in PEM", isBundle)
	imageName    = tree.StringThat("the name of an image", func(s string) bool { return s != "" && !strings.ContainsAny(s, " \t\n") })

	base64JSON = tree.StringThat("the base64 of a JSON document", func(s string) bool {
		decoded, _ := packing.FromBase64(s)
		return isBase64(s) && json.Valid([]byte(decoded))
	})
	quantity = tree.StringThat("a quantity", func(s string) bool {
		_, ok := kubelet.QuantitySign(s)
		return ok
	})
	address = tree.StringThat("an IP address", func(s string) bool {
		_, err := netip.ParseAddr(s)
		return err == nil
	})
	domain = tree.StringThat("a domain that does not start with a dot", func(s string) bool {
		_, err := netip.ParseAddr(s)
		return err != nil && s != "" && s[0] != '.' && !strings.ContainsAny(s, " /:")
	})
	threshold = tree.StringThat("a quantity, or a percentage below 100%", func(s string) bool {
		percent, isPercent := kubelet.Percent(s)
		return !isPercent || percent < 100
	})
	version = tree.StringThat("latest, or a release such as v1.50.0", func(s string) bool {
		return s == "latest" || versionPattern().MatchString(s)
	})
	percentage = &tree.Shape{Kinds: []tree.Kind{tree.String, tree.Int}, Valid: between(0, 100).Valid}
)

var (
	durationPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((\d+\.)?\d+h)?((\d+\.)?\d+m)?((\d+\.)?\d+s)?((\d+\.)?\d+ms)?$`)
	})
	versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?\d+\.(\d+)\.\d+([-+].+)?$`) })
)

func isDuration(s string) bool { return s != "" && durationPattern().MatchString(s) }

func isBase64(s string) bool {
	_, ok := packing.FromBase64(s)
	return s == "" || (ok && !strings.ContainsAny(s, " \n"))
}

// isURL follows Bottlerocket, which takes an address with no scheme for HTTP.
func isURL(s string) bool {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(s), ":")
	switch {
	case !hasScheme:
		rest = scheme
	case scheme != "http" && scheme != "https":
		return true
	}
	authority, _, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	return host != "" && !strings.ContainsAny(host, " <>^|")
}

func isHostname(s string) bool {
	return len(s) <= 253 && s == strings.ToLower(s) && lo.EveryBy(strings.Split(s, "."), func(label string) bool {
		return text.IsMadeOf(label, "-") && len(label) <= 63 && label[0] != '-'
	})
}

// isBundle checks only the outline of each certificate, as crypto/x509 is large and stricter than Bottlerocket.
func isBundle(s string) bool {
	decoded, _ := packing.FromBase64(s)
	block, rest := pem.Decode([]byte(decoded))
	if block == nil || !isBase64(s) {
		return strings.TrimSpace(s) == "" // which removes a bundle
	}
	for ; block != nil; block, rest = pem.Decode(rest) {
		if !isSequence(block.Bytes) {
			return false
		}
	}
	return !bytes.Contains(rest, []byte("-----BEGIN"))
}

// isSequence reports whether der is one ASN.1 sequence that starts with another, as a certificate is.
func isSequence(der []byte) bool {
	const sequence, twoBytesOfLength = 0x30, 0x82
	if len(der) > 3 && der[1] == twoBytesOfLength-1 {
		return der[0] == sequence && int(der[2]) == len(der)-3 && der[3] == sequence
	}
	return len(der) > 4 && der[0] == sequence && der[1] == twoBytesOfLength && int(der[2])<<8+int(der[3]) == len(der)-4 &&
		der[4] == sequence
}

func between(low, high int64) *tree.Shape {
	return &tree.Shape{Kinds: []tree.Kind{tree.Int}, Valid: func(n *tree.Node) string {
		if value, ok := n.Integer(); ok && value >= low && value <= high {
			return ""
		}
		return fmt.Sprintf("from %d to %d", low, high)
	}}
}

// oneOrList accepts a string of some shape, or a list of them.
func oneOrList(each *tree.Shape) *tree.Shape {
	return &tree.Shape{Kinds: []tree.Kind{tree.String, tree.List}, Each: each, Valid: func(n *tree.Node) string {
		if n.Kind == tree.List || each.Valid == nil {
			return ""
		}
		return each.Valid(n)
	}}
}

// listThat accepts a list whose items, taken together, pass a test.
func listThat(each *tree.Shape, want string, valid func(items []*tree.Node) bool) *tree.Shape {
	shape := tree.ListOf(each)
	shape.Valid = func(n *tree.Node) string { return lo.Ternary(valid(n.Children), "", want) }
	return shape
}

// tableOf accepts a table whose keys pass a test.
func tableOf(each *tree.Shape, want string, valid func(key string) bool) *tree.Shape {
	shape := tree.MapOf(each)
	shape.Key = tree.StringThat(want, valid)
	return shape
}

// among accepts a table whose keys are some of the names.
func among(each *tree.Shape, names ...string) *tree.Shape {
	shape := tree.MapOf(each)
	shape.Key = tree.Enum(names...)
	return shape
}

func bySignal(each *tree.Shape) *tree.Shape {
	return tableOf(each, "quoted and among "+strings.Join(kubelet.Signals, ", "), func(key string) bool {
		return slices.Contains(kubelet.Signals, key)
	})
}

func byName(each *tree.Shape) *tree.Shape {
	return tableOf(each, "1 to 76 letters, digits and '-'", func(key string) bool { return len(key) <= 76 && text.IsMadeOf(key, "-") })
}

// tolerant accepts a table in which Bottlerocket passes over the keys that it does not know.
func tolerant(fields tree.Fields) *tree.Shape {
	shape := tree.Object(fields)
	shape.Tolerant = true
	return shape
}
