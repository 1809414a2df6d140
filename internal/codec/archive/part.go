// Package archive holds what the families that run cloud-init share: the parts of
// their MIME archives, the order of those, cloud-config merging and the checks of scripts.
package archive

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Part is a piece of the user's data for a family that runs cloud-init.
type Part struct {
	*mime.Part
	// document is the position of the user's document that holds it. In inspected user data, it is the part's own position.
	document int
	// name is what cloud-init would call it if its document were all of the user data.
	name   string
	config *tree.Node // if it is a cloud-config
	// required is its position in userData, if it is a script that must succeed.
	required *int
	// couldBeRequired is set for a script that the user may mark so, and has not.
	couldBeRequired bool
}

// NewPart makes a part of a type.
func NewPart(mediaType, body string) *mime.Part {
	p := &mime.Part{Body: body}
	setType(p, mediaType)
	return p
}

func (p *Part) runsAsScript() bool { return cloudinit.RunsAsScript(p.Type, p.Body) }

// runcmd is nil unless the part is a cloud-config with that key.
func (p *Part) runcmd() *tree.Node { return p.config.Get(cloudinit.RunCommands) }

func (p *Part) hasRuncmd() bool { return p.runcmd() != nil }

// code is what a part runs: itself, or a cloud-config's runcmd.
func (p *Part) code() (string, finding.Place) {
	if p.config != nil {
		code, _ := cloudinit.CommandScript(p.runcmd())
		return code, p.BodyAt.Pin()
	}

	if p.IsUnknown() {
		return "", p.BodyAt
	}
	if known, skipped := text.SkipBlank(p.KnownBody()); p.HasUnknownStart() && isBoothook(known) {
		return afterMarker(known, p.BodyAt.At(skipped+1, 0))
	}
	if isBoothook(p.Body) {
		return afterMarker(p.Body, p.BodyAt)
	}
	return p.Body, p.BodyAt
}

func isBoothook(body string) bool { return text.HasPrefixFold(body, cloudinit.BoothookMarker) }

// afterMarker cuts off a boothook's first line, as cloud-init does.
func afterMarker(body string, at finding.Place) (string, finding.Place) {
	_, code, _ := strings.Cut(body, "\n")
	return code, at.At(2, 0)
}

// isGeneric reports whether a type leaves it to the content to say what a part is.
func isGeneric(mediaType string) bool { return mediaType == "" || mediaType == "text/plain" }

// isCloudInitType reports whether some release of cloud-init handles a type.
func isCloudInitType(mediaType string) bool {
	return cloudinit.IsPeriodic(mediaType) || slices.Contains(cloudinit.Known(), mediaType)
}

// isExecuted reports whether cloud-init saves a part of a type as a file, and runs that.
func isExecuted(mediaType string) bool {
	return mediaType == cloudinit.Script || mediaType == cloudinit.Boothook || cloudinit.IsPeriodic(mediaType)
}

// setType keeps a filename that only the old Content-Type gave.
func setType(p *mime.Part, mediaType string) {
	if name := p.Filename(); name != "" && p.Header("Content-Disposition") == "" {
		setFilename(p, cloudinit.ScriptName(name, 0))
	}

	p.Type = mediaType
	if mediaType == nodeconfig.MediaType {
		p.SetHeader("Content-Type", mediaType)
	} else {
		p.SetHeader("Content-Type", mediaType+`; charset="us-ascii"`)
	}
}

// setFilename takes a name that cloudinit.ScriptName has cleaned.
func setFilename(p *mime.Part, name string) {
	p.SetHeader("Content-Disposition", `attachment; filename="`+name+`"`)
}

// repairContentType rewrites a header at which nodeadm's stricter reader would stop.
func (p *Part) repairContentType() {
	if p.HasValidContentType() {
		return
	}

	setType(p.Part, p.Type) // which drops the parameters
	if !p.HasValidContentType() {
		setType(p.Part, "application/octet-stream")
	}
}

// unpackParts undoes the layers inside parts, as cloud-init and nodeadm do.
func unpackParts(r *finding.Report, parts []*mime.Part) bool {
	total := 0
	for _, p := range parts {
		if p.IsUnknown() {
			continue
		}

		isNodeConfig := p.Type == nodeconfig.MediaType
		if isNodeConfig {
			decodeNodeConfig(p)
		}

		isPacked := cloudinit.IsGzip(p.Type) || (isNodeConfig && packing.IsGzip(p.Body))
		if !isPacked {
			continue
		}

		plain, ok := packing.Unpack(r, p.BodyAt, p.Body)
		if !ok {
			return false
		}
		total += len(plain)
		if total > packing.MaxUserData {
			r.Errorf(p.At, finding.Limit, "the parts unpack to more than the limit of 1 MiB").
				Hint("fetch large files at boot, from S3 for example")
			return false
		}

		p.Body = plain
		if !isNodeConfig {
			p.Type = "" // cloud-init goes by the unpacked content
		}
	}
	return true
}

// decodeNodeConfig undoes base64, which nodeadm tries whatever the part's headers say.
func decodeNodeConfig(p *mime.Part) {
	if decoded, ok := family.FromBase64(p.Body); ok {
		p.Body = decoded
		p.BodyAt = p.BodyAt.Pin()
	}
}
