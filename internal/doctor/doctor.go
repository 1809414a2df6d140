// Package doctor says why an instance did not join its cluster. It makes only reading calls.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/secret"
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
	{"auto-mode", (*facts).checkAutoMode}, {"user-data", (*facts).checkUserData}, {"console", (*facts).checkConsole},
	{"instance-state", (*facts).checkState}, {"instance-status", (*facts).checkStatus}, {"metadata-options", (*facts).checkMetadata},
	{"cluster", (*facts).checkCluster}, {"node-group", (*facts).checkNodeGroup}, {"version-skew", (*facts).checkSkew},
	{"ownership-tag", (*facts).checkTag}, {"ipv6", (*facts).checkIPv6},
	{"instance-profile", (*facts).checkProfile}, {"access-entry", (*facts).checkAccessEntry},
	{"node-policy", (*facts).checkNodePolicy}, {"ecr-policy", (*facts).checkECRPolicy}, {"cni-policy", (*facts).checkCNIPolicy},
	{"vpc", (*facts).checkVPC}, {"endpoint-access", (*facts).checkEndpointAccess}, {"security-groups", (*facts).checkSecurityGroups},
	{"route", (*facts).checkRoute}, {"network-acl", (*facts).checkACL}, {"dns", (*facts).checkDNS}, {"dhcp-options", (*facts).checkDHCP},
	{"subnet-addresses", (*facts).checkAddresses},
}

// Examine runs every check, and masks the secrets in what they say. The error is for an instance that cannot be read.
func Examine(ctx context.Context, clients Clients, id string, masker *secret.Masker) (Report, error) {
	f, err := gather(ctx, clients, id)
	if err != nil {
		return Report{}, err
	}
	masker.Learn(func() []secret.Value { return inspect.ValuesOfNode(f.node.value) })
	report := Report{Findings: findings.Masked(findings.Tidy(f.node.value.Findings), masker)}
	for _, row := range checks {
		if f.isAutoMode() && slices.Contains(decidedByAutoMode, row.name) {
			continue
		}
		if check := row.run(f); check.Status != "" {
			report.Checks = append(report.Checks, Check{row.name, check.Status, masker.Message(check.Message), masker.Message(check.Hint)})
		}
	}
	order := []Status{Failed, Warning, Unknown, OK}
	slices.SortStableFunc(report.Checks, func(a, b Check) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return report, nil
}

// Failed reports whether any check did.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Failed })
}

// Text words the report for a terminal.
func (r Report) Text() string {
	var b strings.Builder
	for _, c := range r.Checks {
		b.WriteString(findings.Printable(fmt.Sprintf("%-8s %s: %s", c.Status, c.Name, c.Message)) + "\n")
		if c.Hint != "" {
			b.WriteString(findings.Printable("         hint: "+c.Hint) + "\n")
		}
	}
	if notable := lo.Reject(r.Findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Note }); len(notable) > 0 {
		b.WriteString("\n" + findings.Text(notable, false))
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

// cannotTell is the outcome of a check that lacks some fact. It names each permission that is missing.
func cannotTell(errs ...error) Check {
	errs = lo.Compact(errs)
	denied := lo.Uniq(lo.FilterMap(errs, func(err error, _ int) (string, bool) {
		return awsapi.Action(err), awsapi.IsDenial(awsapi.Code(err))
	}))
	if len(denied) > 0 {
		return say(Unknown, "permission was denied").hint("allow %s", strings.Join(denied, ", "))
	}
	reason, remedy, _ := strings.Cut(awsapi.Explain(errs[0]).Error(), "\n")
	return Check{Status: Unknown, Message: reason, Hint: strings.TrimPrefix(strings.TrimSpace(remedy), "hint: ")}
}
