package family

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/format/bottlerocket"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

// Kind is what a document says that it is. Its value words it for a message.
type Kind string

// KindOf goes by markers, never by whether the text happens to parse.
func KindOf(content string) Kind {
	start, _ := text.SkipBlank(content)
	switch first := text.FirstCode(start); {
	case cloudinit.Intended(start) != "":
		return KindCloudInit
	case mime.Is(start):
		return KindMIME
	case nodeconfig.Is(start):
		return KindNodeConfig
	case bottlerocket.Is(start):
		return KindTOML
	case powershell.IsTagged(start):
		return KindTagged
	case (strings.HasPrefix(first, "version:") || strings.HasPrefix(first, "tasks:")) && strings.Contains(start, "task:"):
		return KindLaunchYAML
	}
	return KindUnmarked
}

// FromBase64 decodes content if it is the base64 of user data, and not a word
// that happens to decode.
func FromBase64(content string) (string, bool) {
	content = strings.TrimSpace(content)
	if first, _, _ := strings.Cut(content, "\n"); strings.ContainsAny(strings.TrimSpace(first), " #[") {
		return "", false
	}
	decoded, ok := packing.FromBase64(content)
	if !ok || packing.IsGzip(decoded) {
		return decoded, ok
	}
	plain := text.Decode(decoded)
	return decoded, KindOf(plain) != KindUnmarked || (utf8.ValidString(plain) && len(plain) >= 8)
}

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
