// Package findings exports a report's findings as userdata's, and prints them.
package findings

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/userdata"
)

// Of returns a report's findings.
func Of(r *diag.Report) userdata.Findings {
	var all userdata.Findings
	for _, exported := range diag.Export[userdata.Severity, userdata.Related](r) {
		all = append(all, userdata.Finding(exported))
	}
	return all
}

// Refuse returns one finding about a setting as an error.
func Refuse(at diag.Place, code diag.Code, hint, format string, args ...any) error {
	var r diag.Report
	r.Errorf(at, code, format, args...).Remedy = hint
	return Of(&r).Err()
}

// OfUnknownCodes warns of the codes given to --ignore that no finding has.
func OfUnknownCodes(codes []string) userdata.Findings {
	var r diag.Report
	for _, code := range codes {
		if known := diag.Codes(); !slices.Contains(known, code) {
			r.Warnf(diag.Place{}, diag.CodeUnknown, "--ignore: there is no code %q", diag.Short(code)).
				Hint("%s", diag.Suggest(code, known, "a finding's code stands in [ ] at the end of its line"))
		}
	}
	return Of(&r)
}

// WithoutIdleNotes drops the notes that repeat an earlier one, or that leave nothing to do.
func WithoutIdleNotes(all userdata.Findings) userdata.Findings {
	seen := map[string]bool{}
	return lo.Reject(all, func(f userdata.Finding, _ int) bool {
		isIdle := f.Severity == userdata.Note && (seen[f.Message] || strings.HasPrefix(f.Hint, "nothing to do, "))
		seen[f.Message] = true
		return isIdle
	})
}
