package archive

import (
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/text"
)

// reader turns the user's documents into parts, and corrects harmless habits on the way.
type reader struct {
	*finding.Report
	family.Node
}

// Read turns the user's documents into one flat list of typed parts, and says what they do to the node's files.
func Read(r *finding.Report, input family.Input) ([]*Part, Boot) {
	rd := reader{Report: r, Node: input.Node}

	var parts []*Part
	for i, document := range input.Documents {
		parts = append(parts, rd.readDocument(i, document)...)
		if len(parts) >= mime.MaxParts {
			rd.Errorf(document.At, finding.Limit, "together with udgen's own, there are more than the limit of %d parts", mime.MaxParts).
				Hint("join some of them")
			return nil, Boot{}
		}
	}

	check := scriptCheck{
		family:           rd.Family,
		release:          rd.Release,
		generated:        true,
		hasPostBootstrap: input.HasPostBootstrap,
		postBootstrap:    input.PostBootstrap,
		parts:            parts,
	}
	boot := check.checkParts(r)

	rd.mergeCloudConfigs(parts)
	return parts, boot
}

func (rd reader) readDocument(index int, document family.Document) []*Part {
	leaves, archive := rd.leaves(document)

	var parts []*Part
	for position, leaf := range leaves {
		p := &Part{Part: leaf, document: index}
		if archive != nil {
			p.name = cloudinit.ScriptName(leaf.Filename(), position+1)
		}

		if rd.Target == family.Karpenter {
			losses.CheckPart(rd.Report, rd.Family, leaf, archive != nil)
		}
		if rd.prepare(p) {
			parts = append(parts, rd.splitNodeConfigs(p)...)
		}
	}
	rd.markRequired(document, parts)

	if rd.Target == family.Karpenter {
		named := lo.Map(parts, func(p *Part, _ int) losses.NamedPart { return losses.NamedPart{Part: p.Part, Name: p.name} })
		losses.CheckDocument(rd.Report, rd.Family, document, archive, named)
	}
	return parts
}

// leaves returns a document's parts, and its archive if it is one.
func (rd reader) leaves(d family.Document) ([]*mime.Part, *mime.Archive) {
	switch kind := family.KindOf(d.Text); kind {
	case family.KindTOML, family.KindTagged, family.KindLaunchYAML:
		rd.Family.DoesNotRead(rd.Report, d.At, kind)
		return nil, nil
	case family.KindMIME:
		return rd.readArchive(d)
	default:
		return []*mime.Part{{Body: d.Text, At: d.At, BodyAt: d.At}}, nil
	}
}

func (rd reader) readArchive(d family.Document) ([]*mime.Part, *mime.Archive) {
	message, skipped := text.SkipBlank(d.Text)
	archive, _ := mime.Read(rd.Report, d.At.At(skipped+1, 0), message)
	if archive.IsCutShort() {
		rd.Warnf(*archive.Unclosed, finding.MIMEInvalid,
			"the archive has no closing boundary; udgen closes it, but it may have been cut short").
			Hint("end it with the boundary followed by --")
	}

	if !unpackParts(rd.Report, archive.Parts) {
		return nil, &archive
	}
	return archive.Parts, &archive
}

// splitNodeConfigs gives each YAML document a part, as nodeadm reads only the first.
func (rd reader) splitNodeConfigs(p *Part) []*Part {
	if p.Type != nodeconfig.MediaType || p.IsUnknown() {
		return []*Part{p}
	}

	chunks := nodeconfig.Split(p.Body)
	chunks = chunks[:min(len(chunks), mime.MaxParts)]

	var parts []*Part
	hasEarlier := false
	for _, chunk := range chunks {
		one := *p.Part
		one.Headers = slices.Clone(p.Headers)
		one.Body = chunk.Text
		one.BodyAt = p.BodyAt.At(chunk.Line, 0)
		parts = append(parts, &Part{Part: &one, document: p.document})

		if one.IsUnknown() { // it may be empty
			rd.Unchecked(one.BodyAt, one.Body)
			continue
		}
		if hasEarlier && rd.Target == family.Karpenter {
			losses.Loses(rd.Report, one.BodyAt, "keeps these documents in one part, of which nodeadm reads only the first",
				"give each NodeConfig a MIME part of its own")
		}
		hasEarlier = true
	}
	return parts
}
