package golden

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func (m Mismatch) place() finding.Place { return finding.WholeFile(m.Path) }

// Values are those whose secrets Diff may show.
func (m Mismatch) Values() []secret.Value {
	return []secret.Value{{Text: inspect.WithoutGoldenHeader(m.stored)}, {Text: inspect.WithoutGoldenHeader(m.want)}}
}

// Diff goes from the stored file to what it should be.
func (m Mismatch) Diff(masker *secret.Masker) string {
	if !utf8.ValidString(m.stored + m.want) {
		return "the bytes differ, and are not text\n"
	}

	stored, want := text.Decode(m.stored), text.Decode(m.want)
	masked := func(content string) string {
		userData := inspect.WithoutGoldenHeader(content)
		return strings.TrimSuffix(content, userData) + masker.Document(userData)
	}
	shown := diff.Unified(filepath.Base(m.Path), masked(stored), masked(want))

	before, after := inspect.WithoutGoldenHeader(stored), inspect.WithoutGoldenHeader(want)
	switch {
	case m.State != Changed:
		return shown
	case before == after && isMasked(stored):
		return shown + "a masked secret has changed, or the line ends have\n"
	}
	return shown + decodedDiff(before, after, masker)
}

// decodedDiff is for a change in a base64 part, which nobody can read.
func decodedDiff(before, after string, masker *secret.Masker) string {
	if !strings.Contains(before+after, "\nContent-Transfer-Encoding: base64\n") {
		return ""
	}

	old, _ := userdata.Inspect(before)
	now, _ := userdata.Inspect(after)
	comparison := diff.Compare("", &diff.Side{Node: old}, &diff.Side{Node: now})
	if len(comparison.Changes)+len(comparison.Scripts) == 0 {
		return ""
	}
	return "decoded:\n" + diff.Plain(diff.Masked([]diff.Comparison{comparison}, masker))
}

// showsSecret reports whether masking would take more out of a version of the file.
func (m Mismatch) showsSecret(content string, variables []secret.Value) bool {
	known := append(slices.Clip(variables), secret.Value{Text: m.userData})
	_, secrets := secret.Redact(secret.Value{Text: text.Decode(inspect.WithoutGoldenHeader(content))}, known...)
	return len(secrets) > 0
}

// WarnOfNewSecrets reports the files into which Update would write a secret, or what may be one.
func WarnOfNewSecrets(mismatches []Mismatch, variables []secret.Value) userdata.Findings {
	var r finding.Report
	for _, m := range mismatches {
		if isMasked(m.want) {
			m.warnOfLostMask(&r)
		} else if m.showsSecret(m.want, variables) {
			r.Warnf(m.place(), finding.SecretInGolden, "this golden file gets a secret").
				Hint("pass --mask-secrets, or keep the file out of git")
		}
	}
	return present.Findings(&r)
}

func (m Mismatch) warnOfLostMask(r *finding.Report) {
	line := firstUnmaskedLine(m.stored, m.want)
	if line == 0 {
		return
	}

	at := finding.Start(m.place().Source).At(line, 0)
	r.Warnf(at, finding.SecretInGolden, "this line was masked, but udgen finds no secret in it now").
		Hint("read it before you commit the file; if it holds a secret, put TOKEN or PASSWORD in the variable's name, or fetch it at boot")
}

// WarnOfStoredSecrets reports the files that pass, but hold a secret that Update would mask.
func WarnOfStoredSecrets(mismatches []Mismatch, variables []secret.Value) userdata.Findings {
	var r finding.Report
	for _, m := range mismatches {
		if m.State == StaleMasks && m.showsSecret(m.stored, variables) {
			r.Warnf(m.place(), finding.SecretInGolden, "this golden file holds a secret that is not masked").
				Hint("run again with --update; if the file is in git, change the secret too")
		}
	}
	return present.Findings(&r)
}

// SpareLeftOvers takes the left-over files out of the mismatches if some of the input was skipped, as their groups may be there.
func SpareLeftOvers(mismatches []Mismatch, input nodegroup.Input) ([]Mismatch, userdata.Findings) {
	isSkip := func(f userdata.Finding) bool { return f.Code == finding.KindSkipped && f.Severity != userdata.Note }
	if input.Skipped == 0 && !slices.ContainsFunc(input.Findings, isSkip) {
		return mismatches, nil
	}

	var r finding.Report
	leftOvers, others := lo.FilterReject(mismatches, func(m Mismatch, _ int) bool { return m.State == LeftOver })
	for _, m := range leftOvers {
		r.Warnf(m.place(), finding.FileSkipped, "this golden file has no group, but is not removed: its group may be in what was skipped").
			Hint("if the group is gone, delete the file yourself")
	}
	return others, present.Findings(&r)
}
