package lang

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/attribute"
)

func resultOf(t *testing.T, expression string) *attribute.Value {
	t.Helper()
	const others = "\nholed = \"a-${var.u}\"\nkeyed = { (var.u) = 1, b = 2 }\n"
	return newSheet(t, "x = "+expression+others, "a ${v} ${missing} b").result()
}

func TestAHoleHidesNothingElse(t *testing.T) {
	for expression, want := range map[string]string{
		`"a ${var.u} b"`:                         "a ${var.u} b",
		`"a ${upper(var.u)} b"`:                  "a ${var.u} b",
		`"a ${timestamp()} b"`:                   "a ${timestamp(...)} b",
		`"a %{if var.u}c%{endif} b"`:             "a ${var.u} b",
		`"a %{for v in var.u}c%{endfor} b"`:      "a ${var.u} b",
		`"%{for v in [1, var.u]}${v} %{endfor}"`: "1 ${var.u} ",
		`templatefile("t.tpl", { v = var.u })`:   "a ${var.u} ${missing (the template is not given it)} b",
		`["a", var.u]`:                           "[a ${var.u}]",
		`keyed`:                                  "{b=2 ${var.u}=1}",
		`keyed.b`:                                "2",
		`keyed[var.u]`:                           "1",
		`{ for k in ["a", var.u] : k => 1 }`:     "{a=1 ${var.u}=1}",
		`merge({ a = 1 }, { b = var.u })`:        "{a=1 b=${var.u}}",
		`merge({ a = 1 }, var.u)`:                "{a=1 ${var.u}=${var.u}}",
		`var.u ? { a = 1 } : {}`:                 "{a=1 ${var.u}=${var.u}}",
		`true ? { a = 1, b = var.u } : {}`:       "{a=1 b=${var.u}}",
		`true ? ["a"] : var.u`:                   "[a]",
		`lookup({ a = 1, b = var.u }, "a", 2)`:   "1",
		`lookup({ b = var.u }, "a", 2)`:          "2",
		`element(["a", var.u], 2)`:               "a",
		`length([var.u, 1])`:                     "2",
		`try({ a = 1, b = var.u }, 2)`:           "{a=1 b=${var.u}}",
		`try({ b = var.u }.a, 2)`:                "2",
		`can({ b = var.u }.a)`:                   "false",
		`can({ a = 1, b = var.u }.a)`:            "true",
		`join(",", ["a", var.u])`:                "a,${var.u}",
		`replace(holed, "a-", "b-")`:             "b-${var.u}",
		`replace("a-b", "b", holed)`:             "a-a-${var.u}",
		`[for v in [1, 2] : v if v == 2]`:        "[2]",
	} {
		if got := spelled(resultOf(t, expression)); got != want {
			t.Errorf("%s: want %s, got %s", expression, want, got)
		}
	}
}

func TestAHoleGivesNoKnownAnswer(t *testing.T) {
	for _, expression := range []string{
		`holed == "a-b"`, `holed != "a-b"`, `[holed] == ["a-b"]`, `{ a = holed } != { a = "a-b" }`, `keyed == { a = 1, b = 2 }`,
		`base64encode(holed) == "YS1i"`, `holed == "a-b" ? 1 : 2`, `var.u ? 1 : 2`,
		`length(holed)`, `upper(holed)`, `substr(holed, 0, 3)`, `endswith(holed, "b")`, `split("-", holed)`,
		`contains(["a-b"], holed)`, `contains([holed], "a-b")`, `contains(keys(keyed), "a")`, `index([holed, "a-b"], "a-b")`,
		`replace("a-b", holed, "c")`, `trimprefix("a-b", holed)`, `replace(holed, "e", "x")`,
		`{ "a-b" = 1 }[holed]`, `try({ "a-b" = 1 }[holed], 2)`, `lookup({ "a-b" = 1 }, holed, 2)`,
		`lookup(keyed, "a", 3)`, `try(keyed.a, 3)`, `try(keyed["a"], 3)`, `try(keyed[lower("A")], 3)`, `can(keyed.a)`,
		`try(var.u.a, 3)`, `try(timestamp(), 3)`, `try(tonumber("1${var.u}"), 3)`, `try("1${var.u}" + 1, 3)`, `try(-"1${var.u}", 3)`,
		`try([1]["0${var.u}"], 3)`, `can(var.u.a)`, `can([var.u.a])`, `can("a${var.u.a}")`, `can(regex("b", holed))`,
		`try(merge({ a = 1 }, var.u).a, 3)`, `lookup(merge({ a = 1 }, var.u), "b", 3)`, `coalesce(var.u, "a")`,
		`try({ (var.m.a) = 1 }[var.m.b], 3)`, `try([for v in [1] : v if "t${var.u}"], 3)`,
	} {
		if result := resultOf(t, expression); !result.IsUnknown() {
			t.Errorf("%s gives %s", expression, spelled(result))
		}
	}
}

func TestHolesAreEqualOnlyIfTheyAreWorkedOutAlike(t *testing.T) {
	for _, row := range []struct {
		a, b     string
		areEqual bool
	}{
		{a: `x = upper(var.u)`, b: "\n\nx = upper(var.u) # moved", areEqual: true},
		{a: `x = var.u + 1`, b: "x = var.u   +   1", areEqual: true},
		{a: `x = var.m.a`, b: `x = var.m["a"]`, areEqual: true},
		{a: `x = var.u`, b: `x = var.v`},
		{a: `x = var.m.a`, b: `x = var.m.b`},
		{a: `x = var.m[0].a`, b: `x = var.m[1].a`},
		{a: `x = upper(var.u)`, b: `x = title(var.u)`},
		{a: "x = var.u + n\nn = 1", b: "x = var.u + n\nn = 2"},
		{a: "x = md5(n)\nn = { a = 1 }", b: "x = md5(n)\nn = { b = 1 }"},
		{a: `x = sensitive("a")`, b: `x = sensitive("b")`},
	} {
		a, b := newSheet(t, row.a, "").result(), newSheet(t, row.b, "").result()
		if !a.IsUnknown() || (a.Text == b.Text) != row.areEqual {
			t.Errorf("%q and %q give %s and %s", row.a, row.b, a.Text, b.Text)
		}
	}
}

func TestASecretIsInNoValueAndNoExcerpt(t *testing.T) {
	for _, expression := range []string{
		`sensitive("hunter2")`, `"a ${sensitive("hunter2")}"`, `upper(sensitive("hunter2"))`, `true && sensitive("hunter2")`,
		`sensitive({ a = ["hunter2"] })`, `yamlencode(sensitive({ a = "hunter2" }))`,
	} {
		result := resultOf(t, expression)
		if shown := spelled(result) + result.At.Spell("").Excerpt; strings.Contains(shown, "hunter2") {
			t.Errorf("%s shows %s", expression, shown)
		}
	}

	if shown := spelled(resultOf(t, `sensitive(merge({ a = "hunter2" }, var.u))`)); strings.Contains(shown, "hunter2") {
		t.Errorf("the known part of a map shows %s", shown)
	}
}
