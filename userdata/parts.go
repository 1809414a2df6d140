package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/nodeconfig"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// part is a piece of the user's data for a family that runs cloud-init.
type part struct {
	*mime.Part
	document int
	// name is what cloud-init would call it if its document stood alone.
	name   string
	config *tree.Node // if it is a cloud-config
}

// runsAsScript reports whether cloud-init sorts the part among the scripts.
func (p *part) runsAsScript() bool {
	_, rendered, _ := strings.Cut(p.Body, "\n")
	return p.Type == cloudinit.Script || (p.Type == cloudinit.Jinja && cloudinit.Sniff(rendered) == cloudinit.Script)
}

func newPart(mediaType, body string) *mime.Part {
	p := &mime.Part{Body: body}
	setType(p, mediaType)
	return p
}

func setType(p *mime.Part, mediaType string) {
	if name := p.Filename(); name != "" && p.Header("Content-Disposition") == "" {
		setFilename(p, cloudinit.ScriptName(name, 0))
	}
	if p.Type = mediaType; mediaType != nodeconfig.MediaType {
		mediaType += `; charset="us-ascii"`
	}
	p.SetHeader("Content-Type", mediaType)
}

// setFilename takes a name that cloudinit.ScriptName has cleaned.
func setFilename(p *mime.Part, name string) {
	p.SetHeader("Content-Disposition", `attachment; filename="`+name+`"`)
}

// readParts turns the user's documents into one flat list of typed parts.
func (j *job) readParts() []*part {
	var parts []*part
	for i, document := range j.documents("userData", j.UserData) {
		first := len(parts)
		leaves, archive := j.leaves(document)
		for position, leaf := range leaves {
			p := &part{Part: leaf, document: i}
			if archive != nil {
				p.name = cloudinit.ScriptName(leaf.Filename(), position+1)
			}
			if j.Target == Karpenter {
				j.warnOfKarpenterPart(leaf, archive != nil)
			}
			if j.settleType(p) {
				parts = append(parts, j.splitNodeConfigs(p)...)
			}
		}
		if j.Target == Karpenter {
			j.warnOfKarpenterDocument(document, archive, parts[first:])
		}
		if len(parts) >= mime.MaxParts {
			j.Errorf(document.at, diag.Limit, "with udgen's own, there are more than the limit of %d parts", mime.MaxParts).Hint("join some of them")
			return nil
		}
	}
	for _, p := range parts {
		p.config = checkPart(&j.Report, j.Family, p.Part, true)
	}
	j.mergeCloudConfigs(parts)
	return parts
}

// leaves returns a document's parts, and its archive if it is one.
func (j *job) leaves(d document) ([]*mime.Part, *mime.Archive) {
	switch found := formatOf(d.text); found {
	case formatTOML, formatTagged, formatLaunchYAML:
		wrongFormat(&j.Report, d.at, j.Family, found)
		return nil, nil
	case formatMIME:
	default:
		return []*mime.Part{{Body: d.text, At: d.at, BodyAt: d.at}}, nil
	}
	message, skipped := text.SkipBlank(d.text)
	archive, _ := mime.Read(&j.Report, d.at.At(skipped+1, 0), message)
	if archive.Unclosed != nil && !archive.EndsOpen {
		j.Warnf(*archive.Unclosed, diag.MIMEInvalid, "the archive has no closing boundary; udgen closes it, but it may have been cut short").
			Hint("end it with the boundary followed by --")
	}
	if !unpackParts(&j.Report, archive.Parts) {
		return nil, &archive
	}
	return archive.Parts, &archive
}

// unpackParts undoes the layers inside parts, as cloud-init and nodeadm do.
func unpackParts(r *diag.Report, parts []*mime.Part) bool {
	total := 0
	for _, p := range parts {
		if decoded, ok := fromBase64(p.Body); ok && p.Type == nodeconfig.MediaType {
			p.Body, p.BodyAt = decoded, p.BodyAt.Pin()
		}
		if cloudinit.IsGzip(p.Type) || (p.Type == nodeconfig.MediaType && text.IsGzip(p.Body)) {
			plain, ok := text.Unpack(r, p.BodyAt, p.Body)
			if total += len(plain); ok && total > text.MaxUserData {
				r.Errorf(p.At, diag.Limit, "the parts unpack to more than the limit of 1 MiB").Hint("fetch large files at boot, from S3 for example")
			}
			if !ok || total > text.MaxUserData {
				return false
			}
			if p.Body = plain; p.Type != nodeconfig.MediaType {
				p.Type = ""
			}
		}
	}
	return true
}

// settleType gives a part the type that its marker says, and mends harmless
// habits. It returns false for a part that is left out.
func (j *job) settleType(p *part) bool {
	declared := p.Type
	generic := declared == "" || declared == "text/plain"
	sniffable := generic || declared == cloudinit.Script || declared == cloudinit.Config || declared == nodeconfig.MediaType
	if !sniffable && !cloudinit.IsPeriodic(declared) && !slices.Contains(cloudinit.Known(), declared) {
		j.Warnf(p.At, diag.PartIgnored, "cloud-init skips a part of the type %q", text.Short(declared)).
			Hint("%s", text.Suggest(declared, append(cloudinit.Known(), nodeconfig.MediaType), "give it a type that cloud-init or a part handler knows"))
		p.repairContentType()
		return true
	}
	if first, _, _ := strings.Cut(p.Body, "\n"); strings.HasSuffix(first, "\r") || strings.HasPrefix(first, text.BOM) {
		p.Body = text.Decode(p.Body)
	}
	// The document as a whole was checked, but not what its parts decode to.
	if strings.TrimSpace(p.Body) == "" || (p.BodyAt.Pinned && !text.Check(&j.Report, p.BodyAt, p.Body)) {
		return false
	}
	marked := cloudinit.Intended(p.Body)
	if marked != "" {
		var skipped int
		p.Body, skipped = text.SkipBlank(p.Body)
		p.BodyAt = p.BodyAt.At(skipped+1, 0)
	} else if nodeconfig.Is(p.Body) {
		marked = nodeconfig.MediaType
	} else if generic {
		if marked = j.guessType(p); marked == "" {
			return false
		}
	}
	if sniffable && marked != "" && marked != declared {
		if !generic {
			j.Warnf(p.At, diag.FormatAmbiguous, "this part is declared as %s but its content is %s, and udgen goes by the content", declared, marked).
				Hint("correct the Content-Type")
		}
		setType(p.Part, marked)
	}
	p.repairContentType()
	j.addShebang(p.Part)
	return j.familyReads(p.Part)
}

// repairContentType rewrites a header at which nodeadm's stricter reader would stop.
func (p *part) repairContentType() {
	if !p.HasValidContentType() {
		mediaType := p.Type
		setType(p.Part, mediaType)
		if !p.HasValidContentType() {
			setType(p.Part, "application/octet-stream")
		}
	}
}

func (j *job) guessType(p *part) string {
	switch first := text.FirstCode(p.Body); {
	case cloudinit.LooksLikeConfig(p.Body) || (first == "---" && strings.Contains(p.Body, "\n#cloud-config")):
		j.Errorf(p.BodyAt, diag.FormatAmbiguous, "this looks like a cloud-config, but does not start with #cloud-config").Hint("make #cloud-config its first line")
	case strings.HasPrefix(first, "apiVersion:") || strings.HasPrefix(first, "kind:") || first == "spec:" || first == "---" || strings.HasPrefix(first, `{"`):
		j.Errorf(p.BodyAt, diag.FormatAmbiguous, "this is neither a script nor a NodeConfig").
			Hint("a NodeConfig has apiVersion: %s and kind: %s; a script starts with #!", nodeconfig.APIVersion, nodeconfig.Kind)
	case strings.Contains(p.Body, "\nContent-Type: multipart/") && mime.Is(first):
		j.Errorf(p.BodyAt, diag.FormatAmbiguous, "this looks like a MIME archive, but text stands before its headers").Hint("make MIME-Version its first line")
	default:
		return cloudinit.Script
	}
	return ""
}

// addShebang is needed because cloud-init executes files with no shell to fall back on.
func (j *job) addShebang(p *mime.Part) {
	marker, code := "", p.Body
	if p.Type == cloudinit.Boothook && text.HasPrefixFold(code, cloudinit.BoothookMarker) {
		marker, code, _ = strings.Cut(code, "\n")
		marker += "\n"
	} else if p.Type != cloudinit.Script && p.Type != cloudinit.Boothook && !cloudinit.IsPeriodic(p.Type) {
		return
	}
	if strings.HasPrefix(code, "#!") {
		return
	}
	if trimmed, skipped := text.SkipBlank(code); strings.HasPrefix(trimmed, "#!") {
		p.Body, p.BodyAt.Line = marker+trimmed, p.BodyAt.At(skipped+1, 0).Line
		return
	}
	j.Warnf(p.BodyAt, diag.ShebangMissing, "this script does not start with #!, so udgen adds #!/bin/bash").Hint("make #!/bin/bash its first line")
	if p.Body = marker + "#!/bin/bash\n" + code; !p.BodyAt.Pinned {
		p.BodyAt.Line-- // so that the user's lines keep their numbers
	}
}

func (j *job) familyReads(p *mime.Part) bool {
	switch {
	case j.Family == AL2 && p.Type == nodeconfig.MediaType:
		wrongFormat(&j.Report, p.BodyAt, j.Family, formatNodeConfig)
	case (j.Family == AL2 && cloudinit.IsPeriodic(p.Type)) || (j.Family == AL2023 && p.Type == cloudinit.Upstart):
		j.Errorf(p.At, diag.PartIgnored, "the cloud-init of %s skips a part of the type %s", j.Family, p.Type).Hint("use a boothook or a plain script")
	default:
		return true
	}
	return false
}

// splitNodeConfigs gives each YAML document a part, as nodeadm reads only the first.
func (j *job) splitNodeConfigs(p *part) []*part {
	if p.Type != nodeconfig.MediaType {
		return []*part{p}
	}
	var parts []*part
	for i, chunk := range nodeconfig.Split(p.Body) {
		if i == mime.MaxParts {
			break
		}
		one := *p.Part
		one.Headers, one.Body, one.BodyAt = slices.Clone(p.Headers), chunk.Text, p.BodyAt.At(chunk.Line, 0)
		if i > 0 && j.Target == Karpenter {
			j.karpenterLoses(one.BodyAt, "keeps these documents in one part, of which nodeadm reads only the first", "give each NodeConfig a MIME part of its own")
		}
		parts = append(parts, &part{Part: &one, document: p.document})
	}
	return parts
}
