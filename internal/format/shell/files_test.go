package shell_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestWrittenFiles(t *testing.T) {
	for source, want := range map[string][]string{
		"a=1; cat > f <<EOF\n$a $b\nEOF":   {"f|1 ?\n"},
		"a=1; cat > f <<'EOF'\n$a\\\nEOF":  {"f|$a\\\n"},
		"cat > f <<EOF\n\\$a\nEOF":         {"f|?"},
		"cat other > f <<EOF\na\nEOF":      {"f|?"},
		"sudo tee f g <<EOF\na\nEOF":       {"f|a\n", "g|a\n"},
		"tee -a f <<EOF\na\nEOF":           {"f|?a\n"},
		"echo a 1> f; echo a >> g":         {"f|a\n", "g|?a\n"},
		"echo -n a > f; other > g":         {"f|?", "g|?"},
		"other | tee f":                    {"f|?"},
		"echo a 2> f; cat < f; { a; } > f": nil,
	} {
		script, _ := parse(source)

		var got []string
		for _, file := range script.WrittenFiles() {
			got = append(got, brief(file.Path, file.Content))
		}
		expect.Equal(t, source, want, got)
	}
}

func TestWrittenFileKnowsItsPlace(t *testing.T) {
	script, _ := parse("echo a > f\nb && cat > g <<EOF\ntext\nEOF")
	files := script.WrittenFiles()

	expect.Equal(t, "lines", []int{1, 3}, []int{files[0].At.Line, files[1].At.Line})
	expect.Equal(t, "conditional", []bool{false, true}, []bool{files[0].Conditional, files[1].Conditional})
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	const content = "it's $a `b` \\\r\nUDGEN_EOF\n"
	script, _ := parse(shell.Install("/f", content) + "p " + shell.Quote("it's $a\n"))

	expect.Equal(t, "file", content, script.WrittenFiles()[0].Content)
	expect.Equal(t, "word", []string{"it's $a\n"}, script.Calls("p")[0].Args)
}

func TestChanges(t *testing.T) {
	changing := []string{
		"a > /d/f", "a &>> /d//f", "{ a; } >| /d/f", "sed -Ei s/a/b/ /d/f", "sed --in-place=.bak s/a/b/ /d/f", "yq --inplace . /d/f",
		"cp a /d/f", "install f /d", "mv /d/f a", "sudo rm /d/f", "curl -sSLo /d/f url", "wget --output-document=/d/f url",
		"curl --output /d/f url", "dd of=/d/f",
	}
	reading := []string{
		"a < /d/f", "sed -E s/a/b/ /d/f", "sed --quiet p /d/f", "cp /d/f a", "cp -t a /d/f", "ln /d/f", "curl -O /d/f", "curl /d/f -o",
		"dd if=/d/f", "cat /d/f",
	}

	for want, commands := range map[bool][]string{true: changing, false: reading} {
		for _, command := range commands {
			script, _ := parse(command)
			got := slices.ContainsFunc(script.Changes(), func(change shell.Change) bool { return change.Path == "/d/f" })
			expect.Equal(t, command, want, got)
		}
	}
}
