package amifamily

import (
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/userdata"
)

func TestEveryFamilyHasItsImages(t *testing.T) {
	for _, name := range family.GeneratedNames() {
		if row := imagesOf[userdata.Family(name)]; row.parameter == nil || row.name == "" {
			t.Errorf("imagesOf has no row for %s", name)
		}
	}
}
