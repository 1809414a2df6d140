// Package findings turns problems into userdata's findings, and prints them.
package findings

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/userdata"
)

// Of returns a report's problems as findings.
func Of(r *diag.Report) userdata.Findings {
	var all userdata.Findings
	for _, located := range diag.Locate[userdata.Severity](r) {
		all = append(all, userdata.Finding(located))
	}
	return all
}

// Refuse returns one finding about a setting as an error.
func Refuse(at diag.Place, code diag.Code, hint, format string, args ...any) error {
	var r diag.Report
	r.Errorf(at, code, format, args...).Remedy = hint
	return Of(&r)
}
