// Package doctor says why an instance did not join its cluster. It makes only reading calls.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// Status is the outcome of a check.
type Status string

// The statuses, in the order of a report. Failed is only for what is sure to keep the node out.
const (
	Failed  Status = "failed"
	Warning Status = "warning"
	Unknown Status = "unknown"
	OK      Status = "ok"
)

// Check is one cause that was looked for. Its Message holds the evidence.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// Report has the checks, the worst first, and the findings of the user data.
type Report struct {
	Checks   []Check           `json:"checks"`
	Findings userdata.Findings `json:"findings"`
}

// checks are in the order in which to read two of one status. One that does not apply returns no status.
var checks = []struct {
	name string
	run  func(*facts) Check
}{
	{name: "auto-mode", run: (*facts).checkAutoMode},
	{name: "user-data", run: (*facts).checkUserData},
	{name: "console", run: (*facts).checkConsole},
	{name: "instance-state", run: (*facts).checkState},
	{name: "instance-status", run: (*facts).checkStatus},
	{name: "metadata-options", run: (*facts).checkMetadata},
	{name: "cluster", run: (*facts).checkCluster},
	{name: "node-group", run: (*facts).checkNodeGroup},
	{name: "version-skew", run: (*facts).checkSkew},
	{name: "ownership-tag", run: (*facts).checkTag},
	{name: "ipv6", run: (*facts).checkIPv6},
	{name: "instance-profile", run: (*facts).checkProfile},
	{name: "access-entry", run: (*facts).checkAccessEntry},
	{name: "node-policy", run: (*facts).checkNodePolicy},
	{name: "ecr-policy", run: (*facts).checkECRPolicy},
	{name: "cni-policy", run: (*facts).checkCNIPolicy},
	{name: "vpc", run: (*facts).checkVPC},
	{name: "endpoint-access", run: (*facts).checkEndpointAccess},
	{name: "security-groups", run: (*facts).checkSecurityGroups},
	{name: "route", run: (*facts).checkRoute},
	{name: "network-acl", run: (*facts).checkACL},
	{name: "dns", run: (*facts).checkDNS},
	{name: "dhcp-options", run: (*facts).checkDHCP},
	{name: "subnet-addresses", run: (*facts).checkAddresses},
}

// Examine runs every check, and masks the secrets in what they say. The error is for an instance that cannot be read.
func Examine(ctx context.Context, clients Clients, id string, masker *secret.Masker) (Report, error) {
	f, err := gather(ctx, clients, id)
	if err != nil {
		return Report{}, err
	}

	masker.Learn(func() []secret.Value { return inspect.ValuesOfNode(f.node.value) })
	report := Report{Findings: present.Masked(present.Tidy(f.node.value.Findings), masker)}
	for _, check := range f.runChecks() {
		check.Message = masker.Message(check.Message)
		check.Hint = masker.Message(check.Hint)
		report.Checks = append(report.Checks, check)
	}

	order := []Status{Failed, Warning, Unknown, OK}
	slices.SortStableFunc(report.Checks, func(a, b Check) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return report, nil
}

// runChecks leaves out those that do not apply.
func (f *facts) runChecks() []Check {
	var results []Check
	for _, row := range checks {
		if f.isAutoMode() && slices.Contains(decidedByAutoMode, row.name) {
			continue
		}

		if check := row.run(f); check.Status != "" {
			check.Name = row.name
			results = append(results, check)
		}
	}
	return results
}

// Failed reports whether any check did.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Failed })
}

// Text words the report for a terminal.
func (r Report) Text() string {
	var b strings.Builder
	for _, c := range r.Checks {
		b.WriteString(present.Printable(fmt.Sprintf("%-8s %s: %s", c.Status, c.Name, c.Message)) + "\n")
		if c.Hint != "" {
			b.WriteString(present.Printable("         hint: "+c.Hint) + "\n")
		}
	}

	notable := lo.Reject(r.Findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Note })
	if len(notable) > 0 {
		b.WriteString("\n" + present.Text(notable, false))
	}

	if !r.Failed() {
		b.WriteString("\nNo check failed. Look at any warning and unknown above, and then at kubelet's log on the node.\n")
	}
	return b.String()
}

func say(status Status, format string, args ...any) Check {
	return Check{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (c Check) hint(format string, args ...any) Check {
	c.Hint = fmt.Sprintf(format, args...)
	return c
}

// prefixed puts some words before the message.
func (c Check) prefixed(words string) Check {
	c.Message = words + ": " + c.Message
	return c
}

// sureIf is Failed if nothing can make up for the fault, and otherwise Warning.
func sureIf(isSure bool) Status {
	if isSure {
		return Failed
	}
	return Warning
}

// cannotTell is the outcome of a check that lacks some fact. It names each permission that is missing.
// At least one of the errors must be set.
func cannotTell(errs ...error) Check {
	var denied []string
	for _, err := range errs {
		if awsapi.IsDenial(awsapi.Code(err)) {
			denied = append(denied, awsapi.Action(err))
		}
	}
	if len(denied) > 0 {
		return say(Unknown, "permission was denied").hint("allow %s", strings.Join(lo.Uniq(denied), ", "))
	}

	// An explained error may have its hint on a second line.
	reason, remedy, _ := strings.Cut(awsapi.Explain(cmp.Or(errs...)).Error(), "\n")
	return Check{Status: Unknown, Message: reason, Hint: strings.TrimPrefix(strings.TrimSpace(remedy), "hint: ")}
}
