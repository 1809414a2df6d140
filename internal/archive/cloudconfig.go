package archive

import (
	"cmp"
	"slices"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
)

func (p *Part) mergeRule() cloudinit.Rule {
	header := p.Header("Merge-Type")
	if header == "" {
		header = p.Header("X-Merge-Type")
	}
	return cloudinit.RuleOf(p.config, header)
}

// mergeArchive merges the cloud-configs of one document by cloud-init's own
// rule. It warns of each value that is lost, and returns their top-level keys.
func mergeArchive(r *diag.Report, parts []*Part) (merged *tree.Node, lostKeys map[string]bool) {
	merged, lostKeys = tree.NewMap(), map[string]bool{}
	for _, p := range parts {
		if p.config == nil {
			continue
		}
		if obstacle := p.mergeRule().Obstacle(); obstacle != "" {
			r.Warnf(cmp.Or(p.config.Get("merge_how"), p.config.Get("merge_type")).In(p.BodyAt), diag.CloudConfigLost,
				"cloud-init ignores this whole part: %s", obstacle).
				Hint("to add to the earlier parts, use %s", cloudinit.Appending)
		}
		p.mergeRule().Merge(merged, p.config, func(path string, _, _ *tree.Node) {
			lostKeys[path] = true
			r.Warnf(p.config.Get(path).In(p.BodyAt), diag.CloudConfigLost,
				"an earlier part of the archive sets %s too, and cloud-init keeps only one of the two", path).
				Hint("join the two parts, or give this one the header Merge-Type: %s", cloudinit.Appending)
		})
	}
	return merged, lostKeys
}

// mergeCloudConfigs makes lists append across the user's documents, where
// cloud-init by itself would keep only the last.
func (rd reader) mergeCloudConfigs(parts []*Part) {
	var earlier *tree.Node
	for len(parts) > 0 {
		end := slices.IndexFunc(parts, func(p *Part) bool { return p.document != parts[0].document })
		if end < 0 {
			end = len(parts)
		}
		own := parts[:end]
		parts = parts[end:]
		if !slices.ContainsFunc(own, func(p *Part) bool { return p.config != nil }) {
			continue
		}
		merged, lostKeys := mergeArchive(rd.Report, own)
		if earlier == nil {
			earlier = merged
			continue
		}
		for _, p := range own {
			rd.appendTo(earlier, p, lostKeys)
		}
		cloudinit.AppendingRule().Merge(earlier, merged, func(string, *tree.Node, *tree.Node) {})
	}
}

func (rd reader) appendTo(earlier *tree.Node, p *Part, lostKeys map[string]bool) {
	shared := slices.IndexFunc(p.config.Entries(), func(entry *tree.Node) bool { return earlier.Get(entry.Key) != nil })
	if shared < 0 || p.mergeRule().Obstacle() != "" {
		return
	}
	cloudinit.AppendingRule().Merge(earlier.Clone(), p.config, func(path string, here, there *tree.Node) {
		rd.Errorf(here.In(p.BodyAt), diag.CloudConfigConflict, "%s is %q here and %q in an earlier file", path, diag.Short(here.Inline()),
			diag.Short(there.Inline())).
			Hint("remove one of the two")
	})
	replacesOwn := slices.ContainsFunc(p.config.Entries(), func(entry *tree.Node) bool { return lostKeys[entry.Key] })
	switch rule, key := p.mergeRule(), p.config.Children[shared]; {
	case rule.KeepsBothLists():
	case rule.Stated || replacesOwn:
		rd.Errorf(key.In(p.BodyAt), diag.CloudConfigConflict,
			"an earlier file sets %s too, and the way this part merges would lose one of the two", key.Key).
			Hint("set it in one place, or give this part the header Merge-Type: %s", cloudinit.Appending)
	default:
		p.SetHeader("Merge-Type", cloudinit.Appending)
	}
}
