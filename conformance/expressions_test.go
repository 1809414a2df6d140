package conformance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

// expression is one case of testdata/expressions/cases.txt.
type expression struct {
	source string
	// staysUnknown is set if udgen gives it no value, on purpose.
	staysUnknown bool
}

// attempt gives a list with the value, or an empty one if the expression is refused. So one refusal does not end the plan.
func (e expression) attempt() string { return "try([\n" + e.source + "\n], [])" }

func readExpressions(t *testing.T) (all []expression) {
	content := string(must(os.ReadFile("testdata/expressions/cases.txt"))(t))
	heredocOrLine := regexp.MustCompile(`(?m)^<<-?EOT\n(?s:.*?)^ *EOT$|^[^#\n].*`)

	for _, line := range heredocOrLine.FindAllString(content, -1) {
		for written := range strings.SplitSeq(line, " ;; ") {
			source, staysUnknown := strings.CutPrefix(written, "? ")
			all = append(all, expression{source: source, staysUnknown: staysUnknown})
		}
	}
	return all
}

// typedValue is an output of a plan. The type counts too, since a list equals no tuple.
type typedValue struct{ Value, Type json.RawMessage }

func (v typedValue) String() string {
	if string(v.Value) == "[]" {
		return "a refusal"
	}
	return fmt.Sprintf("%s of the type %s", v.Value, v.Type)
}

func evaluateWithTofu(t *testing.T, folder string, all []expression) map[string]typedValue {
	var source strings.Builder
	for i, e := range all {
		fmt.Fprintf(&source, "output \"case%d\" {\nsensitive = true\nvalue = %s\n}\n", i, e.attempt())
	}
	write(t, folder+"/main.tf", source.String())

	var plan struct {
		Planned struct{ Outputs map[string]typedValue } `json:"planned_values"`
	}
	command(t, "tofu", "plan", "-input=false", "-out=plan").in(folder).exits(t, 0)
	check(t, json.Unmarshal([]byte(command(t, "tofu", "show", "-json", "plan").in(folder).exits(t, 0)), &plan))
	return plan.Planned.Outputs
}

// filesIn serves the files of a folder.
type filesIn string

func (folder filesIn) Read(name string) (*text.Traced, error) {
	content, err := fs.ReadFile(os.DirFS(string(folder)), path.Clean(name))
	return text.File(name, string(content)), err
}

func (folder filesIn) Match(below, pattern string) ([]string, error) {
	repository := files.System{}.RepositoryOf([]string{string(folder)}, "")
	return repository.Match(filepath.Join(string(folder), below), pattern)
}

func evaluateWithUdgen(t *testing.T, folder string, e expression) string {
	file := text.File("main.tf", e.attempt())
	parsed, ok := lang.ParseExpression(file)
	if !ok {
		t.Fatalf("udgen cannot parse %s", e.source)
	}

	evaluator := lang.NewEvaluator()
	evaluator.Files = filesIn(folder)
	evaluator.Add(file)
	value, _ := evaluator.Evaluate(parsed, nil, nil).UnmarkDeep()
	if !value.IsWhollyKnown() {
		return unknownValue
	}
	return typedValueOf(t, value).String()
}

const unknownValue = "an unknown value"

func typedValueOf(t *testing.T, value cty.Value) typedValue {
	return typedValue{
		Value: must(ctyjson.Marshal(value, value.Type()))(t),
		Type:  must(ctyjson.MarshalType(value.Type()))(t),
	}
}

func TestExpressionsAgreeWithTofu(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/expressions")))
	write(t, folder+"/binary", "\xff\x00\xfe")
	write(t, folder+"/crlf", "a\r\nb\r\n")

	all := readExpressions(t)
	outputs := evaluateWithTofu(t, folder, all)

	for i, e := range all {
		want := outputs[fmt.Sprint("case", i)].String()
		if e.staysUnknown {
			want = unknownValue
		}

		if got := evaluateWithUdgen(t, folder, e); got != want {
			t.Errorf("%s\nwant %s\n got %s", e.source, want, got)
		}
	}
}

func TestEveryFunctionHasAnExpression(t *testing.T) {
	all := readExpressions(t)

	for _, name := range lang.NewEvaluator().FunctionNames() {
		// OpenTofu has a provider's functions only with the provider, and tools.sh installs none that has any.
		if strings.HasPrefix(name, "provider::") {
			continue
		}

		call := regexp.MustCompile(`\b` + name + `\(`)
		if !slices.ContainsFunc(all, func(e expression) bool { return call.MatchString(e.source) }) {
			t.Errorf("testdata/expressions/cases.txt never calls %s", name)
		}
	}
}
