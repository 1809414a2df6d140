package lang_test

import (
	"io/fs"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

// filesOfFunctions are what the calls below may read.
type filesOfFunctions map[string]string

func (f filesOfFunctions) Read(name string) (*text.Traced, error) {
	content, exists := f[name]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return text.File(name, content), nil
}

func (filesOfFunctions) Match(string, string) ([]string, error) { return nil, nil }

// resultOfCall is in JSON, or else "refused" or "unknown". The name later has an unknown value.
func resultOfCall(t *testing.T, call string) string {
	t.Helper()
	file := text.File("main.tf", "try(["+call+"], [])")
	expression, ok := lang.ParseExpression(file)
	if !ok {
		t.Fatalf("cannot parse %s", call)
	}

	e := lang.NewEvaluator()
	e.Files = filesOfFunctions{"binary": "\xff\x00\xfe", "crlf": "a\r\nb\r\n", "only.tftpl": "${value}"}
	e.Add(file)

	attempt, _ := e.Evaluate(expression, nil, lang.Bindings{"later": lang.Unknown("var.later", "")}).UnmarkDeep()
	if !attempt.IsWhollyKnown() {
		return "unknown"
	}
	if attempt.LengthInt() == 0 {
		return "refused"
	}

	result := attempt.AsValueSlice()[0]
	encoded, err := ctyjson.SimpleJSONValue{Value: result}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func expectResults(t *testing.T, results map[string]string) {
	t.Helper()
	for call, want := range results {
		if got := resultOfCall(t, call); got != want {
			t.Errorf("%s gives %s, want %s", call, got, want)
		}
	}
}

// These are OpenTofu 1.11's results, for the functions that are not cty's. The conformance tests have many more.
func TestFunctionsGiveOpenTofusResults(t *testing.T) {
	expectResults(t, map[string]string{
		`length("añb")`:  `3`,
		`length(null)`:   `refused`,
		`length([], [])`: `refused`,

		`lookup({ a = null }, "a", 2)`:        `null`,
		`lookup(tomap({ a = "x" }), "b", 5)`:  `"5"`,
		`lookup(tomap({ a = "x" }), "a", [])`: `refused`,
		`lookup({ a = 1 }, "b")`:              `refused`,
		`lookup({ a = 1 }, null, 1)`:          `refused`,
		`lookup({ a = 1 }, "a", 1, 2)`:        `refused`,

		`coalesce("", "a")`:    `"a"`,
		`coalesce(1, "a")`:     `"1"`,
		`coalesce([1], ["a"])`: `["1"]`,
		`coalesce("", null)`:   `refused`,
		`coalesce("a", [])`:    `refused`,

		`one([])`:                     `null`,
		`one(toset([1, 1]))`:          `1`,
		`one([1, 2])`:                 `refused`,
		`sum(["1", 2])`:               `3`,
		`sum([])`:                     `refused`,
		`alltrue([true, "true"])`:     `true`,
		`alltrue([true, null])`:       `false`,
		`alltrue(["yes"])`:            `refused`,
		`anytrue([null, true])`:       `true`,
		`anytrue([])`:                 `false`,
		`index(["a", "b", "b"], "b")`: `1`,
		`index([1], "1")`:             `refused`,
		`index(toset(["a"]), "a")`:    `refused`,
		`range(10, 0, -3)`:            `[10,7,4,1]`,

		`transpose({ a = ["1", "2"], b = ["2"] })`: `{"1":["a"],"2":["a","b"]}`,
		`transpose({ a = [] })`:                    `{}`,
		`transpose({ a = [null] })`:                `refused`,

		`replace("a/b", "/", "_")`:                        `"a_b"`,
		`replace("v1.33", "/v(\\d+)\\.(\\d+)/", "$2.$1")`: `"33.1"`,
		`split(",", "")`:                                  `[""]`,
		`join("", ["a"], ["b", 1, true])`:                 `"ab1true"`,
		`join(",", ["a", null])`:                          `refused`,
		`join(null, ["a"])`:                               `refused`,
		`format("%s-%03d", "a", 7)`:                       `"a-007"`,
		`format(12)`:                                      `"12"`,
		`basename("a/b/")`:                                `"b"`,
		`dirname("")`:                                     `"."`,
		`abspath("/a/../b/")`:                             `"/b"`,
		`urlencode("a b/c:é~*+")`:                         `"a+b%2Fc%3A%C3%A9~%2A%2B"`,

		`base64decode("/w==")`: `refused`,
		`base64gzip("")`:       `"H4sIAAAAAAAA/wAAAP//AQAA//8AAAAAAAAAAA=="`,
		`md5("añb")`:           `"fbd7e8901f346427d220aab6ffb131eb"`,
		`sha256("a")`:          `"ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"`,
		`filesha1("crlf")`:     `"72dd82ee6968b55d1833597e2d6e1638a100c2ea"`,

		`cidrhost("10.100.3.7/16", 300)`:   `"10.100.1.44"`,
		`cidrhost("10.0.0.0/24", 255)`:     `"10.0.0.255"`,
		`cidrhost("10.0.0.0/24", 256)`:     `refused`,
		`cidrhost("10.0.0.0/24", -256)`:    `"10.0.0.0"`,
		`cidrhost("10.0.0.0/24", -257)`:    `refused`,
		`cidrhost("10.0.0.0/24", 1.5)`:     `refused`,
		`cidrsubnet("10.0.9.9/16", 4, 15)`: `"10.0.240.0/20"`,
		`cidrsubnet("10.0.0.0/16", 4, 16)`: `refused`,
		`cidrsubnet("10.0.0.0/16", 17, 0)`: `refused`,
		`cidrsubnet("fd00::/56", 8, 162)`:  `"fd00:0:0:a2::/64"`,

		`file("crlf")`:          `"a\r\nb\r\n"`,
		`file("binary")`:        `refused`,
		`filebase64("binary")`:  `"/wD+"`,
		`fileexists("missing")`: `false`,

		`templatefile("only.tftpl", { value = [1] })`: `[1]`,
		`templatefile("crlf", [])`:                    `refused`,
		`templatefile("crlf", { "a b" = 1 })`:         `refused`,
		`templatestring("a $${b}", { b = 1 })`:        `"a 1"`,
		`templatestring(null, {})`:                    `refused`,
	})
}

// A refusal would make try() take its next choice, and a result of a hole's word would be wrong.
func TestFunctionsNeitherRefuseNorGuessWhatIsUnknown(t *testing.T) {
	expectResults(t, map[string]string{
		`md5("a${later}")`:                       `unknown`,
		`sha256(base64encode("a${later}"))`:      `unknown`,
		`urlencode("a${later}")`:                 `unknown`,
		`cidrsubnet("10.${later}.0.0/16", 8, 1)`: `unknown`,
		`transpose({ a = [later] })`:             `unknown`,
		`join(later, ["a"])`:                     `unknown`,
		`templatefile("crlf", later)`:            `unknown`,

		`alltrue([later, true])`:  `unknown`,
		`alltrue([later, false])`: `false`,
		`anytrue([later, true])`:  `true`,

		`coalesce(later, "a")`:                   `unknown`,
		`coalesce("a", later)`:                   `"a"`,
		`coalesce({ a = 1, b = later }, {}).a`:   `1`,
		`lookup({ a = 1 }, later, 2)`:            `unknown`,
		`lookup(tomap({ a = "x" }), "a", later)`: `"x"`,
	})
}
