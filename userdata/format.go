package userdata

import (
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/bottlerocket"
	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/nodeconfig"
	"github.com/udgen/udgen/internal/powershell"
	"github.com/udgen/udgen/internal/text"
)

// format is what a document says that it is. Its value words it for a message.
type format string

const (
	formatUnmarked   format = ""
	formatMIME       format = "a MIME archive"
	formatCloudInit  format = "a script or document for cloud-init"
	formatNodeConfig format = "a NodeConfig"
	formatTOML       format = "Bottlerocket's TOML"
	formatTagged     format = "a tagged Windows script"
	formatLaunchYAML format = "a task list for EC2Launch v2"
)

// formatOf goes by markers, never by whether the text happens to parse.
func formatOf(content string) format {
	start, _ := text.SkipBlank(content)
	switch first := text.FirstCode(start); {
	case cloudinit.Intended(start) != "":
		return formatCloudInit
	case mime.Is(start):
		return formatMIME
	case nodeconfig.Is(start):
		return formatNodeConfig
	case bottlerocket.Is(start):
		return formatTOML
	case powershell.IsTagged(start):
		return formatTagged
	case (strings.HasPrefix(first, "version:") || strings.HasPrefix(first, "tasks:")) && strings.Contains(start, "task:"):
		return formatLaunchYAML
	}
	return formatUnmarked
}

// reads says what a family takes, for a message.
func (f Family) reads() string {
	switch {
	case f == AL2:
		return "scripts, cloud-config and MIME archives"
	case f == AL2023:
		return "scripts, cloud-config, NodeConfig and MIME archives"
	case f.IsWindows():
		return "PowerShell"
	}
	return "one TOML document with a settings table"
}

func wrongFormat(r *diag.Report, at diag.Place, family Family, found format) {
	r.Errorf(at, diag.FormatWrong, "this is %s, which %s does not read: it takes %s", found, family, family.reads()).
		Hint("check the family; udgen convert --to %s carries over what it can", family)
}

// fromBase64 decodes content if it is the base64 of user data, and not a word
// that happens to decode.
func fromBase64(content string) (string, bool) {
	content = strings.TrimSpace(content)
	if first, _, _ := strings.Cut(content, "\n"); strings.ContainsAny(strings.TrimSpace(first), " #[") {
		return "", false
	}
	decoded, ok := text.FromBase64(content)
	if !ok || text.IsGzip(decoded) {
		return decoded, ok
	}
	plain := text.Decode(decoded)
	return decoded, formatOf(plain) != formatUnmarked || (utf8.ValidString(plain) && len(plain) >= 8)
}

func isEncodedUserData(content string) bool {
	decoded, ok := fromBase64(content)
	return ok && (text.IsGzip(decoded) || strings.Contains(decoded, "\n") || formatOf(decoded) != formatUnmarked)
}
