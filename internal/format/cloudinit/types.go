// Package cloudinit knows how cloud-init types, names and merges the parts of
// user data.
package cloudinit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/text"
)

// Media types that cloud-init handles.
const (
	Script      = "text/x-shellscript"
	Config      = "text/cloud-config"
	Boothook    = "text/cloud-boothook"
	Jinja       = "text/jinja2"
	Archive     = "text/cloud-config-archive"
	Include     = "text/x-include-url"
	IncludeOnce = "text/x-include-once-url"
	PartHandler = "text/part-handler"
	Upstart     = "text/upstart-job"
	JSONPatch   = "text/cloud-config-jsonp"
)

// BoothookMarker starts a boothook, and is cut off before it runs.
const BoothookMarker = "#cloud-boothook"

// RunCommands is the cloud-config key, and the name of the script made of it.
const RunCommands = "runcmd"

// markers start a document and give its type. Longer ones come before those that they start with.
var markers = []struct{ prefix, mediaType string }{
	{prefix: "#!", mediaType: Script},
	{prefix: "#cloud-config-archive", mediaType: Archive},
	{prefix: "#cloud-config-jsonp", mediaType: JSONPatch},
	{prefix: "#cloud-config", mediaType: Config},
	{prefix: BoothookMarker, mediaType: Boothook},
	{prefix: "#include-once", mediaType: IncludeOnce},
	{prefix: "#include", mediaType: Include},
	{prefix: "#part-handler", mediaType: PartHandler},
	{prefix: "## template: jinja", mediaType: Jinja},
	{prefix: "#upstart-job", mediaType: Upstart},
}

// Sniff returns the type that the leading marker gives, or "".
func Sniff(body string) string {
	body, _ = text.SkipBlank(body)
	for _, marker := range markers {
		if text.HasPrefixFold(body, marker.prefix) {
			return marker.mediaType
		}
	}
	return ""
}

// PerBoot is the type of a script that runs at every boot.
const PerBoot = Script + "-per-boot"

// IsPeriodic reports whether the type is one of the per-boot, per-instance and
// per-once scripts, which AL2's cloud-init does not know.
func IsPeriodic(mediaType string) bool {
	return slices.Contains([]string{PerBoot, Script + "-per-instance", Script + "-per-once"}, mediaType)
}

// Known lists the types that a marker can give.
func Known() []string {
	types := make([]string, len(markers))
	for i, marker := range markers {
		types[i] = marker.mediaType
	}
	return types
}

// IsGzip reports whether cloud-init unpacks a part of this type.
func IsGzip(mediaType string) bool {
	subtype, isApplication := strings.CutPrefix(mediaType, "application/")
	return isApplication && slices.Contains([]string{
		"gzip", "x-gzip", "gzip-compressed", "x-gzip-compressed", "gzipped", "x-gunzip", "x-compress", "x-compressed",
	}, subtype)
}

// ScriptName is the name under which cloud-init saves a part, and so the key by
// which it sorts the scripts. position counts the archive's leaves from 1.
func ScriptName(filename string, position int) string {
	if filename == "" {
		return fmt.Sprintf("part-%03d", position)
	}

	return strings.Map(func(c rune) rune {
		switch {
		case c == '/':
			return '_'
		case text.IsAlphanumeric(c) || strings.ContainsRune("_-.()", c):
			return c
		}
		return -1
	}, filename)
}

// Intended is Sniff for text that a person wrote. cloud-init takes any comment
// that starts with #include for its marker, but only a list of URLs is meant as one.
func Intended(body string) string {
	mediaType := Sniff(body)
	isInclude := mediaType == Include || mediaType == IncludeOnce
	if !isInclude {
		return mediaType
	}

	if first := firstIncluded(body); first != "" && !mayBeLocation(first) {
		return ""
	}
	return mediaType
}

// firstIncluded is the first line below the marker, or else the word beside it.
func firstIncluded(body string) string {
	if below := text.FirstCode(body); below != "" {
		return below
	}

	body, _ = text.SkipBlank(body)
	return lo.NthOrEmpty(strings.Fields(text.Line(body, 1)), 1)
}

func mayBeLocation(s string) bool {
	if strings.ContainsAny(s, " \t") {
		return false
	}
	return strings.Contains(s, "://") || strings.HasPrefix(s, "/") || text.HasHole(s)
}

// IsUserData tells a document for cloud-init from a manifest whose first comment
// only starts like a marker.
func IsUserData(content string) bool {
	content, _ = text.SkipBlank(content)
	if Intended(content) == "" {
		return false
	}

	interpreter, isScript := strings.CutPrefix(content, "#!")
	if isScript && strings.HasPrefix(strings.TrimLeft(interpreter, " "), "/") {
		return true
	}
	return !hasAPIVersion(content)
}

func hasAPIVersion(content string) bool {
	for line := range strings.Lines(content) {
		if key, _, _ := strings.Cut(line, ":"); strings.Trim(key, `{"'`) == "apiVersion" {
			return true
		}
	}
	return false
}

// RunsAsScript reports whether cloud-init sorts a part among the scripts.
func RunsAsScript(mediaType, body string) bool {
	_, rendered, _ := strings.Cut(body, "\n")
	return mediaType == Script || (mediaType == Jinja && Sniff(rendered) == Script)
}
