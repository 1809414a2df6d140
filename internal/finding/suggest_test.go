package finding_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
)

func TestSuggestOffersTheNearestName(t *testing.T) {
	known := []string{"taints", "maxPods", "labels", "imageGCHighThresholdPercent", "zoneB", "zoneA"}
	for name, want := range map[string]string{
		"max-pods":                           `did you mean "maxPods"?`,
		"lables":                             `did you mean "labels"?`,
		"high":                               `did you mean "imageGCHighThresholdPercent"?`,
		"hig":                                "none",
		"zoneC":                              `did you mean "zoneA"?`,
		"ラベルの名前":                             "none",
		"labels" + strings.Repeat("x", 80-6): `did you mean "labels"?`,
		"labels" + strings.Repeat("x", 81-6): "none",
	} {
		if got := finding.Suggest(name, known, "none").String(); got != want {
			t.Errorf("%s gives %s, not %s", name, got, want)
		}
	}
}

func TestASlipIsTwoLettersAtMost(t *testing.T) {
	for name, want := range map[string]bool{"Volume_Size": true, "volumeSi": true, "volumeS": false} {
		if finding.IsSlipOf(name, "volumeSize") != want {
			t.Errorf("%s does not give %v", name, want)
		}
	}
}
