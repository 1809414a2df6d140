// Package golden shows the check of udgen golden as a Go test.
// go test -update rewrites the files in testdata.
package golden

import (
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/udgen/udgen/nodegroup"
)

func TestUserData(t *testing.T) {
	input, err := nodegroup.Load([]string{"../../bottlerocket", "../../cluster.json"}, nodegroup.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range input.Groups {
		result, err := group.Render()
		if err != nil {
			t.Fatal(err)
		}
		goldie.New(t).Assert(t, group.Name, []byte(result.Text))
	}
}
