package nodegroup_test

import (
	"path/filepath"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/udgen/udgen/internal/testing/sample"
)

// Changed bytes replace users' nodes: update a golden file only to correct it.
func TestGolden(t *testing.T) {
	groups, err := sample.GoldenGroups()
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range groups {
		t.Run(group.Name, func(t *testing.T) {
			result, err := group.Render()
			if err != nil || len(result.Findings) > 0 {
				t.Fatal(result.Findings)
			}
			goldie.New(t, goldie.WithFixtureDir(sample.GoldenFolder())).Assert(t, group.Name, []byte(result.Text))
		})
	}
	if files, _ := filepath.Glob(filepath.Join(sample.GoldenFolder(), "*.golden")); len(files) != len(groups) {
		t.Errorf("%d golden files for %d groups", len(files), len(groups))
	}
}
