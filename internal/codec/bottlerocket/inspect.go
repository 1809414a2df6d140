package bottlerocket

import (
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	settings "github.com/udgen/udgen/internal/format/brsettings"
)

// Recognizes implements family.Codec.
func (Codec) Recognizes(source family.Source) bool { return source.Kind == family.KindTOML }

// Inspect implements family.Codec.
func (Codec) Inspect(r *finding.Report, source family.Source) *family.Inspection {
	i := &family.Inspection{Family: family.Of(family.Bottlerocket)}
	release := settings.ParseRelease(source.Release)
	document := settings.Read(r, source.At, source.Text, settings.Destination{Release: release, Minor: source.Minor})
	if document == nil {
		return i
	}

	documents := []*settings.Document{document}
	settings.CheckComplete(r, documents, document.Root, release)
	settings.CheckCommands(r, documents, document.Root, release)

	declare(&i.Declared, document)
	if document.MayHoldCluster() {
		i.Bootstraps = i.Cluster.Name.Text+i.Cluster.Endpoint.Text+i.Cluster.CA.Text != ""
	} else {
		i.RequireCluster(r, source.At)
	}

	// Each of these takes what it recognizes out of the document.
	i.Setup = takeSetup(document.Root, source.Text)
	i.Scripts = takeScripts(document.Root)
	if document.Lift() {
		i.InstanceStore.Text = family.RAID0
	}

	var rest strings.Builder
	document.Root.TOML(&rest)
	if rest.Len() > 0 {
		i.Rest = append(i.Rest, family.Rest{ContentType: "application/toml", Content: rest.String()})
	}
	return i
}
