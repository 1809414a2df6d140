package archive

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/text"
)

// reader turns the user's documents into parts, and corrects harmless habits on the way.
type reader struct {
	*diag.Report
	family.Node
}

// Read turns the user's documents into one flat list of typed parts.
func Read(r *diag.Report, input family.Input) []*Part {
	rd := reader{r, input.Node}
	var parts []*Part
	for i, document := range input.Documents {
		first := len(parts)
		leaves, archive := rd.leaves(document)
		for position, leaf := range leaves {
			p := &Part{Part: leaf, document: i}
			if archive != nil {
				p.name = cloudinit.ScriptName(leaf.Filename(), position+1)
			}
			if rd.Target == family.Karpenter {
				karpenter.CheckPart(r, rd.Family, leaf, archive != nil)
			}
			if rd.settleType(p) {
				parts = append(parts, rd.splitNodeConfigs(p)...)
			}
		}
		rd.markRequired(document, parts[first:])
		if rd.Target == family.Karpenter {
			named := lo.Map(parts[first:], func(p *Part, _ int) karpenter.NamedPart {
				return karpenter.NamedPart{Part: p.Part, Name: p.name}
			})
			karpenter.CheckDocument(r, rd.Family, document, archive, named)
		}
		if len(parts) >= mime.MaxParts {
			rd.Errorf(document.At, diag.Limit, "with udgen's own, there are more than the limit of %d parts", mime.MaxParts).
				Hint("join some of them")
			return nil
		}
	}
	scriptCheck{family: rd.Family, generated: true, hasPostBootstrap: input.HasPostBootstrap, parts: parts}.checkParts(r)
	rd.mergeCloudConfigs(parts)
	return parts
}

// leaves returns a document's parts, and its archive if it is one.
func (rd reader) leaves(d family.Document) ([]*mime.Part, *mime.Archive) {
	switch found := family.KindOf(d.Text); found {
	case family.KindTOML, family.KindTagged, family.KindLaunchYAML:
		rd.Family.DoesNotRead(rd.Report, d.At, found)
		return nil, nil
	case family.KindMIME:
	default:
		return []*mime.Part{{Body: d.Text, At: d.At, BodyAt: d.At}}, nil
	}
	message, skipped := text.SkipBlank(d.Text)
	archive, _ := mime.Read(rd.Report, d.At.At(skipped+1, 0), message)
	if archive.Unclosed != nil && !archive.EndsOpen {
		rd.Warnf(*archive.Unclosed, diag.MIMEInvalid,
			"the archive has no closing boundary; udgen closes it, but it may have been cut short").
			Hint("end it with the boundary followed by --")
	}
	if !unpackParts(rd.Report, archive.Parts) {
		return nil, &archive
	}
	return archive.Parts, &archive
}

// settleType gives a part the type that its marker says, and corrects harmless
// habits. It returns false for a part that is left out.
func (rd reader) settleType(p *Part) bool {
	declared := p.Type
	generic := declared == "" || declared == "text/plain"
	sniffable := generic || declared == cloudinit.Script || declared == cloudinit.Config || declared == nodeconfig.MediaType
	if !sniffable && !cloudinit.IsPeriodic(declared) && !slices.Contains(cloudinit.Known(), declared) {
		rd.Warnf(p.At, diag.PartIgnored, "cloud-init skips a part of the type %q", diag.Short(declared)).
			Hint("%s", diag.Suggest(declared, append(cloudinit.Known(), nodeconfig.MediaType),
				"give it a type that cloud-init or a part handler knows"))
		p.repairContentType()
		return true
	}
	if first, _, _ := strings.Cut(p.Body, "\n"); strings.HasSuffix(first, "\r") || strings.HasPrefix(first, text.BOM) {
		p.Body = text.Decode(p.Body)
	}
	// The document as a whole was checked, but not what its parts decode to.
	if strings.TrimSpace(p.Body) == "" || (p.BodyAt.Pinned && !text.Check(rd.Report, p.BodyAt, p.Body)) {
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
		marked = rd.guessType(p)
		if marked == "" {
			return false
		}
	}
	if sniffable && marked != "" && marked != declared {
		if !generic {
			rd.Warnf(p.At, diag.FormatAmbiguous, "this part is declared as %s but its content is %s, and udgen goes by the content",
				declared, marked).
				Hint("correct the Content-Type")
		}
		setType(p.Part, marked)
	}
	p.repairContentType()
	rd.addShebang(p.Part)
	return rd.familyReads(p.Part)
}

func (rd reader) guessType(p *Part) string {
	switch first := text.FirstCode(p.Body); {
	case cloudinit.LooksLikeConfig(p.Body) || (first == "---" && strings.Contains(p.Body, "\n#cloud-config")):
		rd.Errorf(p.BodyAt, diag.FormatAmbiguous, "this looks like a cloud-config, but does not start with #cloud-config").
			Hint("make #cloud-config its first line")
	case strings.HasPrefix(first, "apiVersion:") || strings.HasPrefix(first, "kind:") || first == "spec:" || first == "---" ||
		strings.HasPrefix(first, `{"`):
		rd.Errorf(p.BodyAt, diag.FormatAmbiguous, "this is neither a script nor a NodeConfig").
			Hint("a NodeConfig has apiVersion: %s and kind: %s; a script starts with #!", nodeconfig.APIVersion, nodeconfig.Kind)
	case strings.Contains(p.Body, "\nContent-Type: multipart/") && mime.Is(first):
		rd.Errorf(p.BodyAt, diag.FormatAmbiguous, "this looks like a MIME archive, but text stands before its headers").
			Hint("make MIME-Version its first line")
	default:
		return cloudinit.Script
	}
	return ""
}

// addShebang is needed because cloud-init executes files with no shell to fall back on.
func (rd reader) addShebang(p *mime.Part) {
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
	rd.Warnf(p.BodyAt, diag.ShebangMissing, "this script does not start with #!, so udgen adds #!/bin/bash").
		Hint("make #!/bin/bash its first line")
	p.Body = marker + "#!/bin/bash\n" + code
	if !p.BodyAt.Pinned {
		p.BodyAt.Line-- // so that the user's lines keep their numbers
	}
}

func (rd reader) familyReads(p *mime.Part) bool {
	switch {
	case !rd.Family.HasNodeadm && p.Type == nodeconfig.MediaType:
		rd.Family.DoesNotRead(rd.Report, p.BodyAt, family.KindNodeConfig)
	case (rd.Family.OldCloudInit && cloudinit.IsPeriodic(p.Type)) || (!rd.Family.OldCloudInit && p.Type == cloudinit.Upstart):
		rd.Errorf(p.At, diag.PartIgnored, "the cloud-init of %s skips a part of the type %s", rd.Family, p.Type).
			Hint("use a boothook or a plain script")
	default:
		return true
	}
	return false
}

// splitNodeConfigs gives each YAML document a part, as nodeadm reads only the first.
func (rd reader) splitNodeConfigs(p *Part) []*Part {
	if p.Type != nodeconfig.MediaType {
		return []*Part{p}
	}
	var parts []*Part
	for i, chunk := range nodeconfig.Split(p.Body) {
		if i == mime.MaxParts {
			break
		}
		one := *p.Part
		one.Headers, one.Body, one.BodyAt = slices.Clone(p.Headers), chunk.Text, p.BodyAt.At(chunk.Line, 0)
		if i > 0 && rd.Target == family.Karpenter {
			karpenter.Loses(rd.Report, one.BodyAt, "keeps these documents in one part, of which nodeadm reads only the first",
				"give each NodeConfig a MIME part of its own")
		}
		parts = append(parts, &Part{Part: &one, document: p.document})
	}
	return parts
}
