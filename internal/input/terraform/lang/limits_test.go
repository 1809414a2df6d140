package lang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// chain defines v0 to vN, each made of the one before, for which @ stands.
func chain(first, next string, length int) string {
	source := fmt.Sprintf("x = v%d\nv0 = %s\n", length, first)
	for i := range length {
		source += fmt.Sprintf("v%d = %s\n", i+1, strings.ReplaceAll(next, "@", fmt.Sprint("v", i)))
	}
	return source
}

func nested(opener, inner, closer string, depth int) string {
	return strings.Repeat(opener, depth) + inner + strings.Repeat(closer, depth)
}

// Each row gets a small budget, which its work passes only if that work is counted.
func TestEachKindOfWorkIsCounted(t *testing.T) {
	const budget = 150_000

	inLoop := func(expression string) func(int) string {
		return func(turns int) string {
			return fmt.Sprintf("x = length([for i in range(%d) : %s])\nlist = range(500)\nlong = %q\nmap = { for i in list : i => i }",
				turns*10, expression, strings.Repeat("a", 8000))
		}
	}
	doubling := func(first, next string) func(int) string {
		return func(size int) string { return chain(first, next, size/5+1) }
	}

	for name, source := range map[string]func(size int) string{
		"a loop that keeps nothing": func(size int) string {
			return fmt.Sprintf("x = [for a in l : [for b in l : b if false]]\nl = range(%d)", size)
		},
		"a comparison":         inLoop(`list == []`),
		"a conditional":        inLoop(`true ? list : []`),
		"a template":           inLoop(`"${i}${long}"`),
		"a key":                inLoop(`{ (long) = i }`),
		"a string's length":    inLoop(`length("${long}")`),
		"a missing key":        inLoop(`try(map.a, 1)`),
		"a fraction":           inLoop(`"${i / 7} "`),
		"an unknown result":    inLoop(`md5(list)`),
		"a width":              inLoop(`format("%9999s", "a")`),
		"a pattern":            inLoop(`can(regex("(a?){50}b", "aa"))`),
		"doubling tuples":      doubling(`[1]`, `[@, @]`),
		"doubling objects":     doubling(`{}`, `{ a = @, b = @ }`),
		"doubling with concat": doubling(`[1]`, `concat(@, @)`),
		"doubling strings":     doubling(`"ab"`, `"${@}${@}"`),
		"doubling lines":       doubling(`"a\n"`, `format("%s%s", @, @)`),
		"squaring":             doubling(`10`, `@ * @`),
	} {
		for size, isRefused := range map[int]bool{1: false, 100: true} {
			s := newSheet(t, source(size), "")
			s.left = budget
			if s.result(); (s.Refusal != nil) != isRefused {
				t.Errorf("%s, of size %d: refusal %v", name, size, s.Refusal)
			}
		}
	}
}

func TestPickingFromALargeCollectionIsCheap(t *testing.T) {
	s := newSheet(t, `l = range(1000)
		m = { for i in l : i => i }
		x = [for i in l : lookup(m, i, 0) + m[i] + element(l, i) + length(l)][999]`, "")
	s.left = 300_000

	if result := s.result(); result.String() != "3997" {
		t.Errorf("result %v, refusal %v", result, s.Refusal)
	}
}

func TestEachLimitAtItsBoundary(t *testing.T) {
	const rendered = `x = templatefile("t.tpl", {})`
	countdown := func(n int) string { return fmt.Sprintf(`x = templatefile("t.tpl", { n = %d })`, n) }
	const recursive = `%{if n > 0}${templatefile("t.tpl", { n = n - 1 })}%{endif}`

	type input struct{ source, template string }
	for _, row := range []struct {
		says         string
		wrong, right input
	}{
		{"chain of over 500", input{source: chain("1", "@", 499)}, input{source: chain("1", "@", 498)}},
		{"value is nested deeper", input{source: chain("[1]", "[[@]]", 250)}, input{source: chain("1", "[[@]]", 250)}},
		{
			"10,000 deep",
			input{source: chain("true", nested("!", "@", "", 100), 101)}, input{source: chain("true", nested("!", "@", "", 100), 100)},
		},
		{"8 MiB", input{source: chain(`"a"`, `"${@}${@}"`, 24)}, input{source: chain(`"a"`, `"${@}${@}"`, 23)}},
		{"calls itself", input{countdown(499), recursive}, input{countdown(498), recursive}},
		{
			"template is nested deeper",
			input{rendered, nested("%{if true}", "a", "%{endif}", 500)}, input{rendered, nested("%{if true}", "a", "%{endif}", 499)},
		},
	} {
		wrong, right := newSheet(t, row.wrong.source, row.wrong.template), newSheet(t, row.right.source, row.right.template)
		if wrong.result(); wrong.Refusal == nil || !strings.Contains(wrong.Refusal.Message, row.says) {
			t.Errorf("%s: the wrong input gives %v", row.says, wrong.Refusal)
		}
		if right.result(); right.Refusal != nil {
			t.Errorf("%s: the right input gives %v", row.says, right.Refusal)
		}
	}
}

func TestAListMayHave100000Elements(t *testing.T) {
	for length, isAllowed := range map[int]bool{100_000: true, 100_001: false} {
		s := newSheet(t, "x = 1", "")
		if list := cty.ListVal(slices.Repeat([]cty.Value{cty.True}, length)); s.SpendOn(list, s.attributes["x"].NameRange) != isAllowed {
			t.Errorf("%d elements: refusal %v", length, s.Refusal)
		}
	}
}

func TestWhatIsNotParsed(t *testing.T) {
	const deeper = "nested deeper"
	padded := func(length int) string { return strings.Repeat(" ", length) }

	for _, row := range []struct {
		file         string
		code         finding.Code
		says         string
		wrong, right string
	}{
		{"a.tf", finding.Syntax, "invalid expression", "x =", "x = 1"},
		{"a.tf.json", finding.Syntax, "trailing comma", `{"x": 1,}`, `{"x": 1}`},
		{"a.tf", finding.Encoding, "encrypted", "\x00GITCRYPT", "# é"},
		{"a.tf", finding.Encoding, "UTF-8", "# \xff", "# é"},
		{"a.tf.json", finding.Limit, "2 MiB", "{}" + padded(MaxFile-1), "{}" + padded(MaxFile-2)},
		{"a.tf", finding.Limit, "400,000", strings.Repeat("#", MostTokens+1), strings.Repeat("#", MostTokens)},
		{"a.tf", finding.Limit, deeper, "x = " + nested("[", "1", "]", 501), "x = " + nested("[", "1", "]", 500)},
		{"a.tf", finding.Limit, deeper, "x = " + nested("[ # ]\n", "1", "]", 501), `x = "` + strings.Repeat("[", 501) + `"`},
		{"a.tf", finding.Limit, deeper, "x = " + nested("(]", "1", "", 501), "x = [" + strings.Repeat("(1),", 501) + "]"},
		{"a.tf", finding.Limit, deeper, "x = (" + nested("!\n", "a", "", 5001) + ")", "x = (" + nested("!\n", "a", "", 5000) + ")"},
		{"a.tf", finding.Limit, deeper, "x = 1" + strings.Repeat("+1", 5001), "x = [" + strings.Repeat("1+1,", 5001) + "]"},
		{"a.tf.json", finding.Limit, deeper, nested("[", "1", "]", 501), nested("[", "1", "]", 500)},
		{"a.tf.json", finding.Limit, deeper, nested(`["]",`, "1", "]", 501), `["\"` + strings.Repeat("[", 501) + `"]`},
	} {
		_, wrong := Parse(text.File(row.file, row.wrong), nil)
		if wrong == nil || wrong.Code != row.code || !strings.Contains(wrong.Message, row.says) {
			t.Errorf("%.30q must give %s, saying %q, but gives %v", row.wrong, row.code, row.says, wrong)
		}
		if _, right := Parse(text.File(row.file, row.right), nil); right != nil {
			t.Errorf("%.30q gives %s", row.right, right.Message)
		}
	}
}
