package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestPairingFlagsWithValues(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--max-pods", Want: flagRefused, Says: "needs a value", Right: "--max-pods 5"},
		{Wrong: "--max-pods --v=2", Want: flagRefused, Says: "write --max-pods=VALUE", Right: "--max_pods=5 --v=2"},
		{Wrong: "--fail-swap-on false", Want: flagRefused, Says: `stray argument "false"`, Right: "--fail-swap-on=false"},
		{Wrong: "--enable-load-reader true", Want: flagRefused, Says: "a boolean needs the =", Right: "--enable-load-reader"},
		{Wrong: "--v=2 --", Want: flagRefused, Says: `stray argument "--"`, Right: "-v=2 -v2 -v 2"},
		{Wrong: "-x=2", Want: flagRefused, Says: `stray argument "-x=2"`, Right: "-v=2"},
		{Wrong: "--${X}=1 two", Want: flagRefused, Says: `stray argument "two"`, Right: "--${X} two"},
	})
}

func TestParseFlagsKeepsWhatWasWritten(t *testing.T) {
	var r finding.Report
	words := kubelet.Systemd.Split(&r, finding.Place{}, `--max_pods "5" -v3 --fail-swap-on --node-labels='a=b'`)

	var got []string
	for _, flag := range kubelet.ParseFlags(&r, words) {
		got = append(got, flag.Name+"|"+flag.Value+"|"+flag.Raw)
	}

	want := []string{`max-pods|5|--max_pods "5"`, "v|3|-v3", "fail-swap-on|true|--fail-swap-on", "node-labels|a=b|--node-labels='a=b'"}
	expect.Equal(t, "the flags", want, got)
}
