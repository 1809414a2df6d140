package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestTaints(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "--register-with-taints=a=b",
			Want:  "error taint-invalid:1",
			Says:  `the taint "a=b": its effect must be`,
			Right: "--register-with-taints=a=b:NoSchedule",
		},
		{
			Wrong: "--register-with-taints=a:noschedule",
			Want:  "error taint-invalid:1",
			Says:  "did you mean",
			Right: "--register-with-taints=a:PreferNoSchedule",
		},
		{
			Wrong: "--register-with-taints=a=b-:NoExecute",
			Want:  "error taint-invalid:1",
			Says:  "its value must be",
			Right: "--register-with-taints=a=b:NoExecute",
		},
		{
			Wrong: "--register-with-taints=a:NoExecute,:NoExecute",
			Want:  "error taint-invalid:1",
			Says:  "the name in its key",
			Right: "--register-with-taints=a:NoExecute,b:NoExecute",
		},
		{
			Wrong: "--register-with-taints=a=${X}:Never",
			Want:  "error taint-invalid:1",
			Says:  "its effect must be",
			Right: "--register-with-taints=a=${X}",
		},
	})
}

func TestATaintIsWrittenAsItWasCut(t *testing.T) {
	for _, written := range []string{"a:NoSchedule", "a=b:NoSchedule", "${X}", "a=${X}", "a=b:${X}"} {
		expect.Equal(t, written, withHoles(written), kubelet.CutTaint(withHoles(written)).String())
	}
}
