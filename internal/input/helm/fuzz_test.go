package helm

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/text"
)

// A template can print anything, so no output may upset the matching of its lines.
func FuzzMatching(f *testing.F) {
	f.Add("a: {{ .Values.a }}-{{ .Values.b }}\nb:\n  {{- toYaml .Values.c | nindent 2 }}\n",
		"a: -\nb:\n  []\n", "a: udgenblank0x-\nb: 731001\n")
	f.Add("{{/* a\nb */}}\n- {{ if .x }}0{{ end }} \n", "- 0\n   \nc: 10", "c: -3")

	f.Fuzz(func(t *testing.T, template, first, second string) {
		p := &probe{holes: map[string]string{"udgenblank0x": holeFor("a"), "731001": holeFor("b")}}
		p.index(first, second)

		lines := strings.Split(first, "\n")
		origins := parseTemplate(text.File("a", template)).originsOf(lines)
		marked := withHolesForBlanks(lines, origins, p)

		for i, o := range origins {
			if o.number < 1 || o.number > strings.Count(template, "\n")+1 {
				t.Errorf("line %d is from line %d", i+1, o.number)
			}
			if marked[i] != lines[i] && !text.HasHole(marked[i]) && !strings.Contains(first+second, "udgen") {
				t.Errorf("%q has become %q, which has no hole", lines[i], marked[i])
			}
		}
	})
}
