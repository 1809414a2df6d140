package losses

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/text"
)

// CheckPart sees a part before udgen has corrected it.
func CheckPart(r *finding.Report, f *family.Family, p *mime.Part, inArchive bool) {
	content := contentType(p, inArchive)
	if inArchive {
		checkHeaders(r, f, p, content)
	} else {
		checkBareDocument(r, f, p, content)
	}

	if content == cloudinit.Script && !strings.HasPrefix(p.Body, "#!") {
		Loses(r, p.BodyAt, "passes on a script whose first bytes are not #!, which cannot be executed",
			"make #!/bin/bash its very first line")
	}

	if isEncoded := p.BodyAt.Pinned; !isEncoded {
		checkPlainText(r, p, content)
	}
}

// contentType is the media type that a part's text is meant as. It is "" if that cannot be told.
func contentType(p *mime.Part, inArchive bool) string {
	marked := cloudinit.Intended(p.Body)
	switch {
	case marked != "":
		return marked
	case nodeconfig.Is(p.Body):
		return nodeconfig.MediaType
	case p.HasUnknownStart():
		return ""
	case !inArchive || p.Type == cloudinit.Script:
		return cloudinit.Script
	}
	return ""
}

// checkHeaders is for a part of an archive. For AL2023, Karpenter writes each outer part again, with its Content-Type alone.
func checkHeaders(r *finding.Report, f *family.Family, p *mime.Part, content string) {
	declaredAsNodeConfig := p.Type == nodeconfig.MediaType
	declaredAsOther := !declaredAsNodeConfig && !text.HasHole(p.Type)

	hidesNodeConfig := p.Nested && declaredAsNodeConfig
	// nodeadm decodes a NodeConfig whatever its headers say.
	needsEncodingHeader := !p.Nested && declaredAsOther && strings.EqualFold(p.Header(mime.TransferEncoding), "base64")
	hasMergeHeader := p.Header("Merge-Type") != "" || p.Header("X-Merge-Type") != ""

	switch {
	case f.HasNodeadm && hidesNodeConfig:
		Loses(r, p.At, "keeps the archive nested, and nodeadm does not look inside it", "move the NodeConfig to the outer archive")
	case f.HasNodeadm && needsEncodingHeader:
		Loses(r, p.At, "drops the Content-Transfer-Encoding header, so this part stays base64 and never runs",
			"give the part as plain ASCII text")
	case f.HasNodeadm && hasMergeHeader:
		Loses(r, p.At, "drops the Merge-Type header", "use the key merge_how inside the cloud-config")
	case content == nodeconfig.MediaType && declaredAsOther:
		Loses(r, p.At, "keeps this part's type, and nodeadm skips it", "set Content-Type: "+nodeconfig.MediaType)
	}
}

// checkBareDocument is for user data that is no archive, so that Karpenter has to guess its type.
func checkBareDocument(r *finding.Report, f *family.Family, p *mime.Part, content string) {
	const wrap = "wrap it in a MIME archive, as a part of its own type"

	switch {
	case content == "" || content == nodeconfig.MediaType:
	case f.HasNodeadm && parsesAsMap(p.Body):
		Loses(r, p.At, "takes this for a NodeConfig because it parses as YAML, so it never runs and nodeadm stops", wrap)
	case f.HasBootstrapScript && content != cloudinit.Script:
		Loses(r, p.At, "labels this as a shell script", wrap)
	}
}

func parsesAsMap(body string) bool {
	var asMap map[string]yaml.Node
	return yaml.Unmarshal([]byte(body), &asMap) == nil
}

// checkPlainText is for a part with no transfer encoding, which Karpenter copies into its own archive.
func checkPlainText(r *finding.Report, p *mime.Part, content string) {
	if offset := cloudinit.FirstMangled(p.Body); offset >= 0 && content != nodeconfig.MediaType {
		at := p.BodyAt.At(text.Position(p.Body, offset))
		Loses(r, at, "passes characters outside ASCII on unencoded, and cloud-init mangles them",
			`write them as escapes, such as $'\u00e9'`)
	}

	if offset := strings.Index(p.Body, "\n--"+mime.Boundary); offset >= 0 {
		at := p.BodyAt.At(text.Position(p.Body, offset+1))
		Loses(r, at, "uses --// as its boundary, which cuts this part here", "indent the line, or build it at run time")
	}
}

// NamedPart is a part, with the name that cloud-init would give it.
type NamedPart struct {
	*mime.Part
	Name string
}

// CheckDocument sees a document, its archive if it is one, and its parts.
func CheckDocument(r *finding.Report, f *family.Family, d family.Document, archive *mime.Archive, parts []NamedPart) {
	switch {
	case strings.HasPrefix(d.Raw, text.BOM):
		Loses(r, d.At, "keeps the byte order mark, which hides the first line", "save the text without one")
	case archive == nil:
	case !mime.Is(d.Text):
		Loses(r, d.At, "cannot read an archive that starts with white space", "make MIME-Version its very first line")
	case archive.IsCutShort():
		Loses(r, *archive.Unclosed, "cannot read an archive with no closing boundary", "end it with the boundary followed by --")
	}

	if archive != nil && f.HasBootstrapScript {
		checkRunsBeforeBootstrap(r, parts)
	}
	if archive != nil && f.HasNodeadm {
		checkRunsInPartOrder(r, parts)
	}
}

// checkRunsBeforeBootstrap is for AL2, where Karpenter adds the bootstrap as a last part with no name.
func checkRunsBeforeBootstrap(r *finding.Report, parts []NamedPart) {
	bootstrap := cloudinit.ScriptName("", len(parts)+1)

	for _, p := range parts {
		isNamedScript := cloudinit.RunsAsScript(p.Type, p.Body) && p.Filename() != ""
		switch {
		case p.Type == cloudinit.Config && strings.Contains(p.Body, "\n"+cloudinit.RunCommands+":"):
			Loses(r, p.At, "leaves runcmd to run after the bootstrap", "move the commands to a script")
		case !isNamedScript:
		case !mime.OrderIsKnown(p.Name, bootstrap):
			r.Unchecked(p.At, p.Name)
		case p.Name >= bootstrap:
			Loses(r, p.At, "keeps this filename, which makes the script run after the bootstrap",
				"remove the filename, or start it with a digit")
		}
	}
}

// checkRunsInPartOrder is for AL2023, where the scripts lose their names.
func checkRunsInPartOrder(r *finding.Report, parts []NamedPart) {
	previous := ""
	for _, p := range parts {
		if !cloudinit.RunsAsScript(p.Type, p.Body) {
			continue
		}

		if previous != "" && !mime.OrderIsKnown(previous, p.Name) {
			r.Unchecked(p.At, p.Name)
		} else if p.Name < previous {
			Loses(r, p.At, "drops the filenames, which changes the order of the scripts",
				"put the parts in the order in which they must run")
		}
		previous = p.Name
	}
}
