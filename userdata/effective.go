package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// imageDefault is a map of kubelet's whose entries every image sets, and a flag for the map discards.
type imageDefault struct {
	field   string
	entries []string
	// harmless is the entry whose loss alone is only worth a note. It is the last of entries.
	harmless string
}

var imageDefaults = []imageDefault{
	{field: "kubeReserved", entries: []string{"cpu", "memory", "ephemeral-storage"}, harmless: "ephemeral-storage"},
	{field: "evictionHard", entries: []string{"memory.available", "nodefs.available", "nodefs.inodesFree"}, harmless: "nodefs.inodesFree"},
}

// checkEffective applies kubelet's rules. flagged is what arrives as flags.
func checkEffective(r *finding.Report, node family.Node, effective, flagged kubelet.Set) {
	node.Kubelet().Check(r, effective, flagged)

	for _, defaults := range imageDefaults {
		first := effective.First(defaults.field)
		if first == nil {
			continue
		}

		// Bottlerocket writes its defaults for evictionHard only if the user sets no entry at all.
		imageReplacesMap := node.Family.Route == family.BySettings && defaults.field == "evictionHard"
		if imageReplacesMap || flagged.Find(first.Key) != nil {
			defaults.reportLost(r, first.At, node.Family, effective)
		}
	}
}

func (d imageDefault) reportLost(r *finding.Report, at finding.Place, f *family.Family, effective kubelet.Set) {
	mayBeAnyEntry := func(setting *kubelet.Setting) bool {
		isWholeMap := setting.Entry == "" && text.HasHole(setting.Value.Text)
		return setting.Field == d.field && (unknown.In(setting.Entry) || isWholeMap)
	}
	lost := lo.Filter(d.entries, func(entry string, _ int) bool {
		return effective.Find(kubelet.Key{Field: d.field, Entry: entry}) == nil
	})
	if len(lost) == 0 || slices.ContainsFunc(effective, mayBeAnyEntry) {
		return
	}

	severity := finding.Warning
	if lost[0] == d.harmless {
		severity = finding.Note
	}
	r.Add(severity, at, finding.KubeletDefaultLost, "on %s this replaces the whole of %s, which discards the image's %s",
		f, d.field, strings.Join(lost, " and ")).Hint("set %s.%s too", d.field, lost[0])
}
