// Package findings exports a report's findings as userdata's, and prints them.
package findings

import (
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
	return Of(&r)
}
