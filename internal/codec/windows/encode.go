package windows

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/text"
)

type encoder struct {
	// scripts run before the bootstrap.
	scripts []string
	// siblings are the tags beside <powershell>, one of each name.
	siblings    []powershell.Tag
	hasRequired bool
}

func (e *encoder) Read(r *finding.Report, input family.Input) family.Declared {
	for _, d := range input.Documents {
		blocks := e.readBlocks(r, input.Node, d)
		if d.Required {
			e.addRequired(r, d, blocks)
			continue
		}

		for _, block := range blocks {
			e.addScript(r, block)
		}
	}
	return family.Declared{}
}

func (e *encoder) addScript(r *finding.Report, script family.Document) {
	where := laterScript
	if len(e.scripts) == 0 {
		where = firstScript
	}

	checkScript(r, script, where)
	e.scripts = append(e.scripts, script.Text)
}

// readBlocks returns a document's PowerShell, and keeps its other tags.
func (e *encoder) readBlocks(r *finding.Report, node family.Node, d family.Document) []family.Document {
	kind := family.KindOf(d.Text)
	hasPwshShebang := strings.HasPrefix(d.Text, "#!") && strings.Contains(text.Line(d.Text, 1), "pwsh")
	if kind == family.KindUnmarked || hasPwshShebang {
		return []family.Document{d}
	}
	if kind != family.KindTagged {
		node.Family.DoesNotRead(r, d.At, kind)
		return nil
	}

	if node.Target == family.Karpenter {
		losses.Loses(r, d.At, "puts these tags inside a <powershell> block of its own, and the bootstrap never runs",
			"give the bare PowerShell, without tags")
	}

	var blocks []family.Document
	for _, tag := range powershell.ReadTags(r, d.At, d.Text) {
		if tag.Name != powershell.TagPowerShell {
			e.addSibling(r, node.Family, tag)
		} else if code, at := tag.Code(); strings.TrimSpace(code) != "" {
			blocks = append(blocks, family.Document{Text: code, At: at})
		}
	}
	return blocks
}

func (e *encoder) addSibling(r *finding.Report, f *family.Family, tag powershell.Tag) {
	checkSibling(r, f, tag)

	i := slices.IndexFunc(e.siblings, func(other powershell.Tag) bool { return other.Name == tag.Name })
	if i < 0 {
		e.siblings = append(e.siblings, tag)
		return
	}

	// Batch scripts are joined, for as long as they could fit in user data. Any other tag has one value.
	earlier := &e.siblings[i]
	isBatch := tag.Name == powershell.TagBatch
	if isBatch && len(earlier.Body) < family.MaxSize {
		earlier.Body = text.EndLine(earlier.Body) + strings.TrimPrefix(tag.Body, "\n")
		return
	}

	mayAgree := earlier.Body == tag.Body || r.Unchecked(tag.At, earlier.Body, tag.Body)
	if isBatch || !mayAgree {
		r.Errorf(tag.At, finding.PowerShellInvalid, "<%s> has two values", tag.Name).
			See(earlier.At, "the other value").
			Hint("remove one of the two")
	}
}

func (e *encoder) Write(r *finding.Report, plan family.Plan) family.Output {
	var b strings.Builder
	b.WriteString("<powershell>\n")
	for _, script := range e.scripts {
		b.WriteString(script + "\n")
	}

	if plan.Target == family.EKSFragment { // EKS adds the call of the bootstrap
		plan.RefuseInFragment(r)
		if len(e.scripts) == 0 && len(e.siblings) == 0 {
			return family.Output{}
		}
	} else {
		b.WriteString(metadataLines(plan.Setup.MetadataLabels))
		b.WriteString(bootstrapCall(r, plan) + "\n")
		b.WriteString(e.postBlocks(r, plan))
	}

	b.WriteString("</powershell>")
	for _, tag := range e.siblings {
		b.WriteString("\n" + tag.String())
	}
	return family.Output{Text: b.String()}
}

func (e *encoder) postBlocks(r *finding.Report, plan family.Plan) string {
	var blocks []string
	for _, d := range plan.PostBootstrap {
		for _, script := range e.readBlocks(r, plan.Node, d) {
			checkScript(r, script, postBootstrapScript)
			blocks = append(blocks, postOpen+script.Text+postClose)
		}
	}

	if len(blocks) == 0 {
		return ""
	}
	return exitIfFailed + strings.Join(blocks, "")
}
