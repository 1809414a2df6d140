// Package present turns a report's findings into userdata's, and prints them.
package present

import (
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// Findings returns a report's findings.
func Findings(r *finding.Report) userdata.Findings {
	var all userdata.Findings
	for _, exported := range finding.Export[userdata.Severity, userdata.Related](r) {
		all = append(all, userdata.Finding(exported))
	}
	return all
}

// Refuse returns one finding about a setting as an error.
func Refuse(at finding.Place, code finding.Code, hint, format string, args ...any) error {
	var r finding.Report
	r.Errorf(at, code, format, args...).Hint("%s", hint)
	return Findings(&r).Err()
}

// UnknownCodes warns of the codes given to --ignore that no finding has.
func UnknownCodes(codes []string) userdata.Findings {
	var r finding.Report
	for _, code := range codes {
		if known := finding.Codes(); !slices.Contains(known, code) {
			r.Warnf(finding.Place{}, finding.CodeUnknown, "--ignore: there is no code %q", finding.Short(code)).
				Hint("%s", finding.Suggest(code, known, "udgen explain lists the codes"))
		}
	}
	return Findings(&r)
}
