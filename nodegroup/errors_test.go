package nodegroup_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func TestErrorsCanBeCompared(t *testing.T) {
	const group = "apiVersion: udgen/v1\nkind: NodeGroup\n"
	load := func(content string) (nodegroup.Input, error) {
		return nodegroup.Load([]string{"a.yaml"}, nodegroup.Options{FS: fstest.MapFS{"a.yaml": {Data: []byte(content)}}})
	}
	none, _ := load("")
	two, _ := load(group + "name: a\n---\n" + group + "name: b\n")

	for name, fail := range map[string]func() error{
		"Render":         func() error { _, err := userdata.Render(userdata.Config{}); return err },
		"Inspect":        func() error { _, err := userdata.Inspect("\x1f\x8bcorrupt"); return err },
		"Load":           func() error { _, err := load("["); return err },
		"Group.Render":   func() error { _, err := two.Groups[0].Render(); return err },
		"Only with none": func() error { _, err := none.Only(); return err },
		"Only with two":  func() error { _, err := two.Only(); return err },
	} {
		t.Run(name, func(t *testing.T) {
			err, other := fail(), fail()
			if err == other { //nolint:errorlint // this comparison is what must not panic
				t.Error("two errors are one")
			}

			list, hasList := errors.AsType[userdata.Findings](err)
			first, hasFirst := errors.AsType[userdata.Finding](err)
			if !hasList || !hasFirst || list.Error() != err.Error() {
				t.Fatalf("errors.As does not reach the findings of %v", err)
			}
			for _, target := range []error{err, list, first} {
				if !errors.Is(err, target) {
					t.Errorf("errors.Is is false for its own %T", target)
				}
			}
			if errors.Is(err, userdata.Finding{Code: "another"}) {
				t.Error("errors.Is is true for another finding")
			}
		})
	}
}
