package bottlerocket

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	settings "github.com/udgen/udgen/internal/format/bottlerocket"
)

// Recognizes implements family.Codec.
func (Codec) Recognizes(source family.Source) bool { return source.Kind == family.KindTOML }

// Inspect implements family.Codec.
func (Codec) Inspect(r *diag.Report, source family.Source) *family.Inspection {
	i := &family.Inspection{Family: family.Of(family.Bottlerocket)}
	release := settings.ParseRelease(source.Release)
	document := settings.Read(r, source.At, source.Text, nil, release)
	if document == nil {
		return i
	}
	document.CheckComplete(r, document.Root, release)
	declare(&i.Declared, document)
	i.RequireCluster(r, source.At)
	i.Setup, i.Scripts = takeSetup(document.Root, source.Text), takeScripts(document.Root)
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
