// Package archive holds what the families that run cloud-init share: the parts of
// their MIME archives, the order of those, cloud-config merging and the checks of scripts.
package archive

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
)

// Part is a piece of the user's data for a family that runs cloud-init.
type Part struct {
	*mime.Part
	document int
	// name is what cloud-init would call it if its document stood alone.
	name   string
	config *tree.Node // if it is a cloud-config
	// required is its position in userData, if it is a script that must succeed.
	required *int
	// couldBeRequired is set for a script that the user may mark so, and has not.
	couldBeRequired bool
}

func (p *Part) runsAsScript() bool { return cloudinit.RunsAsScript(p.Type, p.Body) }

// NewPart makes a part of a type.
func NewPart(mediaType, body string) *mime.Part {
	p := &mime.Part{Body: body}
	setType(p, mediaType)
	return p
}

func setType(p *mime.Part, mediaType string) {
	if name := p.Filename(); name != "" && p.Header("Content-Disposition") == "" {
		setFilename(p, cloudinit.ScriptName(name, 0))
	}
	p.Type = mediaType
	if mediaType != nodeconfig.MediaType {
		mediaType += `; charset="us-ascii"`
	}
	p.SetHeader("Content-Type", mediaType)
}

// setFilename takes a name that cloudinit.ScriptName has cleaned.
func setFilename(p *mime.Part, name string) {
	p.SetHeader("Content-Disposition", `attachment; filename="`+name+`"`)
}

// repairContentType rewrites a header at which nodeadm's stricter reader would stop.
func (p *Part) repairContentType() {
	if !p.HasValidContentType() {
		mediaType := p.Type
		setType(p.Part, mediaType)
		if !p.HasValidContentType() {
			setType(p.Part, "application/octet-stream")
		}
	}
}

// unpackParts undoes the layers inside parts, as cloud-init and nodeadm do.
func unpackParts(r *diag.Report, parts []*mime.Part) bool {
	total := 0
	for _, p := range parts {
		if decoded, ok := family.FromBase64(p.Body); ok && p.Type == nodeconfig.MediaType {
			p.Body, p.BodyAt = decoded, p.BodyAt.Pin()
		}
		if cloudinit.IsGzip(p.Type) || (p.Type == nodeconfig.MediaType && packing.IsGzip(p.Body)) {
			plain, ok := packing.Unpack(r, p.BodyAt, p.Body)
			total += len(plain)
			if ok && total > packing.MaxUserData {
				r.Errorf(p.At, diag.Limit, "the parts unpack to more than the limit of 1 MiB").
					Hint("fetch large files at boot, from S3 for example")
			}
			if !ok || total > packing.MaxUserData {
				return false
			}
			p.Body = plain
			if p.Type != nodeconfig.MediaType {
				p.Type = ""
			}
		}
	}
	return true
}
