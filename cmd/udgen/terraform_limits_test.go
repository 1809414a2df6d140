package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/cli"
)

// sourceTree has the content of each file.
type sourceTree map[string]string

func (tree sourceTree) write(tb testing.TB) (folder string) {
	tb.Helper()
	folder = tb.TempDir()
	for name, content := range tree {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
	return folder
}

// labelledWith is a group whose label is an expression.
func labelledWith(expression string) string {
	return `resource "aws_eks_node_group" "a" { labels = { a = ` + expression + " } }\n"
}

// doubled defines local.v0 to local.vN, each made of the one before, for which @ stands.
func doubled(first, next string, times int) string {
	source := "locals {\nv0 = " + first + "\n"
	for i := range times {
		source += fmt.Sprintf("v%d = %s\n", i+1, strings.ReplaceAll(next, "@", fmt.Sprint("local.v", i)))
	}
	return source + "}\n"
}

// fanOut has each of 40 modules call the next one twice.
func fanOut() sourceTree {
	const calls = "module \"a\" { source = \"../m%d\" }\nmodule \"b\" { source = \"../m%[1]d\" }\n"

	tree := sourceTree{"m40/main.tf": labelledWith("1")}
	for i := range 40 {
		tree[fmt.Sprintf("m%d/main.tf", i)] = fmt.Sprintf(calls, i+1)
	}
	return tree
}

type refusedSource struct {
	name, says string
	tree       sourceTree
	// isSlow marks one that takes all the steps, one by one, in a way that the tests of the package lang cover with fewer.
	isSlow bool
}

func refusedSources() []refusedSource {
	const steps = "8 million steps"

	inMain := func(source string) sourceTree { return sourceTree{"main.tf": source} }
	of := func(expression string) sourceTree { return inMain(labelledWith(expression)) }
	withFile := func(expression, file string) sourceTree {
		return sourceTree{"main.tf": labelledWith(expression), "f": file}
	}
	doubling := func(first, next string) sourceTree {
		return inMain(doubled(first, next, 60) + labelledWith("local.v60"))
	}
	inLoops := func(expression string) sourceTree {
		return of("[for a in range(1000) : [for b in range(1000) : " + expression + "]]")
	}

	aliases := "a0: &a0 [x, x]\n"
	for n := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", n+1, n)
	}

	return []refusedSource{
		{name: "cycle", says: "depends on itself", tree: inMain("locals {\na = local.b\nb = local.a\n}\n" + labelledWith("local.a"))},
		{name: "module that calls itself", says: "calls itself", tree: inMain(`module "m" { source = "./" }` + "\n" + labelledWith("1"))},
		{name: "module fan-out", says: steps, tree: fanOut()},
		{name: "range", says: "1,024", tree: of("range(1e9)")},
		{name: "count", says: "50,000 instances", tree: inMain(`resource "aws_eks_node_group" "a" { count = 1e9 }`)},
		{name: "nested for", says: steps, tree: inLoops("[for c in range(1000) : c]")},
		{name: "nested for of objects", says: steps, tree: inLoops("{ c = a }"), isSlow: true},
		{name: "nested for of strings", says: steps, tree: inLoops(`"${a}-${b}"`), isSlow: true},
		{name: "nested for of holes", says: steps, tree: inLoops("var.u + 1"), isSlow: true},
		{name: "doubling list", says: steps, tree: doubling("[1]", "[@, @]")},
		{name: "doubling concat", says: "100,000 elements", tree: doubling("[1]", "concat(@, @)")},
		{name: "doubling string", says: "8 MiB", tree: doubling(`"a"`, `"${@}${@}"`)},
		{name: "doubling escapes", says: steps, tree: doubling(`"\""`, "jsonencode(@)"), isSlow: true},
		{name: "template that calls itself", says: "calls itself", tree: withFile(`templatefile("f", {})`, `a${templatefile("f", {})}`)},
		{name: "format", says: steps, tree: of(`format("%999999999s", "a")`)},
		{name: "indent", says: steps, tree: of(`indent(1e9, "a\nb")`)},
		{name: "replace", says: steps, tree: withFile(`replace(file("f"), "a", file("f"))`, strings.Repeat("a", 1<<16))},
		{name: "regex", says: steps, tree: withFile(`regex("(a?){1000}b", file("f"))`, strings.Repeat("a", 1<<16))},
		{name: "setproduct", says: steps, tree: of("setproduct(range(1000), range(1000), range(1000))")},
		{name: "yamldecode", says: "limits for YAML", tree: withFile(`yamldecode(file("f"))`, aliases)},
		{name: "deep jsondecode", says: "limits for YAML", tree: withFile(`jsondecode(file("f"))`, strings.Repeat("[", 1<<16))},
		{name: "deep brackets", says: "nested deeper", tree: of(strings.Repeat("[ # ]\n", 1<<15))},
		{name: "deep template", says: "nested deeper", tree: withFile(`templatefile("f", {})`, strings.Repeat("%{if true}", 1<<13))},
		{name: "long chain", says: "chain of over 500", tree: inMain(doubled("1", "@", 1000) + labelledWith("local.v1000"))},
		{name: "dense file", says: "400,000", tree: of("[" + strings.Repeat("1,", 1<<18) + "]")},
	}
}

func TestLimitsOfTerraformSource(t *testing.T) {
	for _, c := range refusedSources() {
		if c.isSlow {
			continue
		}

		t.Run(c.name, func(t *testing.T) {
			var said bytes.Buffer
			code := cli.Run(t.Context(), []string{"validate", c.tree.write(t)}, nil, &said, &said)
			if code != 1 || !strings.Contains(said.String(), c.says) || said.Len() > 2000 {
				t.Errorf("exit code %d, and %.2000s", code, said.String())
			}
		})
	}
}
