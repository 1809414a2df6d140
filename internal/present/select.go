package present

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// Tidy makes one finding of repeats, which groups that share a class or a base produce. It names the inputs of them all.
// Each file's findings are ordered by position, and files keep the order of their first finding.
func Tidy(all userdata.Findings) userdata.Findings {
	type identity struct {
		file, message, related, beginsAt string
		line, column                     int
		// One line may be an error for one group, and a warning for another.
		severity userdata.Severity
	}

	tidy := userdata.Findings{}
	positions := map[identity]int{}
	rankOfFile := map[string]int{}
	for _, f := range all {
		id := identity{
			file: f.File, line: f.Line, column: f.Column,
			message: f.Message, related: fmt.Sprint(f.Related), beginsAt: f.BeginsAt, severity: f.Severity,
		}
		if i, isRepeat := positions[id]; isRepeat {
			tidy[i].Inputs = append(tidy[i].Inputs, lo.Without(f.Inputs, tidy[i].Inputs...)...)
			continue
		}
		positions[id] = len(tidy)

		f.Inputs = slices.Clip(f.Inputs) // so that adding to them leaves the caller's alone
		tidy = append(tidy, f)
		if _, isRanked := rankOfFile[f.File]; !isRanked {
			rankOfFile[f.File] = len(rankOfFile)
		}
	}

	slices.SortStableFunc(tidy, func(a, b userdata.Finding) int { return cmp.Or(rankOfFile[a.File]-rankOfFile[b.File], a.Line-b.Line) })
	return tidy
}

// OncePerRun lets the first note of placeholder cluster details speak for all groups, and so the first finding of an unknown version.
func OncePerRun(all userdata.Findings) userdata.Findings {
	var kept userdata.Findings
	isSaid := map[string]bool{}
	for _, f := range all {
		topic := runWideTopic(f)
		if topic == "" || !isSaid[topic] {
			kept = append(kept, f)
		}
		isSaid[topic] = true
	}
	return kept
}

// runWideTopic is "" for a finding that is about its own place.
func runWideTopic(f userdata.Finding) string {
	switch {
	case f.Code == finding.ClusterPlaceholder && f.Severity == userdata.Note:
		return f.Code
	case f.Code == finding.VersionUnknown: // once for each program and version
		return f.Message
	default:
		return ""
	}
}

// WithoutIdleNotes drops the notes that repeat an earlier one, or whose rule leaves nothing to do and is not among the wanted.
func WithoutIdleNotes(all userdata.Findings, wanted ...finding.Code) userdata.Findings {
	var kept userdata.Findings
	seen := map[string]bool{}
	for _, f := range all {
		isQuiet := notesAreQuiet(f.Code) && !slices.Contains(wanted, f.Code)
		isIdle := f.Severity == userdata.Note && (seen[f.Message] || isQuiet)
		if !isIdle {
			kept = append(kept, f)
		}
		seen[f.Message] = true
	}
	return kept
}

func notesAreQuiet(code finding.Code) bool {
	rule, _ := finding.RuleOf(code)
	return rule.NotesAreQuiet
}
