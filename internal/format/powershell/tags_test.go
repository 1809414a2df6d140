package powershell_test

import (
	"testing"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/powershell"
)

func FuzzTags(f *testing.F) {
	f.Add("<powershell>\ndir\n</powershell>\n<persist>true</persist>")
	f.Add("<SCRIPT>echo</script><powershell>'</powershell>'</powershell>")
	f.Add("<powershell>\n$a = @\"\n$(dir)\n\"@ <# c #>; & \"$a\\Start-EKSBootstrap.ps1\" -a:`\n b\n</powershell>")
	f.Fuzz(func(t *testing.T, data string) {
		var report diag.Report
		at, joined := diag.Start(&diag.Source{}), ""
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
