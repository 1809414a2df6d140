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

// Inspector reads user data as cloud-init does. Nothing is corrected: what
// cloud-init or nodeadm would lose is reported.
type Inspector struct {
	*family.Inspection
	// Parts are those that something on the node reads, and Archive is what holds them.
	Parts   []*Part
	Archive mime.Archive
	// IsGated says that udgen's own lines keep kubelet from starting until the required scripts have succeeded.
	IsGated bool
	Boot    Boot

	report *finding.Report
	source family.Source
}

// Leaves returns the parts of some user data, whatever is wrong with it.
func Leaves(source family.Source) []*mime.Part {
	var ignored finding.Report
	leaves, _ := readLeaves(&ignored, source)

	for _, leaf := range leaves {
		if p := (&Part{Part: leaf}); p.holeHidesType() {
			p.assumeType(&ignored)
		}
	}
	return leaves
}

// NewInspector reads and checks the parts, as a node of the family would.
func NewInspector(r *finding.Report, source family.Source, f *family.Family) *Inspector {
	leaves, archive := readLeaves(r, source)
	i := &Inspector{Inspection: &family.Inspection{Family: f}, Archive: archive, report: r, source: source}

	for position, leaf := range leaves {
		p := &Part{Part: leaf, document: position, name: cloudinit.ScriptName(leaf.Filename(), position+1)}
		if i.admit(p) {
			i.Parts = append(i.Parts, p)
		}
	}
	i.takeSetup()

	hasPostBootstrap := f.HasNodeadm && textOfParts(i.Parts).has(postDirectory)
	check := scriptCheck{family: f, release: source.Release, parts: i.Parts, hasPostBootstrap: hasPostBootstrap}
	i.Boot = check.checkParts(r)
	i.CgroupSwitch = i.Boot.CgroupSwitch
	if len(i.Boot.Inits) > 0 {
		i.OwnInit = i.Boot.Inits[0].At
	}
	return i
}

// MayHideNodeConfig reports whether holes may stand for a NodeConfig, or for the start of one.
func (i *Inspector) MayHideNodeConfig() bool {
	return slices.ContainsFunc(i.Parts, func(p *Part) bool {
		isCutOff := p.Type == nodeconfig.MediaType && p.HasUnknownStart()
		return !p.Nested && (p.isUntyped() || isCutOff)
	})
}

func readLeaves(r *finding.Report, source family.Source) ([]*mime.Part, mime.Archive) {
	if source.Kind != family.KindMIME {
		single := &mime.Part{Body: source.Text, At: source.At, BodyAt: source.At}
		if source.Kind == family.KindNodeConfig {
			single.Type = nodeconfig.MediaType
		}
		return []*mime.Part{single}, mime.Archive{}
	}

	message, skipped := text.SkipBlank(source.Text)
	archive, _ := mime.Read(r, source.At.At(skipped+1, 0), message)

	if message != source.Text {
		r.Errorf(source.At, finding.MIMEInvalid, "white space before the headers hides the archive, so none of its parts is read").
			Hint("make MIME-Version the very first line")
	} else if !archive.HasVersion && slices.ContainsFunc(archive.Parts, needsCloudInit) {
		r.Errorf(source.At, finding.MIMEInvalid, "without a MIME-Version header, cloud-init runs none of the parts").
			Hint("add MIME-Version: 1.0")
	}

	if !unpackParts(r, archive.Parts) {
		return nil, archive
	}
	return archive.Parts, archive
}

// needsCloudInit reports whether a part is known not to be one for nodeadm, which does without MIME-Version.
func needsCloudInit(p *mime.Part) bool {
	mayBeNodeConfig := text.HasHole(p.Type) || (p.Type == "" && p.IsUnknown())
	return p.Type != nodeconfig.MediaType && !mayBeNodeConfig
}

// admit types a part as cloud-init does, and reports whether anything reads it.
func (i *Inspector) admit(p *Part) bool {
	if strings.TrimSpace(p.Body) == "" {
		return false
	}

	isHidden := p.holeHidesType()
	if isHidden {
		p.assumeType(i.report)
	} else {
		i.sniffType(p)
	}
	if hasCRLF(p.Body) {
		p.Body = text.Decode(p.Body)
	}

	isSeenByNodeadm := i.Family.HasNodeadm && !p.Nested
	if isSeenByNodeadm && !p.HasValidContentType() {
		i.report.Errorf(p.At, finding.MIMEInvalid, "nodeadm stops at a Content-Type that it cannot parse").
			Hint("write it as type/subtype; name=\"value\"")
	}

	switch {
	case p.Type == nodeconfig.MediaType:
		return true
	case isHidden && p.hasReadableType():
		i.warnOfMangling(p)
		return true
	default:
		return i.checkForCloudInit(p)
	}
}

// sniffType goes by the first line where cloud-init does. That of AL2023 does so for a declared script too.
func (i *Inspector) sniffType(p *Part) {
	marked := cloudinit.Sniff(p.Body)
	isSniffedAgain := p.Type == cloudinit.Script && i.Family.HasNodeadm
	if isGeneric(p.Type) || (isSniffedAgain && marked != "") {
		p.Type = marked
	}
}

// checkForCloudInit reports whether cloud-init does anything with a part.
func (i *Inspector) checkForCloudInit(p *Part) bool {
	switch {
	case cloudinit.Sniff(p.Body) == "" && nodeconfig.Is(p.Body):
		i.report.Warnf(p.At, finding.NodeConfigLost, "nodeadm skips a NodeConfig whose part has another type").
			Hint("set Content-Type: %s", nodeconfig.MediaType)
		return false
	case !isCloudInitType(p.Type):
		i.report.Warnf(p.At, finding.PartIgnored, "cloud-init skips this: neither its type nor its first line says what it is").
			Hint("start a script with #!, and a cloud-config with #cloud-config")
		return false
	case p.Type == cloudinit.Script && !strings.HasPrefix(p.Body, "#!"):
		i.report.Errorf(p.BodyAt, finding.ShebangMissing, "this script cannot be executed, as its first bytes are not #!").
			Hint("make #!/bin/bash its very first line")
	default:
		i.warnOfMangling(p)
	}
	return true
}

func (i *Inspector) warnOfMangling(p *Part) {
	isPlainPart := i.source.Kind == family.KindMIME && !p.BodyAt.Pinned
	if offset := cloudinit.FirstMangled(p.Body); offset >= 0 && isPlainPart {
		i.report.Warnf(p.BodyAt.At(text.Position(p.Body, offset)), finding.Encoding,
			"cloud-init mangles characters outside ASCII in a plain part").
			Hint("give the part Content-Transfer-Encoding: base64")
	}
}
