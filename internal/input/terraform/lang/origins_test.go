package lang

import (
	"cmp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/attribute"
)

// whereIs finds a word among the keys and texts of a value, and gives the file and line that it is blamed on.
func whereIs(word string, v *attribute.Value) string {
	if v.Key == word {
		return fileAndLine(v.KeyAt)
	}

	if traced := cmp.Or(v.Plain, v.Traced); traced != nil && strings.Contains(traced.String(), word) {
		return fileAndLine(startOf(traced).At(traced.Position(strings.Index(traced.String(), word))))
	}
	for _, child := range v.Children {
		if found := whereIs(word, child); found != "" {
			return found
		}
	}
	return ""
}

func TestAWordIsBlamedOnItsOwnLine(t *testing.T) {
	const (
		script = "s = <<-E\n    one\n      WORD\n    three\n  E\n"
		object = "m = {\n  a = \"b\"\n  k = \"WORD\"\n}\n"
		keyed  = "m = {\n  a = \"b\"\n  WORD = 1\n}\n"
	)

	for name, row := range map[string]struct{ source, template, want string }{
		"a reference":           {source: "x = a\na = \"WORD\"\nb = \"WORD\"", want: "main.tf:2"},
		"an equal string":       {source: "x = [a, b][1]\na = \"WORD\"\nb = \"WORD\"", want: "main.tf:3"},
		"a value in merge":      {source: object + `x = merge({ k = "WORD" }, m)`, want: "main.tf:3"},
		"a key in merge":        {source: keyed + `x = merge(m, { c = 1 })`, want: "main.tf:3"},
		"a quoted key":          {source: "x = {\n\n\"WORD\" = 1 }", want: "main.tf:3"},
		"a computed key":        {source: "x = { (k) = 1 }\nk = \"WORD\"", want: "main.tf:2"},
		"the key of a map":      {source: "x = {\n\nWORD = { a = 1 } }", want: "main.tf:3"},
		"a value in for":        {source: object + `x = [for v in m : v]`, want: "main.tf:3"},
		"a key in for":          {source: keyed + `x = { for k, v in m : k => v }`, want: "main.tf:3"},
		"a key as a value":      {source: keyed + `x = keys(m)`, want: "main.tf:3"},
		"a set":                 {source: object + `x = toset(values(m))`, want: "main.tf:3"},
		"a lookup":              {source: object + `x = lookup(m, "k", "WORD")`, want: "main.tf:3"},
		"a splat":               {source: object + `x = [m][*].k`, want: "main.tf:3"},
		"a conditional":         {source: "x = (false\n? \"WORD\"\n: \"WORD\")", want: "main.tf:3"},
		"a conditional map":     {source: keyed + `x = true ? m : {}`, want: "main.tf:3"},
		"a partly unknown map":  {source: keyed + `x = merge(var.u, m)`, want: "main.tf:3"},
		"an interpolation":      {source: "x = \"a ${w} b\"\nw = \"WORD\"", want: "main.tf:2"},
		"escapes":               {source: "\nx = \"a\\n\\\"b\\\"\\nWORD\"\ny = \"WORD\"", want: "main.tf:2"},
		"a heredoc":             {source: "x = <<E\none\n\nWORD\nE", want: "main.tf:4"},
		"an indented heredoc":   {source: script + "x = s", want: "main.tf:3"},
		"after an escaped $":    {source: "x = <<-E\n  $${a}\n  %%{b}\n  c $${d} e\n  WORD\n  E", want: "main.tf:5"},
		"beside an escaped $":   {source: "x = <<-E\n  a\n  $${a} WORD\n  b\n  E", want: "main.tf:3"},
		"after a longer value":  {source: "x = <<E\n${v}\nWORD\nE\nv = \"a\\nb\\nc\"", want: "main.tf:3"},
		"after a hole":          {source: "x = <<E\n${var.u}\nWORD\nE", want: "main.tf:3"},
		"after ~":               {source: "x = <<-E\n  %{if true~}\n  a\n  %{~endif~}\n\n  WORD\n  E", want: "main.tf:6"},
		"after a skipped if":    {source: "x = <<E\n%{if false}\nWORD\n%{endif}\nWORD\nE", want: "main.tf:5"},
		"a file":                {source: `x = file("t.tpl")`, template: "a\nWORD\n", want: "t.tpl:2"},
		"a template's variable": {source: "x = templatefile(\"t.tpl\", {\nv = \"WORD\" })", template: "a\n\n${v}", want: "main.tf:2"},
		"in a template's loop": {
			source:   `x = templatefile("t.tpl", { l = ["W", "X"] })`,
			template: "a\n%{for v in l~}\nb\nWORD ${v}\n%{endfor~}\n",
			want:     "t.tpl:4",
		},
		"after a template's loop": {
			source: `x = templatefile("t.tpl", { l = [1, 2, 3] })`, template: "%{for v in l~}\n${v}\n%{endfor~}\nWORD\n", want: "t.tpl:4",
		},
		"a value in yamlencode":  {source: object + `x = yamlencode({ top = m })`, want: "main.tf:3"},
		"a key in yamlencode":    {source: keyed + `x = yamlencode({ top = m })`, want: "main.tf:3"},
		"a script in yamlencode": {source: script + `x = yamlencode({ run = s })`, want: "main.tf:3"},
		"jsonencode":             {source: object + `x = jsonencode([m])`, want: "main.tf:3"},
		"a value in yamldecode":  {source: `x = yamldecode(file("t.tpl")).a`, template: "a:\n  - b\n  - WORD\n", want: "t.tpl:3"},
		"a key in yamldecode":    {source: `x = yamldecode(file("t.tpl"))`, template: "a:\n  b: 1\n  WORD: 2\n", want: "t.tpl:3"},
		"a script in yamldecode": {source: `x = yamldecode(file("t.tpl")).a`, template: "a: |\n  b\n  WORD\n", want: "t.tpl:3"},
		"join":                   {source: "x = join(\"\\n\", [\n\"a\",\n\"WORD\"])", want: "main.tf:3"},
		"indent":                 {source: script + `x = indent(4, s)`, want: "main.tf:3"},
		"trimspace":              {source: "x = trimspace(<<E\n\n\nWORD\nE\n)", want: "main.tf:4"},
		"replace":                {source: script + `x = replace(s, "one", "1")`, want: "main.tf:3"},
		"base64encode":           {source: script + `x = base64encode(s)`, want: "main.tf:3"},
		"base64gzip":             {source: script + `x = base64gzip(s)`, want: "main.tf:3"},
		"base64 and back":        {source: script + `x = base64decode(base64encode(s))`, want: "main.tf:3"},
	} {
		if got := whereIs("WORD", newSheet(t, row.source, row.template).result()); got != row.want {
			t.Errorf("%s: want %s, got %q", name, row.want, got)
		}
	}
}

func TestAValueOfNoOriginIsAtItsKey(t *testing.T) {
	result := newSheet(t, "x = {\na = 1 + 1\nb = upper(\"c\")\n}", "").result()
	if a, b := fileAndLine(result.Get("a").At), fileAndLine(result.Get("b").At); a != "main.tf:2" || b != "main.tf:3" {
		t.Errorf("a is at %s, and b at %s", a, b)
	}
}
