package decode

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
)

const aString = "a string"

type wrongValue struct {
	path string
	node *tree.Node
	want string
}

type unknownField struct {
	path   string
	entry  *tree.Node
	parent reflect.Type
}

func (d *Decoder) wrong(path string, n *tree.Node, want string) {
	d.wrongValues = append(d.wrongValues, wrongValue{path: path, node: n, want: want})
}

func isTemplate(n *tree.Node) bool {
	return finding.TemplateTool(n.Text) != "" || manifest.HasVariable(n.Text)
}

// Report reports the faults that matter to every command.
func (d *Decoder) Report(r *finding.Report) {
	for _, value := range d.wrongValues {
		if !d.isUnchecked(r, value.node, value.node.Text) && !d.canWaitForLaunch(value) {
			d.reportValue(r, value)
		}
	}

	for _, field := range d.unknownFields {
		if !d.isUnchecked(r, field.entry, field.entry.Key) {
			d.reportField(r, field)
		}
	}
}

// ReportAtLaunch reports the launch fields that are still templates, which [Decoder.Report] lets pass.
func (d *Decoder) ReportAtLaunch(r *finding.Report) {
	for _, value := range d.wrongValues {
		if d.canWaitForLaunch(value) {
			d.reportValue(r, value)
		}
	}
}

// WithoutGaps returns a report for checking what was decoded. A variable in the place of a list's item leaves an empty item,
// so that the others keep their indexes. The launch checks must not blame the user for that item, or for what the list lacks.
func (d *Decoder) WithoutGaps(r *finding.Report) *finding.Report {
	if !d.AllowsVariables || len(d.gaps) == 0 {
		return r
	}

	return r.Within(finding.Context{Severity: func(usual finding.Severity, code finding.Code, at finding.Place) finding.Severity {
		isAtGap := slices.ContainsFunc(d.gaps, func(gap *tree.Node) bool { return d.File.At(gap).IsSamePosition(at) })
		if isAtGap && code == finding.LaunchInvalid {
			return finding.Silent
		}
		return usual
	}})
}

// UnknownFields are the entries that were passed over.
func (d *Decoder) UnknownFields() []*tree.Node {
	return lo.Map(d.unknownFields, func(field unknownField, _ int) *tree.Node { return field.entry })
}

// isUnchecked notes each variable in a value, and reports whether there is any.
func (d *Decoder) isUnchecked(r *finding.Report, at *tree.Node, value string) bool {
	return d.AllowsVariables && r.Unchecked(d.File.At(at), manifest.WithHoles(value))
}

// canWaitForLaunch reports whether a value is a template that no user data depends on.
func (d *Decoder) canWaitForLaunch(value wrongValue) bool {
	isInUserData := strings.Contains(value.path, "kubelet") || strings.Contains(value.path, "template.")
	isLaunchField := (d.IsKubernetes || strings.HasPrefix(value.path, "launch.")) && !isInUserData
	return isLaunchField && isTemplate(value.node)
}

func (d *Decoder) reportValue(r *finding.Report, value wrongValue) {
	found := value.node.Kind.String()
	if value.node.IsScalar() {
		found = strconv.Quote(finding.Short(value.node.Text))
	}

	hint := "write " + value.want
	if value.node.Kind == tree.Map && value.want == aString {
		hint = `quote a value that holds ": "`
	}

	r.Errorf(d.File.At(value.node), finding.ValueInvalid, "%s must be %s, not %s", value.path, value.want, found).Hint("%s", hint)
}

func (d *Decoder) reportField(r *finding.Report, field unknownField) {
	severity := finding.Error
	if d.IsKubernetes {
		severity = finding.Warning
	}

	known := append(slices.Sorted(maps.Keys(Fields(field.parent))), d.AlsoKnown...)
	r.Add(severity, d.File.At(field.entry), finding.FieldUnknown, "unknown field %s", finding.Short(field.path)).
		Hint("%s", finding.Suggest(field.entry.Key, known, "the fields here are "+strings.Join(known, ", ")))
}
