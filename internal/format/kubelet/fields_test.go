package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestSplitPath(t *testing.T) {
	for path, want := range map[string][]string{
		"maxPods":                        {"maxPods"},
		"authentication.webhook.enabled": {"authentication", "webhook", "enabled"},
		"evictionHard.memory.available":  {"evictionHard", "memory.available"},
	} {
		expect.Equal(t, path, want, kubelet.SplitPath(path))
	}
}

func TestEachFieldIsFoundByItsNameAndItsFlag(t *testing.T) {
	for _, field := range kubelet.Fields() {
		if found, _ := kubelet.Lookup(field.Name); *found != field {
			t.Errorf("the name %s leads to %v", field.Name, found)
		}

		found, hasFlag := kubelet.ForFlag(field.Flag)
		if hasFlag != (field.Flag != "") || (hasFlag && *found != field) {
			t.Errorf("the flag of %s leads to %v", field.Name, found)
		}
	}
}
