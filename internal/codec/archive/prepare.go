package archive

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/text"
)

// prepare gives a part the type that its marker says, and corrects harmless
// habits. It returns false for a part that is left out.
func (rd reader) prepare(p *Part) bool {
	if !p.hasReadableType() {
		rd.Warnf(p.At, finding.PartIgnored, "cloud-init skips a part of the type %q", finding.Short(p.Type)).
			Hint("%s", finding.Suggest(p.Type, append(cloudinit.Known(), nodeconfig.MediaType),
				"give it a type that cloud-init or a part handler knows"))
		p.repairContentType()
		return true
	}

	if !rd.decodeText(p) {
		return false
	}

	if p.holeHidesType() {
		p.assumeType(rd.Report)
	} else if !rd.settleType(p) {
		return false
	}
	p.repairContentType()

	if isExecuted(p.Type) {
		addShebang(rd.Report, p.Part)
	}
	return rd.familyReads(p.Part)
}

// hasReadableType reports whether cloud-init or nodeadm may read a part of this type.
func (p *Part) hasReadableType() bool {
	// unpackParts has cleared the type of any other gzipped part.
	isStillPacked := cloudinit.IsGzip(p.Type) && p.IsUnknown()
	return p.isUntyped() || p.Type == nodeconfig.MediaType || isCloudInitType(p.Type) || isStillPacked
}

// decodeText corrects the habits of editors in a part. It returns false if the part is blank, or no text.
func (rd reader) decodeText(p *Part) bool {
	if hasCRLF(p.Body) || strings.HasPrefix(p.Body, text.BOM) {
		p.Body = text.Decode(p.Body)
	}
	if strings.TrimSpace(p.Body) == "" {
		return false
	}

	// The document as a whole was checked, but not what its parts decode to.
	wasEncoded := p.BodyAt.Pinned
	return !wasEncoded || finding.CheckText(rd.Report, p.BodyAt, p.Body)
}

// hasCRLF goes by the first line alone, as cloud-init does.
func hasCRLF(body string) bool {
	first, _, _ := strings.Cut(body, "\n")
	return strings.HasSuffix(first, "\r")
}

// settleType lets a part's content decide its type. It returns false if the content leaves that open.
func (rd reader) settleType(p *Part) bool {
	meant := cloudinit.Intended(p.Body)
	switch {
	case meant != "":
		p.trimToMarker()
	case nodeconfig.Is(p.Body):
		meant = nodeconfig.MediaType
	case !isGeneric(p.Type):
		return true
	case rd.refuseAmbiguous(p):
		return false
	default:
		meant = cloudinit.Script
	}

	// People give these three to any part. Another type is a choice, such as a per-boot script.
	mayBeMistaken := slices.Contains([]string{cloudinit.Script, cloudinit.Config, nodeconfig.MediaType}, p.Type)
	if isGeneric(p.Type) {
		setType(p.Part, meant)
	} else if mayBeMistaken && meant != p.Type {
		rd.Warnf(p.At, finding.FormatAmbiguous, "this part is declared as %s but its content is %s, and udgen goes by the content",
			p.Type, meant).
			Hint("correct the Content-Type")
		setType(p.Part, meant)
	}
	return true
}

func (p *Part) trimToMarker() {
	body, skipped := text.SkipBlank(p.Body)
	p.Body = body
	p.BodyAt = p.BodyAt.At(skipped+1, 0)
}

// refuseAmbiguous reports text with no marker that would fail if it were run as a script.
func (rd reader) refuseAmbiguous(p *Part) (isRefused bool) {
	first := text.FirstCode(p.Body)
	hasLateMarker := first == "---" && strings.Contains(p.Body, "\n#cloud-config")

	switch {
	case cloudinit.LooksLikeConfig(p.Body) || hasLateMarker:
		rd.Errorf(p.BodyAt, finding.FormatAmbiguous, "this looks like a cloud-config, but does not start with #cloud-config").
			Hint("make #cloud-config its first line")
	case startsManifest(first):
		rd.Errorf(p.BodyAt, finding.FormatAmbiguous, "this is neither a script nor a NodeConfig").
			Hint("a NodeConfig has apiVersion: %s and kind: %s; a script starts with #!", nodeconfig.APIVersion, nodeconfig.Kind)
	case strings.Contains(p.Body, "\nContent-Type: multipart/") && mime.Is(first):
		rd.Errorf(p.BodyAt, finding.FormatAmbiguous, "this looks like a MIME archive, but there is text before its headers").
			Hint("make MIME-Version its first line")
	default:
		return false
	}
	return true
}

// startsManifest reports whether a line is the likely start of a Kubernetes object in YAML or JSON.
func startsManifest(line string) bool {
	if line == "spec:" || line == "---" {
		return true
	}
	return slices.ContainsFunc([]string{"apiVersion:", "kind:", `{"`}, func(start string) bool { return strings.HasPrefix(line, start) })
}

// addShebang is needed because cloud-init executes files with no shell to fall back on.
func addShebang(r *finding.Report, p *mime.Part) {
	marker, code := "", p.Body
	if p.Type == cloudinit.Boothook && isBoothook(code) {
		marker, code, _ = strings.Cut(code, "\n")
		marker += "\n"
	}
	if strings.HasPrefix(code, "#!") {
		return
	}

	trimmed, skipped := text.SkipBlank(code)
	if strings.HasPrefix(trimmed, "#!") {
		p.Body = marker + trimmed
		p.BodyAt.Line = p.BodyAt.At(skipped+1, 0).Line
		return
	}

	if p.IsUnknown() || mime.HidesMarker(code) {
		r.Unchecked(p.BodyAt.At(strings.Count(marker, "\n")+skipped+1, 0), text.Line(trimmed, 1))
		return
	}

	r.Warnf(p.BodyAt, finding.ShebangMissing, "this script does not start with #!, so udgen adds #!/bin/bash").
		Hint("make #!/bin/bash its first line")
	p.Body = marker + "#!/bin/bash\n" + code
	if !p.BodyAt.Pinned {
		p.BodyAt.Line-- // so that the user's lines keep their numbers
	}
}

func (rd reader) familyReads(p *mime.Part) bool {
	isTooNew := rd.Family.OldCloudInit && cloudinit.IsPeriodic(p.Type)
	isTooOld := !rd.Family.OldCloudInit && p.Type == cloudinit.Upstart

	switch {
	case p.Type == nodeconfig.MediaType && !rd.Family.HasNodeadm:
		rd.Family.DoesNotRead(rd.Report, p.BodyAt, family.KindNodeConfig)
	case isTooNew || isTooOld:
		rd.Errorf(p.At, finding.PartIgnored, "the cloud-init of %s skips a part of the type %s", rd.Family, p.Type).
			Hint("use a boothook or a plain script")
	default:
		return true
	}
	return false
}
