package finding_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

func export(r *finding.Report) []finding.Exported[string, finding.Position] {
	return finding.Export[string, finding.Position](r)
}

// wantLines compares each finding, as "severity code path: message (hint)".
func wantLines(t *testing.T, r *finding.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range export(r) {
		got = append(got, fmt.Sprintf("%s %s %s: %s (%s)", f.Severity, f.Code, finding.PathString(f.Path), f.Message, f.Hint))
	}

	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("findings (-want +got):\n%s", difference)
	}
}

func severityAlways(severity finding.Severity) func(finding.Severity, finding.Code, finding.Place) finding.Severity {
	return func(finding.Severity, finding.Code, finding.Place) finding.Severity { return severity }
}

func TestContextsShapeAFindingAsItIsMade(t *testing.T) {
	below := func(key string) func(finding.Place) finding.Place {
		return func(at finding.Place) finding.Place { return at.Child(key) }
	}

	var r finding.Report
	outer := r.Within(finding.Context{
		Prefix: "outer: ",
		Place:  below("outer"),
		Hint:   func(finding.Code) string { return "the tool's hint" },
	})
	inner := outer.Within(finding.Context{
		Prefix:   "inner: ",
		Place:    below("inner"),
		Severity: severityAlways(finding.Warning),
		Code:     finding.ContainerdInvalid,
	})
	inner.Errorf(finding.Setting("a"), finding.Syntax, "%d faults", 2).See(finding.Setting("b"), "the other").Hint("the check's hint")

	wantLines(t, &r, "warning containerd-invalid a.inner.outer: outer: inner: 2 faults (the tool's hint)")
	if related := export(&r)[0].Related; finding.PathString(related[0].Path) != "b.inner.outer" {
		t.Errorf("the related place is %v", related)
	}
	if !inner.Failed() || outer.Failed() || r.Failed() {
		t.Error("only the report that was given the error has failed")
	}
}

func TestASilencedFindingIsGoneForGood(t *testing.T) {
	var r finding.Report
	raising := r.Within(finding.Context{Severity: severityAlways(finding.Error)})
	silent := raising.Within(finding.Context{Severity: severityAlways(finding.Silent)})
	silent.Warnf(finding.Setting("a"), finding.Syntax, "a fault").See(finding.Setting("b"), "the other").Hint("a hint")

	wantLines(t, &r)
	if silent.IsEmpty() || !r.IsEmpty() || r.Has(finding.Syntax) {
		t.Error("only the report that was given the finding knows of it")
	}
}

func TestOnlyTheFirst500FindingsAndOneErrorAreKept(t *testing.T) {
	for warnings, want := range map[int][]string{
		499: {"warning", "warning", "error"},
		500: {"warning", "error", "note"},
		501: {"warning", "note", "error"},
		999: {"warning", "note", "error"},
	} {
		var r finding.Report
		for i := range warnings {
			r.Warnf(finding.Item("taints", i), finding.TaintReserved, "a warning")
		}
		r.Errorf(finding.Setting("family"), finding.FamilyInvalid, "an error")
		if warnings >= 500 {
			r.Errorf(finding.Setting("target"), finding.FamilyInvalid, "one error too many")
		}

		all := export(&r)
		var last []string
		for _, f := range all[len(all)-3:] {
			last = append(last, f.Severity)
		}
		if !slices.Equal(last, want) || len(all) > 502 || !r.Failed() {
			t.Errorf("after %d warnings, %d findings end with %v", warnings, len(all), last)
		}
	}
}

func TestUncheckedNamesEachHoleOnce(t *testing.T) {
	var r finding.Report
	if r.Unchecked(finding.Setting("a"), "plain", "") {
		t.Error("a value with no hole is checked")
	}
	if !r.Unchecked(finding.Setting("a"), "x-"+text.Hole("$A"), text.Hole("${B:=1}")+text.Hole("${A}")) {
		t.Error("the holes are not seen")
	}

	wantLines(t, &r,
		"note value-unchecked a: ${A} has no value, so this field is not checked (pass --var A=VALUE)",
		"note value-unchecked a: ${B} has no value, so this field is not checked (pass --var B=VALUE)")
	if unknown := r.Unknown(); !slices.Equal(unknown, []string{"A", "B"}) {
		t.Errorf("unknown: %v", unknown)
	}
}

func TestOverriddenNeedsTwoKnownValuesThatDiffer(t *testing.T) {
	hole := text.Hole("${A}")
	for _, c := range []struct{ lost, kept, want string }{
		{lost: "1", kept: "2", want: "setting-overridden"},
		{lost: "1", kept: "1"},
		{lost: hole, kept: hole},
		{lost: hole, kept: "2", want: "value-unchecked"},
		{lost: "1", kept: hole, want: "value-unchecked"},
	} {
		var r finding.Report
		r.Overridden("maxPods", finding.Value{Text: c.lost}, finding.Value{Text: c.kept})

		got := ""
		for _, f := range export(&r) {
			got += f.Code
		}
		if got != c.want {
			t.Errorf("%q under %q gives %q", c.lost, c.kept, got)
		}
	}
}

func TestATemplateMarkerIsTheCauseOfAnError(t *testing.T) {
	for _, c := range []struct {
		code              finding.Code
		line, value, tool string
	}{
		{code: finding.LabelInvalid, value: "{{ .Values.a }}", tool: "Helm"},
		{code: finding.LabelInvalid, value: "%{ if a }", tool: "Terraform"},
		{code: finding.LabelInvalid, value: "${a}", tool: "Terraform or envsubst"},
		{code: finding.LabelInvalid, value: "{a}", line: "{{ .Values.a }}"},
		{code: finding.LabelInvalid, value: text.Hole("${a}")},
		{code: finding.Limit, value: "${a}"},
		{code: finding.Syntax, line: "a: {{ b }}", tool: "Helm"},
		{code: finding.Syntax, line: "a: {", value: "${a}"},
		{code: finding.ShellSyntax, line: "if {{ .Values.a }}", tool: "Helm"},
		{code: finding.ShellSyntax, line: "docker inspect -f '{{ .Id }}' ("},
		{code: finding.ShellSyntax, line: "echo ${a} ("},
	} {
		var r finding.Report
		r.Errorf(finding.Start(&finding.Source{Text: c.line}), c.code, "%q is refused", c.value).Hint("the check's hint")

		f := export(&r)[0]
		blamesTool := f.Code == finding.TemplateUnexpanded && strings.HasSuffix(f.Hint, finding.ExpandFirst) &&
			strings.HasPrefix(f.Message, "this is a "+c.tool+" template")
		if blamesTool != (c.tool != "") || (c.tool == "" && f.Code != c.code) {
			t.Errorf("%+v gives %+v", c, f)
		}
	}
}

func TestAContextCanAllowTemplates(t *testing.T) {
	var r finding.Report
	allowing := r.Within(finding.Context{AllowsTemplates: true}).Within(finding.Context{})
	allowing.Errorf(finding.Setting("a"), finding.ValueInvalid, "%q is refused", "${a}").Hint("a hint")
	allowing.Errorf(finding.Setting("b"), finding.ValueInvalid, "%q is refused", "b").Hint("a hint")

	wantLines(t, &r, `error value-invalid b: "b" is refused (a hint)`)
}

func TestSecretsLeaveTheErrors(t *testing.T) {
	var read, r finding.Report
	read.Redact(func(message string) string { return strings.ReplaceAll(message, "hunter2", "***") })
	read.Errorf(finding.Setting("a"), finding.ValueInvalid, "hunter2 is refused").Hint("quote hunter2")
	r.Include(&read)

	sensitive := &finding.Source{Name: "plan.json", Resource: "aws_launch_template.a", IsSensitive: true}
	r.Warnf(finding.Start(sensitive).At(3, 1), finding.Overridden, "it is %q", "swordfish").Hint("remove it")

	wantLines(t, &r,
		"error value-invalid a: *** is refused (quote ***)",
		"warning setting-overridden : aws_launch_template.a: line 3: it is (sensitive) (remove it)")
}

func TestARefusedVariableWithoutBracesGetsAdvice(t *testing.T) {
	for value, want := range map[string]bool{"$TEAM": true, "a-$TEAM": true, "pa$SWORD": false, "$team": false} {
		var r finding.Report
		r.Errorf(finding.Setting("labels"), finding.LabelInvalid, "%q is refused", value).Hint("the check's hint")

		if f := export(&r)[0]; strings.Contains(f.Hint, "--var") != want || f.Code != finding.LabelInvalid {
			t.Errorf("%s gives %+v", value, f)
		}
	}
}
