package config_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/text"
)

// tree has the content of each file.
type tree map[string]string

// readerOf wants the resources of the type "wanted".
func readerOf(repository files.Repository) *config.Reader {
	return config.NewReader(config.Options{
		Repository: repository,
		Marks:      []string{"wanted"},
		Types:      []string{"wanted"},
		Output:     func(*config.Call, string) *attribute.Value { return nil },
	})
}

func (t tree) reader() *config.Reader {
	system := fstest.MapFS{}
	for name, content := range t {
		system[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return readerOf(files.Repository{System: files.System{FS: system}})
}

func (t tree) read() *config.Configuration { return t.reader().Read(".") }

// using is a wanted resource whose x is an expression. It takes one line.
func using(expression string) string { return `resource "wanted" "a" { x = ` + expression + " }\n" }

func xOf(t *testing.T, c *config.Configuration) *attribute.Value {
	t.Helper()
	if len(c.Resources) == 0 || c.Refusal() != nil {
		t.Fatalf("no resource; refusal %v, broken files %v", c.Refusal(), c.BrokenSources)
	}
	return c.Resources[0].Attributes.Get("x")
}

// spelled has the holes as the user sees them.
func spelled(v *attribute.Value) string {
	var parts []string
	for _, entry := range v.Entries() {
		parts = append(parts, text.ShowHoles(entry.Key)+"="+spelled(entry))
	}

	switch {
	case !v.IsSet():
		return "null"
	case v.Is(attribute.Map):
		return "{" + strings.Join(parts, " ") + "}"
	case v.Is(attribute.List):
		for _, item := range v.Children {
			parts = append(parts, spelled(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	default:
		return text.ShowHoles(v.Text)
	}
}

func fileAndLine(at finding.Place) string {
	position := at.Spell("")
	return fmt.Sprintf("%s:%d", position.File, position.Line)
}

// whereIs finds a key or a text, and gives the file and line that it is blamed on.
func whereIs(word string, v *attribute.Value) (found string) {
	switch word {
	case v.Key:
		return fileAndLine(v.KeyAt)
	case v.Text:
		return fileAndLine(v.At)
	}

	for _, child := range v.Children {
		found = cmp.Or(found, whereIs(word, child))
	}
	return found
}

func TestAWordIsBlamedOnItsOwnFileAndLine(t *testing.T) {
	typed := func(kind string) string { return using("var.v") + "variable \"v\" {\ntype = " + kind + "\n}\n" }
	const groups = "map(object({ name = optional(string), labels = optional(map(string), {}) }))"

	for name, row := range map[string]struct {
		tree
		want string
	}{
		"a default": {tree{"a.tf": using("var.v") + "variable \"v\" {\ndefault = \"WORD\"\n}"}, "a.tf:3"},
		"a value in a map of objects": {
			tree{"a.tf": typed(groups), "terraform.tfvars": "v = {\na = {}\nb = { name = \"WORD\" }\n}"}, "terraform.tfvars:3",
		},
		"a key in a map of objects": {
			tree{"a.tf": typed(groups), "terraform.tfvars": "v = {\na = { labels = {\nWORD = 1\n} }\n}"}, "terraform.tfvars:3",
		},
		"an attribute that not all objects have": {
			tree{"a.tf": typed("map(object({ WORD = optional(number) }))"), "terraform.tfvars": "v = {\na = {\nWORD = 1\n}\nb = {}\n}"},
			"terraform.tfvars:3",
		},
		"the default of optional()": {
			tree{"a.tf": typed("object({\na = optional(string, \"WORD\")\n})"), "terraform.tfvars": "v = {}"}, "a.tf:4",
		},
		"a set": {tree{"a.tf": typed("set(string)"), "terraform.tfvars": "v = [\n\"a\",\n\"WORD\"]"}, "terraform.tfvars:3"},
		"values in JSON": {
			tree{"a.tf": typed("map(string)"), "terraform.tfvars.json": "{\"v\": {\n\"a\": \"WORD\"}}"}, "terraform.tfvars.json:2",
		},
		"a module's input": {
			tree{"a.tf": "module \"m\" {\nsource = \"./m\"\nv = { WORD = 1 }\n}", "m/a.tf": typed("map(string)")}, "a.tf:3",
		},
		"a module's output": {
			tree{"a.tf": using("module.m.o") + `module "m" { source = "./m" }`, "m/a.tf": "\n" + `output "o" { value = "WORD" }`},
			"m/a.tf:2",
		},
		"a module's file": {
			tree{"a.tf": `module "m" { source = "./m" }`, "m/a.tf": using(`file("${path.module}/f")`), "m/f": "WORD"}, "m/f:1",
		},
		"each.value": {
			tree{"a.tf": "resource \"wanted\" \"a\" {\nx = each.value\nfor_each = { a = \"WORD\" }\n}"}, "a.tf:3",
		},
		"each.key": {tree{"a.tf": "resource \"wanted\" \"a\" {\nx = [each.key]\nfor_each = { WORD = 1 }\n}"}, "a.tf:3"},
		"a value in JSON": {
			tree{"a.tf": using("local.l"), "b.tf.json": "{\"locals\": {\n\"k\": \"a\\nb\",\n\"l\": [\"WORD\"]}}"}, "b.tf.json:3",
		},
		"a key in JSON": {tree{"a.tf.json": "{\"resource\": {\"wanted\": {\"a\": {\"x\": {\n\"WORD\": 1}}}}}"}, "a.tf.json:2"},
		"a type in JSON": {
			tree{
				"a.tf":      using("var.v"),
				"b.tf.json": "{\"variable\": {\"v\": {\"default\": {},\n" + `"type": "object({a = optional(string, \"WORD\")})"}}}`,
			},
			"b.tf.json:2",
		},
		"a .tofu file":     {tree{"a.tf": using(`"WORD"`), "a.tofu": "\n" + using(`"WORD"`)}, "a.tofu:2"},
		"an override file": {tree{"z.tf": using(`"WORD"`), "a_override.tf": "\n" + using(`"WORD"`)}, "a_override.tf:2"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := whereIs("WORD", xOf(t, row.read())); got != row.want {
				t.Errorf("want %s, got %q", row.want, got)
			}
		})
	}
}

func TestWhatAReferenceGives(t *testing.T) {
	const others = `
variable "unset" {}
variable "typed" {
  type    = list(object({ n = number, s = optional(string, "d"), o = optional(object({ b = optional(bool, true) }), {}) }))
  default = [{ n = "01" }, { n = 2, s = 3 }]
}
variable "set" {
  type    = set(string)
  default = ["b", "a", "b"]
}
resource "aws_eks_cluster" "c" {
  count = 1
  name  = "prod"
}
resource "aws_vpc" "none" { count = 0 }
module "remote" { source = "a/b/c" }
module "local" {
  source   = "./m"
  for_each = { a = 1, b = null }
  in       = each.value
}
data "template_file" "t" {
  template = "a $${v}"
  vars     = { v = var.unset }
}
data "local_file" "f" { filename = "m/f.yaml" }
data "kubectl_path_documents" "d" {
  pattern = "m/*.yaml"
  vars    = { v = 1 }
}
`
	const child = `
variable "in" {
  default  = 7
  nullable = false
}
output "out" { value = var.in }
output "path" { value = path.module }
`

	for expression, want := range map[string]string{
		`var.unset`:                               "${var.unset}",
		`var.typed`:                               "[{n=1 o={b=true} s=d} {n=2 o={b=true} s=3}]",
		`var.set`:                                 "[a b]",
		`terraform.workspace`:                     "${terraform.workspace}",
		`aws_eks_cluster.c[0].id`:                 "prod",
		`aws_eks_cluster.c[*].name`:               "[prod]",
		`aws_eks_cluster.c[0].endpoint`:           "${aws_eks_cluster.c[0].endpoint}",
		`try(aws_eks_cluster.c[0 + 0].status, 1)`: "${aws_eks_cluster.c[0]}",
		`try(aws_vpc.none[0].id, "none")`:         "none",
		`module.remote.a`:                         "${module.remote.a}",
		`module.local["a"].out`:                   "1",
		`[for m in module.local : m.out]`:         "[1 7]",
		`module.local.a.path`:                     "m",
		`try(module.local.a.missing, "none")`:     "none",
		`data.template_file.t.rendered`:           "a ${var.unset}",
		`data.local_file.f.content`:               "a: ${v}\n---\nb: 2\n",
		`data.kubectl_path_documents.d.documents`: "[a: 1\n b: 2\n]",
	} {
		c := tree{"a.tf": using(expression) + others, "m/a.tf": child, "m/f.yaml": "a: ${v}\n---\nb: 2\n"}.read()
		if got := spelled(xOf(t, c)); got != want {
			t.Errorf("%s: want %q, got %q", expression, want, got)
		}
	}
}

func TestTheLastValueOfAVariableWins(t *testing.T) {
	order := []string{"terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars.json", "b.auto.tfvars", "z.tfvars", "y.tfvars", "--var"}

	for count := range len(order) + 1 {
		source := tree{"a.tf": using("var.v") + `variable "v" { default = "default" }`, "other.tfvars": `v = "other"`}
		for _, name := range order[:count] {
			source[name] = fmt.Sprintf("v = %q", name)
			if strings.HasSuffix(name, ".json") {
				source[name] = fmt.Sprintf(`{"v": %q}`, name)
			}
		}

		reader := source.reader()
		reader.VarFiles = order[min(count, 4):min(count, 6)]
		if count == len(order) {
			reader.Variables = map[string]string{"v": "--var"}
		}

		if want, got := slices.Concat([]string{"default"}, order)[count], xOf(t, reader.Read(".")).Text; got != want {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

func TestAFlagIsReadByItsVariablesType(t *testing.T) {
	for _, row := range []struct{ kind, flag, want string }{
		{"string", `{ a = "b" }`, `{ a = "b" }`},
		{"map(string)", `{ a = "b" }`, "{a=b}"},
		{"any", `["a"]`, "[a]"},
		{"any", `a b`, "a b"},
		{"list(string)", `["a"`, "${var.v}"},
	} {
		reader := tree{"a.tf": using("var.v") + `variable "v" { type = ` + row.kind + " }"}.reader()
		reader.Variables = map[string]string{"v": row.flag}
		if got := spelled(xOf(t, reader.Read("."))); got != row.want {
			t.Errorf("%s as %s: want %s, got %s", row.flag, row.kind, row.want, got)
		}
	}
}

func TestAModuleGetsNoValueOfTheRoots(t *testing.T) {
	reader := tree{
		"a.tf":               `module "m" { source = "./m" }`,
		"terraform.tfvars":   `v = "file"`,
		"m/a.tf":             using("var.v") + `variable "v" { default = "default" }`,
		"m/terraform.tfvars": `v = "own file"`,
	}.reader()
	reader.Variables = map[string]string{"v": "flag"}

	if got := xOf(t, reader.Read(".")).Text; got != "default" {
		t.Errorf("got %s", got)
	}
}

func TestInstances(t *testing.T) {
	const dynamic = "dynamic \"x\" {\nfor_each = %s\niterator = i\ncontent { v = i.value }\n}"

	for body, want := range map[string][]string{
		"count = 0":                                          nil,
		"count = -1":                                         nil,
		"for_each = {}":                                      nil,
		"count = \"2\"\nx = count.index":                     {"wanted.a[0] 0", "wanted.a[1] 1"},
		"count = var.u ? 1 : 0\nx = 1":                       {"wanted.a[0] 1"},
		"for_each = { b = 1, a = 2 }\nx = each.value":        {`wanted.a["a"] 2`, `wanted.a["b"] 1`},
		"for_each = toset([\"a\"])\nx = each.value":          {`wanted.a["a"] a`},
		"for_each = var.u\nx = each.value.b":                 {`wanted.a["${var.u}"] ${var.u}`},
		"for_each = merge(var.u, { a = 1 })\nx = each.value": {`wanted.a["${var.u}"] ${var.u}`, `wanted.a["a"] 1`},
		"x { v = 0 }\n" + fmt.Sprintf(dynamic, "[1, 2]"):     {"wanted.a [{v=0} {v=1} {v=2}]"},
		fmt.Sprintf(dynamic, "var.u"):                        {"wanted.a [${var.u}]"},
	} {
		var got []string
		for _, r := range (tree{"a.tf": "resource \"wanted\" \"a\" {\n" + body + "\n}"}).read().Resources {
			got = append(got, r.Address+" "+spelled(r.Attributes.Get("x")))
		}

		if !slices.Equal(got, want) {
			t.Errorf("%s: want %q, got %q", body, want, got)
		}
	}
}

func TestAnOverrideReplacesArgumentsAndAllBlocksOfAType(t *testing.T) {
	c := tree{
		"z.tf":        "resource \"wanted\" \"a\" {\na = 1\nb = local.l\nc { v = 1 }\nd { v = 1 }\nd { v = 1 }\n}\nlocals { l = 1 }",
		"override.tf": "resource \"wanted\" \"a\" {\na = 2\nd { v = 2 }\n}\nlocals { l = 2 }",
	}.read()

	if got := spelled(c.Resources[0].Attributes); got != "{a=2 b=2 c=[{v=1}] d=[{v=2}]}" || len(c.Resources) != 1 {
		t.Errorf("%d resources, and %s", len(c.Resources), got)
	}
}

func TestIgnoredChanges(t *testing.T) {
	for name, source := range map[string]string{
		"a.tf":      "resource \"wanted\" \"a\" {\nlifecycle { ignore_changes = [a, b[0].c] }\n}",
		"a.tf.json": `{"resource": {"wanted": {"a": {"lifecycle": {"ignore_changes": ["a", "b[0].c"]}}}}}`,
	} {
		if got := (tree{name: source}).read().Resources[0].Unchanging; !slices.Equal(got, []string{"a", "b.0.c"}) {
			t.Errorf("%s: %q", name, got)
		}
	}

	all := tree{"a.tf": "resource \"wanted\" \"a\" {\nlifecycle { ignore_changes = all }\n}"}
	if got := all.read().Resources[0].Unchanging; !slices.Equal(got, []string{attribute.All}) {
		t.Errorf("all: %q", got)
	}
}

func TestASensitiveValueIsInNoTextAndNoExcerpt(t *testing.T) {
	const secret = "variable \"s\" { sensitive = true }\n"

	for name, source := range map[string]tree{
		"a variable":    {"a.tf": using(`"a ${var.s}"`) + secret, "terraform.tfvars": `s = "hunter2"`},
		"a map":         {"a.tf": using("var.s") + secret, "terraform.tfvars": `s = { a = "hunter2" }`},
		"its neighbour": {"a.tf": using("var.v") + secret + `variable "v" {}`, "terraform.tfvars.json": `{"v": "a", "s": "hunter2"}`},
		"a default in JSON": {
			"a.tf":      using("local.l"),
			"b.tf.json": `{"locals": {"l": "a"}, "variable": {"s": {"sensitive": true, "default": "hunter2"}}}`,
		},
		"an input": {
			"a.tf":   "module \"m\" {\nsource = \"./m\"\ns = merge(var.u, { a = \"hunter2\" })\n}",
			"m/a.tf": using("var.s") + secret,
		},
		"an output": {
			"a.tf":   using("module.m.o") + `module "m" { source = "./m" }`,
			"m/a.tf": "output \"o\" {\nvalue = \"hunter2\"\nsensitive = true\n}",
		},
	} {
		x := xOf(t, source.read())

		shown := spelled(x)
		for _, v := range append(x.Children, x) {
			shown += v.At.Spell("").Excerpt + v.KeyAt.Spell("").Excerpt
		}
		if strings.Contains(shown, "hunter2") {
			t.Errorf("%s shows %s", name, shown)
		}
	}
}

func TestRefusals(t *testing.T) {
	const calls = "module \"m\" {\nsource = \"./m\"\nin = %s\n}\n"
	const child = "variable \"in\" {}\noutput \"echo\" { value = var.in }\noutput \"own\" { value = 1 }"
	counted := func(count int) tree {
		return tree{"a.tf": using("other.b[0].id") + fmt.Sprintf(`resource "other" "b" { count = %d }`, count)}
	}

	for _, row := range []struct {
		want         string
		wrong, right tree
	}{
		{
			want:  "a.tf:3 this value depends on itself: local.a -> local.b -> local.a",
			wrong: tree{"a.tf": using("local.a") + "locals {\na = local.b\nb = local.a\n}"},
			right: tree{"a.tf": using("1") + "locals {\na = local.b\nb = local.a\n}"},
		},
		{
			want:  "m/a.tf:2 this value depends on itself",
			wrong: tree{"a.tf": using("module.m.echo") + fmt.Sprintf(calls, "module.m.echo"), "m/a.tf": child},
			right: tree{"a.tf": using("module.m.echo") + fmt.Sprintf(calls, "[module.m][0].own"), "m/a.tf": child},
		},
		{
			want:  "m/a.tf:1 this module calls itself",
			wrong: tree{"a.tf": fmt.Sprintf(calls, "1"), "m/a.tf": `module "up" { source = "../" }`},
			right: tree{"a.tf": fmt.Sprintf(calls, "1"), "m/a.tf": "module \"up\" {\nsource = \"../\"\ncount = 0\n}"},
		},
		{want: "a.tf:2 this block is over the limit of 50,000", wrong: counted(50_001), right: counted(50_000)},
	} {
		refusal := row.wrong.read().Refusal()
		if refusal == nil || !strings.HasPrefix(fileAndLine(refusal.At)+" "+refusal.Message, row.want) {
			t.Errorf("want %s, got %v", row.want, refusal)
		}
		if refusal := row.right.read().Refusal(); refusal != nil {
			t.Errorf("%s: the right input gives %s", row.want, refusal.Message)
		}
	}
}

func TestABrokenFileHidesNoOther(t *testing.T) {
	c := tree{"a.tf": using(`"a ${local.l}"`), "b.tf": "locals {\nl = = 1\n}", "terraform.tfvars": "\x00GITCRYPT"}.read()

	if got := spelled(xOf(t, c)); got != "a ${local.l}" {
		t.Errorf("x is %s", got)
	}
	if len(c.BrokenSources) != 1 || fileAndLine(c.BrokenSources[0].At) != "b.tf:2" || len(c.BrokenVarFiles) != 1 {
		t.Errorf("broken: %v and %v", c.BrokenSources, c.BrokenVarFiles)
	}
}

func TestAValueThatCtyPanicsOnIsUnknown(t *testing.T) {
	c := tree{
		"a.tf":   "module \"m\" {\nsource = \"./m\"\nv = var.none\n}\nvariable \"none\" {\ntype = list(map(string))\ndefault = [null]\n}",
		"m/a.tf": using("var.v") + `variable "v" { type = list(object({ a = optional(tuple([number, number])) })) }`,
	}.read()

	if x := xOf(t, c); !x.IsUnknown() {
		t.Errorf("x is %s", spelled(x))
	}
}
