package conformance

import (
	"strings"
	"testing"

	celgo "github.com/google/cel-go/cel"

	"github.com/udgen/udgen/internal/input/karpenter/cel"
	"github.com/udgen/udgen/internal/testing/sample"
)

// kubeletEnvironment declares the variables and the functions that Karpenter 1.15 gives an expression in spec.kubelet.
func kubeletEnvironment(t *testing.T) *celgo.Env {
	options := []celgo.EnvOption{celgo.Variable("instance_type", celgo.StringType)}
	for _, name := range []string{"vcpus", "memory_mib", "default_enis", "ips_per_eni", "max_pods"} {
		options = append(options, celgo.Variable(name, celgo.IntType))
	}

	numbers := []*celgo.Type{celgo.IntType, celgo.DoubleType}
	for _, name := range []string{"min", "max"} {
		var overloads []celgo.FunctionOpt
		for i, left := range numbers {
			for j, right := range numbers {
				id := name + left.String() + right.String()
				overloads = append(overloads, celgo.Overload(id, []*celgo.Type{left, right}, numbers[max(i, j)]))
			}
		}
		options = append(options, celgo.Function(name, overloads...))
	}
	return must(celgo.NewEnv(options...))(t)
}

var (
	usualOperands = strings.Fields(`vcpus max_pods memory_mib 2 110 0x1F 1.5 .5 1e3 vcpus 8`)
	oddOperands   = strings.Fields(`instance_type "m5" 'a' true many vcpu 1Gi 100m 1. 2u null int size("a") [1][0] .vcpus r"a" ` +
		`instance_type.startsWith("m") instance_type.size() vcpus.abs ceil(1.5) min(1) {1:2}[1] é "`)
	celForms = []string{
		"@ + @", "@ * @", "@-@", "@ / @", "@ % @", "(@)", "-@", "min(@, @)", "max(@,@)", "int(@)", "double(@)", "@ > @ ? @ : @",
		"@ == @", "@ ? @ : @", "@ && @", "!@", "@ in @",
	}
)

func seededExpression(random sample.Random, depth int) string {
	if depth == 0 && random.IntN(6) == 0 {
		return sample.Pick(random, oddOperands...)
	}
	if depth == 0 {
		return sample.Pick(random, usualOperands...)
	}

	expression := sample.Pick(random, celForms...)
	for strings.Contains(expression, "@") {
		expression = strings.Replace(expression, "@", seededExpression(random, random.IntN(depth)), 1)
	}
	return expression
}

func TestKubeletExpressionsAreRefusedOnlyIfCELRefusesThem(t *testing.T) {
	environment, random := kubeletEnvironment(t), sample.NewRandom(1)

	var valid, invalid, found int
	for range 20_000 {
		expression := seededExpression(random, random.IntN(4))
		if isMistyped := random.IntN(8) == 0; isMistyped {
			at := random.IntN(len(expression))
			expression = strings.ToValidUTF8(expression[:at]+expression[at+1:], "")
		}

		compiled, issues := environment.Compile(expression)
		isValid := issues.Err() == nil && (compiled.OutputType() == celgo.IntType || compiled.OutputType() == celgo.DoubleType)

		switch problem := cel.Check(expression); {
		case isValid && problem != nil:
			t.Errorf("%s compiles, but udgen says that it %s", expression, problem.Text)
		case isValid:
			valid++
		case problem != nil:
			invalid++
			found++
		default:
			invalid++
		}
	}

	t.Logf("%d expressions compile; of the %d that do not, udgen finds %d", valid, invalid, found)
	if valid < 5000 || found < invalid*2/3 {
		t.Error("the expressions are too one-sided to prove much, or udgen finds too few faults")
	}
}
