package powershell_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/testing/expect"
)

const block = "<powershell>\ndir\n</powershell>\n"

func TestRulesOfTags(t *testing.T) {
	const outside, unmatched = "outside the tags", "tag is unmatched"
	check := expect.InText(func(r *finding.Report, at finding.Place, s string) { powershell.ReadTags(r, at, s) })
	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "text before", Wrong: "\ndir\n" + block, Want: "error powershell-invalid:2", Says: outside, Right: "\n# dir\n" + block},
		{Name: "text after", Wrong: block + "dir\ndir", Want: "error powershell-invalid:4", Says: outside, Right: block + " \n"},
		{Name: "never closed", Wrong: block + "<script>", Want: "error powershell-invalid:4", Says: unmatched, Right: "<script></SCRIPT>"},
		{Name: "not opened", Wrong: "</detach>", Want: "error powershell-invalid:1", Says: unmatched, Right: "<detach></detach>"},
		{
			Name:  "text after a hole",
			Wrong: withHoles(block + "${TAGS}\ndir ${PATH}"),
			Want:  "error powershell-invalid:5",
			Says:  outside,
			Right: withHoles(block + "${TAGS}\n"),
		},
		{Name: "hole", Wrong: withHoles(block + "${TAGS}"), Want: "note value-unchecked:4", Says: "${TAGS}", Right: block},
	})
}

func TestRulesOfTagsInCode(t *testing.T) {
	const failure, warning = "error powershell-invalid:2", "warning powershell-invalid:2"
	expect.Rules(t, expect.InText(powershell.CheckNoTags), []expect.Rule[string]{
		{Name: "powershell", Wrong: "\n'<powershell></powershell>'", Want: failure, Says: "<powershell>", Right: "'<' + 'powershell>'"},
		{Name: "at the start of a line", Wrong: "\n<persist>", Want: failure, Says: "<persist>", Right: "\n <persist>"},
		{Name: "pair in a string", Wrong: "'<detach>\n </detach>'", Want: warning, Says: "<detach>", Right: "'</detached>'"},
		{Name: "HTML", Wrong: "<script>\n</script>", Want: warning, Says: "<script>", Right: "<script>"},
	})
}

func TestIsTagged(t *testing.T) {
	for source, want := range map[string]bool{
		"# note\n  <script>":          true,
		"dir\n" + block:               true,
		withHoles("${FIRST}" + block): true,
		"dir\n<script>":               false,
		"# use <powershell> for this": false,
		"</powershell>":               false,
		"dir":                         false,
	} {
		expect.Equal(t, source, want, powershell.IsTagged(source))
	}
}

func FuzzTags(f *testing.F) {
	f.Add("<powershell>\ndir\n</powershell>\n<persist>true</persist>")
	f.Add("<SCRIPT>echo</script><powershell>'</powershell>'</powershell>")
	f.Add("<powershell>\n$a = @\"\n$(dir)\n\"@ <# c #>; & \"$a\\Start-EKSBootstrap.ps1\" -a:`\n b\n</powershell>")
	f.Fuzz(func(t *testing.T, data string) {
		var report finding.Report
		at, joined := finding.Start(&finding.Source{}), ""
		tags := powershell.ReadTags(&report, at, data)
		for _, tag := range tags {
			code, codeAt := tag.Code()
			powershell.CheckNoTags(&report, codeAt, code)
			powershell.Parse(&report, codeAt, code)
			joined += tag.String() + "\n"
		}
		again := powershell.ReadTags(&report, at, joined)
		if len(again) != len(tags) {
			t.Fatalf("%d tags became %d", len(tags), len(again))
		}
		for i, tag := range tags {
			if again[i].String() != tag.String() {
				t.Errorf("%s became %s", tag, again[i])
			}
		}
	})
}
