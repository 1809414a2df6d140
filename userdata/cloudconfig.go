package userdata

import (
	"slices"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

func (p *part) mergeRule() cloudinit.Rule {
	header := p.Header("Merge-Type")
	if header == "" {
		header = p.Header("X-Merge-Type")
	}
	return cloudinit.RuleOf(p.config, header)
}

// mergeArchive merges the cloud-configs of one document by cloud-init's own
// rule. It warns of each value that is lost, and returns their top-level keys.
func mergeArchive(r *diag.Report, parts []*part) (merged *tree.Node, lostKeys map[string]bool) {
	merged, lostKeys = tree.NewMap(), map[string]bool{}
	for _, p := range parts {
		if p.config == nil {
			continue
		}
		p.mergeRule().Merge(merged, p.config, func(path string, _, _ *tree.Node) {
			lostKeys[path] = true
			r.Warnf(p.config.Get(path).In(p.BodyAt), diag.CloudConfigLost, "an earlier part of the archive sets %s too, and cloud-init keeps only one of the two", path).
				Hint("join the two parts, or give this one the header Merge-Type: %s", cloudinit.Appending)
		})
	}
	return merged, lostKeys
}

// mergeCloudConfigs makes lists append across the user's documents, where
// cloud-init by itself would keep only the last.
func (j *job) mergeCloudConfigs(parts []*part) {
	var earlier *tree.Node
	for len(parts) > 0 {
		end := slices.IndexFunc(parts, func(p *part) bool { return p.document != parts[0].document })
		if end < 0 {
			end = len(parts)
		}
		own := parts[:end]
		if parts = parts[end:]; !slices.ContainsFunc(own, func(p *part) bool { return p.config != nil }) {
			continue
		}
		merged, lostKeys := mergeArchive(&j.Report, own)
		if earlier == nil {
			earlier = merged
			continue
		}
		for _, p := range own {
			j.appendTo(earlier, p, lostKeys)
		}
		cloudinit.Rule{Appends: true}.Merge(earlier, merged, func(string, *tree.Node, *tree.Node) {})
	}
}

func (j *job) appendTo(earlier *tree.Node, p *part, lostKeys map[string]bool) {
	shared := slices.IndexFunc(p.config.Entries(), func(entry *tree.Node) bool { return earlier.Get(entry.Key) != nil })
	if shared < 0 {
		return
	}
	cloudinit.Rule{Appends: true}.Merge(earlier.Clone(), p.config, func(path string, here, there *tree.Node) {
		j.Errorf(here.In(p.BodyAt), diag.CloudConfigConflict, "%s is %q here and %q in an earlier file", path, text.Short(here.Inline()), text.Short(there.Inline())).
			Hint("remove one of the two")
	})
	replacesOwn := slices.ContainsFunc(p.config.Entries(), func(entry *tree.Node) bool { return lostKeys[entry.Key] })
	switch rule, key := p.mergeRule(), p.config.Children[shared]; {
	case rule.Appends:
	case rule.Stated || replacesOwn:
		j.Errorf(key.In(p.BodyAt), diag.CloudConfigConflict, "an earlier file sets %s too, and the way this part merges would lose one of the two", key.Key).
			Hint("set it in one place, or give this part the header Merge-Type: %s", cloudinit.Appending)
	default:
		p.SetHeader("Merge-Type", cloudinit.Appending)
	}
}
