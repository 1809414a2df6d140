package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestQuoting(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: `--node-labels="a=b`, Want: flagRefused, Says: "never closed", Right: `--node-labels="a=b"`},
		{Wrong: "--provider-id=a'b", Want: flagRefused, Says: "never closed", Right: "--provider-id=a'b\n# Windows2022"},
		{Wrong: "--provider-id='a b'\n# AL2", Want: flagRefused, Says: "a single quote would break", Right: "--provider-id='a b'"},
		{Wrong: "--provider-id=a\\b", Want: flagRefused, Says: "consume the backslash", Right: "--provider-id=a\\b\n# Windows2022"},
		{Wrong: "--v=2\r--v=3", Want: flagRefused, Says: "control character", Right: "--v=2\t--v=3"},
	})
}

func TestSpecifiers(t *testing.T) {
	for plain, escaped := range map[string]string{"5%": "5%", "5%,a": "5%,a", "%H": "%%H", "%%": "%%%", "a%1": "a%%1"} {
		expect.Equal(t, "escaped "+plain, escaped, kubelet.EscapeSpecifiers(plain))
		expect.Equal(t, "expanded "+escaped, plain, kubelet.ExpandSpecifiers(escaped))
	}

	expect.Equal(t, "a specifier", "a"+unknown.Marker+"b", kubelet.ExpandSpecifiers("a%Hb"))
	expect.Equal(t, "a hole", withHoles("5%${X}"), kubelet.ExpandSpecifiers(withHoles("5%${X}")))
}
