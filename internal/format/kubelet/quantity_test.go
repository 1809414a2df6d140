package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
)

func TestQuantitySign(t *testing.T) {
	for quantity, want := range map[string]int{"1": 1, "+.5Gi": 1, "1e3": 1, "1Ei": 1, "-1m": -1, "0": 0, "-0.0": 0, "Mi": 0, "e-9": 0} {
		if sign, ok := kubelet.QuantitySign(quantity); !ok || sign != want {
			t.Errorf("QuantitySign(%q) = %d, %t", quantity, sign, ok)
		}
	}

	for _, wrong := range []string{"", "1K", "1GB", "1 Gi", "1e", "1.2.3", "5%", "Ei", "e-10"} {
		if _, ok := kubelet.QuantitySign(wrong); ok {
			t.Errorf("%q passes for a quantity", wrong)
		}
	}
}
