package userdata_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func addSeeds(f *testing.F) {
	for _, c := range sample.Cases() {
		for _, document := range c.Config.UserData {
			f.Add(document.Content)
		}
	}
	f.Add("Write-Output a =")
	f.Add(sample.WithCluster(sample.PlainCall))
	f.Add(sample.WithCluster(sample.Archive(sample.ClusterPart)))
}

// Whatever Render accepts must read back with the same taint, and with no error.
func FuzzRender(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, document string) {
		for _, family := range sample.Families {
			config := userdata.Config{
				Family: family, AllowPlaceholders: true, Taints: sample.Taints("fuzz:NoExecute"), UserData: sample.Documents(document),
			}
			result, err := userdata.Render(config)
			if err != nil {
				continue
			}
			node := expect.Inspected(t, result.Data)
			if err := node.Findings.Err(); err != nil || !slices.Contains(node.Taints, config.Taints[0]) {
				t.Errorf("%s: taints %v, error %v in:\n%s", family, node.Taints, err, result.Text)
			}
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	addSeeds(f)
	f.Add(`{"UserData": {"Value": "IyEvYmluL3NoCmRhdGUK"}}`)
	f.Fuzz(func(t *testing.T, data string) {
		node, err := userdata.Inspect(data)
		if len(node.Text) > packing.MaxUserData || (err != nil && node.Text != "") {
			t.Errorf("%d bytes of text, with the error %v", len(node.Text), err)
		}
	})
}

func FuzzParseTaint(f *testing.F) {
	for _, seed := range []string{"a=b:NoSchedule", "example.com/a:NO_EXECUTE", "a=:PreferNoSchedule", "a:NoSchedule-", ":", "(unknown)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		taint, err := userdata.ParseTaint(s)
		if err != nil {
			return
		}
		if again, err := userdata.ParseTaint(taint.String()); err != nil || again != taint {
			t.Errorf("%q reads back as %v, %v", taint, again, err)
		}
		config := userdata.Config{
			Family: userdata.AL2, Target: userdata.Karpenter, AllowPlaceholders: true, Taints: []userdata.Taint{taint},
		}
		if _, err := userdata.Render(config); err != nil {
			t.Errorf("ParseTaint takes %q, and Render does not: %v", s, err)
		}
	})
}
