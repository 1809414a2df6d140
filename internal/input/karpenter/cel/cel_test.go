package cel_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/karpenter/cel"
)

func TestProblems(t *testing.T) {
	for _, row := range []struct{ wrong, says, right string }{
		{wrong: "many", says: "unknown name many", right: "max_pods"},
		{wrong: "vcpu * 10", says: `did you mean "vcpus"`, right: "vcpus * 10"},
		{wrong: "ceil(1.5)", says: "unknown function ceil", right: "int(1.5)"},
		{wrong: "1GB", says: `does not parse at "GB"`, right: "1e3"},
		{wrong: "", says: "incomplete", right: "0"},
		{wrong: "(vcpus + 1", says: "incomplete", right: "(vcpus + 1)"},
		{wrong: "10%", says: "incomplete", right: "10 % 3"},
		{wrong: "vcpus * 1.5", says: "double(vcpus)", right: "double(vcpus) * 1.5"},
		{wrong: "1.5 % 1.0", says: "applies %", right: "1.5 / 1.0"},
		{wrong: "-instance_type", says: "applies - to a string", right: "-vcpus + 200"},
		{wrong: "min(1, 2, 3)", says: "two numbers", right: "min(1, min(2.5, 3))"},
		{wrong: "max(1, 2.0) + 1", says: "a double and an int", right: "max(1, 2) + 1"},
		{wrong: "int(true)", says: "one number or string", right: `int("4")`},
		{wrong: "vcpus > 2", says: "gives a bool", right: "vcpus > 2 && !false ? 1 : 2"},
		{wrong: `string_of + "Mi"`, says: "unknown name", right: `size(string(vcpus) + "Mi")`},
		{wrong: `"1Gi"`, says: "gives a string", right: "1024"},
		{wrong: "vcpus ? 1 : 2", says: "not a condition", right: `instance_type.startsWith('m5.') ? 1 : 2`},
		{wrong: "true ? 1 : 2.0", says: "applies ? :", right: "true ? 1.0 : 2.0"},
		{wrong: `instance_type in "m5" ? 1 : 2`, says: "applies in", right: `instance_type in ["m5.large"] ? 1 : 2`},
	} {
		if problem := cel.Check(row.wrong); problem == nil || !strings.Contains(problem.Text+"\n"+problem.Hint, row.says) {
			t.Errorf("%s must say %q, but gives %v", row.wrong, row.says, problem)
		}
		if problem := cel.Check(row.right); problem != nil {
			t.Errorf("%s gives %v", row.right, problem)
		}
	}
}

func TestAnExpressionThatIsNestedTooDeepIsPassedOver(t *testing.T) {
	if problem := cel.Check(strings.Repeat("(", 10_000_000)); problem != nil {
		t.Errorf("it gives %v", problem)
	}
}
