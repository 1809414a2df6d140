package archive

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/tree"
)

func (p *Part) isCloudConfig() bool { return p.config != nil }

func (p *Part) mergeHeader() string { return cmp.Or(p.Header("Merge-Type"), p.Header("X-Merge-Type")) }

func (p *Part) mergeRule() cloudinit.Rule { return cloudinit.RuleOf(p.config, p.mergeHeader()) }

// mergeArchive merges the cloud-configs of one document by cloud-init's own
// rule. It warns of each value that is lost, and returns their top-level keys.
func mergeArchive(r *finding.Report, parts []*Part) (merged *tree.Node, lostKeys map[string]bool) {
	merged = tree.NewMap()
	lostKeys = map[string]bool{}

	for _, p := range parts {
		if !p.isCloudConfig() {
			continue
		}

		rule := p.mergeRule()
		r.Unchecked(p.At, p.mergeHeader())
		if obstacle := rule.Obstacle(); obstacle != "" {
			key := cmp.Or(p.config.Get("merge_how"), p.config.Get("merge_type"))
			r.Warnf(key.In(p.BodyAt), finding.CloudConfigLost, "cloud-init ignores this whole part: %s", obstacle).
				Hint("to add to the earlier parts, use %s", cloudinit.Appending)
		}

		rule.Merge(merged, p.config, func(path string, _, _ *tree.Node) {
			lostKeys[path] = true
			r.Warnf(p.config.Get(path).In(p.BodyAt), finding.CloudConfigLost,
				"an earlier part of the archive sets %s too, and cloud-init keeps only one of the two", path).
				Hint("join the two parts, or give this one the header Merge-Type: %s", cloudinit.Appending)
		})
	}
	return merged, lostKeys
}

// mergeCloudConfigs makes lists append across the user's documents, where
// cloud-init by itself would keep only the last.
func (rd reader) mergeCloudConfigs(parts []*Part) {
	configs := lo.Filter(parts, func(p *Part, _ int) bool { return p.isCloudConfig() })
	documents := lo.PartitionBy(configs, func(p *Part) int { return p.document })

	var earlier *tree.Node
	for _, document := range documents {
		merged, lostKeys := mergeArchive(rd.Report, document)
		if earlier == nil {
			earlier = merged
			continue
		}

		for _, p := range document {
			rd.appendTo(earlier, p, lostKeys)
		}
		cloudinit.AppendingRule().Merge(earlier, merged, func(string, *tree.Node, *tree.Node) {}) // appendTo has reported these
	}
}

// appendTo makes a part add to the cloud-config of the earlier documents. lostKeys are those that mergeArchive found in its own.
func (rd reader) appendTo(earlier *tree.Node, p *Part, lostKeys map[string]bool) {
	rule := p.mergeRule()
	shared, sharesKey := lo.Find(p.config.Entries(), func(entry *tree.Node) bool { return earlier.Get(entry.Key) != nil })
	if !sharesKey || rule.Obstacle() != "" {
		return
	}

	rd.reportConflicts(earlier, p)
	if rule.KeepsBothLists() {
		return
	}

	// The header would also change how the part merges with those of its own document.
	replacesOwn := slices.ContainsFunc(p.config.Entries(), func(entry *tree.Node) bool { return lostKeys[entry.Key] })
	if rule.Stated || replacesOwn {
		rd.Errorf(shared.In(p.BodyAt), finding.CloudConfigConflict,
			"an earlier file sets %s too, and the way this part merges would lose one of the two", shared.Key).
			Hint("set it in one place, or give this part the header Merge-Type: %s", cloudinit.Appending)
		return
	}
	p.SetHeader("Merge-Type", cloudinit.Appending)
}

// reportConflicts finds the values that differ from the earlier ones, and cannot be appended to them.
func (rd reader) reportConflicts(earlier *tree.Node, p *Part) {
	cloudinit.AppendingRule().Merge(earlier.Clone(), p.config, func(path string, here, there *tree.Node) {
		rd.Errorf(here.In(p.BodyAt), finding.CloudConfigConflict, "%s is %q here and %q in an earlier file",
			path, finding.Short(here.Inline()), finding.Short(there.Inline())).
			Hint("remove one of the two")
	})
}
