package family

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/text"
)

// Kind is what a document says that it is. Its value names it in a message.
type Kind string

// The kinds of document.
const (
	KindUnmarked   Kind = ""
	KindMIME       Kind = "a MIME archive"
	KindCloudInit  Kind = "a script or document for cloud-init"
	KindNodeConfig Kind = "a NodeConfig"
	KindTOML       Kind = "Bottlerocket's TOML"
	KindTagged     Kind = "a tagged Windows script"
	KindLaunchYAML Kind = "a task list for EC2Launch v2"
)

// KindOf goes by markers, never by whether the text happens to parse.
func KindOf(content string) Kind {
	start, _ := text.SkipBlank(content)
	switch {
	case cloudinit.Intended(start) != "":
		return KindCloudInit
	case mime.Is(start):
		return KindMIME
	case nodeconfig.Is(start):
		return KindNodeConfig
	case brsettings.Is(start):
		return KindTOML
	case powershell.IsTagged(start):
		return KindTagged
	case isLaunchYAML(start):
		return KindLaunchYAML
	default:
		return KindUnmarked
	}
}

func isLaunchYAML(content string) bool {
	first := text.FirstCode(content)
	startsWithItsKey := strings.HasPrefix(first, "version:") || strings.HasPrefix(first, "tasks:")
	return startsWithItsKey && strings.Contains(content, "task:")
}

// shortestUnmarked is the least length at which decoded text with no marker is taken for user data.
const shortestUnmarked = 8

// FromBase64 decodes content if it is the base64 of user data, and not a word
// that happens to decode.
func FromBase64(content string) (string, bool) {
	content = strings.TrimSpace(content)
	firstLine, _, _ := strings.Cut(content, "\n")
	isPlainText := strings.ContainsAny(strings.TrimSpace(firstLine), " #[") || text.HasHole(content)
	if isPlainText {
		return "", false
	}

	decoded, isBase64 := packing.FromBase64(content)
	if !isBase64 || packing.IsGzip(decoded) {
		return decoded, isBase64
	}

	plain := text.Decode(decoded)
	isText := utf8.ValidString(plain) && len(plain) >= shortestUnmarked
	return decoded, isText || KindOf(plain) != KindUnmarked
}
